"""Inputs as plain JSON, for witnesses.

What JSON has a word for is written as itself. Anything else is an object whose first key names
its kind, as in `{"float": "nan"}` or `{"array": [0.0, 1.0], "dtype": "float64", "shape": [2]}`.
Reading builds only the kinds listed here, and never looks up a name that the file gives.
"""

from __future__ import annotations

import collections
import dataclasses
import datetime
import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

from dpcheck.core.errors import DamagedEvidence, InputError
from dpcheck.core.evidence import Json

MAX_DEPTH = 40
MAX_ARRAY_BYTES = 1 << 28

_DTYPE = re.compile(
    r"bool|object|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)|[<|][US]\d{1,6}"
    r"|(datetime|timedelta)64\[\w{1,2}\]"
)
_POLARS_TYPE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|Boolean|String|Date|Categorical|Null")
_PANDAS_TYPE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|str|string|category")


def frame_library(data: Any) -> str | None:
    """The library of a pandas or Polars DataFrame, without importing either."""
    library = type(data).__module__.partition(".")[0]
    is_frame = type(data).__name__ == "DataFrame" and library in ("pandas", "polars")
    return library if is_frame else None


def frame_module(library: str) -> Any:
    if library not in ("pandas", "polars"):
        raise InputError(f'frame must be "pandas" or "polars", not {str(library)[:40]!r}')
    try:
        return import_module(library)
    except ImportError:
        raise InputError(f"these datasets are DataFrames, and {library} is not installed") from None


def object_array(items: list[Any]) -> np.ndarray[Any, Any]:
    """A 1-D array of the items themselves, whatever their shapes."""
    return np.fromiter(items, dtype=object, count=len(items))


def encode_data(data: Any, depth: int = 0) -> Any:
    """Plain JSON. What cannot be rebuilt becomes `{"opaque": text}`, which cannot replay."""

    def each(items: Any) -> list[Any]:
        return [encode_data(item, depth + 1) for item in items]

    if depth > MAX_DEPTH:
        return {"opaque": "nested too deeply"}
    if isinstance(data, np.ndarray | np.generic):
        return _encode_numpy(data, each)
    if data is None or type(data) in (bool, str):
        return data
    if type(data) is int:  # other programs round long integers when they save a file again
        return data if abs(data) <= 2**53 else {"int": str(Decimal(data))}
    if type(data) is float:
        return data if math.isfinite(data) else {"float": repr(data)}
    if type(data) is list:
        return each(data)
    if isinstance(data, tuple):
        fields = getattr(data, "_fields", None)
        return {"tuple": each(data)} | ({"fields": list(fields)} if fields else {})
    if type(data) in (dict, collections.Counter, collections.OrderedDict):
        return {type(data).__name__.lower(): [each(item) for item in data.items()]}
    if type(data) in (set, frozenset):
        return {type(data).__name__: sorted(each(data), key=json.dumps)}
    if isinstance(data, SimpleNamespace):
        return {"record": [each(item) for item in vars(data).items()]}
    if dataclasses.is_dataclass(data) and not isinstance(data, type):
        return {"record": [each((f.name, getattr(data, f.name))) for f in dataclasses.fields(data)]}
    if library := frame_library(data):
        return _encode_frame(data, library, each)
    return _encode_text(data)


def _encode_text(data: Any) -> Json:
    if type(data) is bytes:
        return {"bytes": data.hex()}
    if type(data) in (Fraction, Decimal, complex, datetime.date, datetime.datetime):
        return {type(data).__name__.lower(): str(data)}
    return {"opaque": repr(data)[:200]}


def _encode_numpy(data: Any, each: Callable[[Any], list[Any]]) -> Json:
    dtype = data.dtype.str if data.dtype.kind in "US" else data.dtype.name
    if not _DTYPE.fullmatch(dtype) or isinstance(data, np.ma.MaskedArray):
        return _encode_text(data)
    flat = np.asarray(data).ravel()
    cells = each((flat.astype(np.int64) if data.dtype.kind in "mM" else flat).tolist())
    if isinstance(data, np.generic):
        return {"scalar": cells[0], "dtype": dtype}
    if data.ndim == 2 and data.size:
        cells = [cells[i : i + data.shape[1]] for i in range(0, len(cells), data.shape[1])]
    return {"array": cells, "dtype": dtype, "shape": list(data.shape)}


def _encode_frame(data: Any, library: str, each: Callable[[Any], list[Any]]) -> Json:
    columns = []
    for name in data.columns:
        column = data[name]
        if library == "pandas" and isinstance(column.dtype, np.dtype):
            cells = each([column.to_numpy()])[0]
        else:
            missing = frame_module(library).NA if library == "pandas" else None
            cells = each(None if cell is missing else cell for cell in column.to_list())
        columns.append({"name": each([name])[0], "dtype": str(column.dtype), "cells": cells})
    encoded = {"frame": columns, "library": library}
    if library == "pandas" and list(data.index) != list(range(len(data))):
        encoded["index"] = each(data.index.tolist())
    return encoded


def has_stand_ins(encoded: Any) -> bool:
    """Whether it holds a dataclass or a named tuple, which comes back without its methods."""
    if isinstance(encoded, dict):
        return "record" in encoded or "fields" in encoded or has_stand_ins([*encoded.values()])
    return isinstance(encoded, list) and any(map(has_stand_ins, encoded))


def decode_data(encoded: Any) -> Any:
    """The input that `encode_data` wrote. Raises `DamagedEvidence` for anything else."""
    try:
        with np.errstate(all="raise"):
            return _decode(encoded, 0)
    except (DamagedEvidence, InputError):
        raise
    except Exception as error:  # NumPy and the frame libraries each have their own
        raise DamagedEvidence(f"an input cannot be rebuilt ({type(error).__name__})") from None


def _decode(encoded: Any, depth: int) -> Any:
    def one(item: Any) -> Any:
        return _decode(item, depth + 1)

    if depth > 3 * MAX_DEPTH:
        raise DamagedEvidence("an input is nested too deeply")
    if encoded is None or type(encoded) in (bool, int, float, str):
        return encoded
    if type(encoded) is list:
        return [one(item) for item in encoded]
    if "opaque" in encoded:
        raise DamagedEvidence("an input is of a type that evidence cannot hold")
    (kind,) = encoded.keys() & {*_FROM_TEXT, *_FROM_ITEMS, "array", "scalar", "frame"}
    body = encoded[kind]
    if kind == "scalar":
        return _decode_array([one(body)], encoded["dtype"], [1])[0]
    if kind in _FROM_TEXT:
        return _FROM_TEXT[kind](_typed(body, str))
    if kind == "frame":
        return _decode_frame(encoded, one)
    items = one(_typed(body, list))
    if kind == "array":
        return _decode_array(items, encoded["dtype"], _typed(encoded["shape"], list))
    if kind == "tuple" and "fields" in encoded:
        fields = _typed(encoded["fields"], list)[:1000]
        return collections.namedtuple("Row", fields)(*items)  # it accepts only plain names
    return _FROM_ITEMS[kind](items)


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(kind)
    return value


def _decode_array(cells: list[Any], dtype: str, shape: list[int]) -> Any:
    if not _DTYPE.fullmatch(dtype) or not all(type(n) is int and 0 <= n < 1 << 28 for n in shape):
        raise DamagedEvidence("an array has an unknown dtype or shape")
    if len(shape) == 2:
        cells = [cell for row in cells for cell in _typed(row, list)]
    if len(cells) * np.dtype(dtype).itemsize > MAX_ARRAY_BYTES or len(shape) > 32:
        raise DamagedEvidence("an array is too large")
    if dtype == "object":
        return object_array(cells).reshape(shape)
    if not all(type(cell) in (bool, int, float, complex, str, bytes) for cell in cells):
        raise DamagedEvidence("an array holds something other than numbers or text")
    array = np.array(cells, dtype=dtype)
    read = array.astype(np.int64) if array.dtype.kind in "mM" else array
    if any(x != y and x == x for x, y in zip(cells, read.tolist(), strict=True)):
        raise DamagedEvidence("an array holds a value that its dtype cannot")
    return array.reshape(shape)


def _decode_frame(encoded: Json, one: Callable[[Any], Any]) -> Any:
    library = encoded["library"]
    if library not in ("pandas", "polars"):
        raise DamagedEvidence("a frame is of an unknown library")
    module, columns = frame_module(library), {}
    for column in _typed(encoded["frame"], list):
        cells, dtype = one(column["cells"]), column["dtype"]
        if library == "polars":
            dtype = getattr(module, dtype) if _POLARS_TYPE.fullmatch(dtype) else None
        elif isinstance(cells, np.ndarray):
            dtype = cells.dtype
        elif not _PANDAS_TYPE.fullmatch(dtype):
            raise DamagedEvidence("a frame has a column of an unknown dtype")
        columns[one(column["name"])] = module.Series(cells, dtype=dtype)
    frame = module.DataFrame(columns)
    if "index" in encoded and library == "pandas":
        frame.index = one(_typed(encoded["index"], list))
    return frame


def _read_fraction(text: str) -> Fraction:
    top, _, bottom = text.partition("/")
    return Fraction(int(top), int(bottom or 1))  # Fraction(text) would expand any exponent


_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "complex": complex,
    "bytes": bytes.fromhex,
    "fraction": _read_fraction,
    "decimal": Decimal,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
}
_FROM_ITEMS: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "counter": lambda items: collections.Counter(dict(items)),
    "ordereddict": collections.OrderedDict,
    "record": lambda items: SimpleNamespace(**dict(items)),
}
