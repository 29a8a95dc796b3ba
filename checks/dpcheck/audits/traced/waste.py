"""The part of a budget that tracing may spend in vain, on inputs whose law cannot be read."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dpcheck.audits.traced.judge.tracer import Tracer

_MOST_CALLS = 600


class Amount(NamedTuple):
    calls: float
    seconds: float


SHARES = Amount(calls=0.04, seconds=0.03)
"""Putting the hooks in and taking them out takes time too."""


class Waste:
    def __init__(self, tracer: Tracer, shares: Amount) -> None:
        self._tracer, self._budget, self._shares = tracer, tracer.budget, shares
        self._wasted = Amount(1, 0)  # the first call, which has no tape

    def meter(self) -> Callable[[], None]:
        """Calling what it gives counts all that was spent since as waste."""
        began = self._spent

        def count() -> None:
            each = zip(self._wasted, self._spent, began, strict=True)
            self._wasted = Amount(*(wasted + now - then for wasted, now, then in each))

        return count

    @property
    def most_calls(self) -> float:
        return min(self._shares.calls * self._budget.whole_calls, _MOST_CALLS)

    @property
    def spare(self) -> Amount:
        return self._left_after(self._wasted)

    @property
    def at_risk(self) -> bool:
        """Whether one more call is too many, should all so far prove vain."""
        return min(self._left_after(self._spent)) < 0

    @property
    def _spent(self) -> Amount:
        return Amount(self._budget.calls, self._budget.spent_seconds())

    def _left_after(self, used: Amount) -> Amount:
        """With a call in hand."""
        seconds = self._shares.seconds * self._budget.whole_seconds - self._tracer.quickest
        return Amount(self.most_calls - used.calls - 1, seconds - used.seconds)
