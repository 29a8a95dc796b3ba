"""Solving a fact for one variable, a function at a time."""

from __future__ import annotations

from fractions import Fraction

from dpcheck.proof.kernel.context import Context, bounds, exponent_of
from dpcheck.proof.kernel.normal import exp, factored, log, power
from dpcheck.proof.kernel.rules import RuleStep
from dpcheck.proof.kernel.terms import (
    Fact,
    Monomial,
    Polynomial,
    constant,
    of,
    product,
    raised,
    single,
    variable,
)
from dpcheck.proof.search.proofs import INAPPLICABLE, Derivation, Solver
from dpcheck.proof.search.shapes import grouped, linear_in

Aside = tuple[Fact, RuleStep]
"""A fact, and the step that reduces it to the one before."""


def as_bound(term: Polynomial, name: str) -> tuple[int, Polynomial] | None:
    """(side, end) if `term` is a positive multiple of side * (name - end)."""
    form = linear_in(term, name)
    if form is None or (slope := form[0].number) is None:
        return None
    return (1 if slope > 0 else -1), form[1].scaled(-1 / slope)


def ends_of(known: Context, name: str) -> dict[tuple[int, Polynomial], Fact]:
    """The variable's lower (1) and upper (-1) bounds, each with the fact that gives it."""
    facts = [f for f in known.facts if f.op != "!=" and name in f.term.names]
    found = {end: fact for fact in facts if (end := as_bound(fact.term, name))}
    for fact in bounds(known, variable(name).atoms[0]):
        end = as_bound(fact.term, name)
        if end and not any(side == end[0] and not at.names and at.atoms for side, at in found):
            found[end] = fact
    return dict(sorted(found.items(), key=lambda item: not item[0][1].names))


def is_isolated(known: Context, name: str) -> bool:
    """Whether the facts that tie the variable to others are all bounds on it."""
    ties = [term for term, _ in known.facts if name in term.names and len(term.names) > 1]
    return all(as_bound(term, name) for term in ties)


def isolation(known: Context, fact: Fact, name: str) -> list[Aside] | None:
    """Lemmas that lead from `fact` to a bound on the variable."""
    lemmas: list[Aside] = []
    try:
        while not as_bound(fact.term, name):
            lemma = _peeled(known, fact, name) or _cleared(known, fact)
            if lemma is None or len(lemmas) > 8 or name not in lemma[0].term.names:
                return None
            lemmas.append(lemma)
            fact = lemma[0]
            known = known.assume(fact)
    except INAPPLICABLE:
        return None
    return lemmas


def isolate(chain: Derivation, name: str, solve: Solver, alone: bool = False) -> bool:
    """Turn the facts about the variable into bounds, and say whether all of them could be.

    With `alone`, only the facts that speak of no other variable.
    """
    complete = True
    for fact in chain.sequent.known.facts:
        if name not in fact.term.names or (alone and len(fact.term.names) > 1):
            continue
        known = chain.sequent.known
        lemmas = None if fact.op == "!=" else isolation(known, fact, name)
        if lemmas is None:
            complete = False
        elif lemmas and lemmas[-1][0] not in known.facts:
            trial = chain.copy()
            if all(trial.learn(*lemma, solve) for lemma in lemmas):
                chain.sequent, chain.steps, chain.done = trial.sequent, trial.steps, trial.done
            else:
                complete = False
    return complete


def _cleared(known: Context, fact: Fact) -> Aside | None:
    """Without the factors whose sign is known."""
    scale, factors = factored(fact.term)
    signs = [known.enclose(factor) for factor, _ in factors]
    left = [f for f, s in zip(factors, signs, strict=True) if not (s.positive or s.negative)]
    if len(left) != 1 or left[0][1] != 1 or len(factors) == 1:
        return None
    divisor = product(raised(*each) for each in factors if each is not left[0]).scaled(scale)
    sign = known.sign(divisor)
    step: RuleStep = ("product", [fact.term], [divisor.scaled(sign)], [])
    return (Fact(left[0][0].scaled(sign), fact.op), step) if sign else None


def _peeled(known: Context, fact: Fact, name: str) -> Aside | None:
    groups = grouped(fact.term, lambda atom: name in atom.names)
    rest = groups.pop((), Polynomial())
    (core, weight), *others = groups.items()
    if not others and len(core) == 1 and known.sign(of(core[0][0])) < 0 and core[0][1] % 2 == 0:
        return _mirrored(known, fact, core, weight, rest)
    if not others and weight.number is None:
        return _divided(known, fact, single(core), weight, rest)
    if all(len(m) == 1 and m[0][0].op == "log" and m[0][1] == 1 for m in groups):
        if weight.number is None:
            return None
        unit = abs(weight.number)
        inner = (fact.term - rest).scaled(1 / unit if weight.number > 0 else -1 / unit)
        large, small = (
            (inner, rest.scaled(-1 / unit)) if weight.number > 0 else (rest.scaled(1 / unit), inner)
        )
        low = exp(known, small)
        return Fact(exp(known, large) - low, fact.op), ("apply", low, "log", Polynomial())
    if others or weight.number is None:
        return None
    return _inverted(known, fact.op, core, rest.scaled(-1 / weight.number), weight.number > 0)


def _mirrored(
    known: Context, fact: Fact, core: Monomial, weight: Polynomial, rest: Polynomial
) -> Aside | None:
    """From a bound on an even power of something that is not positive."""
    (atom, exponent), scale = core[0], weight.number
    if not scale or exponent < 0 or not known.holds(Fact(end := rest.scaled(-1 / scale))):
        return None
    pair = -of(atom), power(known, end, 1 / Fraction(exponent))
    large, small = pair if scale > 0 else pair[::-1]
    return Fact(large - small, fact.op), ("apply", small, "power", constant(exponent))


def _divided(
    known: Context, fact: Fact, core: Polynomial, weight: Polynomial, rest: Polynomial
) -> Aside | None:
    if not (sign := known.sign(weight)) or not known.holds(Fact(weight, "!=")):
        return None
    size = weight.scaled(sign)
    quotient = core.scaled(sign) + rest * power(known, size, -1)
    return Fact(quotient, fact.op), ("product", [fact.term], [size], [])


def _inverted(
    known: Context, op: str, core: Monomial, end: Polynomial, above: bool
) -> Aside | None:
    """From the monomial `core` being above or below `end`."""
    if all(atom.op == "exp" for atom, _ in core):
        if not known.holds(Fact(end, ">")) and above:
            return None
        pair, how, degree = (exponent_of(core), log(known, end)), "exp", Polynomial()
    elif len(core) == 1 and core[0][1] != 1 and known.holds(Fact(of(core[0][0]))):
        atom, exponent = core[0]
        if above and not known.holds(Fact(end)):
            return None
        if exponent < 0:
            gap = (single(((atom, -exponent),)) - power(known, end, -1)).scaled(-1 if above else 1)
            fact = (single(core) - end).scaled(1 if above else -1)
            return Fact(gap, op), ("product", [fact, single(((atom, -exponent),))], [end], [])
        root = power(known, end, 1 / Fraction(exponent))
        pair, how, degree = (of(atom), root), "power", constant(exponent)
    else:
        return None
    large, small = pair if above else pair[::-1]
    return Fact(large - small, op), ("apply", small, how, degree)
