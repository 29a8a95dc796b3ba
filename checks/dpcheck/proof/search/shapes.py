"""Ways to take a term apart, and to write it as an expression again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction

from flint import fmpq

from dpcheck.proof.kernel.context import exponent_of
from dpcheck.proof.kernel.expr import Expr, apply, num, var
from dpcheck.proof.kernel.terms import Atom, Exponent, Monomial, Polynomial
from dpspec.balls import to_fraction


def grouped(term: Polynomial, chosen: Callable[[Atom], bool]) -> dict[Monomial, Polynomial]:
    """`term` as a sum of monomials in the chosen atoms, each with its coefficient."""
    groups: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
    for monomial, weight in term.parts.items():
        key = tuple(power for power in monomial if chosen(power[0]))
        rest = tuple(power for power in monomial if power not in key)
        groups.setdefault(key, []).append((rest, weight))
    return {key: Polynomial(parts) for key, parts in groups.items()}


def linear_in(term: Polynomial, name: str) -> tuple[Polynomial, Polynomial] | None:
    """(a, b) such that `term` is a * name + b, with neither depending on the variable."""
    if name not in term.names or any(a != name and name in a.names for a in term.atoms):
        return None
    groups = grouped(term, lambda atom: atom == name)
    rest = groups.pop((), Polynomial())
    (key, slope), *others = groups.items()
    return (slope, rest) if not others and key[0][1] == 1 else None


def sides(term: Polynomial) -> tuple[Polynomial, Polynomial]:
    """(large, small) with positive weights, such that `term` is large - small."""
    parts = term.parts.items()
    return Polynomial((m, w) for m, w in parts if w > 0), Polynomial(
        (m, -w) for m, w in parts if w < 0
    )


def atoms_within(term: Polynomial) -> list[Atom]:
    """At every depth, innermost first."""
    return list(dict.fromkeys(atom for atom, _ in term.powers))


def difficulty(term: Polynomial) -> int:
    """A rough measure of how far `term` is from a small polynomial."""
    weights = {}
    for atom, exponent in term.powers:
        if not atom.names:
            continue
        nested = any(a.op not in ("var", "") and a.names for x in atom.args for a, _ in x.powers)
        if atom.op == "exp":
            weights[atom] = 3 if atom.args[0].atom and not nested else 8
        elif atom.op == "log":
            weights[atom] = 3 + nested + 6 * any(a.op == "Phi" for a in atom.args[0].atoms)
        elif atom.op not in ("var", ""):
            weights[atom] = 12 if atom.op == "Phi" else 15 if atom.op == "Phiinv" else 4
        elif exponent.denominator != 1:
            weights[atom] = 1 if atom.op else 3
    return 10 * sum(weights.values()) + 20 * len(term.names) + len(term.parts)


def as_expr(term: Polynomial, values: Mapping[str, Expr] | None = None) -> Expr:
    """With `values` in place of the variables that it gives."""
    result = None
    for monomial, weight in sorted(term.parts.items(), key=lambda part: (part[1] < 0, not part[0])):
        part = _monomial(monomial, abs(to_fraction(weight)), values or {})
        if result is None:
            result = part if weight > 0 else apply("neg", part)
        elif weight > 0:
            result = apply("add", *(result.args if result.op == "add" else [result]), part)
        else:
            result = apply("sub", result, part)
    return result or num(0)


def _monomial(monomial: Monomial, weight: Fraction, values: Mapping[str, Expr]) -> Expr:
    above, below = ([num(x)] if x != 1 else [] for x in weight.as_integer_ratio())
    if not monomial:
        return num(weight)
    for atom, exponent in monomial:
        if atom.op != "exp":
            (above if exponent > 0 else below).append(
                _power(atom, max(exponent, -exponent), values)
            )
    if any(atom.op == "exp" for atom, _ in monomial):
        above.append(apply("exp", as_expr(exponent_of(monomial), values)))
    top, bottom = (
        apply("mul", *part) if len(part) > 1 else (part or [num(1)])[0] for part in (above, below)
    )
    return apply("div", top, bottom) if below else top


def _power(atom: Atom, exponent: Exponent, values: Mapping[str, Expr]) -> Expr:
    if atom.op == "var":
        base = values.get(atom) or var(str(atom))
    else:
        args = [as_expr(arg, values) for arg in atom.args]
        base = apply(atom.op, *args) if atom.op else args[0]
    if exponent == Fraction(1, 2):
        return apply("sqrt", base)
    return base if exponent == 1 else apply("pow", base, num(exponent))
