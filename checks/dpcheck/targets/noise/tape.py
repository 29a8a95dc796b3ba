"""The tape of one call: it supplies the noise, and notes each draw."""

from __future__ import annotations

import math
import numbers
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from dpcheck.targets.noise.kinds import KINDS
from dpcheck.targets.noise.noisy import Branching, Noisy, NoisyArray, value_of
from dpcheck.targets.noise.seeds import Seeds
from dpcheck.targets.noise.unseen import Unseen
from dpspec.arrays import Floats

MOST_FOLLOWED = 2000
"""Draws in a run that is followed."""
_WRAPPERS = ("add_noise", "randomise", "apply_laplace_mechanism", "apply_gaussian_mechanism")
_PLUMBING = (
    *("dpcheck.targets.noise", "numpy.", "scipy.stats", "torch.distributions"),
    "pipeline_dp.dp_computations",
)
_running = threading.local()


class CodePlace(NamedTuple):
    file: str
    line: int
    offset: int
    """Of the instruction, which tells the draws of one line apart."""


@dataclass(frozen=True)
class Drawn:
    """One call of a sampler. Those of a known kind made the draws numbered `indices`."""

    place: CodePlace
    noise: str
    scale: float | None = None
    indices: range = range(0)
    primitive: bool = False
    """Whether it was told the value that it hides."""
    value: float | None = None
    declared: float | None = None
    result: Any = None


class Draws:
    """The noise of a run, as a stream of uniform numbers that each kind reads in its own way."""

    def __init__(self, rng: np.random.Generator, chosen: Mapping[int, float] | None = None) -> None:
        self.rng, self._chosen, self._uniform = rng, chosen or {}, np.empty(0)
        self._read: dict[str, Floats] = {}

    def of(self, kind: str, indices: range) -> Floats:
        if (missing := indices.stop - len(self._uniform)) > 0:
            more = self.rng.random(max(missing, len(self._uniform), 16))
            self._uniform = np.concatenate([self._uniform, np.maximum(more, 2.0**-54)])
            self._read.clear()
        if kind not in self._read:
            self._read[kind] = KINDS[kind].quantile(self._uniform)
        values = self._read[kind][indices.start : indices.stop].copy()
        for index in self._chosen.keys() & indices if self._chosen else ():
            values[index - indices.start] = self._chosen[index]
        return values


class GivenDraws(Draws):
    """The first draws are these, and the rest are 0, if the noise is Gaussian."""

    def __init__(self, rng: np.random.Generator, given: Floats) -> None:
        super().__init__(rng)
        self._given = given

    def of(self, kind: str, indices: range) -> Floats:
        if kind != "gaussian":
            return super().of(kind, indices)
        given = self._given[indices.start : indices.stop]
        return np.append(given, np.zeros(len(indices) - len(given)))


class Tape:
    """With a `branching`, draws are `Noisy`. With `earlier`, primitives repeat what they gave."""

    def __init__(
        self, draws: Draws, branching: Branching | None = None, earlier: Sequence[Drawn] = ()
    ) -> None:
        self.draws, self.branching = draws, branching
        self.log: list[Drawn] = []
        self.count = 0
        self.seeds = Seeds()
        self.unseen: Unseen | None = None
        """What watches this call, if anything does."""
        self._run = object()
        self._earlier = iter([each for each in earlier if each.primitive])

    def draw(self, kind: str, loc: Any, scale: Any, size: Any = None) -> Any:
        """loc + scale·noise, with NumPy's rules for shapes."""
        loc, scale = np.asarray(loc), np.asarray(scale, float)
        shape = np.broadcast(loc, scale).shape if size is None else np.empty(size, []).shape
        loc, scale = (np.broadcast_to(x, shape) if x.ndim else x for x in (loc, scale))
        indices = range(self.count, self.count + math.prod(shape))
        self.count = indices.stop
        if indices:
            self.log.append(
                Drawn(_place(), kind, float(scale.min() if scale.ndim else scale), indices)
            )
        noise: Any = self.draws.of(kind, indices)
        if (run := self.branching) and self.count > MOST_FOLLOWED:
            run.lose(f"it makes over {MOST_FOLLOWED:,} draws")
        if run and run.following:
            each = (run.draw(i, kind, z) for i, z in zip(indices, noise.tolist(), strict=True))
            noise = np.fromiter(each, object, len(indices)).view(NoisyArray)
        if size is None and not shape:
            loc, only = loc.item(), noise.item()
            return (loc if isinstance(loc, Noisy) else float(loc)) + float(scale) * only
        return loc + scale * noise.reshape(shape)

    def other(self, noise: str, sample: Callable[[], Any]) -> Any:
        """A draw whose law is not known, made by the real sampler."""
        self.log.append(Drawn(_place(), noise))
        if self.branching:
            self.branching.lose(f"it calls {noise}, whose effect is not read")
        return self.really(sample)

    def really(self, call: Callable[[], Any]) -> Any:
        """With no hook in its way. What it draws has been accounted for."""
        with using(None):
            return self.unseen.excused(call) if self.unseen else call()

    def seeded(self, noise: str, sample: Callable[[], Any], state: Callable[[], Hashable]) -> Any:
        """The real sampler's draw, if its generator keeps coming back to one `state` here.

        Otherwise NotImplemented.
        """
        place = _place()
        if place in self.seeds.fixed:
            result = self.really(sample)
        elif self.seeds.looks_at(place, self._run):
            before, result = state(), self.really(sample)
            if state() != before:
                self.seeds.saw(place, hash(before))
        if place not in self.seeds.fixed:
            return NotImplemented
        self.log.append(Drawn(place, f"{noise} (repeated)"))
        return result

    def hide(
        self, noise: str, value: Any, scale: float, declared: float | None, real: Callable[[], Any]
    ) -> Any:
        """A primitive's value with its noise. The real one runs too: it may charge a budget."""
        logged, place, plain = len(self.log), _place(), float(value_of(value))
        before, result = next(self._earlier, None), self.really(real)
        known = noise in KINDS and isinstance(result, numbers.Real)
        if known and scale and self.seeds.looks_at(place, self._run):
            self.seeds.saw(place, f"{(float(result) - plain) / scale:.10g}")
        if before and before.place == place:
            result = before.result
        elif not known:
            self.other(noise, lambda: None)
        elif place not in self.seeds.fixed:
            result = self.draw(noise, value, scale)
        noise += " (repeated)" * (place in self.seeds.fixed)
        indices = self.log.pop().indices if len(self.log) > logged else range(0)
        self.log.append(
            Drawn(place, noise, scale, indices, True, plain, declared, value_of(result))
        )
        return result


def running_tape() -> Tape | None:
    tape: Tape | None = getattr(_running, "tape", None)
    return tape


@contextmanager
def using(tape: Tape | None) -> Iterator[None]:
    outer, _running.tape = running_tape(), tape
    try:
        yield
    finally:
        _running.tape = outer


def _place() -> CodePlace:
    """The nearest caller that is not itself a way to draw noise."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back and (
        frame.f_globals.get("__name__", "").startswith(_PLUMBING)
        or frame.f_code.co_name in _WRAPPERS
    ):
        frame = frame.f_back
    file = frame.f_code.co_filename
    if file == "<dynamic-code>":  # as cloudpickle sends it to a worker
        file = frame.f_globals.get("__file__") or file
    return CodePlace(file, frame.f_lineno, frame.f_lasti)
