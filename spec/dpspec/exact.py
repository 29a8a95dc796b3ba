"""Exact numbers: a float stands for its shortest decimal, and turning back takes a direction."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import NamedTuple

Number = int | float | Fraction | Decimal | str

MAX_DIGITS = 4000
"""The longest numeral, and the largest decimal exponent, that `exact` reads."""
_LARGEST_FLOAT = Fraction(repr(sys.float_info.max))


class Bracket(NamedTuple):
    """The true value lies between these."""

    lower: float
    upper: float


def exact(value: Number, name: str = "the value") -> Fraction:
    """Read a finite number exactly: 0.1 is one tenth, and "1/3" is one third.

    Raises a ValueError that mentions `name` for anything else.
    """
    # A Fraction can hold NumPy's integers, whose arithmetic wraps around.
    if isinstance(value, Fraction) and type(value.numerator) is type(value.denominator) is int:
        return value
    if type(value) is float and math.isfinite(value):
        return Fraction(*Decimal(repr(value)).as_integer_ratio())
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    text = str(value).strip().replace("−", "-")
    problem = ValueError(f"{name} must be a finite number, not {text[:40]!r}")
    if not isinstance(value, numbers.Real | Decimal | str) or len(text) > MAX_DIGITS:
        raise problem
    try:
        top, slash, bottom = text.partition("/")
        parts = Decimal(top), Decimal(bottom if slash else 1)
    except InvalidOperation:
        raise problem from None
    if not parts[1] or not all(part.is_finite() for part in parts):
        raise problem
    if any(abs(part.adjusted()) > MAX_DIGITS for part in parts):
        raise ValueError(f"{name} must have a decimal exponent within ±{MAX_DIGITS}")
    return Fraction(parts[0]) / Fraction(parts[1])


def exact_text(value: Fraction) -> str:
    """Write a number so that `exact` reads it back: as a decimal where it has one."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    fives = round(math.log(value.denominator >> twos, 5))
    if 5**fives << twos != value.denominator:
        return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"
    places = max(twos, fives)
    sign, digits, _ = Decimal(value.numerator * 10**places // value.denominator).as_tuple()
    kept = len(bytes(digits).rstrip(b"\0")) or 1
    places -= len(digits) - kept
    number = Decimal((sign, digits[:kept], -places))
    plain = number.adjusted() >= -6 and places > -9
    return format(number, "f" if plain else "e").replace("e+", "e")


def float_up(value: Fraction) -> float:
    """The least float that is at least `value`, with floats read as their shortest decimals."""
    if abs(value) > _LARGEST_FLOAT:
        return math.inf if value > 0 else -sys.float_info.max
    nearest = float(value)
    return nearest if exact(nearest) >= value else math.nextafter(nearest, math.inf)


def float_down(value: Fraction) -> float:
    """The greatest float that is at most `value`, with floats read as their shortest decimals."""
    return 0.0 - float_up(-value)


def common_unit(values: Iterable[Fraction]) -> Fraction:
    """The largest number of which each value is a whole multiple, or 1 if all are 0."""
    listed = list(values)
    top = math.gcd(*(value.numerator for value in listed))
    return Fraction(top or 1, math.lcm(*(value.denominator for value in listed)))
