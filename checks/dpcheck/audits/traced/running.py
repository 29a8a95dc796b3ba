"""Trace a mechanism within a budget, in whichever process makes its calls."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from dpcheck.audits.frame import Stop
from dpcheck.audits.sampled.judge.chunks import Observe
from dpcheck.audits.sampled.report import AuditHeader
from dpcheck.audits.traced.engine import TracedAudit
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.audits.traced.report import TracedFindings, findings
from dpcheck.core.budget import Budget, Exhausted
from dpcheck.neighbours.base import Pair
from dpcheck.targets.guard import Guarded


@dataclass(frozen=True, kw_only=True)
class Tracing:
    header: AuditHeader
    alpha: float
    eager: bool
    calls: int | None
    seconds: float | None
    loading_counts: bool
    """Whether the first call, which may import a library, takes up to half of the seconds."""
    suspects: Sequence[Pair]

    def run(self, guarded: Guarded, observe: Observe | None) -> TracedFindings:
        header, seconds, stop = self.header, self.seconds or math.inf, Stop()
        budget = Budget(self.calls, seconds if self.loading_counts else None)
        tracer = Tracer(guarded, observe, header.seed, budget)
        audit = TracedAudit(tracer, header.neighbours, header.claim, self.alpha, self.eager)
        with stop.catching(lambda: budget.calls, "call"), suppress(Exhausted):
            first, _ = next(audit.operators.candidates())
            tracer.call(first, None)  # the library has to be there when the hooks go in
            budget.restart(min(max(budget.seconds_left(), seconds / 2), seconds))
            audit.run(self.suspects)
            if audit.refutation:
                tracer.mechanism.check_size(first, budget)
        return findings(header, audit, observe is not None, stop)
