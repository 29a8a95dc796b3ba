"""A claim with its sums written out, once the variables in their ends have values."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from flint import arb, fmpq

from dpcheck.proof.kernel.expr import (
    BINDERS,
    EXTREMES,
    PI,
    Claim,
    Expr,
    Relation,
    TooLarge,
    apply,
    num,
    var,
)
from dpcheck.proof.kernel.indexed.binding import both
from dpcheck.proof.kernel.points import Point, evaluate
from dpcheck.proof.kernel.work import Rejected, Undefined, spend
from dpspec.balls import BITS, dyadic, precision, to_fraction

MAX_TERMS = 3000

JOINS = {"sum": "add", "prod": "mul", "least": "min", "greatest": "max"}


def member(family: str, index: int) -> str:
    """Its name in a point. A variable that has the same name has the same value there."""
    return f"{family}_{index}".replace("-", "m")


def at_point(claim: Claim, point: Point, *, goals: bool = True) -> Claim:
    """A claim with no variable, whose assumptions hold just if the point is in the domain."""
    if not set(claim.variables) <= set(point):
        raise Rejected("the point does not give each of the claim's variables")
    found = written_out(claim if goals else replace(claim, goals=()), point)
    real = [Relation(apply("sub", value, value), "<", PI) for value in point.values()]
    found = replace(found, assumptions=(*real, *found.assumptions))
    if found.variables or Claim(tuple(real)).is_indexed:
        raise Rejected("the point lacks a member, or has a value that is not a plain number")
    return found


def written_out(claim: Claim, values: Point) -> Claim:
    """Members become variables. Only extremes over the reals stay. It may raise Undefined."""
    plain = partial(_written, values, {})
    assumed = [
        Relation(apply("floor", values[name]), "==", values[name])
        for name in claim.integers
        if name in values
    ]
    assumed += [both(assumption, plain) for assumption in claim.assumptions]
    for each in claim.each:
        for index in _indices(plain(each.low), plain(each.high)):
            assumed.append(both(each.relation, partial(_written, values, {each.name: index})))
    goals = tuple(both(goal, plain) for goal in claim.goals)
    return Claim(goals, tuple(assumed), tuple(n for n in claim.integers if n not in values))


def _written(values: Point, bound: Mapping[str, Expr], expr: Expr) -> Expr:
    spend(2)
    if expr.op == "var":
        return bound.get(expr.name) or values.get(expr.name, expr)
    args = [_written(values, bound, arg) for arg in expr.args[: 2 if expr.op in BINDERS else None]]
    if expr.op == "at":
        if (name := member(expr.name, _whole(args[0]))) in bound:
            raise Rejected("a member has the name of an index")
        return values.get(name, var(name))
    if expr.op in ("factorial", "binomial"):
        return _counted(apply(expr.op, *args))
    if expr.op in EXTREMES:
        body = _written(values, {**bound, expr.name: var(expr.name)}, expr.args[2])
        return replace(expr, args=(*args, body))
    if expr.op not in BINDERS:
        return _folded(apply(expr.op, *args)) if args else expr
    terms = [_written(values, {**bound, expr.name: i}, expr.args[2]) for i in _indices(*args)]
    if len(terms) > 1:
        return _folded(apply(JOINS[expr.op], *terms))
    if not terms and expr.op in ("least", "greatest"):
        raise Undefined(f"the {expr.op} of no numbers")
    return terms[0] if terms else num(int(expr.op == "prod"))


def _counted(expr: Expr) -> Expr:
    n, k = _whole(expr.args[0]), _whole(expr.args[-1])
    if min(n, k) < 0:
        raise Undefined(f"a {expr.op} of a negative number")
    if k > MAX_TERMS or n > 2**64:
        raise TooLarge(f"at most {MAX_TERMS} factors are written out")
    spend(k // 4)
    return num(math.factorial(n) if expr.op == "factorial" else math.comb(n, k))


def _folded(expr: Expr) -> Expr:
    """Exact arithmetic is done at once, which keeps long sums short."""
    if all(arg.op == "num" for arg in expr.args):
        with suppress(Rejected), precision(BITS):
            if isinstance(value := evaluate(expr, {}), fmpq):
                return num(to_fraction(value))
    return expr


def _whole(expr: Expr) -> int:
    if any(expr.free()):
        raise Rejected("an end or an index has no value")
    with precision(BITS):
        value = evaluate(expr, {})
        if isinstance(value, arb) and not (
            value.is_exact() and abs(value) < 2**BITS and value == value.floor()
        ):
            raise Rejected("an end or an index is not seen to be whole")
        exact = dyadic(value) if isinstance(value, arb) else value
    if exact.q != 1:
        raise Undefined("an end, an index or a count that is not whole")
    return int(exact.p)


def _indices(low: Expr, high: Expr) -> list[Expr]:
    first, last = _whole(low), _whole(high)
    if last - first >= MAX_TERMS:
        raise TooLarge(f"at most {MAX_TERMS} terms are written out")
    return [num(index) for index in range(first, last + 1)]
