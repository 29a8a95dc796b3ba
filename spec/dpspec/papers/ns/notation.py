"""The paper's symbols. A is an algorithm, S its sample, D the population, and h a predicate."""

from typing import Any

from sympy import log

from dpspec import Instance, integers, reals
from dpspec.calculus import (
    FALSE,
    Bool,
    Dist,
    Fn,
    Indicator,
    Lambda,
    Nat,
    Pair,
    Pr,
    Return,
    Sum,
    average,
    domains,
    iid,
    variables,
)
from dpspec.terms.bridge import formula
from dpspec.terms.term import Term, variable

eps, delta, alpha, beta, Delta, t = reals("epsilon delta alpha beta Delta t")
n, k, ell, m = integers("n k ell m")
i, j, b, c, f = integers("i j b c f")

X, Y, Z = domains("X Y Z")
Sample, Predicate = Fn(Nat, X), Fn(X, Bool)
D, z = variables("D", Dist(X)), variables("z", X)
S, T = variables("S T", Sample)
h, H = variables("h", Predicate), variables("h", Fn(Nat, Predicate))
A = variables("A", Fn(Sample, Dist(Predicate)))

samples = variables("S", Fn(Nat, Sample))
"""ℓ samples of n rows."""
chooser = variables("A", Fn(samples.type, Dist(Pair(Predicate, Nat))))
"""It reads them all, and outputs a predicate and an index."""

MEANINGS = {
    eps: "the privacy parameter that bounds the ratio of chances",
    delta: "the privacy parameter that is added to a chance",
    alpha: "the margin: how far the sample may be from the population",
    beta: "the chance of failure",
    n: "the number of rows in a sample",
    k: "the number of predicates",
    ell: "the number of samples",
    D: "the population: a law on rows",
    H: "the predicates, by their number",
    A: "an algorithm that reads a sample and outputs a predicate",
    chooser: "an algorithm that reads ℓ samples, and outputs a predicate and an index",
}

ENOUGH_ROWS = [n >= 1, n >= 2 / eps**2 * log(8 / delta)]
UNIT = delta / eps * log(2 / eps)
"""The paper's failure probabilities are multiples of this."""

ZERO = Lambda(z, FALSE)
CONSTANT = Instance(
    "A ignores its input and outputs the predicate that is always 0",
    {A: Lambda(S, Return(ZERO)), chooser: Lambda(samples, Return(ZERO, 0))},
    given=[eps > 0, delta >= 0],
)


def truth(h: Term, D: Term = D) -> Term:
    """h(D)."""
    x = variable("x", D.type.args[0])
    return Pr({x: D}, h(x))


def gap(h: Term, S: Term, D: Term = D) -> Term:
    """h(S) − h(D)."""
    return average(h, S, n) - truth(h, D)


def count(h: Term, S: Term) -> Term:
    """n·h(S)."""
    return Sum({j: n}, Indicator(h(S(j))))


def one_run(A: Term = A, D: Term = D) -> tuple[dict[Any, Term], Term]:
    """The draws of a sample and of A's predicate, and the gap between them."""
    S, h = variables("S", A.type.args[0]), variables("h", Fn(D.type.args[0], Bool))
    return {S: iid(n, D), h: A(S)}, gap(h, S, D)


def above(margin: object, A: Term = A, D: Term = D) -> Any:
    draws, excess = one_run(A, D)
    return formula(Pr(draws, excess > margin))


def apart(margin: object, A: Term = A, D: Term = D) -> Any:
    draws, excess = one_run(A, D)
    return formula(Pr(draws, abs(excess) > margin))


def choice(A: Term = chooser) -> dict[Any, Term]:
    return {samples: iid(ell, iid(n, D)), (h, c): A(samples)}


def within(margin: object, A: Term = chooser) -> Any:
    """The chance that the predicate does not overfit the sample that is named with it."""
    return formula(Pr(choice(A), gap(h, samples(c)) <= margin))
