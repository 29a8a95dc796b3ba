"""The largest failure probability over all (ε, δ)-DP algorithms and all distributions."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq

from dpcheck.core.parameters import number, whole
from dpcheck.planner.cells import Quantities
from dpcheck.planner.enclosing import Failure, Maximum
from dpcheck.planner.spans import PRECISION, rounded_down, rounded_up
from dpcheck.planner.tails import SizeRange
from dpspec.balls import precision, to_fmpq
from dpspec.exact import Bracket, Number, float_down, float_up

MAX_SAMPLES = 10**15
MAX_EPSILON = 10**5
"""Beyond this the worst case is bounded below by its value here, and above by 1."""

TOLERANCE = 1e-10
"""The search stops when the bounds are this close, relatively, or after `MAX_EFFORT` enclosures."""
MAX_EFFORT = 8000

_INVISIBLE = arb(2) ** -1075


@dataclass(frozen=True)
class Setting:
    """Checked parameters."""

    epsilon: Fraction
    delta: Fraction
    alpha: Fraction

    @classmethod
    def read(cls, epsilon: Number, delta: Number, alpha: Number) -> Setting:
        return cls(
            number("epsilon", epsilon, at_least=0),
            number("delta", delta, at_least=0, below=1),
            number("alpha", alpha, above=0, at_most=1),
        )

    def search(self, n: SizeRange, sides: int, guesses: tuple[fmpq, fmpq] | None = None) -> Failure:
        """Start a search. Only its lower bound holds if ε is above `MAX_EPSILON`."""
        alpha = to_fmpq(self.alpha)
        cells = Quantities(to_fmpq(min(self.epsilon, Fraction(MAX_EPSILON))), alpha, n)
        for_pure, for_leak = guesses or ((1 - alpha) / 2, (1 - alpha) / 2)
        pure = Maximum(cells, cells.one_sided if sides == 1 else cells.two_sided, for_pure)
        return Failure(pure, Maximum(cells, cells.leak_rate, for_leak), to_fmpq(self.delta))


def worst_case(
    n: Number,
    epsilon: Number,
    delta: Number,
    alpha: Number,
    *,
    sides: int = 2,
    tolerance: float = TOLERANCE,
) -> Bracket:
    """Certified bounds on the worst Pr[|h(S) − h(D)| ≥ α], or with one side h(S) − h(D) ≥ α."""
    setting = Setting.read(epsilon, delta, alpha)
    size = whole("n", n, at_least=1, at_most=MAX_SAMPLES)
    if setting.alpha == 1:  # only a predicate of mass 0 or 1 can fail, and only through δ
        return Bracket(float_down(setting.delta), float_up(setting.delta))
    with precision(PRECISION):
        search = setting.search(SizeRange(size, size), sides)
        low, high = search.bounds
        while high > low * (1 + arb(tolerance)) + _INVISIBLE and search.effort < MAX_EFFORT:
            if not search.refine():
                break
            low, high = search.bounds
        upper = rounded_up(high) if setting.epsilon <= MAX_EPSILON else 1.0
        return Bracket(rounded_down(low), upper)
