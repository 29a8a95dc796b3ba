"""The exact distance between two outputs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from dpcheck.audits.deterministic.sensitivity.cells import Plain

NORMS = ("l1", "l2", "linf", "rows")

_BITS = 1074
"""Every float is a whole multiple of 2⁻¹⁰⁷⁴, and sums of whole numbers are quick."""
_NUMBERS = (int, float, Fraction)
_ABSENT = object()


@dataclass(frozen=True)
class Distance:
    power: Fraction
    """The distance, or for l2 its square."""
    squared: bool = False
    breach: str = ""
    """Why the distance is infinite, if it is."""

    def exceeds(self, claim: Fraction) -> bool:
        return bool(self.breach) or self.power > (claim * claim if self.squared else claim)

    def digits(self, precision: int) -> Decimal:
        if self.breach:
            return Decimal("inf")
        wide = Context(prec=precision + 10)
        value = wide.divide(self.power.numerator, self.power.denominator)
        return Context(prec=precision).normalize(wide.sqrt(value) if self.squared else value)

    def __float__(self) -> float:
        if self.breach or self.squared or self.power > 10**300:
            return float(self.digits(20))
        return float(self.power)


SHAPE = "the outputs differ in shape"
NOT_FINITE = "an output is NaN or infinite where the other is not the same"
LABEL = "the outputs differ in something that is not a number"


class OutputComparison:
    """Walks two outputs side by side. A key that only one has counts as 0 in the other."""

    def __init__(self, first: Plain, second: Plain) -> None:
        self.numbers = False
        """Whether any finite number was compared."""
        self.keys_differ = self.orders_differ = False
        self._breach = ""
        self._gaps: list[int | Fraction] = []
        self._walk(first, second)

    def distance(self, norm: str) -> Distance:
        if norm == "l2":
            power = Fraction(sum(gap * gap for gap in self._gaps), 1 << 2 * _BITS)
        else:
            total = sum(self._gaps) if norm == "l1" else max(self._gaps, default=0)
            power = Fraction(total, 1 << _BITS)
        return Distance(power, norm == "l2", self._breach)

    def _walk(self, x: Plain, y: Plain) -> None:
        if x is _ABSENT or y is _ABSENT:
            x, y = (_zeros(y), y) if x is _ABSENT else (x, _zeros(x))
        if isinstance(x, _NUMBERS) and isinstance(y, _NUMBERS):
            self._numbers(x, y)
        elif isinstance(x, list) and isinstance(y, list) and len(x) == len(y):
            if self.numbers and x == y and {list, dict}.isdisjoint(map(type, x)):
                return
            for left, right in zip(x, y, strict=True):
                self._walk(left, right)
        elif isinstance(x, dict) and isinstance(y, dict):
            self.keys_differ |= x.keys() != y.keys()
            self.orders_differ |= [k for k in x if k in y] != [k for k in y if k in x]
            for key in x | y:
                self._walk(x.get(key, _ABSENT), y.get(key, _ABSENT))
        elif isinstance(x, list | dict) or isinstance(y, list | dict):
            self._breach = self._breach or SHAPE
        elif x is not y and x != y:
            self._breach = self._breach or LABEL

    def _numbers(self, x: float | Fraction, y: float | Fraction) -> None:
        if -math.inf < x < math.inf and -math.inf < y < math.inf:
            self.numbers = True
            if x != y:
                self._gaps.append(_scaled(max(x, y)) - _scaled(min(x, y)))
        elif x != y and (x == x or y == y):
            self._breach = NOT_FINITE


def _scaled(value: float | Fraction) -> int | Fraction:
    if isinstance(value, Fraction):
        return value * (1 << _BITS)
    top, bottom = value.as_integer_ratio()
    return top << (_BITS + 1 - bottom.bit_length())


def _zeros(like: Plain) -> Plain:
    if isinstance(like, list):
        return [_zeros(item) for item in like]
    return {} if isinstance(like, dict) else 0


def rows_apart(first: Counter[Hashable], second: Counter[Hashable], replacing: bool) -> Distance:
    """Rows added plus rows removed. Where inputs differ by a replaced row, so may outputs."""
    added, removed = (second - first).total(), (first - second).total()
    return Distance(Fraction(max(added, removed) if replacing else added + removed))
