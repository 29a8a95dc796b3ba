"""Run a traced witness against a mechanism again. Its laws are read afresh, never from the file."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dpcheck.audits.frame import Stop
from dpcheck.audits.result import AuditResult
from dpcheck.audits.sampled.evidence import SavedClaim
from dpcheck.audits.sampled.replay import replayed
from dpcheck.audits.sampled.report import AuditHeader
from dpcheck.audits.traced.engine import TracedAudit
from dpcheck.audits.traced.evidence import PROBED, TracedEvidence, read_event
from dpcheck.audits.traced.judge import ledger
from dpcheck.audits.traced.judge.events import TracedCase, TracedEvent, exceeds, implied, left_open
from dpcheck.audits.traced.judge.outputs import Unfollowed
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.audits.traced.reading import Laws
from dpcheck.audits.traced.report import traced_result, trusted_by_a_pass
from dpcheck.audits.traced.search.guessing import guess_laws
from dpcheck.audits.traced.waste import Amount
from dpcheck.core.budget import Budget, Exhausted
from dpcheck.core.schemas import parse
from dpcheck.core.verdict import Verdict
from dpcheck.neighbours.base import Pair
from dpcheck.targets.guard import Guarded
from dpcheck.targets.loading import Target

_CALLS, _PILOTS = 400_000, 40
_Again = Callable[[TracedAudit, Pair], str]
"""It tells why the witness can be neither refuted nor passed, if so."""


def replay(
    evidence: Mapping[str, object], target: Target | None, seed: int | None = None
) -> AuditResult:
    saved = parse(evidence, SavedClaim if evidence["format"] == PROBED else TracedEvidence)
    neighbours, pair = saved.pair()
    again: _Again = _probe_again
    if isinstance(saved, TracedEvidence):
        again = _ledger_again
        if saved.event is not None:
            again = partial(_again, event=read_event(saved.event), observed=saved.observed)
    work = partial(_work, pair, again)
    return replayed(work, target, saved.guarantee(), neighbours, saved.confidence, seed)


def _work(
    pair: Pair,
    again: _Again,
    header: AuditHeader,
    seconds: float,
    guarded: Guarded,
    stop: Stop,
) -> AuditResult:
    tracer = Tracer(guarded, None, header.seed, budget := Budget(_CALLS, seconds))
    audit = TracedAudit(
        tracer,
        header.neighbours,
        header.claim,
        1 - header.confidence,
        eager=True,
        in_vain=Amount(1, 1),
    )
    doubt = "the time ran out"
    with stop.catching(lambda: budget.calls, "call"), suppress(Exhausted):
        tracer.call(pair[0], None)
        with tracer.hooking():
            doubt = again(audit, pair)
    if found := traced_result(header, audit, observed=False):
        return found
    known = replace(header.unknown(doubt), calls=budget.calls, method="traced")
    if doubt:
        return known
    return replace(
        known,
        verdict=Verdict.TESTED,
        reason=f"{header.claims}, and this witness no longer tells against it",
        notes=("Only the saved witness was tried; run the audit for a new search.",),
        trusts=trusted_by_a_pass(header, audit, observed=False),
    )


def _ledger_again(audit: TracedAudit, pair: Pair) -> str:
    audit.ledger = ledger.of_replay(audit.tracer, audit.claim, pair, watch=True)
    return "" if audit.ledger.pair else "the runs on the two inputs can no longer be compared"


def _probe_again(audit: TracedAudit, pair: Pair) -> str:
    try:
        return _any_event(audit, audit.reader.laws(pair))
    except Unfollowed as why:
        return _unreadable(audit, why)


def _any_event(audit: TracedAudit, laws: Laws, cleared: bool = False) -> str:
    """`cleared` if these laws show that the saved event is within the claim."""
    if found := audit.weigh(laws):
        return _judged(audit, found.case)
    if audit.read or cleared:
        return ""
    why = audit.obstacle or laws[0].doubt or laws[1].doubt
    return f"it cannot be judged, as {why}; run the audit again"


def _unreadable(audit: TracedAudit, why: Unfollowed) -> str:
    if audit.tracer.raised and not audit.tracer.log:
        return f"it raised {audit.tracer.raised}"
    return f"its law can no longer be read, as {why}; run the audit again"


def _judged(audit: TracedAudit, case: TracedCase) -> str:
    if audit.judge(case):
        return ""
    return f"the violation could not be confirmed, as {audit.obstacle or 'it takes too many calls'}"


def _guess(tracer: Tracer, pair: Pair, event: TracedEvent) -> Laws | None:
    """If it has all the numbers that the event speaks of."""
    with suppress(Unfollowed):
        a, b = guess_laws(tracer, pair, _PILOTS)
        if all(
            limit.weights.keys() <= path.numbers.keys()
            for path in (*a.paths, *b.paths)
            for region in event
            if region.shape == path.shape
            for limit in region.limits
        ):
            return a, b
    return None


def _again(audit: TracedAudit, pair: Pair, event: TracedEvent, observed: bool) -> str:
    """The saved event, and then any other: a leak may only have moved within the output."""
    try:
        a, b = audit.reader.read(pair)
    except Unfollowed as why:
        if not (guess := _guess(audit.tracer, pair, event)):
            return _unreadable(audit, why)
        a, b = guess
    if audit.tracer.raised:
        return f"it raised {audit.tracer.raised}"
    if observed and not {x.shape for x in a.paths} & {region.shape for region in event}:
        return "the witness is about what `observe` picked; give a TARGET that returns just that"
    log_p, log_q = (case := TracedCase(a, b, event)).log_chances()
    if not exceeds(implied(audit.claim, log_p, log_q), audit.claim):
        return _any_event(audit, (a, b), log_p > -math.inf and not left_open(a, b))
    doubt = _judged(audit, case)
    if doubt and not audit.obstacle and (likelier := audit.weigh((a, b))):
        return _judged(audit, likelier.case)
    return doubt
