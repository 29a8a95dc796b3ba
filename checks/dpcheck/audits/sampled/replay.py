"""Run a saved witness against a mechanism again. Only fresh runs count, never the stored ones."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from dpcheck.audits.frame import Stop, rerun
from dpcheck.audits.result import AuditResult
from dpcheck.audits.sampled.engine import Audit, Saved
from dpcheck.audits.sampled.evidence import MOST_CALLS, MechanismEvidence
from dpcheck.audits.sampled.judge.chunks import GuardedMechanism
from dpcheck.audits.sampled.judge.confidence import Counts, lower_bound
from dpcheck.audits.sampled.judge.counting import EventCase
from dpcheck.audits.sampled.judge.events import event_from_json
from dpcheck.audits.sampled.judge.sampling import Sampler
from dpcheck.audits.sampled.judge.tables import code
from dpcheck.audits.sampled.report import INDEPENDENT, AuditHeader, report
from dpcheck.audits.sampled.search.goal import Goal
from dpcheck.core.budget import Budget, Exhausted
from dpcheck.core.errors import DamagedEvidence
from dpcheck.core.parameters import duration
from dpcheck.core.schemas import parse
from dpcheck.core.verdict import Verdict
from dpcheck.neighbours import Neighbours, Pairs
from dpcheck.targets.guard import Guarded
from dpcheck.targets.loading import Target, target_name
from dpspec.privacy.notions import Guarantee

SECONDS = "DPCHECK_REPLAY_SECONDS"
_SAVED_SHARE = 0.9
"""Of the chance of a false alarm. The rest is for a search, if the event tells nothing."""
_SEARCH_CALLS, _SEARCH_TIMES = 3000, 5
"""That search makes so many calls, or so many times those for the saved event."""


@dataclass(frozen=True)
class StoredWitness:
    """The content of a witness file."""

    claim: Guarantee
    confidence: float
    neighbours: Neighbours
    case: EventCase
    counts: Counts
    observed: bool
    labels: dict[float, str]

    @classmethod
    def read(cls, evidence: Mapping[str, object]) -> StoredWitness:
        saved: MechanismEvidence = parse(evidence, MechanismEvidence)
        claim, counts, confidence = saved.guarantee(), saved.counts, saved.confidence
        if not _are_counts(counts):
            raise DamagedEvidence("its counts are not possible")
        if lower_bound(claim, counts, min(0.5, max(1 - confidence, 1e-16) * 2)) <= claim.value:
            raise DamagedEvidence("its own counts do not refute its claim")
        neighbours, (a, b) = saved.pair()
        case = EventCase(a, b, event_from_json(saved.event), float_bits=saved.float_bits)
        labels = {code(words): words for words in saved.labels}
        return cls(claim, confidence, neighbours, case, counts, saved.observed, labels)

    def saved(self, claim: Guarantee, alpha: float) -> Saved:
        """The case, with ample calls to refute `claim` again if nothing has changed."""
        runs = self.counts.runs_a + self.counts.runs_b
        goal = Goal(claim, alpha / 100, runs)
        calls = max(4 * (goal.calls_to_refute(self.counts, 100) or runs), min(2 * runs, 1000))
        share = replace(goal, calls=calls).share_of_a(self.counts)
        return Saved(replace(self.case, share_of_a=share), calls)


def _are_counts(counts: Counts) -> bool:
    sides = (counts.hits_a, counts.runs_a), (counts.hits_b, counts.runs_b)
    return all(0 <= hits <= runs and 0 < runs <= MOST_CALLS for hits, runs in sides)


def replay(
    evidence: Mapping[str, object], target: Target | None, seed: int | None = None
) -> AuditResult:
    stored = StoredWitness.read(evidence)
    work = partial(_work, stored)
    return replayed(work, target, stored.claim, stored.neighbours, stored.confidence, seed)


def replayed(
    work: Callable[[AuditHeader, float, Guarded, Stop], AuditResult],
    target: Target | None,
    claim: Guarantee,
    neighbours: Neighbours,
    confidence: float,
    seed: int | None,
) -> AuditResult:
    """Run `work`, which is told the seconds that it has."""
    seconds = duration(SECONDS, os.environ.get(SECONDS, 60))
    # A file cannot talk the replay into a verdict that is little better than a guess.
    confidence = min(max(confidence, 0.95), 1 - 1e-15)
    seed = secrets.randbits(48) if seed is None else seed
    header = AuditHeader(target_name(target or ""), claim, neighbours, confidence, seed)
    return rerun(partial(work, header, seconds), target, header.unknown, "a mechanism")


def _work(
    stored: StoredWitness, header: AuditHeader, seconds: float, guarded: Guarded, stop: Stop
) -> AuditResult:
    alpha = 1 - header.confidence
    saved = stored.saved(stored.claim, alpha)
    sampler = Sampler(GuardedMechanism(guarded, None), header.seed, Budget(seconds=seconds))
    sampler.labels |= stored.labels
    run = Audit(sampler, stored.neighbours, stored.claim, alpha, real_numbers=False, eager=True)
    with stop.catching(lambda: sampler.budget.calls, "call"):
        try:
            run.confirm(saved, _SAVED_SHARE)
        except Exhausted:
            stop.reason = f"stopped after {sampler.budget.calls:,} calls"
    result = report(header, run, stop.reason)
    if (
        result.verdict is Verdict.REFUTED
        or stop.reason
        or sampler.raised >= 0.99 * sampler.budget.calls
    ):
        return result
    result = _not_repeated(header, stored, run, saved, result)
    if result.verdict is Verdict.TESTED and not run.judge.judgements[0].telling:
        return _moved(header, run, saved, stop) or result
    return result


def _moved(header: AuditHeader, first: Audit, saved: Saved, stop: Stop) -> AuditResult | None:
    """The event never happens now, or always. The leak may be mended, or only have moved."""
    case, before = saved.case, first.sampler
    calls = max(_SEARCH_CALLS, _SEARCH_TIMES * saved.calls)
    budget = Budget(calls, before.budget.seconds_left())
    sampler, pair = Sampler(before.mechanism, header.seed + 1, budget), Pairs((case.a, case.b))
    run = Audit(sampler, pair, header.claim, first.judge.alpha, not case.float_bits, eager=True)
    with stop.catching(lambda: budget.calls, "call"):
        run.run()
    result = report(header, run, stop.reason)
    if result.verdict is Verdict.TESTED or result.vacuous:
        return None
    return replace(result, calls=before.budget.calls + budget.calls)


def _not_repeated(
    header: AuditHeader, stored: StoredWitness, run: Audit, saved: Saved, result: AuditResult
) -> AuditResult:
    (judgement,) = run.judge.judgements
    doubt = judgement.flaw
    if judgement.calls and judgement.raised >= 0.99 * judgement.calls:
        return result
    if stored.observed and not judgement.seen:
        doubt = "the witness is about what `observe` picked; give a TARGET that returns just that"
    elif judgement.calls < 0.5 * saved.calls and not doubt:
        doubt = f"only {judgement.calls:,} of {saved.calls:,} calls were made in time ({SECONDS})"
    if doubt:
        return replace(result, verdict=Verdict.UNKNOWN, reason=doubt, notes=())
    return replace(
        result,
        verdict=Verdict.TESTED,
        vacuous=False,  # an event that never happens is what a mended mechanism may well show
        reason=f"{header.claims}, and this witness no longer refutes it",
        trusts=[INDEPENDENT],
        detectable=(),
        notes=("Only the saved pair and event were tried; run the audit for a new search.",),
    )
