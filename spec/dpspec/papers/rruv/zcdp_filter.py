from typing import Any

from sympy import Max, Rational, exp, log

from dpspec import Inequality, Line, Statement, Use, reals
from dpspec.calculus import (
    Always,
    At,
    Averaged,
    E,
    Equal,
    Filter,
    ForAll,
    Have,
    Implies,
    Inside,
    Lambda,
    Rewrite,
    When,
    loss,
    mass,
    round_loss,
    run,
    spent,
    variables,
)
from dpspec.composition import bounds
from dpspec.lemmas.closeness import LOOSER
from dpspec.lemmas.histories import SPENDS_LESS
from dpspec.lemmas.losses import ALL_POSSIBLE, HOCKEY
from dpspec.lemmas.martingales import FACTOR, STOPPING
from dpspec.lemmas.numbers import EXP_SUM, TIMES
from dpspec.papers.rruv.notation import (
    ANY_ROUNDS,
    APPROXIMATE,
    CONFIDENCE,
    ELL,
    MEANINGS,
    P_0,
    Q_0,
    SQUARES,
    SYMBOLS,
    P,
    Q,
    V,
    delta,
    ell,
    eps,
    eps_i,
    first,
    o,
    order,
    reserve,
    second,
    t,
    v,
    w,
    z,
)
from dpspec.papers.rruv.pure_part import PURE_PART, close
from dpspec.papers.rruv.stopped import (
    ANY_PURE,
    STOPPED,
    UNDER_A_FILTER,
    F,
    eps_paid,
    filter_of,
    stopped,
)
from dpspec.papers.rruv.zcdp_pure import ZCDP_PURE
from dpspec.terms.notation import make
from dpspec.terms.term import Term, as_term

u, cap = reals("u rho")
rho_i = variables("rho_i", eps_i.type)
RUN, L, X = {w: run(t, P_0)}, loss(P_0, Q_0, w), round_loss(P_0(w), Q_0(w), o)
COST = (order - 1) * order * rho_i(w)
CONCENTRATED = [
    ForAll(w, Always({o: P_0(w)}, mass(Q_0(w), o) > 0)),
    ForAll(w, E({o: P_0(w)}, exp((order - 1) * X)) <= exp(COST)),
    ForAll(w, spent(rho_i, w) <= cap),
]
GROWTH = (order - 1) * order * cap
DISCOUNT = (order - 1) * (log(1 - 1 / order) - eps) - log(order)
GENERATING, GAIN = E(RUN, exp((order - 1) * L)), Max(0, 1 - exp(eps - L))
LEVEL = (order - 1) * (L - order * spent(rho_i, w))
SHIFTED = z - eps + log(1 - 1 / order)
HALF_SQUARES = Lambda(w, eps_paid(w) ** 2 / 2)


def conditions(epsilons: Term, deltas: Term) -> list[Any]:
    return [V(epsilons, w) <= 2 * cap, spent(deltas, w) <= reserve]


ZCDP_FILTER = Statement(
    "zcdp.filter",
    "The zCDP filter",
    setting=(
        "The first claim is for an analyst (P₀, Q₀) whose rounds are ρᵢ(w)-zCDP at the order α, "
        "which is fixed before the run, and add up to at most ρ. The second counts an "
        f"(εᵢ, δᵢ)-DP round as εᵢ²/2. {APPROXIMATE} {UNDER_A_FILTER}"
    ),
    symbols={**MEANINGS, cap: "the budget in zCDP"},
    hypotheses=[
        *(*CONFIDENCE, eps >= 0, order > 1, cap >= 0, reserve >= 0),
        bounds.zcdp_epsilon(SYMBOLS, cap, order, ell) <= eps,
        *ANY_ROUNDS,
    ],
    let=ELL | SQUARES | filter_of(conditions),
    claim=[
        ForAll(P_0, Q_0, rho_i, Implies(*CONCENTRATED, close(P_0, Q_0, delta))),
        Filter(F, t, P, Q, eps, delta + reserve),
    ],
    steps=[
        Line(
            "add-up",
            GENERATING <= exp(GROWTH),
            on=CONCENTRATED,
            by=[
                At(
                    TIMES,
                    At(
                        STOPPING,
                        At(
                            FACTOR,
                            At(CONCENTRATED[1], w=w),
                            D=P_0(w),
                            f=Lambda(o, (order - 1) * X),
                            r=LEVEL,
                            t=COST,
                        ),
                        P=P_0,
                        n=t,
                        Z=Lambda(w, make("exp", LEVEL)),
                    ),
                    r=exp(GROWTH),
                    a=E(RUN, make("exp", LEVEL)),
                    b=1,
                ),
                Averaged(
                    RUN,
                    exp((order - 1) * L) <= make("exp", GROWTH) * make("exp", LEVEL),
                    At(EXP_SUM, spent(rho_i, w) <= cap, r=(order - 1) * L, t=GROWTH, mu=LEVEL),
                ),
            ],
            text=(
                "exp((α − 1)(L − αΣρᵢ)) is a supermartingale, so its mean at the end is at most 1. "
                "No history spends more than ρ."
            ),
        ),
        Inequality(
            "tangents",
            [
                1 - (1 - 1 / order) * exp(-u) <= (1 + (order - 1) * u) / order,
                (1 + (order - 1) * u) / order <= exp((order - 1) * u) / order,
            ],
            text="With u = L − ε + ln(1 − 1/α), the first term is 1 − e^(ε − L).",
        ),
        Line(
            "pointwise",
            Max(0, 1 - exp(eps - z)) <= exp((order - 1) * z) * exp(DISCOUNT),
            by=[
                When(z <= eps, exp(eps - z) >= 1),
                Rewrite(Max(0, 1 - exp(eps - z)), 1 - exp(eps - z), exp(eps - z) <= 1),
                At("tangents", u=SHIFTED),
                Have(Equal((1 - 1 / order) * make("exp", -SHIFTED), exp(eps - z))),
                Have(
                    Equal(
                        make("exp", (order - 1) * as_term(SHIFTED)) / order,
                        exp((order - 1) * z) * exp(DISCOUNT),
                    )
                ),
            ],
            text="The last term is positive, so it bounds the positive part too.",
        ),
        Line(
            "convert",
            E(RUN, GAIN) <= GENERATING * exp(DISCOUNT),
            by=[Inside(w), At("pointwise", z=L)],
            text="Take means.",
        ),
        Inequality(
            "exponent",
            GROWTH + DISCOUNT <= log(delta),
            text="This is the filter's condition, times α − 1.",
        ),
        Inequality(
            "budget",
            exp(GROWTH) * exp(DISCOUNT) <= delta,
            by="exponent",
            text="Take exponentials.",
        ),
        Inequality(
            "pure-run",
            E(RUN, GAIN) <= delta,
            on=CONCENTRATED,
            by=["add-up", "convert", "budget"],
            text="So with no slips the run is (ε, δ)-DP.",
        ),
        Line(
            "concentrated",
            close(P_0, Q_0, delta),
            on=CONCENTRATED,
            by=[At(HOCKEY, P=P_0, Q=Q_0, n=t), At(LOOSER, "pure-run", t=E(RUN, GAIN))],
            text="That is the first claim.",
        ),
        *stopped(conditions, lambda x: x**2),
        Use(
            "each-round",
            ZCDP_PURE,
            {first: P_0(w), second: Q_0(w), eps: eps_paid(w)},
            on=ANY_PURE,
            text="A pure round is zCDP.",
        ),
        Line(
            "pure",
            close(P_0, Q_0, delta),
            on=ANY_PURE,
            by=At(
                "concentrated",
                At(ALL_POSSIBLE, P=P_0, Q=Q_0, epsilon=eps_paid),
                Have(
                    ForAll(w, spent(HALF_SQUARES, w) <= cap),
                    At("within"),
                    At(
                        SPENDS_LESS,
                        c=HALF_SQUARES,
                        r=Rational(1, 2),
                        d=Lambda(v, eps_paid(v) ** 2),
                        w=w,
                    ),
                ),
                "each-round",
                P_0=P_0,
                Q_0=Q_0,
                rho_i=HALF_SQUARES,
            ),
            text="So the first claim covers all pure rounds that the filter allows.",
        ),
        Use(
            "slips",
            PURE_PART,
            STOPPED,
            by=["stopped", "within", "pure"],
            text="The δᵢ add to that.",
        ),
    ],
)
