from sympy import Eq, exp, sqrt

from dpspec import Inequality, Line, Statement, Use, reals
from dpspec.calculus import At, Averaged, E, Lambda, round_loss, variables
from dpspec.lemmas.martingales import MIXTURE_STEP, VILLE, potential
from dpspec.lemmas.numbers import TIMES
from dpspec.papers.rruv.boundaries import mixture, mixture_level
from dpspec.papers.rruv.notation import (
    AFTER,
    CENTRED,
    MEANINGS,
    PURE,
    PURE_ROUNDS,
    SQUARES,
    START,
    M,
    M_t,
    P,
    Q,
    V,
    V_t,
    eps_i,
    ever_chance,
    lam,
    o,
    rarer,
    t,
    v,
    w,
    x,
    y,
)
from dpspec.papers.rruv.one_round import EACH_ROUND, ONE_ROUND
from dpspec.terms.term import Term

m, u = reals("m u")
LEVEL = mixture_level(M_t, V_t, y)
OVER_MIXTURE = abs(M_t) > mixture(V_t, y, x)
W = variables("W", eps_i.type)


HIGH = W(w) >= exp(x)


def potential_at(history: Term) -> Term:
    return potential(M(P, Q, history), V(eps_i, history) + y)


def same(history: Term) -> At:
    return At("square", m=M(P, Q, history), u=V(eps_i, history))


MIXTURE = Statement(
    "dp.mixture",
    "The centred loss seldom crosses the normal mixture's boundary",
    setting=f"{PURE} W is the mean of exp(λM − λ²V/2) over λ ~ N(0, 1/y).",
    symbols={**MEANINGS, x: "the level of the boundary", W: "the mixture of the supermartingales"},
    hypotheses=[*PURE_ROUNDS, y > 0, x > 0],
    let=SQUARES | CENTRED | {W: Lambda(w, exp(LEVEL))},
    claim=ever_chance(OVER_MIXTURE) <= exp(-x),
    steps=[
        Use(
            "each-round",
            ONE_ROUND,
            EACH_ROUND | {lam: 0},
            text="Given the past, a round's loss lies in [−εᵢ, εᵢ].",
        ),
        Inequality(
            "square",
            Eq(exp(mixture_level(m, u, y)), sqrt(y) * potential(m, u + y)),
            on=u >= 0,
            text="Completing the square gives W in closed form: it depends on V + y alone.",
        ),
        Line(
            "integrate",
            E({o: P(w)}, W(AFTER)) <= W(w),
            by=[
                At(
                    TIMES,
                    At(
                        MIXTURE_STEP,
                        "each-round",
                        D=P(w),
                        f=Lambda(o, round_loss(P(w), Q(w), o)),
                        M=M_t,
                        s=V_t + y,
                        epsilon=eps_i(w),
                    ),
                    r=sqrt(y),
                    a=E({o: P(w)}, potential_at(AFTER)),
                    b=potential_at(w),
                ),
                same(w),
                Averaged({o: P(w)}, W(AFTER) <= sqrt(y) * potential_at(AFTER), same(AFTER)),
            ],
            text="W is a supermartingale, by Hoeffding's lemma at one λ. That needs no integral.",
        ),
        Line(
            "ville",
            ever_chance(HIGH) <= exp(-x),
            by=[At(VILLE, "integrate", P=P, n=t, Z=W, r=exp(x), p=Lambda(w, HIGH)), W(START) <= 1],
            text="W is positive and starts at 1, so it seldom ever tops e^x.",
        ),
        Inequality(
            "solve",
            exp(mixture_level(m, u, y)) >= exp(x),
            on=[u >= 0, abs(m) > mixture(u, y, x)],
            text="On the boundary, ln W is x.",
        ),
        Line(
            "same-event",
            ever_chance(OVER_MIXTURE) <= ever_chance(HIGH),
            by=rarer(OVER_MIXTURE, HIGH, At("solve", m=M(P, Q, v), u=V(eps_i, v))),
            text="W rises with |M|.",
        ),
    ],
)
