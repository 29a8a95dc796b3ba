"""How terms are written. A binder takes a variable, or a tuple of two for the parts of a pair."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any

from dpspec.terms.term import Term, as_term, function_of, replaced, variable
from dpspec.terms.types import Bool, IllTyped, Nat, Type

Binders = Mapping[Any, object]
"""Variables, outermost first, each with the law that it is drawn from or a size to stay below."""


def Lambda(*parts: object) -> Term:
    """The function of all but the last of these, one at a time, whose value is the last."""
    return reduce(lambda body, x: _bound(x, body), parts[-2::-1], as_term(parts[-1]))


def _bound(pattern: object, body: Term) -> Term:
    if not isinstance(pattern, tuple):
        return function_of(x := as_term(pattern), body, str(x.label))
    first, second = map(as_term, pattern)
    both = variable(f"{first.label},{second.label}", Type("Pair", first.type, second.type))
    return _bound(both, replaced(body, {first: Term("fst", both), second: Term("snd", both)}))


def ForAll(*parts: object) -> Term:
    """The last of these holds for all values of the others.

    An integer symbol needs a range: `{j: n}` for those from 0 to below n, or `{j: Nat}` for all.
    """
    claim = as_term(parts[-1])
    for part in parts[-2::-1]:
        if getattr(part, "is_integer", False):
            raise IllTyped(f"say which {part} are meant: {{{part}: n}} or {{{part}: Nat}}")
        for x, size in reversed(list(part.items())) if isinstance(part, Mapping) else [(part, Nat)]:
            if isinstance(part, Mapping) and as_term(x).type is not Nat:
                raise IllTyped(f"{x} has a range of whole numbers, so declare it with `integers`")
            guarded = claim if size is Nat else Implies(as_term(x) < as_term(size), claim)
            claim = Term("all", Lambda(x, guarded))
    return claim


def Implies(*parts: object) -> Term:
    """The last of these holds if all the others do."""
    return reduce(lambda q, p: Term("implies", p, q), map(as_term, parts[::-1]))


def _over(op: str, over: Binders, body: object) -> Term:
    pairs = reversed(list(over.items()))
    return reduce(lambda total, x: make(op, x[1], Lambda(x[0], total)), pairs, as_term(body))


def E(laws: Binders, body: object) -> Term:
    return _over("mean", laws, body)


def Sum(sizes: Binders, body: object) -> Term:
    return _over("sum", sizes, body)


def Program(draws: Binders, then: object) -> Term:
    """The law of making these draws in turn, and then one from `then`."""
    return _over("bind", draws, then)


def make(op: str, *args: object, of: Type = Bool) -> Term:
    return Term(op, *map(as_term, args), declared=of)


def Equal(a: object, b: object) -> Term:
    return make("==", a, b)


def If(condition: object, then: object, otherwise: object) -> Term:
    return make("if", condition, then, otherwise)


def Indicator(condition: object) -> Term:
    return make("indicator", condition)


def Return(*value: object) -> Term:
    """The law that is sure of one value, or of a pair."""
    return make("ret", make("pair", *value) if value[1:] else value[0])
