"""The verdict on a claim: the kernel's replay of what a search proposes, against that claim."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from flint import arb

from dpcheck.core.errors import InputError
from dpcheck.core.evidence import Json, stamped
from dpcheck.core.verdict import Verdict
from dpcheck.proof.kernel.expr import Claim, Relation
from dpcheck.proof.kernel.indexed.expansion import at_point
from dpcheck.proof.kernel.notation import claim_to_json
from dpcheck.proof.kernel.points import Point, PointValue, evaluate, holds
from dpcheck.proof.kernel.printer import text
from dpcheck.proof.kernel.replay import FORMAT, MAX_STEPS, bracketed, read_point, replayed
from dpcheck.proof.kernel.report import ProofResult, derivation, described
from dpcheck.proof.kernel.work import OutOfSteps, Rejected, budget
from dpcheck.proof.parser import Reading
from dpspec.balls import precision

_EVIDENCE = ("witness", "failure", "meets", "inhabitant", "proof", "boundary")
_REFUSALS = (ValueError, ArithmeticError, OutOfSteps, RecursionError)


@dataclass(frozen=True)
class Proposal:
    """All that a search may say. It names no claim, and only `tested` is taken on its word."""

    found: Json | None = None
    """A `witness`, or an `inhabitant` and a `proof`."""
    reason: str = ""
    """Why nothing was found."""
    tested: bool = False
    """Whether points were tried, and none failed."""


def judged(claim: Claim, proposal: Proposal) -> ProofResult:
    if proposal.found is None:
        verdict = Verdict.TESTED if proposal.tested else Verdict.UNKNOWN
        return described(claim, verdict, proposal.reason)
    body = _only(proposal.found, _EVIDENCE[:-1])
    evidence = stamped(FORMAT, {"claim": claim_to_json(claim), **body})
    try:
        with budget(MAX_STEPS):
            result = replayed(claim, evidence)
    except _REFUSALS as error:
        why = str(error) or "it is too long"
        return described(
            claim, Verdict.UNKNOWN, f"the kernel did not accept what the search found: {why}"
        )
    if result.verdict is Verdict.PROVED or "failure" in body:
        return result
    return replace(result, reason=_failure(claim, read_point(evidence["witness"])))


def with_boundary(
    result: ProofResult, claim: Claim, name: str, search: Callable[[Point], Json | None]
) -> ProofResult:
    """With the bracket for `name` that `search` finds from the witness, if the kernel agrees."""
    if result.verdict is not Verdict.REFUTED or result.evidence is None:
        proved = result.verdict is Verdict.PROVED
        why = "it never stops holding" if proved else "none is known to fail"
        return replace(result, notes=(f"there is no boundary for {name}: {why}",))
    if claim.is_indexed:
        return replace(result, notes=("no boundary is sought in a claim with sums or the like",))
    if found := search(read_point(result.evidence["witness"])):
        boundary = {"name": name, **_only(found, ("holds", "witness", "inhabitant", "proof"))}
        evidence = result.evidence | {"boundary": boundary}
        with suppress(*_REFUSALS), budget(MAX_STEPS):
            return bracketed(replace(result, evidence=evidence), claim)
    note = f"no boundary was found: the claim was not proved near either end of {name}'s range"
    return replace(result, notes=(note,))


def joined(lines: Sequence[ProofResult], claims: Sequence[Claim | None]) -> ProofResult:
    """The verdict on a derivation. A line that was not decided keeps its place in the evidence."""
    bodies = [
        {"claim": claim_to_json(claim)} | _only(line.evidence or {}, _EVIDENCE)
        if claim
        else {"unread": line.claim}
        for line, claim in zip(lines, claims, strict=True)
    ]
    is_empty = all(line.evidence is None for line in lines)
    return replace(
        derivation(lines), evidence=None if is_empty else stamped(FORMAT, {"lines": bodies})
    )


def in_every_reading(reading: Reading, decide: Callable[[Claim], ProofResult]) -> ProofResult:
    """The verdict on the usual reading. It is an InputError if another may fare otherwise."""
    result = decide(reading.claim)
    notes = []
    for questions, claim in reading.others(even=result.verdict is Verdict.PROVED):
        other = decide(claim)
        decided = result.verdict in (Verdict.PROVED, Verdict.REFUTED)
        if other.verdict is not result.verdict and (decided or other.verdict is Verdict.PROVED):
            raise InputError(f"the verdict depends on the reading: {'; and '.join(questions)}")
        if result.verdict is Verdict.REFUTED and other.witness:
            point = ", ".join(f"{name} = {value}" for name, value in other.witness.items())
            notes = [f"its other readings are false too, such as {other.claim} at {point}"]
    return replace(result, notes=(*result.notes, *notes))


def _only(found: Json, keys: Sequence[str]) -> Json:
    return {key: found[key] for key in keys if key in found}


def _failure(claim: Claim, witness: Point) -> str:
    """The two sides of the goal that fails, to as many digits as tell them apart."""
    goals = at_point(claim, witness).goals if claim.is_indexed else claim.goals
    goal = next(goal for goal in goals if not holds(goal, witness))
    subject = "there" if len(goals) == 1 else f"for {text(claim.goals[goals.index(goal)])},"
    if holds(Relation(goal.left, "==", goal.right), witness):
        return f"{subject} the two sides are equal"
    for digits in (6, 12, 24, 48):
        with precision(5000), suppress(Rejected):
            left, right = (
                _digits(evaluate(side, witness), digits) for side in (goal.left, goal.right)
            )
            if left != right:
                return f"{subject} the left side is {left} and the right side is {right}"
    return "the kernel checked the counterexample"


def _digits(value: PointValue, digits: int) -> str:
    mantissa, e, exponent = arb(value).mid().str(digits, radius=False).partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    return str(mantissa + e + exponent.lstrip("+"))[:100]
