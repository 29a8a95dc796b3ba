"""Asking the search for real inequalities, and using what the real kernel has proved."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache

from dpcheck.proof.derivation.derived import Derived, convert, cut, instantiate
from dpcheck.proof.kernel.expr import Claim, Expr, Relation, num, var
from dpcheck.proof.kernel.probability.algebra import stated
from dpcheck.proof.kernel.work import spend
from dpcheck.proof.search.proofs import Proof
from dpcheck.proof.search.proposing import steps_for
from dpspec.terms.term import Term, variable
from dpspec.terms.types import Int, Real

x, y = (variable(name, Real) for name in "xy")
whole = variable("k", Int)
_SMALL_STEPS = 100_000


def relation(p: Term, name_of: Callable[[Term], str | None]) -> Relation:
    """A part that has a name becomes a variable."""

    def expr(part: Term) -> Expr:
        if isinstance(part.label, Fraction):
            return num(part.label)
        name = name_of(part)
        return Expr(part.op, tuple(map(expr, part.args))) if name is None else var(name)

    return Relation(expr(p.args[0]), p.op, expr(p.args[1]))


def claim_of(goal: Term, given: Sequence[Term]) -> Claim:
    """For relations between algebraic terms, whose variables are numbers."""
    first, *rest = (
        relation(p, lambda t: str(t.label) if t.op == "var" else None) for p in (goal, *given)
    )
    integers = {str(v.label) for p in (goal, *given) for v in p.free if v.type is not Real}
    return Claim((first,), tuple(rest), tuple(sorted(integers)))


def with_definedness(claim: Claim, steps: Proof) -> Derived:
    """The one goal, and then what its being defined says."""
    return Derived(stated(claim).claim, "algebra", claim, tuple(steps))


def goal_of(theorem: Derived) -> Derived:
    return convert(theorem, theorem.claim.args[0]) if theorem.claim.op == "and" else theorem


def algebra(claim: Claim, steps: Proof) -> Derived:
    return goal_of(with_definedness(claim, steps))


@lru_cache(maxsize=1 << 12)
def searched(claim: Claim, steps: int) -> Derived | None:
    found = steps_for(claim, steps)
    spend(0)  # a search that an outer limit has cut short must not be remembered
    return None if found is None else algebra(claim, found)


@cache
def known_law(goal: Term, *given: Term) -> Derived:
    """A small fact about x, y and the integer k, which the search is sure to find."""
    found = searched(claim_of(goal, given), _SMALL_STEPS)
    assert found, goal
    return found


def using(law: Derived, values: Mapping[Term, Term], *facts: Derived) -> Derived:
    """The law at these values, with the facts for its hypotheses."""
    return cut(instantiate(law, values), facts)
