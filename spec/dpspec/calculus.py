"""The language of probability: types, terms, definitions and reasons. See docs/calculus.md."""

from __future__ import annotations

from typing import Any

from dpspec.statements.reasons import (
    PREVIOUS,
    At,
    Averaged,
    Choose,
    Fix,
    Have,
    Induction,
    Inside,
    Lemma,
    Rewrite,
    When,
)
from dpspec.terms import definitions
from dpspec.terms.definitions import (
    EM,
    Close,
    Filter,
    Pr,
    Private,
    PrivateInEach,
    Rounds,
    allowed,
    average,
    coin,
    ever,
    excess,
    halting,
    iid,
    independent,
    length,
    loss,
    mass,
    overrun,
    overruns,
    put,
    round_loss,
    run,
    spent,
)
from dpspec.terms.notation import (
    Binders,
    E,
    Equal,
    ForAll,
    If,
    Implies,
    Indicator,
    Lambda,
    Program,
    Return,
    Sum,
    make,
)
from dpspec.terms.term import FALSE, TRUE, Term, variable
from dpspec.terms.types import ARITIES, Bool, Fn, IllTyped, Int, Nat, Real, Type

__all__ = [
    "EM",
    "FALSE",
    "PREVIOUS",
    "TRUE",
    "Always",
    "At",
    "Averaged",
    "Bool",
    "Choose",
    "Close",
    "Dist",
    "E",
    "Equal",
    "Exists",
    "Filter",
    "Fix",
    "Fn",
    "Fold",
    "ForAll",
    "Have",
    "If",
    "Implies",
    "Indicator",
    "Induction",
    "Inside",
    "Int",
    "Lambda",
    "Lemma",
    "List",
    "Nat",
    "Pair",
    "Pr",
    "Private",
    "PrivateInEach",
    "Product",
    "Program",
    "Real",
    "Recursion",
    "Return",
    "Rewrite",
    "Rounds",
    "Sum",
    "When",
    "allowed",
    "average",
    "coin",
    "domains",
    "empty",
    "ever",
    "excess",
    "halting",
    "iid",
    "independent",
    "length",
    "loss",
    "mass",
    "named",
    "overrun",
    "overruns",
    "put",
    "round_loss",
    "run",
    "spent",
    "then",
    "uniform",
    "variables",
    "weighted",
]


def domains(names: str) -> Any:
    """Types that stand for any sets. One name gives a type, and several a tuple."""
    return _one_or_all([Type(_checked(name, ARITIES)) for name in names.split()])


def variables(names: str, of: Type) -> Any:
    """Variables of this type. One name gives a variable, and several a tuple."""
    if not isinstance(of, Type):
        raise IllTyped(f"expected a type such as Fn(Nat, Real), not {of!r}")
    if of is Nat:
        raise IllTyped("declare a size or a place with `integers`")
    return _one_or_all([variable(_checked(name, ()), of) for name in names.split()])


def named(name: str, of: Type) -> Term:
    """Something that the setting determines, such as one algorithm: a quantity of any type."""
    return variable(f"‹{variables(name, of).label}›", of)


def _checked(name: str, taken: Any) -> str:
    if name in taken or not name.replace("'", "_").isidentifier() or len(name) > 60:
        raise ValueError(f"{name[:60]!r} cannot be the name of a variable or a domain")
    return name


def _one_or_all(made: list[Any]) -> Any:
    return made[0] if len(made) == 1 else tuple(made)


def Dist(of: Type) -> Type:
    """The laws with finite support."""
    return Type("Dist", of)


def List(of: Type) -> Type:
    return Type("List", of)


def Pair(first: Type, second: Type) -> Type:
    return Type("Pair", first, second)


def Exists(below: Binders, claim: object) -> Term:
    """The claim holds for some value below the size."""
    ((j, size),) = below.items()
    return definitions.some(size, Lambda(j, claim))


def Product(below: Binders, factor: object) -> Term:
    ((j, size),) = below.items()
    return definitions.multiplied(size, Lambda(j, factor))


def Always(over: Binders, claim: object) -> Term:
    """The claim holds of each outcome that has a chance."""
    ((x, law),) = over.items()
    return definitions.Always(law, Lambda(x, claim))


def Recursion(size: object, start: object, step: object) -> Term:
    """`start` at size 0, and `step(k, what it is at k)` at k + 1."""
    return make("rec", size, start, step)


def Fold(history: object, start: object, step: object) -> Term:
    """`start` at the empty list, and `step(v, y, what it is at v)` at v and then y."""
    return make("fold", history, start, step)


def empty(of: Type) -> Term:
    return make("nil", of=List(of))


def then(history: object, last: object) -> Term:
    return make("snoc", history, last)


def uniform(size: object) -> Term:
    """On the natural numbers below the size. It is sure of 0 if there are none."""
    return make("uniform", size)


def weighted(law: object, weight: object) -> Term:
    """The law times the weight, scaled to a total of 1. It is the law itself if that cannot be."""
    return make("weighted", law, weight)
