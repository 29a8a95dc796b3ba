"""The two Algorithms B. Each picks, by the exponential mechanism, a predicate that overfits."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from dpspec.algorithms.arrays import Bits, Integers, points
from dpspec.arrays import Floats
from dpspec.composition.charges import amount
from dpspec.exact import Number, float_down

Algorithm = Callable[[Integers, Generator], Bits]
"""From samples of shape (..., n) to predicates, with an independent run for each sample."""


def choice_law(scores: ArrayLike, epsilon: Number) -> Floats:
    """The exponential mechanism's law along the last axis, for scores of sensitivity 1.

    >>> choice_law([0, 1], 2).round(2).tolist()
    [0.27, 0.73]
    """
    weights = np.exp(_log_weights(scores, epsilon))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def choose(scores: ArrayLike, epsilon: Number, rng: Generator) -> Integers:
    """An index drawn from `choice_law`.

    >>> rng = np.random.default_rng(0)
    >>> int(choose([0, 100], 2, rng))
    1
    """
    logs = _log_weights(scores, epsilon)
    return np.asarray((logs + rng.gumbel(size=logs.shape)).argmax(axis=-1))


def monitor(
    algorithm: Algorithm, samples: ArrayLike, holdout: ArrayLike, epsilon: Number, rng: Generator
) -> tuple[Bits, Integers]:
    """Lemma 3.5: run the algorithm on ℓ samples, and pick a run that overstates its predicate.

    `samples` has shape (..., ℓ, n) and `holdout` (..., n). Returns the predicate and its index. If
    the algorithm is (ε', δ)-DP, this is (ε' + ε, δ)-DP.

    >>> rng = np.random.default_rng(0)
    >>> def first_row(samples, rng):
    ...     return samples[..., :1] == np.arange(3)
    >>> int(monitor(first_row, [[0, 0], [1, 1]], [0, 0], 100, rng)[1])
    1
    """
    predicates = algorithm(np.asarray(samples), rng)
    return _picked(predicates, _overfit(predicates, samples, holdout), epsilon, rng)


def selector(
    algorithm: Algorithm, sample: ArrayLike, holdout: ArrayLike, epsilon: Number, rng: Generator
) -> tuple[Bits, Integers]:
    """Lemma 5.1: of the algorithm's k predicates, pick one on which two samples disagree.

    Both samples have shape (..., n), and the algorithm returns (..., k, N). Returns the predicate
    and its index. If the algorithm is (ε', δ)-DP, this is (ε' + ε, δ)-DP.

    >>> rng = np.random.default_rng(0)
    >>> int(selector(lambda sample, rng: np.eye(3, dtype=bool), [2, 2], [0, 1], 100, rng)[1])
    2
    """
    rows = np.asarray(sample)
    predicates = algorithm(rows, rng)
    return _picked(predicates, abs(_overfit(predicates, rows[..., None, :], holdout)), epsilon, rng)


def _overfit(predicates: Bits, samples: ArrayLike, holdout: ArrayLike) -> Integers:
    """n·h(S) − n·h(T). Only values of 0 and 1 give it sensitivity 1."""
    domain = predicates.shape[-1]
    own, fresh = points("the sample", samples, domain), points("holdout", holdout, domain)
    if predicates.dtype != np.bool_ or predicates.ndim != own.ndim:
        raise ValueError(f"the algorithm must return booleans with {own.ndim} axes")
    if fresh.shape != own.shape[:-2] + own.shape[-1:]:
        raise ValueError("holdout must have as many runs and rows as the sample")
    on_own = np.take_along_axis(predicates, own, axis=-1).sum(axis=-1)
    return np.asarray(on_own - np.take_along_axis(predicates, fresh[..., None, :], -1).sum(axis=-1))


def _picked(
    predicates: Bits, scores: Integers, epsilon: Number, rng: Generator
) -> tuple[Bits, Integers]:
    index = choose(scores, epsilon, rng)
    return np.take_along_axis(predicates, index[..., None, None], axis=-2)[..., 0, :], index


def _log_weights(scores: ArrayLike, epsilon: Number) -> Floats:
    values = np.asarray(scores, dtype=float)
    if values.ndim == 0 or values.shape[-1] == 0 or not np.isfinite(values).all():
        raise ValueError("scores must be finite, with at least one candidate")
    rate = float_down(amount(epsilon, "epsilon"))
    with np.errstate(over="ignore"):  # a weight of e^-∞ is 0
        return np.asarray(rate * (values / 2 - values.max(axis=-1, keepdims=True) / 2))
