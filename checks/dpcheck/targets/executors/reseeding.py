"""Give a worker's generators fresh entropy. Workers that load one seed would repeat its noise."""

from __future__ import annotations

import gc
import random
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from dpcheck.targets.heap import instances


def reseed_process() -> None:
    """Every generator that exists now, wherever it is kept. Not for the user's process."""
    torch: Any = sys.modules.get("torch")
    gc.unfreeze()  # the collector lists no frozen object
    kinds = [random.Random, np.random.BitGenerator, np.random.SeedSequence, np.random.RandomState]
    if hasattr(torch, "Generator"):
        found = [torch.default_generator, *instances(*kinds, torch.Generator, untracked=True)]
        torch.seed()  # those of its devices
    else:
        found = instances(*kinds)
    random.seed()
    np.random.seed()
    for generator in found:
        with suppress(Exception):  # a subclass may refuse; `echoes` then sees what it repeats
            _reseed(generator)


def _reseed(generator: Any) -> None:
    if isinstance(generator, np.random.BitGenerator):
        generator.state = type(generator)().state
    elif isinstance(generator, np.random.SeedSequence):  # what `spawn` draws on
        generator.__init__()  # type: ignore[misc]
    elif isinstance(generator, np.random.RandomState):  # it keeps a spare normal draw
        generator.set_state(generator.get_state(legacy=False) | {"has_gauss": 0})
    else:
        generator.seed()
