"""Long formulas, proved as papers do it: by standard bounds on exp and log, applied in place.

The normal form would multiply such a formula out, and lose the parts that the bounds are about.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.expr import Claim, Expr, Relation, num
from dpcheck.proof.kernel.indexed.binding import ONE, both
from dpcheck.proof.kernel.indexed.rules import ZERO
from dpcheck.proof.kernel.interval import Interval, finite
from dpcheck.proof.kernel.terms import variable
from dpcheck.proof.kernel.translate import Translation, domain
from dpcheck.proof.search.indexed.drafts import ProofDraft
from dpcheck.proof.search.indexed.formulas import gap, made, minus, over, plus, times
from dpcheck.proof.search.indexed.routine import EASY
from dpcheck.proof.search.proofs import INAPPLICABLE
from dpcheck.proof.search.rationals import decade
from dpspec.balls import to_fraction

_MOST_BOUNDS = 6
_NEED_SIGNS = ("mul", "div", "pow", "sqrt", "log")


class Bound(NamedTuple):
    """`fact` compares a part with something simpler, if its argument meets the `needs`."""

    fact: Relation
    argument: Expr
    needs: list[Relation]


def relaxed(draft: ProofDraft, effort: float) -> bool:
    """Apply bounds for as long as the goal seems to stay true. Try the boldest goal first."""
    if len(draft.claim.goals) > 1:

        def close(draft: ProofDraft) -> bool:
            return draft.leaf(effort) or relaxed(draft, effort)

        return draft.take(("goals",), close) and close(draft)
    goals, bounds = [_eliminated(draft.claim)], list[Bound]()
    while len(bounds) < _MOST_BOUNDS and (bound := _next_bound(draft, goals[-1])):
        bounds.append(bound)
        goals.append(_with(goals[-1], bound.fact.left, bound.fact.right))

    def prove(count: int, place: int, draft: ProofDraft) -> bool:
        if place == count:
            return draft.leaf(effort)
        fact, argument, needs = bounds[place]
        return (
            draft.take(("have", [goals[place + 1]]), partial(prove, count, place + 1))
            and draft.take(("have", needs), partial(ProofDraft.leaf, effort=effort))
            and draft.take(
                ("have", [fact]),
                partial(ProofDraft.leaf, effort=effort, opaque=_compound([argument])),
            )
            and _carried(draft, fact, goals[place], goals[place + 1])
        )

    def attempt(count: int, draft: ProofDraft) -> bool:
        return draft.take(("have", goals[:1]), partial(prove, count, 0)) and (
            draft.leaf(EASY) or draft.leaf(effort)
        )

    counts = range(len(bounds), 0 if goals[0] in draft.claim.goals else -1, -1)
    return any(draft.attempt(partial(attempt, count)) for count in counts)


def _carried(draft: ProofDraft, fact: Relation, goal: Relation, bolder: Relation) -> bool:
    """The goal, from the bolder one: the fact is carried outward, one operation at a time."""
    sides = goal.left, goal.right, bolder.left, bolder.right
    pairs = zip(sides[:2], sides[2:], strict=True)
    return all(_ordered(draft, fact.left, *pair) for pair in pairs) and draft.leaf(
        EASY, _compound(sides)
    )


def _ordered(draft: ProofDraft, part: Expr, old: Expr, new: Expr) -> bool:
    """Learn which is the larger."""
    if old in (new, part) or any((r.left, r.right) == (old, new) for r in draft.claim.assumptions):
        return True
    if not all(_ordered(draft, part, *pair) for pair in zip(old.args, new.args, strict=True)):
        return False
    for arg in _compound((*old.args, *new.args)) if old.op in _NEED_SIGNS else ():
        options = [Relation(arg, op, ZERO) for op in (">", ">=", "<", "<=")]
        if not set(options) & set(draft.claim.assumptions):
            any(draft.take(("have", [r]), partial(ProofDraft.leaf, effort=EASY)) for r in options)
    known = {side for r in draft.claim.assumptions for side in (r.left, r.right)}
    opaque = [arg for arg in _compound((*old.args, *new.args)) if arg in known]
    close = partial(ProofDraft.leaf, effort=5 * EASY, opaque=opaque)
    return any(draft.take(("have", [Relation(old, op, new)]), close) for op in ("<=", ">="))


def _compound(parts: Sequence[Expr]) -> list[Expr]:
    return [part for part in dict.fromkeys(parts) if part.args and any(part.free())]


def _eliminated(claim: Claim) -> Relation:
    """The goal, without the variables that assumptions define."""
    (goal,) = claim.goals
    for each in claim.assumptions * 3:
        if each.op == "==" and each.left.op == "var" and each.left.name not in each.right.free():
            goal = _with(goal, each.left, each.right)
    return goal


def _with(goal: Relation, old: Expr, new: Expr) -> Relation:
    def change(expr: Expr) -> Expr:
        return new if expr == old else replace(expr, args=tuple(map(change, expr.args)))

    return both(goal, change)


def _next_bound(draft: ProofDraft, goal: Relation) -> Bound | None:
    known = domain(draft.claim)
    for part in sorted(dict.fromkeys(goal.walk()), key=lambda part: -part.size):
        with suppress(*INAPPLICABLE):
            for bound in _bounds(known, part) if any(part.free()) and goal.op[0] in "<>" else ():
                bolder = _with(goal, part, bound.fact.right)
                wanted = (*bound.needs, bolder, Relation(gap(goal), ">=", gap(bolder)))
                if all(draft.leaves.seems(replace(draft.claim, goals=(r,))) for r in wanted):
                    return bound
    return None


def _bounds(known: Context, part: Expr) -> Iterator[Bound]:
    if part.op not in ("exp", "log", "tanh"):
        return
    (u,) = part.args
    values, positive = _range(known, u), Relation(u, ">=", ZERO)
    if part.op == "tanh":
        yield Bound(Relation(part, "<=", u), u, [positive])
    elif part.op == "log" and u.op in ("add", "sub"):
        for op, value in ("<=", minus(u, 1)), (">=", minus(1, over(1, u))):
            yield Bound(Relation(part, op, value), u, [Relation(u, ">", ZERO)])
    elif part.op == "exp":
        yield Bound(Relation(part, ">=", plus(1, u)), u, [Relation(u, "==", u)])
        if finite(values.hi) and 0 < values.hi < 10:
            top = _above(values)
            slope = _above(_range(known, over(minus(made("exp", top), 1), top)), strictly=True)
            chord = Relation(part, "<=", plus(1, times(slope, u)))
            yield Bound(chord, u, [positive, Relation(u, "<=", top)])
        series = Relation(part, "<=", plus(ONE, u, over(times(u, u), 2)))
        yield Bound(series, u, [Relation(u, "<=", ZERO)])


def _above(values: Interval, *, strictly: bool = False) -> Expr:
    """A number of three digits."""
    unit = Fraction(10) ** (decade(values.hi) - 2)
    return num((-(-to_fraction(values.hi) // unit) + strictly) * unit)


def _range(known: Context, expr: Expr) -> Interval:
    """Operation by operation, which is often tighter than through the normal form."""
    whole = known.enclose(Translation(known).term(expr))
    if not expr.args:
        return whole
    names = [f"x{place}" for place in range(len(expr.args))]
    ranges = {
        ((variable(n).atoms[0], 1),): _range(known, x)
        for n, x in zip(names, expr.args, strict=True)
    }
    box = Context(ranges=dict(ranges.items()))
    args = (
        x if x.op == "num" else Expr("var", name=n) for n, x in zip(names, expr.args, strict=True)
    )
    return whole.meet(box.enclose(Translation(box).term(made(expr.op, *args))))
