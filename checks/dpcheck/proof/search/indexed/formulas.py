"""Building the expressions that steps take, and finding the indexed parts of a claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.expr import INDEXED, Claim, Expr, Relation, apply, num
from dpcheck.proof.kernel.indexed.binding import POLYNOMIAL, Abstraction, as_binder, key, outermost
from dpcheck.proof.kernel.terms import Polynomial
from dpcheck.proof.kernel.translate import Translation, domain
from dpcheck.proof.search.shapes import as_expr

Operand = Expr | int | Fraction

COUNTED = ("sum", "prod", "factorial", "binomial")
"""What has a last term."""


def made(op: str, *args: Operand) -> Expr:
    return apply(op, *(arg if isinstance(arg, Expr) else num(arg) for arg in args))


def plus(*args: Operand) -> Expr:
    return made("add", *args)


def minus(a: Operand, b: Operand) -> Expr:
    return made("sub", a, b)


def times(*args: Operand) -> Expr:
    return made("mul", *args)


def over(a: Operand, b: Operand) -> Expr:
    return made("div", a, b)


def tidy(expr: Expr) -> Expr:
    """A polynomial in its normal form, so that k - 1 + 1 is k. Anything else stays."""
    if all(part.op in POLYNOMIAL for part in expr.walk()):
        return as_expr(Translation(Context()).term(expr))
    return expr


def number(expr: Expr) -> Fraction | None:
    found = tidy(expr)
    return (
        -found.args[0].value
        if found.op == "neg" and found.args[0].op == "num"
        else found.value
        if found.op == "num"
        else None
    )


def ends(part: Expr) -> tuple[Expr, Expr]:
    low, high, _ = as_binder(part).args
    return low, high


def count(low: Expr, high: Expr) -> Expr:
    return tidy(plus(minus(high, low), 1))


def gap(relation: Relation) -> Expr:
    """What the relation says is not negative."""
    sides = relation.left, relation.right
    return minus(*sides[:: -1 if "<" in relation.op else 1])


def parts_of(relations: Iterable[Relation]) -> dict[str, Expr]:
    return {key(p): p for r in relations for side in (r.left, r.right) for p in outermost(side)}


def swapped(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """With values for the variables and indexed parts that have these keys, outside binders."""
    if expr.op in INDEXED or expr.op == "var":
        return values.get(key(expr), expr)
    return replace(expr, args=tuple(swapped(arg, values) for arg in expr.args))


def plain(claim: Claim) -> Context:
    """What the assumptions with no indexed part say."""
    kept = tuple(r for r in claim.assumptions if not Claim((r,)).is_indexed)
    return domain(Claim((), kept, claim.integers))


class Algebra:
    """Goes between expressions and the real kernel's terms, where indexed parts are variables."""

    def __init__(self, claim: Claim) -> None:
        self.known = plain(claim)
        self._flat = Abstraction(claim.variables)

    def term(self, expr: Expr) -> Polynomial:
        return Translation(self.known).term(self._flat(expr))

    def expr(self, term: Polynomial) -> Expr:
        return as_expr(term, self._flat.parts)
