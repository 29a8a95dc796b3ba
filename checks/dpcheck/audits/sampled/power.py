"""What a pass would have caught. No refutation rests on it.

The mechanism is thought of as it was seen, but with thinner noise. That stretches every distance,
in units of the noise, by one factor: the shift between the inputs, the way to a threshold, and the
largest shift that any pair could have.

1. The judged counts show how far the output moves between the inputs, as a share of what the claim
   allows. Nine tenths of that is counted on, since another search may do worse.
2. If the output is mostly one value, the noise is taken to lie behind a threshold. An output of two
   or three values offers no other threshold.
3. With N calls split well, arcsin √p and arcsin √q are each uncertain by about 1/(2√N). That gives
   the least stretch that is refuted, on an event which the search would hit 30 times.
4. The true value follows for Laplace noise under a pure ε, for Gaussian noise under ρ or μ, and for
   the worse of the two under (ε, δ).

No size is named if the output was not seen to move, or if under a pure ε its tails are as thin as a
Gaussian's, which break the claim only on rare events.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from dpcheck.audits.sampled.judge.confidence import Counts, lower_bound
from dpcheck.audits.sampled.search.goal import Goal, chance_at
from dpspec.arrays import Floats
from dpspec.privacy.notions import ApproximateDP, Guarantee

Key = float | None
"""An event of this chance, or the mechanism's own threshold, which stays where it is."""

_CHANCES = (0.5, 0.1, 0.01, 0.001, 0.0001)
_SHIFTS = np.geomspace(1e-4, 60, 1200)
_SPARE = 2.2
"""Standard errors to spare, so that a judging refutes 19 times in 20."""
_SEARCH = 0.9
"""The share of the shift that another search is counted on to find again."""
_LEARNABLE = 30
"""The hits that the search needs to place a threshold that far out."""
_THIN_TAILS = 0.755
"""Mean deviation over standard deviation is 0.707 for Laplace noise, and 0.798 for Gaussian."""
_WOBBLE = 1.1
"""Three standard errors of that ratio for Laplace noise, times the root of the runs."""


@dataclass(frozen=True)
class NoiseModel:
    chance: Callable[[ArrayLike], Floats]
    """Of exceeding a threshold that lies so far below the centre."""
    distance: Callable[[ArrayLike], Floats]
    """The inverse."""
    loss: Callable[[float], float]
    """The true value of the claim's parameter at a shift."""
    most: float
    """The shift that the claim allows."""

    @property
    def allowed(self) -> float:
        return float(np.clip(self.most, _SHIFTS[0], _SHIFTS[-1]))


def _laplace_chance(distance: ArrayLike) -> Floats:
    tail = np.exp(-np.abs(distance)) / 2
    return np.where(np.less(distance, 0), tail, 1 - tail)


def _laplace_distance(chance: ArrayLike) -> Floats:
    chance = np.asarray(chance, float)
    found: Floats = np.where(chance < 0.5, np.log(2 * chance), -np.log(2 - 2 * chance))
    return found


def _noise_models(claim: Guarantee) -> list[NoiseModel]:
    """The kinds of noise that the claim is usually made of."""
    models = []
    if isinstance(claim, ApproximateDP):
        saved = -2 * math.log1p(-claim.delta)
        models.append(
            NoiseModel(
                _laplace_chance, _laplace_distance, lambda x: x - saved, claim.epsilon + saved
            )
        )
    if not _is_pure(claim):
        models.append(NoiseModel(ndtr, ndtri, claim.of_gaussian, claim.gaussian_mu()))
    return models


def _is_pure(claim: Guarantee) -> bool:
    return isinstance(claim, ApproximateDP) and not claim.delta


@dataclass(frozen=True)
class Seen:
    """What an audit saw of a mechanism, on its best pair."""

    counts: Sequence[Counts]
    """Of each event judged."""
    values: Sequence[Floats]
    """The search's runs on each input, of the number that the best event reads."""

    @property
    def levels(self) -> int:
        return len(np.unique(np.concatenate(self.values)))

    @property
    def shown(self) -> float:
        """How often the number leaves its usual value, which a threshold may have put there."""
        pooled = np.nan_to_num(self.values, nan=np.inf, posinf=np.inf)
        levels, counts = np.unique(pooled, return_counts=True)
        return float((pooled != levels[counts.argmax()]).mean(axis=1).max())

    @property
    def has_thin_tails(self) -> bool:
        if self.shown < 0.5 or self.levels < 8:
            return False
        sides = [x[abs(x) < 1e150] for x in self.values]
        away = np.concatenate([abs(x - x.mean()) for x in sides if len(x)] or [np.zeros(1)])
        least = max(_THIN_TAILS, math.sqrt(0.5) + _WOBBLE / math.sqrt(len(self.values[0])))
        return bool(away.mean() > least * math.sqrt((away**2).mean()))

    def shift(self, noise: NoiseModel, chance: float) -> float:
        """How far the inputs lie apart, as far as events of this chance or more can tell.

        The ratio of chances is taken not to fall further out, but it may well fall further in.
        """
        judged = [(_shift(noise, counts), counts) for counts in self.counts]
        broad = [x for x, counts in judged if 1.5 * counts.hits_a >= chance * counts.runs_a]
        searched = max(_shift(noise, counts) for counts in self._tails(chance))
        return max([*broad, min(searched, max(x for x, _ in judged))])

    def _tails(self, chance: float) -> Iterator[Counts]:
        for a, b in (self.values, self.values[::-1]):
            for sign in (1, -1):
                cut = np.sort(sign * a)[int(chance * (len(a) - 1))]
                yield Counts(
                    int((sign * a <= cut).sum()), len(a), int((sign * b <= cut).sum()), len(b)
                )


@dataclass(frozen=True)
class Power:
    rows: tuple[tuple[float, float], ...] = ()
    """The chance of an event, and the true value that it exposes. The least value comes first."""
    obstacle: str = ""
    """Why there are no rows."""


def power(goal: Goal, seen: Seen) -> Power:
    if _is_pure(goal.claim) and seen.has_thin_tails:
        return Power(
            obstacle="outputs with thin tails or few values may break a pure ε on rare events only"
        )
    noises = _noise_models(goal.claim)

    def share(chance: float) -> float:
        """Of the shift that the claim allows."""
        return _SEARCH * min(1.0, max(seen.shift(x, chance) / x.allowed for x in noises))

    shares = {key: share(key or 0) for key in (None, *_CHANCES)}
    if shares[None] <= 0:
        return Power(obstacle="the output was not seen to move with the input")
    models = [_exposed(goal, seen, noise, shares) for noise in noises]
    rows = [
        (min(model[key][0] for model in models), max(model[key][1] for model in models))
        for key in models[0]
        if all(key in model for model in models)
    ]
    if not rows:
        return Power(obstacle="the outputs that would show one are too rare for these calls")
    return Power(tuple(sorted(rows, key=lambda row: row[1])))


def _shift(noise: NoiseModel, counts: Counts) -> float:
    """The shift that would give these counts, taken at a standard error less."""
    if not counts.hits_a:
        return 0.0
    runs = np.array([counts.runs_a, counts.runs_b])
    angles = np.arcsin(np.sqrt((np.array([counts.hits_a, counts.hits_b]) + 0.5) / (runs + 1)))
    chances = chance_at(angles + np.array([-1, 1]) / np.sqrt(8 * runs))
    p, q = noise.distance(chances.clip(1e-15, 1 - 1e-15))
    return float(p - q)


def _exposed(
    goal: Goal, seen: Seen, noise: NoiseModel, shares: dict[Key, float]
) -> dict[Key, tuple[float, float]]:
    """For each event that the output offers, its chance and the least loss that it exposes."""
    shown = min(max(seen.shown, 1e-9), 1 - 1e-9)
    edge = noise.chance(noise.distance(shown) * _SHIFTS / noise.allowed).clip(1e-300, 1 - 1e-15)
    events: dict[Key, Floats] = {}
    if seen.levels > 3:
        events = {chance: np.where(chance <= edge, chance, 1e-300) for chance in _CHANCES}
    if seen.levels <= 3 or shown < 0.5:
        events[None] = edge
    found = {}
    for key, p in events.items():
        q = noise.chance(noise.distance(p) - shares[key] * _SHIFTS)
        caught = _refutes(goal, p, q) & (p * len(seen.values[0]) >= _LEARNABLE)
        if caught.any():
            first = caught.argmax()
            found[key] = float(f"{p[first]:.2g}"), noise.loss(float(_SHIFTS[first]))
    return found


def _refutes(goal: Goal, p: ArrayLike, q: ArrayLike) -> NDArray[np.bool_]:
    reach = goal.reach(_SPARE)
    low, high = (np.arcsin(np.sqrt(x)) for x in (p, q))
    least = goal.claim.least(chance_at(low - reach), chance_at(high + reach))
    return least > goal.claim.value


def rarest(goal: Goal) -> float | None:
    """The least chance at which an event that is impossible on B is exposed, 19 times in 20."""
    chances = chance_at(np.geomspace(1e-8, math.pi / 2, 1000))
    found = chances[_refutes(goal, chances, 0 * chances)]
    # With no hits on B the angles flatter the judge, so go on up by its own bound.
    p = float(found[0]) if len(found) else 1.0
    while p < 1 and not _exposes(goal, p):
        p *= 1.1
    return p if p < 1 else None


def _exposes(goal: Goal, p: float) -> bool:
    runs = round(goal.calls * goal.share_of_a(Counts(round(p * 10**15), 10**15, 0, 10**15)))
    hits = max(0, math.floor(runs * p - 1.65 * math.sqrt(runs * p * (1 - p))))
    counts = Counts(hits, runs, 0, goal.calls - runs)
    return lower_bound(goal.claim, counts, goal.alpha) > goal.claim.value


def fewest_calls(goal: Goal) -> int | None:
    """The calls that a judging needs to refute outputs that hardly overlap; None past 10¹⁵."""
    delta = goal.claim.delta if isinstance(goal.claim, ApproximateDP) else 0
    calls, gross = 8, 0.9 + 0.1 * delta
    while calls <= 10**15:
        longer = replace(goal, calls=calls)
        if _refutes(longer, gross, 0.0) and _exposes(longer, gross):
            return calls
        calls = calls * 9 // 8
    return None
