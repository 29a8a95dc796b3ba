"""Polynomials: rational combinations of monomials, which are products of rational powers of atoms.

A negative power needs an atom that is not 0, and a fractional power one that is not negative.
Arithmetic keeps the value wherever the operands are defined; the result may be defined at
more points, as when x times 1/x gives 1.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from dpcheck.proof.kernel.expr import MAX_BITS, MAX_DEPTH, TooLarge, base_relation
from dpcheck.proof.kernel.interval import ONE, ZERO, exact_power
from dpcheck.proof.kernel.work import spend

ATOMS = {"pi": 0, "exp": 1, "log": 1, "Phi": 1, "abs": 1, "floor": 1, "max": 2, "pow": 2, "": 1}
ATOMS |= {"Phiinv": 1}
"""Each kind of atom besides `var`, with its number of arguments. The kind "" is a term in
brackets, and `pow` is a power whose base is not known to be positive."""

_MAX_EXPANDED = 12
_MAX_TEXT = 50_000
_MAX_EXPONENT_BITS = 10_000

Exponent = int | Fraction


class Atom(str):
    """A variable or a function of terms. It is its own text, which identifies and orders it."""

    op: str
    args: tuple[Polynomial, ...]
    names: frozenset[str]
    depth: int

    def __new__(cls, op: str, *args: Polynomial, name: str = "") -> Atom:
        length = sum(len(atom) for arg in args for m in arg.parts for atom, _ in m)
        if length > _MAX_TEXT:  # before the text is built
            raise TooLarge("a term is too large")
        text = name if op == "var" else f"{op}({', '.join(map(str, args))})"
        self = super().__new__(cls, text)
        self.op, self.args = op, args
        self.names = frozenset([name] if op == "var" else []).union(*(a.names for a in args))
        self.depth = 1 + max((atom.depth for arg in args for atom in arg.atoms), default=0)
        spend(1 + len(text) // 50)
        if len(text) > _MAX_TEXT or self.depth > MAX_DEPTH:
            raise TooLarge("a term is too large")
        return self


Monomial = tuple[tuple[Atom, Exponent], ...]
"""Distinct atoms in order, each with an exponent that is not 0."""


class Polynomial:
    def __init__(self, parts: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        total: dict[Monomial, fmpq] = {}
        count = 1
        for monomial, weight in parts:
            total[monomial] = weight = total[monomial] + weight if monomial in total else weight
            length = weight.height_bits()
            count += 1 + length // 300 + len(monomial) ** 2 // 64
            if length > MAX_BITS:
                raise TooLarge("a number is too long")
            if count > 1000:  # pay as it grows, or it could fill the memory first
                spend(count)
                count = 0
        spend(count)
        self.parts = {monomial: weight for monomial, weight in total.items() if weight}
        self.slopes: dict[str, Polynomial] = {}
        """The derivatives that have been worked out."""

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.parts.items(), *other.parts.items()])

    def __neg__(self) -> Polynomial:
        return self.scaled(-ONE)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.parts.items(), *((m, -w) for m, w in other.parts.items())])

    def __mul__(self, other: Polynomial) -> Polynomial:
        spend(len(self.parts) * len(other.parts))
        return Polynomial(
            part
            for left, a in self.parts.items()
            for right, b in other.parts.items()
            for part in _expanded(merged(left, right), a * b)
        )

    def scaled(self, factor: fmpq | int) -> Polynomial:
        return Polynomial((monomial, weight * factor) for monomial, weight in self.parts.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.parts == other.parts

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset((m, w.p, w.q) for m, w in self.parts.items()))

    def __str__(self) -> str:
        spend(sum(len(atom) for monomial in self.parts for atom, _ in monomial) // 50)
        return " + ".join(
            "*".join([str(self.parts[monomial]), *(f"{atom}^{e}" for atom, e in monomial)])
            for monomial in sorted(self.parts)
        )

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The outermost ones, in order."""
        return tuple(sorted({atom for monomial in self.parts for atom, _ in monomial}))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(atom.names for atom in self.atoms))

    @cached_property
    def powers(self) -> tuple[tuple[Atom, Exponent], ...]:
        """Every power of an atom at any depth, each after those inside it."""
        inner = [each for atom in self.atoms for arg in atom.args for each in arg.powers]
        spend(len(inner))
        return tuple(dict.fromkeys(inner + sorted({p for m in self.parts for p in m})))

    @property
    def number(self) -> fmpq | None:
        """The value, if this is a rational number."""
        return None if self.atoms else self.parts.get((), ZERO)

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is one and nothing more."""
        lone = len(self.atoms) == 1 and self.parts == {((self.atoms[0], 1),): ONE}
        return self.atoms[0] if lone else None

    @cached_property
    def affine(self) -> tuple[Polynomial, fmpq, fmpq]:
        """(shape, scale, shift), where this is scale * shape + shift. It needs an atom."""
        scale = self.parts[max(self.parts)]
        shape = Polynomial((m, w / scale) for m, w in self.parts.items() if m)
        return shape, scale, self.parts.get((), ZERO)


class Fact(NamedTuple):
    """`term op 0`, where `op` is one of >=, > and !=."""

    term: Polynomial
    op: str = ">="


def constant(value: fmpq | Exponent) -> Polynomial:
    return Polynomial([((), fmpq(value.numerator, value.denominator))])


def as_exponent(value: fmpq | Exponent) -> Exponent:
    top, bottom = int(value.numerator), int(value.denominator)
    length = max(top.bit_length(), bottom.bit_length())
    if length > _MAX_EXPONENT_BITS:
        raise TooLarge("an exponent is too long")
    if length > 300:
        spend(length // 300)
    return top if bottom == 1 else Fraction(top, bottom)


def single(monomial: Monomial, weight: fmpq = ONE) -> Polynomial:
    return Polynomial(_expanded(monomial, weight))


def of(atom: Atom) -> Polynomial:
    return single(((atom, 1),))


def variable(name: str) -> Polynomial:
    return of(Atom("var", name=name))


def total(terms: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(part for term in terms for part in term.parts.items())


def product(terms: Iterable[Polynomial]) -> Polynomial:
    first, *rest = [*terms] or [constant(1)]
    return math.prod(rest, start=first)


def raised(base: Polynomial, exponent: Exponent) -> Polynomial:
    """A power, with no law applied but the expansion of brackets."""
    return single(((base.atom or Atom("", base), as_exponent(exponent)),) if exponent else ())


def merged(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, exponent in right:
        powers[atom] = as_exponent(powers[atom] + exponent) if atom in powers else exponent
    return tuple(sorted([power for power in powers.items() if power[1]]))


def _expanded(monomial: Monomial, weight: fmpq) -> Iterator[tuple[Monomial, fmpq]]:
    """Multiply out the whole powers of brackets, unless they are large."""
    for atom, exponent in monomial:
        if atom.op or not (whole := math.floor(exponent)):
            continue
        inside = atom.args[0]
        if inside.number is not None and inside.number > 0:
            if (value := exact_power(inside.number, whole)) is None:
                continue
            factors = [constant(value)]
        elif 0 < whole <= _MAX_EXPANDED:
            factors = [inside] * whole
        else:
            continue
        rest = single(merged(monomial, ((atom, -whole),)), weight)
        yield from product([*factors, rest]).parts.items()
        return
    yield monomial, weight


def content(term: Polynomial) -> tuple[Monomial, Polynomial]:
    """(m, rest), where `term` is m * rest and m holds the least power of each atom."""
    rows = [dict(monomial) for monomial in term.parts]
    spend(len(rows) * len(term.atoms))
    least = [(atom, min(row.get(atom, 0) for row in rows)) for atom in term.atoms]
    common = tuple(power for power in least if power[1])
    if not common:
        return (), term
    inverse = tuple((atom, -exponent) for atom, exponent in common)
    rest = Polynomial(
        part for m, w in term.parts.items() for part in _expanded(merged(m, inverse), w)
    )
    if any(not atom.op for atom, _ in common):  # brackets were opened, and may hide more
        more, rest = content(rest)
        common = merged(common, more)
    return common, rest


def is_zero(term: Polynomial) -> bool:
    """Whether it is 0 wherever it is defined, as seen by clearing denominators."""
    return not content(term)[1].parts


def conditions(term: Polynomial) -> list[Fact]:
    """Exactly what `term` needs to be defined, innermost first, `pow` atoms apart."""
    needs = []
    for atom, exponent in term.powers:
        if atom.op in ("log", "Phiinv"):
            needs.append(Fact(atom.args[0], ">"))
        if atom.op == "Phiinv":
            needs.append(Fact(constant(1) - atom.args[0], ">"))
        if atom.op != "exp" and (op := base_relation(exponent)):
            needs.append(Fact(of(atom), op))
    return list(dict.fromkeys(needs))
