"""The rule that brings in what the kernel of real inequalities has proved.

There an assumption holds only where it is defined: 1/x ≥ 0 gives x > 0. Here 1/0 is 0. So each
condition for the assumptions to be defined becomes a hypothesis. Where these hold, innermost first,
both meanings of the assumptions agree. So the goals are defined and true, and mean the same too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from dpcheck.proof.kernel.certificate import check
from dpcheck.proof.kernel.expr import Claim, Expr, Relation, base_relation
from dpcheck.proof.kernel.points import is_true_constant
from dpcheck.proof.kernel.probability.normal import normal
from dpcheck.proof.kernel.probability.rules import Judgement
from dpcheck.proof.kernel.rules import RuleStep
from dpspec.terms.notation import make
from dpspec.terms.operations import RELATIONS, TOTAL
from dpspec.terms.term import FALSE, Term, as_term, variable
from dpspec.terms.types import Int, Real


def algebra(claim: Claim, steps: Sequence[RuleStep]) -> Judgement:
    if steps or not is_true_constant(claim):
        check(claim, steps)
    return stated(claim)


def stated(claim: Claim) -> Judgement:
    def term(part: Expr | Relation) -> Term:
        if isinstance(part, Relation):
            return Term(part.op, term(part.left), term(part.right))
        if part.op == "var":
            return variable(part.name, Int if part.name in claim.integers else Real)
        return as_term(part.value) if part.op == "num" else Term(part.op, *map(term, part.args))

    def defined(relations: Sequence[Relation]) -> list[Term]:
        return [p for each in relations for part in each.walk() for p in definedness(term(part))]

    hypotheses = dict.fromkeys([*map(term, claim.assumptions), *defined(claim.assumptions)])
    needed = (p for p in defined(claim.goals) if p.op in RELATIONS)  # the others only suffice
    first, *more = *map(term, claim.goals), *needed
    return Judgement(tuple(hypotheses), Term("and", first, *more) if more else first)


def definedness(part: Term) -> Iterator[Term]:
    """What makes this operation defined in the real kernel, if its arguments are."""
    match part.op, part.args:
        case "div", [_, x]:
            yield make("!=", x, 0)
        case "log", [x]:
            yield x > 0
        case "sqrt", [x]:
            yield x >= 0
        case "acosh", [x]:
            yield x >= 1
        case "atanh", [x]:
            yield abs(x) < 1
        case "pow", [x, y] if isinstance(power := normal(y).label, Fraction):
            yield from [make(op, x, 0)] if (op := base_relation(power)) else []
        case "pow", [x, y]:
            yield (x > 0) | ((x >= 0) & (y >= 0))
        case op, _ if op not in (*TOTAL, "num", "var", "pi", "add", "sub", "mul", "neg"):
            yield FALSE
