"""Guess a law from plain runs, by moving one draw at a time. Only confirmation makes it count."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from dpcheck.audits.traced.judge.laws import CodePath, TracedLaw
from dpcheck.audits.traced.judge.outputs import Flat, Unfollowed
from dpcheck.audits.traced.judge.tracer import Tracer
from dpcheck.neighbours.base import Pair
from dpcheck.targets.noise.kinds import KINDS
from dpcheck.targets.noise.linear import LinearForm, rational
from dpcheck.targets.noise.tape import Draws, Tape

MOST_DRAWS = 40
_LEVELS = ((0.55, 0.65), (0.45, 0.35))
"""Quantiles from which and to which a draw moves. A clipped output may answer on one side only."""
_DIGITS = 9
_PILOTS, _LOOSENESS = 3, 1e5


def guess_laws(tracer: Tracer, pair: Pair, pilots: int = _PILOTS) -> tuple[TracedLaw, TracedLaw]:
    """Of the numbers that are linear on both inputs, such as a sum and a count beside their mean.

    A number counts as linear if one of so many plain runs bears that out.
    """
    a, b = (_guess_law(tracer, data, pilots) for data in pair)
    if a.paths[0].shape != b.paths[0].shape:
        return a, b
    shared = a.paths[0].numbers.keys() & b.paths[0].numbers.keys()
    return _noisy(_only(a, shared)), _noisy(_only(b, shared))


def _guess_law(tracer: Tracer, data: Any, most_pilots: int) -> TracedLaw:
    first = Tape(tracer.draws())
    pilots = [(first.draws, tracer.flat(data, first))]
    if not 0 < first.count <= MOST_DRAWS:
        raise Unfollowed("it draws no noise that has a hook" * (not first.log))
    for start, end in _LEVELS:
        path = _slopes(tracer, data, CodePath(first.log, ()), start, end)
        if any(form.weights for form in path.numbers.values()):
            law = TracedLaw(data, [path], doubt="its law is a guess")
            while not any(law.agrees(*pilot, _LOOSENESS) for pilot in pilots):
                if len(pilots) == most_pilots:
                    return _noisy(_only(law, _borne_out(law, pilots)))
                pilots.append((draws := tracer.draws(), tracer.flat(data, Tape(draws))))
            return law
        if not path.numbers:
            break
    raise Unfollowed("")


def _borne_out(law: TracedLaw, pilots: list[tuple[Draws, Flat]]) -> set[str]:
    alone = {name: _only(law, [name]) for name in law.paths[0].numbers}
    return {name for name in alone if any(alone[name].agrees(*x, _LOOSENESS) for x in pilots)}


def _only(law: TracedLaw, names: Collection[str]) -> TracedLaw:
    (path,) = law.paths
    numbers = {name: form for name, form in path.numbers.items() if name in names}
    return replace(law, paths=[replace(path, numbers=numbers)])


def _noisy(law: TracedLaw) -> TracedLaw:
    if not any(form.weights for form in law.paths[0].numbers.values()):
        raise Unfollowed("")
    return law


def _slopes(tracer: Tracer, data: Any, like: CodePath, start: float, end: float) -> CodePath:
    base = {i: float(KINDS[kind].quantile(start)) for i, kind in enumerate(like.kinds)}
    output = tracer.flat(data, Tape(tracer.draws(base)))
    forms = {name: LinearForm(x) for name, x in output.numbers.items()}
    for i, kind in enumerate(like.kinds if forms else ()):
        there = float(KINDS[kind].quantile(end))
        moved = tracer.flat(data, Tape(tracer.draws(base | {i: there})))
        if moved.shape != output.shape:
            raise Unfollowed("")
        for name, x in output.numbers.items():
            if abs(change := moved.numbers[name] - x) > 1e-12 * abs(x):
                slope = rational(float(f"{change / (there - base[i]):.{_DIGITS}g}"))
                forms[name] = forms[name].plus(LinearForm(-slope * rational(base[i]), {i: slope}))
    return CodePath(like.log, (), output.shape, forms)
