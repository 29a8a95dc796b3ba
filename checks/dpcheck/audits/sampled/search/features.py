"""The numbers worth looking at in an output, proposed from a sample of it.

The proposals follow from what the blocks look like: whether they are labels or numbers, whole or
not, narrow or wide, and which values keep coming back. Each kind earns its place in
benchmarks/ablation.py.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from dpcheck.audits.sampled.judge.events import MAX_MATRIX, Evaluator, EventExpr
from dpcheck.audits.sampled.judge.masks import BLANK
from dpcheck.audits.sampled.judge.tables import TEXT, Outputs, is_label
from dpcheck.audits.sampled.search.numerics import PEEK, SQUARABLE, distinct, quantiles, short
from dpcheck.audits.sampled.search.periods import periodic
from dpcheck.audits.sampled.search.relations import relations
from dpspec.arrays import Floats

NARROW = 24
"""Every element of a block up to this width is a feature. Wider blocks are screened."""
REPEATS = 8
"""A number is discrete if each of its values comes this often, on average."""
_SCREENED = 8
"""How many elements of a wide block become features."""
_ATOMS, _ATOM_SHARE = 6, 0.02
"""So many values that keep coming back are counted, if each has this share of a block."""
_FEW_BLOCKS = 40
"""In an output of more blocks, periods and distances cost more than the rest of the search."""
_POOLED = 50_000
"""The values from which the look of a block is judged."""
_GLANCE = 64
"""The runs that tell where a row's values lie, or that two rows differ."""
_BULK = [0.1, 0.5, 0.9]
"""The quantiles at which a row is cut: into its halves, and off its two tails."""
_SHUFFLED = 20_000
"""The values searched for one that comes in most runs, among noisy ones."""
_ONE_SCALE = 0.3
"""Scales that differ by less than this share are one, which is then known better."""
_MATRIX_CELLS = 500_000
"""Inverting more matrices would take longer than the rest of the search."""
_RELATED = 400
"""The elements whose correlations are compared. The cost grows as the square."""
_CLOCK = 10_000
"""A count of days or seconds since any usual epoch is larger."""


@dataclass
class Block:
    """A block of the outputs, with a pooled sample of it."""

    expr: EventExpr
    sample: Floats
    labels: bool
    whole: bool
    atoms: list[float]
    """The values that keep coming back, the most frequent first."""
    discrete: bool

    @property
    def width(self) -> int:
        return len(self.sample)

    @cached_property
    def blank(self) -> set[int]:
        """The rows that are left out."""
        return set(np.flatnonzero((self.sample == BLANK).any(axis=1)).tolist())

    def rows(self, most: int) -> list[int]:
        return [row for row in range(min(self.width, most)) if row not in self.blank]

    @property
    def is_vector(self) -> bool:
        """Whether it has several elements, and all may be summed up."""
        return self.width > 1 and not self.blank

    @property
    def values(self) -> Floats:
        return self.sample[np.isfinite(self.sample)]


@dataclass
class FeatureSet:
    """The features proposed for one pair of inputs."""

    blocks: list[Block] = field(default_factory=list)
    labels: list[EventExpr] = field(default_factory=list)
    """Features whose values have no order."""
    elements: list[EventExpr] = field(default_factory=list)
    summaries: list[EventExpr] = field(default_factory=list)
    steps: list[EventExpr] = field(default_factory=list)
    others: list[EventExpr] = field(default_factory=list)
    choices: dict[EventExpr, float] = field(default_factory=dict)
    """Among how many each feature was chosen: those of its group, or of its screening."""

    @property
    def ordered(self) -> list[EventExpr]:
        return list(dict.fromkeys([*self.elements, *self.summaries, *self.steps, *self.others]))


def propose(
    blocks: list[Block], a: Evaluator, b: Evaluator, runs: int, thorough: bool
) -> FeatureSet:
    """`runs` limits the costlier screenings."""
    proposed = FeatureSet(blocks)
    for block in proposed.blocks:
        if block.expr[1].removeprefix(TEXT).startswith("sorted(") and block.discrete:
            proposed.summaries += _counts(block, a, b, proposed)  # members have no places
            if block.labels:
                continue
        chosen = _elements(block.expr, block.width, a, b, proposed)
        chosen = [element for element in chosen if element[2] not in block.blank]
        if block.labels:
            proposed.labels += chosen
            if block.is_vector:
                proposed.summaries += _counts(block, a, b, proposed)
            continue
        proposed.elements += chosen
        if block.is_vector:
            _add_vector_features(block, a, b, proposed, thorough)
        if len(blocks) >= _FEW_BLOCKS:
            continue
        for element in chosen[: 3 if thorough else 1]:
            proposed.others += periodic(element, block.whole, a, b)
        if block.width <= 2 or block.width > NARROW or not block.discrete:
            proposed.others += _distances(chosen, a, b)
    proposed.elements = _without_copies(proposed.elements, a, b)
    if thorough:
        _add_relations(a, b, runs, proposed)
    for group in (proposed.elements, proposed.summaries, proposed.steps, proposed.others):
        proposed.choices = dict.fromkeys(group, len(group)) | proposed.choices
    return proposed


def _without_copies(elements: list[EventExpr], a: Evaluator, b: Evaluator) -> list[EventExpr]:
    """One number may be read at several places, as a dict's is by key and among its values."""
    kept: dict[bytes, list[EventExpr]] = {}
    for element in sorted(elements, key=lambda element: "[*]" in element[1][1]):
        alike = kept.setdefault(a(element)[:_GLANCE].tobytes() + b(element)[:_GLANCE].tobytes(), [])
        if not any(
            all(np.array_equal(side(element), side(other), equal_nan=True) for side in (a, b))
            for other in alike[-2:]
        ):
            alike.append(element)
    wanted = {element for alike in kept.values() for element in alike}
    return [element for element in elements if element in wanted]


def varying_blocks(a: Outputs, b: Outputs) -> Iterator[Block]:
    for name in dict.fromkeys([*a.blocks, *b.blocks]):
        parts = [table.blocks.get(name, np.full((1, 1), np.nan)) for table in (a, b)]
        if all(is_constant(part) for part in parts) and np.array_equal(
            parts[0][:, 0], parts[1][:, 0], equal_nan=True
        ):
            continue
        sample = _pooled(parts)
        sample[_stopped_clocks(sample, parts)] = BLANK
        values = sample[np.isfinite(sample)][:: 1 + sample.size // _POOLED]
        whole = bool((values == np.rint(values)).all())
        power = None if is_label(name) else _rounding(values, whole)
        expr = ("block", name, power)
        sample = Evaluator(Outputs(sample.shape[1], {name: sample}))(expr)
        levels, counts = np.unique(sample[np.isfinite(sample)][:_POOLED], return_counts=True)
        order = np.argsort(-counts, kind="stable")[:_ATOMS]
        atoms = [float(levels[i]) for i in order if counts[i] >= max(3, _ATOM_SHARE * counts.sum())]
        discrete = len(levels) <= max(2, counts.sum() / REPEATS) or is_label(name)
        yield Block(expr, sample, is_label(name), whole, atoms, discrete)


def is_constant(block: Floats) -> bool:
    if not block.strides[1]:
        return True
    return all(
        bool(((part == block[:, :1]) | (np.isnan(part) & np.isnan(block[:, :1]))).all())
        for part in (block[:, :32], block)
    )


def _stopped_clocks(sample: Floats, parts: list[Floats]) -> list[int]:
    """Rows that hold one large number. If that is today's date, no event may take it in."""
    large = (abs(sample) > _CLOCK).all(axis=1) & (sample == sample[:, :1]).all(axis=1)
    return [
        row
        for row in np.flatnonzero(large)[:NARROW].tolist()
        if sample.size and all(row < len(x) and (x[row] == sample[row, 0]).all() for x in parts)
    ]


def _pooled(parts: list[Floats]) -> Floats:
    """The first runs that have anything, so that a rare part of the output is seen too."""
    width = max(map(len, parts))
    runs = min(PEEK, max(10_000 // width, min(200, 200_000 // width), 16))
    heads = []
    for part in parts:
        head = part[:, :runs]
        if np.isnan(head[0]).mean() > 0.9:
            head = part[:, np.flatnonzero(~np.isnan(part).all(axis=0))[:runs]]
        heads.append(Outputs(head.shape[1], {"": np.array(head)}))
    return Outputs.join(heads).blocks[""]


def _rounding(values: Floats, whole: bool) -> int | None:
    """A grid so fine that it hides nothing but the traces of floating-point rounding."""
    sizes = np.sort(abs(values))
    if not len(sizes) or not sizes[-1]:
        return -40
    if whole and sizes[-1] <= 2**53:
        return -30 if sizes[-1] < 2**20 else None
    typical = sizes[len(sizes) * 3 // 4]
    low, high = quantiles(values[:4000] / 2, [0.25, 0.75])
    step = max((high - low) * 2.0**-30, typical * 2.0**-44)
    small = sizes[len(sizes) // 10]
    if 0 < small < typical * 2.0**-20 and len(distinct(sizes)) > 0.9 * len(sizes):
        step = small * 2.0**-20  # spread over many orders of magnitude
    elif step < sizes[-1] * 2.0**-80:  # mostly zeros, or what rounding left of them
        step = min(sizes[-1], 1.0) * 2.0**-36
    return int(np.clip(math.frexp(step)[1], -1000, 900))


def _elements(
    block: EventExpr, width: int, a: Evaluator, b: Evaluator, proposed: FeatureSet
) -> list[EventExpr]:
    if width <= NARROW:
        return [("at", block, i) for i in range(width)]
    chosen = [("at", block, int(i)) for i in _screen(a(block), b(block))]
    proposed.choices |= dict.fromkeys(chosen, width)
    return chosen


def _screen(a: Floats, b: Floats) -> list[int]:
    """The elements of a wide block that differ most: in level, spread, range or presence."""
    a, b = a[: len(b)], b[: len(a)]
    with np.errstate(all="ignore"):
        peek = np.nan_to_num(np.hstack([a[:, :_GLANCE], b[:, :_GLANCE]]))
        low, centre, high = quantiles(peek, _BULK).T[:, :, None]
        views: list[Callable[[Floats], Any]] = [
            lambda x: x,
            lambda x: x > centre,
            lambda x: (x < low) | (x > high),
            np.isnan,
        ]
        scores = [_separation(view(a), view(b)) for view in views]
        for x, y in ((a, b), (b, a)):
            outside = (x > np.fmax.reduce(y, 1)[:, None]) | (x < np.fmin.reduce(y, 1)[:, None])
            scores.append(np.sqrt(outside.sum(axis=1) * y.shape[1] / x.shape[1]))
    best: list[int] = np.argsort(-np.nan_to_num(scores).max(axis=0), kind="stable").tolist()
    return best[:_SCREENED]


def _separation(a: Floats, b: Floats) -> Floats:
    """Welch's statistic for each row."""
    means = [x.mean(axis=1) for x in (a, b)]
    spreads = [
        (m * (1 - m) if x.dtype == bool else x.var(axis=1)) / x.shape[1]
        for x, m in zip((a, b), means, strict=True)
    ]
    found: Floats = abs(means[0] - means[1]) / np.sqrt(spreads[0] + spreads[1])
    return found


def _counts(block: Block, a: Evaluator, b: Evaluator, proposed: FeatureSet) -> list[EventExpr]:
    """How often each value is in a sequence: its frequent values, and the most lopsided ones."""
    features = [("count", block.expr, atom) for atom in block.atoms]
    if len(block.atoms) == 2 and np.isin(block.values, block.atoms).all():
        return features if _ragged(block) else features[:1]
    placeless = block.labels or block.expr[1].startswith("sorted(") or _ragged(block)
    if (block.discrete and placeless) or block.width > NARROW / 2:
        # Among noisy numbers only a value that comes in most runs stands out, and few runs show it.
        most = None if block.discrete and placeless else max(_GLANCE // 2, _SHUFFLED // block.width)
        sides = [side(block.expr)[:, :most] for side in (a, b)]
        both = [x[~np.isnan(x)] for x in sides]
        levels, codes = np.unique(np.concatenate(both), return_inverse=True)
        x, y = (np.bincount(c, minlength=len(levels)) for c in np.split(codes, [len(both[0])]))
        gaps = abs(np.sqrt(x / sides[0].shape[1]) - np.sqrt(y / sides[1].shape[1]))
        ranked = [i for i in np.argsort(-gaps)[:3] if most is None or gaps[i] > 0.5]
        lopsided = [("count", block.expr, float(levels[i])) for i in ranked]
        proposed.choices |= dict.fromkeys(lopsided, len(levels))
        features += lopsided
    return list(dict.fromkeys(features))


def _ragged(block: Block) -> bool:
    return bool(np.isnan(block.sample).any())


def _add_vector_features(
    block: Block, a: Evaluator, b: Evaluator, proposed: FeatureSet, thorough: bool
) -> None:
    expr, values = block.expr, block.values
    if not len(values):
        return
    proposed.summaries += [("sum", expr), *_counts(block, a, b, proposed)]
    if _ragged(block):
        proposed.summaries.append(("count_present", expr))
    rest = values[~np.isin(values, block.atoms)]
    if block.whole and thorough:
        proposed.others.append(("mod", ("sum", expr), 2))
    if not len(rest):
        return
    low, centre, high = (short(x, rest) for x in quantiles(rest, _BULK))
    proposed.summaries.append(("count_above", expr, centre))
    proposed.others += [("max", expr), ("min", expr), ("rms", expr, centre)]
    if not thorough:
        return
    steps = ("steps", expr)
    proposed.steps += _elements(steps, block.width - 1, a, b, proposed)
    proposed.others += [("count_above", expr, low), ("count_above", expr, high), ("spread", expr)]
    proposed.others += [("rms", steps, 0), ("count_above", steps, 0)]
    if block.width > NARROW:
        proposed.others += _standardised_spread(block)
    side = math.isqrt(block.width)
    square = ".flat" in expr[1] and side**2 == block.width
    if square and side <= MAX_MATRIX and len(a) * side**2 <= _MATRIX_CELLS:
        proposed.others += [("at", ("pivots", expr, side), i) for i in range(side)]


def _standardised_spread(block: Block) -> list[EventExpr]:
    """The spread of all elements about their own centres, where those differ."""
    with np.errstate(all="ignore"):
        sample = np.nan_to_num(block.sample)
        centres, scales = sample.mean(axis=1), sample.std(axis=1)
        if not np.isfinite([centres, scales]).all():
            return []
        if scales.std() < _ONE_SCALE * scales.mean():
            scales[:] = scales.mean()
        weights = np.nan_to_num(1 / scales, posinf=0)
    standardised = ("standardised", block.expr, tuple(centres.tolist()), tuple(weights.tolist()))
    return [("rms", standardised, 0)]


def _distances(elements: list[EventExpr], a: Evaluator, b: Evaluator) -> list[EventExpr]:
    """Both tails at once, for the two elements whose spread differs most."""
    options = []
    for element in elements:
        x, y = (side(element)[: 4 * PEEK] for side in (a, b))
        x, y = x[abs(x) < SQUARABLE], y[abs(y) < SQUARABLE]
        if min(len(x), len(y)) > 4:
            pooled = np.concatenate([x, y])
            centre = short(quantiles(pooled, [0.5])[0], pooled)
            spreads = [abs(side - centre).mean() + 1e-300 for side in (x, y)]
            options.append((min(spreads) / max(spreads), ("distance", element, centre)))
    return [feature for _, feature in sorted(options, key=lambda option: option[0])[:2]]


def _add_relations(a: Evaluator, b: Evaluator, runs: int, proposed: FeatureSet) -> None:
    columns: list[EventExpr] = [
        ("at", block.expr, i)
        for block in proposed.blocks
        if not block.labels
        for i in block.rows(_RELATED)
    ][:_RELATED]
    found = relations(columns, a, b, runs)
    proposed.others += found
    proposed.choices |= dict.fromkeys(found, len(columns) ** 2 / 2)
