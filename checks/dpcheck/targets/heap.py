"""Finding objects wherever the process keeps them."""

from __future__ import annotations

import gc
from collections.abc import Container
from itertools import compress
from typing import Any


def instances(kinds: Container[type]) -> list[Any]:
    """Those that the collector lists, of exactly these classes. None of their code is run."""
    things = gc.get_objects()
    return list(compress(things, map(kinds.__contains__, map(type, things))))
