from typing import Any

from sympy import exp

from dpspec import Inequality, Line, Statement
from dpspec.calculus import (
    EM,
    TRUE,
    At,
    Averaged,
    Bool,
    Fix,
    Fn,
    ForAll,
    Have,
    Indicator,
    Inside,
    Lambda,
    Nat,
    Pr,
    Private,
    Real,
    Sum,
    put,
    variables,
)
from dpspec.lemmas.choices import EM_MEAN, EM_TOTAL
from dpspec.lemmas.sums import ONE_TERM
from dpspec.papers.ns.notation import MEANINGS, Delta, S, Sample, b, eps, f, j, m, n, t, z
from dpspec.terms.term import Term

q, T = variables("q", Fn(Sample, Nat, Real)), variables("T", Fn(Nat, Bool))
NEXT, NEIGHBOURS = put(S, j, z), [j < n, f < m]
MOVE = abs(q(S, f) - q(NEXT, f))
BAD = q(S, f) <= q(S, b) - t * n


def weight(quality: object) -> Any:
    return exp(eps * quality / (2 * Delta))


def total(rows: Term, event: object = TRUE) -> Term:
    return Sum({f: m}, weight(q(rows, f)) * (1 if event is TRUE else Indicator(event)))


def chance(rows: Term, event: Term) -> Term:
    return Pr({f: EM(m, q(rows), eps, Delta)}, event)


def law(rows: Term, event: Term) -> At:
    return At(EM_MEAN, q=q(rows), f=Lambda(f, Indicator(event)))


PRIVATE = Private(Lambda(S, EM(m, q(S), eps, Delta)), n, eps, 0)
UTILITY = chance(S, BAD) <= m * exp(-eps * t * n / (2 * Delta))

PROP_2_2 = Statement(
    "ns.prop-2.2",
    "The exponential mechanism",
    known_as="Proposition 2.2",
    setting=(
        "EM picks one of m candidates f with probability exp(εq(S, f)/2Δ)/Z(S). The paper takes "
        "Δ = 1 in the second part. There b is any candidate, such as the one with the best score, "
        "OPT."
    ),
    symbols={
        **MEANINGS,
        Delta: "the sensitivity of the score",
        m: "the number of candidates",
        q: "the score of a candidate on a sample",
        t: "the shortfall from the best score",
    },
    hypotheses=[
        *(eps > 0, Delta > 0, m >= 1, n >= 1, t > 0),
        ForAll(S, {j: n}, z, {f: m}, MOVE <= Delta),
    ],
    claim=[PRIVATE, ForAll(S, {b: m}, UTILITY)],
    steps=[
        Line(
            "scores",
            [q(S, f) - q(NEXT, f) <= Delta, q(NEXT, f) - q(S, f) <= Delta],
            on=NEIGHBOURS,
            by=MOVE <= Delta,
            text="One row moves a score by at most the sensitivity.",
        ),
        Inequality(
            "weights",
            [
                weight(q(S, f)) <= exp(eps / 2) * weight(q(NEXT, f)),
                weight(q(NEXT, f)) <= exp(eps / 2) * weight(q(S, f)),
            ],
            on=NEIGHBOURS,
            by="scores",
            text="So it moves a weight by a factor of at most e^(ε/2).",
        ),
        Line(
            "totals",
            [
                total(NEXT) <= exp(eps / 2) * total(S),
                total(S, T(f)) <= exp(eps / 2) * total(NEXT, T(f)),
            ],
            on=j < n,
            by=[Inside(f), At("weights")],
            text="The same holds for the sum of all the weights, or of those in an event.",
        ),
        Line(
            "ratio",
            chance(S, T(f)) <= exp(eps) * chance(NEXT, T(f)),
            on=j < n,
            by=[
                Have(
                    chance(S, T(f)) * total(S) <= exp(eps / 2) * chance(NEXT, T(f)) * total(NEXT),
                    *(law(S, T(f)), law(NEXT, T(f)), "totals"),
                ),
                Have(total(NEXT) <= exp(eps / 2) * total(S), "totals"),
                At(EM_TOTAL, q=q(S)),
            ],
            text="The two halves of ε add up.",
        ),
        Line(
            "private",
            PRIVATE,
            by=[Fix(S, j, z, T), At("ratio")],
            text="Every event obeys the ratio.",
        ),
        Line(
            "bad-weight",
            [chance(S, BAD) * total(S) <= m * weight(q(S, b) - t * n), total(S) >= weight(q(S, b))],
            on=b < m,
            by=[
                law(S, BAD),
                Averaged({f: m}, weight(q(S, f)) * Indicator(BAD) <= weight(q(S, b) - t * n)),
                At(ONE_TERM, k=b, n=m, f=Lambda(f, weight(q(S, f)))),
            ],
            text="At most m candidates are bad and each is light, while the best is in the total.",
        ),
        Inequality("utility", UTILITY, on=b < m, by="bad-weight", text="Divide, and OPT cancels."),
    ],
)
