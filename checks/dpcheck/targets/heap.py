"""Finding objects wherever the process keeps them."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from itertools import compress
from typing import Any


def instances(*kinds: type, untracked: bool = False) -> list[Any]:
    """Of these classes or their subclasses. None of their code is run.

    Objects that cannot be in a cycle, such as PyTorch's generators, are `untracked` by the
    collector, and take longer to find. One of those may be listed twice.
    """
    wanted = {each for kind in kinds for each in _family(kind)}
    things = layer = gc.get_objects()
    while untracked and (layer := [x for x in gc.get_referents(*layer) if not gc.is_tracked(x)]):
        things += layer
    return list(compress(things, map(wanted.__contains__, map(type, things))))


def _family(kind: type) -> Iterator[type]:
    yield kind
    for each in list[type](type.__subclasses__(kind)):
        yield from _family(each)
