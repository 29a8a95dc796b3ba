"""What a call is in the middle of, read from the frames that it has made."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from functools import partial
from types import CodeType, FrameType

from dpcheck.targets.heap import instances


def in_import(thread: int, caller: CodeType) -> bool:
    codes = _codes(sys._current_frames().get(thread), caller)
    return any(code.co_filename.startswith("<frozen importlib") for code in codes)


def in_callback(frame: FrameType | None, caller: CodeType) -> bool:
    """Whether it is within a function that ctypes has handed to C."""
    thunks = instances(*(x for x in object.__subclasses__() if x.__name__ == "CThunkObject"))
    functions = [each.func if type(each) is partial else each for each in gc.get_referents(*thunks)]
    callbacks = {getattr(function, "__code__", None) for function in functions}
    return not callbacks.isdisjoint(_codes(frame, caller))


def _codes(frame: FrameType | None, caller: CodeType) -> Iterator[CodeType]:
    while frame is not None and frame.f_code is not caller:
        yield frame.f_code
        frame = frame.f_back
