"""Intervals with exact rational ends, each open or closed. Arb rounds the irrational ones outward.

A function's result holds its value at every point of the argument where it is defined.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import total_ordering
from typing import NamedTuple, cast

from flint import arb, fmpq

from dpspec.balls import dyadic, normal_cdf, precision

End = fmpq
"""Or `INF` or `NEG_INF`. They compare and negate as numbers do, and other arithmetic raises."""

_LONG = 4000
"""Bits past which an end is rounded."""
_HUGE = fmpq(2) ** 20_000


@total_ordering
class _Infinity:
    def __neg__(self: object) -> End:
        return NEG_INF if self is INF else INF

    def __lt__(self: object, other: End) -> bool:
        return self is NEG_INF and other is not NEG_INF


INF, NEG_INF = cast(End, _Infinity()), cast(End, _Infinity())
ZERO, ONE = fmpq(0), fmpq(1)


def finite(end: End) -> bool:
    return end is not INF and end is not NEG_INF


class Interval(NamedTuple):
    lo: End
    hi: End
    lo_open: bool = False
    hi_open: bool = False

    @property
    def positive(self) -> bool:
        return bool(self.lo > 0 or (self.lo_open and self.lo == 0))

    @property
    def negative(self) -> bool:
        return bool(self.hi < 0 or (self.hi_open and self.hi == 0))

    @property
    def empty(self) -> bool:
        return bool(self.lo > self.hi or (self.lo == self.hi and (self.lo_open or self.hi_open)))

    def negated(self) -> Interval:
        return Interval(-self.hi, -self.lo, self.hi_open, self.lo_open)

    def plus(self, other: Interval) -> Interval:
        lo = NEG_INF if self.lo is NEG_INF or other.lo is NEG_INF else self.lo + other.lo
        hi = INF if self.hi is INF or other.hi is INF else self.hi + other.hi
        return Interval(lo, hi, self.lo_open or other.lo_open, self.hi_open or other.hi_open)

    def scaled(self, factor: fmpq) -> Interval:
        """Times a number that is not 0."""
        lo, hi = _times(self.lo, factor), _times(self.hi, factor)
        if factor > 0:
            return Interval(lo, hi, self.lo_open, self.hi_open)
        return Interval(hi, lo, self.hi_open, self.lo_open)

    def times(self, other: Interval) -> Interval:
        corners = [
            (_times(a, b), (a_open and (b_open or b != 0)) or (b_open and a != 0))
            for a, a_open in ((self.lo, self.lo_open), (self.hi, self.hi_open))
            for b, b_open in ((other.lo, other.lo_open), (other.hi, other.hi_open))
        ]
        lo, lo_open = min(corners)
        hi, hi_closed = max([(end, not is_open) for end, is_open in corners])
        return Interval(lo, hi, lo_open, not hi_closed)

    def meet(self, other: Interval) -> Interval:
        lo, lo_open = max((self.lo, self.lo_open), (other.lo, other.lo_open))
        hi, hi_closed = min((self.hi, not self.hi_open), (other.hi, not other.hi_open))
        return Interval(lo, hi, lo_open, not hi_closed)

    def join(self, other: Interval) -> Interval:
        lo, lo_open = min((self.lo, self.lo_open), (other.lo, other.lo_open))
        hi, hi_closed = max((self.hi, not self.hi_open), (other.hi, not other.hi_open))
        return Interval(lo, hi, lo_open, not hi_closed)

    def whole(self) -> Interval:
        """The hull of the integers inside."""
        lo, hi = self.lo, self.hi
        if finite(lo):
            lo = fmpq(lo.floor() + 1 if self.lo_open else lo.ceil())
        if finite(hi):
            hi = fmpq(hi.ceil() - 1 if self.hi_open else hi.floor())
        return Interval(lo, hi, lo is NEG_INF, hi is INF)

    def shortened(self, bits: int) -> Interval:
        """With long ends rounded outward, so that numbers cannot grow without limit."""
        if _is_short(self.lo, bits) and _is_short(self.hi, bits):
            return self
        lo, hi = _rounded_down(self.lo, bits), -_rounded_down(-self.hi, bits)
        return Interval(lo, hi, self.lo_open or lo != self.lo, self.hi_open or hi != self.hi)


REALS = Interval(NEG_INF, INF, True, True)
POSITIVE = Interval(ZERO, INF, True, True)
NOT_NEGATIVE = Interval(ZERO, INF, False, True)


def point(value: End) -> Interval:
    return Interval(value, value)


def _times(a: End, b: End) -> End:
    if finite(a) and finite(b):
        return a * b
    return ZERO if a == 0 or b == 0 else INF if (a > 0) == (b > 0) else NEG_INF


def _is_short(end: End, bits: int) -> bool:
    return not finite(end) or end.height_bits() <= _LONG + bits


def _rounded_down(end: End, bits: int) -> End:
    if _is_short(end, bits):
        return end
    if abs(end) >= _HUGE:
        return _HUGE if end > 0 else NEG_INF
    if abs(end) <= 1 / _HUGE:
        return ZERO if end > 0 else -1 / _HUGE
    return _around(lambda x: x, end, bits).lo


def _around(function: Callable[[arb], arb], at: fmpq, bits: int) -> Interval:
    with precision(bits):
        ball = function(arb(at))
        return Interval(dyadic(ball.lower()), dyadic(ball.upper()))


def _increasing(
    function: Callable[[arb], arb], x: Interval, bits: int, values: Interval, cap: int
) -> Interval:
    """A strictly increasing function onto `values`, evaluated only between -cap and cap."""
    if x.lo > -cap:
        lo = _around(function, min(x.lo, fmpq(cap)), bits).lo
        values = values.meet(Interval(lo, INF, x.lo_open, True))
    if x.hi < cap:
        hi = _around(function, max(x.hi, fmpq(-cap)), bits).hi
        values = values.meet(Interval(NEG_INF, hi, True, x.hi_open))
    return values


def pi(bits: int) -> Interval:
    return _around(lambda _: arb.pi(), ZERO, bits)


def exp(x: Interval, bits: int) -> Interval:
    return _increasing(arb.exp, x, bits, POSITIVE, 10_000)


def phi(x: Interval, bits: int) -> Interval:
    return _increasing(normal_cdf, x, bits, Interval(ZERO, ONE, True, True), 140)


def normal_quantile(p: arb) -> arb:
    return -(2 * p).erfcinv() * arb(2).sqrt()


def quantile(p: Interval, bits: int) -> Interval:
    def below(end: End) -> End:
        """An end nearer to 1 than the precision can tell is moved away from it."""
        if end <= 0:
            return NEG_INF
        return _around(normal_quantile, min(end, 1 - fmpq(1, 2**40)), bits).lo

    lo, hi = below(p.lo), -below(ONE - p.hi if finite(p.hi) else ZERO)
    return Interval(lo, hi, p.lo_open or lo is NEG_INF, p.hi_open or hi is INF)


def log(x: Interval, bits: int) -> Interval:
    lo = _around(arb.log, x.lo, bits).lo if x.lo > 0 else NEG_INF
    hi = _around(arb.log, x.hi, bits).hi if finite(x.hi) and x.hi > 0 else INF
    return Interval(lo, hi, x.lo_open or lo is NEG_INF, x.hi_open or hi is INF)


def floor(x: Interval) -> Interval:
    return x.plus(Interval(-ONE, ZERO, True, False)).whole()


def absolute(x: Interval) -> Interval:
    return x.join(x.negated()).meet(NOT_NEGATIVE) if x.lo < 0 < x.hi else maximum(x, x.negated())


def maximum(x: Interval, y: Interval) -> Interval:
    lower, upper = x.meet(y), x.join(y)
    return Interval(lower.lo, upper.hi, lower.lo_open, upper.hi_open)


def reciprocal(x: Interval) -> Interval:
    if x.lo < 0:
        return reciprocal(x.negated()).negated() if x.hi <= 0 else REALS
    if x.hi == 0:
        return REALS
    lo = ZERO if x.hi is INF else 1 / x.hi
    return Interval(lo, INF if x.lo == 0 else 1 / x.lo, x.hi_open, x.lo_open or x.lo == 0)


def power(x: Interval, exponent: int | Fraction, bits: int) -> Interval:
    """To a rational power that is not 0."""
    if exponent < 0:
        return reciprocal(power(x, -exponent, bits))
    if exponent == 1:
        return x
    if x.lo < 0 and exponent.denominator == 1:
        if exponent % 2 == 0:
            return power(absolute(x), exponent, bits)
        below = power(x.negated().meet(NOT_NEGATIVE), exponent, bits).negated()
        return below if x.hi <= 0 else below.join(power(x.meet(NOT_NEGATIVE), exponent, bits))
    x = x.meet(NOT_NEGATIVE)
    if x.empty:
        return REALS
    lo = _raised(x.lo, exponent, bits).lo
    hi = INF if x.hi is INF else _raised(x.hi, exponent, bits).hi
    return Interval(lo, hi, x.lo_open or (lo == 0 and x.positive), x.hi_open or hi is INF)


def exact_power(base: fmpq, exponent: int | Fraction, limit: int = _LONG) -> fmpq | None:
    """A power of a positive number, if it is rational and has at most `limit` bits."""
    top, bottom = exponent.numerator, exponent.denominator
    if base == 1:
        return base
    if abs(top) * base.height_bits() > limit * bottom or bottom > base.height_bits():
        return None
    root = fmpq(base.p.root(bottom), base.q.root(bottom)) if bottom > 1 else base
    return root**top if root**bottom == base else None


def _raised(base: fmpq, exponent: int | Fraction, bits: int) -> Interval:
    exact = base if base == 0 else exact_power(base, exponent)
    if exact is not None:
        return point(exact)
    return exp(log(point(base), bits).scaled(fmpq(exponent.numerator, exponent.denominator)), bits)
