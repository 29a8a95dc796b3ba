"""The rows, and the stretches of rows, from which datasets are made."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from dpcheck.neighbours.changes import Rows
from dpcheck.neighbours.data import data_key, unique
from dpcheck.neighbours.datasets import MAX_ROWS, Datasets
from dpcheck.neighbours.layout import Row
from dpcheck.neighbours.search.values import values_of

Background = Callable[[int], Rows]
"""Makes so many rows of other people."""

_DISTINCT = 500
"""Longer datasets repeat their rows, since making each one takes time."""


class RowSpace:
    def __init__(self, relation: Datasets) -> None:
        self.relation = relation
        self.columns = [values_of(column) for column in relation.layout.columns]
        self.plain, self.far = self.main[0], self.main[:2][-1]

    def sizes(self, wanted: Iterable[int]) -> list[int]:
        """The allowed sizes, of a pair's larger dataset, that are nearest to the wanted ones."""
        relation = self.relation
        if relation.replaces and relation.size is not None:
            return [relation.size]
        least = max(relation.min_size + (not relation.replaces), 1)
        return unique(min(size + least - 1, relation.size or MAX_ROWS) for size in wanted)

    def room(self, size: int) -> int:
        """How many rows of a dataset of this size can change."""
        return size if self.relation.replaces else size - self.relation.min_size

    def group_sizes(self) -> list[int]:
        """How many rows to give the person who changes."""
        return unique([self.relation.rows_per_person, 1, min(2, self.relation.rows_per_person)])

    @cached_property
    def main(self) -> list[Row]:
        """Corners of the domain: all columns alike, then each column against the others."""
        return self._rows([column.main for column in self.columns])

    @cached_property
    def special(self) -> list[Row]:
        return unique([*self.main, *self._rows([column.special for column in self.columns])])

    @staticmethod
    def _rows(values: list[list[Any]]) -> list[Row]:
        depth = max(map(len, values))
        alike = [tuple(v[min(i, len(v) - 1)] for v in values) for i in range(depth)]
        places = unique([*range(min(len(values), 7)), len(values) - 1])
        apart = [
            with_cell(base, i, values[i][level])
            for level, base, i in itertools.product(range(depth), alike[:2], places)
            if level < len(values[i])
        ]
        return unique([*alike[:2], *apart[: 4 * len(places)], *alike, *apart])

    def draw(self, rng: np.random.Generator) -> Row:
        return tuple(column.draw(rng) for column in self.columns)

    def between(self, u: Row, v: Row, share: float) -> Row:
        return tuple(c.between(x, y, share) for c, x, y in zip(self.columns, u, v, strict=True))

    def complexity(self, row: Row) -> tuple[tuple[float, ...], ...]:
        return tuple(column.complexity(x) for column, x in zip(self.columns, row, strict=True))

    def random_row(self, rng: np.random.Generator) -> Row:
        """A corner of the domain, an odd value or an ordinary one, by column or as a whole."""
        if rng.random() < 0.3:
            return self.main[rng.integers(len(self.main))]
        lists = [
            (c.main, c.special, [c.draw(rng)], [c.draw(rng)])[rng.integers(4)] for c in self.columns
        ]
        return tuple(values[rng.integers(len(values))] for values in lists)

    def random_rows(self, rng: np.random.Generator, count: int) -> Rows:
        """Scattered rows, or a few values in uneven runs or shuffled."""
        if rng.random() < 0.2:
            return self.scattered(rng, count)
        kinds = [self.random_row(rng) for _ in range(rng.integers(1, 5))]
        picks = rng.choice(len(kinds), count, p=rng.dirichlet(np.full(len(kinds), 0.7)))
        return tuple(kinds[i] for i in (np.sort(picks) if rng.random() < 0.5 else picks))

    def scattered(self, rng: np.random.Generator, count: int) -> Rows:
        return in_turn([self.draw(rng) for _ in range(min(count, _DISTINCT))], count)

    def ramp(self, start: Row, end: Row, count: int) -> Rows:
        """Sorted and, as far as the domain allows, all different."""
        steps = min(count, _DISTINCT)
        rows = [self.between(start, end, (i + 1) / (steps + 1)) for i in range(steps)]
        return runs_of(rows, count)


def runs_of(rows: Sequence[Row], count: int) -> Rows:
    if not count:
        return ()
    ends = [-(-i * count // len(rows)) for i in range(len(rows) + 1)]
    runs = ((row,) * (ends[i + 1] - ends[i]) for i, row in enumerate(rows))
    return tuple(itertools.chain.from_iterable(runs))


def in_turn(rows: Sequence[Row], count: int) -> Rows:
    return tuple(itertools.islice(itertools.cycle(rows), count))


def with_cell(row: Row, index: int, value: Any) -> Row:
    return (*row[:index], value, *row[index + 1 :])


def swapped(rows: Rows, old: Row, new: Row) -> Rows:
    key = data_key(old)
    return tuple(new if data_key(row) == key else row for row in rows)
