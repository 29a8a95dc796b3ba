"""Calls of a mechanism with a tape."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from dpcheck.audits.sampled.judge.chunks import GuardedMechanism, Observe
from dpcheck.audits.traced.judge.outputs import Flat, FlatVector, flattened, vectorised
from dpcheck.core.budget import Budget, Exhausted
from dpcheck.core.quiet import ignoring_warnings
from dpcheck.targets.guard import Guarded
from dpcheck.targets.noise.hooks import hooked
from dpcheck.targets.noise.samplers import TapedGenerator
from dpcheck.targets.noise.seeds import Seeds
from dpcheck.targets.noise.tape import Drawn, Draws, Tape, running_tape, using
from dpcheck.targets.noise.unseen import Unseen

_MOST_VALUES = 10_000_000
"""In one output. Only a few are kept at a time, so that is more than the sampler takes."""
_TICK = 1e-9


class Tracer:
    def __init__(
        self, guarded: Guarded, observe: Observe | None, seed: int, budget: Budget
    ) -> None:
        self.budget, self._stage = budget, Budget()
        self.rng = TapedGenerator(
            np.random.PCG64(np.random.SeedSequence(seed, spawn_key=[1 << 40]))
        )
        self.raised = ""
        """What the last call raised."""
        self.log: list[Drawn] = []
        """What the last call drew."""
        self.missed = ""
        """Why not all the randomness of the last call was seen, if it was watched."""
        self.dress_varies = False
        """Whether something that is in no law has told two outputs apart."""
        self._dresses: dict[int, int] = {}
        self.seeds = Seeds()
        self.pace = 0.0
        """The seconds of the last call."""
        self.quickest = math.inf
        """The seconds of the quickest call. Any one may be slow for what it loads."""
        self._observe = observe
        self._unseen: Unseen | None = None
        self.mechanism = GuardedMechanism(guarded, self._released, _MOST_VALUES)
        self._own = np.random.Generator(self.rng.bit_generator)

    @contextmanager
    def hooking(self) -> Iterator[None]:
        """Afterwards it lets go of the generators, or each audit would keep all earlier ones."""
        try:
            with hooked():
                yield
        finally:
            self._unseen = None

    @contextmanager
    def within(self, calls: int, seconds: float) -> Iterator[None]:
        outer, self._stage = self._stage, Budget(max(calls, 1), seconds)
        try:
            yield
        finally:
            self._stage = outer

    @property
    def calls_covered(self) -> float:
        """By the whole of the innermost `within`, at most."""
        return min(self._stage.whole_calls, self._stage.whole_seconds / self.quickest)

    def draws(self, chosen: dict[int, float] | None = None) -> Draws:
        """Fresh noise, but for the draws that are chosen."""
        return Draws(self._own, chosen)

    def call(self, data: Any, tape: Tape | None, watch: bool = False) -> Any:
        """The output, as the reader of outputs gives it."""
        for budget in (self.budget, self._stage):
            if not budget.calls_left() or budget.seconds_left() <= self.pace:
                raise Exhausted
        self.budget.spend()
        self._stage.spend()
        if watch and not self._unseen:
            self._unseen = Unseen(self.rng)
        unseen = self._unseen if watch else None
        if tape:
            tape.seeds, tape.unseen = self.seeds, unseen
        once = partial(self.mechanism.once, data, self.rng, self.budget.deadline)
        started = time.monotonic()
        try:
            with using(tape), ignoring_warnings():
                output, self.raised = unseen.during(once) if unseen else once()
        finally:
            if tape and tape.branching:
                tape.branching.following = False
        self.log, self.missed = tape.log if tape else [], unseen.found if unseen else ""
        seconds = max(time.monotonic() - started, _TICK)
        self.pace, self.quickest = seconds if tape else 0.0, min(self.quickest, seconds)
        return output

    def flat(self, data: Any, tape: Tape, watch: bool = False) -> Flat:
        self._compare(tape, output := flattened(self.call(data, tape, watch)))
        return output

    def vector(self, data: Any, tape: Tape, watch: bool = False) -> FlatVector:
        self._compare(tape, output := vectorised(self.call(data, tape, watch)))
        return output

    def _compare(self, tape: Tape, output: Flat | FlatVector) -> None:
        """Runs with stand-ins are compared among themselves, as their arrays hold objects."""
        key, dress = hash((tape.branching is None, output.shape)), hash(output.dress)
        self.dress_varies |= self._dresses.setdefault(key, dress) != dress

    def _released(self, output: Any) -> Any:
        run = (tape := running_tape()) and tape.branching
        if not run:
            return self._observe(output) if self._observe else output
        try:
            return self._observe(output) if self._observe else output
        except Exception:
            run.lose("observe needs plain floats")
            return None
        finally:
            run.released = {}
