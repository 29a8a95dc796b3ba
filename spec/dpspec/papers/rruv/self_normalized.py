from sympy import exp, log

from dpspec import Inequality, Line, Statement, Use
from dpspec.composition import bounds
from dpspec.papers.rruv.boundaries import mixture
from dpspec.papers.rruv.mixture import MIXTURE, OVER_MIXTURE
from dpspec.papers.rruv.notation import (
    CENTRED,
    MEANINGS,
    PURE,
    PURE_ROUNDS,
    SQUARES,
    SYMBOLS,
    M_t,
    V_t,
    ever_chance,
    rarer,
    x,
    y,
)

CURVE = bounds.self_normalized(SYMBOLS, V_t, y, x)
WIDER = mixture(V_t, y, x) <= CURVE

SELF_NORMALIZED = Statement(
    "rruv.self-normalized",
    "The self-normalized bound",
    setting=PURE,
    symbols={**MEANINGS, x: "the level of the boundary"},
    hypotheses=[y > 0, x >= 1, *PURE_ROUNDS],
    let=SQUARES | CENTRED,
    claim=ever_chance(abs(M_t) > CURVE) <= exp(-x),
    steps=[
        Use("mixture", MIXTURE, text="The centred loss seldom leaves the mixture's boundary."),
        Inequality(
            "squares",
            [log(1 + V_t / y) >= 0, WIDER.lhs**2 <= WIDER.rhs**2],
            text="As x ≥ 1, multiplying the logarithm by x can only raise it.",
        ),
        Inequality("wider", WIDER, by="squares", text="Take square roots."),
        Line(
            "rarer",
            ever_chance(abs(M_t) > CURVE) <= ever_chance(OVER_MIXTURE),
            by=rarer(abs(M_t) > CURVE, OVER_MIXTURE, "wider"),
            text="To cross the wider boundary is to cross both.",
        ),
    ],
)
