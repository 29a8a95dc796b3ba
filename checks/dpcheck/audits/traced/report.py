"""From what tracing established, and what sampling did after it, to one result."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np
from msgspec.structs import asdict

from dpcheck.audits.frame import Stop
from dpcheck.audits.ledger import LedgerEntry
from dpcheck.audits.result import AuditResult, EventWitness
from dpcheck.audits.sampled.doubts import saw_nothing_amiss
from dpcheck.audits.sampled.engine import Audit
from dpcheck.audits.sampled.evidence import SavedClaim
from dpcheck.audits.sampled.histogram import binned
from dpcheck.audits.sampled.report import (
    INDEPENDENT,
    OBSERVED,
    AuditHeader,
    ended_early,
    other_leaks,
)
from dpcheck.audits.traced.engine import TracedAudit
from dpcheck.audits.traced.evidence import FORMAT, PROBED, TracedEvidence, saved_event
from dpcheck.audits.traced.judge.confirming import Refutation
from dpcheck.audits.traced.judge.events import TracedCase, exceeds, happens
from dpcheck.audits.traced.judge.projections import ProjectedLaw
from dpcheck.audits.traced.words import chance_words, describe, score_words
from dpcheck.core.evidence import Json, stamped
from dpcheck.core.verdict import Verdict
from dpcheck.core.words import counted, floored
from dpcheck.neighbours.base import Pair
from dpcheck.neighbours.data import show_data
from dpcheck.neighbours.encoding import encode_data
from dpcheck.targets.outputs import MAX_VALUES
from dpspec.privacy.notions import ConcentratedDP, GaussianDP

_DOCUMENTED = "The samplers in the ledger have the laws that they document, over the real numbers."
_ONLY_TRACED = (
    "Sampling checked nothing, so only those pairs were checked, and not the low bits of floats."
)
_ALL_SEEN = "The hooks saw all its randomness, and it treats their stand-ins as it treats floats."
_BY_ITS_LAW = "The verdict rests on that, and not on the counts."
_NO_NOISE = "No fresh noise reaches that number: it has none, or its seed is fixed."
_LINEAR = "The hooks saw all its randomness, and its output is linear in that."
_TOO_SLOW = "; its calls are too slow for a verdict in this time"
_UNCONFIRMED = " {runs} agreed with that, but confirming the violation itself would take {needed}."


@dataclass(frozen=True, kw_only=True)
class TracedFindings:
    """All that is kept of tracing. It travels between processes."""

    result: AuditResult | None = None
    """`refuted` or `gap`, if tracing found either."""
    bound: float = 0.0
    """That of a refutation."""
    passed: bool = False
    """Every law was read, some pair differed, none lost too much, and there was time to refute."""
    trusts: Sequence[str] = ()
    """What such a pass takes on trust."""
    too_large: bool = False
    """Whether the outputs that were probed are more than the sampler takes."""
    note: str = ""
    ledger: tuple[LedgerEntry, ...] = ()
    suspects: Sequence[Pair] = ()
    calls: int = 0
    seconds_left: float | None = None
    alpha: float = 0.0
    """What is left of the chance of a false alarm."""
    stop: Stop = field(default_factory=Stop)


def findings(header: AuditHeader, audit: TracedAudit, observed: bool, stop: Stop) -> TracedFindings:
    losses, budget = [loss for loss, _ in audit.read], audit.tracer.budget
    whole = not audit.obstacle and len(losses) == audit.pairs_tried and audit.could_refute
    return TracedFindings(
        result=traced_result(header, audit, observed),
        bound=audit.refutation.bound if audit.refutation else 0.0,
        passed=whole and any(losses) and not exceeds(max(losses), header.claim),
        trusts=trusted_by_a_pass(header, audit, observed),
        too_large=audit.reader.probes > 0.99 * MAX_VALUES,
        note=_what_was_traced(audit),
        ledger=audit.ledger.entries(),
        suspects=audit.suspects,
        calls=budget.calls,
        seconds_left=max(budget.seconds_left(), 0),
        alpha=audit.alpha,
        stop=stop,
    )


def _trusted(header: AuditHeader, observed: bool) -> list[str]:
    return [INDEPENDENT, _DOCUMENTED, *header.neighbours.trusts, *[OBSERVED] * observed]


def trusted_by_a_pass(header: AuditHeader, audit: TracedAudit, observed: bool) -> list[str]:
    return [*_trusted(header, observed), _LINEAR if audit.reader.probes else _ALL_SEEN]


def traced_result(header: AuditHeader, audit: TracedAudit, observed: bool) -> AuditResult | None:
    """`refuted` or `gap`, if tracing found either."""
    known = replace(
        header.unknown(""),
        method="traced",
        ledger=audit.ledger.entries(),
        calls=audit.tracer.budget.calls,
        pairs_tried=audit.pairs_tried,
        trusts=_trusted(header, observed),
    )
    if found := audit.refutation:
        pair = found.case.a.data, found.case.b.data
        evidence = _evidence(header, pair, found.case, observed)
        return replace(_refuted(known, header, found), evidence=evidence)
    if audit.ledger.overdrawn and (pair_ := audit.ledger.pair):
        return replace(
            known,
            verdict=Verdict.GAP,
            reason=f"{header.claims}, but {_overdrawn(audit)}",
            notes=(
                _inputs(pair_),
                "Its argument for privacy fails there. The claim may still hold.",
            ),
            evidence=_evidence(header, pair_, None, observed),
        )
    return None


def _overdrawn(audit: TracedAudit) -> str:
    move = max(audit.ledger.overdrawn, key=lambda move: sum(move.shifts or ()))
    place = move.drawn.place
    return (
        f"{PurePath(place.file).name}:{place.line} declares a sensitivity "
        f"of {move.drawn.declared:.6g} and is moved by {move.distance:.6g}, so the ledger adds up "
        f"to {audit.claim.symbol} = {audit.ledger.total:.5g}"
    )


def _inputs(pair: Pair) -> str:
    return f"A = {show_data(pair[0])}    B = {show_data(pair[1])}"


def _evidence(header: AuditHeader, pair: Pair, case: TracedCase | None, observed: bool) -> Json:
    saved = SavedClaim(
        claim={**header.claim.to_json()},
        confidence=header.confidence,
        observed=observed,
        a=encode_data(pair[0]),
        b=encode_data(pair[1]),
        neighbours=header.neighbours.to_json(),
    )
    if case and isinstance(case.a, ProjectedLaw):
        return stamped(PROBED, saved.to_json())
    event = saved_event(case.event) if case else None
    return stamped(FORMAT, TracedEvidence(**asdict(saved), event=event).to_json())


def _refuted(known: AuditResult, header: AuditHeader, found: Refutation) -> AuditResult:
    claim, case, prediction = header.claim, found.case, found.prediction
    a, b = case.a.data, case.b.data
    shapes = {path.shape for law in (case.a, case.b) for path in law.paths}
    words = describe(case.event, len(shapes) > 1)
    witness = EventWitness(a=a, b=b, event=words, bound=found.bound, **vars(found.counts))
    runs = counted(found.counts.runs_a + found.counts.runs_b, "plain run")
    loss = floored(prediction.bound, claim.value)
    basis = f"Each of the {runs} went as predicted." if found.confirmed else _BY_ITS_LAW
    notes = [
        f"By its law, the chances are {chance_words(prediction.log_p)} and "
        f"{chance_words(prediction.log_q)}, so {claim.symbol} ≥ {loss}. {basis}",
        _NO_NOISE * (isinstance(case.a, ProjectedLaw) and not case.a.direction.any()),
        header.neighbours.difference(a, b),
        header.neighbours.caveat(a, b),
    ]
    needed = prediction.calls_needed()
    assumed = (_LINEAR if isinstance(case.a, ProjectedLaw) else _ALL_SEEN) + _UNCONFIRMED.format(
        runs=runs, needed=f"{needed:,} calls" if needed < 10**9 else "over a billion calls"
    )
    result = replace(
        known,
        verdict=Verdict.REFUTED,
        reason=f"{header.claims}, but {claim.symbol} ≥ {floored(found.bound, claim.value)}",
        epsilon_lower_bound=found.epsilon,
        rho_lower_bound=found.bound if isinstance(claim, ConcentratedDP) else None,
        mu_lower_bound=found.bound if isinstance(claim, GaussianDP) else None,
        witness=witness,
        notes=tuple(filter(None, notes)),
        trusts=[*known.trusts, *[assumed] * (not found.confirmed)],
    )
    return replace(result, histogram=_histogram(found, result, words))


def _histogram(found: Refutation, result: AuditResult, words: str) -> Json:
    event = found.case.event
    shape, limit = event[0].shape, next(iter(event[0].limits), None)
    lead = float(next(iter(limit.weights.values()), 1)) if limit else 1
    inside = [np.array([happens(event, x) for x in side], bool) for side in found.outputs]
    values = [
        np.array([limit.score(x.numbers) / lead if x.shape == shape else math.nan for x in side])
        if limit
        else hits.astype(float)
        for side, hits in zip(found.outputs, inside, strict=True)
    ]
    axis = score_words(limit) if limit else "whether the event happened"
    return binned(result, words, axis, values, inside, {})


def with_sampling(
    header: AuditHeader, traced: TracedFindings, sampling: Audit, sampled: AuditResult, stop: str
) -> AuditResult:
    """Of two refutations, the one with the higher bound. A gap comes after either."""
    found, plain = traced.result, sampling.judge.leak()
    if found and traced.bound and not (plain and plain.bound > traced.bound):
        notes = (*found.notes, *other_leaks(sampling), *ended_early(stop))
        return replace(found, calls=sampled.calls, float_leak=sampled.float_leak, notes=notes)
    if found and sampled.verdict is not Verdict.REFUTED:
        return replace(found, calls=sampled.calls, notes=(*found.notes, *ended_early(stop)))
    result = replace(sampled, ledger=traced.ledger, notes=(*sampled.notes, traced.note))
    if not (traced.passed and result.vacuous and saw_nothing_amiss(header.name, sampling)):
        return result
    return _passed(header, traced, result)


def without_sampling(header: AuditHeader, traced: TracedFindings) -> AuditResult:
    result = header.unknown(f"the output of {header.name} is too large to sample")
    result = replace(result, calls=traced.calls, ledger=traced.ledger, notes=(traced.note,))
    return traced.result or (_passed(header, traced, result) if traced.passed else result)


def _passed(header: AuditHeader, traced: TracedFindings, result: AuditResult) -> AuditResult:
    return replace(
        result,
        verdict=Verdict.TESTED,
        vacuous=False,
        method="traced",
        reason=f"{header.claims}; no violation in {result.calls:,} calls",
        notes=(*result.notes, _ONLY_TRACED),
        trusts=[*traced.trusts],
    )


def _what_was_traced(audit: TracedAudit) -> str:
    if found := audit.refutation:
        least = floored(found.prediction.bound, audit.claim.value)
        inputs = _inputs((found.case.a.data, found.case.b.data))
        return f"traced: by its law, {audit.claim.symbol} ≥ {least} at {inputs}"
    if audit.ledger.overdrawn and audit.ledger.pair:
        return f"traced: at {_inputs(audit.ledger.pair)}, {_overdrawn(audit)}"
    if not audit.read:
        how = "could not be read" if audit.guessed is None else "could only be guessed"
        how = "was read only in part" if audit.read_in_part else how
        return f"traced: its law {how}, as {audit.obstacle or 'the budget ran out'}"
    how = "probed" if audit.reader.probes else "read exactly"
    loss, pair = max(audit.read, key=lambda each: round(each[0], 7))
    return (
        f"traced: the law was {how} on {len(audit.read):,} of "
        f"{counted(audit.pairs_tried, 'pair')} tried; the largest loss found is "
        f"{audit.claim.symbol} = {loss:.5g}, at {_inputs(pair)}"
    ) + _TOO_SLOW * (not audit.could_refute)
