"""The two kinds of unknown in a statement: parameters, and quantities.

A parameter, such as ε, may take any value that the hypotheses allow. A quantity, such as a failure
probability, has whatever value the algorithm gives it, so a counterexample is not free to pick it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

import sympy
from sympy import Basic, Expr, Rel, Symbol
from sympy.core.function import AppliedUndef, UndefinedFunction

from dpspec.terms.bridge import Defined, decimal, formula, head_of, holds, proposition
from dpspec.terms.instances import put_in, range_ends, read
from dpspec.terms.notation import Lambda
from dpspec.terms.parts import (
    is_quantity,
)
from dpspec.terms.term import Term, as_term
from dpspec.terms.types import Nat, Real

QUANTITIES = (AppliedUndef, Defined)
"""Those that only have a name, and those that are terms."""

Formula = TypeVar("Formula", Expr, Rel)
Values = Mapping[Any, Any]
"""Parameter → value, and quantity → value or function of the quantity's arguments."""

_SIGNS = {
    "positive": sympy.Gt,
    "negative": sympy.Lt,
    "nonnegative": sympy.Ge,
    "nonpositive": sympy.Le,
    "nonzero": sympy.Ne,
}


def reals(names: str) -> Any:
    """Real parameters, as `sympy.symbols` names them. State their ranges as hypotheses.

    >>> x, y = reals("x y")
    >>> x + y
    x + y
    """
    return sympy.symbols(names)


def integers(names: str) -> Any:
    """Integer parameters.

    >>> integers("n").is_integer
    True
    """
    return sympy.symbols(names, integer=True)


def quantity(text: str, latex: str = "", *, low: int | None = None, high: int | None = None) -> Any:
    """A real number that the setting determines, known to lie from `low` to `high`.

    If `text` has the placeholders #1, #2, …, the result is a function of that many arguments.

    >>> error, n = quantity("error(#1)", low=0), integers("n")
    >>> error(2 * n) == error(n + n)
    True
    """
    arity = max(map(int, re.findall(r"#(\d)", text)), default=0)
    head = sympy.Function(text, nargs=arity, latex=latex, low=low, high=high)
    return head if arity else head()


def probability(text: str, latex: str = "") -> Any:
    """A quantity in [0, 1], such as `probability("Pr[error > #1]")`.

    >>> heads = probability("Pr[heads]")
    >>> verify(Statement("my.square", "A square", claim=heads**2 <= heads)).verdict == "proved"
    True
    """
    return quantity(text, latex, low=0, high=1)


def quantities_in(*exprs: Basic) -> list[Expr]:
    """The outermost quantities, with their arguments, in order of first appearance."""
    return list(dict.fromkeys(atom for expr in exprs for atom in _outermost(expr)))


@lru_cache(maxsize=1 << 14)
def _outermost(expr: Basic) -> tuple[Expr, ...]:
    return (expr,) if isinstance(expr, QUANTITIES) else tuple(quantities_in(*expr.args))


def heads_in(*exprs: Basic) -> set[Any]:
    """Every quantity that occurs, without its arguments."""
    within = (x for expr in exprs for atom in expr.atoms(Defined) for x in atom.term.free)
    outside = (atom.func for expr in exprs for atom in expr.atoms(AppliedUndef))
    return {*outside, *(head_of(x) for x in within if is_quantity(x))}


def ends_of(expr: Expr) -> tuple[int | None, int | None]:
    """The least and the greatest value that a quantity is declared to have."""
    if isinstance(expr, Defined):
        return range_ends(expr.term)
    return getattr(expr.func, "low", None), getattr(expr.func, "high", None)


@lru_cache(maxsize=1 << 12)
def range_of(atom: Expr) -> tuple[Rel, ...]:
    """What is known of a quantity's value by its nature."""
    bounds = zip((sympy.Ge, sympy.Le), ends_of(atom), strict=True)
    return tuple(order(atom, at, evaluate=False) for order, at in bounds if at is not None)


def signs_of(symbol: Symbol) -> list[Rel]:
    """What a symbol's SymPy assumptions, such as `positive=True`, say of its sign."""
    stated = (order for sign, order in _SIGNS.items() if getattr(symbol, f"is_{sign}"))
    return [order(symbol, 0, evaluate=False) for order in stated]


def is_plain(symbol: Symbol) -> bool:
    """Whether all that is declared of a symbol is that it is real, whole, or of some sign."""
    known = {key: True for key in ("real", "integer", *_SIGNS) if getattr(symbol, f"is_{key}")}
    return bool(symbol.assumptions0 == sympy.Symbol("x", **known).assumptions0)


def declared(values: Values) -> list[Rel]:
    """What the parameters' SymPy assumptions ask of them, before they take these values."""
    asked = []
    for symbol, value in values.items():
        if isinstance(symbol, sympy.Symbol):
            asked += signs_of(symbol)
            if symbol.is_integer and not _plainly_whole(expression(value)):
                asked.append(sympy.Ge(sympy.floor(symbol, evaluate=False), symbol, evaluate=False))
    return asked


def expression(value: object) -> Expr:
    """An exact SymPy expression. Text is refused, since SymPy's parser would run it."""
    if type(value) is int or type(value) is Fraction:
        return sympy.Rational(value.numerator, value.denominator)
    if isinstance(value, bool) or not isinstance(value, int | float | sympy.Basic | Term):
        raise TypeError(f"expected a number or a SymPy expression, not {value!r}")
    return _exact(sympy.sympify(value, strict=True))


def relations(value: object, *, claimed: bool = False) -> tuple[Rel, ...]:
    """One relation, an `And` or a list of them, as a tuple.

    SymPy decides some relations as it builds them. That will not do for one that is `claimed`.
    """
    if isinstance(value, sympy.And):
        return relations(value.args, claimed=claimed)
    if isinstance(value, sympy.Rel):
        p = proposition(value)
        return relations(p.args) if p is not None and p.op == "and" else (_exact(value),)
    if isinstance(value, Term):
        return relations(formula(value), claimed=claimed)
    if isinstance(value, sympy.Or | sympy.Not | sympy.Implies):
        return (holds(as_term(value)),)
    if value is sympy.true or value is sympy.false:
        if claimed:
            raise ValueError(
                f"SymPy turned a claim into {value} before it could be checked; "
                "write it as Le(a, b, evaluate=False), or likewise with Lt, Ge, Gt or Eq"
            )
        return () if value else (sympy.Le(1, 0, evaluate=False),)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(part for item in value for part in relations(item, claimed=claimed))
    hint = "; write Eq(a, b) for a == b" if isinstance(value, bool) else ""
    raise TypeError(f"expected a SymPy relation, not {value!r}{hint}")


def by_head(values: Values) -> dict[Any, Any]:
    """The same values, with each quantity keyed by its function even if it takes no argument."""
    for key in values:
        if isinstance(key, AppliedUndef) and not key.args:
            continue
        if not isinstance(key, sympy.Symbol | UndefinedFunction | Term | str):
            raise TypeError(f"only a parameter or a whole quantity can be given a value, not {key}")
    return {
        key.func if isinstance(key, AppliedUndef) else as_key(key): v for key, v in values.items()
    }


def as_key(key: Any) -> Any:
    """A variable that is a number is SymPy's symbol of that name."""
    plain = isinstance(key, Term) and key.type in (Nat, Real) and not is_quantity(key)
    return formula(key) if plain else key


def variables_in(*parts: Basic | Term) -> set[Any]:
    """The symbols and the variables of other types, those within terms too."""
    return set().union(*map(_variables, parts))


@lru_cache(maxsize=1 << 14)
def _variables(part: Basic | Term) -> set[Any]:
    if isinstance(part, Term):
        return {as_key(x) for x in part.free if not is_quantity(x)}
    return part.free_symbols | variables_in(*(atom.term for atom in part.atoms(Defined)))


def as_terms(values: Values, free: Iterable[Term]) -> dict[Term, Term]:
    """The values of the parameters and variables, and of the quantities among these variables."""
    found = {read(k): read(v) for k, v in values.items() if isinstance(k, Symbol | Term)}
    for x in free:
        if is_quantity(x) and x not in found and (value := values.get(head_of(x))) is not None:
            places = [Symbol(f"#{place}") for place in range(x.type.size // 2)]
            found[x] = Lambda(*places, read(expression(applied(value, [*places]))))
    return found


def substitute(expr: Formula, values: Values, terms: bool = True) -> Formula:
    """Put in all of `values` at once. A relation stays a relation, however plain it becomes."""
    if isinstance(expr, Rel):
        return expr.func(*(substitute(side, values, terms) for side in expr.args), evaluate=False)
    if expr.is_Symbol:
        return expression(values[expr]) if expr in values else expr
    if isinstance(expr, Defined) and terms:
        return Defined(put_in(expr.term, as_terms(values, expr.term.free)))
    args = [substitute(arg, values, terms) for arg in expr.args]
    if isinstance(expr, AppliedUndef):
        value = values.get(expr.func, None if args else values.get(expr))
        if value is not None:
            return expression(applied(value, args))
    return expr if all(map(_same, args, expr.args)) else expr.func(*args)


def applied(value: object, args: list[Expr]) -> object:
    """A quantity's value at these arguments: `value` is a function of them, or a constant."""
    if isinstance(value, sympy.Lambda) or (callable(value) and not isinstance(value, sympy.Basic)):
        return value(*args)
    return value


def _same(new: Expr, old: Expr) -> bool:
    return bool(new is old or new == old)


def _exact(expr: Formula) -> Formula:
    changes = {number: expression(decimal(number)) for number in expr.atoms(sympy.Float)}
    if not changes:
        return expr
    if isinstance(expr, sympy.Rel):
        return expr.func(*(side.xreplace(changes) for side in expr.args), evaluate=False)
    return expr.xreplace(changes)


def _plainly_whole(value: Expr) -> bool:
    if value.is_Add or value.is_Mul:
        return all(map(_plainly_whole, value.args))
    return isinstance(value, sympy.floor | sympy.ceiling) or bool(
        value.is_Atom and value.is_integer
    )
