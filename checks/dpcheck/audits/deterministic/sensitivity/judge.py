"""Run a statistic on a pair, and hold how far it moves against the claim."""

from __future__ import annotations

import reprlib
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from dpcheck.audits.deterministic.judge.findings import NotDeterministic, PairFinding, Severity
from dpcheck.audits.deterministic.sensitivity.cells import OutputCells, Unmeasurable
from dpcheck.audits.deterministic.sensitivity.distance import (
    NOT_FINITE,
    Distance,
    OutputComparison,
    rows_apart,
)
from dpcheck.audits.rounding import ROUNDING
from dpcheck.core.quiet import ignoring_warnings
from dpcheck.core.words import cut
from dpcheck.neighbours import copy_data, show_data
from dpcheck.neighbours.data import length
from dpcheck.targets.guard import Guarded
from dpcheck.targets.loading import one_line
from dpcheck.targets.outputs import MAX_VALUES, SCALARS, OutputTooLarge, Reader
from dpspec.exact import float_up

RERUNS = 10
RERUN_SECONDS = 5.0
_NONE = Distance(Fraction(0))
_RAISES = "it raises an exception on one input only"


@dataclass(frozen=True)
class Raised:
    error: str


@dataclass(frozen=True, kw_only=True)
class Movement(PairFinding):
    outputs: tuple[Any, Any] = (None, None)
    distance: Distance = _NONE


class MoveJudge:
    def __init__(self, statistic: Guarded, claim: Fraction, norm: str) -> None:
        self.statistic, self.claim, self.norm = statistic, claim, norm
        self.calls = 0
        self.measured = False
        """Whether the outputs ever held a finite number, or a row."""
        self.varied = False
        """Whether any two outputs differed, be they of neighbours or not."""
        self.keys_differ = self.orders_differ = False
        self._first: OutputCells | None = None
        self._rough_claim = float_up(claim)

    def __call__(self, a: Any, b: Any) -> Movement:
        try:
            outputs = first, second = self._output(a), self._output(b)
        except Unmeasurable as error:
            return Movement(a=a, b=b, level=Severity.SILENT, doubt=str(error))
        if isinstance(first, Raised) and isinstance(second, Raised):
            return Movement(a=a, b=b, level=Severity.SILENT, outputs=outputs)
        distance = self._distance(first, second, replacing=length(a) == length(b))
        if distance.breach not in ("", NOT_FINITE):
            level = Severity.ODD
        elif distance.exceeds(self.claim * (1 + ROUNDING)):
            level = Severity.VIOLATION
        else:
            level = Severity.ROUNDING if distance.exceeds(self.claim) else Severity.FINE
        doubt = self._unmeasured(a, b, first, second, distance) if level < Severity.ODD else ""
        score = float(distance)
        size = score if distance.breach else distance.power
        move = Movement(a=a, b=b, level=level, score=score, size=size, outputs=outputs)
        return replace(move, distance=distance, doubt=doubt)

    def _unmeasured(
        self, a: Any, b: Any, first: OutputCells, second: OutputCells, distance: Distance
    ) -> str:
        """Names a property or the like whose move the stored values do not account for."""
        self._first = self._first or first
        self.varied = self.varied or self._differ(self._first, first, 0) or bool(distance.power)
        for path in (path for path in first.views if path in second.views):
            comparison = OutputComparison(first.views[path], second.views[path])
            move = comparison.distance("l1" if self.norm == "rows" else self.norm)
            if distance.power:  # then a label made from the values may well change too
                move = _NONE if self.norm == "rows" else replace(move, breach="")
            if move.exceeds(self.claim * (1 + ROUNDING)):
                return (
                    f"between {show_data(a)} and {show_data(b)}, what {self.statistic.name} "
                    f"returns keeps to the claim, but {path} does not; "
                    "return only the numbers that get noise"
                )
        return ""

    def confirm(self, finding: Movement) -> None:
        """Answers may wobble by rounding, as parallel sums do, but not across the claim."""
        deadline = time.monotonic() + RERUN_SECONDS
        for rerun in range(RERUNS if finding.level > Severity.FINE else 1):
            if rerun > 1 and time.monotonic() > deadline:
                return
            again = self(finding.a, finding.b)
            if again.doubt and again.level is Severity.SILENT:
                raise NotDeterministic(again.doubt)
            for data, old, new in zip(
                (finding.a, finding.b), finding.outputs, again.outputs, strict=True
            ):
                grave = finding.level > max(again.level, Severity.ROUNDING)
                if self._differ(old, new, 0 if grave else self.claim * ROUNDING):
                    raise NotDeterministic(
                        f"{self.statistic.name} is not deterministic: on {show_data(data)} it gave "
                        f"{shown(old)}, then {shown(new)}; check the statistic before its noise, "
                        "or use `audit`"
                    )

    def suspects(self, first: Any, second: Any) -> bool:
        if self.norm == "rows":
            return _unmatched(list(first), list(second)) > self._rough_claim
        gaps = list(_gaps(first, second))
        # A wide margin first: a solver's narrow one may not survive rounding to floats.
        for margin in (1.001, 1 + 2e-9):
            limit = self._rough_claim * margin
            if self.norm == "l2":
                beyond = sum([gap * gap for gap in gaps]) > limit * limit
            else:
                beyond = sum(gaps) > limit if self.norm == "l1" else any(g > limit for g in gaps)
            if beyond:
                return True
        return False

    def _output(self, data: Any) -> Any:
        self.calls += 1
        try:
            with ignoring_warnings():
                return self._reading(copy_data(data))
        except (Unmeasurable, OutputTooLarge) as error:
            what = (
                f"more than {MAX_VALUES:,} values" if isinstance(error, OutputTooLarge) else error
            )
            call = f"{self.statistic.name}({show_data(data)})"
            raise Unmeasurable(f"{call} returned {what}") from None
        except Exception as error:
            return Raised(one_line(error))

    def _reading(self, data: Any) -> Any:
        value, guard = self.statistic(data), self.statistic.watch.guard
        if isinstance(value, Iterator):  # the user's code runs on as it is read
            value = guard(Reader().taken)(value)
        try:
            read = value if type(value) in SCALARS else guard(Reader().read)(value)
            return OutputCells(read, as_rows=self.norm == "rows")
        except Unmeasurable:
            raise
        except Exception as error:
            raise Unmeasurable(f"a value that cannot be read ({one_line(error)})") from None

    def _distance(self, first: Any, second: Any, replacing: bool) -> Distance:
        if isinstance(first, Raised) or isinstance(second, Raised):
            return Distance(Fraction(0), breach=_RAISES)
        if self.norm == "rows":
            self.measured |= bool(first.body or second.body)
            return rows_apart(first.body, second.body, replacing)
        comparison = OutputComparison(
            [first.body, first.attributes], [second.body, second.attributes]
        )
        self.measured |= comparison.numbers
        self.keys_differ |= comparison.keys_differ
        self.orders_differ |= comparison.orders_differ
        return comparison.distance(self.norm)

    def _differ(self, old: Any, new: Any, allowed: Fraction | int) -> bool:
        if isinstance(old, Raised) and isinstance(new, Raised):
            return False
        return self._distance(old, new, replacing=False).exceeds(Fraction(allowed))


_SHORT = reprlib.Repr()
_SHORT.maxdict, _SHORT.maxlist, _SHORT.maxtuple = 8, 8, 8


def shown(output: Any) -> str:
    """An output, as the judge holds it, in a few words."""
    if isinstance(output, Raised):
        return f"an exception ({output.error})"
    output = {"output": output.body} | output.attributes if output.attributes else output.body
    if hasattr(output, "elements"):
        output = list(output.elements())
    try:
        text = _SHORT.repr(output) if isinstance(output, dict) else show_data(output)
    except ValueError:  # Python refuses to write out an integer of thousands of digits
        return "a very large number"
    return cut(text, 240)


def _gaps(x: Any, y: Any) -> Iterator[Any]:
    """The differences between two outputs, in operations that keep a solver's unknowns."""
    if isinstance(x, Mapping):
        for key in [*x, *(key for key in y if key not in x)]:
            yield from _gaps(x.get(key, 0), y.get(key, 0))
    elif isinstance(x, list | tuple) or (isinstance(x, np.ndarray) and x.ndim):
        for left, right in zip(x, y, strict=True):
            yield from _gaps(left, right)
    else:
        x, y = (value.item() if isinstance(value, np.generic) else value for value in (x, y))
        if x != x or y != y:
            raise ValueError("NaN has no distance")
        yield abs(x - y)


def _unmatched(first: list[Any], second: list[Any]) -> int:
    """About how many rows apart two outputs are, by comparing and never hashing them."""
    replacing, extra = len(first) == len(second), 0
    for row in first:
        match = next((i for i, other in enumerate(second) if other is row or other == row), None)
        if match is None:
            extra += 1
        else:
            del second[match]
    return extra if replacing else extra + len(second)
