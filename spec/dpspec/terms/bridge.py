"""Between SymPy's formulas and terms. Algebra is SymPy's, and any other term is an atom to it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import Any

import sympy
from sympy import Basic, Expr, Rel
from sympy.core.function import AppliedUndef
from sympy.core.sympify import converter

from dpspec.terms.operations import FUNCTIONS, RELATIONS
from dpspec.terms.parts import spine
from dpspec.terms.term import ARITHMETIC, FALSE, TRUE, Term, as_term, converted, variable
from dpspec.terms.types import NUMBERS, Bool, Fn, IllTyped, Nat, Real

_FLOAT_DIGITS = 12
_SYMPY: dict[str, Callable[..., Any]] = {
    **{op: getattr(sympy, op) for op in FUNCTIONS if op not in ("abs", "Phi")},
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "add": sympy.Add,
    "mul": sympy.Mul,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "implies": sympy.Implies,
}
_OPERATIONS = {function: op for op, function in _SYMPY.items()}
_SYMPY |= {"neg": lambda a: -a, "sub": lambda a, b: a - b, "div": lambda a, b: a / b}
_SYMPY |= {"pow": sympy.Pow, "pi": lambda: sympy.pi}
_DERIVED: dict[str, Callable[[Term], Term]] = {
    "log2": lambda x: Term("log", x) / Term("log", as_term(2)),
    "log10": lambda x: Term("log", x) / Term("log", as_term(10)),
    "log1p": lambda x: Term("log", 1 + x),
    "expm1": lambda x: Term("exp", x) - 1,
    "coth": lambda x: Term("cosh", x) / Term("sinh", x),
    "sech": lambda x: 1 / Term("cosh", x),
    "csch": lambda x: 1 / Term("sinh", x),
}
_NOT_REAL = sympy.zoo, sympy.oo, -sympy.oo, sympy.nan, sympy.I, sympy.re, sympy.im, sympy.arg
_QUANTITIES: dict[Term, Any] = {}
"""The quantity for which a variable stands."""


class Defined(sympy.AtomicExpr):
    """A term that is no algebra, such as a probability, as an atom of SymPy's."""

    __slots__ = ("term",)
    term: Term
    is_commutative, is_number = True, False

    def __new__(cls, term: Term) -> Defined:
        new = super().__new__(cls)
        new.term = term
        return new

    def __getnewargs__(self) -> tuple[Term]:
        return (self.term,)

    def _hashable_content(self) -> tuple[str]:
        return (_spelled(self.term),)

    def _sympystr(self, _: object) -> str:
        return _spelled(self.term)


@cache
def _spelled(term: Term) -> str:
    return f"{term.op}({term.label!r}, {term.declared}, {', '.join(map(_spelled, term.args))})"


def holds(p: Term) -> Rel:
    """Any proposition as a relation: that its indicator reaches 1."""
    return sympy.Ge(Defined(Term("indicator", p)), 1, evaluate=False)


def proposition(relation: Basic) -> Term | None:
    """What `holds` was given, if the relation is one of its, or the opposite of one."""
    match relation:
        case Rel(lhs=Defined(term=Term(op="indicator", args=(p,))), rhs=1, rel_op=">=" | "<" as op):
            return p if op == ">=" else ~p
    return None


@lru_cache(maxsize=1 << 12)
def formula(term: Term) -> Any:
    if term.op in RELATIONS and term.args[0].type in NUMBERS:
        return sympy.Rel(formula(term.args[0]), formula(term.args[1]), term.op, evaluate=False)
    if term.type is Bool:
        return holds(term)
    if term.type not in NUMBERS:
        raise IllTyped(f"a term of the type {term.type} is not a number")
    head, args = spine(term)
    if head in _QUANTITIES:
        return _QUANTITIES[head](*map(formula, args))
    if term.op == "var" and term.type in (Nat, Real):
        return sympy.Symbol(str(term.label), **({"integer": True} if term.type is Nat else {}))
    if isinstance(term.label, Fraction):
        return sympy.Rational(term.label.numerator, term.label.denominator)
    if term.op in ARITHMETIC and term.op in _SYMPY:
        operands = list(map(formula, term.args))
        algebra = _SYMPY[term.op](*operands)
        risks = _partial(*operands, *([1 / operands[1]] if term.op == "div" else []))
        # SymPy cancels x/x and exp(ln x), and with them the need for x to be in their domains.
        unreal = algebra.has(*_NOT_REAL) or (algebra.is_number and algebra.is_real is False)
        if risks <= _partial(algebra) and not unreal:
            return algebra
    return Defined(term)


def _partial(*exprs: Expr) -> set[Expr]:
    """The parts that may be undefined."""
    kinds = sympy.Pow, sympy.log, sympy.acosh, sympy.atanh
    parts = (part for expr in exprs for part in expr.atoms(*kinds) if not part.is_number)
    return {x for x in parts if not (isinstance(x, sympy.Pow) and x.exp.is_Integer and x.exp > 0)}


def head_of(x: Term) -> Any:
    """The key under which the quantity is given a value."""
    return _QUANTITIES.get(x, x)


@lru_cache(maxsize=1 << 14)
def term_of(value: Basic) -> Term:
    """An integer symbol is read as a natural number. A symbol's declared sign is not kept."""
    if isinstance(value, Defined):
        return value.term
    if isinstance(value, sympy.Symbol):
        return variable(value.name, Nat if value.is_integer else Real)
    if isinstance(value, sympy.Rational | sympy.Float):
        return as_term(decimal(value) if value.is_Float else Fraction(value.p, value.q))  # type: ignore[union-attr]
    if (p := proposition(value)) is not None:
        return p
    if value is sympy.true or value is sympy.false:
        return TRUE if value else FALSE
    if value is sympy.pi or value is sympy.E:
        return Term("pi") if value is sympy.pi else Term("exp", as_term(1))
    if isinstance(value, sympy.Mul | sympy.Pow):
        return _quotient(value)
    if isinstance(value, sympy.Add):
        return _sum(value)
    args, kind = list(map(term_of, value.args)), type(value)
    if isinstance(value, Rel):
        return Term(value.rel_op, *args)
    if isinstance(value, AppliedUndef):
        return quantity_variable(value.func, len(args))(*args)
    if kind is sympy.UnevaluatedExpr:
        return args[0]
    if kind is sympy.Or:
        return ~Term("and", *(~arg for arg in args))
    if kind in _OPERATIONS:
        return Term(_OPERATIONS[kind], *args)
    if kind.__name__ in _DERIVED and kind.__module__.startswith("sympy."):
        return _DERIVED[kind.__name__](*args)
    raise IllTyped(f"SymPy's {kind.__name__} is not supported in a term")


def _sum(value: Expr) -> Term:
    """As a person writes it, with what is taken away last."""
    signed = [(bool(x.as_coeff_Mul()[0] < 0), x) for x in value.as_ordered_terms()]
    added = [term_of(x) for negative, x in signed if not negative]
    taken = [term_of(-x) for negative, x in signed if negative]
    first = Term("add", *added) if added[1:] else added[0] if added else -taken.pop(0)
    return reduce(operator.sub, taken, first)


def _quotient(value: Expr) -> Term:
    weight, rest = value.as_coeff_Mul(rational=True)
    above, below = ([as_term(x)] if x != 1 else [] for x in (abs(weight.p), weight.q))
    for factor in rest.as_ordered_factors():
        if not isinstance(factor, sympy.Pow):
            above.append(term_of(factor))
            continue
        under = factor.exp.is_Rational and bool(factor.exp < 0)
        base, power = term_of(factor.base), term_of(-factor.exp if under else factor.exp)
        simple = {as_term(1): base, as_term(Fraction(1, 2)): Term("sqrt", base)}
        (below if under else above).append(simple.get(power, base**power))
    top, bottom = (Term("mul", *x) if x[1:] else (x or [as_term(1)])[0] for x in (above, below))
    size = top / bottom if below else top
    return -size if weight.p < 0 else size


def quantity_variable(head: Any, arguments: int) -> Term:
    """Two quantities never share a variable, nor does a quantity with a parameter."""
    name = f"«{head.__name__}»"
    while _QUANTITIES.setdefault(x := variable(name, Fn(*[Real] * (arguments + 1))), head) != head:
        name += "′"
    return x


def decimal(number: Expr) -> Fraction:
    """A long float is the trace of arithmetic already rounded, as in x/3.0 or 1/3."""
    text = repr(float(number))
    digits = len(Decimal(text).normalize().as_tuple().digits)
    if number != sympy.Float(float(number)) or digits > _FLOAT_DIGITS:
        raise ValueError(f"{number} looks rounded; write it exactly, as in Rational(1, 3)")
    return Fraction(text)


def _written(value: Basic | float) -> Term:
    found = sympy.sympify(value)
    for symbol in found.free_symbols:
        if symbol != formula(term_of(symbol)):
            raise IllTyped(
                f"declare {symbol} with `reals` or `integers`, and its sign as a hypothesis"
            )
    return term_of(found)


converted.register(Basic, _written)
converted.register(float, _written)
converter[Term] = formula
