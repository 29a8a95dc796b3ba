"""The law of the output on one input: along each path of the code, linear in the draws."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from flint import fmpq

from dpcheck.audits.traced.judge.outputs import Flat, Unfollowed, flattened
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.targets.noise.linear import LinearForm
from dpcheck.targets.noise.noisy import Branching
from dpcheck.targets.noise.tape import Drawn, Draws, Tape

_LARGEST = fmpq(10**40)
_AGREEMENT = 1e-11
"""How near a plain run must come to what was read, for the size of its terms."""


@dataclass(frozen=True, eq=False)
class CodePath:
    """Where each condition is positive, the output has this shape and these numbers."""

    log: Sequence[Drawn]
    conditions: Sequence[LinearForm]
    shape: tuple[str, ...] = ()
    numbers: dict[str, LinearForm] = field(default_factory=dict)
    slack: float = 0.0
    """A number x may be off by slack·(1 + |x|), beyond the rounding of doubles."""

    def __post_init__(self) -> None:
        for form in (*self.conditions, *self.numbers.values()):
            weights = map(abs, form.weights.values())
            if abs(form.constant) > _LARGEST or any(
                not 1 / _LARGEST < w < _LARGEST for w in weights
            ):
                raise Unfollowed("its numbers are too large or too small")

    @cached_property
    def kinds(self) -> list[str]:
        """Of each draw."""
        return [each.noise for each in self.log for _ in each.indices]

    def noise(self, draws: Draws) -> list[float]:
        return [z for x in self.log if x.indices for z in draws.of(x.noise, x.indices).tolist()]


@dataclass(frozen=True, eq=False)
class TracedLaw:
    data: Any
    paths: Sequence[CodePath]
    unexplored: Sequence[CodePath] = ()
    """Beginnings of the other paths, on which the output may be anything."""
    doubt: str = ""
    """Why it is only a guess, if it is. Then nothing but confirmation counts."""

    @property
    def logs(self) -> Sequence[Sequence[Drawn]]:
        return [path.log for path in self.paths]

    def run(self, tracer: Tracer, draws: Draws, watch: bool = False) -> Flat:
        """On plain floats."""
        return tracer.flat(self.data, Tape(draws), watch)

    def allows(self, output: object) -> bool:
        """Whether an output, as the reader gives it, has the shape of some path."""
        return bool(self.unexplored) or flattened(output).shape in {x.shape for x in self.paths}

    def taken(self, draws: Draws) -> tuple[CodePath, list[float]] | None:
        """The path of these draws, and their values. None on a path not explored."""
        noises: dict[tuple[str, ...], list[float]] = {}
        for path in self.paths:
            if (key := tuple(path.kinds)) not in noises:
                noises[key] = path.noise(draws)
            if all(condition.at(noises[key]) > 0 for condition in path.conditions):
                return path, noises[key]
        return None

    def agrees(self, draws: Draws, output: Flat, looseness: float = 1) -> bool:
        if (found := self.taken(draws)) is None:
            return bool(self.unexplored)
        path, noise = found
        spread = max(map(abs, noise), default=0) + 1
        return path.shape == output.shape and all(
            abs((x := output.numbers[name]) - form.at(noise))
            <= looseness * _AGREEMENT * (form.size * spread + 1e-2) + path.slack * (1 + abs(x))
            for name, form in path.numbers.items()
        )


def read_law(
    tracer: Tracer,
    data: Any,
    most_paths: int,
    too_many: Callable[[int], bool],
    vet: Callable[[TracedLaw], None],
) -> TracedLaw:
    """One watched call for each path, and then a plain one that must agree.

    It leaves the rest unexplored once the number of paths that it knows of is `too_many`. `vet` may
    refuse the law before the plain call.
    """
    paths, missed = list[CodePath](), ""
    waiting = deque([(list[bool](), CodePath((), ()))])
    while waiting and len(paths) < most_paths and not too_many(len(paths) + len(waiting)):
        forced, start = waiting.popleft()
        path, forks = _followed(tracer, data, forced)
        missed = missed or tracer.missed
        if _spelled(path.conditions[: len(forced)]) != _spelled(start.conditions):
            raise Unfollowed("its path changes from call to call, by chance that has no hook")
        if len(waiting) + len(forks) - len(forced) > most_paths:
            raise Unfollowed(f"it has over {most_paths} paths")
        paths.append(path)
        for place in range(len(forced), len(forks)):
            other = [*path.conditions[:place], path.conditions[place].times(-1)]
            waiting.append(([*forks[:place], not forks[place]], CodePath(path.log, other)))
    law = TracedLaw(data, paths, [start for _, start in waiting], missed)
    vet(law)
    check_run(tracer, replace(law, doubt=""), tracer.draws())
    return law


def check_run(tracer: Tracer, law: TracedLaw, draws: Draws, watch: bool = False) -> Flat:
    """A run on plain floats. A law that was read must predict all of it."""
    output = law.run(tracer, draws, watch)
    if tracer.missed:
        raise Unfollowed(tracer.missed)
    if not law.doubt and not law.agrees(draws, output):
        raise Unfollowed(
            "a plain run differs from what was read: it has chance or state that has no hook, "
            "or it minds the type of a number"
        )
    return output


def _followed(tracer: Tracer, data: Any, forced: list[bool]) -> tuple[CodePath, list[bool]]:
    tape = Tape(tracer.draws(), run := Branching(forced))
    output = tracer.flat(data, tape, watch=True)
    if run.lost or (tracer.raised and tape.count):
        raise Unfollowed(run.lost or f"it needs plain floats ({tracer.raised})")
    forms = run.released or {}
    numbers = {name: forms.get(x) or LinearForm(x) for name, x in output.numbers.items()}
    return CodePath(tape.log, run.conditions, output.shape, numbers), run.forks


def _spelled(forms: Sequence[LinearForm]) -> list[object]:
    return [(form.constant, form.weights) for form in forms]
