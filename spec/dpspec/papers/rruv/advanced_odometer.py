from typing import Any

from sympy import exp, floor, log

from dpspec import Inequality, Line, Statement, Use, integers, reals
from dpspec.calculus import (
    FALSE,
    TRUE,
    At,
    Averaged,
    Fn,
    Have,
    If,
    Lambda,
    Nat,
    Real,
    Rewrite,
    Sum,
    When,
    loss,
    overruns,
    variables,
)
from dpspec.composition import bounds
from dpspec.lemmas.histories import FINITE_UNION
from dpspec.lemmas.numbers import BEYOND, DOUBLING
from dpspec.papers.rruv.drift import DRIFT
from dpspec.papers.rruv.notation import (
    CENTRED,
    CONFIDENCE,
    DRIFTS,
    MEANINGS,
    PURE,
    PURE_ROUNDS,
    SQUARES,
    SYMBOLS,
    C,
    C_t,
    D_t,
    History,
    M_t,
    P,
    Q,
    V_t,
    delta,
    ell,
    eps_i,
    ever_chance,
    j,
    rarer,
    t,
    v,
    w,
    x,
    y,
)
from dpspec.papers.rruv.self_normalized import SELF_NORMALIZED
from dpspec.terms.bridge import formula
from dpspec.terms.instances import put_in
from dpspec.terms.notation import make
from dpspec.terms.term import as_term

n, J, a = reals("n"), integers("J"), variables("a", Fn(History, Nat))
U, scale = variables("U", eps_i.type), variables("y", Fn(Nat, Real))
INSIDE = bounds.advanced_odometer_range(V_t, n)
IS_INSIDE = make("and", *INSIDE)
READS_INSIDE = bounds.advanced_odometer_inside(SYMBOLS, V_t, D_t, n, delta)
READS_OUTSIDE = bounds.advanced_odometer_outside(SYMBOLS, V_t, D_t, n, delta)
LEVEL = bounds.odometer_ell(SYMBOLS, n, delta)
DOUBLINGS = log(V_t * n**2) / log(2)
y_s = formula(scale(a(w)))


def curve(scale: Any) -> Any:
    return bounds.self_normalized(SYMBOLS, V_t, scale, ell)


def over_curve(j: object) -> Any:
    return abs(M_t) > put_in(as_term(curve(y)), {as_term(y): scale(j)})


CURVE, ROOT = curve(y_s), (READS_INSIDE - D_t).subs(LEVEL, ell)
ROOM = put_in(as_term(C_t + curve(y)), {as_term(y): scale(a(w))}) <= U(w)
OVERRUNS = overruns(U, t, P, Q)

ADVANCED_ODOMETER = Statement(
    "rruv.advanced-odometer",
    "The advanced odometer",
    main=True,
    setting=(
        f"{PURE} D = Σεᵢ(e^εᵢ − 1)/2, and the odometer reads U. The scales y(j) are the J numbers "
        "2ʲ/n² that are at most 1, for j = 0, 1, …, and the history w uses number a(w)."
    ),
    symbols={
        **MEANINGS,
        n: "the number of rows",
        U: "the odometer's reading",
        scale: "the scale of each number j",
    },
    hypotheses=[*CONFIDENCE, n >= 2, *PURE_ROUNDS],
    let={
        **(SQUARES | DRIFTS | CENTRED),
        U: Lambda(w, If(IS_INSIDE, READS_INSIDE, READS_OUTSIDE)),
        ell: LEVEL,
        J: floor(2 * log(n) / log(2)) + 1,
        scale: Lambda(j, make("exp", j * log(2)) / n**2),
        a: Lambda(w, If(IS_INSIDE, make("max", 0, floor(DOUBLINGS)), 0)),
    },
    claim=OVERRUNS <= delta,
    steps=[
        Inequality("level", ell >= 1, text="Each scale gets the share 1/(4·log₂ n) of δ."),
        Line(
            "scales",
            [a(w) < J, scale(j) > 0],
            by=[
                When(~IS_INSIDE, log(n) / log(2) >= 0),
                Have(DOUBLINGS <= 2 * log(n) / log(2)),
                Have(floor(DOUBLINGS) <= floor(2 * log(n) / log(2))),
                Have(floor(2 * log(n) / log(2)) >= 0),
            ],
            text="Count the scales.",
        ),
        Use(
            "martingale",
            SELF_NORMALIZED,
            {y: scale(j), x: ell},
            by=["level", "scales"],
            text="Each scale's curve is seldom crossed, as the scale is fixed before the run.",
        ),
        Line(
            "union",
            ever_chance(over_curve(a(w))) <= Sum({j: J}, exp(-ell)),
            by=[
                At(
                    FINITE_UNION,
                    At("scales", w=v),
                    P=P,
                    n=t,
                    m=J,
                    a=a,
                    p=Lambda(j, w, over_curve(j)),
                ),
                Averaged({j: J}, ever_chance(over_curve(j)) <= exp(-ell), At("martingale", j=j)),
            ],
            text="Add up over the scales.",
        ),
        Inequality("shares", J * exp(-ell) <= delta, text="There are at most 4·log₂ n of them."),
        Inequality(
            "all-curves",
            ever_chance(over_curve(a(w))) <= delta,
            by=["union", "shares"],
            text="So but for a chance of δ, M stays within every curve at all times.",
        ),
        Line(
            "nearest-scale",
            [y_s > 0, y_s <= V_t, V_t <= 2 * y_s],
            on=INSIDE,
            by=[Rewrite(IS_INSIDE, TRUE), At(DOUBLING, r=V_t, t=1 / n**2)],
            text="In that range, the history's scale is the largest that is at most V.",
        ),
        Inequality(
            "factors",
            [V_t + y_s <= 2 * V_t, log(1 + V_t / y_s) <= log(3), log(1 + V_t / y_s) >= 0],
            on=INSIDE,
            by="nearest-scale",
            text="This is where the constants 2 and √3 come from.",
        ),
        Inequality(
            "product",
            [CURVE**2 <= ROOT**2, CURVE >= 0, ROOT > 0],
            on=INSIDE,
            by=["level", "nearest-scale", "factors"],
            text="Multiply them.",
        ),
        Inequality(
            "curve",
            CURVE <= ROOT,
            on=INSIDE,
            by=["level", "nearest-scale", "product"],
            text="So that scale's curve lies under the odometer's square root.",
        ),
        Use("drift", DRIFT, text="The centre is from 0 to D."),
        Line(
            "room-inside",
            ROOM,
            on=INSIDE,
            by=["curve", "drift", "level", "nearest-scale"],
            text="The reading leaves room for both.",
        ),
        Line(
            "room-outside",
            ROOM,
            on=~IS_INSIDE,
            by=[Rewrite(IS_INSIDE, FALSE), "drift", "level"],
            text="There the reading is D plus the curve of the smallest scale.",
        ),
        Line(
            "inclusion",
            OVERRUNS <= ever_chance(over_curve(a(w))),
            by=rarer(
                abs(loss(P, Q, w)) > U(w),
                over_curve(a(w)),
                At(
                    BEYOND,
                    At("drift", w=v),
                    Have(
                        Lambda(w, ROOM)(v),
                        When(Lambda(w, IS_INSIDE)(v), At("room-inside", w=v)),
                        At("room-outside", w=v),
                    ),
                    a=loss(P, Q, v),
                    mu=C(P, Q, v),
                    r=Lambda(w, ROOM.args[0])(v) - C(P, Q, v),
                    t=U(v),
                ),
            ),
            text="|L| ≤ C + |M|, so the loss passes the reading only where M has crossed a curve.",
        ),
    ],
)
