from typing import Any

from sympy import Max, Rational, exp, log, sqrt

from dpspec import Inequality, Line, Statement, Use, integers
from dpspec.calculus import (
    PREVIOUS,
    At,
    Equal,
    Fn,
    Have,
    Induction,
    Inside,
    Lambda,
    Lemma,
    Nat,
    Real,
    Sum,
    loss,
    overrun,
    variables,
)
from dpspec.composition import bounds
from dpspec.lemmas.histories import COUNTABLE_UNION
from dpspec.lemmas.numbers import DOUBLING
from dpspec.papers.rruv.boundaries import MIDDLE, POWER, SERIES, epoch_level, line, tangent_slope
from dpspec.papers.rruv.drift import DRIFT
from dpspec.papers.rruv.line import LINE, OVER_LINE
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
    History,
    P,
    Q,
    V_t,
    delta,
    ell,
    eps_i,
    ever_chance,
    j,
    lam,
    rarer,
    t,
    v_0,
    w,
    x,
    y,
    z,
)
from dpspec.terms.bridge import formula
from dpspec.terms.instances import put_in
from dpspec.terms.notation import make
from dpspec.terms.term import Term, as_term

STRETCH = Rational(33, 16)
FIRST_TERMS = sum(Rational(j) ** -POWER for j in (1, 2, 3))
m = integers("m")
W, a = variables("W", eps_i.type), variables("a", Fn(History, Nat))
touch, level, slope = variables("y x lambda", Fn(Nat, Real))

floored, epoch, middle = formula(W(w)), formula(a(w)) + 1, formula(touch(a(w)))
READS = bounds.stitched_odometer(SYMBOLS, floored, v_0, ell)
UNDER_ROOT = log(log(2 * floored / v_0)) + Rational("0.72") * (log(Rational("5.2")) + ell)
X = epoch_level(epoch, ell)
SLOPE = tangent_slope(middle, X)
OVERRUN = overrun(Lambda(w, READS), t, P, Q)


def over_line(j: object) -> Term:
    return put_in(as_term(OVER_LINE), {as_term(lam): slope(j), as_term(x): level(j)})


def shares(count: object) -> Term:
    return Sum({j: count}, (j + 1) ** -POWER)


def rest(start: Any) -> Any:
    return (start + Rational(1, 2)) ** (1 - POWER) / (POWER - 1)


MIDPOINT = Lemma(
    "the midpoint rule",
    z**-POWER <= rest(z - 1) - rest(z),
    given=[z >= 4],
)

WRRW_STITCHED = Statement(
    "wrrw.stitched-odometer",
    "The stitched odometer",
    setting=(
        f"{PURE} v₀ is fixed beforehand, and W = max(V, v₀). Epoch j = 0, 1, … is where "
        "2^j ≤ W/v₀ < 2^(j + 1), and the history w is in epoch a(w). That epoch's line has the "
        "level x(j), and touches √(2xV) at y(j), which is 17/12 times the epoch's start."
    ),
    symbols={
        **MEANINGS,
        v_0: "the value of V at which the first epoch starts",
        touch: "the value of V at which the line of each epoch is tight",
    },
    hypotheses=[*CONFIDENCE, v_0 > 0, *PURE_ROUNDS],
    let={
        **(ELL | SQUARES | CENTRED),
        W: Lambda(w, Max(V_t, v_0)),
        a: Lambda(w, make("max", 0, make("floor", make("log", W(w) / v_0) / log(2)))),
        touch: Lambda(j, MIDDLE * v_0 * make("exp", j * log(2))),
        level: Lambda(j, epoch_level(j + 1, ell)),
        slope: Lambda(j, tangent_slope(formula(touch(j)), formula(level(j)))),
    },
    claim=OVERRUN <= delta,
    steps=[
        Line(
            "epochs",
            [
                floored >= v_0,
                floored >= V_t,
                middle > 0,
                middle <= MIDDLE * floored,
                MIDDLE * floored <= 2 * middle,
            ],
            by=At(DOUBLING, r=W(w), t=v_0),
            text="Within an epoch, W is within a factor of about √2 of where its line touches.",
        ),
        Line(
            "numbering",
            epoch * log(2) <= log(2 * floored / v_0),
            by=[
                At(DOUBLING, r=W(w), t=v_0),
                At(
                    Lemma(
                        "one more doubling",
                        Equal(log(2 * z / y), log(z / y) + log(2)),
                        given=[y > 0, z >= y],
                    ),
                    z=W(w),
                    y=v_0,
                ),
            ],
            text="The epoch's number, from 1 on, is at most log₂(2W/v₀).",
        ),
        Inequality("level", [ell > 0, X > 0], text="As δ < 1 and j ≥ 0."),
        Line("slopes", slope(j) > 0, by=["level", level(j) > 0], text="So each line rises."),
        Use(
            "martingale",
            LINE,
            {lam: slope(j), x: level(j)},
            by="slopes",
            text="Each epoch's line is fixed before the run, so M seldom ever crosses it.",
        ),
        Line(
            "level-share",
            exp(-level(j)) <= delta * (j + 1) ** -POWER / SERIES,
            text="The level gives epoch j the share (j + 1)^(−1.4)/3.11 of δ.",
        ),
        Line(
            "series",
            shares(m) <= FIRST_TERMS + rest(3),
            by=[
                Have(
                    shares(m + 3) <= FIRST_TERMS + rest(3) - rest(m + 3),
                    Induction(m),
                    PREVIOUS,
                    At(MIDPOINT, z=m + 4),
                ),
                Have(shares(m) <= shares(m + 3)),
                rest(m + 3) >= 0,
            ],
            text="Keep three terms, and bound the rest by the integral from 7/2 on.",
        ),
        Line(
            "union",
            Sum({j: m}, ever_chance(over_line(j))) <= delta * shares(m) / SERIES,
            by=[Inside(j), At("martingale", j=j), At("level-share", j=j)],
            text="Add up over the epochs.",
        ),
        Line(
            "all-lines",
            ever_chance(over_line(a(w))) <= delta,
            by=At(
                COUNTABLE_UNION,
                Have(shares(m) <= SERIES, At("series", m=m), FIRST_TERMS + rest(3) <= SERIES),
                Have(delta * shares(m) / SERIES <= delta, shares(m) <= SERIES),
                At("union", m=m),
                P=P,
                n=t,
                a=a,
                p=Lambda(j, w, over_line(j)),
                r=delta,
            ),
            text="That sum is below 3.11.",
        ),
        Inequality(
            "stretch",
            (middle + floored) ** 2 <= 2 * STRETCH * middle * floored,
            by="epochs",
            text="The price of one line for a whole epoch.",
        ),
        Inequality(
            "tangent",
            line(floored, SLOPE, X) <= sqrt(STRETCH * X * floored),
            by=["epochs", "level", "stretch"],
            text="So the line lies under √(33xW/16), against √(2xW) where it touches.",
        ),
        Inequality(
            "iterated",
            log(epoch) + log(log(2)) <= log(log(2 * floored / v_0)),
            by=["epochs", "numbering"],
            text="Take logarithms again.",
        ),
        Inequality(
            "constants",
            X <= POWER * UNDER_ROOT,
            by=["epochs", "iterated"],
            text="0.72 is just above 1/1.4, and 5.2 is just above 3.11/(ln 2)^1.4.",
        ),
        Inequality(
            "root",
            sqrt(STRETCH * X * floored) <= READS - floored / 2,
            by=["epochs", "level", "constants"],
            text="1.7 is just above √(1.4·33/16).",
        ),
        Inequality(
            "rising",
            line(V_t, SLOPE, X) <= line(floored, SLOPE, X),
            by=["epochs", "level"],
            text="The line rises, so the first epoch also covers V < v₀.",
        ),
        Use("drift", DRIFT, text="The centre of the loss is at most V/2."),
        Inequality(
            "room",
            C_t + line(V_t, SLOPE, X) <= READS,
            by=["epochs", "level", "tangent", "root", "rising", "drift"],
            text="The reading covers both.",
        ),
        Line(
            "inclusion",
            OVERRUN <= ever_chance(over_line(a(w))),
            by=rarer(loss(P, Q, w) > READS, over_line(a(w)), "room", "level", "epochs"),
            text="L = C + M, so the loss can pass the reading only where M has crossed its line.",
        ),
    ],
)
