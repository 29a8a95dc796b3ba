"""Theorem 4.1: (0, δ)-DP algorithms that overfit by α with probability about δ/α.

Each returns the sample with NaN for the rows withheld. The predicate is "this point was leaked",
which has mass 0 in a continuous population.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from dpspec.algorithms.arrays import Bits, positive_whole, ranks, share
from dpspec.arrays import Floats
from dpspec.composition.charges import chance
from dpspec.exact import Number


def leak_blocks(sample: ArrayLike, blocks: int, delta: Number, rng: Generator) -> Floats:
    """As printed: cut the rows into 1/α equal blocks, and leak each with probability δ.

    Some block leaks with probability 1 − (1 − δ)^blocks.

    >>> rng = np.random.default_rng(0)
    >>> leak_blocks([1, 2, 3, 4], 2, 0.5, rng).tolist()
    [nan, nan, 3.0, 4.0]
    """
    rows, blocks = _rows(sample), positive_whole("blocks", blocks)
    length, left_over = divmod(rows.shape[-1], blocks)
    if left_over:
        raise ValueError(f"blocks must divide the {rows.shape[-1]} rows; else use leak_subset")
    leaks = rng.random((*rows.shape[:-1], blocks)) < float(chance(delta, "delta"))
    return np.where(leaks.repeat(length, axis=-1), rows, np.nan)


def leak_subset(sample: ArrayLike, alpha: Number, delta: Number, rng: Generator) -> Floats:
    """For any n and α: leak ⌈αn⌉ random rows with probability min(1, δn/⌈αn⌉).

    >>> rng = np.random.default_rng(0)
    >>> leak_subset([1, 2, 3, 4], 0.5, 0.1, rng).tolist()
    [nan, nan, nan, nan]
    """
    rows = _rows(sample)
    n = rows.shape[-1]
    count = math.ceil(share("alpha", alpha) * n)
    leaks = rng.random((*rows.shape[:-1], 1)) < float(chance(delta, "delta") * n / count)
    return np.where(leaks & (ranks(rng.random(rows.shape)) < count), rows, np.nan)


def was_leaked(leaked: Floats, values: ArrayLike) -> Bits:
    """The predicate at each of `values`, of shape (..., m).

    >>> was_leaked(np.array([np.nan, 2]), [1, 2]).tolist()
    [False, True]
    """
    return np.asarray((np.asarray(values)[..., :, None] == leaked[..., None, :]).any(axis=-1))


def _rows(sample: ArrayLike) -> Floats:
    rows = np.asarray(sample, dtype=float)
    if rows.ndim == 0 or rows.shape[-1] == 0:
        raise ValueError("sample must have at least one row")
    return rows
