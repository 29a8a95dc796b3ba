"""Finding the values at which a general fact says something about a goal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

from dpcheck.proof.derivation.derived import (
    Derived,
    convert,
    elim,
    imported,
    instantiate,
    specialize,
)
from dpcheck.proof.derivation.forms import for_matching, outer_atoms, tidied, unfolded
from dpcheck.proof.kernel.probability.normal import fresh, normal
from dpcheck.proof.kernel.probability.rules import Judgement
from dpspec.terms.parts import (
    closed_parts,
    defined_as,
    free_variables,
    spine,
    type_variables,
)
from dpspec.terms.term import ARITHMETIC, Term, applied, function_of, replaced, retyped, variable
from dpspec.terms.types import Type

Assignment = Mapping[Term, Term]
MARK = "?"
"""It starts the name of a variable, or of a type, that is yet to be chosen."""
_MOST_MATCHES = 60


@dataclass(frozen=True, eq=False)
class General:
    """A theorem that holds for all values of its unknowns, under its conditions."""

    theorem: Derived
    unknowns: tuple[Term, ...] = ()
    conditions: tuple[Term, ...] = ()
    name: str = ""

    @cached_property
    def anchors(self) -> list[Term]:
        """The parts of the claim by which to recognise it, those with the most unknowns first."""
        found = dict.fromkeys(outer_atoms(for_matching(self.theorem.claim)))
        usable = [a for a in found if not is_unknown(spine(a)[0]) and any(map(is_unknown, a.free))]
        return sorted(usable, key=lambda anchor: -sum(map(is_unknown, anchor.free)))

    @cached_property
    def levels(self) -> list[General]:
        """What it says without its "for all" and "if", as more definitions are written out."""
        theorem = convert(self.theorem, claim := tidied(self.theorem.claim))
        if claim.op == "all":
            name = MARK + str(claim.args[0].label or "x")
            while any(x.label == name for x in self.unknowns):
                name += "_"
            x = variable(name, claim.args[0].type.args[0])
            return replace(
                self, theorem=specialize(theorem, x), unknowns=(*self.unknowns, x)
            ).levels
        if claim.op == "implies":
            conditions = (*self.conditions, claim.args[0])
            return replace(self, theorem=elim(theorem), conditions=conditions).levels
        parts = claim.args if claim.op == "and" else [p for p in [unfolded(claim)] if p is not None]
        deeper = [x for p in parts for x in replace(self, theorem=convert(theorem, p)).levels]
        return deeper if claim.op == "and" else [replace(self, theorem=theorem), *deeper]


def is_unknown(x: Term) -> bool:
    return x.op == "var" and str(x.label).startswith(MARK)


@lru_cache(maxsize=1 << 10)
def schema(source: object, statement: Judgement, name: str) -> General:
    """A lemma, with an unknown for each of its variables and types."""
    parts = (statement.claim, *statement.hypotheses)
    types = {each: Type(MARK + each) for each in type_variables(*parts)}
    own = [retyped(x, types) for x in free_variables(*parts)]
    values = {x: variable(f"{MARK}{x.label}", x.type) for x in own}
    theorem = instantiate(imported(source, statement), values, types)
    conditions = tuple(replaced(retyped(p, types), values) for p in statement.hypotheses)
    return General(theorem, tuple(values.values()), conditions, name)


def assignments(
    anchors: Sequence[Term], near: Sequence[Term], given: Assignment
) -> list[Assignment]:
    """Ways to make some anchors parts of the terms in `near`, those that fit the most first."""
    parts = (part for term in near for part in closed_parts(for_matching(term)))
    targets = [t for t in dict.fromkeys(parts) if t.args and t.op not in (*ARITHMETIC, "lam")]

    def extended(rest: Sequence[Term], values: Assignment) -> Iterator[Assignment]:
        if not rest:
            yield values
            return
        anchor, *later = rest
        if any(is_unknown(x) and x not in values for x in anchor.free):
            for target in targets:
                found = dict(values)
                if target.op == anchor.op and _fits(anchor, target, found, []) and found != values:
                    yield from extended(later, found)
        yield from extended(later, values)

    every = islice(extended(anchors, given), _MOST_MATCHES)
    return list({frozenset(values.items()): values for values in every}.values())


def matched(pattern: Term, target: Term, given: Assignment) -> Assignment | None:
    found = dict(given)
    return found if _fits(for_matching(pattern), for_matching(target), found, []) else None


def _fits(pattern: Term, target: Term, values: dict[Term, Term], bound: list[Term]) -> bool:
    """Whether the target may be an instance. What cannot be told yet is left to the normal form.

    The target's binders are opened with the variables in `bound`; the pattern's stay as they are.
    """
    head, args = spine(pattern)
    if is_unknown(head):
        return _chosen(head, args, target, values, bound)
    if pattern.op == "bound":
        return target is bound[-1 - int(pattern.label)]
    untyped = pattern.op == "const" or (pattern.op == "lam" and pattern.type is not target.type)
    if not (pattern.loose or untyped or any(map(is_unknown, pattern.free))):
        return normal(pattern) is normal(target)
    if pattern.op == "lam" and target.type.name == "Fn":
        x = fresh(target.type.args[0], target, *bound)
        return _fits(pattern.args[0], applied(target, x), values, [*bound, x])
    alike = pattern.op == target.op and len(pattern.args) == len(target.args)
    alike = alike and defined_as(pattern) == defined_as(target)
    trial = dict(values)
    if alike and all(
        _fits(*pair, trial, bound) for pair in zip(pattern.args, target.args, strict=True)
    ):
        values |= trial
        return True
    return pattern.op in ARITHMETIC


def _chosen(
    unknown: Term, args: list[Term], target: Term, values: dict[Term, Term], bound: list[Term]
) -> bool:
    head, given = spine(target)
    if args and head.op == "var" and head.type is unknown.type and len(given) == len(args):
        trial = dict(values)
        pairs = zip([unknown, *args], [head, *given], strict=True)
        if all(_fits(*pair, trial, bound) for pair in pairs):
            values |= trial
            return True
    if any(arg.op != "bound" for arg in args) or len(set(args)) < len(args):
        return True
    for arg in args[::-1]:
        target = function_of(bound[-1 - int(arg.label)], target)
    if not target.free.isdisjoint(bound):
        return False
    return normal(values.setdefault(unknown, target)) is normal(target)
