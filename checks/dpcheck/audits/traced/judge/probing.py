"""The law of an output that no stand-in can reach, such as a tensor or a million weights.

With Gaussian draws z that the audit chooses, the output should be centre + gains·z. A few plain
runs give both, however long it is. They magnify the draws, so that rounding hides nothing.

That takes 6 calls for a million numbers, and 2 for each further input.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dpcheck.audits.traced.judge.outputs import FlatVector, Unfollowed
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.targets.noise.tape import Drawn, GivenDraws, Tape
from dpspec.arrays import Floats

SINGLE, DOUBLE = 2.0**-24, 2.0**-44
"""The relative error of a number that has been through float32, and of one that has not."""
_MAGNIFIED = 1024
_BASE = 4096
"""One run tells each number one digit of the index of its draw."""
_MOST_SUMMED = 8
"""Draws in one number."""
_AGREEMENT = 1e-5
_FEWEST_FRACTIONS = 3
"""An output with no draw in it is taken to have no noise only if it holds so many numbers that are
not whole. Noise from compiled code would move those."""
_NOT_LINEAR = "its output is not linear in its noise"


@dataclass(frozen=True, eq=False)
class LinearLaw:
    data: Any
    log: Sequence[Drawn]
    centre: FlatVector
    gains: Any
    """A sparse matrix, with a row for each number and a column for each draw."""
    precision: float = SINGLE

    @cached_property
    def variances(self) -> Floats:
        return np.asarray(self.gains.power(2).sum(axis=1), float)

    def run(self, tracer: Tracer, noise: Floats, watch: bool = False) -> Floats:
        tape = Tape(GivenDraws(tracer.draws().rng, noise))
        output = tracer.vector(self.data, tape, watch)
        if output.shape != self.centre.shape or _layout(tape.log) != _layout(self.log):
            raise Unfollowed(_NOT_LINEAR)
        return output.numbers

    def error(self, noise: Floats, output: Floats) -> float:
        """The worst, for the size of each number's terms."""
        sizes = self.sizes + abs(self.gains) @ abs(noise)
        return float((abs(output - self.centre.numbers - self.gains @ noise) / sizes).max())

    @cached_property
    def sizes(self) -> Floats:
        """What the rounding of each number is in proportion to, if terms cancel in it too."""
        lengths = [math.prod(part) for _, part in self.centre.shape if isinstance(part, tuple)]
        parts = np.split(abs(self.centre.numbers), np.cumsum(lengths))
        return np.concatenate([x + x.mean() + 1e-30 for x in parts if len(x)])


def can_probe(log: Sequence[Drawn]) -> bool:
    return all(x.noise == "gaussian" or x.noise.endswith("(repeated)") for x in log)


def _layout(log: Sequence[Drawn]) -> list[tuple[str, range]]:
    return [(x.noise, x.indices) for x in log]


def probe_law(tracer: Tracer, data: Any, like: LinearLaw | None) -> LinearLaw:
    """Two calls, if the gains are a multiple of those `like` it."""
    rng = tracer.draws().rng
    centre = tracer.vector(data, tape := Tape(GivenDraws(rng, np.empty(0))), watch=True)
    if tracer.missed or tracer.raised or not can_probe(tape.log) or not len(centre.numbers):
        raise Unfollowed(tracer.missed)
    if not tape.log and np.count_nonzero(centre.numbers % 1) < _FEWEST_FRACTIONS:
        raise Unfollowed("")
    law = LinearLaw(data, tape.log, centre, sparse.csr_array((len(centre.numbers), tape.count)))
    noise = rng.standard_normal(tape.count)
    far = law.run(tracer, _MAGNIFIED * noise)
    if like and like.gains.shape == law.gains.shape:
        found = _rescaled(replace(law, gains=like.gains, precision=like.precision), noise, far)
        if found.error(_MAGNIFIED * noise, far) < _AGREEMENT:
            return found
    near = law.run(tracer, noise)
    straight = centre.numbers + (far - centre.numbers) / _MAGNIFIED
    size = law.sizes + abs(straight) + abs(straight - centre.numbers).mean()
    if (abs(near - straight) > _AGREEMENT * size).any():
        raise Unfollowed(_NOT_LINEAR)
    summed = round(tape.count / max(int((far != centre.numbers).sum()), 1))
    for colours in dict.fromkeys([min(max(summed, 1), _MOST_SUMMED), 1]):
        found = replace(law, gains=_gains(tracer, law, colours))
        error = max(found.error(noise, near), found.error(_MAGNIFIED * noise, far))
        if error < _AGREEMENT:
            return replace(found, precision=SINGLE if error > DOUBLE else DOUBLE)
    raise Unfollowed("it mixes its draws")


def _rescaled(law: LinearLaw, noise: Floats, far: Floats) -> LinearLaw:
    expected = law.gains @ (_MAGNIFIED * noise)
    factor = expected @ (far - law.centre.numbers) / (expected @ expected) if expected.any() else 1
    return law if abs(factor - 1) < _AGREEMENT / 10 else replace(law, gains=law.gains * factor)


def _gains(tracer: Tracer, law: LinearLaw, colours: int) -> Any:
    """Right if no number holds two draws of one colour. Calls of one size take turns in colour."""
    count, centre = law.gains.shape[1], law.centre.numbers
    colour_of, turns = np.zeros(count, int), Counter[int]()
    for indices in (x.indices for x in law.log):
        colour_of[indices.start : indices.stop] = turns[len(indices)] % colours
        turns[len(indices)] += 1
    gains = law.gains
    for colour in np.unique(colour_of):
        own = np.flatnonzero(colour_of == colour)

        def moved(values: Any, own: Any = own) -> Floats:
            noise = np.zeros(count)
            noise[own] = _MAGNIFIED * values
            return (law.run(tracer, noise) - centre) / _MAGNIFIED

        slopes = moved(1.0)
        rows = np.flatnonzero(slopes)
        places = np.zeros(len(rows))
        for unit in (_BASE**k for k in range(math.ceil(math.log(len(own), _BASE)))):
            places += unit * np.rint(
                moved(np.arange(len(own)) // unit % _BASE)[rows] / slopes[rows]
            )
        columns = own[places.clip(0, len(own) - 1).astype(int)]
        gains = gains + sparse.csr_array((slopes[rows], (rows, columns)), gains.shape)
    return gains
