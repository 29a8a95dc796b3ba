"""Put a pair of neighbours to CrossHair, with unknowns for the values that matter most."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dpcheck.adapters.crosshair import SymbolicDraw, search_symbolically
from dpcheck.neighbours import Pair
from dpcheck.neighbours.columns import INT64, LARGEST, Range
from dpcheck.neighbours.search import DatasetOperators, Operators, VectorOperators
from dpcheck.neighbours.search.values import ColumnValues
from dpcheck.targets.guard import Guarded

MAX_ROWS = 2000
"""Longer inputs make a single path too slow under the solver."""

_Inputs = tuple[list[Any], list[Any]]


def solve(
    function: Guarded,
    operators: Operators,
    suspects: Callable[[Any, Any], bool],
    settles: Callable[[Pair], bool],
    *,
    paths: int,
    seconds: float,
    due: Callable[[], bool],
) -> str:
    """Give each candidate that is a pair of neighbours to `settles`, and say what was tried."""
    if isinstance(operators, VectorOperators):
        form: _Vectors | _Datasets = _Vectors(operators)
    else:
        assert isinstance(operators, DatasetOperators)  # given pairs are gone through whole
        form = _Datasets(operators)
    if form.obstacle:
        return f"CrossHair did not run ({form.obstacle})"

    def probe(raw: Callable[..., Any], draw: SymbolicDraw) -> _Inputs | None:
        lists = form.draw(draw)
        outputs, errors = [], []
        for rows in lists:
            try:
                outputs.append(_call(raw, lambda rows=rows: form.argument(rows)))  # type: ignore[misc]
            except Exception as error:
                errors.append(error)
        if not outputs:
            raise errors[0]
        try:
            return lists if errors or suspects(*outputs) else None
        except Exception:  # outputs that the solver cannot compare are compared outside it
            return lists

    def confirm(lists: _Inputs) -> bool:
        try:
            a, b = map(form.concrete, lists)
        except (OverflowError, ValueError):
            return False
        return operators.relation.are_neighbours(a, b) and settles((a, b))

    return search_symbolically(
        probe, function, paths=paths, seconds=seconds, confirm=confirm, due=due
    )


def _call(function: Callable[..., Any], argument: Callable[[], list[Any]]) -> Any:
    """Pass a list. Code that needs an array gets one of objects, which keeps the unknowns."""
    try:
        return function(argument())
    except (AttributeError, TypeError):
        rows = argument()
        width = (len(rows[0]),) if rows and type(rows[0]) is list else ()
        array = np.empty((len(rows), *width), dtype=object)
        for index in np.ndindex(array.shape):
            array[index] = rows[index[0]][index[1]] if width else rows[index[0]]
        return function(array)


def _unknown(column: ColumnValues, draw: SymbolicDraw) -> Any:
    if not isinstance(column, Range):
        return draw.choice(column.main[:3])
    # The solver likes to answer with a bound, and the ends of all numbers make poor witnesses.
    low, high = (None if x in (*INT64, -LARGEST, LARGEST) else x for x in (column.low, column.high))
    return (draw.integer if column.integers else draw.real)(low, high)


class _Datasets:
    def __init__(self, operators: DatasetOperators) -> None:
        self._space = space = operators.space
        sizes = space.sizes([1, 2, 3])
        # Each shape is a size, how many of the others' rows are unknown, and the position.
        shapes = [(n, min(i, n - 1)) for i, n in enumerate((sizes + sizes[-1:] * 2)[:3])]
        self._shapes = list(dict.fromkeys(shapes))
        self.obstacle = ""
        if space.relation.layout.names is not None:
            self.obstacle = "it cannot fill a DataFrame"
        elif not any(isinstance(column, Range) for column in space.columns):
            self.obstacle = "it needs bounds, and these rows are picked from given values"
        elif sizes[0] > MAX_ROWS:
            self.obstacle = f"it takes at most {MAX_ROWS:,} rows"

    def draw(self, draw: SymbolicDraw) -> _Inputs:
        def row() -> tuple[Any, ...]:
            return tuple([_unknown(column, draw) for column in self._space.columns])

        size, unknown = draw.choice(self._shapes)
        others = [row() for _ in range(unknown)] + [self._space.plain] * (size - 1 - unknown)
        at = draw.choice([0, size - 1]) if size > 1 else 0
        old = [row()] if self._space.relation.replaces else []
        return others[:at] + old + others[at:], [*others[:at], row(), *others[at:]]

    def argument(self, rows: list[Any]) -> list[Any]:
        return [row[0] if len(row) == 1 else list(row) for row in rows]

    def concrete(self, rows: list[Any]) -> Any:
        return self._space.relation.layout.build(rows, ())


class _Vectors:
    def __init__(self, operators: VectorOperators) -> None:
        self._vectors = vectors = operators.relation
        self._ranges, self._plain = operators.ranges, operators.plain
        places = list(range(vectors.size))
        self._places = places if vectors.size <= 8 else [*places[:7], places[-1]]
        self.obstacle = f"it takes at most {MAX_ROWS:,} numbers" if vectors.size > MAX_ROWS else ""

    def draw(self, draw: SymbolicDraw) -> _Inputs:
        """One coordinate is unknown and moves, or else several are unknown."""
        several = len(self._places) > 1 and draw.choice([False, True])
        place = draw.choice(self._places)
        a = list(self._plain)
        for i in self._places if several else [place]:
            a[i] = _unknown(self._ranges[i], draw)
        b = list(a)
        for i in self._places if several and self._vectors.moves_together else [place]:
            b[i] = _unknown(self._ranges[i], draw)
            draw.assume(abs(a[i] - b[i]) <= 1)
        return a, b

    def argument(self, values: list[Any]) -> list[Any]:
        return list(values)

    def concrete(self, values: list[Any]) -> Any:
        return self._vectors.array(values)
