"""Bounds on the chance that some linear forms in independent draws are all positive.

Forms that share no draw are independent. Within a group, a single draw or a sum of Gaussians has a
closed form. Forms in two draws, if they make a tree, are summed over a grid, once counting the
cells that surely fit and once those that may. Of anything else the bounds say little.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from dpcheck.targets.noise.kinds import KINDS, log_between
from dpcheck.targets.noise.linear import LinearForm
from dpspec.arrays import Floats

FINE = 40_000
"""Cells for each draw."""
_FEW_CELLS = 300
_REACH, _BUNCHING = 60, 3
"""The cells cover so many scales of the noise, and are cosh(3) times as fine in the middle."""
_LARGEST = fmpq(10**300)
_SUMMING = 1e-10
"""It dwarfs the relative error of a sum over the cells."""

LogBounds = tuple[float, float]


class _Weight(NamedTuple):
    """FLINT's own numbers are slow to hash."""

    exact: str
    rounded: float


_ONE = _Weight("1", 1.0)
Direction = tuple[tuple[int, _Weight], ...]
"""Weights, of which the first is 1."""


@dataclass
class Slab:
    """low < the direction's sum < high."""

    low: float = -math.inf
    high: float = math.inf


def slabs_of(forms: Sequence[LinearForm], kinds: Sequence[str]) -> dict[Direction, Slab] | None:
    """None if nothing fits."""
    slabs: dict[Direction, Slab] = {}
    for form in forms:
        if not form.weights:
            if form.constant <= 0:
                return None
            continue
        direction, end, from_below = (_half_space if len(form.weights) > 2 else _short_one)(form)
        slab = slabs.setdefault(direction, Slab())
        if from_below:
            slab.low = max(slab.low, end)
        else:
            slab.high = min(slab.high, end)
        if len(direction) == 1:
            kind = KINDS[kinds[direction[0][0]]]
            slab.low, slab.high = max(slab.low, kind.low), min(slab.high, kind.high)
        if slab.low >= slab.high:
            return None
    return slabs


def _half_space(form: LinearForm) -> tuple[Direction, float, bool]:
    lead = form.weights[min(form.weights)]
    weights = ((i, form.weights[i] / lead) for i in sorted(form.weights))
    direction = tuple((i, _Weight(str(weight), _float(weight))) for i, weight in weights)
    return direction, _float(-form.constant / lead), lead > 0


_short_one = lru_cache(1 << 13)(_half_space)


def _float(x: fmpq) -> float:
    return float(x) if abs(x) < _LARGEST else math.inf if x > 0 else -math.inf


def log_chance(forms: Sequence[LinearForm], kinds: Sequence[str], cells: int = FINE) -> LogBounds:
    if (slabs := slabs_of(forms, kinds)) is None:
        return -math.inf, -math.inf
    bounds = [_of_group(group, kinds, cells) for group in _groups(slabs)]
    return math.fsum(low for low, _ in bounds), math.fsum(high for _, high in bounds)


def is_tight(forms: Sequence[LinearForm], kinds: Sequence[str]) -> bool:
    """Whether the bounds on this chance come together, as the cells get finer."""
    return all(
        _is_closed(group, kinds) or _is_tree(group)
        for group in _groups(slabs_of(forms, kinds) or {})
    )


def _is_closed(group: dict[Direction, Slab], kinds: Sequence[str]) -> bool:
    direction, *others = group
    return not others and (len(direction) == 1 or {kinds[i] for i, _ in direction} == {"gaussian"})


def _is_tree(group: dict[Direction, Slab]) -> bool:
    draws = {i for direction in group for i, _ in direction}
    return max(map(len, group)) <= 2 and sum(len(x) == 2 for x in group) < len(draws)


def _groups(slabs: dict[Direction, Slab]) -> Iterator[dict[Direction, Slab]]:
    having = defaultdict[int, list[Direction]](list)
    for direction in slabs:
        for i, _ in direction:
            having[i].append(direction)
    while having:
        group, reached = dict[int, Direction](), [next(iter(having))]
        for i in reached:
            for direction in having.pop(i, ()):
                if id(direction) not in group:  # a long one is slow to hash
                    group[id(direction)] = direction
                    reached += (j for j, _ in direction)
        yield {direction: slabs[direction] for direction in group.values()}


def _of_group(group: dict[Direction, Slab], kinds: Sequence[str], cells: int) -> LogBounds:
    if _is_closed(group, kinds):
        ((direction, slab),) = group.items()
        width = math.hypot(*(weight.rounded for _, weight in direction))
        exact = _between(kinds[direction[0][0]], slab.low / width, slab.high / width)
        return (exact, exact) if width < math.inf else (-math.inf, 0.0)
    low, high = _on_a_grid(group, kinds, cells)
    return low if _is_tree(group) else -math.inf, high


@lru_cache(maxsize=1 << 14)
def _between(kind: str, low: float, high: float) -> float:
    return float(log_between(kind, low, high))


@lru_cache(maxsize=32)
def _cells(kind: str, low: float, high: float, count: int) -> tuple[Floats, Floats]:
    """Their edges, and each one's share of the chance of the whole range."""
    steps = np.sinh(np.linspace(-_BUNCHING, _BUNCHING, count))
    inner = steps * _REACH / steps[-1] + min(max(0.0, low), high)
    if high - low < _REACH:
        inner = np.linspace(low, high, count)
    edges = np.concatenate([[low], inner[(low < inner) & (inner < high)], [high]])
    return edges, np.exp(log_between(kind, edges[:-1], edges[1:]) - _between(kind, low, high))


class _Node(NamedTuple):
    """A draw within its own range, and the draws that hang from it."""

    kind: str
    low: float
    high: float
    branches: tuple[_Branch, ...]


class _Branch(NamedTuple):
    """low < weight·child + parents_weight·parent < high."""

    child: _Node
    weight: float
    parents_weight: float
    low: float
    high: float


def _forest(group: dict[Direction, Slab], kinds: Sequence[str]) -> tuple[list[_Node], float]:
    """Its roots, and the logarithm of the chance that each draw is within its own range.

    It leaves out the forms that would close a cycle, or have more than two draws.
    """
    ranges: dict[int, float] = {}

    def node(i: int) -> _Node:
        kind, own = KINDS[kinds[i]], group.get(((i, _ONE),))
        low, high = (own.low, own.high) if own else (kind.low, kind.high)
        ranges[i], branches = _between(kinds[i], low, high), []
        for direction, slab in group.items():
            if len(direction) == 2 and i in (ends := dict(direction)):
                (j,) = ends.keys() - {i}
                if j not in ranges:
                    weights = ends[j].rounded, ends[i].rounded
                    branches.append(_Branch(node(j), *weights, slab.low, slab.high))
        return _Node(kinds[i], low, high, tuple(branches))

    draws = sorted({i for direction in group for i, _ in direction})
    return [node(i) for i in draws if i not in ranges], sum(ranges.values())


def _on_a_grid(group: dict[Direction, Slab], kinds: Sequence[str], cells: int) -> LogBounds:
    roots, low = _forest(group, kinds)
    high = low
    with np.errstate(all="ignore"):
        for root in roots:
            _, sure, possible = _weighted(root, cells)
            low += float(np.log(sure.sum() * (1 - _SUMMING)))
            high += float(np.log(possible.sum() * (1 + _SUMMING) + 1e-290))
    return (-math.inf, 0.0) if math.isnan(low) or math.isnan(high) else (low, high)


def _weighted(node: _Node, cells: int) -> tuple[Floats, Floats, Floats]:
    """The edges of a draw's cells, and bounds on each cell's chance with all below it."""
    edges, sure = _cells(node.kind, node.low, node.high, cells)
    possible, through = sure, _through_fine if cells > _FEW_CELLS else _through_coarse
    for branch in node.branches:
        least, most = through(branch, node._replace(branches=()), cells)
        sure, possible = sure * least, possible * most
    return edges, sure, possible


def _through(branch: _Branch, parent: _Node, cells: int) -> tuple[Floats, Floats]:
    """For each cell of the parent: bounds on the chance that the branch fits."""
    edges, sure, possible = _weighted(branch.child, cells)
    rest, weight = branch.parents_weight * _weighted(parent, cells)[0], branch.weight
    ends = [
        (end - rest) / weight if math.isfinite(end) else np.full(len(rest), end / weight)
        for end in (branch.low, branch.high)
    ]
    low, high = ends if weight > 0 else ends[::-1]
    first = np.searchsorted(edges, np.maximum(low[:-1], low[1:]))
    last = np.searchsorted(edges, np.minimum(high[:-1], high[1:]), "right") - 1
    least, error = _sums(sure, first, last)
    first = np.searchsorted(edges, np.minimum(low[:-1], low[1:]), "right") - 1
    last = np.searchsorted(edges, np.maximum(high[:-1], high[1:]))
    most, more = _sums(possible, first, last)
    return np.maximum(least - error, 0), most + more


# Paths, events and pairs share most of their branches. Each cache takes up to about 15 MB.
_through_coarse, _through_fine = (lru_cache(size)(_through) for size in (3000, 24))


def _sums(masses: Floats, first: Any, last: Any) -> tuple[Floats, Floats]:
    """Over each range of cells, from whichever end has less mass; and a bound on the error."""
    start = np.minimum(np.maximum(first, 0), len(masses))
    stop = np.minimum(np.maximum(last, start), len(masses))
    before = np.concatenate([[0], np.cumsum(masses)])
    after = np.concatenate([np.cumsum(masses[::-1])[::-1], [0]])
    total = np.where(
        before[stop] < after[start], before[stop] - before[start], after[start] - after[stop]
    )
    return total, _SUMMING * np.minimum(before[stop], after[start])


def point_in(forms: Sequence[LinearForm], kinds: Sequence[str]) -> dict[int, float]:
    """Values for some draws, at which the forms are positive if each group has a closed form."""
    chosen: dict[int, float] = {}
    for direction, slab in sorted((slabs_of(forms, kinds) or {}).items(), key=lambda x: len(x[0])):
        free = {i: weight.rounded for i, weight in direction if i not in chosen}
        inset = min((slab.high - slab.low) / 2, 0.37)
        wanted = min(max(0.0, slab.low + inset), slab.high - inset)
        wanted -= sum(weight.rounded * chosen[i] for i, weight in direction if i in chosen)
        length = sum(weight**2 for weight in free.values())
        chosen |= {i: wanted * weight / length for i, weight in free.items()}
    return {i: z for i, z in chosen.items() if KINDS[kinds[i]].low < z < KINDS[kinds[i]].high}
