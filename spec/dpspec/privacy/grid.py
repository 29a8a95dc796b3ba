"""Certified bounds on a composition's ε and δ, from privacy loss distributions on a grid.

Masses are integers in units of 2^-bits, convolved exactly and then rounded in a known direction.
The grid's step, its ends and the number of bits decide how wide a bracket is, never whether it
holds.

*From below.* Score each run by the bin of its loss. Any event E shows e^ε ≥ (P(E) − δ)/Q(E), so
take E = "the scores sum to t or more, and no partial sum left the grid", with P rounded down and
Q rounded up. What the grid cuts off is outside E for both, so it needs no allowance.

*From above.* Move each bin's mass to the bin's two ends so that its P and its Q are both kept.
That spreads the likelihood ratio without changing its mean, which can only raise δ(ε), a convex
function's mean. Masses are rounded down, and all that is missing counts as an infinite loss.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from typing import TypeVar, cast

from flint import arb, fmpz, fmpz_poly

from dpspec.balls import ball, precision
from dpspec.exact import common_unit
from dpspec.privacy.losses import Composition, LossLaw, PureLoss, ResponseLoss

T = TypeVar("T")

_Bins = dict[int, tuple[arb, arb]]
"""By index i, P and Q·e^(i·step) of the bin i·step < L ≤ (i + 1)·step."""

MIN_BINS, MAX_BINS = 5000, 32_000
"""About how many bins a composition is spread over."""
BINS_PER_ROOT = 100
"""Bins for each unit of √runs. Both bounds err by the square of step / one run's deviation."""
GUARD_BITS = 64
_LEAST_STEP = 1e-300


@dataclass(frozen=True)
class Masses:
    """The masses at the indices `start`, `start` + 1, …, in units of 2^-bits."""

    start: int
    units: fmpz_poly

    @staticmethod
    def of(units: Mapping[int, int]) -> Masses:
        start, poly = min(units), fmpz_poly()
        for index, count in units.items():
            poly[index - start] = count
        return Masses(start, poly)

    def trimmed(self) -> Masses:
        zeros = next((i for i in range(len(self.units)) if self.units[i]), 0)
        return Masses(self.start + zeros, self.units.right_shift(zeros))


@dataclass(frozen=True)
class Scores:
    """Lower bounds on P(score = s) and, at the same places, upper bounds on a tilted Q.

    Q(score = s) ≤ q[s]·e^(shift − s·step). The tilt gives q the size of p, so that the same bits
    serve both however large ε is.
    """

    p: Masses
    q: fmpz_poly
    shift: arb


@dataclass(frozen=True)
class Grid:
    composition: Composition
    step: Fraction
    bits: int

    @staticmethod
    def fitted(composition: Composition, delta: Fraction, least_bins: int = MIN_BINS) -> Grid:
        """A grid that resolves a δ of this size."""
        runs = sum(count for _, count in composition)
        most_bins = max(least_bins, MAX_BINS)
        # Each run loses up to a unit per bin. Small δs share a grid, and so its cached sums.
        bits = math.ceil(math.log2(runs * most_bins) - math.log2(min(float(delta), 1e-10))) + 10
        bins = min(least_bins + BINS_PER_ROOT * math.sqrt(runs), most_bins)
        pure = [(loss, count) for loss, count in composition if isinstance(loss, PureLoss)]
        step = Fraction(max(_width(composition, bits) / bins, _LEAST_STEP))
        if all(isinstance(loss, ResponseLoss) for loss, _ in composition):
            whole_range = 2 * sum(count * float(loss.epsilon) for loss, count in pure)
            step = min(step, Fraction(max(whole_range / bins, _LEAST_STEP)))
            unit = common_unit(loss.epsilon for loss, _ in pure)
            if unit >= step or len(composition) == 1:
                return Grid(composition, unit, bits + 40)  # no binning error at all
        atoms = [(math.sqrt(count) * loss.deviation(), loss.epsilon) for loss, count in pure]
        if atoms and (heaviest := max(atoms)[1]) > step / 2:
            step = heaviest / math.ceil(heaviest / step)  # atoms on the grid are not spread
        return Grid(composition, step, bits)

    def ratio_below(self, delta: Fraction) -> arb:
        """A number that e^ε is at least."""
        with precision(self.working_bits):
            ratios = self._ratios(_scores(self), ball(delta) * self.one)
            return reduce(arb.max, (ratio.lower() for ratio in ratios), arb(1)).lower()

    def ratio_above(self, delta: Fraction) -> arb:
        """A number that e^ε is at most; it is not finite if the grid lost δ or more."""
        with precision(self.working_bits):
            spread = _spread(self)
            spare = ball(delta) * self.one - (self.one - spread.p.units(1))
            if not spare > 0:
                return arb.pos_inf()
            ratios = self._ratios(spread, spare)
            return reduce(arb.max, (ratio.upper() for ratio in ratios), arb(1)).upper()

    def delta_below(self, epsilon: Fraction) -> arb:
        with precision(self.working_bits):
            return self._excess(_scores(self), epsilon).lower() / self.one

    def delta_above(self, epsilon: Fraction) -> arb:
        with precision(self.working_bits):
            spread = _spread(self)
            missing = self.one - spread.p.units(1)
            return (self._excess(spread, epsilon) + missing).upper() / self.one

    @property
    def one(self) -> int:
        return 1 << self.bits

    @property
    def working_bits(self) -> int:
        """Spreading a bin divides by the step."""
        return self.bits + GUARD_BITS + int(1 / self.step).bit_length()

    def _ratios(self, scores: Scores, delta: arb) -> Iterator[arb]:
        """(P − δ)/Q of the tails, until no lower score can add to it."""
        ratio = arb(1)
        for weight, p, q in self._tails(scores):
            if ratio * weight >= 1:
                return
            if not p < delta:
                ratio = (p - delta) / q
                yield ratio

    def _excess(self, scores: Scores, epsilon: Fraction) -> arb:
        """The largest P − e^ε·Q of the tails, until no lower score can add to it."""
        ratio, most = ball(epsilon).exp(), arb(0)
        for weight, p, q in self._tails(scores):
            if ratio * weight >= 1:
                break
            most = most.max(p - ratio * q)
        return most

    def _tails(self, scores: Scores) -> Iterator[tuple[arb, fmpz, arb]]:
        """For t falling: the weight that undoes the tilt at t, then P and Q of "score ≥ t"."""
        p_tail, q_tail, step = fmpz(0), arb(0), ball(self.step)
        p, q, growth = scores.p.units, scores.q, step.exp()
        weight = (scores.shift - (scores.p.start + len(p) - 1) * step).exp()
        for place in reversed(range(len(p))):
            p_tail += p[place]
            q_tail += q[place] * weight
            yield weight, p_tail, q_tail
            weight *= growth


@lru_cache(maxsize=8)
def _scores(grid: Grid) -> Scores:
    def single(bins: _Bins) -> Scores:
        total = sum((q for _, q in bins.values()), arb(0)).upper()  # any positive scale would do
        p = Masses.of({index: _floor(p * grid.one) for index, (p, _) in bins.items()})
        q = Masses.of({index: _ceiling(q / total * grid.one) for index, (_, q) in bins.items()})
        return Scores(p, q.units, total.log())

    def add(a: Scores, b: Scores) -> Scores:
        p = _convolved(a.p, b.p, grid.bits)
        cut, size = p.start - a.p.start - b.p.start, len(p.units)
        q = (a.q * b.q).right_shift(cut).truncate(size) // grid.one + fmpz_poly([1] * size)
        return Scores(p, q, a.shift + b.shift)

    return _composed(grid, single, add)


@lru_cache(maxsize=8)
def _spread(grid: Grid) -> Scores:
    """The losses are then the scores, so the tilted Q is P itself."""
    gap = -ball(-grid.step).expm1()

    def single(bins: _Bins) -> Masses:
        ends = defaultdict[int, arb](arb)
        for index, (p, q) in bins.items():
            raised = (p - q) / gap
            ends[index] += p - raised
            ends[index + 1] += raised
        return Masses.of({index: _floor(mass * grid.one) for index, mass in ends.items()})

    law = _composed(grid, single, lambda a, b: _convolved(a, b, grid.bits))
    return Scores(law, law.units, arb(0))


@lru_cache(maxsize=8)
def _binned(loss: LossLaw, step: Fraction, bits: int) -> _Bins:
    if isinstance(loss, ResponseLoss):
        lie, top, bottom = loss.lie(), -(-loss.epsilon // step) - 1, -(loss.epsilon // step) - 1
        masses = {bottom: (lie, 1 - lie), top: (1 - lie, lie)}
    else:
        low, high = loss.span(_deviations(bits))
        start, stop = math.floor(low / step) - 2, math.ceil(high / step) + 2
        tails = pairwise(loss.above(index * step) for index in range(start, stop + 1))
        masses = {i: (a[0] - b[0], a[1] - b[1]) for i, (a, b) in enumerate(tails, start)}
    width = ball(step)
    return {index: (p, q * (index * width).exp()) for index, (p, q) in masses.items()}


def _composed(grid: Grid, single: Callable[[_Bins], T], add: Callable[[T, T], T]) -> T:
    """Both sums go by halves, so that few of them are long."""

    def repeated(one: T, count: int) -> T:
        if count == 1:
            return one
        half = repeated(one, count // 2)
        return add(add(half, half), one) if count % 2 else add(half, half)

    def total(parts: Composition) -> T:
        if len(parts) > 1:
            middle = (len(parts) + 1) // 2
            return add(total(parts[:middle]), total(parts[middle:]))
        ((loss, count),) = parts
        return repeated(single(_binned(loss, grid.step, grid.bits)), count)

    return total(grid.composition)


def _width(composition: Composition, bits: int) -> float:
    """Roughly, of the range in which the summed loss has a unit of mass or more."""
    spread = math.hypot(*(math.sqrt(count) * loss.deviation() for loss, count in composition))
    spans = [loss.span(_deviations(bits)) for loss, _ in composition]
    return 2 * _deviations(bits) * spread + max(high - low for low, high in spans)


def _convolved(a: Masses, b: Masses, bits: int) -> Masses:
    """Rounded down, which also cuts off both tails."""
    return Masses(a.start + b.start, a.units * b.units // (1 << bits)).trimmed()


def _deviations(bits: int) -> float:
    """How far out a normal tail falls below one unit."""
    return math.sqrt(2 * bits * math.log(2))


def _floor(mass: arb) -> int:
    return max(0, int(cast(fmpz, mass.lower().floor().unique_fmpz())))


def _ceiling(mass: arb) -> int:
    return max(1, int(cast(fmpz, mass.upper().ceil().unique_fmpz())))
