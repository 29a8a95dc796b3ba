"""A bracket for the value of a variable at which a false claim stops holding."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import partial

from flint import arb, fmpq

from dpcheck.core.evidence import Json
from dpcheck.proof.kernel.expr import Claim, Expr, num
from dpcheck.proof.kernel.interval import ONE, Interval, finite
from dpcheck.proof.kernel.notation import expr_to_json
from dpcheck.proof.kernel.points import Point, evaluate, refutes
from dpcheck.proof.kernel.replay import read_point, restricted
from dpcheck.proof.kernel.terms import variable
from dpcheck.proof.kernel.translate import domain, obligations
from dpcheck.proof.kernel.work import OutOfSteps, budget
from dpcheck.proof.search.attempts import Attempt, point_to_json
from dpcheck.proof.search.boxes import middle
from dpcheck.proof.search.proofs import INAPPLICABLE, within
from dpcheck.proof.search.proposing import propose, sample_bits
from dpcheck.proof.search.rationals import simplest_between
from dpspec.balls import dyadic, precision, to_fraction

_WIDTHS = [fmpq(1, 10**digits) for digits in (13, 9, 6, 3, 1)]
"""The bracket's relative width. A wider one is tried if a narrower cannot be proved."""
_FINEST = fmpq(1, 10**60)
_MAX_HALVINGS = 400
_MAX_HUNTS = 40
_SHARE = 4
"""The bracket may take this many times the steps of the claim itself."""


def propose_boundary(
    claim: Claim, name: str, steps: int, deadline: float, witness: Point
) -> Json | None:
    """A proof of the claim up to some value of `name`, and a witness just past it."""
    work = budget(_SHARE * steps, deadline - time.monotonic())
    with suppress(OutOfSteps, *INAPPLICABLE), precision(sample_bits(claim)), work:
        for side in 1, -1:
            if found := _Edge(claim, name, side, steps, deadline).certified(witness):
                return found
    return None


class _Edge:
    """Narrows down the least value of side * name at which the claim fails."""

    def __init__(self, claim: Claim, name: str, side: int, steps: int, deadline: float) -> None:
        self.claim, self.name, self.side = claim, name, side
        self.steps, self.deadline = steps, deadline
        self.range = domain(claim).enclose(variable(name).scaled(side))
        self.whole = name in claim.integers

    def certified(self, witness: Point) -> Json | None:
        widths, effort, good = iter(_WIDTHS[1:]), 0, None
        for _ in range(12):
            if good is None:
                good, witness = self._narrowed(witness, effort)
            if good is None:
                return None
            found = propose(self._up_to(good), self.steps // 2, self.deadline).found
            if found and "proof" in found:
                return {
                    "holds": ["<=" if self.side > 0 else ">=", expr_to_json(self._value(good))],
                    "witness": point_to_json(self.claim, witness),
                    **found,
                }
            if found:
                witness, good, effort = read_point(found["witness"]), None, 1
            elif (width := next(widths, None)) is not None:
                gap = max(abs(good) * width, ONE) if self.whole else (abs(good) or 1) * width
                good = simplest_between(good - 2 * gap, good - gap)
            else:
                break
        return None

    def _narrowed(self, witness: Point, effort: int) -> tuple[fmpq | None, Point]:
        """A value up to which no counterexample is found, and a counterexample just past it."""
        start = self._start(self._position(witness))
        if start is None or self._failure(start, witness, effort):
            return None, witness
        for _ in range(_MAX_HUNTS):
            good, witness = self._slid(start, witness)
            gap = min(abs(good), good - start)
            cuts = [simplest_between(good - gap * w, good - gap * w / 2) for w in _WIDTHS[:0:-1]]
            hunts = (self._failure(cut, witness, effort) for cut in dict.fromkeys([*cuts, good]))
            if (found := next(filter(None, hunts), None)) is None:
                break
            witness = found
        return good, witness

    def _slid(self, good: fmpq, witness: Point) -> tuple[fmpq, Point]:
        """Move the witness along this variable alone, for as long as it stays one."""
        for _ in range(_MAX_HALVINGS):
            bad = self._position(witness)
            if bad - good <= (1 if self.whole else max(abs(bad) * _WIDTHS[0], _FINEST)):
                break
            cut = middle(Interval(good, bad))
            cut = max(fmpq(cut.floor()), good + 1) if self.whole else cut
            if moved := self._moved(witness, cut):
                witness = moved
            else:
                good = cut
        return good, witness

    def _moved(self, witness: Point, position: fmpq) -> Point | None:
        moved = {**witness, self.name: self._value(position)}
        with suppress(*INAPPLICABLE):
            return moved if refutes(self.claim, moved) else None
        return None

    def _start(self, bad: fmpq) -> fmpq | None:
        """A value very near the end of the range."""
        low = self.range.lo
        if not finite(low):
            return -(fmpq(10) ** 30) * (1 + abs(bad).ceil()) ** 2
        if bad <= low or self.whole:
            return low if bad > low else None
        gap = min(bad - low, 1 + abs(low)) / 10**20
        return simplest_between(low + gap, low + 2 * gap)

    def _failure(self, limit: fmpq, last: Point, effort: int) -> Point | None:
        claim = self._up_to(limit)
        if moved := self._moved(last, limit):
            return moved
        attempt = Attempt(claim, self.steps)

        def wanted(point: Point) -> bool:
            return point[self.name].op == "num" and refutes(claim, point)

        for goal in within(self.steps, lambda: obligations(claim)[1]) or []:
            for level in range(effort + 1):
                hunting = partial(attempt.hunt, goal, level, wanted, simplify=False)
                if found := within(self.steps / 20, hunting):
                    return found
        return None

    def _position(self, point: Point) -> fmpq:
        value = evaluate(point[self.name], {})
        return self.side * (dyadic(value.mid()) if isinstance(value, arb) else value)

    def _value(self, position: fmpq) -> Expr:
        return num(to_fraction(position * self.side))

    def _up_to(self, limit: fmpq) -> Claim:
        return restricted(
            self.claim, self.name, "<=" if self.side > 0 else ">=", self._value(limit)
        )
