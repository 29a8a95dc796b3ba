"""The rules. A judgement says: for all values of its variables, and all sets for its type
variables, the claim is true if the hypotheses are. Terms are compared in normal form.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dpcheck.proof.kernel.probability.normal import ZERO, binder, conjuncts, element, normal
from dpcheck.proof.kernel.work import Rejected
from dpspec.terms.definitions import mass
from dpspec.terms.notation import E, Equal, ForAll, Implies, Sum, make
from dpspec.terms.term import FALSE, TRUE, Term, applied, function_of, replaced, retyped, variable
from dpspec.terms.types import Bool, Fn, Nat, Real, Type, within


class Judgement(NamedTuple):
    hypotheses: tuple[Term, ...]
    claim: Term


def _need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


def _same(a: Term, b: Term) -> bool:
    return a is b or normal(a) is normal(b)


def _without(premise: Judgement, *dropped: Term) -> tuple[Term, ...]:
    gone = {TRUE, *map(normal, dropped)}
    return tuple(p for p in premise.hypotheses if normal(p) not in gone)


def _gives(claim: Term, *hypotheses: Iterable[Term]) -> Judgement:
    every = tuple(dict.fromkeys(p for group in hypotheses for p in group))
    _need(all(p.type is Bool and not p.loose for p in (claim, *every)), "not a proposition")
    return Judgement(every, claim)


def _arbitrary(x: Term, terms: Iterable[Term]) -> None:
    _need(x.op == "var", "not a variable")
    _need(not any(x in term.free for term in terms), "something is assumed of the variable")


def assume(p: Term) -> Judgement:
    return _gives(p, [p])


def cut(premise: Judgement, lemmas: Sequence[Judgement]) -> Judgement:
    """Drop the hypotheses that the lemmas prove."""
    kept = _without(premise, *(lemma.claim for lemma in lemmas))
    return _gives(premise.claim, kept, *(lemma.hypotheses for lemma in lemmas))


def intro(p: Term, premise: Judgement) -> Judgement:
    return _gives(Implies(p, premise.claim), _without(premise, p))


def elim(premise: Judgement) -> Judgement:
    """From p ⇒ q: q, if p."""
    _need(premise.claim.op == "implies", "not an implication")
    return _gives(premise.claim.args[1], premise.hypotheses, premise.claim.args[:1])


def generalize(x: Term, premise: Judgement) -> Judgement:
    _arbitrary(x, premise.hypotheses)
    return _gives(ForAll(x, premise.claim), premise.hypotheses)


def specialize(premise: Judgement, value: Term) -> Judgement:
    _need(premise.claim.op == "all", "not a claim about all values")
    return _gives(applied(premise.claim.args[0], value), premise.hypotheses)


def instantiate(
    premise: Judgement, types: Mapping[str, Type], values: Mapping[Term, Term]
) -> Judgement:
    """Put in the types, and then the values, in the hypotheses as in the claim."""
    _need(all(x.op == "var" for x in values), "not a variable")
    fit = (within(value.type, x.type) and not value.loose for x, value in values.items())
    _need(all(fit), "a value of another type")
    claim, *rest = (
        replaced(retyped(p, types), values) for p in (premise.claim, *premise.hypotheses)
    )
    return _gives(claim, rest)


def cases(p: Term, yes: Judgement, no: Judgement) -> Judgement:
    _need(_same(yes.claim, no.claim), "the cases have different claims")
    return _gives(yes.claim, _without(yes, p), _without(no, ~p))


def extend(x: Term, premise: Judgement) -> Judgement:
    """Functions that agree everywhere are equal."""
    _need(premise.claim.op == "==", "not an equation")
    _arbitrary(x, premise.hypotheses)
    return _gives(Equal(*(function_of(x, side) for side in premise.claim.args)), premise.hypotheses)


def member(x: Term, domain: Term) -> Term:
    """That x has a place in a sum or mean over the domain."""
    return mass(domain, x) > 0 if domain.type.name == "Dist" else x < domain


def monotone(x: Term, domain: Term, premise: Judgement) -> Judgement:
    """Take the sum or the mean of both sides. Not for <, since a sum may be empty."""
    _need(premise.claim.op in ("<=", ">=", "=="), "not ≤, ≥ or =")
    _need(x.type is element(domain), "the variable has another type than the range")
    _arbitrary(x, (domain, *(kept := _without(premise, member(x, domain)))))
    return _gives(
        premise.claim.over(*(binder(x, domain, side) for side in premise.claim.args)), kept
    )


def induct(p: Term, x: Term, last: Sequence[Term], base: Judgement, step: Judgement) -> Judgement:
    """Over a natural number x, or over a list x to which the variable in `last` is added."""
    if last:
        _need(x.type is Type("List", last[0].type), "not a list of that type")
        least, after = make("nil", of=x.type), make("snoc", x, *last)
        _arbitrary(last[0], (p, *_without(step, p)))
    else:
        _need(x.type is Nat, "not a natural number")
        least, after = ZERO, x + 1
    _need(_same(base.claim, replaced(p, {x: least})), "not the first case")
    _need(_same(step.claim, replaced(p, {x: after})), "not the next case")
    _arbitrary(x, _without(step, p))
    return _gives(p, base.hypotheses, _without(step, p))


def law(name: str) -> Judgement:
    """The means under `uniform` and `weighted`."""
    m, k, D = variable("m", Nat), variable("k", Nat), variable("D", Type("Dist", X := Type("X")))
    if name == "uniform":
        f = variable("f", Fn(Nat, Real))
        return _gives(Equal(E({k: make(name, m)}, f(k)) * m, Sum({k: m}, f(k))), [m >= 1])
    _need(name == "weighted", "no such law")
    x, f, w = variable("x", X), variable("f", Fn(X, Real)), variable("w", Fn(X, Real))
    claim = Equal(E({x: make(name, D, w)}, f(x)) * E({x: D}, w(x)), E({x: D}, w(x) * f(x)))
    return _gives(claim, [ForAll(x, w(x) >= 0), E({x: D}, w(x)) > 0])


def rewritten(terms: Sequence[Term], known: Sequence[Term]) -> list[Term]:
    """Normal forms after each known thing in turn: b for a if it is a = b, or else true for it."""
    every = [*terms, *(side for p in known[::-1] for side in (p.args if p.op == "==" else [p]))]
    every = list(map(normal, every))
    for p in known:
        last = every.pop()
        if p.op == "==":
            changes = {every.pop(): last}
        else:
            changes = dict(
                (q.args[0], FALSE) if q.op == "not" else (q, TRUE) for q in conjuncts(last)
            )
        every = [
            term if (new := replaced(term, changes)) is term else normal(new) for term in every
        ]
    return every


def follows(goal: Term, facts: Sequence[Judgement], known: Sequence[Judgement]) -> Judgement:
    """The goal is part of the facts, before or after rewriting by what is known."""
    stated = [goal, *(fact.claim for fact in facts)]
    before, after = rewritten(stated, []), rewritten(stated, [each.claim for each in known])
    true = {q for p in (*before[1:], *after[1:]) for q in conjuncts(p)}
    reached = any(true.issuperset(conjuncts(p)) for p in (before[0], after[0]))
    _need(reached or FALSE in true, "it does not follow")
    return _gives(goal, *(premise.hypotheses for premise in (*facts, *known)))
