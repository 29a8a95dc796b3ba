"""Look for randomness that passes the hooks by."""

from __future__ import annotations

import gc
import pickle
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from dpcheck.targets.built_ins import DRAWING, watched
from dpcheck.targets.heap import instances

_OPAQUE = ("opendp", "numba", "jax", "tensorflow", "cupy")
"""These draw in compiled code, where no call can be seen."""
_FROZEN = 5000
"""Python freezes a few objects of its own."""


class Unseen:
    """The generators of NumPy and PyTorch are watched by their states, others as they are used."""

    def __init__(self, ours: np.random.Generator) -> None:
        every = instances(np.random.BitGenerator)
        self._generators = [each for each in every if each is not ours.bit_generator]
        self._states, self._excusing = b"", False
        self._blind = "gc.freeze may hide its generators" * (gc.get_freeze_count() > _FROZEN)
        self.found = ""
        """Why not all the randomness of the last call was seen, or nothing."""

    def during(self, function: Callable[..., Any], *args: Any) -> Any:
        self.found, self._states = self._blind, self._now()
        try:
            return watched(self._see, function, *args, opaque=_OPAQUE)
        finally:
            self._compare()

    def excused(self, call: Callable[[], Any]) -> Any:
        """Within `during`, a call that a hook makes."""
        self._compare()
        self._excusing = True
        try:
            return call()
        finally:
            self._excusing, self._states = False, self._now()

    def _now(self) -> bytes:
        states = pickle.dumps([generator.state for generator in self._generators], 2)
        torch = sys.modules.get("torch")
        return states + (torch.get_rng_state().numpy().tobytes() if torch else b"")

    def _compare(self) -> None:
        if not self.found and self._now() != self._states:
            self.found = "it also draws from a generator that has no hook"

    def _see(self, what: str, name: str) -> None:
        if what == DRAWING and not self._excusing:
            self.found = f"it also draws through {name}, which has no hook"
