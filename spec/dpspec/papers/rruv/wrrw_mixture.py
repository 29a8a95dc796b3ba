from dpspec import Inequality, Line, Statement, Use
from dpspec.calculus import Lambda, loss, overruns
from dpspec.composition import bounds
from dpspec.papers.rruv.boundaries import mixture
from dpspec.papers.rruv.drift import DRIFT
from dpspec.papers.rruv.mixture import MIXTURE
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
    rarer,
    t,
    w,
    x,
    y,
)

READS, BOUNDARY = bounds.mixture_odometer(SYMBOLS, V_t, y, ell), mixture(V_t, y, ell)
OVERRUNS = overruns(Lambda(w, READS), t, P, Q)

WRRW_MIXTURE = Statement(
    "wrrw.mixture-odometer",
    "The mixture odometer",
    setting=f"{PURE} y is fixed before the run.",
    symbols=MEANINGS,
    hypotheses=[*CONFIDENCE, y > 0, *PURE_ROUNDS],
    let=ELL | SQUARES | CENTRED,
    claim=OVERRUNS <= delta,
    steps=[
        Inequality("level", ell > 0, text="As δ < 1."),
        Use(
            "martingale",
            MIXTURE,
            {x: ell},
            by="level",
            text="|M| crosses the mixture's boundary with chance δ at most.",
        ),
        Use("drift", DRIFT, text="The centre of the loss is from 0 to V/2."),
        Inequality(
            "room", C_t + BOUNDARY <= READS, by=["level", "drift"], text="The reading covers both."
        ),
        Line(
            "inclusion",
            OVERRUNS <= ever_chance(abs(M_t) > BOUNDARY),
            by=rarer(abs(loss(P, Q, w)) > READS, abs(M_t) > BOUNDARY, "drift", "room"),
            text="|L| ≤ C + |M|, so the bound holds on both sides at once.",
        ),
    ],
)
