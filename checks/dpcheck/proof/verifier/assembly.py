"""Joining the proofs of a statement's steps. None of this is trusted: the whole is replayed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Rel

from dpcheck.proof.derivation import derived
from dpcheck.proof.derivation.derived import Derived, Unproved
from dpcheck.proof.derivation.goals import prove, prove_from
from dpcheck.proof.derivation.knowledge import Knowledge
from dpcheck.proof.derivation.reals import goal_of, with_definedness
from dpcheck.proof.kernel.certificate import proof_from_json
from dpcheck.proof.kernel.notation import claim_from_json
from dpcheck.proof.kernel.probability.algebra import stated
from dpcheck.proof.kernel.probability.normal import normal
from dpcheck.proof.kernel.probability.rules import Judgement
from dpcheck.proof.verifier.formal import Formal, formal
from dpcheck.proof.verifier.implication import meanings
from dpcheck.proof.verifier.inference import assumed, knowledge, unfolding
from dpcheck.proof.verifier.places import Spot
from dpcheck.proof.verifier.results import Check, StepResult
from dpspec.statements.statement import CONCLUSION
from dpspec.statements.steps import Case, Cite, Step
from dpspec.statements.use import Use
from dpspec.terms.instances import instantiation
from dpspec.terms.notation import ForAll, Implies
from dpspec.terms.parts import free_variables
from dpspec.terms.symbols import as_terms
from dpspec.terms.term import Term, replaced, retyped, variable
from dpspec.terms.types import Int, Real


class Assembly:
    def __init__(self, reading: Formal) -> None:
        self.reading = reading
        self.axioms: list[tuple[str, Term]] = []
        """What is cited, with its source."""
        self._proofs: dict[str, list[Derived]] = {}
        """By label: of each fact, or of each part of the claim."""
        self._sides: dict[str, dict[Term, Derived]] = {}
        """By label: what was shown on the way, such as that a logarithm is defined."""
        self._side: dict[Term, Derived] = {}

    def add(self, spot: Spot, result: StepResult) -> None:
        step, reading = spot.step, self.reading
        if not (step or spot.concludes):
            return
        known = knowledge(spot)
        usable = [x for x in spot.earlier.values() if {*x.domain} <= {*spot.domain}]
        self._side = self._sides.setdefault(spot.label, {})
        self._side |= {p: proof for x in usable for p, proof in self._sides[x.label].items()}
        known = known.knowing(*(fact for label in result.by for fact in known.labels[label]))
        checks = [check for check in result.checks if check.asked is not None]
        shown = {c.asked: c.proof or self._by_algebra(c, known) for c in checks if not c.models}
        if step is None or spot.concludes:
            self._proofs[spot.label] = [shown[goal] for goal in reading.statement.claim]
            return
        conditions = [shown[condition] for condition in step.conditions]
        if isinstance(step, Use):
            facts = self._used(step, known.in_background().knowing(*conditions))
        else:
            facts = [shown.get(fact) or self._cited(spot, fact, conditions) for fact in step.facts]
        domain = reading.domain(step)
        own = (reading.own(*domain, fact.claim) for fact in facts)
        self._proofs[spot.label] = [
            derived.closed(fact, variables, domain)
            for fact, variables in zip(facts, own, strict=True)
        ]

    def whole(self) -> Derived:
        """With each abbreviation written out."""
        reading = self.reading
        proof = self._block(reading.statement.steps, CONCLUSION)
        if not reading.values:
            return proof
        known = Knowledge().assuming(*map(assumed, reading.judgement.hypotheses))
        equations = [prove(replaced(p, reading.values), (), known) for p in reading.equations]
        return derived.cut(derived.instantiate(proof, reading.values), equations)

    def _block(self, steps: Sequence[Step], end: str) -> Derived:
        proof = derived.follows(self.reading.claim, self._proofs[end])
        for step in reversed(steps):
            if isinstance(step, Case):
                inside = self._block(step.steps, step.label)
                proof = derived.cases(self.reading.term(step.when), inside, proof)
            else:
                proof = derived.cut(proof, self._proofs[step.label])
        return proof

    def _by_algebra(self, check: Check, known: Knowledge) -> Derived:
        """The real kernel's certificate, with its variables given their meanings."""
        assert check.asked is not None
        goal = self.reading.term(check.asked)
        if check.evidence is None:
            return prove(goal, (), known)
        claim = claim_from_json(check.evidence["claim"])
        meant = meanings(check)
        values = {
            variable(name, Int if name in claim.integers else Real): self.reading.term(meant[name])
            for name in claim.variables
        }
        law = with_definedness(claim, proof_from_json(check.evidence["proof"]))
        try:
            theorem = self._applied(law, stated(claim), values, known)
            self._side |= {part.claim: part for part in theorem.literals}
            return self._giving([goal], goal_of(theorem), known)[0]
        except Unproved:
            return prove(goal, (), known)

    def _used(self, step: Use, known: Knowledge) -> list[Derived]:
        theirs = formal(step.statement)
        statement = theirs.judgement
        free = free_variables(statement.claim, *statement.hypotheses)
        given = as_terms(step.at, free)
        types, _ = instantiation(given.items())
        symbols = {x: old for old, x in theirs.names.items() if x.type is Int}
        written = {x: given.get(old := symbols.get(x, x), retyped(old, types)) for x in free}
        values = {x: self.reading.term(value) for x, value in written.items()}
        theorem = self._applied(
            derived.imported(step.statement, statement), statement, values, known
        )
        return self._giving([self.reading.term(fact) for fact in step.facts], theorem, known)

    def _applied(
        self, law: Derived, says: Judgement, values: dict[Term, Term], known: Knowledge
    ) -> Derived:
        """At these values, with each of its hypotheses proved."""
        types, changes = instantiation(values.items())
        needs = (replaced(retyped(p, types), changes) for p in says.hypotheses)
        proofs = [self._aside(p, known) for p in needs]
        return derived.cut(derived.instantiate(law, changes, types), proofs)

    def _aside(self, p: Term, known: Knowledge) -> Derived:
        if (key := normal(p)) not in self._side:
            self._side[key] = self._somehow(partial(prove, p, ()), known)
        return self._side[key]

    def _giving(self, goals: Sequence[Term], theorem: Derived, known: Knowledge) -> list[Derived]:
        """Each goal is a part of the theorem, but for how SymPy has written it."""
        claim, facts = theorem.claim, replace(known.in_background(), rewrites=())
        parts = claim.args if goals[1:] and len(claim.args) == len(goals) else [claim] * len(goals)
        pairs = zip(goals, (derived.convert(theorem, part) for part in parts), strict=True)
        return [self._somehow(partial(prove_from, *pair), facts) for pair in pairs]

    def _somehow(self, search: Callable[[Knowledge], Derived], known: Knowledge) -> Derived:
        """Most often it takes no more than writing out the abbreviations."""
        with suppress(Unproved):
            return search(unfolding(self.reading, known))
        return search(known)

    def _cited(self, spot: Spot, fact: Rel, conditions: Sequence[Derived]) -> Derived:
        """It is trusted only where its conditions, and all that is assumed here, hold."""
        assert isinstance(spot.step, Cite)
        reading = self.reading
        needs = [*reading.tacit, *map(reading.term, spot.scope.assumed), *reading.domain(spot.step)]
        needs += [condition.claim for condition in conditions]
        needs = list(dict.fromkeys(needs))
        own = reading.own(*needs, p := reading.term(fact))
        axiom = ForAll(*own, Implies(*needs, p))
        self.axioms.append((spot.step.source, replaced(axiom, reading.values)))
        return derived.cut(derived.opened(assumed(axiom), own, len(needs)), conditions)
