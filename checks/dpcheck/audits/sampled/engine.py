"""One audit from start to end: search for a pair and an event, and have them judged."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from dpcheck.audits.sampled.judge.counting import Channel, EventCase
from dpcheck.audits.sampled.judge.masks import ENOUGH_RUNS
from dpcheck.audits.sampled.judge.sampling import Sampler
from dpcheck.audits.sampled.judge.verdicts import Judge
from dpcheck.audits.sampled.search import pacing
from dpcheck.audits.sampled.search.datasets.screening import Screen
from dpcheck.audits.sampled.search.datasets.shrinking import shrunk
from dpcheck.audits.sampled.search.datasets.waves import shortlist
from dpcheck.audits.sampled.search.drift import Drift, screen_drift
from dpcheck.audits.sampled.search.goal import Goal
from dpcheck.audits.sampled.search.leads import Lead, Leads
from dpcheck.audits.sampled.search.rounds import rounds
from dpcheck.audits.sampled.search.runs import RunStore, Trial
from dpcheck.audits.sampled.search.steering import steered, steering_share
from dpcheck.core.budget import Exhausted
from dpcheck.neighbours import Neighbours, Pair
from dpcheck.neighbours.base import distinct
from dpcheck.neighbours.search import DatasetOperators, VectorOperators, operators_for
from dpcheck.neighbours.vectors import Vectors
from dpspec.privacy.notions import Guarantee


@dataclass(frozen=True)
class Saved:
    """A witness from an earlier run, with the calls that should confirm it."""

    case: EventCase
    calls: int


class Audit:
    """It decides what to put to the judge, and when."""

    def __init__(
        self,
        sampler: Sampler,
        neighbours: Neighbours,
        claim: Guarantee,
        alpha: float,
        real_numbers: bool,
        eager: bool,
    ) -> None:
        self.sampler = sampler
        self.neighbours = neighbours
        self.operators = operators_for(neighbours)
        self.claim = claim
        self.eager = eager
        self.judge = Judge(sampler, neighbours, claim, alpha, eager)
        self.store = RunStore(sampler)
        self.leads = Leads(self.store, Goal(claim, 0.9 * alpha, 2, real_numbers))
        self.drift = Drift()
        self.traced_calls = 0
        """Those that were made before, by tracing."""
        self.suspects: list[Pair] = []
        """Pairs to race beside those that the search finds."""
        self._attempts = 0

    def run(self, saved: Saved | None = None) -> None:
        if saved:
            # The runs that judge it must not be those on which an earlier audit chose it.
            with (
                self.sampler.budget.allowance(pacing.SAVED_CALLS),
                self.sampler.seeds_apart(),
                suppress(Exhausted),
            ):
                self.confirm(saved, pacing.SAVED_ALPHA)
        self.sampler.mask.hides_order = bool(self.judge.leak(Channel.ORDER))
        if not self.judge.leak():
            self._search()
        if not self.judge.leak() and self._leaks_through_order():
            self.sampler.mask.hides_order = True
            self.leads.plain = None
            self._search()
        plain, floats = self.leads.plain, self.leads.floats
        if self.judge.leak() or not plain:
            return
        with suppress(Exhausted):
            self.sampler.mechanism.check_size(plain.trial.a.data, self.sampler.budget)
            if self.sampler.mask.drifting:
                self._screen_drift(plain)
        if floats and not self.judge.leak(Channel.BITS) and _is_promising(floats, plain):
            self._judge_floats(floats, plain)
        self.judge(plain.cases(self._goal()), 1.0)

    def confirm(self, saved: Saved, share: float) -> None:
        """Judge a witness again, after a few runs that show how large and how slow outputs are."""
        case = saved.case
        for runs in (2, 2 + saved.calls // 200):
            self.sampler.draw(
                [
                    (data, min(runs, 2 + self.sampler.left() // 50, 5000))
                    for data in (case.a, case.b)
                ]
            )
        self.judge([case], share, saved.calls)

    def _goal(self) -> Goal:
        return replace(self.leads.goal, calls=max(self.sampler.left(), 2))

    def _leaks_through_order(self) -> bool:
        """Such a leak is usually blatant, and must not hide a plain one from the search."""
        lead = self.leads.plain
        if self.sampler.mask.hides_order or not lead or lead.channel is not Channel.ORDER:
            return False
        if lead.finding.refutes and not self.judge.leak(Channel.ORDER):
            with self.sampler.budget.allowance(pacing.ORDER_SHARE):
                calls = self._calls_to_confirm(lead)
                self.judge(lead.cases(self._goal()), pacing.ORDER_SHARE, calls)
        return bool(self.judge.leak(Channel.ORDER)) and not self.judge.leak()

    def _screen_drift(self, lead: Lead) -> None:
        self.drift = screen_drift(self.sampler, self._goal(), lead.trial.pair, self.operators)
        if self.drift.case:
            with self.sampler.budget.allowance(pacing.DRIFT_JUDGED):
                self.judge([self.drift.case], pacing.DRIFT_JUDGED)

    def _judge_floats(self, floats: Lead, plain: Lead) -> None:
        calls, alpha = pacing.BITS_OTHERWISE
        if plain.finding.merit > pacing.HOPEFUL * self.claim.epsilon_like:
            calls, alpha = (
                pacing.BITS_IF_REFUTED if plain.finding.refutes else pacing.BITS_IF_HOPEFUL
            )
        with self.sampler.budget.allowance(calls):
            self.judge(floats.cases(self._goal()), alpha)

    def _search(self) -> None:
        operators, budget = self.operators, self.sampler.budget
        if isinstance(operators, DatasetOperators):
            self._search_datasets(operators)
            return
        with budget.allowance(self._search_share()):
            if isinstance(operators, VectorOperators):
                pairs = distinct(
                    chain(self.suspects, self._steered(operators), operators.candidates())
                )
                self._race(pairs, vectors=operators.relation)
            else:
                self._race(operators.candidates())

    def _search_share(self) -> float:
        sampler, pairs = self.sampler, [*islice(self.operators.candidates(), pacing.MANY_PAIRS)]
        share = pacing.SEARCH_SOME if len(pairs) < pacing.MANY_PAIRS else pacing.SEARCH_MANY
        share = pacing.SEARCH_FEW if len(pairs) <= 2 else share
        if share * sampler.left() > pacing.PLENTY:
            with suppress(Exhausted):
                sampler.draw([(pairs[0][0], ENOUGH_RUNS)])
            if sampler.cells <= 1:
                return max(pacing.SCALAR_SEARCH * share, pacing.PLENTY / sampler.left())
        return share

    def _steered(self, operators: VectorOperators) -> list[Pair]:
        sampler = self.sampler
        if operators.size > 2:
            share = steering_share(operators.size, max(sampler.left(), 1), self.eager)
            with sampler.budget.allowance(share), suppress(Exhausted):
                return steered(operators, sampler, np.random.default_rng(sampler.next_seed()))
        return []

    def _search_datasets(self, operators: DatasetOperators) -> None:
        sampler, allowance = self.sampler, self.sampler.budget.allowance
        rng = np.random.default_rng(sampler.next_seed())
        pairs, screen = [next(operators.candidates())], Screen(self.store, self.leads.goal)
        with allowance(pacing.SEARCH_DATASETS):
            with allowance(pacing.WAVES), suppress(Exhausted):
                sampler.draw([(pairs[0][0], 1)])  # the pace, from which the waves' sizes follow
                pairs = shortlist(operators, screen, rng) or pairs
            with suppress(Exhausted):  # a slow suspect would take the others' time
                quick = [pair for pair in self.suspects if screen.affords(Trial.of(pair))]
                pairs = list(distinct([*quick, *pairs])) if quick else pairs
            with allowance(pacing.FINAL_RACE if len(pairs) > 1 else pacing.FINAL_ALONE):
                self._race(pairs, test=False)
            if not (found := self.leads.plain):
                return
            pair = found.trial.pair
            if found.finding.refutes:
                with allowance(pacing.SHRINKING), suppress(Exhausted):
                    pair = shrunk(operators, screen, pair)
            again = found.finding.refutes and found.channel is Channel.ORDER
            with allowance(pacing.ORDER_LEARNING if again else 1):
                self._race([pair])
        if found.finding.refutes and self.leads.plain and not self.leads.plain.finding.refutes:
            self.leads.plain = found

    def _race(
        self, pairs: Iterable[Pair], test: bool = True, vectors: Vectors | None = None
    ) -> None:
        """An eager audit leaves the race as soon as a lead is confirmed, or is sure."""
        with closing(rounds(self.leads, pairs, self.eager, vectors)) as leads:
            for lead in leads:
                calls = self.eager and self._calls_to_confirm(lead, now=test)
                if calls and calls > pacing.HASTE * max(self.sampler.budget.calls, 100):
                    continue
                if calls and test and self._attempts < pacing.MOST_ATTEMPTS:
                    self._attempts += 1
                    self.judge(
                        lead.cases(replace(self._goal(), calls=calls)), pacing.ATTEMPT, calls
                    )
                if calls and (self.judge.leak() or self.judge.leak(lead.channel) or not test):
                    return

    def _calls_to_confirm(self, lead: Lead, now: bool = True) -> int | None:
        """If it is not to be judged `now`, it need not fit in this stage's allowance."""
        later = 0 if now else int(self.sampler.whole() * pacing.LEAST_JUDGED)
        most = max(self.sampler.left() // 4, later // 2)
        goal = replace(self.leads.goal, alpha=self.judge.alpha / 100, calls=most)
        calls = goal.calls_to_refute(lead.finding.counts, pacing.SURE)
        return calls and max(2 * calls, min(1000, goal.calls // 4))


def _is_promising(floats: Lead, plain: Lead) -> bool:
    """An event on bits also sees a plain difference, so it must do clearly better."""
    return floats.finding.refutes and floats.finding.merit > 1.1 * plain.finding.merit + 0.05
