"""Spend calls of the mechanism within a budget, here or on workers."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import product
from typing import Any

from dpcheck.audits.sampled.judge.chunks import Chunk, GuardedMechanism, Reply
from dpcheck.audits.sampled.judge.masks import ENOUGH_RUNS, Mask
from dpcheck.audits.sampled.judge.tables import Outputs
from dpcheck.core.budget import Budget, Exhausted
from dpcheck.neighbours import data_key

Runner = Callable[[Iterable[Chunk], float, float], Generator[Reply, None, None]]
"""Runs chunks until a deadline, given the audit's end too, and yields their replies in order."""

CHUNK_CELLS = 1 << 19
"""The numbers in a chunk, so that it fits in the cache."""
_BATCH_RUNS, _SINGLE_RUNS = 1 << 16, 1 << 10
"""The most runs in a chunk. With these its fixed cost is already negligible."""
_CHUNKS_IN_TIME = 40
"""A chunk takes at most one such part of an audit's seconds, so that it keeps its deadlines."""


class Sampler:
    def __init__(
        self, mechanism: GuardedMechanism, seed: int, budget: Budget, runner: Runner | None = None
    ) -> None:
        self.mechanism = mechanism
        self.seed = seed
        self.budget = budget
        self.raised = 0
        self.error = ""
        self.labels: dict[float, str] = {}
        self.unread: dict[str, str] = {}
        """The parts of outputs that could not be read, as in `Outputs`."""
        self.mask = Mask()
        self.cells = 0.0
        """The most numbers that an output of any input took, on average."""
        self._runner = runner or self._run_here
        self._draws = self._largest = 0
        self._pace = (0.0, 0.0)
        self._work = (0.0, 0.0)
        self._batch_raisers: set[Hashable] = set()

    @property
    def rate(self) -> float:
        """Recent calls a second, by the clock. Only a timed audit may act on it."""
        return self._pace[0] / self._pace[1] if self._pace[1] else 100.0

    def left(self) -> int:
        """The calls that may still be made; an estimate if time is what limits them."""
        return int(min(self.budget.calls_left(), max(0.0, self.budget.seconds_left()) * self.rate))

    def whole(self) -> int:
        """The calls of the whole audit; an estimate, like `left`."""
        return int(min(self.budget.whole_calls, self.budget.whole_seconds * self.rate))

    def warm_up(self, data: Any, counted: bool) -> None:
        """Make the first call, which may import a library, and start the clock after it.

        If its time is `counted`, it still leaves the audit half of its seconds.
        """
        budget, seconds = self.budget, self.budget.seconds_left()
        if not counted:
            budget.restart(math.inf)
        with suppress(Exhausted):
            self.draw([(data, 1)])
        budget.restart(min(max(budget.seconds_left(), seconds / 2), seconds))

    @contextmanager
    def seeds_apart(self) -> Iterator[None]:
        """Within this, seeds are ones that no search uses, even in another audit with this seed."""
        usual, self._draws = self._draws, 1 << 31
        try:
            yield
        finally:
            self._draws = usual

    def next_seed(self) -> tuple[int, int]:
        """A seed that no other part of this audit has."""
        self._draws += 1
        return self.seed, self._draws

    def batches(self, *inputs: Any) -> bool:
        """Whether these inputs are run in batches. A batch that raises is not so many outputs."""
        if not self._batch_raisers:
            return self.mechanism.batched
        return self._batch_raisers.isdisjoint(map(data_key, inputs))

    def chunk_runs(self, batched: bool) -> int:
        """The most runs in a chunk, so that it fits in the cache and in the time."""
        most = min(_BATCH_RUNS if batched else _SINGLE_RUNS, CHUNK_CELLS / max(self.cells, 1))
        if self.budget.timed and self._work[1]:
            seconds = self.budget.whole_seconds
            most = min(most, self._work[0] / self._work[1] * seconds / _CHUNKS_IN_TIME)
        return max(int(most), 1)

    def draw(self, requests: Sequence[tuple[Any, int]], alike: bool = False) -> list[Outputs]:
        """A table of outputs for each `(input, runs)`. Raises `Exhausted` past the allowance.

        With `alike`, requests for as many runs get the same random numbers, so that their tables
        differ less by chance. Such tables are not independent, and must never be judged.
        """
        total = sum(runs for _, runs in requests)
        if total > self.budget.calls_left():
            raise Exhausted
        parts: list[list[Outputs]] = [[] for _ in requests]
        if not self.budget.calls and total:  # one run shows how large and how slow an output is
            first = next(i for i, (_, runs) in enumerate(requests) if runs)
            self._fill(requests, parts, [(first, 1, 0)])
        most = self.chunk_runs(self.mechanism.batched)
        if not self.mechanism.batched:
            most = min(most, max(math.isqrt(8 * total), total // 32, 1))
        wanted = [
            runs - sum(map(len, part)) for (_, runs), part in zip(requests, parts, strict=True)
        ]
        if max(wanted, default=0) > 2 * ENOUGH_RUNS:  # drift must show within each input's runs
            most = min(most, -(-max(wanted) // 2))
        streams: dict[tuple[int, int], int] = {}
        turns = []
        for done, (i, runs) in product(range(0, max(wanted, default=0), most), enumerate(wanted)):
            if runs > done:
                stream = streams.setdefault((runs if alike else i, done), len(streams))
                turns.append((i, min(most, runs - done), stream))
        self._fill(requests, parts, turns)
        return [Outputs.join(part) if part else Outputs(0) for part in parts]

    def interleaved(self, a: Any, b: Any, runs: int) -> tuple[list[Outputs], list[int]]:
        """Tables of up to `runs` single calls on each input, and the random order of the calls."""
        runs = min(
            runs, self.budget.calls_left() // 2, max(self.chunk_runs(False) // 2, ENOUGH_RUNS)
        )
        chunk = Chunk((a, b), (runs, runs), self.next_seed(), singly=True)
        with closing(self.run([chunk])) as run:
            reply = next(run, None)
        if not runs or not reply or not reply.complete:
            raise Exhausted
        return reply.tables, chunk.turns(chunk.runs)

    def watch(self, table: Outputs) -> None:
        """Look for drift, unless batches raise: each is a stretch of equal outputs."""
        if not self._batch_raisers:
            self.mask.watch(table)

    def _fill(
        self,
        requests: Sequence[tuple[Any, int]],
        parts: list[list[Outputs]],
        turns: list[tuple[int, int, int]],
    ) -> None:
        """Each turn names a request, its runs and the stream of random numbers for them."""
        seed = self.next_seed()
        chunks = (Chunk((requests[i][0],), (n,), (*seed, k)) for i, n, k in turns)
        with closing(self.run(chunks)) as replies:
            for (i, runs, _), reply in zip(turns, replies, strict=False):
                if not reply.complete:
                    raise Exhausted
                (table,) = reply.tables
                parts[i].append(table)
                self.cells = max(self.cells, table.cells / runs)
                if reply.batch_raised:
                    self._batch_raisers.add(data_key(requests[i][0]))

    def run(self, chunks: Iterable[Chunk]) -> Generator[Reply, None, None]:
        """The replies, in order. The caller keeps the chunks within `calls_left`."""
        started, calls, pace = time.monotonic(), 0, self._pace
        with closing(
            self._runner(chunks, self.budget.deadline, self.budget.whole_deadline)
        ) as replies:
            for reply in replies:
                first = not self.budget.calls
                self.budget.spend(reply.calls)
                self.raised += reply.raised
                self.error = self.error or reply.error
                for table in reply.tables:
                    self.labels |= table.labels if len(self.labels) < 20_000 else {}
                    self.unread |= table.unread if len(self.unread) < 100 else {}
                calls += reply.calls
                self._largest = max(self._largest, reply.calls)
                # The first call also pays for imports, and a small batch mostly for being made.
                small = self.mechanism.batched and reply.calls < self._largest / 8
                if calls and not first and not small:
                    self._pace = (pace[0] / 2 + calls, pace[1] / 2 + time.monotonic() - started)
                    self._work = (
                        self._work[0] / 2 + reply.calls,
                        self._work[1] / 2 + reply.seconds,
                    )
                yield reply

    def _run_here(
        self, chunks: Iterable[Chunk], deadline: float, end: float
    ) -> Generator[Reply, None, None]:
        for chunk in chunks:
            yield self.mechanism.run(chunk, deadline, end)
