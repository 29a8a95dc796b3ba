from sympy import Eq

from dpspec import Inequality, Line, Statement, Use
from dpspec.calculus import Lambda, loss, overrun
from dpspec.composition import bounds
from dpspec.papers.rruv.boundaries import line, tangent_slope
from dpspec.papers.rruv.drift import DRIFT
from dpspec.papers.rruv.line import LINE
from dpspec.papers.rruv.notation import (
    CENTRED,
    CONFIDENCE,
    ELL,
    MEANINGS,
    PURE,
    PURE_ROUNDS,
    SQUARES,
    SYMBOLS,
    C_t,
    M_t,
    P,
    Q,
    V_t,
    delta,
    ell,
    ever_chance,
    lam,
    rarer,
    t,
    w,
    x,
    y,
)

READS = bounds.linear_odometer(SYMBOLS, V_t, y, ell)
OVER_LINE = M_t > line(V_t, lam, ell)
OVERRUN = overrun(Lambda(w, READS), t, P, Q)

WRRW_LINEAR = Statement(
    "wrrw.linear-odometer",
    "The linear odometer",
    setting=f"{PURE} y is fixed before the run.",
    symbols=MEANINGS,
    hypotheses=[*CONFIDENCE, y > 0, *PURE_ROUNDS],
    let=ELL | {lam: tangent_slope(y, ell)} | SQUARES | CENTRED,
    claim=OVERRUN <= delta,
    steps=[
        Inequality("level", [ell > 0, lam > 0], text="As δ < 1."),
        Use(
            "martingale",
            LINE,
            {x: ell},
            by="level",
            text="Take the line that touches √(2ℓV) at V = y. M crosses it with chance δ at most.",
        ),
        Inequality(
            "same-line",
            Eq(line(V_t, lam, ell) + V_t / 2, READS),
            text="The odometer is that line plus V/2.",
        ),
        Use("drift", DRIFT, text="The centre of the loss is at most V/2."),
        Inequality(
            "room",
            C_t + line(V_t, lam, ell) <= READS,
            by=["level", "same-line", "drift"],
            text="The reading covers both.",
        ),
        Line(
            "inclusion",
            OVERRUN <= ever_chance(OVER_LINE),
            by=rarer(loss(P, Q, w) > READS, OVER_LINE, "room"),
            text="L = C + M, so the loss can pass the reading only where M has crossed the line.",
        ),
    ],
)
