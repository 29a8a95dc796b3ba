"""Where a goal may fail: at random, downhill from the closest calls, and inside stubborn boxes."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterator
from itertools import count, islice, product

from flint import arb, ctx, fmpq

from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.interval import finite
from dpcheck.proof.kernel.rules import Sequent
from dpcheck.proof.kernel.terms import Fact, variable
from dpcheck.proof.kernel.work import spend
from dpcheck.proof.search.boxes import box_of, halving, middle, widest
from dpcheck.proof.search.proofs import after
from dpcheck.proof.search.sampling import BallPoint, DomainSampler
from dpspec.balls import precision

Dials = list[float]
_REACHES = (30, 800, 8000)
_GOLDEN = (math.sqrt(5) - 1) / 2


class CounterexampleSearch:
    """Yields samples at which the goal is false, or too close to call. Each needs checking."""

    def __init__(self, sequent: Sequent, sampler: DomainSampler) -> None:
        self.sequent, self.sampler = sequent, sampler
        self.points: set[Hashable] = set()
        """Those in the domain at which the goal had a value."""
        self.strayed = False
        """Whether a sample fell outside the domain."""

    def suspects(self, effort: int) -> Iterator[BallPoint]:
        ranked = []
        reach = _REACHES[min(effort, 2)]
        for dials in islice(self.sampler.dials(effort, reach), 40 * 3**effort):
            margin, sample = self._margin(dials)
            if sample and self._suspect(sample):
                yield sample
            elif sample and margin < math.inf:
                ranked.append((margin, dials))
        yield from self._plain_points(30 * 3**effort)
        if effort:
            ranked.sort()
            moderate = [entry for entry in ranked if all(abs(d) < 5 for d in entry[1])]
            for _, dials in moderate[: 2 * effort] + ranked[:effort]:
                sample = self._margin(descend(lambda d: self._margin(d)[0], dials, effort))[1]
                if sample and (self.sequent.goal.op != ">=" or self._suspect(sample)):
                    yield sample
            yield from self._stubborn(80 * 3**effort)

    def glance(self) -> Iterator[BallPoint]:
        free = any(axis.forced is None for axis in self.sampler.axes)
        for dials in islice(self.sampler.dials(0, _REACHES[0]), 12 if free else 1):
            if (sample := self._margin(dials)[1]) and self._suspect(sample):
                yield sample

    def _suspect(self, sample: BallPoint) -> bool:
        term, op = self.sequent.goal
        value = sample.value(term)
        tie = op != ">=" and value.is_finite() and value.contains(0)
        return bool(tie or (op != "!=" and value < 0))

    def _margin(self, dials: Dials) -> tuple[float, BallPoint | None]:
        """The logarithm of the goal's value against the size of its parts."""
        far = max((abs(dial) for dial in dials if math.isfinite(dial)), default=0)
        with precision(min(ctx.prec + 5 * int(far), 5000)):
            if (sample := self.sampler.at(dials)) is None:
                self.strayed = True
                return math.inf, None
            term, op = self.sequent.goal
            value = abs(sample.value(term)) if op == "!=" else sample.value(term)
            if value.is_finite():
                self.points.add(tuple(x.mid().man_exp() for x in sample.values.values()))
            if value < 0:
                return -math.inf, sample
            margin = float((value / sample.size(term)).log())
        return (margin if math.isfinite(margin) else math.inf), sample

    def _plain_points(self, most: int) -> Iterator[BallPoint]:
        """Strict inequalities tend to fail at small whole numbers, and where variables agree."""
        names = [axis.name for axis in self.sampler.axes]
        plain = [arb(fmpq(n, d)) for n, d in ((1, 1), (0, 1), (1, 2), (2, 1), (-1, 1), (3, 1))]
        equal = ([value] * len(names) for value in [*plain, arb(0.25), arb(10), arb(1000)])
        for values in (*equal, *islice(product(plain, repeat=len(names)), most)):
            sample = BallPoint(dict(zip(names, values, strict=True)))
            if self._suspect(sample) and all(map(sample.fits, self.sequent.known.facts)):
                yield sample

    def _stubborn(self, most: int) -> Iterator[BallPoint]:
        """Halve the boxes that enclosures cannot clear. No window is too thin for this."""
        order = count()
        waiting = [(0.0, next(order), 0, self.sequent)]
        for _ in range(most):
            if not waiting:
                return
            *_, depth, sequent = heapq.heappop(waiting)
            box = box_of(sequent)
            if (sample := self._inside(sequent.known)) and self._suspect(sample):
                yield sample
            if (name := widest(sequent, box)) and after(sequent, ("mean value",)) is None:
                for half in after(sequent, halving(name, box[name])) or []:
                    entry = _priority(half, depth), next(order), depth + 1, half
                    heapq.heappush(waiting, entry)

    def _inside(self, known: Context) -> BallPoint | None:
        names = [axis.name for axis in self.sampler.axes]
        values = {name: middle(known.enclose(variable(name))) for name in names}
        with precision(250 + 3 * max((v.height_bits() for v in values.values()), default=0)):
            sample = BallPoint(
                {n: arb(v.floor() if n in known.integers else v) for n, v in values.items()}
            )
            sample.value(self.sequent.goal.term)
            return sample if all(map(sample.fits, self.sequent.known.facts)) else None


def _priority(sequent: Sequent, depth: int) -> float:
    """Boxes whose enclosure reaches far below 0 come first, but none is followed for ever."""
    low = sequent.known.enclose(sequent.goal.term).lo
    if not finite(low):
        return depth / 2 - 10
    return depth / 4 - min(float(arb(abs(low)).log()), 10) if low else depth / 4 + 20


def descend(height: Callable[[Dials], float], dials: Dials, sweeps: int) -> Dials:
    """Go downhill along each dial in turn, and along the way that the last sweep went."""
    dials = [math.copysign(14, dial) if math.isinf(dial) else dial for dial in dials]
    for _ in range(sweeps * 2 if len(dials) > 1 else 1):
        start = dials
        for place in range(len(dials)):
            dials = _along(height, dials, [float(i == place) for i in range(len(dials))])
        if len(dials) > 1:
            dials = _along(height, dials, [a - b for a, b in zip(dials, start, strict=True)])
    return dials


def _along(height: Callable[[Dials], float], origin: Dials, way: Dials) -> Dials:
    seen: dict[float, float] = {}

    def moved(t: float) -> Dials:
        return [min(max(x + t * dx, -8000), 8000) for x, dx in zip(origin, way, strict=True)]

    def at(t: float) -> float:
        if t not in seen:
            spend(5)
            seen[t] = height(moved(t))
        return seen[t]

    low, best, high = -0.25, 0.0, 0.25
    while at(best) > -math.inf and high - low < 100 and min(at(low), at(high)) < at(best):
        if at(low) < at(high):
            low, best, high = low - 2 * (best - low), low, best
        else:
            low, best, high = best, high, high + 2 * (high - best)
    for _ in range(0 if high - low >= 100 else 70 if len(origin) == 1 else 22):
        if at(best) == -math.inf:
            break
        trial = best + (1 - _GOLDEN) * (high - best if high - best > best - low else low - best)
        if at(trial) < at(best):
            low, best, high = (best, trial, high) if trial > best else (low, trial, best)
        else:
            low, high = (low, trial) if trial > best else (trial, high)
    return moved(best)


def feasible(sampler: DomainSampler, facts: list[Fact], tries: int) -> Iterator[BallPoint]:
    """Points that seem to fit the facts: drawn at random, or else approached from outside."""

    def shortfall(dials: Dials) -> float:
        sample = sampler.at(dials, lenient=True) or BallPoint()
        failing = [fact.term for fact in facts if not sample.fits(fact)]
        gaps = [float(abs(sample.value(term)).log1p()) for term in failing]
        return sum(gap if math.isfinite(gap) else 1e6 for gap in gaps) if gaps else -math.inf

    for dials in islice(sampler.dials(0, 60), tries):
        if sample := sampler.at(dials):
            yield sample
    for dials in islice(sampler.dials(1, 10), tries // 40):
        if sample := sampler.at(dials := descend(shortfall, dials, 2), lenient=True):
            yield sample
