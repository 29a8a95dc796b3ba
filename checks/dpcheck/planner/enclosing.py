"""Branch and bound over p. Both bounds hold whenever it stops.

The worst case is W + (1 − W)·min(1, λδ), where W and λ are maxima over p = h(D) of expressions in
binomial tails. Only the p with n(p + α) whole can be the worst. Each maximum is enclosed over
ranges of those, in Arb, but for one series of positive terms that is summed in floats under an
error bound.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable
from dataclasses import dataclass

from flint import arb, fmpq

from dpcheck.planner.cells import Quantities
from dpcheck.planner.spans import INFINITY, ONE, ZERO, Span, span
from dpcheck.planner.tails import Segment


@dataclass(frozen=True)
class _Open:
    p: Segment
    high: arb

    def __lt__(self, other: _Open) -> bool:
        return bool(self.high > other.high)


class Maximum:
    """Encloses, for each n of a range, the largest value of a quantity over the p that count."""

    def __init__(
        self, cells: Quantities, quantity: Callable[[Segment, arb], Span], guess: fmpq
    ) -> None:
        self.cells, self._quantity = cells, quantity
        self._all = self._snapped(Segment(fmpq(0), 1 - cells.alpha))
        self._open = [_Open(self._all, INFINITY)]
        self.steps = 0
        self.low = ZERO
        self.floor = ZERO
        """No splitting will bring the upper bound much below this."""
        self.best = guess
        self.enough = ZERO
        """The caller has no use for an upper bound below this."""
        self._probe(guess)

    @property
    def high(self) -> arb:
        return self._open[0].high

    @property
    def settled(self) -> bool:
        """Whether the range with the highest bound is too narrow to split."""
        top = self._open[0]
        narrow = (top.p.high - top.p.low) * self.cells.n.low < 1
        return narrow and self.steps > 1

    def refine(self) -> None:
        top = heapq.heappop(self._open)
        for p in (Segment(top.p.low, top.p.middle), Segment(top.p.middle, top.p.high)):
            part = self._snapped(p)
            value = self._quantity(part, max(self.low, self.enough))
            heapq.heappush(self._open, _Open(part, min(value.high, top.high)))
            self.steps += 1
            if part.low == part.high:
                self._record(part.low, value)
        if self._open[0].p.low != self._open[0].p.high:
            self._probe(self._open[0].p.middle)

    def _probe(self, p: fmpq) -> None:
        """Bound the maximum from below, on a range that has a p that counts for every n."""
        n, alpha = self.cells.n, self.cells.alpha
        start = self._all.nearest(p)
        near = self._snapped(Segment(start, min(start + fmpq(1, n.low), 1 - alpha)))
        if n.low == n.high:
            near = Segment(near.low, near.low)
        self.steps += 1
        self._record(start, self._quantity(near, self.low))

    def _record(self, p: fmpq, value: Span) -> None:
        if value.low > self.low:
            self.low, self.floor, self.best = value.low, value.high, p

    def _snapped(self, p: Segment) -> Segment:
        """With one n, shrink to the p that count."""
        n, alpha = self.cells.n, self.cells.alpha
        if n.low != n.high:
            return p
        first, last = ((p.low + alpha) * n.low).ceil(), ((p.high + alpha) * n.low).floor()
        return Segment(fmpq(first, n.low) - alpha, fmpq(last, n.low) - alpha)


class Failure:
    """Encloses the worst case W + (1 − W)·min(1, δ/κ), from searches for W₁ or W₂, and 1/κ."""

    def __init__(self, pure: Maximum, leak: Maximum, delta: fmpq) -> None:
        self.pure, self.leak, self._delta = pure, leak, delta

    @property
    def bounds(self) -> Span:
        return Span(self.at(self.pure.low, self.leak.low).low, self._high)

    @property
    def steps(self) -> int:
        return self.pure.steps + self.leak.steps

    @property
    def effort(self) -> int:
        return self.steps * self.pure.cells.effort

    def at(self, pure: arb, leak: arb) -> Span:
        """The worst case, which grows with both."""
        pure = min(pure, ONE)
        if self._delta == 0:
            return Span(pure, pure)
        if leak == INFINITY:
            return Span(ONE, ONE)
        leaked = span(leak * self._delta, leak * self._delta, ONE)
        return span(pure + (1 - pure) * leaked.low, pure + (1 - pure) * leaked.high, ONE)

    def refine(self) -> bool:
        """Work on the search that leaves more in doubt. False if neither can go on."""
        doubts = [(min(self.pure.high, ONE) - self.pure.low, self.pure)]
        if self._delta != 0:
            leaked = self.at(ZERO, self.leak.high).high - self.at(ZERO, self.leak.low).low
            doubts.append((leaked * (1 - self.pure.low), self.leak))
        doubts = [(doubt.mid(), search) for doubt, search in doubts]
        doubt, search = max(doubts, key=lambda pair: (not pair[1].settled, pair[0]))
        if search.settled or doubt * 1000 < max(other for other, _ in doubts):
            return False
        search.refine()
        return True

    @property
    def _high(self) -> arb:
        return self.at(self.pure.high, self.leak.high).high
