"""Call a user's function, and stop it if it hangs, eats memory or tries to exit."""

from __future__ import annotations

import ctypes
import os
import reprlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import Any

import psutil

from dpcheck.core.parameters import duration, number
from dpcheck.core.settings import Shared, replaced
from dpcheck.targets.loading import Target, load_target, one_line, target_name
from dpcheck.targets.stacks import in_callback, in_import
from dpcheck.targets.status import CALL, FIRST, IMPORTING, LIMIT, LOAD_SECONDS, USUAL, CallStatus

POLL_SECONDS = 0.05
CALLBACK_SECONDS = 1.0
"""How long a stop waits for a callback from C to return."""

_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxtuple = 24
_SHORT.maxother = 200


def call_seconds() -> float:
    """How long one call may take."""
    name = "DPCHECK_CALL_SECONDS"
    return duration(name, os.environ.get(name, 10))


def memory_bytes() -> int:
    """How much memory a check, with the code that it runs, may add."""
    name = "DPCHECK_MEMORY_GB"
    return int(number(name, os.environ.get(name, 4), above=0) * 2**30)


def memory_words(limit: int) -> str:
    return f"took over {limit / 2**30:g} GB of memory (DPCHECK_MEMORY_GB)"


class TargetFault(BaseException):
    """The user's code cannot be run on. The message names the call and what it did.

    It is no `Exception`, so that it passes through searches that treat those as outputs.
    """


class _Stop(BaseException):
    """Thrown into a call from outside."""


class Guarded:
    """A user's function under watch. Its ordinary exceptions pass through a call unchanged."""

    def __init__(self, watch: Watch, name: str, function: Callable[..., Any]) -> None:
        self.watch = watch
        self.name = name
        self.function = function

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        watch = self.watch
        slots = watch.status.slots
        watch.calls = call = watch.calls + 1
        if call <= watch.describe_first or call == watch.describe_also:
            watch.status.describe(call, self._words(args, keywords))
        try:
            try:
                slots[CALL] = call
                return self.function(*args, **keywords)
            finally:
                slots[CALL] = 0
                if watch.stopped == call:  # what it did after catching that is no answer
                    raise watch.thrown
        except _Stop:
            what = watch.complaint
        except SystemExit as error:
            what = f"called sys.exit({_SHORT.repr(error.code)})"
        except MemoryError:
            what = "ran out of memory"
        except (Exception, KeyboardInterrupt, TargetFault):
            raise
        except BaseException as error:
            if type(error).__name__ == "PanicException":  # how a library written in Rust raises
                raise RuntimeError(one_line(error)) from None
            what = f"raised {one_line(error)}"
        raise TargetFault(f"{self._words(args, keywords)} {what}")

    def _words(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> str:
        shown = (" ".join(_SHORT.repr(value).split()) for value in (*args, *keywords.values()))
        return f"{self.name}({', '.join(shown)})"


class Watch:
    """The watch over one check. Its guarded functions are called from one thread."""

    def __init__(self, status: CallStatus, describe_first: int, describe_also: int) -> None:
        self.status = status
        self.calls = 0
        self.describe_first = describe_first
        self.describe_also = describe_also
        self.complaint = ""
        self.stopped = 0.0
        self.thrown: type[BaseException] = _Stop
        """The last call that was stopped from outside, and with what."""
        self.call_seconds = status.slots[USUAL] = call_seconds()
        status.slots[FIRST] = 1

    @property
    def call_seconds(self) -> float:
        """The limit of one call. A check with a deadline lowers it as the deadline nears."""
        return self.status.slots[LIMIT]

    @call_seconds.setter
    def call_seconds(self, seconds: float) -> None:
        self.status.slots[LIMIT] = seconds

    def interrupt(self) -> None:
        self.stopped, self.thrown = self.status.slots[CALL], KeyboardInterrupt
        raise KeyboardInterrupt

    def guard(self, target: Target) -> Guarded:
        """Load a target, which may misbehave as it is imported, and put it under watch."""
        name = target_name(target)
        if callable(target):
            return Guarded(self, name, target)
        usual, self.call_seconds = self.call_seconds, max(self.call_seconds, LOAD_SECONDS)
        try:
            return Guarded(self, name, Guarded(self, "import", load_target)(target))
        finally:
            self.call_seconds, self.status.slots[FIRST] = usual, self.calls + 1


@contextmanager
def watching(status: CallStatus | None = None, describe: int = 0) -> Iterator[Watch]:
    """Watch calls from a second thread.

    Within one process nothing stops a crash, or a C routine that never looks for signals;
    `supervise` covers those. It passes the `status` that it reads, and a call to `describe` there.
    """
    watch = Watch(
        status or CallStatus(), describe_first=20 if status else 0, describe_also=describe
    )
    done = threading.Event()
    with _hushing_stops(), _stopper(watch) as stop, on_interrupt(watch.interrupt):
        details = (watch, threading.get_ident(), memory_bytes(), stop, done)
        thread = threading.Thread(target=_patrol, args=details, daemon=True)
        thread.start()
        try:
            yield watch
        finally:
            done.set()
            thread.join()


@contextmanager
def on_interrupt(act: Callable[[], object]) -> Iterator[None]:
    """Have Ctrl-C call `act`, where it would otherwise raise KeyboardInterrupt."""
    usual = signal.default_int_handler
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: act())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _patrol(
    watch: Watch, thread: int, memory: int, stop: Callable[[], object], done: threading.Event
) -> None:
    process, status, call = psutil.Process(), watch.status, 0.0
    ceiling = process.memory_info().rss + memory
    while not done.wait(POLL_SECONDS):
        before, call = call, status.slots[CALL]
        if call and call == before:
            status.slots[IMPORTING] = call if in_import(thread, Guarded.__call__.__code__) else 0
        complaint = status.overdue()
        if call and not complaint and process.memory_info().rss > ceiling:
            complaint = memory_words(memory)
        if complaint:
            status.complain(call, complaint)
            watch.complaint, watch.stopped, watch.thrown = complaint, call, _Stop
            stop()


@Shared
def _hushing_stops() -> AbstractContextManager[None]:
    """Python prints what a callback or a finalizer raises, as if it were a fault of that code."""
    usual = sys.unraisablehook
    return replaced(sys, "unraisablehook", lambda lost: lost.exc_type is _Stop or usual(lost))


@contextmanager
def _stopper(watch: Watch) -> Iterator[Callable[[], object]]:
    """Yield a function by which another thread raises `_Stop` in this one."""
    thread = threading.get_ident()
    if threading.current_thread() is not threading.main_thread() or os.name != "posix":
        throw = ctypes.pythonapi.PyThreadState_SetAsyncExc
        yield (
            lambda: (
                watch.status.complaint and throw(ctypes.c_ulong(thread), ctypes.py_object(_Stop))
            )
        )
        return
    asked: dict[float, float] = {}

    def handle(_: int, frame: FrameType | None) -> None:
        if watch.status.complaint:
            # A callback that raises hands C an undefined value, on which it may crash.
            waited = time.monotonic() - asked.setdefault(watch.stopped, time.monotonic())
            if waited > CALLBACK_SECONDS or not in_callback(frame, Guarded.__call__.__code__):
                raise _Stop

    # A signal also wakes a call that sleeps. SIGALRM is left to test runners' own timeouts.
    previous = signal.signal(signal.SIGUSR2, handle)
    try:
        yield lambda: signal.pthread_kill(thread, signal.SIGUSR2)
    finally:
        signal.signal(signal.SIGUSR2, previous or signal.SIG_DFL)
