"""The small language in which features and events are written, evaluated and stored.

An expression is a nested tuple, `(operation, *arguments)`, and its JSON is the same as lists.
Each has one of three sorts: a block (numbers for each run), a number (one for each run, NaN if
the run has none) or an event. Every operation looks at one run at a time. Those that the search
never proposes, such as `argmax`, may be in saved witnesses.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpcheck.audits.sampled.judge.tables import Outputs, constant
from dpcheck.core.errors import DamagedEvidence
from dpspec.arrays import Floats

EventExpr = tuple[Any, ...]

MAX_DEPTH = 12
MAX_OPERATIONS = 20_000
MAX_MATRIX = 32


@dataclass(frozen=True)
class Operation:
    sort: str
    arguments: tuple[str, ...]
    """Sorts, or kinds of constant (see `_CONSTANTS`). A final "s" makes it a list of them."""
    function: Callable[..., Any]


class Evaluator:
    """Evaluates expressions on one table. It keeps the blocks, and the numbers read off them."""

    def __init__(self, table: Outputs) -> None:
        self.table = table
        self._kept: dict[EventExpr, Floats] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __call__(self, expr: EventExpr) -> Any:
        with np.errstate(all="ignore"):
            return self._value(expr)

    def _value(self, expr: EventExpr) -> Any:
        operation = OPERATIONS[expr[0]]
        if operation.arguments[0] not in ("name", "block"):
            return operation.function(*map(self._argument, operation.arguments, expr[1:]))
        if (value := self._kept.get(expr)) is None:
            value = operation.function(*map(self._argument, operation.arguments, expr[1:]))
            self._kept[expr] = value
        return value

    def _argument(self, kind: str, given: Any) -> Any:
        if kind in _SORTS:
            return self._value(given)
        if kind == "name":
            block = self.table.blocks.get(given)
            return constant(np.nan, len(self)) if block is None else block
        return [*map(self._value, given)] if kind[:-1] in _SORTS else given


def hits(event: EventExpr, table: Outputs) -> int:
    return int(np.count_nonzero(Evaluator(table)(event)))


def parts(expr: EventExpr) -> list[EventExpr]:
    """The expressions that this one is directly made of."""
    found: list[EventExpr] = []
    for kind, given in zip(OPERATIONS[expr[0]].arguments, expr[1:], strict=True):
        found += [given] if kind in _SORTS else given if kind[:-1] in _SORTS else []
    return found


def blocks_of(expr: EventExpr) -> frozenset[str]:
    """The names of the blocks that an expression reads."""
    if expr[0] == "block":
        return frozenset([expr[1]])
    return frozenset().union(*map(blocks_of, parts(expr)))


def number_of(event: EventExpr) -> EventExpr:
    """The number that an event reads; of several, the last."""
    number = parts(event)[-1]
    while number[0] in ("between", "ranges", "cells", "absent", "not", "all", "bin"):
        number = parts(number)[-1]
    return number


def to_json(expr: Any) -> Any:
    return [to_json(item) for item in expr] if isinstance(expr, tuple) else expr


def event_from_json(given: Any) -> EventExpr:
    """Read an event, checking every part of it."""
    room = MAX_OPERATIONS

    def read(kind: str, value: Any, depth: int) -> Any:
        nonlocal room
        if kind in _CONSTANTS:
            if not _CONSTANTS[kind](value):
                raise DamagedEvidence(f"its event has {str(value)[:30]!r} in place of a {kind}")
            return value
        if not isinstance(value, list | tuple) or not value or depth > MAX_DEPTH:
            raise DamagedEvidence("a part of its event is empty, too deep or not a list")
        if kind not in _SORTS:
            return tuple(read(kind[:-1], item, depth) for item in value)
        room -= 1
        operation = OPERATIONS.get(value[0]) if isinstance(value[0], str) else None
        if not operation or (operation.sort, len(operation.arguments)) != (kind, len(value) - 1):
            raise DamagedEvidence(f"its event has no {kind} where one is needed")
        if room < 0:
            raise DamagedEvidence(f"its event has over {MAX_OPERATIONS:,} operations")
        kinds = zip(operation.arguments, value[1:], strict=True)
        return (value[0], *(read(inner, item, depth + 1) for inner, item in kinds))

    event: EventExpr = read("event", given, 0)
    return event


def cell_codes(columns: Sequence[Floats] | Floats) -> NDArray[np.uint64]:
    """A hash for each run of its values in `columns`. A collision only merges two cells."""
    codes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        bits = np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
        codes ^= bits ^ (bits >> np.uint64(32))
        codes *= np.uint64(0x9E3779B97F4A7C15)
        codes ^= codes >> np.uint64(29)
    return codes


def _rounded(block: Floats, power: int | None) -> Floats:
    if power is None:
        return block
    # Adding and removing a large number rounds to its last place; larger values are left alone.
    shift = 1.5 * 2.0 ** (power + 52)
    rounded = block + shift
    rounded -= shift
    return rounded


def _at(block: Floats, index: int) -> Floats:
    return block[index] if index < len(block) else np.full(block.shape[1], np.nan)


def _filled(block: Floats, filling: Any = 0.0) -> Floats:
    absent = np.isnan(block)
    return np.where(absent, filling, block) if absent.any() else block


def _sized(block: Floats, width: int) -> Floats:
    return block[:width] if len(block) >= width else np.array([_at(block, i) for i in range(width)])


def _count(mask: NDArray[np.bool_]) -> Floats:
    kind = np.uint8 if len(mask) < 256 else np.uint32
    counts: Floats = mask.view(np.uint8).sum(axis=0, dtype=kind).astype(float)
    return counts


def _mean(block: Floats) -> Floats:
    mean: Floats = block.mean(axis=0)
    if np.isnan(mean).any():
        mean = _filled(block).sum(axis=0) / _count(block == block)
    return mean


def _argmax(block: Floats) -> Floats:
    places = np.arange(1, len(block) + 1, dtype=np.min_scalar_type(len(block)))[:, None]
    found: Floats = ((block == np.fmax.reduce(block, axis=0)) * places).max(axis=0) - 1.0
    return found


def _rest(block: Floats, atoms: Sequence[float]) -> Floats:
    kept = block == block
    for atom in atoms:
        kept &= block != atom
    total: Floats = np.where(kept, block, 0).sum(axis=0)
    return np.where(kept.any(axis=0), total, np.nan)


def _standardised(block: Floats, centres: Sequence[float], weights: Sequence[float]) -> Floats:
    width = min(len(centres), len(weights))
    centre, weight = (np.array(each[:width], float)[:, None] for each in (centres, weights))
    return _filled((_sized(block, width) - centre) * weight)


def _matrices(function: Callable[..., Any]) -> Callable[[Floats, int], Floats]:
    """Apply `function` to the block read as square matrices, made symmetric."""

    def apply(block: Floats, side: int) -> Floats:
        side = min(max(side, 1), MAX_MATRIX)
        square = np.clip(_filled(_sized(block, side * side)), -1e100, 1e100)
        square = square.T.reshape(-1, side, side)
        return np.ascontiguousarray(function((square + square.transpose(0, 2, 1)) / 2).T)

    return apply


def _pivots(matrices: Floats) -> Floats:
    """How much each diagonal entry can lose before the matrix turns singular."""
    values, vectors = np.linalg.eigh(matrices)
    pivots: Floats = 1 / (vectors**2 / values[:, None, :]).sum(axis=2)
    return pivots


def _zeros(values: Floats) -> Floats:
    mantissa = np.ascontiguousarray(values).view(np.int64) | (1 << 52)
    zeros: Floats = np.frexp((mantissa & -mantissa).astype(float))[1] - 1.0
    return np.where(np.isnan(values), np.nan, zeros)


def _exponent(values: Floats) -> Floats:
    return np.where(np.isnan(values) | (values == 0), np.nan, np.frexp(values)[1] - 1.0)


def _last_bits(values: Floats) -> Floats:
    return np.where(np.isnan(values), np.nan, np.ascontiguousarray(values).view(np.int64) & 15)


def _phase(values: Floats, step: float, origin: float) -> Floats:
    steps = (values - origin) / step
    return np.rint((steps - np.rint(steps)) * 1024) / 1024 + 0.0


def _bin(values: Floats, edges: Sequence[float]) -> Floats:
    if len(edges) <= 32:
        found = _count(values >= np.array(edges, float)[:, None])
    else:
        found = np.searchsorted(np.sort(np.array(edges, float)), values, "right").astype(float)
    found[np.isnan(values)] = np.nan
    return found


def _between(values: Floats, low: float | None, high: float | None) -> NDArray[np.bool_]:
    return (values >= (-np.inf if low is None else low)) & (
        values <= (np.inf if high is None else high)
    )


def _cells(columns: list[Floats], cells: Sequence[Sequence[float | None]]) -> NDArray[np.bool_]:
    listed = np.array([cell for cell in cells if len(cell) == len(columns)], float)
    if not len(listed):
        return np.zeros(len(columns[0]), bool)
    known, codes = np.sort(cell_codes(listed.T)), cell_codes(columns)
    found: NDArray[np.bool_] = known[np.searchsorted(known, codes) % len(known)] == codes
    return found


def _weighted(columns: list[Floats], weights: Sequence[float]) -> Floats:
    total = np.zeros(len(columns[0]))
    for column, weight in zip(columns, weights, strict=False):
        total += weight * column
    return total


def _is_real(value: Any) -> bool:
    return (type(value) is float and math.isfinite(value)) or (
        type(value) is int and abs(value) <= 2**53
    )


_SORTS = ("block", "number", "event")
_CONSTANTS: dict[str, Callable[[Any], bool]] = {
    "name": lambda value: isinstance(value, str),
    "real": _is_real,
    "limit": lambda value: value is None or _is_real(value),
    "index": lambda value: type(value) is int and 0 <= value < 10**7,
    "power": lambda value: value is None or (type(value) is int and -1100 <= value <= 900),
}


def _operation(signature: str, function: Callable[..., Any]) -> Operation:
    *arguments, _, sort = signature.split()
    return Operation(sort, tuple(arguments), function)


OPERATIONS = {
    # A block of the table, rounded to multiples of 2^power if that is given.
    "block": _operation("name power -> block", _rounded),
    "steps": _operation("block -> block", lambda b: np.diff(_sized(b, max(len(b), 2)), axis=0)),
    "sorted": _operation("block -> block", lambda b: np.sort(b, axis=0)),
    "standardised": _operation("block reals reals -> block", _standardised),
    "eigenvalues": _operation("block index -> block", _matrices(np.linalg.eigvalsh)),
    "pivots": _operation("block index -> block", _matrices(_pivots)),
    "grains": _operation("block -> block", lambda b: _exponent(b) - 52 + _zeros(b)),
    "remainders": _operation("block real -> block", lambda b, m: b - m * np.floor(b / m)),
    "at": _operation("block index -> number", _at),
    "sum": _operation("block -> number", lambda b: _filled(b).sum(axis=0)),
    "max": _operation("block -> number", lambda b: np.fmax.reduce(b, axis=0)),
    "min": _operation("block -> number", lambda b: np.fmin.reduce(b, axis=0)),
    "argmax": _operation("block -> number", _argmax),
    "count": _operation("block real -> number", lambda b, value: _count(b == value)),
    "count_above": _operation("block real -> number", lambda b, value: _count(b > value)),
    "count_present": _operation("block -> number", lambda b: _count(b == b)),
    "rest": _operation("block reals -> number", _rest),
    "rms": _operation("block real -> number", lambda b, c: np.sqrt(_mean((b - c) ** 2))),
    "deviation": _operation("block real -> number", lambda b, c: _mean(abs(b - c))),
    "spread": _operation("block -> number", lambda b: np.sqrt(_mean((b - _mean(b)) ** 2))),
    "mod": _operation("number real -> number", lambda x, m: x - m * np.floor(x / m)),
    "phase": _operation("number real real -> number", _phase),
    "distance": _operation("number real -> number", lambda x, c: abs(x - c)),
    "minus": _operation("number number -> number", np.subtract),
    "plus": _operation("number number -> number", np.add),
    "product": _operation(
        "number real number real -> number", lambda x, c, y, d: (x - c) * (y - d)
    ),
    "clip": _operation("number real real -> number", lambda x, lo, hi: _filled(x.clip(lo, hi), lo)),
    "bin": _operation("number reals -> number", _bin),
    "weighted": _operation("numbers reals -> number", _weighted),
    "indicator": _operation("event -> number", lambda event: event.astype(float)),
    "sign": _operation("number -> number", lambda x: np.where(x == x, np.copysign(1, x), x)),
    "exponent": _operation("number -> number", _exponent),
    "zeros": _operation("number -> number", _zeros),
    "last_bits": _operation("number -> number", _last_bits),
    "between": _operation("number limit limit -> event", _between),
    # Inside [edges[0], edges[1]), [edges[2], edges[3]) and so on.
    "ranges": _operation("number reals -> event", lambda x, edges: _bin(x, edges) % 2 == 1),
    # The numbers together take one of the listed values; null stands for NaN.
    "cells": _operation("numbers limitss -> event", _cells),
    "absent": _operation("number -> event", np.isnan),
    "not": _operation("event -> event", np.logical_not),
    "all": _operation("events -> event", np.logical_and.reduce),
}
