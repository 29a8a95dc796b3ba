"""Laws of finite support in exact rationals, and δ(ε) between two of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dpspec.balls import BITS, ball, floats_around, precision

Law = Mapping[Any, Fraction]
"""Outcome → probability."""

Chances = Sequence[tuple[Hashable, Fraction, Fraction]]
"""Each output with its probability on one input, and on the other."""


def law(masses: Iterable[tuple[Any, Fraction | int]]) -> Law:
    """The law proportional to these masses. Those of one outcome add up."""
    sums: dict[Any, Fraction | int] = {}
    for outcome, mass in masses:
        if mass:
            sums[outcome] = sums[outcome] + mass if outcome in sums else mass
    total = Fraction(sum(sums.values()))
    return {outcome: mass / total for outcome, mass in sums.items()}


def independent(*laws: Law) -> Law:
    return {
        tuple(outcome for outcome, _ in picks): math.prod((p for _, p in picks), start=Fraction(1))
        for picks in itertools.product(*(each.items() for each in laws))
    }


def mean(source: Law, function: Callable[[Any], Any]) -> Fraction:
    """An expectation, or with a predicate, a probability."""
    terms = ((mass, function(outcome)) for outcome, mass in source.items())
    return sum((mass * value for mass, value in terms if value), Fraction(0))


def paired(first: Law, second: Law) -> Chances:
    return [(output, p, second.get(output, Fraction(0))) for output, p in first.items()]


def delta_at(chances: Chances, ratio: Fraction) -> Fraction:
    """δ(ε) in one direction, for ratio = e^ε: the sum of p − ratio·q where that is positive."""
    if ratio < 1:
        raise ValueError(f"e^ε must be at least 1, not {ratio}")
    over = [(p, q) for _, p, q in chances if p > q and p > ratio * q]
    return sum((p for p, _ in over), Fraction(0)) - ratio * sum(q for _, q in over)


@dataclass(frozen=True)
class OutputSet:
    """A set of outputs, with its probability `p` on one input and `q` on the other."""

    outputs: tuple[Hashable, ...]
    p: Fraction
    q: Fraction

    def epsilon(self, delta: Fraction) -> float:
        """The least ε that allows this event, rounded down."""
        if self.p - delta <= self.q:
            return 0.0
        if not self.q:
            return math.inf
        with precision(BITS):
            return max(0.0, floats_around(ball((self.p - delta) / self.q).log()).lower)


def telling_event(chances: Chances, delta: Fraction) -> OutputSet:
    """The event that needs the largest ε: some number of the outputs with the highest p/q."""
    rising = [(output, p, q) for output, p, q in chances if p > q]
    rising.sort(key=lambda each: each[2] / each[1])
    count, best_p, best_q = 0, Fraction(0), Fraction(0)
    p = q = Fraction(0)
    for taken, (_, more_p, more_q) in enumerate(rising, 1):
        p, q = p + more_p, q + more_q
        if best_p <= delta or (p - delta) * best_q >= (best_p - delta) * q:
            count, best_p, best_q = taken, p, q
        else:
            break  # the ratio only falls from here on
    return OutputSet(tuple(output for output, _, _ in rising[:count]), best_p, best_q)
