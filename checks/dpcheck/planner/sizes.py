"""The sample sizes at which the worst case is at most β.

The worst case is not monotone in n, so bisection would be unsound. We walk through every n, a
whole range at a time where one enclosure decides it, up to where a closed form takes over.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from dpcheck.core.progress import progress
from dpcheck.planner.enclosing import Failure
from dpcheck.planner.limits import horizon
from dpcheck.planner.spans import PRECISION, ZERO, below, span
from dpcheck.planner.tails import SizeRange
from dpcheck.planner.worst import MAX_EFFORT, MAX_EPSILON, MAX_SAMPLES, Setting
from dpspec.balls import ball, precision

WALK_EFFORT = 30_000
"""Enclosures for the whole walk. When they run out the answer is a bracket."""
_STEPS_TO_FAIL_A_RANGE, _STEPS_TO_PASS_A_RANGE = 16, 600


@dataclass
class Sizes:
    """What is certified so far. The least n that suffices lies between `n_lower` and `n`."""

    why: str
    """What large n do."""
    n: int | None = None
    """It suffices. None if no n was found that does."""
    n_lower: int | None = 1
    """No smaller n suffices. None if no n does."""
    n_from: int | None = None
    """This and every larger n suffice."""
    interrupted: bool = False


def sample_sizes(setting: Setting, beta: Fraction) -> Sizes:
    if setting.alpha == 1:
        found = 1 if setting.delta <= beta else None
        return Sizes("at α = 1 the worst case is δ for every n", found, found, found)
    with precision(PRECISION), progress("Certifying sample sizes") as advance:
        far = horizon(setting, beta)
        sizes = Sizes(far.why, n_from=far.start if far.passes else None)
        walk = _Walk(setting, beta, sizes, advance)
        try:
            walk.up(min(far.start or MAX_SAMPLES, MAX_SAMPLES))
            walk.down()
        except KeyboardInterrupt:
            sizes.interrupted = True
    sizes.n = sizes.n or sizes.n_from
    if sizes.n is None and sizes.n_lower == far.start:
        sizes.n_lower = None
    return sizes


class _Walk:
    def __init__(
        self, setting: Setting, beta: Fraction, sizes: Sizes, advance: Callable[[float], None]
    ) -> None:
        self._setting, self._sizes, self._advance = setting, sizes, advance
        self._beta = span(ball(beta), ball(beta))
        self._guesses: tuple[fmpq, fmpq] | None = None
        self._effort = 0

    def up(self, stop: int) -> None:
        """Rule out one n after another, until one passes or `stop` is reached."""
        n, stride = 1, 1
        while n < stop and self._effort < WALK_EFFORT / 2:
            last = min(n + stride, stop) - 1
            passes = self._decide(SizeRange(n, last), hope=False)
            if passes:
                self._sizes.n = n
                return
            if passes is None and last > n:
                stride = max(1, (last - n + 1) // 3)
                continue
            if passes is False and self._sizes.n_lower == n:
                self._sizes.n_lower = last + 1
            n, stride = last + 1, 2 * stride

    def down(self) -> None:
        """Bring `n_from` down until the n below it is not shown to pass."""
        start, stop = self._sizes.n_from, self._sizes.n or self._sizes.n_lower or 1
        if start is None or start > MAX_SAMPLES:
            return
        stride = max(1, (start - stop) // 4)
        while start > stop and self._effort < WALK_EFFORT:
            first = max(start - stride, stop)
            if self._decide(SizeRange(first, start - 1), hope=True):
                self._sizes.n_from = start = first
                stride += (stride + 1) // 2
            elif first == start - 1:
                return
            else:
                stride = (start - first) // 2

    def _decide(self, n: SizeRange, hope: bool) -> bool | None:
        """Whether every n of the range passes or every one fails; None if neither was shown."""
        search = self._setting.search(n, sides=2, guesses=self._guesses)
        passes = self._verdict(search)
        while passes is None and self._worth_refining(search, n, hope) and search.refine():
            leaked = search.at(ZERO, search.leak.high).high
            search.pure.enough = below(self._beta.low - leaked)
            passes = self._verdict(search)
        self._effort += search.effort
        self._advance(min(1, self._effort / WALK_EFFORT))
        self._guesses = search.pure.best, search.leak.best
        return passes

    def _verdict(self, search: Failure) -> bool | None:
        low, high = search.bounds
        if low > self._beta.high:
            return False
        return True if high <= self._beta.low and self._setting.epsilon <= MAX_EPSILON else None

    def _worth_refining(self, search: Failure, n: SizeRange, hope: bool) -> bool:
        if n.low == n.high:
            return search.effort < MAX_EFFORT
        if not hope:
            return search.steps < _STEPS_TO_FAIL_A_RANGE
        floor = search.at(search.pure.floor, search.leak.floor).high
        return search.steps < _STEPS_TO_PASS_A_RANGE and bool(floor < self._beta.low)
