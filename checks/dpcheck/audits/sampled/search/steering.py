"""Learn which way to move a vector, since fixed patterns cannot cover all signs and coordinates.

The mechanism is run at corners of a unit cube, which need not be neighbours. Regressing what it
returns on the corners shows how each coordinate moves each part of the output.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import hadamard

from dpcheck.audits.sampled.judge.events import Evaluator
from dpcheck.audits.sampled.judge.masks import ENOUGH_RUNS
from dpcheck.audits.sampled.judge.sampling import Sampler
from dpcheck.audits.sampled.judge.tables import Outputs
from dpcheck.audits.sampled.search import pacing
from dpcheck.audits.sampled.search.features import NARROW, varying_blocks
from dpcheck.audits.sampled.search.numerics import quantiles
from dpcheck.neighbours import Pair
from dpcheck.neighbours.search import VectorOperators
from dpcheck.neighbours.vectors import Vectors
from dpspec.arrays import Floats

_MOST_CORNERS = 256
"""More would leave too few runs at each."""
_MOST_CELLS, _MOST_SLOPES = 4_000_000, 30_000_000
"""The numbers held at once: of outputs or of corners, and of the regression."""


def steering_share(size: int, calls: int, eager: bool) -> float:
    """The share of a search of so many calls that steering gets."""
    share = pacing.STEERING_LONG
    if size <= pacing.SHORT_VECTOR:
        share = max(pacing.STEERING_LEAST, min(pacing.STEERING_MOST, pacing.STEERING_CALLS / calls))
    return min(share, pacing.STEERING_EAGER / calls) if eager else share


def steered(operators: VectorOperators, sampler: Sampler, rng: np.random.Generator) -> list[Pair]:
    """A few pairs that the regression points to, if it shows anything beyond chance."""
    neighbours = operators.relation
    centre, _ = next(operators.candidates())
    first = (
        ENOUGH_RUNS if sampler.left() > 10 * ENOUGH_RUNS else min(4, sampler.budget.calls_left())
    )
    sampler.watch(*sampler.draw([(centre, first)]))
    calls = int(min(sampler.left() * 0.8, _MOST_CELLS / max(sampler.cells, 1)))
    signs = _design(neighbours.size, min(calls, _MOST_CELLS // neighbours.size), rng)
    if len(signs) < 16:
        return []
    low, high = _levels(neighbours, centre)
    runs = calls // len(signs)
    tables = sampler.draw([(np.where(row > 0, high, low), runs) for row in signs])
    sampler.watch(tables[0])
    table = sampler.mask.steady(Outputs.join(tables))
    with np.errstate(all="ignore"):
        means = [_standard_means(rows, len(signs)) for rows in _responses(table)]
    if not means:
        return []
    responses = np.vstack(means)
    strongest = np.argsort(-responses.var(axis=1))[: _MOST_SLOPES // neighbours.size]
    scores = responses[strongest] @ signs * math.sqrt(runs / len(signs))
    choose = _signed_moves if neighbours.moves_together else _single_moves
    return [pair for pair in choose(scores, low, high) if neighbours.are_neighbours(*pair)]


def _design(size: int, most: int, rng: np.random.Generator) -> Floats:
    """Rows of signs with balanced columns, which are orthogonal where there is room."""
    rows = max(16, 1 << size.bit_length())
    if rows > min(most, _MOST_CORNERS):
        half = rng.choice([-1.0, 1.0], (min(most, _MOST_CORNERS) // 2, size))
        return rng.permutation(np.vstack([half, -half]))
    columns = 1 + rng.permutation(rows - 1)[:size]
    signs: Floats = hadamard(rows, float)[:, columns] * rng.choice([-1, 1], size)
    return signs


def _levels(neighbours: Vectors, centre: Floats) -> tuple[Floats, Floats]:
    """Two values of each coordinate, within the bounds and at most 1 apart."""
    floor, ceiling = np.array([(r.low, r.high) for r in neighbours.bounds], centre.dtype).T
    low = np.maximum(np.minimum(centre, ceiling - 1), floor)
    high = np.minimum(low + 1, ceiling)
    if centre.dtype.kind == "f":  # rounding must not carry the step past 1
        high = np.where(low == np.rint(low), high, np.maximum(low, high - 1e-9))
    return low, high


def _responses(table: Outputs) -> Iterator[Floats]:
    """The level, the spread, the presence and the frequent values of each part of the output."""
    for block in varying_blocks(table, table):
        values = Evaluator(table)(block.expr)
        if not block.labels:
            peek = np.nan_to_num(values[:, :: 1 + len(table) // 500])
            low, middle, high = quantiles(peek, [0.02, 0.5, 0.98]).T[:, :, None]
            clipped = np.nan_to_num(values.clip(low, high) - middle)
            yield clipped
            yield abs(clipped)
        if np.isnan(values).any():
            yield np.isnan(values)
        for atom in block.atoms if block.width <= NARROW else ():
            yield values == atom


def _standard_means(rows: Floats, corners: int) -> Floats:
    means = rows.reshape(len(rows), corners, -1).mean(axis=2)
    standard: Floats = (means - means.mean(axis=1)[:, None]) / rows.std(axis=1)[:, None]
    return np.nan_to_num(standard, posinf=0, neginf=0)


def _single_moves(scores: Floats, low: Floats, high: Floats) -> Iterator[Pair]:
    strength = abs(scores).max(axis=0)
    for index in np.argsort(-strength)[:3]:
        if strength[index] > math.sqrt(2 * math.log(scores.size) + 4):
            yield low, np.where(np.arange(len(low)) == index, high, low)


def _signed_moves(scores: Floats, low: Floats, high: Floats) -> Iterator[Pair]:
    size, luck = len(low), math.log(len(scores)) + 3
    energy = (scores**2).sum(axis=1)
    best = np.argsort(-energy)[:2]
    for row in scores[best[energy[best] > size + 2 * math.sqrt(size * luck) + 2 * luck]]:
        yield np.where(row > 0, low, high), np.where(row > 0, high, low)
