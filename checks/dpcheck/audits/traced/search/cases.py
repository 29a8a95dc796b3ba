"""The event that best tells two laws apart."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from dpcheck.audits.traced.judge.confirming import Prediction
from dpcheck.audits.traced.judge.events import (
    NOT_COMPUTED,
    Region,
    TracedCase,
    exceeds,
    implied,
    log_sum,
    region_chance,
    unexplored_chance,
)
from dpcheck.audits.traced.judge.laws import CodePath, TracedLaw
from dpcheck.audits.traced.judge.polytopes import is_tight
from dpcheck.audits.traced.judge.projections import ProjectedLaw
from dpcheck.audits.traced.search.directions import moves_without_noise
from dpcheck.audits.traced.search.regions import limits_to_try
from dpspec.privacy.notions import ApproximateDP, Guarantee

_COARSE = 240
"""Cells for each draw, while events are only compared."""
_ROUGH = 4
"""Between bounds that are further apart than this, the middle is no estimate."""
_THOROUGH_SHAPES, _PATHS_OF_A_SHAPE = 2, 3
_MOST_SLACK, _ROUNDED = 0.01, 1e-6


@dataclass(frozen=True)
class Contender:
    case: TracedCase
    log_p: float
    log_q: float
    bound: float

    def exact(self, claim: Guarantee) -> Contender:
        """With the judge's own bounds."""
        log_p, log_q = self.case.log_chances()
        return Contender(self.case, log_p, log_q, implied(claim, log_p, log_q))

    def gain(self, claim: Guarantee) -> float:
        """The logarithm of p − e^ε·q."""
        rest = self.log_q + claim.epsilon_like - self.log_p if self.log_p > -math.inf else 0
        return self.log_p + math.log(-math.expm1(rest)) if rest < 0 else -math.inf


def proposals(claim: Guarantee, a: TracedLaw, b: TracedLaw) -> list[Contender]:
    """In both directions, with their chances estimated."""
    return [*_one_way(claim, a, b), *_one_way(claim, b, a)]


def _one_way(claim: Guarantee, a: TracedLaw, b: TracedLaw) -> Iterator[Contender]:
    def weighed(region: Region) -> Contender:
        (p, p_most), (q_least, q) = (
            region_chance(a, region, 1, _COARSE),
            region_chance(b, region, -1, _COARSE),
        )
        if p_most - p < _ROUGH and q - q_least < _ROUGH:
            p, q = (p + p_most) / 2, (q + q_least) / 2
        return proposal([region], p, q)

    def proposal(event: list[Region], log_p: float, log_q: float) -> Contender:
        log_q = log_sum([log_q, unexplored_chance(b)])
        return Contender(TracedCase(a, b, event), log_p, log_q, implied(claim, log_p, log_q))

    def tried(shape: tuple[str, ...], thorough: bool) -> list[Contender]:
        pairs = [(x, y) for x in ours[shape][:_PATHS_OF_A_SHAPE] for y in theirs[shape][:1]]
        every = (
            limits
            for place, pair in enumerate(pairs)
            for limits in limits_to_try(*pair, claim.epsilon_like, thorough and not place)
        )
        distinct = {repr(limits): limits for limits in ([], *every)}
        return [weighed(Region(shape, limits)) for limits in distinct.values()]

    ours, theirs = _by_shape(a), _by_shape(b)
    found = {shape: tried(shape, thorough=False) for shape in ours}
    promise = {shape: max((x.bound, x.log_p) for x in each) for shape, each in found.items()}
    for shape in sorted(found, key=promise.__getitem__)[-_THOROUGH_SHAPES:]:
        found[shape] = tried(shape, thorough=True)
    yield from (each for every in found.values() for each in every)
    best = (max(every, key=lambda x: x.gain(claim)) for every in found.values())
    if len(gaining := [x for x in best if x.gain(claim) > -math.inf]) > 1:
        chances = (log_sum(x.log_p for x in gaining), log_sum(x.log_q for x in gaining))
        yield proposal([x.case.event[0] for x in gaining], *chances)


def _by_shape(law: TracedLaw) -> defaultdict[tuple[str, ...], list[CodePath]]:
    """Those with the most noise first, and of equal numbers one path only."""
    paths = defaultdict[tuple[str, ...], dict[str, CodePath]](dict)
    for path in sorted(law.paths, key=lambda x: -sum(bool(f.weights) for f in x.numbers.values())):
        key = repr([(form.constant, form.weights) for form in path.numbers.values()])
        paths[path.shape].setdefault(key, path)
    return defaultdict(list, {shape: list(each.values()) for shape, each in paths.items()})


def blind_spot(found: Sequence[Contender]) -> str:
    """Why a violation could hide from these proposals, or nothing."""
    for case in (x.case for x in found if x.log_p == -math.inf):
        for path, region in product(case.a.paths, case.event):
            if path.shape == region.shape and not is_tight(region.forms(path, 1), path.kinds):
                return NOT_COMPUTED
    a, b = found[0].case.a, found[0].case.b
    if isinstance(a, ProjectedLaw) and isinstance(b, ProjectedLaw):
        if moves_without_noise(a.whole, b.whole):
            return "a number that has no noise moves, if only by a little"
        if a.projection.slack > _MOST_SLACK:
            return "the rounding of its output is too coarse beside its noise"
        if not np.allclose(a.whole.variances, b.whole.variances, rtol=1e-4, atol=0):
            return "the scale of its noise depends on the input"
    return ""


def tell_something(found: Sequence[Contender]) -> bool:
    """Whether some event shows a loss, or is known to be neither sure nor impossible."""
    return any(x.bound > _ROUNDED or -math.inf < x.log_p < -_ROUNDED for x in found)


def promise(claim: Guarantee, found: Sequence[Contender]) -> tuple[float, float]:
    """What the search for pairs climbs: the loss, and then how near a rare event comes to δ."""
    pure = ApproximateDP(claim.epsilon_like)
    return max(x.bound for x in found), max(x.gain(pure) for x in found)


def checked(
    claim: Guarantee, found: Sequence[Contender], alpha: float, calls: int
) -> Contender | None:
    """A violation that the judge's own bounds bear out: one that `calls` can confirm, if any."""
    hopeful = [x for x in found if exceeds(x.bound, claim)]
    enough = min(max((x.bound for x in hopeful), default=0), 2 * claim.value + 1)
    enough -= 0.001 * abs(enough - claim.value)

    def merit(x: Contender) -> tuple[float, ...]:
        certified = Prediction(claim, x.log_p, x.log_q, alpha).certified(calls)
        return certified * exceeds(certified, claim), x.bound >= enough, min(x.log_p, -1), x.bound

    ranked = sorted(hopeful, key=merit, reverse=True)
    tries = (x.exact(claim) for x in ranked[:1] + sorted(ranked[1:], key=lambda x: -x.bound)[:1])
    return next((x for x in tries if exceeds(x.bound, claim)), None)
