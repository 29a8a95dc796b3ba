"""Points of a context, at every scale. They guide the search, and prove nothing."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from flint import arb, ctx, fmpq

from dpcheck.proof.kernel.context import Context, range_facts
from dpcheck.proof.kernel.interval import normal_quantile
from dpcheck.proof.kernel.terms import Atom, Fact, Monomial, Polynomial, variable
from dpcheck.proof.kernel.work import spend
from dpcheck.proof.search.shapes import linear_in
from dpspec.balls import normal_cdf


class BallPoint:
    """A point, and the values of terms there, as balls. An undefined value is NaN."""

    def __init__(self, values: Mapping[str, arb] | None = None) -> None:
        self.values = dict(values or {})
        self.ends: dict[str, LinearBound] = {}
        """The variables that sit on a bound."""
        self._seen: dict[Polynomial | Monomial | Atom, arb] = {}

    def value(self, term: Polynomial) -> arb:
        if (found := self._seen.get(term)) is None:
            spend(1 + len(term.parts) * (1 + ctx.prec // 600) // 2)
            found = arb(0)
            for monomial, weight in term.parts.items():
                found += self._monomial(monomial) * weight
            self._seen[term] = found
        return found

    def size(self, term: Polynomial) -> arb:
        """The sum of the sizes of the parts, against which a value is small or large."""
        return sum((abs(self._monomial(m) * w) for m, w in term.parts.items()), arb(0))

    def violates(self, fact: Fact) -> bool:
        value = self.value(fact.term)
        return bool((fact.op != "!=" and value < 0) or (fact.op != ">=" and value == 0))

    def fits(self, fact: Fact) -> bool:
        value = self.value(fact.term)
        if fact.op == ">=":
            return bool(value.is_finite() and not value < 0)
        return bool(value > 0 or (fact.op == "!=" and value < 0))

    def _monomial(self, monomial: Monomial) -> arb:
        if (found := self._seen.get(monomial)) is None:
            spend(len(monomial) * (1 + ctx.prec // 600))
            found = arb(1)
            for atom, e in monomial:
                base = self._atom(atom)
                found *= base if e == 1 else base ** fmpq(e.numerator, e.denominator)
            self._seen[monomial] = found
        return found

    def _atom(self, atom: Atom) -> arb:
        if atom.op == "var":
            return self.values[atom]
        if (found := self._seen.get(atom)) is None:
            spend(1 + (ctx.prec // 300) ** 2)
            found = self._seen[atom] = _FUNCTIONS[atom.op](*map(self.value, atom.args))
        return found


_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "": lambda x: x,
    "pi": arb.pi,
    "exp": arb.exp,
    "log": arb.log,
    "Phi": normal_cdf,
    "Phiinv": normal_quantile,
    "abs": abs,
    "floor": arb.floor,
    "max": lambda x, y: x if x > y else y if y > x else x.union(y),
    "pow": lambda x, y: arb(0) if x == 0 and y > 0 else x**y,
}


@dataclass(frozen=True)
class LinearBound:
    """slope * x + rest is positive, or not negative."""

    slope: Polynomial
    rest: Polynomial
    strict: bool


@dataclass
class Coordinate:
    """A variable, with the facts that are settled once it and those before it have values."""

    name: str
    integer: bool
    bounds: list[LinearBound] = field(default_factory=list)
    checks: list[Fact] = field(default_factory=list)
    forced: LinearBound | None = None
    """An equation that gives its value."""


class DomainSampler:
    """Turns one dial per variable into a point. A dial is about the logarithm of the distance
    from a bound, and an infinite one is the bound itself."""

    def __init__(self, known: Context, names: Iterable[str]) -> None:
        left = sorted(frozenset(names).union(*(fact.term.names for fact in known.facts)))
        facts = list(known.facts)
        self.axes: list[Coordinate] = []
        while left:
            name = min(left, key=lambda name: _awkwardness(name, facts, known))
            left.remove(name)
            self.axes.insert(0, _axis(known, name, [f for f in facts if name in f.term.names]))
            facts = [fact for fact in facts if name not in fact.term.names]

    def at(self, dials: Iterable[float], lenient: bool = False) -> BallPoint | None:
        """None if the point is outside the context, unless `lenient`."""
        sample = BallPoint()
        for axis, dial in zip(self.axes, dials, strict=True):
            _place(sample, axis, dial)
            if not lenient and not all(map(sample.fits, axis.checks)):
                return None
        return sample

    def dials(self, seed: int, reach: float) -> Iterator[list[float]]:
        """Without end: the middle, the ends, and then at random, up to about `reach`."""
        count, rng = len(self.axes), random.Random(seed)
        yield [0.0] * count
        if count == 1:
            ladder = [math.inf, reach, 1, 2.5, 5, 0.4, 10, 1.7, 3.5, 0.7, 0.15, 1.3, 7]
            yield from ([side * dial] for dial in ladder for side in (-1, 1))
        while True:
            scale = rng.choice([1, 2, 4])
            yield [_random_dial(rng, scale, reach) for _ in range(count)]


def _random_dial(rng: random.Random, scale: float, reach: float) -> float:
    kind, side = rng.random(), rng.choice([-1, 1])
    if kind < 0.2:
        return side * math.inf
    if kind < 0.35:
        return side * math.pow(reach, rng.uniform(0.4, 1))
    return rng.gauss(0, scale) if kind < 0.96 else side * reach ** -rng.uniform(0, 4)


def _awkwardness(name: str, facts: list[Fact], known: Context) -> tuple[int, ...]:
    """The least awkward variable gets its value last."""
    coupled = [f for f in facts if name in f.term.names and len(f.term.names) > 1]
    forms = [linear_in(fact.term, name) for fact in coupled]
    equated = any(form and Fact(-f.term) in coupled for f, form in zip(coupled, forms, strict=True))
    signs = {known.sign(form[0]) for form in forms if form}
    values = known.enclose(variable(name))
    signs |= {1 if f.term.affine[1] > 0 else -1 for f in range_facts(variable(name), values)}
    if equated and name not in known.integers:
        return (-1, forms.count(None))
    return (forms.count(None), len(signs) if coupled else 0, name in known.integers, len(coupled))


def _axis(known: Context, name: str, facts: list[Fact]) -> Coordinate:
    axis = Coordinate(name, name in known.integers)
    ranges = range_facts(variable(name), known.enclose(variable(name)))
    axis.checks = list(dict.fromkeys(facts + ranges))
    for fact in axis.checks:
        if fact.op != "!=" and (form := linear_in(fact.term, name)):
            axis.bounds.append(LinearBound(*form, fact.op == ">"))
            if Fact(-fact.term) in axis.checks:
                axis.forced = axis.bounds[-1]
    return axis


def _place(sample: BallPoint, axis: Coordinate, dial: float) -> None:
    spend(4 + 2 * len(axis.bounds))
    ends: dict[int, tuple[arb, LinearBound]] = {}
    for bound in [axis.forced] if axis.forced else axis.bounds:
        slope = sample.value(bound.slope)
        if side := int(slope > 0) - int(slope < 0):
            at = -sample.value(bound.rest) / slope
            if side not in ends or (at - ends[side][0]) * side > 0:
                ends[side] = at, bound
    near = 1 if dial < 0 else -1
    if axis.forced and ends:
        value, sample.ends[axis.name] = next(iter(ends.values()))
    elif math.isinf(dial) and near in ends and not ends[near][1].strict:
        value, sample.ends[axis.name] = ends[near]
    else:
        low, high = (ends[side][0] if side in ends else None for side in (1, -1))
        value = _between(low, high, math.copysign(14, dial) if math.isinf(dial) else dial)
    if axis.integer and value.is_finite():
        value = (value.mid() + 0.5).floor().mid()
        for side, (at, bound) in ends.items():
            if (value - at) * side < 0 or (bound.strict and value == at):
                value += side
    sample.values[axis.name] = value


def _between(low: arb | None, high: arb | None, dial: float) -> arb:
    if low is not None and high is not None:
        share = (1 / (1 + arb(abs(dial)).exp())).mid()
        return low + (high - low) * share if dial < 0 else high - (high - low) * share
    end, side = (low, 1) if high is None else (high, -1)
    if end is None:
        return arb(dial).sinh().mid()
    return end + side * (arb(side * dial).exp() * (1 + end.abs_upper() / 16)).mid()
