"""Primitives: the functions of libraries, and of users, that are told the value that they hide."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

import numpy as np

from dpcheck.core.errors import InputError
from dpcheck.targets.noise.noisy import Noisy, plain_call
from dpcheck.targets.noise.samplers import Hook
from dpcheck.targets.noise.tape import running_tape


@dataclass(frozen=True)
class Noise:
    """What one call of a primitive does: it returns `value` plus noise of this kind and scale.

    "laplace", "gaussian", "logistic", "gumbel", "exponential" and "uniform" are taken at their
    word. Any other kind is only entered in the ledger.
    """

    kind: str
    value: Any
    scale: float
    sensitivity: float | None = None


Describe = Callable[..., Noise | None]

_REGISTERED: dict[tuple[int, str], tuple[Any, str, Describe]] = {}


def register_noise(owner: object, name: str, describe: Describe) -> None:
    """Let audits see the primitive `owner.name`, where `owner` is a module or a class.

    `describe` takes the primitive's arguments and returns a `Noise`, or None to leave a call alone.

    >>> class Vault:
    ...     def blur(self, value, epsilon): ...
    >>> register_noise(Vault, "blur", lambda _, x, epsilon: Noise("laplace", x, 1 / epsilon))
    """
    if not (isinstance(name, str) and callable(getattr(owner, name, None)) and callable(describe)):
        raise InputError(
            "register_noise takes a module or class, the name of its function, and a function "
            "that describes a call"
        )
    _REGISTERED[id(owner), name] = owner, name, describe


def _hooked(real: Callable[..., Any], describe: Describe) -> Callable[..., Any]:
    @wraps(real)
    def primitive(*args: Any, **options: Any) -> Any:
        tape = running_tape()
        noise = tape and describe(*args, **options)
        if not (
            tape and noise and isinstance(noise.value, numbers.Real) and 0 <= noise.scale < math.inf
        ):
            return real(*args, **options)
        declared = None if noise.sensitivity is None else float(noise.sensitivity)
        call = partial(plain_call, real, *args, **options)
        return tape.hide(noise.kind, noise.value, float(noise.scale), declared, call)

    return primitive


def _diffprivlib(kind: str, scale: Callable[[Any], float]) -> Describe:
    def describe(mechanism: Any, value: Any) -> Noise:
        with np.errstate(all="ignore"):
            return Noise(kind, value, scale(mechanism), mechanism.sensitivity)

    return describe


def _pydp(mechanism: Any, result: Any) -> Noise:
    """It rounds the noise for an integer."""
    rounded = "" if isinstance(result, float | Noisy) else "rounded "
    if hasattr(mechanism, "diversity"):
        return Noise(f"{rounded}laplace", result, mechanism.diversity, mechanism.sensitivity)
    return Noise(f"{rounded}gaussian", result, mechanism.std, mechanism.l2_sensitivity)


def _selection(real: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(real)
    def should_keep(strategy: Any, *args: Any, **options: Any) -> Any:
        if (tape := running_tape()) is None:
            return real(strategy, *args, **options)
        return tape.draw("uniform", 0.0, 1.0) < strategy.probability_of_keep(*args, **options)

    return should_keep


def _described() -> Iterator[tuple[Any, str, Describe]]:
    if library := sys.modules.get("diffprivlib.mechanisms"):
        scales: dict[str, Callable[[Any], float]] = {
            "Laplace": lambda m: m.sensitivity / (m.epsilon - np.log(1 - m.delta)),
            "Gaussian": lambda m: m._scale,
            "Geometric": lambda m: np.divide(m.sensitivity, m.epsilon),
        }
        for name, scale in scales.items():
            yield getattr(library, name), "randomise", _diffprivlib(name.lower(), scale)
    if library := sys.modules.get("pydp._pydp._mechanisms"):
        yield library.NumericalMechanism, "add_noise", _pydp
    yield from _REGISTERED.values()


def primitive_hooks() -> Iterator[Hook]:
    """For the libraries that are loaded."""
    for owner, name, describe in _described():
        hook = _hooked(getattr(owner, name), describe)
        bound = isinstance(vars(owner).get(name), staticmethod | classmethod)
        yield owner, name, staticmethod(hook) if bound else hook
    library = sys.modules.get("pydp._pydp._partition_selection")
    for owner in vars(library).values() if library else ():
        if isinstance(owner, type) and {"should_keep", "probability_of_keep"} <= vars(owner).keys():
            yield owner, "should_keep", _selection(owner.should_keep)  # type: ignore[attr-defined]
