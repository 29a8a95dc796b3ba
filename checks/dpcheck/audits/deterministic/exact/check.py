"""Search for neighbours whose laws break a claim, and say what was found."""

from __future__ import annotations

import inspect
import math
from dataclasses import dataclass, replace
from fractions import Fraction

from dpcheck.audits.deterministic.exact.evidence import FORMAT, ExactEvidence
from dpcheck.audits.deterministic.exact.judge import LossFinding, LossJudge
from dpcheck.audits.deterministic.exact.result import ExactResult, ExactWitness
from dpcheck.audits.deterministic.judge.findings import Severity
from dpcheck.audits.deterministic.judge.record import PairRecord
from dpcheck.audits.deterministic.search import search_pairs
from dpcheck.audits.frame import Options, Stop
from dpcheck.core.errors import InputError
from dpcheck.core.evidence import Json, stamped
from dpcheck.core.verdict import Verdict
from dpcheck.core.words import floored
from dpcheck.neighbours import Neighbours, Pair, encode_data, show_data
from dpcheck.targets.guard import Guarded
from dpspec.exact import exact_text
from dpspec.mechanisms.mechanism import ReferenceMechanism
from dpspec.privacy.finite import paired, telling_event

_SHOWN_OUTPUTS = 8
_GIVEN = "The given pairs are all the neighbours that matter."
_LISTED = "dpcheck listed every pair of the domain; no certificate backs that."


@dataclass(frozen=True)
class ExactAudit:
    neighbours: Neighbours
    epsilon: Fraction
    delta: Fraction
    options: Options
    only: Pair | None = None
    """A saved pair, to be judged in place of a search."""

    def unknown(self, reason: str) -> ExactResult:
        claim = {"epsilon": float(self.epsilon), "delta": float(self.delta)}
        return ExactResult(
            verdict=Verdict.UNKNOWN, reason=reason, claim=claim, seed=self.options.seed
        )

    def work(self, target: Guarded, stop: Stop) -> ExactResult:
        law = _law_of(target)
        judge = LossJudge(law, self.epsilon, self.delta)
        record = search_pairs(
            judge, law, self.neighbours, self.options, stop, to_the_end=True, only=self.only
        )
        doubt = stop.reason or record.doubt
        result = replace(self.unknown(doubt), calls=judge.calls, pairs_tried=record.pairs)
        delta = f", δ = {exact_text(self.delta)}" if self.delta else ""
        claims = (
            f"{law.name} claims ε = {exact_text(self.epsilon)}{delta} ({self.neighbours.words})"
        )
        if record.witness and (self.options.strict or record.witness.level is Severity.VIOLATION):
            result = replace(result, trusts=[*_trusts(judge), *self.neighbours.trusts])
            return self._refutation(result, claims, record, record.witness)
        if doubt or record.worst is None:
            return result
        return self._pass(result, claims, record, record.worst, judge)

    def _refutation(
        self, result: ExactResult, claims: str, record: PairRecord[LossFinding], loss: LossFinding
    ) -> ExactResult:
        witness = self._witness(loss)
        notes = [
            say(loss.a, loss.b) for say in (self.neighbours.difference, self.neighbours.caveat)
        ]
        bound = witness.bound
        if record.exhausted and record.pairs > 1:
            other = " This one has the largest δ, and another needs the largest ε."
            notes.append(record.tried + other if record.score > bound else record.tried)
            bound = max(bound, record.score)
        needed = "no ε holds" if bound == math.inf else f"ε ≥ {floored(bound, float(self.epsilon))}"
        excess = float(loss.size)
        return replace(
            result,
            verdict=Verdict.REFUTED,
            reason=f"{claims}, but {needed}; at the claimed ε, δ = {excess:.10g}",
            witness=witness,
            epsilon_lower_bound=bound,
            exact_delta=excess,
            rounding=loss.level is Severity.ROUNDING,
            notes=tuple(filter(None, notes)),
            evidence=self._evidence(witness),
        )

    def _pass(
        self,
        result: ExactResult,
        claims: str,
        record: PairRecord[LossFinding],
        worst: LossFinding,
        judge: LossJudge,
    ) -> ExactResult:
        rounding = worst.level is Severity.ROUNDING
        notes = [record.tried]
        if rounding:
            notes.append("The claim is exceeded by no more than rounding; --strict refutes it.")
        elif record.exhausted and not judge.exact:
            notes.append("Some probabilities do not sum to exactly 1, so this is no proof.")
        proved = judge.proves(record)
        trusts = _trusts(judge)
        if proved:
            trusts.append(_GIVEN if self.neighbours.on_trust else _LISTED)
        if vacuous := len(judge.possible) == 1 and not record.replayed:
            (only,) = judge.possible
            notes.append(f"Its only output is {show_data(only)}, so the check is vacuous.")
        found = (
            f"needs ε = {record.score:.10g}, and has δ = {float(worst.size):.10g} at the claimed ε"
        )
        return replace(
            result,
            verdict=Verdict.PROVED if proved else Verdict.TESTED,
            reason=f"{claims}; the worst pair{'' if record.exhausted else ' seen'} {found}",
            closest=self._witness(worst) if worst.score else None,
            epsilon_lower_bound=min(record.score, float(self.epsilon)),
            exact_delta=float(worst.size),
            rounding=rounding,
            trusts=trusts,
            vacuous=vacuous,
            notes=tuple(notes),
        )

    def _witness(self, loss: LossFinding) -> ExactWitness:
        event = telling_event(paired(*(law.chances for law in loss.laws)), self.delta)
        shown = [show_data(output) for output in event.outputs[:_SHOWN_OUTPUTS]]
        if hidden := len(event.outputs) - len(shown):
            shown.append(f"{hidden:,} more")
        return ExactWitness(
            a=loss.a,
            b=loss.b,
            event=f"output = {shown[0]}"
            if len(shown) == 1
            else f"output in {{{', '.join(shown)}}}",
            chance_a=event.p,
            chance_b=event.q,
            bound=event.epsilon(self.delta),
        )

    def _evidence(self, witness: ExactWitness) -> Json:
        saved = ExactEvidence(
            epsilon=exact_text(self.epsilon),
            delta=exact_text(self.delta),
            strict=self.options.strict,
            neighbours=self.neighbours.to_json(),
            a=encode_data(witness.a),
            b=encode_data(witness.b),
            event=witness.lines()[-1],
        )
        return stamped(FORMAT, saved.to_json())


def _trusts(judge: LossJudge) -> list[str]:
    name = judge.law.name
    trusts = [
        f"The mechanism draws from the law that {name} states; no sampler was run.",
        f"{name} always states the same law for an input; each was asked for twice.",
    ]
    if judge.floats:
        trusts.append("A probability given as a float stands for its shortest decimal.")
    return trusts


def _law_of(target: Guarded) -> Guarded:
    """The function that gives the law. A reference mechanism carries its own."""
    if isinstance(target.function, ReferenceMechanism):
        if target.function.law is None:
            raise InputError(f"{target.name} has no finite law; audit it without --exact")
        return Guarded(target.watch, target.name, target.function.law)
    try:
        inspect.signature(target.function).bind(None)
    except TypeError:
        raise InputError(
            f"with --exact, {target.name} must take only data and return {{output: probability}}"
        ) from None
    except ValueError:
        pass  # a function written in C may have no signature
    return target
