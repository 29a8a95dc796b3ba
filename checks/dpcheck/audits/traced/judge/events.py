"""Events, their chances under a law that was read, and the bound on privacy that these give."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq
from scipy.special import ndtri_exp

from dpcheck.audits.rounding import ROUNDING
from dpcheck.audits.traced.judge.laws import CodePath, TracedLaw
from dpcheck.audits.traced.judge.outputs import Flat
from dpcheck.audits.traced.judge.polytopes import FINE, LogBounds, is_tight, log_chance
from dpcheck.targets.noise.linear import LinearForm, combined
from dpcheck.targets.noise.tape import Draws
from dpspec.privacy.notions import ApproximateDP, GaussianDP, Guarantee

MARGIN = 1e-10
"""An event is shrunk on A and widened on B by this share of its terms, so that no rounding in the
mechanism's own floats can refute it."""
_FORK_MARGIN = 1e-14
"""The same for the code's comparisons. It is smaller, as they may set a chance as small as δ."""
_LOG_ERROR = 1e-12
_FORGIVEN = float(ROUNDING)
_FORGIVEN_SHARE = 3e-4
"""Of the claim. A sum of float32 moves a little further than its sensitivity."""
_ORDERS = 1 + np.geomspace(1e-2, 1e5, 600)
NOT_COMPUTED = "it sums or compares several draws whose chances are not computed"


class Limit(NamedTuple):
    """Σ weight·number > least."""

    weights: dict[str, fmpq]
    least: fmpq

    def score(self, numbers: dict[str, float]) -> float:
        return sum(float(weight) * numbers[name] for name, weight in self.weights.items())

    def margin(self, path: CodePath) -> float:
        terms = (
            abs(float(w)) * (path.numbers[name].size + 1e-2) for name, w in self.weights.items()
        )
        least, weight = abs(float(self.least)), sum(abs(float(w)) for w in self.weights.values())
        return MARGIN * (least + sum(terms)) + path.slack * (least + weight)


class Region(NamedTuple):
    """The outputs of one shape whose numbers meet each limit."""

    shape: tuple[str, ...]
    limits: Sequence[Limit] = ()

    def forms(self, path: CodePath, side: int) -> list[LinearForm]:
        """All are positive where the path leads here. The side 1 shrinks it, and −1 widens it."""
        return _forks(path, side) + [
            combined((path.numbers[name], weight) for name, weight in limit.weights.items())
            .shifted(-limit.least)
            .shifted(-side * limit.margin(path))
            for limit in self.limits
        ]


@lru_cache(maxsize=1024)
def _forks(path: CodePath, side: int) -> list[LinearForm]:
    return [x.shifted(-side * _FORK_MARGIN * x.size) for x in path.conditions]


TracedEvent = Sequence[Region]
"""A union. No two regions have the same shape."""


def happens(event: TracedEvent, output: Flat) -> bool:
    return any(
        all(limit.score(output.numbers) > float(limit.least) for limit in region.limits)
        for region in event
        if region.shape == output.shape
    )


def is_predicted(event: TracedEvent, law: TracedLaw, draws: Draws, side: int) -> bool:
    """Whether the draws are among those whose chance is computed for the event."""
    if (found := law.taken(draws)) is None:
        return side < 0
    path, noise = found
    regions = (region for region in event if region.shape == path.shape)
    return any(all(form.at(noise) > 0 for form in x.forms(path, side)) for x in regions)


def log_sum(logs: Iterable[float]) -> float:
    every = [x for x in logs if x > -math.inf]
    most = max(every, default=-math.inf)
    return most + math.log(sum(math.exp(x - most) for x in every)) if every else most


def region_chance(law: TracedLaw, region: Region, side: int, cells: int = FINE) -> LogBounds:
    """Along the paths that were explored."""
    paths = (path for path in law.paths if path.shape == region.shape)
    bounds = [log_chance(region.forms(path, side), path.kinds, cells) for path in paths]
    return log_sum(low for low, _ in bounds), log_sum(high for _, high in bounds)


@lru_cache(maxsize=64)
def unexplored_chance(law: TracedLaw) -> float:
    """An upper bound on its logarithm."""
    starts = ((Region(()).forms(path, -1), path.kinds) for path in law.unexplored)
    return log_sum(log_chance(*start, FINE // 40)[1] for start in starts)


def left_open(*laws: TracedLaw, most: float = 1e-13) -> str:
    """Says so if the paths that were not explored may have more than the `most` chance."""
    for law in laws:
        if unexplored_chance(law) > math.log(most):
            return f"it has {len(law.paths) + len(law.unexplored)} paths or more"
    return ""


def out_of_reach(law: TracedLaw) -> str:
    """Says so if no path has a chance that is computed, and so no event has."""
    return "" if any(is_tight(x.conditions, x.kinds) for x in law.paths) else NOT_COMPUTED


@dataclass(frozen=True)
class TracedCase:
    """An event that should be likelier under `a` than the claim allows."""

    a: TracedLaw
    b: TracedLaw
    event: TracedEvent

    def log_chances(self) -> LogBounds:
        """At least this on A, and at most that on B."""
        if len({region.shape for region in self.event}) < len(self.event):
            return -math.inf, 0.0
        on_a = log_sum(region_chance(self.a, region, 1)[0] for region in self.event)
        on_b = [region_chance(self.b, region, -1)[1] for region in self.event]
        return on_a, log_sum([*on_b, unexplored_chance(self.b)])


def implied(claim: Guarantee, log_p: float, log_q: float) -> float:
    """The least value of the claim's parameter that allows these chances, however small."""
    log_p, log_q = min(log_p, 0) - _LOG_ERROR, min(log_q + _LOG_ERROR, 0)
    if log_p <= log_q:
        return 0.0
    if isinstance(claim, ApproximateDP):
        log_delta = math.log(claim.delta) + _FORGIVEN if claim.delta else -math.inf
        if log_p <= log_delta:
            return 0.0
        return max(0.0, log_p + math.log(-math.expm1(log_delta - log_p)) - log_q)
    if isinstance(claim, GaussianDP):
        return float(ndtri_exp(log_p) - ndtri_exp(log_q))
    within = float(((_ORDERS * log_p - (_ORDERS - 1) * log_q) / (_ORDERS * (_ORDERS - 1))).max())
    both = float(claim.least(math.exp(log_p), math.exp(log_q))) if log_q > -600 else 0.0
    return max(0.0, within, both)


def exceeds(bound: float, claim: Guarantee) -> bool:
    """By more than rounding explains."""
    return bound > claim.value * (1 + _FORGIVEN_SHARE) + _FORGIVEN
