"""Take a list of pairs down to one pair and its event."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress

import numpy as np

from dpcheck.audits.sampled.judge.sampling import Sampler
from dpcheck.audits.sampled.search import pacing
from dpcheck.audits.sampled.search.leads import Lead, Leads
from dpcheck.audits.sampled.search.race import race
from dpcheck.audits.sampled.search.runs import Trial, inputs_of
from dpcheck.audits.sampled.search.stretching import carried, is_faint, race_stretched
from dpcheck.core.budget import Exhausted
from dpcheck.neighbours import Pair
from dpcheck.neighbours.vectors import Vectors


def rounds(
    leads: Leads, pairs: Iterable[Pair], eager: bool, vectors: Vectors | None
) -> Generator[Lead, None, None]:
    """Race the pairs within the sampler's allowance, and yield the leader after each round.

    An `eager` search begins with small rounds, in case the violation is blatant. Pairs of
    `vectors` that make the same move tend to leak alike, so after a short look one stays.
    """
    store, sampler, field = leads.store, leads.store.sampler, [*map(Trial.of, pairs)]
    try:
        store.focus(field[:1], min(pacing.FEWEST_RUNS, sampler.budget.calls_left() // 2))
        _find_pace(sampler, field[0].pair)
        if vectors:
            field, moves = _spread_out(field)
            if store.affordable(field, pacing.SHORT_LOOK) < 2 * pacing.FEWEST_RUNS:
                field, vectors = field[: max(moves, sampler.left() // 120)], None
        field = _heats(leads, field[: max(1, sampler.left() // (3 * pacing.FEWEST_RUNS))])
        if eager or sampler.budget.timed:
            parts = pacing.SHORT_LOOK if vectors else len(_sizes(len(field)))
            yield from _early_looks(leads, field, parts, eager)
        if vectors and len(field) > 6:
            store.focus(field, store.affordable(field, pacing.SHORT_LOOK))
            with sampler.budget.allowance(0.25):
                ranked = leads.learn(field, quick=True)
            yield ranked[0]
            field = _one_of_each(field, ranked)
            if is_faint(leads, ranked[0]) and (won := race_stretched(leads, vectors, field)):
                far, near = won
                if lead := carried(leads, far, near):
                    yield lead
                    return
                field, leads.least_scale = [near], far.finding.effect / 2
        yield from _halving(leads, field)
    except Exhausted:
        if leads.plain is None and store.runs(field[0]):
            yield leads.learn(field[:1], quick=True)[0]


def _halving(leads: Leads, field: list[Trial]) -> Iterator[Lead]:
    def rank(trials: list[Trial], runs: int) -> list[Trial]:
        return [lead.trial for lead in leads.learn(trials, quick=False, last=len(trials) <= 2)]

    for _ in race(leads.store, field, _sizes(len(field)), rank):
        assert leads.plain
        yield leads.plain


def _sizes(count: int) -> list[int]:
    """How many pairs take part in each round."""
    sizes = [count]
    while sizes[-1] > 2:
        sizes.append(-(-sizes[-1] // 3) if sizes[-1] > 8 else -(-sizes[-1] // 2))
    return sizes


def _find_pace(sampler: Sampler, pair: Pair) -> None:
    """Grow the batches until they take real time, since small ones understate the pace."""
    runs = 4 * pacing.FEWEST_RUNS
    while sampler.budget.timed and sampler.batches(*pair) and runs * 40 < sampler.left():
        if runs > 4 * sampler.chunk_runs(batched=True):
            break
        sampler.draw([(pair[0], runs)])
        runs *= 4


def _heats(leads: Leads, field: list[Trial]) -> list[Trial]:
    """As many pairs as fit in memory. Where outputs are large, they qualify a few at a time."""
    sampler = leads.store.sampler
    room = max(1, int(pacing.MAX_CELLS / pacing.SCREENING_RUNS / max(sampler.cells, 1)) // 2)
    if len(inputs_of(field)) <= 2 * room:
        return field
    seen: list[Lead] = []
    with sampler.budget.allowance(pacing.HEATS), suppress(Exhausted):
        for start in range(0, len(field), room):
            heat = field[start : start + room]
            leads.store.focus(heat, pacing.SCREENING_RUNS)
            seen += leads.learn(heat, quick=True)
            if any(lead.finding.p == 1 and not lead.finding.q for lead in seen):
                break
    seen.sort(key=lambda lead: -lead.finding.merit)
    leads.plain = seen[0] if seen else leads.plain
    return [lead.trial for lead in seen][:room] or field[:room]


def _early_looks(leads: Leads, field: list[Trial], parts: int, eager: bool) -> Iterator[Lead]:
    """Without `eager`, they only measure how long drawing and learning take."""
    runs = pacing.FIRST_RUNS
    while runs * 4 < leads.store.affordable(field, parts):
        leads.store.focus(field, runs)
        yield leads.learn(field if eager else field[:1], len(field) > 2, calls=32 * runs)[0]
        runs *= pacing.EARLY_GROWTH


def _move(trial: Trial) -> bytes:
    """The same for pairs that make the same move, or its reverse, from different places."""
    move = np.asarray(trial.b.data - trial.a.data, float).round(6)
    return bytes((move * np.sign(move[abs(move).argmax()]) + 0.0).tobytes())


def _spread_out(field: list[Trial]) -> tuple[list[Trial], int]:
    """The first pair of each move before any second one, and the number of moves."""
    seen: Counter[bytes] = Counter()
    turns = {}
    for trial in field:
        turns[trial] = seen[move := _move(trial)]
        seen[move] += 1
    return sorted(field, key=turns.__getitem__), len(seen)


def _one_of_each(field: list[Trial], ranked: list[Lead]) -> list[Trial]:
    """The first pair of each move, whose inputs others share, and any that clearly beats it."""
    firsts: dict[bytes, Trial] = {}
    for trial in field:
        firsts.setdefault(_move(trial), trial)
    findings = {lead.trial: lead.finding for lead in ranked}
    rivals = [
        trial
        for trial, own in findings.items()
        if (first := findings.get(firsts[_move(trial)]))
        and own.merit > 1.05 * abs(first.merit)
        and own.effect > 2 * own.error
    ]
    return [*firsts.values(), *rivals[: 2 + len(firsts) // 4]]
