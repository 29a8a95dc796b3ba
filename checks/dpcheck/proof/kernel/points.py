"""Whether a relation holds at one point: by exact and ball arithmetic, and by algebra for ties."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from typing import cast

from flint import arb, ctx, fmpq

from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.expr import INDEXED, MAX_BITS, Claim, Expr, Relation, TooLarge, apply
from dpcheck.proof.kernel.interval import exact_power, normal_quantile
from dpcheck.proof.kernel.rules import unsettled
from dpcheck.proof.kernel.terms import Polynomial, as_exponent, is_zero
from dpcheck.proof.kernel.translate import Translation
from dpcheck.proof.kernel.work import Rejected, Undefined, spend
from dpspec.balls import normal_cdf, precision

Point = Mapping[str, Expr]
"""Each variable's value, as an expression with no variable in it."""
PointValue = fmpq | arb
"""An exact number, or a ball."""

_PRECISIONS = (100, 600, 4000, 16_000)
GAP_SIGNS = {"<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1], "==": [0], "!=": [-1, 1]}


class Undecided(Rejected):
    """The precision does not settle it."""


def sign(value: PointValue) -> int:
    if not (value > 0 or value < 0 or value == 0):  # a ball compares true only when certain
        raise Undecided("a sign could not be settled")
    return int(value > 0) - int(value < 0)


def evaluate(expr: Expr, point: Point) -> PointValue:
    """At Arb's current precision."""
    spend(1 + (ctx.prec // 300) ** 2 // 4)
    if expr.op == "num":
        return fmpq(expr.value.numerator, expr.value.denominator)
    if expr.op == "var":
        return evaluate(point[expr.name], {})
    if expr.op in INDEXED:
        raise Rejected(f"{expr.op} must be written out before it is evaluated")
    return operated(expr.op, [evaluate(arg, point) for arg in expr.args])


def operated(op: str, args: list[PointValue]) -> PointValue:
    if op in ("add", "mul"):
        value = reduce(lambda x, y: _short(getattr(operator, op)(x, y)), args)
    else:
        value = _short(_operation(op, args))
    if isinstance(value, arb) and not value.is_finite():
        raise Undecided("a value could not be enclosed")
    return value


def _short(value: PointValue) -> PointValue:
    if isinstance(value, arb):
        return value
    spend(value.height_bits() // 300)
    return arb(value) if value.height_bits() > MAX_BITS else value


def _operation(op: str, args: list[PointValue]) -> PointValue:
    exact = not any(isinstance(arg, arb) for arg in args)
    match op, args:
        case "pi", []:
            return arb.pi()
        case "neg" | "sub" | "abs", _:
            return cast(PointValue, getattr(operator, op)(*args))
        case "div", [x, y]:
            return x * _power(y, fmpq(-1))
        case "pow", [x, y]:
            return _power(x, y)
        case "sqrt", [x]:
            return _power(x, fmpq(1, 2))
        case "min" | "max", _:
            return (
                (min if op == "min" else max)(args)
                if exact
                else reduce(getattr(arb, op), map(arb, args))
            )
        case "floor" | "ceiling", [x]:
            whole = x.floor() if op == "floor" else x.ceil()
            return whole if isinstance(whole, arb) else fmpq(whole)
        case "log", [x] if sign(x) <= 0:
            raise Undefined("the logarithm of a number that is not positive")
        case "acosh", [x] if sign(x - 1) < 0:
            raise Undefined("acosh of a number below 1")
        case "atanh", [x] if sign(1 - _operation("abs", [x])) <= 0:
            raise Undefined("atanh of a number outside (-1, 1)")
        case "Phiinv", [p]:
            if sign(p) <= 0 or sign(1 - p) <= 0:
                raise Undefined("Phiinv of a number outside (0, 1)")
            return -normal_quantile(arb(1 - p)) if 2 * p > 1 else normal_quantile(arb(p))
    return (normal_cdf if op == "Phi" else getattr(arb, op))(arb(args[0]))


def _power(base: PointValue, exponent: PointValue) -> PointValue:
    whole = int(exponent.p) if isinstance(exponent, fmpq) and exponent.q == 1 else -1
    if isinstance(base, arb) and 0 <= whole <= 64:
        return math.prod([base] * whole, start=fmpq(1))
    if sign(base) == 0:
        if sign(exponent) < 0:
            raise Undefined("a division by zero")
        return fmpq(sign(exponent) == 0)
    if sign(base) < 0:
        if sign(exponent - exponent.floor()) != 0:
            raise Undefined("a root of a negative number")
        odd = sign(exponent / 2 - (exponent / 2).floor())
        return _power(-base, exponent) * (-1 if odd else 1)
    if isinstance(exponent, fmpq) and isinstance(base, fmpq) and exponent.height_bits() < 64:
        found = exact_power(base, as_exponent(exponent), MAX_BITS)
        if found is not None:
            return found
    return arb(base) ** arb(exponent)


def holds(relation: Relation, point: Point) -> bool:
    """Raises Undefined or Undecided where it cannot say."""
    for bits in _PRECISIONS:
        with precision(bits), suppress(Undecided):
            gap = evaluate(relation.left, point) - evaluate(relation.right, point)
            return sign(gap) in GAP_SIGNS[relation.op]
        if bits == _PRECISIONS[0]:
            with suppress(Undecided, TooLarge):
                return _exact_sign(relation, point) in GAP_SIGNS[relation.op]
    raise Undecided("the two sides could not be told apart")


def _exact_sign(relation: Relation, point: Point) -> int:
    values: dict[str, Polynomial] = {}
    reading = Translation(known := Context(bits=300), values)
    values.update({name: reading.term(value) for name, value in point.items()})
    gap = reading.term(relation.left) - reading.term(relation.right)
    side = known.enclose(gap)
    if unsettled(reading.needs) or not (side.positive or side.negative or is_zero(gap)):
        raise Undecided("algebra does not settle it")
    return side.positive - side.negative


def in_domain(claim: Claim, point: Point) -> bool:
    if set(point) != set(claim.variables):
        raise Rejected("the point does not give exactly the claim's variables")
    integers = set(claim.integers)
    for name, value in point.items():
        if any(part.op == "var" for part in value.walk()):
            raise Rejected("a value of the point has a variable in it")
        if value.op != "num":
            holds(Relation(apply("sub", value, value), "<", Expr("pi")), {})  # it is defined
        if name in integers and not holds(Relation(apply("floor", value), "==", value), {}):
            return False
    return all(holds(assumption, point) for assumption in claim.assumptions)


def refutes(claim: Claim, point: Point) -> bool:
    """Whether the point is in the domain, and every goal is defined there, and one is false."""
    return in_domain(claim, point) and False in [holds(goal, point) for goal in claim.goals]


def is_true_constant(claim: Claim) -> bool:
    """Whether the claim has no variable, and evaluation shows each of its goals."""
    try:
        return not claim.variables and all(holds(goal, {}) for goal in claim.goals)
    except (Rejected, TooLarge):
        return False
