"""Privacy curves: the true ε of a sequence of spends at a given δ, as a certified bracket.

One run of any mechanism has a closed form for δ(ε). So do Gaussians without subsampling, which
compose to one. All else goes on a grid.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache

from flint import arb

from dpspec.balls import BITS, ball, floats_around, precision
from dpspec.exact import Bracket, Number, exact, float_down, float_up
from dpspec.privacy.grid import Grid
from dpspec.privacy.losses import Composition, PureLoss, compositions
from dpspec.privacy.spends import Spend

Tails = Callable[[Fraction], tuple[arb, arb]]
"""A privacy loss distribution: P(L > level) and Q(L > level) at each level."""


def true_epsilon(spends: Iterable[Spend], delta: Number) -> Bracket:
    """The least ε ≥ 0 for which the spends are (ε, δ)-DP together."""
    return _true_epsilon(compositions(spends), exact(delta))


@lru_cache(maxsize=4096)
def _true_epsilon(orders: tuple[Composition, ...], delta: Fraction) -> Bracket:
    basic = _sum_of_epsilons(orders[0])
    if delta == 0:
        return basic
    if sum(count for _, count in orders[0]) == 1:
        both = [epsilon_from_tails(order[0][0].above, delta) for order in orders]
        return Bracket(max(each.lower for each in both), max(each.upper for each in both))
    lower, upper = epsilon_on_grids([Grid.fitted(order, delta) for order in orders], delta)
    return Bracket(lower, min(upper, basic.upper))


def delta_from_tails(tails: Tails, epsilon: Fraction) -> arb:
    """δ(ε) = P(L > ε) − e^ε·Q(L > ε)."""
    p, q = tails(epsilon)
    return p - ball(epsilon).exp() * q


def epsilon_from_tails(tails: Tails, delta: Fraction) -> Bracket:
    """Bisect on δ(ε), for δ > 0. An end moves only on a sure sign."""
    lower, upper, trial = 0.0, math.inf, 0.0
    with precision(BITS):
        while True:
            excess = delta_from_tails(tails, exact(trial)) - ball(delta)
            if excess > 0:
                lower = trial
            elif excess <= 0:
                upper = trial
            else:
                break
            trial = 2 * lower + 1 if math.isinf(upper) else (lower + upper) / 2
            if not lower < trial < upper:
                break
    return Bracket(lower, upper)


def epsilon_on_grids(grids: Iterable[Grid], delta: Fraction) -> Bracket:
    """The largest ε of these compositions, for δ > 0."""
    with precision(BITS):
        uppers = [(floats_around(grid.ratio_above(delta).log()).upper, grid) for grid in grids]
        upper, worst = max(uppers, key=lambda each: each[0])
        return Bracket(max(0.0, floats_around(worst.ratio_below(delta).log()).lower), upper)


def _sum_of_epsilons(composition: Composition) -> Bracket:
    """The truth at δ = 0."""
    total = Fraction(0)
    for loss, count in composition:
        if not isinstance(loss, PureLoss):
            return Bracket(math.inf, math.inf)
        total += count * loss.epsilon
    return Bracket(float_down(total), float_up(total))
