"""Substitution under binders, and when two expressions are the same."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from itertools import count

from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.expr import BINDERS, INDEXED, Claim, Each, Expr, Relation, apply, num, var
from dpcheck.proof.kernel.translate import Translation
from dpcheck.proof.kernel.work import spend

ONE = num(1)
POLYNOMIAL = ("num", "var", "add", "sub", "mul", "neg")


def fresh(stem: str, taken: Container[str]) -> str:
    return next(name for n in count() if (name := f"{stem}{n or ''}") not in taken)


def both(relation: Relation, change: Callable[[Expr], Expr]) -> Relation:
    return Relation(change(relation.left), relation.op, change(relation.right))


def throughout(claim: Claim, change: Callable[[Expr], Expr]) -> Claim:
    """`change` must leave the indices of `each` alone."""
    goals, assumed = ([both(r, change) for r in part] for part in (claim.goals, claim.assumptions))
    each = (
        Each(e.name, change(e.low), change(e.high), both(e.relation, change)) for e in claim.each
    )
    return Claim(tuple(goals), tuple(assumed), claim.integers, tuple(each))


def put(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """With values for free variables. A binder that would capture one gets another name."""
    spend(1)
    if not expr.args:
        return values.get(expr.name, expr) if expr.op == "var" else expr
    if expr.op not in BINDERS:
        return Expr(expr.op, tuple(put(arg, values) for arg in expr.args), name=expr.name)
    low, high, body = expr.args
    outer = set(body.free()) - {expr.name}
    name = fresh(expr.name, {n for x in outer for n in values.get(x, var(x)).free()})
    body = put(body, {**values, expr.name: var(name)})
    return Expr(expr.op, (put(low, values), put(high, values), body), name=name)


def term_at(binder: Expr, index: Expr) -> Expr:
    return put(binder.args[2], {binder.name: index})


def as_binder(expr: Expr) -> Expr:
    """The product that a factorial or a binomial stands for, where it is defined."""
    if expr.op not in ("factorial", "binomial"):
        return expr
    j = var(fresh("j", set(expr.free())))
    factor = apply("div", apply("sub", apply("add", expr.args[0], ONE), j), j)
    body = j if expr.op == "factorial" else factor
    return Expr("prod", (ONE, expr.args[-1], body), name=j.name)


def ending(expr: Expr, high: Expr) -> Expr:
    """The same sum, product, factorial or binomial, with another upper end."""
    place = 0 if expr.op == "factorial" else 1
    return replace(expr, args=(*expr.args[:place], high, *expr.args[place + 1 :]))


def outermost(expr: Expr) -> Iterator[Expr]:
    """The parts that the real kernel cannot see into."""
    if expr.op in INDEXED:
        yield expr
    else:
        yield from (part for arg in expr.args for part in outermost(arg))


def key(expr: Expr, depth: int = 0) -> str:
    """Expressions with one key are defined at the same points, and are equal there.

    It overlooks the names of bound variables, and how a polynomial in the variables is written.
    """
    spend(1)
    if all(part.op in POLYNOMIAL for part in expr.walk()):
        return f"<{Translation(Context()).term(expr)}>"
    if expr.op in BINDERS:
        parts = (*expr.args[:2], term_at(expr, var(f"#{depth}")))
        return f"{expr.op}({', '.join(key(part, depth + 1) for part in parts)})"
    return f"{expr.op} {expr.name}({', '.join(key(arg, depth) for arg in expr.args)})"


class Abstraction:
    """Gives each outermost indexed part a variable of its own, and so each of the `opaque`."""

    def __init__(self, taken: Container[str], opaque: Container[Expr] = ()) -> None:
        self._taken, self._opaque = taken, opaque
        self._names: dict[str, str] = {}
        self.parts: dict[str, Expr] = {}

    def __call__(self, expr: Expr) -> Expr:
        if expr.op not in INDEXED and expr not in self._opaque:
            return apply(expr.op, *map(self, expr.args)) if expr.args else expr
        name = self._names.setdefault(key(expr), fresh(f"s{len(self._names)}_", self._taken))
        self.parts[name] = expr
        return var(name)
