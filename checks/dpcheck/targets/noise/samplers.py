"""The samplers of NumPy, SciPy and Python, as they are while a tape runs."""

from __future__ import annotations

import math
import operator
import pickle
import random
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial, wraps
from itertools import accumulate
from typing import Any

import numpy as np

from dpcheck.targets.noise.noisy import plain_call
from dpcheck.targets.noise.tape import Tape, running_tape

Hook = tuple[Any, str, Callable[..., Any]]
"""An owner, the name of its attribute, and what stands in for that."""
Sampling = Callable[..., Any]
"""Takes a tape and a sampler's arguments. It leaves them to the sampler if it gives NotImplemented
or raises."""

_MOST_OPTIONS = 64


def _scaled(kind: str) -> Sampling:
    def sample(tape: Tape, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        width = np.asarray(scale, float)
        ends = (width.min(initial=0), width.max(initial=0)) if width.ndim else [float(width)]
        proper = all(0 <= end < math.inf for end in ends)
        return tape.draw(kind, loc, width, size) if proper else NotImplemented

    return sample


_laplace, _gaussian, _exponential, _uniform = map(
    _scaled, ("laplace", "gaussian", "exponential", "uniform")
)


def _picked(tape: Tape, options: Any, chances: Any = None) -> Any:
    if not 0 < len(options) <= _MOST_OPTIONS:
        return NotImplemented
    chances = np.full(len(options), 1 / len(options)) if chances is None else np.asarray(chances)
    if chances.shape != (len(options),) or chances.min() < 0 or not abs(chances.sum() - 1) < 1e-9:
        return NotImplemented
    u = tape.draw("uniform", 0.0, 1.0)
    *ends, whole = accumulate(map(Fraction, chances.tolist()))  # floats would lose a small chance
    return options[next((i for i, end in enumerate(ends) if u < end / whole), len(ends))]


def _choice(tape: Tape, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    if size is not None:
        return NotImplemented
    return _picked(tape, np.asarray(a) if np.ndim(a) else range(a), p)


def _integer(tape: Tape, low: Any, high: Any = None) -> Any:
    return _picked(tape, range(low) if high is None else range(low, high))


def _coin(tape: Tape, n: Any, p: Any) -> Any:
    return _picked(tape, (1, 0), [p, 1 - p]) if operator.index(n) == 1 else NotImplemented


def _singly(ours: Sampling) -> Sampling:
    """Python's samplers make one draw, even if it is then added to an array."""

    @wraps(ours)
    def sample(tape: Tape, *args: Any, **options: Any) -> Any:
        arrays = any(np.ndim(x) for x in (*args, *options.values()))
        return NotImplemented if arrays else ours(tape, *args, **options)

    return sample


def _between(tape: Tape, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return _uniform(tape, low, np.subtract(high, low), size)


_NUMPY: dict[str, Sampling] = {
    "laplace": _laplace,
    "normal": _gaussian,
    "logistic": _scaled("logistic"),
    "gumbel": _scaled("gumbel"),
    "uniform": _between,
    "exponential": lambda tape, scale=1.0, size=None: _exponential(tape, 0.0, scale, size),
    "standard_normal": lambda tape, size=None: _gaussian(tape, size=size),
    "standard_exponential": lambda tape, size=None: _exponential(tape, size=size),
    "random": lambda tape, size=None: _uniform(tape, size=size),
    "choice": _choice,
    "binomial": _coin,
}
_LEGACY: dict[str, Sampling] = {
    "random_sample": _NUMPY["random"],
    "rand": lambda tape, *shape: _uniform(tape, size=shape or None),
    "randn": lambda tape, *shape: _gaussian(tape, size=shape or None),
    "randint": _integer,
}
_PYTHON: dict[str, Sampling] = {
    **dict.fromkeys(
        ["gauss", "normalvariate"], lambda tape, mu=0.0, sigma=1.0: _gaussian(tape, mu, sigma)
    ),
    "random": lambda tape: _uniform(tape),
    "uniform": lambda tape, a, b: _between(tape, a, b),
    "expovariate": lambda tape, lambd=1.0: _exponential(tape, 0.0, 1 / lambd),
    "randint": lambda tape, a, b: _integer(tape, a, b + 1),
    "randrange": _integer,
}
_PYTHON = {name: _singly(ours) for name, ours in _PYTHON.items()}
_PYTHON["choice"] = lambda tape, seq: _picked(tape, seq)
_SCIPY = {"norm": "gaussian", "expon": "exponential", "gumbel_r": "gumbel"}
_SCIPY |= {name: name for name in ("laplace", "logistic", "uniform")}


def _hooked(
    real: Callable[..., Any],
    name: str,
    ours: Sampling | None,
    state: Callable[[], Hashable] | None = None,
    skip: int = 0,
) -> Any:
    """`state` is that of a generator which the code can seed. `skip` is 1 for a method."""

    @wraps(real)
    def hook(*args: Any, **options: Any) -> Any:
        if (tape := running_tape()) is None:
            return real(*args, **options)
        drawn = NotImplemented
        if ours and state:
            drawn = tape.seeded(name, partial(plain_call, real, *args, **options), state)
        if ours and drawn is NotImplemented:
            with suppress(TypeError, ValueError, LookupError, ArithmeticError):
                drawn = ours(tape, *args[skip:], **options)
        if drawn is NotImplemented:
            return tape.other(name, lambda: real(*args, **options))
        return drawn

    return hook


def reseeding(real: Callable[..., Any]) -> Callable[..., Any]:
    """It moves a generator, but draws nothing."""

    @wraps(real)
    def seed(*args: Any, **options: Any) -> Any:
        call, tape = partial(real, *args, **options), running_tape()
        return tape.really(call) if tape else call()

    return seed


def _numpy_state() -> Hashable:
    return pickle.dumps(np.random.get_state(legacy=False), 2)


class TapedGenerator(np.random.Generator):
    """An ordinary Generator, except in a thread with a tape."""


for _name in (name for name in vars(np.random.Generator) if name[0] != "_"):
    if callable(_real := getattr(np.random.Generator, _name)):
        _ours = (_NUMPY | {"integers": _integer}).get(_name)
        setattr(TapedGenerator, _name, _hooked(_real, _name, _ours, skip=1))


def _default_rng(real: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(real)
    def default_rng(seed: Any = None) -> Any:
        tape = running_tape()
        if tape is None or seed is not None:
            return real(seed)
        return TapedGenerator(np.random.PCG64(tape.draws.rng.integers(1 << 62)))

    return default_rng


def _rvs(real: Callable[..., Any], shared: object) -> Callable[..., Any]:
    @wraps(real)
    def rvs(law: Any, *args: Any, random_state: Any = None, **options: Any) -> Any:
        tape, source = running_tape(), law.random_state if random_state is None else random_state
        if tape is None or not (source is shared or isinstance(source, TapedGenerator)):
            return real(law, *args, random_state=random_state, **options)
        standard = type(law).__module__.startswith("scipy.stats") and law.name in _SCIPY
        ours = _scaled(_SCIPY[law.name]) if standard else None
        state = _numpy_state if source is shared else None
        sample = _hooked(partial(real, law, random_state=source), law.name, ours, state)
        return sample(*args, **options)

    return rvs


def sampler_hooks() -> Iterator[Hook]:
    """For the libraries that are loaded."""
    for name in (name for name in vars(np.random.RandomState) if name[0] != "_"):
        if (real := getattr(np.random, name, None)) and name not in (
            "seed",
            "get_state",
            "set_state",
        ):
            yield np.random, name, _hooked(real, name, (_NUMPY | _LEGACY).get(name), _numpy_state)
    yield np.random, "default_rng", _default_rng(np.random.default_rng)
    for name, ours in _PYTHON.items():
        yield random, name, _hooked(getattr(random, name), name, ours, random.getstate)
    for owner, name in [
        (np.random, "seed"),
        (np.random, "set_state"),
        (random, "seed"),
        (random, "setstate"),
    ]:
        yield owner, name, reseeding(getattr(owner, name))
    if stats := sys.modules.get("scipy.stats"):
        for owner in (stats.rv_continuous, stats.rv_discrete):
            yield owner, "rvs", _rvs(owner.rvs, stats.norm.random_state)
