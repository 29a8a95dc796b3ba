"""An exact test of whether a target is a combination of columns with no negative weight."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq

from dpcheck.proof.kernel.work import spend

SparseColumn = Mapping[Hashable, fmpq]
_TARGET = -1


def combination(columns: Sequence[SparseColumn], target: SparseColumn) -> dict[int, fmpq] | None:
    """The positive weights, by the place of their column; or None if there are none.

    This is the first phase of the simplex method, on sparse rows. Signs are read off numerators,
    which FLINT compares faster.
    """
    table: dict[Hashable, dict[int, fmpq]] = {key: {_TARGET: v} for key, v in target.items()}
    for place in _usable(columns, target):
        for key, entry in columns[place].items():
            table.setdefault(key, {})[place] = entry
    rows = [
        {k: -v for k, v in row.items()} if _TARGET in row and row[_TARGET] < 0 else row
        for row in table.values()
    ]
    basis = [-2 - index for index in range(len(rows))]  # artificial variables leave first
    cost: dict[int, fmpq] = {}
    for row in rows:
        _add(cost, row, fmpq(1))
    stalled = 0
    while _TARGET in cost:
        entering = [place for place, gain in cost.items() if gain.p > 0 and place != _TARGET]
        if not entering:
            return None
        # Bland's rule is slower than the steepest gain, but cannot cycle.
        place = min(entering) if stalled > 20 else max(entering, key=cost.__getitem__)
        ratio, _, index = min(
            (row.get(_TARGET, 0) / row[place], basis[index], index)
            for index, row in enumerate(rows)
            if place in row and row[place].p > 0
        )
        stalled = 0 if ratio else stalled + 1
        pivot = rows[index] = {k: v / rows[index][place] for k, v in rows[index].items()}
        basis[index] = place
        spend(len(rows) // 4)
        for row in (*rows, cost):
            if row is not pivot and place in row:
                _add(row, pivot, -row[place])
    return {place: row[_TARGET] for place, row in zip(basis, rows, strict=True) if _TARGET in row}


def _add(row: dict[int, fmpq], other: dict[int, fmpq], times: fmpq) -> None:
    spend(1 + len(other) * (1 + times.height_bits() // 200) // 4)
    for place, entry in other.items():
        if place not in row:
            row[place] = entry * times
        elif value := row[place] + entry * times:
            row[place] = value
        else:
            del row[place]


def _usable(columns: Sequence[SparseColumn], target: SparseColumn) -> list[int]:
    """Leave out each column that has an entry which nothing could cancel."""
    signs = [[(key, bool(entry.p > 0)) for key, entry in column.items()] for column in columns]
    places = list(range(len(columns)))
    while True:
        spend(len(places))
        offered = {entry for place in places for entry in signs[place]}
        offered |= {(key, bool(entry < 0)) for key, entry in target.items()}
        cancelled = {(key, not sign) for key, sign in offered}
        kept = [place for place in places if cancelled.issuperset(signs[place])]
        if len(kept) == len(places):
            return places
        places = kept
