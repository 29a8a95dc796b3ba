"""Small cases and proofs in turn, with ever more effort."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from dpcheck.core.evidence import Json
from dpcheck.proof.kernel.expr import EXTREMES, Claim, Expr, Relation, num, var
from dpcheck.proof.kernel.indexed.binding import both, key, put, term_at, throughout
from dpcheck.proof.kernel.indexed.certificate import failing
from dpcheck.proof.kernel.indexed.expansion import at_point, written_out
from dpcheck.proof.kernel.indexed.rules import LOWEST, entered
from dpcheck.proof.kernel.notation import expr_to_json
from dpcheck.proof.kernel.points import Point
from dpcheck.proof.kernel.printer import text
from dpcheck.proof.kernel.translate import domain
from dpcheck.proof.kernel.work import Undefined
from dpcheck.proof.search import domains
from dpcheck.proof.search.attempts import Attempt
from dpcheck.proof.search.indexed.drafts import Leaves, ProofDraft, to_json
from dpcheck.proof.search.indexed.formulas import parts_of, swapped
from dpcheck.proof.search.indexed.optima import choices
from dpcheck.proof.search.indexed.relaxing import relaxed
from dpcheck.proof.search.indexed.routine import EASY, define
from dpcheck.proof.search.indexed.sizes import CaseValues, cases, samples
from dpcheck.proof.search.indexed.strategy import Prover
from dpcheck.proof.search.proofs import INAPPLICABLE, within


class _Round(NamedTuple):
    cases: int
    """How many small cases are hunted in."""
    hunting: int
    """And how hard."""
    effort: float
    """The share of the steps for one real inequality."""
    depth: int
    """How many estimates a proof may chain."""
    share: float
    """Of the steps, for the whole attempt at a proof."""


_ROUNDS = (
    _Round(5, 0, 0.01, 0, 0.07),
    _Round(0, 0, 0.002, 4, 0.2),
    _Round(250, 0, 0.03, 4, 0.3),
    _Round(12, 1, 0.2, 4, 1),
)
_UNSETTLED = (
    "an extreme was not shown to be defined: its range may be empty, its body unbounded, "
    "or a min or max not attained (inf and sup need not be)"
)
_ROUTINE = 40_000
"""Steps that even a plain proof may take, whatever the budget."""
_MOST_MEMBERS = 10
"""Beyond so many variables, all the members of a family get one value."""


class IndexedAttempt(Attempt):
    def run(self) -> None:
        self._leaves, self._asked = Leaves(), self.claim
        easy = [r for r in self.claim.assumptions if not _extremes([r])]
        self.claim = replace(self.claim, assumptions=tuple(easy))
        with suppress(*INAPPLICABLE):
            self.inhabitant = within(self.steps / 5 + 20_000, self._any_point)
        if self.inhabitant is None:
            return
        points: list[CaseValues] = []
        for count, hunting, effort, depth, share in _ROUNDS:
            within(
                self.steps / (20 if count < 10 else 8) + 10_000,
                partial(self._small_cases, count, hunting),
            )
            if self.found is not None:
                return
            draft = ProofDraft(self._asked, self._leaves)
            if not self.obstacle and not within(
                self.steps / 5 + _ROUTINE, partial(define, draft, _extremes(self.claim.goals))
            ):
                self.obstacle = _UNSETTLED
            if not (self.obstacle or points):
                within(self.steps / 10, lambda: points.extend(samples(self.claim)))
            proving = partial(draft.attempt, Prover(points, max(self.steps * effort, EASY), depth))
            if not self.obstacle and within(self.steps * share + _ROUTINE, proving):
                self._record_at("inhabitant", self.inhabitant, proof=to_json(draft.steps))
                return

    def _record_at(self, role: str, point: Point, **more: object) -> None:
        """The assumptions that have an extreme were set aside, and must be proved of the point."""
        point = dict.fromkeys(self._asked.variables, num(1)) | {**point}
        if self._asked != self.claim:
            closed = at_point(self._asked, point, goals=False)
            hard = tuple(r for r in closed.assumptions if _extremes([r]))
            draft = ProofDraft(Claim(hard), self._leaves)
            if not draft.attempt(Prover([{}], self.steps / 100, 2)):
                return
            more["meets"] = to_json(draft.steps)
        self.found = {role: _json(point), **more}

    def _any_point(self) -> Point | None:
        for sizes, flat in islice(cases(self.claim), 60):
            with suppress(*INAPPLICABLE):
                trial, ties = _tied(flat, self.claim)
                if (point := domains.inhabitant(trial, domain(trial), 30)) is not None:
                    return self._completed(sizes, point, ties)
        return None

    def _completed(self, sizes: Point, point: Point, ties: dict[str, str]) -> Point:
        """A variable that the small case lacks may be anything."""
        members = {name: point[first] for name, first in ties.items()}
        return dict.fromkeys(self.claim.variables, num(1)) | {**sizes, **point, **members}

    def _small_cases(self, count: int, effort: int) -> None:
        for sizes, region in islice(cases(self.claim), count):
            try:
                flat = written_out(self.claim, sizes)
            except Undefined as error:
                if within(20_000, partial(_has_point, region)):
                    self._blame(sizes, f"it has {error}")
                continue
            except INAPPLICABLE:
                continue
            for real in _without_extremes(flat):
                real, ties = _tied(real, self.claim)
                attempt = Attempt(real, self.steps)
                point = within(self.steps / 40 + 5000, partial(attempt.fault, effort))
                self.points |= {(*sizes.values(), each) for each in attempt.points}
                self.strayed |= attempt.strayed
                if point is None:
                    continue
                whole = self._completed(sizes, point, ties)
                if why := attempt.undefined(point):
                    if not flat.is_indexed:
                        self._blame(whole, why)
                elif flat.is_indexed:
                    self._prove_failure(whole, set(real.variables) - set(flat.variables))
                else:
                    self._record_at("witness", whole)
                if self.found is not None:
                    return

    def _prove_failure(self, suspect: Point, parameters: set[str]) -> None:
        point = {name: value for name, value in suspect.items() if name not in parameters}
        closed = at_point(self.claim, point)
        for place in range(len(closed.goals)):
            hints = tuple(suspect[name] for name in sorted(parameters))
            draft = ProofDraft(failing(closed, place), self._leaves, hints=hints)
            if draft.attempt(Prover([{}], self.steps / 100, 2)):
                failure = {"goal": place, "proof": to_json(draft.steps)}
                self._record_at("witness", point, failure=failure)
                return

    def _blame(self, point: Point, why: str) -> None:
        place = ", ".join(f"{name} = {text(value)}" for name, value in point.items())
        self.obstacle = (
            self.obstacle
            or f"the claim is undefined{place and ' at '}{place[:200]}, where {why[:200]}"
        )


class RelaxingAttempt(Attempt):
    """For a claim about real numbers, whose proof may use the rules for indexed ones."""

    def shortcut(self, inhabitant: Point) -> Json | None:
        draft = ProofDraft(self.claim, Leaves())
        if within(self.steps * 0.25, partial(relaxed, draft, self.steps * 0.03)):
            return {"inhabitant": _json(inhabitant), "proof": to_json(draft.steps)}
        return None


def _extremes(relations: Iterable[Relation]) -> list[Expr]:
    return [part for part in parts_of(relations).values() if part.op in EXTREMES]


def _json(point: Point) -> Json:
    return {name: expr_to_json(value) for name, value in point.items()}


def _has_point(claim: Claim) -> bool:
    return domains.inhabitant(claim, domain(claim), 10) is not None


def _tied(flat: Claim, claim: Claim) -> tuple[Claim, dict[str, str]]:
    """The small case, with fewer variables if it has too many; and which now stands for which."""
    members = [name for name in flat.variables if name not in claim.variables]
    if len(members) <= _MOST_MEMBERS:
        return flat, {}
    firsts: dict[str, str] = {}
    ties = {name: firsts.setdefault(name.rpartition("_")[0], name) for name in members}
    flat = throughout(flat, partial(put, values={name: var(first) for name, first in ties.items()}))
    return replace(flat, assumptions=tuple(dict.fromkeys(flat.assumptions))), ties


def _without_extremes(flat: Claim) -> Iterator[Claim]:
    """Each extreme as its value where it may be reached, or else at a new variable."""
    parts = list(parts_of(flat.goals).values())
    if not parts:
        yield flat
        return
    extreme = parts[0]
    inside, x = entered(flat, extreme)
    ways = [(flat, choices(flat, extreme)[0]), (inside, x)]
    for goal in flat.goals:
        if len(flat.goals) == 1 and extreme in (goal.left, goal.right) and goal.op[0] in "<>":
            is_small = (extreme == goal.left) == (goal.op[0] == "<")
            ways = [ways[is_small != (extreme.op in LOWEST)]]
    for claim, at in ways:
        change = partial(swapped, values={key(extreme): term_at(extreme, at)})
        yield from _without_extremes(
            replace(claim, goals=tuple(both(g, change) for g in claim.goals))
        )
