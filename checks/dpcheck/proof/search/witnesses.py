"""From a sample to an exact point that the kernel accepts, made as simple as can be found."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from flint import arb, fmpq

from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.expr import Expr, apply, num
from dpcheck.proof.kernel.points import Point, evaluate
from dpcheck.proof.kernel.translate import Translation
from dpcheck.proof.search.proofs import INAPPLICABLE
from dpcheck.proof.search.rationals import convergents, decade, length, midpoint, rounded
from dpcheck.proof.search.sampling import BallPoint, DomainSampler, LinearBound
from dpcheck.proof.search.shapes import as_expr
from dpspec.balls import to_fraction

RationalPoint = dict[str, fmpq]
_DIGITS = (2, 6, 15, 40, 120, 400, 1500)
_PLAIN = [fmpq(0), fmpq(1), fmpq(-1), fmpq(2), fmpq(1, 2), fmpq(10), fmpq(1, 10), fmpq(3)]


class Rationalizer:
    """Finds exact points near samples, at which `wanted` is true."""

    def __init__(
        self,
        sampler: DomainSampler,
        wanted: Callable[[Point], object],
        pinned: Collection[str] = (),
    ) -> None:
        """The equations for the variables in `pinned` need not be kept exactly."""
        self._names = [axis.name for axis in sampler.axes]
        self._forced = {axis.name: axis.forced for axis in sampler.axes if axis.forced}
        self._kept = {name: bound for name, bound in self._forced.items() if name not in pinned}
        self._wanted = wanted

    def near(self, sample: BallPoint, simplify: bool = True) -> Point | None:
        middles = {name: midpoint(ball) for name, ball in sample.values.items()}
        values = {name: middle for name, middle in middles.items() if middle is not None}
        if len(values) < len(middles):
            return None
        choices = [self._kept, self._forced, sample.ends]
        for bounds in [each for place, each in enumerate(choices) if each not in choices[:place]]:
            for trial in _roundings({k: v for k, v in values.items() if k not in bounds}):
                if found := self._point(trial, bounds):
                    return self._simplified(trial, bounds) if simplify else found[0]
        return None

    def _point(
        self, values: RationalPoint, bounds: Mapping[str, LinearBound]
    ) -> tuple[Point] | None:
        point: dict[str, Expr] = {}
        with suppress(*INAPPLICABLE):
            for name in self._names:
                if name in bounds:
                    rest, slope = (
                        as_expr(t, point) for t in (-bounds[name].rest, bounds[name].slope)
                    )
                    point[name] = _tidied(apply("div", rest, slope))
                else:
                    point[name] = num(to_fraction(values[name]))
            return (point,) if self._wanted(point) else None
        return None

    def _simplified(self, values: RationalPoint, bounds: Mapping[str, LinearBound]) -> Point | None:
        for _ in range(3):
            before = values
            for plain in _PLAIN[:2]:  # ties such as x = y break if one moves at a time
                for old in dict.fromkeys(values.values()):
                    trial = {name: plain if v == old else v for name, v in values.items()}
                    if length(plain) < length(old) and self._point(trial, bounds):
                        values = trial
            for name in values:
                trials = (values | {name: simpler} for simpler in _simpler(values[name]))
                values = next((trial for trial in trials if self._point(trial, bounds)), values)
            if values == before:
                break
        found = self._point(values, bounds)
        return found[0] if found else None


def _tidied(formula: Expr) -> Expr:
    with suppress(*INAPPLICABLE):
        if not isinstance(value := evaluate(formula, {}), arb):
            return num(to_fraction(value))
    term = Translation(Context()).term(formula)
    return as_expr(term) if term.number is None else num(to_fraction(term.number))


def _roundings(values: RationalPoint) -> Iterator[RationalPoint]:
    """Ever closer to `values`, with fractions tried too: a tie may sit at 1/3."""
    seen: list[RationalPoint] = []
    for digits in _DIGITS:
        decimals = {name: rounded(value, digits) for name, value in values.items()}
        trials = [decimals]
        if digits in (6, 15):
            close = fmpq(1, 10**digits)
            trials.append(
                {
                    name: next((c for c in convergents(v) if abs(c - v) < close), decimals[name])
                    for name, v in values.items()
                }
            )
        for trial in trials:
            if trial not in seen:
                seen.append(trial)
                yield trial


def _simpler(value: fmpq) -> list[fmpq]:
    if value == 0:
        return []
    sign, scale = (1 if value > 0 else -1), decade(value)
    options = [*_PLAIN, *convergents(value, 6)]
    options += [
        sign * fmpq(10) ** k for k in (scale, scale + 1, scale - 1, scale // 2, scale * 3 // 4)
    ]
    for digits in (*range(1, 18), 20, 25, 30, 40, 60, 120, 400):
        near, unit = rounded(value, digits), fmpq(10) ** (scale + 1 - digits)
        options += [near, near + unit, near - unit]
        if near == value:
            break
    limit = length(value)
    return sorted(
        (option for option in dict.fromkeys(options) if length(option) < limit), key=length
    )
