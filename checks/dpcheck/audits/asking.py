"""Put one question to someone's code, whose answer is a number."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from dpcheck.core.quiet import ignoring_warnings
from dpcheck.targets.guard import TargetFault
from dpcheck.targets.loading import one_line
from dpcheck.targets.outputs import real_number

Q = TypeVar("Q")


@dataclass(frozen=True)
class Refusal(Generic[Q]):
    """An exception in place of an answer. It claims nothing, so it is never a fault."""

    question: Q
    error: str
    kind: type[Exception]

    @property
    def unsupported(self) -> bool:
        return issubclass(self.kind, NotImplementedError)


def number_from(name: str, question: Q, call: Callable[[], object]) -> float | Refusal[Q]:
    """The code's answer, which must be one number of any library."""
    try:
        with ignoring_warnings():  # extremes are meant to strain its arithmetic
            value = call()
    except Exception as error:
        return Refusal(question, one_line(error), type(error))
    number = real_number(value)
    if number is None:
        what = "None" if value is None else f"a {type(value).__name__}"
        raise TargetFault(f"{name}({question}) returned {what}, not a number")
    return number
