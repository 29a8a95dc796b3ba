"""`audit` and `assert_private`."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dpcheck import pytest_plugin
from dpcheck.audits.frame import Options, Stop, after, demand, read_options, run
from dpcheck.audits.result import AuditResult
from dpcheck.audits.sampled.engine import Audit, Saved
from dpcheck.audits.sampled.evidence import MOST_CALLS
from dpcheck.audits.sampled.histogram import histogram
from dpcheck.audits.sampled.judge.chunks import Chunk, GuardedMechanism, Observe
from dpcheck.audits.sampled.judge.claims import read_guarantee
from dpcheck.audits.sampled.judge.sampling import Sampler
from dpcheck.audits.sampled.report import AuditHeader, report
from dpcheck.audits.sampled.workers.runner import RemoteRunner, runner_on
from dpcheck.audits.saving import WitnessStore
from dpcheck.audits.traced.engine import FEWEST_CALLS
from dpcheck.audits.traced.report import TracedFindings, with_sampling, without_sampling
from dpcheck.audits.traced.running import Tracing
from dpcheck.core.budget import Budget
from dpcheck.core.errors import InputError
from dpcheck.core.parameters import number
from dpcheck.core.progress import progress
from dpcheck.core.settings import restoring_path
from dpcheck.neighbours import Neighbours, as_neighbours
from dpcheck.neighbours.base import Pair
from dpcheck.neighbours.search import operators_for
from dpcheck.targets.executors.options import WorkerOptions
from dpcheck.targets.guard import Guarded
from dpcheck.targets.loading import Target, load_target, target_name
from dpspec.exact import Number

DEFAULT_SECONDS = 10.0
DEFAULT_CONFIDENCE = 0.999999


@dataclass(frozen=True)
class AuditRequest:
    """An audit's checked arguments. They travel to the process that runs it."""

    target: Target
    header: AuditHeader
    alpha: float
    options: Options
    started: float
    """By `time.time`, which the processes share."""
    real_numbers: bool
    observe: Observe | None
    workers: WorkerOptions
    exactly: Callable[[], AuditResult] | None
    """The exact audit, if that was asked for."""
    black_box: bool = False
    eager: bool = False
    saved: Saved | None = None
    suspects: Sequence[Pair] = ()
    """Pairs to trace first."""


def audit_request(
    mechanism: Target,
    neighbours: Neighbours | Sequence[Any],
    *,
    epsilon: Number | None = None,
    delta: Number | None = None,
    rho: Number | None = None,
    mu: Number | None = None,
    calls: Number | None = None,
    seconds: Number | None = None,
    confidence: Number = DEFAULT_CONFIDENCE,
    real_numbers: bool = False,
    black_box: bool = False,
    exact: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Any = None,
    observe: Callable[[Any], Any] | None = None,
    seed: int | None = None,
) -> AuditRequest:
    relation = as_neighbours(neighbours)
    if not callable(mechanism) and not isinstance(mechanism, str):
        raise InputError(f"the mechanism must be a function or a TARGET, not {mechanism!r:.40}")
    if observe is not None and not callable(observe):
        raise InputError("observe must be a function of the mechanism's output")
    if strict and not exact:
        raise InputError("strict goes with exact")
    claim = read_guarantee(epsilon, delta, rho, mu)
    level = number("confidence", confidence, above=0, below=1)
    options = read_options(
        calls=calls, seconds=seconds, seed=seed, strict=strict, most_calls=MOST_CALLS, seed_bits=48
    )
    workers, exactly = WorkerOptions.read(mechanism, jobs, scheduler, executor), None
    if exact:
        from dpcheck.audits.deterministic.exact import audit_exact

        _refuse_if_exact(rho=rho, mu=mu, observe=observe, scheduler=scheduler, executor=executor)
        assert epsilon is not None
        exactly = partial(
            audit_exact,
            mechanism,
            relation,
            epsilon=epsilon,
            delta=delta or 0,
            strict=strict,
            seed=seed,
            seconds=seconds,
        )
    return AuditRequest(
        target=mechanism,
        header=AuditHeader(target_name(mechanism), claim, relation, float(level), options.seed),
        alpha=max(float(1 - level), 1e-300),
        options=options,
        started=time.time(),
        real_numbers=bool(real_numbers),
        observe=observe,
        workers=workers,
        exactly=exactly,
        black_box=bool(black_box),
    )


def _refuse_if_exact(**given: object) -> None:
    for name, value in given.items():
        if value is not None:
            raise InputError(f"an exact audit does not take {name}")


@after(audit_request)
def audit(request: AuditRequest) -> AuditResult:
    """Spend the whole budget on the best lower bound on a mechanism's privacy loss.

    `mechanism` is `f(data)`, `f(data, rng)` or `f(data, rng, size)`, or a TARGET that names one.
    The claim is `epsilon` with an optional `delta`, or `rho` (zCDP), or `mu` (Gaussian DP). The
    budget is `calls`, `seconds` or both; with neither it is ten seconds. A correct mechanism is
    refuted with a chance of at most 1 - `confidence`.

    It first looks inside, at the noise that the mechanism draws; `black_box` only samples.
    `real_numbers` ignores leaks through the low bits of floats. `observe` picks what is released
    from each output. `exact` takes `f(data)` to return `{output: probability}`, and `strict` then
    refutes even an excess that rounding explains. The calls run in `jobs` processes, on the Dask
    cluster at `scheduler`, or through `executor.submit`.

    >>> def thin(rows, rng):
    ...     return rows.sum() + rng.laplace(0, 0.9)
    >>> audit(thin, Replace(bounds=(0, 1)), epsilon=1, calls=200).verdict == "refuted"
    True
    """
    return _check(request)


@after(audit_request)
def assert_private(request: AuditRequest) -> AuditResult:
    """Like `audit`, but stop once a violation is certain, and raise unless the verdict is a pass.

    Under pytest a witness is saved in `.dpcheck/`, and is tried first on the next run.

    >>> def count(rows, rng):
    ...     return len(rows) + rng.laplace()
    >>> assert_private(count, AddRemove(), epsilon=1, calls=200, real_numbers=True).method
    'traced'
    """
    __tracebackhide__ = True
    header, store = request.header, WitnessStore.of_running_test()

    def message(result: AuditResult) -> str:
        lines = [str(result).removeprefix("refuted: ")]
        if store and result.evidence:
            observed = request.observe is not None
            lines.append(store.keep(result, request.target, header.neighbours, observed))
        return "\n  ".join(lines)

    if store and not request.exactly:
        saved = store.recall(header.neighbours, header.claim, request.alpha, request.real_numbers)
        request = replace(request, saved=saved, suspects=store.traced_pairs(header.neighbours))
    return demand(_check(replace(request, eager=True)), message)


def _check(request: AuditRequest) -> AuditResult:
    result = run_audit(request)
    if test := pytest_plugin.running_test():
        test.record("\n  ".join([f"{result.verdict}: {result.reason}", *result.notes]))
    return result


def run_audit(request: AuditRequest) -> AuditResult:
    if request.exactly:
        return request.exactly()
    # An executor cannot be sent to another process, so the audit stays in this one.
    with restoring_path():
        target = request.target if request.workers.executor is None else load_target(request.target)
        return run(partial(_work, request), target, request.header.unknown, request.options.seconds)


def _work(request: AuditRequest, guarded: Guarded, stop: Stop) -> AuditResult:
    header, calls = request.header, request.options.calls
    mechanism, notes = GuardedMechanism(guarded, request.observe), list[str]()
    with (
        runner_on(request.workers, mechanism, calls, notes) as runner,
        progress(f"auditing {header.name}") as show,
    ):
        traced = None
        if not request.black_box and (calls or FEWEST_CALLS) >= FEWEST_CALLS:
            traced = _traced(request, guarded, runner, stop)
            if stop.reason or (request.eager and traced.bound):
                return traced.result or replace(header.unknown(stop.reason), calls=traced.calls)
            if traced.too_large:
                return without_sampling(header, traced)
        engine = _sampled(request, mechanism, runner, traced, show, stop)
    result = report(header, engine, stop.reason)
    result = replace(result, notes=(*result.notes, *notes), histogram=histogram(engine, result))
    return with_sampling(header, traced, engine, result, stop.reason) if traced else result


def _traced(
    request: AuditRequest, guarded: Guarded, runner: RemoteRunner | None, stop: Stop
) -> TracedFindings:
    """Whoever makes the calls traces them too, so a worker's crash is still only a verdict."""
    header, seconds = request.header, _seconds_left(request)
    tracing = Tracing(
        header=header,
        alpha=request.alpha,
        eager=request.eager,
        calls=request.options.calls,
        seconds=seconds,
        loading_counts=request.options.seconds is not None,
        suspects=request.suspects,
    )
    found = TracedFindings()
    with stop.catching(lambda: 0, "call"):
        if runner:
            first, _ = next(operators_for(header.neighbours).candidates())
            runner.begin(Chunk((first,), (1,), (header.seed, 0)), _end(seconds))
            if tracing.calls:
                spent = sum(reply.calls for reply in runner.opening)
                tracing = replace(tracing, calls=max(tracing.calls - spent, 1))
        if runner and runner.far:
            found = runner.tasks.apply(tracing.run, _end(seconds))
        else:
            found = tracing.run(guarded, request.observe)
        vars(stop).update(vars(found.stop))
    return found


def _end(seconds: float | None) -> float:
    return time.monotonic() + (seconds or math.inf)


def _sampled(
    request: AuditRequest,
    mechanism: GuardedMechanism,
    runner: RemoteRunner | None,
    traced: TracedFindings | None,
    show: Callable[[float], None],
    stop: Stop,
) -> Audit:
    """With what tracing has left of the budget, and of the chance of a false alarm."""
    header, options = request.header, request.options
    before = traced or TracedFindings(alpha=request.alpha, seconds_left=_seconds_left(request))
    budget = Budget(
        options.calls and max(options.calls - before.calls, 1), before.seconds_left, show
    )
    sampler = Sampler(mechanism, header.seed, budget, runner.run if runner else None)
    engine = Audit(
        sampler, header.neighbours, header.claim, before.alpha, request.real_numbers, request.eager
    )
    engine.traced_calls, engine.suspects = before.calls, [*before.suspects]
    with stop.catching(lambda: before.calls + budget.calls, "call"):
        if budget.timed and not traced:
            first, _ = next(engine.operators.candidates())
            sampler.warm_up(first, counted=options.seconds is not None)
        engine.run(request.saved)
    return engine


def _seconds_left(request: AuditRequest) -> float | None:
    """Loading counts toward the user's own limit, but cannot take all of it."""
    if (seconds := request.options.seconds) is None:
        return DEFAULT_SECONDS if request.options.calls is None else None
    return max(seconds - (time.time() - request.started), seconds / 2)
