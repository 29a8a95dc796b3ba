from sympy import Rational, log, sqrt

from dpspec import Cite, Inequality, Line, Statement, Use, quantity, reals
from dpspec.calculus import (
    At,
    Choose,
    Dist,
    Exists,
    Fn,
    Inside,
    Lambda,
    Nat,
    Pair,
    Pr,
    Private,
    Program,
    Real,
    Return,
    When,
    average,
    iid,
    named,
    variables,
)
from dpspec.lemmas.privacy import POST_PROCESSING
from dpspec.lemmas.sums import WITNESS
from dpspec.papers.ns import lemma_5_1
from dpspec.papers.ns.lemma_5_1 import LEMMA_5_1
from dpspec.papers.ns.notation import (
    MEANINGS,
    UNIT,
    D,
    H,
    S,
    Sample,
    alpha,
    b,
    beta,
    delta,
    eps,
    gap,
    j,
    k,
    n,
    truth,
)
from dpspec.terms.term import Term

L_k, L_alpha, L_X = reals("L_k L_alpha L_X")
C, X = quantity("C", "C"), quantity("|X|", "|X|")
a = variables("a", Fn(Nat, Real))
PMW = named("PMW", Fn(Nat, Nat, Real, Real, Real, Sample, Dist(Pair(H.type, a.type))))
TUNED = PMW(n, k, eps, delta, beta)
RUN = {S: iid(n, D), (H, a): TUNED(S)}
QUERIES = Lambda(S, Program({(H, a): TUNED(S)}, Return(H)))


def off(error: Term, margin: object) -> Term:
    return Exists({j: k}, abs(error) > margin)


ON_SAMPLE = off(a(j) - average(H(j), S, n), alpha / 2)
ON_POPULATION = off(a(j) - truth(H(j)), alpha)

HALF = Rational(1, 2)
PMW_ROWS = C * L_X * log(2 * k / beta) * log(1 / delta) / (eps * (alpha / 2) ** 2)
RANGES = [alpha > 0, alpha <= HALF, beta > 0, beta <= HALF, k >= 1, X >= 2, C >= 1]

COR_5_2 = Statement(
    "ns.cor-5.2",
    "Private multiplicative weights, up to constants",
    known_as="Corollary 5.2",
    setting=(
        "PMW is private multiplicative weights at (ε, δ), with its noise on a finite grid, and "
        "with an analyst who asks k predicates hⱼ on the domain X and gets the answers aⱼ. C is "
        "the constant hidden in PMW's accuracy theorem. The paper's O(·) is checked up to "
        "constants: 200,000·C is enough."
    ),
    symbols={
        **MEANINGS,
        C: "the constant in PMW's accuracy theorem",
        X: "the size of the domain",
        PMW: "private multiplicative weights, tuned to n, k, ε, δ and β, with its analyst",
    },
    hypotheses=[*RANGES, n >= 1, n >= 200_000 * C * L_k * L_alpha * L_X / alpha**3],
    let={
        L_k: log(k / beta),
        L_alpha: log(1 / (alpha * beta)),
        L_X: sqrt(log(X)),
        eps: alpha / 110,
        delta: alpha**2 * beta / 3520,
    },
    claim=Pr(RUN, ON_POPULATION) <= beta,
    steps=[
        Inequality(
            "sizes",
            [L_k >= Rational(2, 3), L_alpha >= Rational(4, 3), Rational(4, 5) <= L_X],
            text="No logarithm in the bound is small, so each can absorb a constant.",
        ),
        Inequality(
            "logarithms",
            [log(1 / delta) >= 0, log(1 / delta) <= 8 * L_alpha, log(2 * k / beta) <= 2 * L_k],
            text="The logarithms in PMW's theorem, in terms of those in the corollary.",
        ),
        Inequality(
            "pmw-size",
            n >= PMW_ROWS,
            by=["sizes", "logarithms"],
            text="So there are enough rows for PMW to be accurate to α/2, except with β/2.",
        ),
        Cite(
            "pmw",
            [Private(TUNED, n, eps, delta), Pr(RUN, ON_SAMPLE) <= beta / 2],
            given=[eps > 0, eps <= 1, delta > 0, delta <= HALF, n >= PMW_ROWS],
            by="pmw-size",
            source="the privacy and accuracy of PMW (Hardt and Rothblum, 2010)",
            text="PMW is private, queries included, and its answers are close on the sample.",
        ),
        Inequality(
            "split-logarithm",
            log(2 * k / delta) <= L_k + 8 * L_alpha,
            text="The logarithm in Lemma 5.1, in the same terms.",
        ),
        Inequality(
            "absorb",
            L_k + 8 * L_alpha <= 16 * C * L_k * L_alpha * L_X,
            by="sizes",
            text="A sum of the logarithms is at most a multiple of their product.",
        ),
        Inequality(
            "lemma-size",
            n >= 2 / eps**2 * (L_k + 8 * L_alpha),
            by=["sizes", "absorb"],
            text="There are enough rows for Lemma 5.1 as well.",
        ),
        Use(
            "generalize",
            LEMMA_5_1,
            {lemma_5_1.A: QUERIES},
            by=["pmw", "split-logarithm", "lemma-size", POST_PROCESSING],
            text="So every query is close on S and on D, to within 55ε = α/2.",
        ),
        Inequality(
            "confidence", beta / 2 >= 4 * UNIT, text="δ was chosen to make that fail with β/2."
        ),
        Line(
            "add-up",
            Pr(RUN, ON_POPULATION) <= Pr(RUN, ON_SAMPLE) + Pr(RUN, off(gap(H(j), S), 55 * eps)),
            by=[
                Inside(S, (H, a)),
                When(~ON_POPULATION),
                When(ON_SAMPLE),
                Choose(b, ON_POPULATION),
                At(~ON_SAMPLE, j=b),
                At(WITNESS, j=b, n=k, p=Lambda(j, abs(gap(H(j), S)) > 55 * eps)),
            ],
            text="An answer that is α off on D is α/2 off on S, or else S is α/2 off.",
        ),
    ],
)
