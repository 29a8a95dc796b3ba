from typing import Any

from sympy import exp

from dpspec import Inequality, Line, Statement
from dpspec.calculus import (
    At,
    Averaged,
    E,
    Equal,
    Fix,
    Fn,
    ForAll,
    Have,
    If,
    Implies,
    Indicator,
    Lambda,
    Nat,
    Pr,
    Private,
    Real,
    Rewrite,
    When,
    variables,
)
from dpspec.lemmas import binomial, leaning, names, stein
from dpspec.lemmas.binomial import BINOMIAL_TAIL, J
from dpspec.lemmas.leaning import LEANING, WHOLE, is_test, lean
from dpspec.lemmas.numbers import RECIPROCAL, TIMES, TIMES_N
from dpspec.lemmas.odds import TILT
from dpspec.lemmas.sampling import OPPOSITE
from dpspec.lemmas.sums import SAME
from dpspec.papers.ns.notation import (
    MEANINGS,
    A,
    D,
    S,
    alpha,
    count,
    delta,
    eps,
    gap,
    h,
    j,
    n,
    one_run,
    truth,
    z,
)
from dpspec.papers.sharp.notation import BIAS, GAMMA, SETTING, gamma
from dpspec.terms.instances import put_in
from dpspec.terms.term import Term, as_term, variable

p, r, x = (variables(name, Real) for name in "prx")
g, G = variables("g G", Fn(Real, Real, Real))
TAIL = exp(-2 * n * (alpha - BIAS) ** 2)
RUN, GAP = one_run()
UPWARD, EITHER_WAY = Pr(RUN, GAP >= alpha), Pr(RUN, abs(GAP) >= alpha)

# The count of a coin that privacy has tilted, and the test that Stein's equation gives for it.
TOTAL, UNIT = 1 - p + p * exp(eps), [p >= 0, p <= 1]
TILTED, THRESHOLD = p * exp(eps) / TOTAL, (p + alpha) * n
ITS_TAIL = put_in(binomial.TAIL, {p: TILTED, binomial.threshold: THRESHOLD})
PRICE = as_term(n * gamma)
AT = {"u": as_term(TAIL), "rho": 1 / PRICE, "k": THRESHOLD}
VALUES = {variable(name, Real): value for name, value in AT.items()}
SOLVED, SURE, FOUND = (
    put_in(term, VALUES) for term in (stein.solution(x), stein.SURE, stein.FOUND)
)
WEIGHT = Indicator(names.m >= THRESHOLD) * names.exp(names.eps * names.m)
INVERSE = At(RECIPROCAL, "positive", r=PRICE)


def fails(p: Term, count: Term) -> Any:
    return (Indicator(count >= (p + alpha) * n) - TAIL) * n * gamma


def solves(g: Term) -> Term:
    return ForAll(p, x, {j: Nat}, Implies(*UNIT, Equal(x, j), x <= n, fails(p, x) <= lean(g, p, x)))


def one_side(h: Term) -> Have:
    tally, rate, total = leaning.TALLY(h), truth(h), count(h, S)
    return Have(
        (Indicator(gap(h, S) >= alpha) - TAIL) * n * gamma <= lean(g, rate, total),
        At(solves(g), At(WHOLE, h=h, S=S), p=rate, x=total, j=tally),
        When(gap(h, S) < alpha, n * gamma >= 0, When(total >= (rate + alpha) * n)),
        At(TIMES_N, r=-total, t=-rate - alpha),
    )


NO_TEST, OPPOSITE_H = Lambda(p, x, 0), Lambda(z, ~h(z))
CLAIM = [UPWARD <= TAIL + delta / gamma, EITHER_WAY <= 2 * TAIL + delta / gamma]

THM_3_1 = Statement(
    "sharp.thm-3.1",
    "The generalization bound, sharpened",
    main=True,
    setting=(
        "A reads a sample S of n rows from D and outputs a predicate h. In the proof J is the "
        "count of n coins whose odds are e^ε times those of p, and G(p, ·) solves Stein's "
        "equation for the chance that J is at least n(p + α)."
    ),
    symbols={
        **MEANINGS,
        G: "the solution of Stein's equation",
        gamma: "the margin, less what ε alone can shift",
    },
    hypotheses=[*SETTING, alpha > BIAS, Private(A, n, eps, delta)],
    let={gamma: GAMMA, G: Lambda(p, x, If(p <= 0, 1, If(p >= 1, 0, SOLVED * (1 - TAIL))))},
    claim=CLAIM,
    steps=[
        Inequality(
            "tilt",
            [TOTAL > 0, TILTED >= 0, TILTED <= 1, TILTED - p <= BIAS],
            on=UNIT,
            text="Tilting a coin by e^ε moves its bias by at most tanh(ε/4).",
        ),
        Line(
            "hoeffding",
            ITS_TAIL <= TAIL,
            on=UNIT,
            by=At(
                BINOMIAL_TAIL,
                "tilt",
                At(TIMES, "tilt", r=n, a=TILTED - p, b=BIAS),
                p=TILTED,
                k=THRESHOLD,
                alpha=alpha - BIAS,
            ),
            text="So J must pass its own mean by α − tanh(ε/4) or more.",
        ),
        Inequality(
            "parabola",
            p * (1 - alpha - p) <= (1 - alpha) ** 2 / 4,
            text="The product is largest half way.",
        ),
        Inequality(
            "price",
            (p + alpha) * TOTAL - p * exp(eps) >= gamma,
            by="parabola",
            text="A sure failure costs at least α − (e^ε − 1)·p·(1 − α − p).",
        ),
        Inequality(
            "positive",
            [gamma > 0, gamma <= alpha],
            text="γ is positive exactly when α > tanh(ε/4).",
        ),
        Line(
            "steep",
            SURE,
            on=UNIT,
            by=[
                INVERSE,
                At(TIMES, "price", r=n, a=gamma, b=(p + alpha) * TOTAL - p * exp(eps)),
                Averaged(
                    J,
                    WEIGHT * PRICE <= WEIGHT * stein.drift(names.m),
                    When(names.m < THRESHOLD),
                    At(TIMES, "tilt", r=TOTAL, a=THRESHOLD, b=names.m),
                    At(TIMES, r=WEIGHT, a=PRICE, b=stein.drift(names.m)),
                ),
                At(SAME, f=Lambda(r, r * E(J, WEIGHT)), x=AT["rho"] * PRICE, y=1),
                At(TIMES, r=AT["rho"], a=E(J, WEIGHT) * PRICE, b=stein.flux(THRESHOLD)),
            ],
            text="So from the threshold on, the tilted count is pulled back with at least nγ.",
        ),
        Line(
            "test",
            is_test(G),
            by=[
                Fix(p, x),
                When(p <= 0),
                When(p >= 1),
                At(stein.SOLUTION, x=x, p=p, n=n, epsilon=eps, **AT),
                TAIL <= 1,
                At(TIMES, r=1 - TAIL, a=0, b=SOLVED),
                At(TIMES, r=1 - TAIL, a=SOLVED, b=1),
            ],
            text="That keeps the solution of Stein's equation from 0 to 1.",
        ),
        Line(
            "stein",
            solves(G),
            by=[
                Fix(p, x, j),
                "positive",
                Rewrite(x, j),
                When(
                    p <= 0, Rewrite(p, 0), At(TIMES, r=n, a=gamma, b=alpha), n * gamma * TAIL >= 0
                ),
                When(p >= 1, Rewrite(p, 1), n * gamma * TAIL >= 0, n * alpha > 0),
                INVERSE,
                TAIL <= 1,
                At(
                    TILT,
                    At("tilt", p=p),
                    At("hoeffding", p=p),
                    f=Lambda(r, Indicator(r >= THRESHOLD) - TAIL),
                    p=p,
                    r=TILTED,
                    c=TOTAL,
                    t=eps,
                    d=0,
                    n=n,
                ),
                At(stein.PAYS, At("steep", p=p), j=j, p=p, n=n, epsilon=eps, **AT),
                At(
                    TIMES,
                    r=PRICE,
                    a=Indicator(j >= THRESHOLD) - TAIL,
                    b=put_in(FOUND, {binomial.at: as_term(j)}),
                ),
                At(
                    SAME,
                    f=Lambda(r, r * lean(Lambda(p, x, SOLVED * (1 - TAIL)), p, as_term(j))),
                    x=AT["rho"] * PRICE,
                    y=1,
                ),
            ],
            text="At each count, what the test finds pays for a failure, less the tilted tail.",
        ),
        Line(
            "worst-case",
            (UPWARD - TAIL) * n * gamma <= n * delta,
            on=[is_test(g), solves(g)],
            by=[
                "positive",
                At(LEANING, A=A, D=D, g=g, g_2=NO_TEST),
                Averaged(RUN, one_side(h).claim, one_side(h)),
            ],
            text="Swap one row for a fresh one: privacy lets any test find at most δ for each row.",
        ),
        Line(
            "two-sides",
            (EITHER_WAY - 2 * TAIL) * n * gamma <= n * delta,
            on=[is_test(g), solves(g)],
            by=[
                "positive",
                At(LEANING, A=A, D=D, g=g, g_2=g),
                Averaged(
                    RUN,
                    (Indicator(abs(GAP) >= alpha) - 2 * TAIL) * n * gamma
                    <= lean(g, truth(h), count(h, S))
                    + lean(g, truth(OPPOSITE_H), count(OPPOSITE_H, S)),
                    one_side(h),
                    one_side(OPPOSITE_H),
                    At(
                        TIMES,
                        At(OPPOSITE, h=h, S=S),
                        r=n * gamma,
                        a=Indicator(abs(GAP) >= alpha),
                        b=Indicator(GAP >= alpha) + Indicator(gap(OPPOSITE_H, S) >= alpha),
                    ),
                ),
            ],
            text="The tests of the two sides look at different rows, so δ is paid once.",
        ),
        Line(
            "leak",
            CLAIM,
            by=[
                "positive",
                *(
                    Have(claim, At(label, "test", "stein", g=G))
                    for claim, label in zip(CLAIM, ["worst-case", "two-sides"], strict=True)
                ),
            ],
            text="So δ buys at most δ/γ of failure.",
        ),
    ],
)
