"""The ways into the search."""

from __future__ import annotations

import time
from contextlib import suppress
from itertools import chain

from dpcheck.proof.judge import Proposal
from dpcheck.proof.kernel.expr import Claim, bits
from dpcheck.proof.kernel.points import is_true_constant
from dpcheck.proof.kernel.rules import Sequent
from dpcheck.proof.kernel.translate import obligations
from dpcheck.proof.kernel.work import OutOfSteps, budget
from dpcheck.proof.search.attempts import Attempt
from dpcheck.proof.search.guide import Guide
from dpcheck.proof.search.indexed.proposing import IndexedAttempt, RelaxingAttempt
from dpcheck.proof.search.moves import Tools
from dpcheck.proof.search.proofs import FALSE, Proof, by, each, within
from dpcheck.proof.search.quick import Quick
from dpcheck.proof.search.tactics import ProofSearch
from dpspec.balls import precision

_QUICK_STEPS = 200_000


def propose(claim: Claim, steps: int, deadline: float, *, plain: bool = True) -> Proposal:
    """If `plain`, a proof of a claim about real numbers has the real kernel's steps alone."""
    kind = IndexedAttempt if claim.is_indexed else Attempt if plain else RelaxingAttempt
    attempt = kind(claim, steps)
    work = budget(steps, deadline - time.monotonic())
    try:
        with precision(sample_bits(claim)), suppress(OutOfSteps), work:
            attempt.run()
    except RecursionError:
        return Proposal(reason="it is nested too deeply to work with")
    if attempt.found is not None:
        return Proposal(attempt.found)
    if not attempt.obstacle and time.monotonic() > deadline:
        return Proposal(reason="the time ran out before it was decided")
    return attempt.undecided()


def steps_for(claim: Claim, steps: int) -> Proof | None:
    """A proof alone, even if no point meets the assumptions. With no steps, only a quick one."""
    tools = Tools(Guide(), Quick())

    def solve(sequent: Sequent) -> Proof | None:
        quick = tools.quick(sequent) or by(sequent, ("lemma", FALSE), tools.quick)
        return quick or (ProofSearch(sequent, tools).run(steps) if steps else None)

    def attempt() -> Proof | None:
        return [] if is_true_constant(claim) else each(chain(*obligations(claim)), solve)

    with precision(sample_bits(claim)):
        return within(2 * steps + _QUICK_STEPS, attempt)


def sample_bits(claim: Claim) -> int:
    """Enough precision to tell the claim's own numbers apart."""
    parts = (part for relation in claim.goals + claim.assumptions for part in relation.walk())
    return min(250 + 2 * max(max(bits(part.value) for part in parts) - 50, 0), 5000)
