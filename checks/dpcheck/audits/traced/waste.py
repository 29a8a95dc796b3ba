"""The part of a budget that tracing may spend in vain, on inputs whose law tells nothing."""

from __future__ import annotations

from typing import NamedTuple

from dpcheck.audits.traced.judge.tracer import Tracer

_MOST_CALLS = 600


class Amount(NamedTuple):
    calls: float
    seconds: float

    def less(self, other: Amount) -> Amount:
        return Amount(self.calls - other.calls, self.seconds - other.seconds)


SHARES = Amount(calls=0.04, seconds=0.03)
"""Taking the hooks out takes time too, and a step may run over."""


class Waste:
    """All that is spent counts, until it is excused."""

    def __init__(self, tracer: Tracer, shares: Amount) -> None:
        self._tracer, self._budget, self._shares = tracer, tracer.budget, shares
        self._earlier = self._began = Amount(0, 0)
        """What the earlier steps wasted, and what had been spent when this one began."""

    @property
    def most_calls(self) -> float:
        return min(self._shares.calls * self._budget.whole_calls, _MOST_CALLS)

    @property
    def spare(self) -> Amount:
        """With one call in hand."""
        most = Amount(self.most_calls, self._shares.seconds * self._budget.whole_seconds)
        return most.less(self._earlier).less(self._step).less(Amount(1, self._tracer.quickest))

    @property
    def exhausted(self) -> bool:
        return min(self.spare) < 0

    @property
    def affords_another_step(self) -> bool:
        return min(self.spare.less(self._step)) >= 0

    def excuse_step(self) -> None:
        self._began = self._spent

    def end_step(self) -> None:
        (calls, seconds), self._began = self._step, self._spent
        self._earlier = Amount(self._earlier.calls + calls, self._earlier.seconds + seconds)

    @property
    def _spent(self) -> Amount:
        return Amount(self._budget.calls, self._budget.spent_seconds())

    @property
    def _step(self) -> Amount:
        return self._spent.less(self._began)
