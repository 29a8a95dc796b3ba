"""The traced part of an audit, from start to end."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from dpcheck.audits.traced.judge import ledger
from dpcheck.audits.traced.judge.confirming import FEWEST_TO_REFUTE, Prediction, Refutation, refute
from dpcheck.audits.traced.judge.events import TracedCase, exceeds, left_open
from dpcheck.audits.traced.judge.ledger import Ledger
from dpcheck.audits.traced.judge.outputs import Unfollowed
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.audits.traced.reading import LawReader, Laws
from dpcheck.audits.traced.search import cases
from dpcheck.audits.traced.search.cases import Contender
from dpcheck.audits.traced.search.guessing import guess_laws
from dpcheck.audits.traced.search.pairs import PairClimb
from dpcheck.audits.traced.waste import SHARES, Amount, Waste
from dpcheck.core.budget import Exhausted
from dpcheck.neighbours import Neighbours
from dpcheck.neighbours.base import Pair
from dpcheck.neighbours.search import operators_for
from dpspec.privacy.notions import Guarantee

FEWEST_CALLS = 40
"""In a smaller budget, even finding out that the code cannot be followed costs over a twentieth."""
READING_CALLS, READING_SHARE = 120, 0.08
"""Reading laws may take so many calls, or this share of a larger budget."""
_MOST_READING, _READING_TIME = 2000, 0.25
_CONFIRMING = 0.75
"""Of what is left. The rest is the sampler's, which may find a graver leak, or one in the bits."""
_BETTER_BOUND, _BETTER_BOUND_PARTS = 10_000, 40_000
"""The runs of an audit that wants the best bound, and not only a verdict; and all their parts."""
_ATTEMPTS, _ALPHA_EACH = 3, 0.1
_MOST_WEIGHED = 25_000
"""Chances of a region along a path, in the whole search. They cost more time than the calls do."""
_GAIN = 1e-3
"""The least by which a guess's loss sets a record."""
_VARIED = "the types, names or order of its output's parts vary"
_FIRST_PAIRS = 3
"""A way of looking that fails on so many is given up."""
_MORE_PAIRS = 6
"""To try after a violation that cannot be confirmed, or whose pair is odd."""


class TracedAudit:
    """What it holds is valid at every moment."""

    def __init__(
        self,
        tracer: Tracer,
        neighbours: Neighbours,
        claim: Guarantee,
        alpha: float,
        eager: bool,
        in_vain: Amount = SHARES,
    ) -> None:
        self.tracer, self.neighbours, self.claim, self.eager = tracer, neighbours, claim, eager
        self.operators = operators_for(neighbours)
        self.alpha = alpha
        """What is left of the chance of a false alarm."""
        self.refutation: Refutation | None = None
        self.ledger = Ledger(claim, ())
        self.read: list[tuple[float, Pair]] = []
        """The pairs whose laws were read whole, each with its loss if that is a record."""
        self.pairs_tried = 0
        self.read_in_part = False
        """Whether a law that allows no pass still gave the chances of some events."""
        self.guessed: float | None = None
        """The largest loss of a law that is only a guess."""
        self.obstacle = ""
        """Why the first law that could not be read could not."""
        self._each = alpha * _ALPHA_EACH
        self._waste = Waste(tracer, in_vain)
        self.reader = LawReader(tracer, self._waste)
        self._attempts, self._weighed = 0, 0.0

    @property
    def suspects(self) -> list[Pair]:
        """For the sampler: where the noisy values together lose more than the claim."""
        pair = self.ledger.pair
        unsure = self.obstacle and exceeds(self.ledger.total, self.claim)
        return [pair] if pair and unsure else []

    @property
    def could_refute(self) -> bool:
        """Whether the time that is left covers the plain runs behind a refutation."""
        return self.tracer.budget.seconds_left() >= FEWEST_TO_REFUTE * self.tracer.quickest

    def run(self, first: Sequence[Pair] = ()) -> None:
        budget, rng = self.tracer.budget, np.random.default_rng(self.tracer.rng.integers(1 << 62))
        climb = PairClimb(self.operators, rng, first)
        calls = max(READING_CALLS, min(READING_SHARE * budget.whole_calls, _MOST_READING))
        calls = min(calls, 0.6 * budget.whole_calls, budget.calls_left() - FEWEST_TO_REFUTE - 1)
        with self.tracer.hooking():
            best = None
            with self.tracer.within(int(calls), _READING_TIME * budget.whole_seconds):
                best = self._search(climb)
            if best:
                self.judge(best.case)

    def _search(self, climb: PairClimb) -> Contender | None:
        """The violation that is left to judge, if any."""
        held: list[tuple[tuple[bool, bool, float], Contender]] = []
        since = 0
        with suppress(Exhausted):
            for pair in (pair for pair in climb if self.neighbours.admits(*pair)):
                if found := self._try(pair, climb):
                    confirmable, plain = self._confirmable(found), not self.neighbours.caveat(*pair)
                    if confirmable and plain:
                        with self.tracer.within(self.tracer.budget.calls_left(), math.inf):
                            if self.judge(found.case) or self._attempts >= _ATTEMPTS:
                                return None
                    elif confirmable or not (found.case.a.doubt or found.case.b.doubt):
                        held.append(((confirmable, plain, found.gain(self.claim)), found))
                self._waste.end_step()
                since += bool(held)
                if since > _MORE_PAIRS or self._weighed > _MOST_WEIGHED or self.ledger.overdrawn:
                    break
        return max(held, key=lambda each: each[0])[1] if held else None

    def _try(self, pair: Pair, climb: PairClimb) -> Contender | None:
        laws = self._read(pair)
        self.pairs_tried += 1
        if laws is None:
            laws = self._without_reading(pair, climb)
        elif (laws[0].doubt or laws[1].doubt) and min(self._waste.spare) <= 0:
            raise Exhausted
        return laws and self.weigh(laws, climb)

    def weigh(self, laws: Laws, climb: PairClimb | None = None) -> Contender | None:
        """Note what a pair loses, and give its violation if it has one."""
        if guess := laws[0].doubt or laws[1].doubt:
            self._waste.end_step()  # its calls count, but not the weighing of a record
        pair, found = (laws[0].data, laws[1].data), cases.proposals(self.claim, *laws)
        promise = cases.promise(self.claim, found)
        if climb:
            climb.learn(pair, promise, laws)
        if not guess:
            self._record(laws, found, promise[0])
        elif self.guessed is None or promise[0] > self.guessed + _GAIN:
            self.guessed = promise[0]
            self._waste.excuse_step()
        self._weighed += (
            len(found) * sum(len(law.paths) for law in laws) / len({x.shape for x in laws[0].paths})
        )
        return cases.checked(self.claim, found, self._each, self._to_confirm)

    def _record(self, laws: Laws, found: Sequence[Contender], promise: float) -> None:
        """Of laws that are no guess."""
        most, loss = max((loss + 1e-7 for loss, _ in self.read), default=-1), 0.0
        if promise > most:
            loss = max(found, key=lambda x: x.bound).exact(self.claim).bound
        if blind := _VARIED if self.tracer.dress_varies else cases.blind_spot(found):
            spent = ledger.of_laws(self.claim, *laws)
            self.ledger = max(spent, self.ledger, key=lambda each: each.total)
        elif loss > most:
            self.ledger = ledger.of_laws(self.claim, *laws)
        why = blind or left_open(*laws)
        self.obstacle = self.obstacle or why
        if not why:
            self.read.append((loss, (laws[0].data, laws[1].data)))
        elif cases.tell_something(found):
            self.read_in_part = True
        elif self._waste.affords_another_step:
            return
        else:
            raise Exhausted
        self._waste.excuse_step()

    def _read(self, pair: Pair) -> Laws | None:
        """Once reading has failed on several pairs and worked on none, it is tried no more."""
        if self.pairs_tried >= _FIRST_PAIRS and not self.read and not self.reader.has_worked:
            return None
        laws = None
        try:
            laws = self.reader.laws(pair)
            why = laws[0].doubt or laws[1].doubt
        except Unfollowed as error:
            why = str(error) or "its output is not linear in its noise"
        self.obstacle = self.obstacle or why
        return laws

    def _without_reading(self, pair: Pair, climb: PairClimb) -> Laws | None:
        """The ledger of its primitives, and a guess at its laws."""
        (calls, seconds), laws = self._waste.spare, None
        if self.pairs_tried <= _FIRST_PAIRS and any(x.primitive for x in self.tracer.log):
            calls, seconds = max(calls, 2), math.inf  # its ledger is no waste
        if min(calls, seconds) <= 0:
            raise Exhausted
        with self.tracer.within(int(calls), seconds), suppress(Unfollowed):
            if self.pairs_tried <= _FIRST_PAIRS or self.ledger.pair:
                self._replay(pair, climb)
            if any(move.drawn.indices for move in self.ledger.moves):
                laws = guess_laws(self.tracer, pair)
            elif self.pairs_tried > _FIRST_PAIRS and not self.ledger.pair:
                raise Exhausted
        return laws

    def _replay(self, pair: Pair, climb: PairClimb) -> None:
        found = ledger.of_replay(self.tracer, self.claim, pair)
        if found.overdrawn:
            with self.tracer.within(2, math.inf):
                found = ledger.of_replay(self.tracer, self.claim, pair, watch=True)
        if found.pair:
            climb.learn(pair, (found.total, 0))
        ranks = ((bool(x.overdrawn), x.total, len(x.moves)) for x in (found, self.ledger))
        if next(ranks) > next(ranks) and (found.overdrawn or not self.read):
            self.ledger = found

    @property
    def _to_confirm(self) -> int:
        budget = self.tracer.budget
        in_time = budget.seconds_left() / max(1.5 * self.tracer.pace, 1e-4)
        ample = int(_CONFIRMING * min(budget.calls_left(), in_time, 300_000))
        return max(ample, min(FEWEST_TO_REFUTE, budget.calls_left()))

    def _confirmable(self, found: Contender) -> bool:
        prediction = Prediction(self.claim, found.log_p, found.log_q, self._each)
        return prediction.calls_needed() + 2 <= self._to_confirm

    def judge(self, case: TracedCase) -> bool:
        self._attempts += 1
        self.alpha -= self._each
        parts = max(len(path.shape) for path in case.a.paths)
        ample = min(_BETTER_BOUND, _BETTER_BOUND_PARTS // parts, 2 * self._to_confirm // 3)
        fewest = 0 if self.eager else ample
        try:
            self.refutation = refute(
                self.tracer, case, self.claim, self._each, fewest, self._to_confirm
            )
        except Unfollowed as why:
            self.obstacle = str(why)
            self.read, self.read_in_part, self.guessed = [], False, None
            self.reader.forget()
        if self.refutation:
            self.ledger = ledger.of_laws(self.claim, case.a, case.b)
        return bool(self.refutation)
