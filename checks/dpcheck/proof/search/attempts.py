"""The order of the search: cheap proofs, then ever more effort on counterexamples and proofs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from dpcheck.core.evidence import Json
from dpcheck.core.words import counted
from dpcheck.proof.judge import Proposal
from dpcheck.proof.kernel.certificate import proof_to_json
from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.expr import PI, Claim, Relation, apply
from dpcheck.proof.kernel.notation import expr_to_json
from dpcheck.proof.kernel.points import (
    Point,
    Undecided,
    holds,
    in_domain,
    is_true_constant,
    refutes,
)
from dpcheck.proof.kernel.printer import text
from dpcheck.proof.kernel.rules import Sequent, opposite
from dpcheck.proof.kernel.terms import Fact
from dpcheck.proof.kernel.translate import domain, obligations
from dpcheck.proof.kernel.work import Undefined
from dpcheck.proof.search import domains
from dpcheck.proof.search.counterexamples import CounterexampleSearch
from dpcheck.proof.search.guide import Guide
from dpcheck.proof.search.landmarks import landmarks
from dpcheck.proof.search.moves import Tools
from dpcheck.proof.search.proofs import FALSE, INAPPLICABLE, Proof, within
from dpcheck.proof.search.quick import Quick
from dpcheck.proof.search.sampling import DomainSampler
from dpcheck.proof.search.tactics import ProofSearch
from dpcheck.proof.search.witnesses import Rationalizer

_SHARES = (0.05, 0.15, 0.3, 1)
"""Of the steps, what the search for a proof gets after each hunt for a counterexample."""
_FEWEST_POINTS = 30
"""For `tested`, unless the domain seems to have no more."""


def point_to_json(claim: Claim, point: Point) -> Json:
    return {name: expr_to_json(point[name]) for name in claim.variables}


class Attempt:
    def __init__(self, claim: Claim, steps: int) -> None:
        self.claim, self.steps = claim, steps
        self.tools = Tools(Guide(), Quick())
        self.inhabitant: Point | None = None
        self.proof: Proof = []
        self.found: Json | None = None
        """The body of the evidence."""
        self.obstacle = ""
        """Why the claim can be neither proved nor refuted."""
        self.points: set[Hashable] = set()
        self.strayed = False
        """As in each hunt for a counterexample."""

    def run(self) -> None:
        try:
            known = domain(self.claim)
            self.inhabitant = self._inhabit(known)
            if self.inhabitant is not None:
                self._decide(known, self.inhabitant)
        except INAPPLICABLE as error:
            self._without_terms(error)

    def _decide(self, known: Context, inhabitant: Point) -> None:
        """A claim that cannot be shown to be defined everywhere may still be refuted."""
        needs, goals = ([], []) if is_true_constant(self.claim) else obligations(self.claim, known)
        defined = within(self.steps * 0.7, partial(self._settle, needs, self.undefined))
        if not self.obstacle and self._settle(goals, self._false) and defined:
            self.found = {
                "inhabitant": point_to_json(self.claim, inhabitant),
                "proof": proof_to_json(self.proof),
            }

    def _inhabit(self, known: Context) -> Point | None:
        if (point := domains.inhabitant(self.claim, known, 10)) is not None:
            return point
        empty = Sequent(known, FALSE)
        if not known.absurd and not self.tools.quick(empty):
            for part in self._parts(known):
                if (point := domains.inhabitant(self.claim, part, 200)) is not None:
                    return point
            if not self._empty(known):
                return None
        self.obstacle = "the domain is empty: the assumptions cannot all hold"
        return None

    def _empty(self, known: Context) -> bool:
        """Whether the facts contradict each other, as shown by proving the opposite of one."""
        goals = [FALSE, *(opposite(fact) for fact in known.facts[::-1] if fact.op != "!=")][:4]
        for goal in goals:
            others = Context(known.integers).assume(
                *(f for f in known.facts if f != opposite(goal))
            )
            sequent = Sequent(others, goal)
            if others.holds(goal) or ProofSearch(sequent, self.tools).run(self.steps / 10):
                return True
        return False

    def _parts(self, known: Context) -> Iterator[Context]:
        yield domains.solved(known, self.tools.quick)
        yield from domains.orthants(known, self.tools.quick)

    def _without_terms(self, error: Exception) -> None:
        """The claim has no normal form: it is too large, or is nowhere defined."""
        if self.inhabitant is not None:
            with suppress(*INAPPLICABLE):
                if self.undefined(self.inhabitant) or self._false(self.inhabitant):
                    return self._record(self.inhabitant)
        if isinstance(error, Undefined):
            self.obstacle = f"the claim or an assumption is undefined throughout: it has {error}"
        else:
            self.obstacle = f"it is too large to work with: {error}"

    def _settle(self, sequents: list[Sequent], wanted: Callable[[Point], object]) -> bool:
        """Prove them all, or else stop at a point where one fails."""
        proofs = [self.tools.quick(sequent) for sequent in sequents]
        searches = {
            i: ProofSearch(s, self.tools) for i, s in enumerate(sequents) if proofs[i] is None
        }
        for place, search in searches.items():
            proofs[place] = search.run(min(self.steps // 20_000, 10) * 1000)
        for effort, share in enumerate(_SHARES):
            waiting = [place for place, proof in enumerate(proofs) if proof is None]
            for place in waiting:
                hunting = partial(self.hunt, sequents[place], effort, wanted)
                if (point := within(self.steps / 10 + 20_000, hunting)) is not None:
                    self._record(point)
                    return False
            if waiting and effort == 1 and wanted == self._false and self.inhabitant is not None:
                self.found = self.shortcut(self.inhabitant)
                if self.found is not None:
                    return False
            for place in waiting:
                proofs[place] = searches[place].run(self.steps * share)
        self.proof += [step for proof in proofs for step in proof or ()]
        return None not in proofs

    def shortcut(self, inhabitant: Point) -> Json | None:
        """Evidence from another kind of search, which gets its turn once the first efforts fail."""
        return None

    def hunt(
        self,
        sequent: Sequent,
        effort: int,
        wanted: Callable[[Point], object],
        simplify: bool = True,
    ) -> Point | None:
        known, goal = sequent
        grounds = [(domains.solved(known, self.tools.quick) if effort % 2 else known, set[str]())]
        if effort and any(Fact(-term) in known.facts for term, _ in known.facts):
            grounds[:0] = [(part, set()) for part in domains.orthants(known, self.tools.quick)]
        marks = islice(landmarks(sequent), 12 * effort * effort)
        for part, pinned in chain(marks, grounds):
            sampler = DomainSampler(part, self.claim.variables)
            hunt = CounterexampleSearch(Sequent(part, goal), sampler)
            rationalizer = Rationalizer(sampler, wanted, pinned)
            try:
                suspects = hunt.glance() if pinned else hunt.suspects(effort)
                for sample in islice(suspects, 2 if pinned else 8 * 2**effort):
                    if (point := rationalizer.near(sample, simplify)) is not None:
                        return point
            finally:
                self.points |= hunt.points
                self.strayed |= hunt.strayed and not pinned
        return None

    def fault(self, effort: int) -> Point | None:
        """A point where the claim is false or undefined, from one hunt alone."""

        def wanted(point: Point) -> bool:
            return bool(self.undefined(point) or self._false(point))

        if not self.claim.variables:
            self.points.add(())
            return {} if wanted({}) else None
        known = domain(self.claim)
        try:
            needs, goals = obligations(self.claim, known)
        except Undefined:
            return domains.inhabitant(self.claim, known, 10)
        hard = (s for s in goals + needs if self.tools.quick(s, 0) is None)
        points = (self.hunt(sequent, effort, wanted) for sequent in hard)
        return next((point for point in points if point is not None), None)

    def _false(self, point: Point) -> bool:
        return refutes(self.claim, point)

    def undefined(self, point: Point) -> str:
        """The part of the claim that is undefined at a point of the domain, and why."""
        if in_domain(self.claim, point):
            for part in (part for goal in self.claim.goals for part in goal.walk() if part.args):
                try:
                    with suppress(Undecided):
                        holds(Relation(part, "<", apply("add", part, PI)), point)
                except Undefined as error:
                    return f"{text(part)} is {error}"
        return ""

    def _record(self, point: Point) -> None:
        if fault := self.undefined(point):
            place = ", ".join(f"{name} = {text(point[name])}" for name in self.claim.variables)
            self.obstacle = f"the claim is undefined{place and ' at '}{place}, where {fault}"
        else:
            self.found = {"witness": point_to_json(self.claim, point)}

    def undecided(self) -> Proposal:
        if self.obstacle:
            return Proposal(reason=self.obstacle)
        if self.inhabitant is None:
            reason = "no point was found where the assumptions hold, so the domain may be empty"
            return Proposal(reason=reason)
        tried = f"no proof was found within {self.steps:,} steps"
        if not self.points:
            return Proposal(reason=tried)
        points = counted(len(self.points), "point")
        if self.strayed and len(self.points) < _FEWEST_POINTS:
            return Proposal(reason=f"{tried}, and only {points} of the domain could be found")
        reason = (
            f"{tried}, and no counterexample at {points}; "
            "a fault of any size could lie between them"
        )
        return Proposal(reason=reason, tested=True)
