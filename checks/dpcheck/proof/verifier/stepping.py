"""Check one step by itself, taking the steps and statements that it rests on as true."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import sympy
from sympy import Expr, Rel
from sympy.core.function import UndefinedFunction

from dpcheck.core.verdict import Verdict, weakest
from dpcheck.proof.derivation.derived import Derived
from dpcheck.proof.derivation.nonlinear import PATIENT
from dpcheck.proof.kernel.probability.normal import normal
from dpcheck.proof.verifier.certifying import faulty_lemmas
from dpcheck.proof.verifier.examples import terms_in
from dpcheck.proof.verifier.formal import formal
from dpcheck.proof.verifier.formulas import plain
from dpcheck.proof.verifier.inference import knowledge, on_models, proved, unfolding
from dpcheck.proof.verifier.models import exercise_on_models
from dpcheck.proof.verifier.places import Spot
from dpcheck.proof.verifier.posing import well_posed
from dpcheck.proof.verifier.results import FAILED, Check, StepResult, proves_all
from dpcheck.proof.verifier.scope import ProofScope
from dpspec.statements.reasons import Reasons
from dpspec.statements.statement import CONCLUSION, WELL_POSED
from dpspec.statements.steps import Case, Cite, Inequality, Line, Missing, Model, Step
from dpspec.statements.use import Use
from dpspec.terms.bridge import proposition
from dpspec.terms.symbols import quantities_in, variables_in
from dpspec.terms.term import Term

_TEXTS = {
    WELL_POSED: "The hypotheses can be met, and every expression is defined under them.",
    CONCLUSION: "The steps add up to the claim.",
}


def check_step(spot: Spot, boundary: Expr | None = None) -> StepResult:
    step, statement = spot.step, spot.scope.statement
    by, floor, reason = spot.by, Verdict.PROVED, ""
    if spot.concludes:
        by, checks = _conclude(spot, boundary)
    elif step is None:
        checks = well_posed(spot.scope)
    elif isinstance(step, Inequality):
        checks = [_follows(spot, goal, step.by, boundary) for goal in step.claim]
        checks = _defined_first(spot.scope, step.claim, spot.facts(by), checks)
    elif isinstance(step, Line):
        checks = [_condition(spot, goal, by) for goal in step.conditions]
        if not any(check.verdict in FAILED for check in checks):
            checks += [_in_calculus(spot, goal, step.by) for goal in step.claim]
    else:
        checks = _applies(spot, step)
        floor, reason = _borrowed(step, checks)
    checks += faulty_lemmas(step.by) if step else []
    return StepResult(
        id=f"{statement.id}/{spot.label}",
        label=spot.label,
        verdict=_verdict(floor, checks),
        reason=_reason(checks, reason),
        text=step.text if step else _TEXTS[spot.label],
        facts=tuple(statement.claim) if spot.concludes else step.facts if step else (),
        by=by,
        case=spot.case,
        checks=tuple(checks),
        step=step,
    )


def _verdict(best: Verdict, checks: Sequence[Check]) -> Verdict:
    """A step's verdict, given the best that its kind allows."""
    if any(check.verdict is Verdict.REFUTED for check in checks):
        return Verdict.REFUTED
    if best is not Verdict.CITED:
        return weakest([best, *(check.verdict for check in checks)])
    # Models that agree with a quoted fact take nothing from it. Its conditions must be proved.
    agreeing = [check for check in checks if check.models and check.verdict is Verdict.TESTED]
    conditions = weakest(check.verdict for check in checks if check not in agreeing)
    return best if conditions is Verdict.PROVED else conditions


def _labels(by: Reasons) -> list[str]:
    return [each for each in by if isinstance(each, str)]


def _follows(spot: Spot, goal: Rel, by: Reasons, boundary: Expr | None) -> Check:
    """By algebra if it is a relation between numbers, with the calculus as a second try."""
    if proposition(goal) is not None:
        return _in_calculus(spot, goal, by)
    return _second_try(spot, goal, by, spot.scope.derive(goal, spot.facts(_labels(by)), boundary))


def _condition(spot: Spot, goal: Rel, by: Reasons) -> Check:
    if proposition(goal) is None:
        return _second_try(spot, goal, by, spot.scope.condition(goal, spot.facts(_labels(by))))
    check = replace(_in_calculus(spot, goal, by), role="condition")
    return replace(check, verdict=Verdict.GAP) if check.verdict is Verdict.REFUTED else check


def _second_try(spot: Spot, goal: Rel, by: Reasons, check: Check) -> Check:
    facts = [fact for label in _labels(by) for fact in spot.earlier[label].facts]
    beyond_algebra = terms_in(goal, *facts) or len(_labels(by)) < len(by)
    if beyond_algebra and check.verdict is not Verdict.PROVED and not check.disagreement:
        second = _by_reasons(spot, goal, by, PATIENT // 30)
        check = replace(second, role=check.role) if second.verdict is Verdict.PROVED else check
    return replace(check, asked=goal)


def _by_reasons(spot: Spot, goal: Rel, by: Reasons, steps: int) -> Check:
    known = replace(knowledge(spot), steps=steps)
    reading = formal(spot.scope.statement)
    name = f"{spot.scope.statement.id}/{spot.label}"
    proof: Derived | str = ""
    if reading.equations and len(_labels(by)) == len(by):
        proof = proved(reading.term(goal), by, unfolding(reading, known), name)
    if isinstance(proof, str):
        proof = proved(reading.term(goal), by, known, name)
    if isinstance(proof, str):
        return Check(goal=goal, verdict=Verdict.UNKNOWN, reason=proof)
    reason = "the kernel checked every rule"
    places = (x for x in reading.sizes if x in variables_in(goal) - spot.scope.statement.variables)
    domain = (*spot.domain, *(sympy.Ge(x, 0, evaluate=False) for x in places))
    return Check(
        goal=goal, domain=domain, verdict=Verdict.PROVED, reason=reason, asked=goal, proof=proof
    )


def _in_calculus(spot: Spot, goal: Rel, by: Reasons) -> Check:
    check = _by_reasons(spot, goal, by, PATIENT if spot.scope.patient else PATIENT // 30)
    if check.verdict is Verdict.PROVED:
        return check
    tried = _tried(spot, goal)
    if tried.verdict is Verdict.REFUTED:
        return tried
    return replace(tried, reason="; ".join(filter(None, [tried.reason, check.reason])))


def _tried(spot: Spot, goal: Rel, more: Sequence[Rel] = ()) -> Check:
    reading = formal(spot.scope.statement)
    domain = reading.domain(spot.step) if spot.step else []
    return on_models(spot.scope, goal, [*domain, *map(reading.term, more)])


def _conclude(spot: Spot, boundary: Expr | None) -> tuple[tuple[str, ...], list[Check]]:
    scope, claim = spot.scope, spot.scope.statement.claim
    numeric = [goal for goal in claim if proposition(goal) is None]
    earlier = tuple(spot.earlier)
    telling = tuple(x for x in earlier if x in spot.by or quantities_in(*spot.facts([x])))
    restated = _restating(spot, [goal for goal in claim if goal not in numeric])
    fewer = (tuple(x for x in earlier if x in restated or x in some) for some in (spot.by, telling))
    for by in dict.fromkeys([*fewer, earlier]):
        if by != earlier and not all(scope.plausible(goal, spot.facts(by)) for goal in numeric):
            continue
        trial = scope if by == earlier else replace(scope, patient=False)
        found = {goal: trial.derive(goal, spot.facts(by), boundary) for goal in numeric}
        if all(check.verdict is Verdict.PROVED for check in found.values()):
            break
    checks = [_concluded(spot, goal, by, found.get(goal)) for goal in claim]
    if isinstance(spot.step, Case):
        outside = replace(scope, assumed=tuple(a for a in scope.assumed if a is not spot.step.when))
        checks += outside.defined([spot.step.when])
    return by, checks


def _restating(spot: Spot, goals: Sequence[Rel]) -> set[str]:
    """The earlier steps that have one of these among their facts."""
    if not goals:
        return set()
    reading = formal(spot.scope.statement)
    wanted = {normal(reading.term(goal)) for goal in goals}
    facts = ((step, fact) for step in spot.earlier.values() for fact in step.facts)
    return {step.label for step, fact in facts if normal(reading.closed(step, fact)) in wanted}


def _concluded(spot: Spot, goal: Rel, by: Reasons, algebra: Check | None) -> Check:
    """If algebra leaves it open and the steps say nothing of one of its terms, it is as a line."""
    if algebra is not None:
        reading = formal(spot.scope.statement)
        ours, theirs = (terms_in(*each) for each in ([goal], spot.facts(_labels(by))))
        covered = {*map(reading.representative, ours)} <= {*map(reading.representative, theirs)}
        if covered or algebra.verdict is Verdict.PROVED or algebra.disagreement:
            return _second_try(spot, goal, by, algebra)
    return _in_calculus(spot, goal, by)


def _applies(spot: Spot, step: Step) -> list[Check]:
    """A step that brings in a fact from elsewhere: do its conditions hold here?"""
    scope, facts = spot.scope, spot.facts(spot.by)
    checks = []
    if isinstance(step, Use | Model | Cite):
        put_in = [value for value in step.at.values() if isinstance(value, sympy.Expr)]
        checks += scope.defined([v for v in put_in if not isinstance(v, sympy.Lambda)], facts)
    checks += [_condition(spot, goal, step.by) for goal in step.conditions]
    if not _known_defined(step) and not any(check.verdict in FAILED for check in checks):
        # A fact holds only where it is defined, so an undefined one would shrink later domains.
        checks += scope.defined(step.facts, facts)
    if isinstance(step, Model | Cite):
        pairs = zip(step.claim, step.facts, strict=True)
        checks += filter(None, (_support(spot, step, goal, fact) for goal, fact in pairs))
    return checks


def _support(spot: Spot, step: Model | Cite, goal: Rel, fact: Rel) -> Check | None:
    """What stands behind one relation of the step, if anything. `fact` is `goal` as applied."""
    scope, known = spot.scope, [*spot.facts(spot.by), *step.conditions]
    if terms_in(fact) and isinstance(step, Cite):
        check = _tried(spot, fact, step.conditions)
        return check if check.verdict in (Verdict.REFUTED, Verdict.TESTED) else None
    if any(_is_algebra(scope.statement.unfold(each)) for each in (goal, fact)):
        check = scope.derive(fact, known)
        if check.verdict is not Verdict.TESTED:
            return replace(check, asked=fact)
    if step.models is None:
        return None
    assumed = scope.about([goal, *step.given], step.at)
    check = exercise_on_models(goal, step.given, step.models, assumed)
    if check.vacuous and check.models:  # perhaps nothing could break it, as with p ≤ 1
        trivial = replace(scope, patient=False).derive(fact, spot.facts(spot.by))
        return replace(trivial, asked=fact) if trivial.verdict is Verdict.PROVED else check
    return check


def _is_algebra(relation: Rel) -> bool:
    """Whether it has no quantity, or one that only multiplies both sides of such a relation."""
    quantities = quantities_in(relation)
    if len(quantities) != 1:
        return not quantities
    sides = [side / quantities[0] for side in relation.args]
    return all(side != 0 for side in sides) and not quantities_in(*sides)


def _known_defined(step: Step) -> bool:
    """A used statement's claim is defined under its hypotheses, unless a function is put in."""
    if not isinstance(step, Use):
        return False
    plain_kinds = (int, Fraction, sympy.Expr, UndefinedFunction, Term)
    return all(
        isinstance(value, plain_kinds) and not isinstance(value, sympy.Lambda)
        for value in step.at.values()
    )


def _borrowed(step: Step, checks: Sequence[Check]) -> tuple[Verdict, str]:
    """The best that a fact from elsewhere can be, and why."""
    if isinstance(step, Use):
        return Verdict.PROVED, ""
    if isinstance(step, Missing):
        return Verdict.GAP, "no argument is given"
    if proves_all(checks, step.facts):
        return Verdict.PROVED, "the kernel proves it, so nothing is taken on trust"
    if isinstance(step, Cite):
        return Verdict.CITED, f"taken on trust: {step.source}"
    return Verdict.TESTED, ""


def _defined_first(
    scope: ProofScope, claim: Sequence[Rel], facts: Sequence[Rel], checks: list[Check]
) -> list[Check]:
    """The kernel sees to definedness, but for a quantity's arguments, and names no bad point."""
    decided = all(check.verdict in (Verdict.PROVED, *FAILED) for check in checks)
    return [*scope.defined(quantities_in(*claim) if decided else claim, facts), *checks]


def _reason(checks: Sequence[Check], otherwise: str) -> str:
    for verdicts in (FAILED, (Verdict.UNKNOWN,)):
        for check in checks:
            if check.verdict in verdicts:
                needs = "" if check.role == "claim" else f"needs {plain(check.goal)}: "
                return needs + check.reason
    tried = [check for check in checks if check.verdict is Verdict.TESTED]
    loosest = max(tried, key=lambda check: (not check.models, check.tightest or 0), default=None)
    return "; ".join(filter(None, [otherwise, loosest.reason if loosest else ""]))
