"""A chunk is the unit of work: some runs of the mechanism, with a seed of their own.

The seed follows from the chunk's place in the audit, so who runs it, when and how often makes no
difference to its result.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dpcheck.audits.sampled.judge.events import EventExpr, blocks_of, hits
from dpcheck.audits.sampled.judge.signatures import form_of, unclear_size
from dpcheck.audits.sampled.judge.tables import Outputs
from dpcheck.audits.sampled.judge.tabulating import tabulate
from dpcheck.core.budget import Budget
from dpcheck.core.errors import InputError
from dpcheck.core.quiet import ignoring_warnings
from dpcheck.neighbours import copy_data
from dpcheck.targets.guard import Guarded, TargetFault
from dpcheck.targets.loading import one_line
from dpcheck.targets.outputs import MAX_VALUES, SCALARS, Label, Reader
from dpcheck.targets.status import LATE_SECONDS

Observe = Callable[[Any], Any]

_RUNS_PER_LIMIT = 2000
"""A batch gets the time limit of one call for every so many of its runs."""
_ORDER, _NOISE = range(2)
"""The uses of a chunk's seed."""


@dataclass(frozen=True)
class Chunk:
    inputs: tuple[Any, ...]
    runs: tuple[int, ...]
    seed: tuple[int, ...]
    events: tuple[EventExpr, ...] = ()
    """With events, the reply holds their hits, and no outputs."""
    singly: bool = False
    """Call a batched mechanism for one output at a time."""

    def generator(self, use: int) -> np.random.Generator:
        entropy, *place = self.seed
        sequence = np.random.SeedSequence(entropy, spawn_key=(*place, use))
        return np.random.Generator(np.random.PCG64(sequence))

    def turns(self, counts: Sequence[int]) -> list[int]:
        """Each input so many times, in random order, so that drift or state favours none."""
        if len(counts) == 1:
            return [0] * counts[0]
        sides = np.repeat(np.arange(len(counts)), counts)
        turns: list[int] = self.generator(_ORDER).permutation(sides).tolist()
        return turns


@dataclass
class Reply:
    calls: int = 0
    complete: bool = True
    """False if time ran out within the chunk. Its results are then not to be used."""
    tables: list[Outputs] = field(default_factory=list)
    hits: list[list[int]] = field(default_factory=list)
    """For each event, on each input."""
    seen: bool = False
    """Whether any output had a part that an event reads."""
    raised: int = 0
    error: str = ""
    batch_raised: bool = False
    seconds: float = 0.0


class GuardedMechanism:
    """A user's mechanism, called in whichever of the three ways it asks for."""

    def __init__(self, guarded: Guarded, observe: Observe | None, most: int = MAX_VALUES) -> None:
        self.guarded, self._most = guarded, most
        self.name = guarded.name
        self.function = guarded.function
        self.observe = observe
        self.watch = guarded.watch
        self.call_seconds = guarded.watch.call_seconds
        form = form_of(guarded)
        self.takes_rng, self.batched, self._by_name = form.takes_rng, form.batched, form.by_name
        self._size_is_optional = form.size_is_optional
        # Reading an output may run the user's code too, so it is done under the same guard.
        self._one = Guarded(guarded.watch, guarded.name, self._read_one)
        self._many = Guarded(guarded.watch, guarded.name, self._read_many)
        self._rng = np.random.default_rng(0)
        self._reply = Reply()
        self._end = 0.0

    def run(self, chunk: Chunk, deadline: float, end: float) -> Reply:
        """No call begins after `deadline`, and none may outlast the audit's `end`.

        Both are by `time.monotonic`.
        """
        started, self._end = time.monotonic(), end
        self._reply = reply = Reply(complete=started < deadline)
        if not reply.complete:
            return reply
        if self.takes_rng:
            self._rng = chunk.generator(_NOISE)
        with ignoring_warnings():
            if self.batched and not chunk.singly:
                outputs = self._batches(chunk)
            else:
                outputs = self._interleaved(chunk, deadline)
            if reply.complete:
                wanted = blocks_of(("all", chunk.events)) if chunk.events else None
                reply.tables = [tabulate(each, wanted) for each in outputs]
        if chunk.events and reply.complete:
            reply.hits = [[hits(event, table) for table in reply.tables] for event in chunk.events]
            reply.seen, reply.tables = any(table.blocks for table in reply.tables), []
        reply.seconds = time.monotonic() - started
        return reply

    def once(self, data: Any, rng: np.random.Generator, end: float) -> tuple[Any, str]:
        """One output as it is read, and what the call raised, if anything."""
        self._reply, self._rng, self._end = Reply(), rng, end
        self._limit(1)
        return self._one(copy_data(data)), self._reply.error

    def check_size(self, data: Any, budget: Budget) -> None:
        """Refuse a mechanism whose `size=None` turns out to count rows. It takes two calls."""
        if not self._size_is_optional or budget.calls_left() <= 2:
            return
        budget.spend(2)
        self._limit(1)
        with ignoring_warnings():
            if Guarded(self.watch, self.name, self._counts_rows)(data):
                raise unclear_size(self.name, "returns many rows when `size` is left out")

    def _counts_rows(self, data: Any) -> bool:
        try:
            alone = self._call(copy_data(data), self._rng)
            batch = self._call(copy_data(data), self._rng, 1)
            return _extent(alone) > _extent(batch)
        except Exception:
            return False

    def _interleaved(self, chunk: Chunk, deadline: float) -> list[Any]:
        outputs: list[list[Any]] = [[] for _ in chunk.runs]
        copiers = [_copier(data) for data in chunk.inputs]
        self._limit(1)
        call, clock = self._one, time.monotonic
        for side in chunk.turns(chunk.runs):
            if clock() > deadline:
                self._reply.complete = False
                break
            outputs[side].append(call(copiers[side]()))
        self._reply.calls = sum(map(len, outputs))
        return outputs

    def _batches(self, chunk: Chunk) -> list[Any]:
        outputs: list[Any] = [[] for _ in chunk.runs]
        for side in chunk.turns([1] * len(chunk.runs)):
            self._limit(chunk.runs[side])
            outputs[side] = self._many(copy_data(chunk.inputs[side]), chunk.runs[side])
        self._reply.calls = sum(chunk.runs)
        return outputs

    def _limit(self, runs: int) -> None:
        usual = self.call_seconds * max(1, runs / _RUNS_PER_LIMIT)
        self.watch.call_seconds = min(usual, self._end - time.monotonic() + LATE_SECONDS)

    def _read_one(self, data: Any) -> Any:
        if self.batched:
            output = self._read_many(data, 1)[0]
            return Reader().read(output) if isinstance(output, np.generic) else output
        try:
            output = self._call(data, self._rng) if self.takes_rng else self.function(data)
        except BaseException as error:
            return self._raised(error, 1)
        return output if type(output) in SCALARS and not self.observe else self._read(output)

    def _read_many(self, data: Any, size: int) -> Any:
        try:
            batch = self._call(data, self._rng, size)
        except BaseException as error:
            self._reply.batch_raised |= size > 1
            return [self._raised(error, size)] * size
        if type(batch) is np.ndarray and batch.dtype.kind in "biuf" and not self.observe:
            if batch.size > self._most * size:
                Reader(self._most).read(batch[0])
            if batch.shape[:1] == (size,):
                return batch.copy()
        return [self._read(output) for output in self._along_axis_0(batch, size)]

    def _call(self, data: Any, *rest: Any) -> Any:
        if self._by_name:
            return self.function(data, **dict(zip(("rng", "size"), rest, strict=False)))
        return self.function(data, *rest)

    def _along_axis_0(self, batch: Any, size: int) -> Sequence[Any]:
        hint = " (a tuple of arrays is read as columns)" if isinstance(batch, tuple) else ""
        if hasattr(batch, "columns") and hasattr(batch, "to_numpy"):
            batch = {name: batch[name].to_list() for name in batch.columns}
        try:
            if isinstance(batch, dict):
                batch = [
                    dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)
                ]
            elif isinstance(batch, tuple) and _are_columns(batch):
                batch = list(zip(*batch, strict=True))
            found = len(batch)
        except (TypeError, ValueError):
            found = None
        if found != size:
            got = f"a {type(batch).__name__}" if found is None else f"{found}"
            raise InputError(
                f"{self.name} takes `size`, so it must return that many outputs along axis 0; "
                f"for size={size} it returned {got}{hint}"
            )
        return list(batch)

    def _read(self, output: Any) -> Any:
        try:
            return Reader(self._most).read(self.observe(output) if self.observe else output)
        except Exception as error:
            what = "observe" if self.observe else f"reading an output of {self.name}"
            raise TargetFault(f"{what} failed with {one_line(error)}") from error

    def _raised(self, error: BaseException, runs: int) -> Label:
        # A panic is a Rust library's exception. Exits, interrupts and full memory are no outputs.
        ordinary = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not ordinary or isinstance(error, MemoryError):
            raise error
        self._reply.raised += runs
        self._reply.error = self._reply.error or one_line(error)
        return Label(f"a raised {type(error).__name__}")


def _are_columns(batch: tuple[Any, ...]) -> bool:
    """Decided by type alone. By length, a batch of one size could be read unlike the others."""
    return all(isinstance(part, list) or getattr(part, "ndim", 0) for part in batch)


def _extent(output: Any) -> int:
    """How many values it holds."""
    return sum(len(block) for block in tabulate([Reader().read(output)]).blocks.values())


def _copier(data: Any) -> Callable[[], Any]:
    if type(data) is np.ndarray and not data.dtype.hasobject:
        return data.copy
    return lambda: copy_data(data)
