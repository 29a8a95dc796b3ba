"""The stages of a search for faults of code rather than of mathematics."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from itertools import product
from operator import add
from typing import Any

from hypothesis import strategies as st

from dpcheck.adapters.crosshair import SymbolicDraw, search_symbolically
from dpcheck.audits.filters.judge.check import FilterCheck
from dpcheck.audits.filters.judge.claims import SMALLEST, FilterClaim, history_text
from dpcheck.audits.filters.judge.conformance import Disagreement
from dpcheck.audits.filters.judge.histories import GameScope
from dpcheck.audits.filters.judge.standing import Judged
from dpcheck.audits.filters.search.menus import equal_charges, largest
from dpcheck.audits.filters.search.tools import propose, pure
from dpcheck.core.words import rounded
from dpcheck.targets.constants import constants_of
from dpspec.composition import Charge

_CALLS_PER_PATH = 4000


def rounding_faults(check: FilterCheck, share: float) -> None:
    """Charges whose sum in floats is the budget, and whose true sum may be more."""

    def game(hundredths: list[int]) -> Judged | None:
        epsilons = [count / 100 for count in hundredths]
        total = reduce(add, epsilons)  # `sum` makes up for its own rounding in newer Pythons
        if (given := check.request.epsilon) is not None:
            epsilons = [max(epsilon * given / total, 1e-99) for epsilon in epsilons]
        claim = check.request.at(total, 0.0)
        with check.trying(claim):
            return check.attempt(claim, GameScope(pure(*epsilons), len(epsilons)))
        return None

    propose(check, st.lists(st.integers(1, 99), min_size=2, max_size=3), game, share)
    claim = check.request.at(1.0, 0.0)
    if not (check.rounding or check.refuted) and (claim.epsilon or 0) > 1e-80:
        with check.trying(claim, "a tiny charge"):
            whole = claim.epsilon or 1.0
            check.play(claim, GameScope(pure(whole, rounded(whole * 1e-17, 1)), 2))


def malformed_charges(check: FilterCheck) -> None:
    """NaN and infinity pass some tests of a budget. Only a rule can say that they must not."""
    comparison, claim = check.comparison, check.request.at(1.0, 1e-6)
    if comparison is None:
        return
    small = rounded((claim.epsilon or 0) / 100, 1)
    openings = [(), (Charge(small),)][: check.request.rounds]
    for value in (math.nan, math.inf):
        for bad in (Charge(value), Charge(small, value)):
            for history in ((*opening, bad) for opening in openings):
                if not check.refuted and comparison.try_malformed(claim, history):
                    comparison.found = Disagreement(claim, history)
    if comparison.try_malformed(claim, negative := (Charge(-small),)):
        check.notes.append(
            f"the code admits the negative charge {history_text(negative)}, which its rule does "
            "not; no round costs that, so it is not counted as a violation"
        )


def written_numbers(check: FilterCheck) -> None:
    """Try the numbers written in the code, the nearest first, as charges and as counts.

    This reaches special cases in code that CrossHair cannot follow, such as code that uses NumPy.
    """
    numbers = constants_of(check.caller.code.function)
    counts = [n + more for n in numbers if type(n) is int and 4 < n <= 200 for more in (-1, 0)]
    claims = list(dict.fromkeys(check.request.at(epsilon, 1e-6) for epsilon in (1.0, 10.0)))
    for number, claim in product([n for n in numbers if 1e-6 <= n <= 100][:20], claims):
        if not check.over():
            with check.trying(claim, "a huge charge" if number > (claim.epsilon or 0) else ""):
                menu = pure(float(number), largest(check, claim, 1))
                check.play(claim, GameScope(menu, 40, switches=1, states=200))
    if counts:
        equal_charges(check, counts[:8])


def special_values(check: FilterCheck) -> None:
    """CrossHair follows the code's branches to values that no sampling would hit."""
    request, comparison = check.request, check.comparison
    paths = request.calls // _CALLS_PER_PATH
    if paths < 10 or check.refuted or check.out_of_time():
        return
    base, rule = request.at(1.0, 1e-6), comparison.rule.code.function if comparison else None
    lengths = range(1, min(request.rounds or 3, 3) + 1)
    leaky = [False, True] if request.notion == "dp" else [False]

    def probe(code: Callable[..., Any], draw: SymbolicDraw) -> object:
        free = request.epsilon is None and draw.choice([False, False, True])
        epsilon = draw.real(0.01, 100) if free else base.epsilon or 0.0
        with_delta = draw.choice(leaky)
        charges = [
            Charge(draw.real(0, 1000), draw.real(0, 0.5) if with_delta else 0.0)
            for _ in range(draw.choice(lengths))
        ]
        # The longest first: a call that reaches `math` pins the charges in it to single values.
        for length in range(len(charges), 0, -1):
            if not code(charges[:length], epsilon, base.delta):
                return None
        over = sum(charge.epsilon for charge in charges) > 1.01 * epsilon + 0.001
        over = over or sum(charge.delta for charge in charges) > 2 * base.delta + 1e-6
        if over or (rule and not rule(list(charges), epsilon * 1.000001, base.delta * 1.000001)):
            return epsilon, [tuple(charge) for charge in charges]
        return None

    def confirm(candidate: tuple[float, list[tuple[float, float]]]) -> bool:
        epsilon, charges = candidate
        if all(not part or part >= SMALLEST for charge in charges for part in charge):
            claim = FilterClaim(float(epsilon), base.delta, base.notion)
            menu = tuple(dict.fromkeys(Charge(float(e), float(d)) for e, d in charges))
            with check.trying(claim, "a charge that CrossHair picked"):
                tree = check.histories(
                    claim, GameScope(menu, len(charges)), lambda: False, checks=4
                )
                check.settle(check.judge(tree, claim))
        return check.refuted

    seconds = min(4.0, (request.options.seconds or math.inf) / 4)
    tried = search_symbolically(
        probe, check.caller.code, paths=paths, seconds=seconds, confirm=confirm
    )
    if not check.refuted:
        check.notes.append(tried)
