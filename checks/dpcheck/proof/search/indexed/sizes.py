"""Small cases of a claim: values for what its ranges depend on, and samples of the rest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from flint import arb, fmpq

from dpcheck.proof.kernel.expr import BINDERS, EXTREMES, INDEXED, Claim, Expr, num, var
from dpcheck.proof.kernel.indexed.binding import as_binder
from dpcheck.proof.kernel.indexed.expansion import JOINS, member, written_out
from dpcheck.proof.kernel.interval import finite
from dpcheck.proof.kernel.points import Point, PointValue, evaluate, holds, operated
from dpcheck.proof.kernel.terms import variable
from dpcheck.proof.kernel.translate import domain
from dpcheck.proof.kernel.work import Rejected, Undefined, spend
from dpcheck.proof.search.indexed.formulas import plain
from dpcheck.proof.search.proofs import INAPPLICABLE
from dpcheck.proof.search.sampling import DomainSampler
from dpspec.balls import to_fraction

CaseValues = Mapping[str, PointValue]

_LADDER = (0, 1, 2, 3, 4, 5, 7, 9, 12, 19, 29, 49, 99, 299, 999, 2499)
"""How far above its least value a whole variable is tried."""
_FRACTIONS = tuple(map(Fraction, ("1/2", "1/4", "1", "2", "1/10", "3/4", "5/2", "10", "1/100")))
_MOST_TRIED = 3000
_MOST_SAMPLED = 60
"""Terms in one sum. Beyond it a sample says nothing."""


def cases(claim: Claim) -> Iterator[tuple[Point, Claim]]:
    """Sizes that the assumptions may allow, smallest first, each with its domain written out."""
    ranged = [
        p
        for x in claim.sides
        for p in x.walk()
        if p.op in INDEXED and p.op not in (*EXTREMES, "open")
    ]
    needed = {name for part in ranged for arg in part.args[:2] for name in arg.free()}
    ladders = {name: _ladder(claim, name) for name in claim.variables if name in needed}
    width = max(2, int(_MOST_TRIED ** (1 / max(len(ladders), 1))))
    ranks = islice(product(*(range(len(each[:width])) for each in ladders.values())), _MOST_TRIED)
    closed = [r for r in claim.assumptions if set(Claim((r,)).variables) <= ladders.keys()]
    closed = [r for r in closed if not Claim((r,)).is_indexed]
    for places in sorted(ranks, key=lambda places: (max(places, default=0), sum(places))):
        sizes = {
            name: num(each[p]) for (name, each), p in zip(ladders.items(), places, strict=True)
        }
        with suppress(*INAPPLICABLE):
            if all(holds(relation, sizes) for relation in closed):
                yield sizes, written_out(replace(claim, goals=()), sizes)


def _ladder(claim: Claim, name: str) -> list[Fraction]:
    values = plain(claim).enclose(variable(name))
    low, high = (to_fraction(end) if finite(end) else None for end in values[:2])
    edges = [end for end in (low, high) if end is not None]
    options = [*_FRACTIONS, *edges, *(end * k + 1 for end in edges for k in (1, 2))]
    if name in claim.integers:
        start = max(1, low or 1) if high is None or high >= 1 else high - 3
        options = [Fraction(start + step) for step in _LADDER]
        options[3:3] = [Fraction(0), *edges, Fraction(-1), Fraction(-2)]
    fitting = (x for x in options if (low is None or x >= low) and (high is None or x <= high))
    return list(dict.fromkeys(fitting))


def samples(claim: Claim) -> Iterator[CaseValues]:
    """A few points of the domain. They keep the search from lemmas that are false."""
    listed = list(islice(cases(claim), 40))
    for seed, (sizes, flat) in enumerate(listed[:4] + listed[4 :: max(1, len(listed) // 7)]):
        if (
            any(abs(size.value) > _MOST_SAMPLED for size in sizes.values())
            or len(flat.variables) > 20
        ):
            continue
        with suppress(*INAPPLICABLE):
            try:
                names = written_out(claim, sizes).variables
            except Rejected:
                names = tuple(name for name in claim.variables if name not in sizes)
            if len(names) <= 20 and not (known := domain(flat)).absurd:
                sampler = DomainSampler(known, names)
                drawn = filter(None, map(sampler.at, islice(sampler.dials(seed, 5), 1, 30)))
                fixed = {name: evaluate(size, {}) for name, size in sizes.items()}
                yield from [
                    point.values | fixed for point in islice(drawn, 3 if listed[1:] else 12)
                ]


def value(expr: Expr, sample: CaseValues) -> PointValue | None:
    """None if the sample cannot tell. It raises Undefined."""
    try:
        return _value(expr, sample)
    except Undefined:
        raise
    except (KeyError, *INAPPLICABLE):
        return None


def _value(expr: Expr, sample: CaseValues) -> PointValue:
    spend(1)
    if expr.op in ("num", "var"):
        return sample[expr.name] if expr.name else evaluate(expr, {})
    if expr.op == "at":
        return _value(var(member(expr.name, _whole(expr.args[0], sample))), sample)
    if expr.op in EXTREMES:
        raise Rejected("an extreme is not evaluated")
    if (expr := as_binder(expr)).op not in BINDERS:
        return operated(expr.op, [_value(arg, sample) for arg in expr.args])
    low, high = (_whole(end, sample) for end in expr.args[:2])
    if high - low > 2 * _MOST_SAMPLED:
        raise Rejected("it is too long")
    terms = [_value(expr.args[2], {**sample, expr.name: fmpq(i)}) for i in range(low, high + 1)]
    return operated(JOINS[expr.op], terms) if terms else fmpq(expr.op == "prod")


def _whole(expr: Expr, sample: CaseValues) -> int:
    found = arb(_value(expr, sample)).unique_fmpz()
    if found is None:
        raise Rejected("it is not whole")
    return int(found)
