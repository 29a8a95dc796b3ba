"""An output as a shape and some numbers, and its dress: all else that the reader kept of it.

Events are about the first two. The dress, such as the order of keys or the name of a class, is
left to the sampler, so a law is not whole if outputs of one shape come in several.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dpcheck.targets.outputs import Dressed, Frame, Keyed, Label, Nominal, Record, Unread
from dpspec.arrays import Floats

MOST_PARTS = 5000


class Unfollowed(Exception):
    """Tracing cannot go on with this input. The message is a clause about the mechanism."""


class Flat(NamedTuple):
    shape: tuple[str, ...]
    """All but the values of its finite floats, as sentences."""
    numbers: dict[str, Any]
    """By the way to reach each."""
    dress: tuple[str, ...] = ()


def flattened(output: Any) -> Flat:
    """Of what the reader of outputs gives."""
    shape, numbers, dress = [], {}, list[str]()
    for path, part in _parts("output", output, dress):
        if isinstance(part, float):
            numbers[path] = float(part)
        shape.append(f"{path} {part if isinstance(part, str) else 'is a float'}")
        if len(shape) > MOST_PARTS:
            raise Unfollowed(f"its output has over {MOST_PARTS:,} parts")
    return Flat(tuple(shape), numbers, tuple(dress))


class FlatVector(NamedTuple):
    """Like `Flat`, for an output whose floats are too many to name."""

    shape: tuple[tuple[str, str | tuple[int, ...]], ...]
    """The way to each part, with a sentence or the shape of its floats."""
    numbers: Floats
    dress: tuple[str, ...]

    def name(self, index: int) -> str:
        for path, part in self.shape:
            if isinstance(part, tuple):
                if index < math.prod(part):
                    return path + "".join(f"[{i}]" for i in np.unravel_index(index, part))
                index -= math.prod(part)
        raise IndexError(index)


def vectorised(output: Any) -> FlatVector:
    shape, numbers, dress = list[tuple[str, Any]](), [np.empty(0)], list[str]()
    for path, part in _parts("output", output, dress, in_bulk=True):
        shape.append((path, part if isinstance(part, str) else np.shape(part)))
        numbers += [] if isinstance(part, str) else [np.ravel(part)]
        if len(shape) > MOST_PARTS:
            raise Unfollowed(f"its output has over {MOST_PARTS:,} parts")
    return FlatVector(tuple(shape), np.concatenate(numbers, dtype=float), tuple(dress))


def _parts(
    path: str, value: Any, dress: list[str], in_bulk: bool = False
) -> Iterator[tuple[str, Any]]:
    """Each is a sentence or a float; `in_bulk`, an array of floats too. It adds to `dress`."""
    inner: dict[str, Any] = {}
    if isinstance(value, np.ndarray):
        dress.append(f"{path} {value.dtype.str} {value.shape}")
    floats = in_bulk and type(value) is list and {*map(type, value)} <= {float, np.float64}
    value = np.array(value) if floats and math.isfinite(sum(value)) else value
    match value:
        case np.ndarray() if in_bulk and value.dtype.kind == "f" and np.isfinite(value).all():
            yield path, value
        case np.ndarray() | list() if len(getattr(value, "flat", value)) > MOST_PARTS:
            raise Unfollowed(f"its output has over {MOST_PARTS:,} parts")
        case float() if math.isfinite(value):
            yield path, value
        case np.ndarray():
            inner = {"": value.tolist()}
        case list():
            yield path, f"has the length {len(value)}"
            inner = {f"[{i}]": item for i, item in enumerate(value)}
        case dict() | Keyed():
            keys, values = (
                (value, value.values()) if isinstance(value, dict) else (value.keys, value.values)
            )
            names = [repr(key.item() if isinstance(key, np.generic) else key) for key in keys]
            yield path, f"has the keys {{{', '.join(sorted(names))}}}"
            if len({*names}) < len(names):
                raise Unfollowed(f"two keys of {path} look alike")
            dress += names if isinstance(value, dict) else map(_spelled, keys)
            named = zip(names, values or (), strict=False)
            inner = {f"[{name}]": item for name, item in sorted(named, key=lambda each: each[0])}
        case Record():
            dress.append(f"{path} {value.words}")
            inner = value.views | value.parts
        case Dressed():
            dress.append(f"{path} {value.attributes.words}")
            inner = {"": value.content, **value.attributes.views, **value.attributes.parts}
        case Frame():
            dress += f"{path} {value.attributes.words}", _spelled(value.attributes.views)
            inner = {**value.columns, ".index": value.index, **value.attributes.parts}
        case Unread():
            raise Unfollowed(f"{path} is {value.words}")
        case Label():
            yield path, f"is {value.words}"
        case Nominal():
            yield path, f"is {value!r}"
        case int() if abs(value) >= 1e99:
            dress.append(hex(value))
            yield path, "is huge"
        case _:
            yield path, f"= {value!r}"
    for step, part in inner.items():
        yield from _parts(path + step, part, dress, in_bulk)


def _spelled(value: Any) -> str:
    """All of it, floats too."""
    dress = list[str]()
    return repr([[*_parts("", value, dress)], dress])
