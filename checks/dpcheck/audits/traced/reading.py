"""The laws on the two inputs of a pair, by whichever way works for this code."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from dpcheck.audits.traced.judge.events import left_open, out_of_reach
from dpcheck.audits.traced.judge.laws import TracedLaw, read_law
from dpcheck.audits.traced.judge.outputs import Unfollowed
from dpcheck.audits.traced.judge.probing import LinearLaw, can_probe, probe_law
from dpcheck.audits.traced.judge.projections import projected
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.audits.traced.search.directions import best_projection
from dpcheck.audits.traced.waste import Waste
from dpcheck.neighbours.base import Pair
from dpcheck.neighbours.data import data_key

Laws = tuple[TracedLaw, TracedLaw]
_Law = TypeVar("_Law")
_FEW_PATHS, _MOST_PATHS = 20, 64
"""A law with few paths is read at any risk of waste, if the calls cover two pairs."""
_INPUTS_OF_TWO_PAIRS = 3
_MOST_UNEXPLORED = 0.05
"""A law that leaves more of its chance open could only show what sampling shows sooner."""
_MOST_KEPT = 20_000_000
"""Numbers in the probed laws that are kept for later pairs."""


class LawReader:
    def __init__(self, tracer: Tracer, waste: Waste) -> None:
        self._tracer, self._waste = tracer, waste
        self._most_paths = min(_MOST_PATHS, max(_FEW_PATHS, int(waste.most_calls)))
        self._read: dict[Hashable, TracedLaw] = {}
        self._probed: dict[Hashable, LinearLaw] = {}
        self._may_probe = True

    @property
    def has_worked(self) -> bool:
        return bool(self._read or self._probed)

    @property
    def probes(self) -> int:
        """How many numbers of an output, if it probes."""
        return max((len(law.centre.numbers) for law in self._probed.values()), default=0)

    def forget(self) -> None:
        self._read.clear()
        self._probed.clear()

    def laws(self, pair: Pair) -> Laws:
        """Raises `Unfollowed`. Probing is given up unless it works at the first try."""
        if self._probed:
            return self.probed(pair)
        try:
            return self.read(pair)
        except Unfollowed:
            unseen = self._tracer.missed and self._waste.exhausted
            if self._may_probe and not (self._read or unseen) and can_probe(self._tracer.log):
                self._may_probe = False
                with suppress(Unfollowed):
                    return self.probed(pair)
                self._probed.clear()
            raise

    def read(self, pair: Pair) -> Laws:
        a, b = (self._kept(self._read, data, self._read_law) for data in pair)
        if not any(log for law in (a, b) for log in law.logs):
            self._read.clear()
            raise Unfollowed("it draws no noise that has a hook")
        return a, b

    def probed(self, pair: Pair) -> Laws:
        a, b = (self._kept(self._probed, data, self._probe_law) for data in pair)
        if a.centre.shape != b.centre.shape:
            raise Unfollowed("more than its floats differs between two neighbours")
        while len(self._probed) > max(2, _MOST_KEPT // len(a.centre.numbers) // 4):
            del self._probed[next(iter(self._probed))]
        projection = best_projection(a, b)
        return projected(a, projection), projected(b, projection)

    def _read_law(self, data: Any) -> TracedLaw:
        return read_law(self._tracer, data, self._most_paths, self._too_many, self._vet)

    @property
    def _at_risk(self) -> bool:
        """Until a law has been read, all that is spent may be in vain."""
        return not self.has_worked and self._waste.exhausted

    def _too_many(self, paths: int) -> bool:
        few = min(_FEW_PATHS, max(1, self._tracer.calls_covered / _INPUTS_OF_TWO_PAIRS))
        return paths > few and self._at_risk

    def _vet(self, law: TracedLaw) -> None:
        if why := left_open(law, most=_MOST_UNEXPLORED) or out_of_reach(law):
            raise Unfollowed(why)
        if law.doubt and self._at_risk:
            raise Unfollowed(law.doubt)

    def _probe_law(self, data: Any) -> LinearLaw:
        return probe_law(self._tracer, data, next(reversed(self._probed.values()), None))

    def _kept(self, kept: dict[Hashable, _Law], data: Any, read: Callable[[Any], _Law]) -> _Law:
        """It takes two runs to find that some noise repeats, and what they gave is then stale."""
        if (key := data_key(data)) not in kept:
            fixed = self._tracer.seeds.fixed
            before = len(fixed)
            try:
                law = read(data)
            except Unfollowed:
                if len(fixed) == before:
                    raise
            kept[key] = law if len(fixed) == before else read(data)
        return kept[key]
