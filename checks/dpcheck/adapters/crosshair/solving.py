"""Run CrossHair in a copy of this process that can be killed.

Its own timeouts stop neither a loop nor a long C call, and the side effects of a path are real.
"""

from __future__ import annotations

import math
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from typing import Any

import psutil

from dpcheck.adapters.crosshair.probes import Probe, Progress
from dpcheck.core.words import counted
from dpcheck.targets.guard import Guarded
from dpcheck.targets.loading import Target, load_target, one_line
from dpcheck.targets.worker import Program, Receive, Send, Worker, WorkerStuck, WorkerTooLarge

PATH_SECONDS = 3.0
"""Processor time, or time asleep, after which a path is taken to be endless."""
START_SECONDS = 30.0
"""The same for importing CrossHair and the target."""
PATIENCE = 6
"""A busy machine may stretch the search to this many times its processor time."""
MOST_CANDIDATES = 40


def search_symbolically(
    probe: Probe,
    target: Target,
    *,
    paths: int,
    seconds: float,
    confirm: Callable[[Any], bool],
    due: Callable[[], bool] = lambda: False,
) -> str:
    """Follow up to `paths` paths through `probe(function, draw)`, for `seconds` of processor time.

    `confirm` runs in this process on each candidate as it arrives, with ordinary numbers in place
    of the unknowns, and ends the search by returning true. So does `due`, which is polled, for a
    caller with a deadline. Return what was tried, as a clause for a report. A failure of CrossHair
    is told there, and never raised.
    """
    if not hasattr(os, "fork"):
        return "CrossHair did not run (this system cannot fork a process)"
    raw = target.function if isinstance(target, Guarded) else target
    finished, candidates, ending = 0, 0, ""
    wall = START_SECONDS + PATIENCE * seconds
    program = partial(_explore, probe, raw, paths, wall)
    with closing(_progress(program, _Limits(seconds, wall, due))) as news:
        for kind, content in news:
            if kind == "end":
                ending = content
                break
            if kind == "path":
                finished += 1
                if content is not None:
                    candidates += 1
                    if confirm(content) or candidates >= MOST_CANDIDATES:
                        break
    done = f"followed {counted(finished, 'path')}" if finished else "could follow no path"
    return f"CrossHair {done} ({ending})" if ending else f"CrossHair {done}"


def _explore(probe: Probe, target: Target, paths: int, wall: float, _: Receive, send: Send) -> None:
    """The worker's side."""
    sys.settrace(None)
    warnings.simplefilter("ignore")
    os.dup2(1, 2)
    sys.stdout = sys.stderr = os.fdopen(os.dup(1), "w")
    # Where there is no reaper, the alarm ends an orphan that is stuck in C code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(math.ceil(min(wall, 1e6)) + 1)
    try:
        from dpcheck.adapters.crosshair.paths import explore

        ending = explore(probe, load_target(target), paths, PATH_SECONDS, send)
    except BaseException as error:
        ending = f"it failed with {one_line(error)[:120]}"
    send(("end", ending))


def _progress(program: Program, limits: _Limits) -> Generator[Progress, None, None]:
    """The messages of a worker that runs `program`. The last one says how it ended."""
    try:
        worker = Worker.fork(program)
    except OSError as error:
        yield "end", f"no process could be started: {error.strerror}"
        return
    with worker:
        try:
            while True:
                yield worker.receive(lambda: limits.exceeded(worker.process, heard=False))
                worker.check_memory()
                if why := limits.exceeded(worker.process, heard=True):
                    yield "end", why
        except WorkerTooLarge:
            yield "end", "it was stopped for taking too much memory"
        except WorkerStuck as stuck:
            yield "end", str(stuck)
        except Exception:  # such as a candidate that does not unpickle
            yield "end", "its process ended early"


class _Limits:
    """The worker's budget. It is in processor time, so that a busy machine finds the same."""

    def __init__(self, seconds: float, wall: float, due: Callable[[], bool]) -> None:
        self._seconds, self._due = seconds, due
        self._deadline = time.monotonic() + wall
        self._began: float | None = None
        self._heard = self._used = 0.0
        self._ran = time.monotonic()

    def exceeded(self, process: psutil.Process | None, heard: bool) -> str:
        """Why the worker must be stopped now, if it must."""
        used, running, now = self._used, False, time.monotonic()
        with suppress(psutil.Error):
            if process:
                used = sum(process.cpu_times()[:2])
                running = process.status() == psutil.STATUS_RUNNING
        if heard:
            self._heard = used
            self._began = used if self._began is None else self._began
        if heard or running or used > self._used:
            self._used, self._ran = used, now
        allowed = START_SECONDS if self._began is None else PATH_SECONDS
        if max(used - self._heard, now - self._ran) > allowed:
            return "it was stopped on one that did not end"
        spent = self._began is not None and used - self._began > self._seconds
        return "its time ran out" if spent or now > self._deadline or self._due() else ""
