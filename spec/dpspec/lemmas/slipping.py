"""Randomized response that slips: with chance δ it gives the dataset away."""

from dpspec.calculus import (
    FALSE,
    TRUE,
    At,
    Bool,
    Close,
    E,
    Equal,
    Fix,
    Fn,
    Have,
    If,
    Indicator,
    Lambda,
    Lemma,
    Pair,
    Program,
    Real,
    Return,
    coin,
    variables,
)
from dpspec.lemmas.choices import COIN
from dpspec.lemmas.names import delta, eps, exp, i, j, t
from dpspec.lemmas.numbers import TIMES
from dpspec.lemmas.responses import PI, TRUTHFUL
from dpspec.terms.notation import make
from dpspec.terms.term import Term

a, b, s = variables("a b s", Real)
Response = Pair(Bool, Real)
"""Whether it has slipped on the second dataset, and the ratio of its chances on the two."""
answer, test = variables("y", Response), variables("f", Fn(Response, Real))
T = variables("T", Fn(Response, Bool))
TRUTH, LIE = (make("pair", FALSE, exp(sign * eps)) for sign in (-1, 1))


def _slip(on_second: bool) -> Term:
    return make("pair", TRUE if on_second else FALSE, 0)


def _response(on_second: bool) -> Term:
    told = If(Equal(j, 1), *[TRUTH, LIE][:: -1 if on_second else 1])
    return Program({i: coin(delta), j: coin(PI)}, Return(If(Equal(i, 1), _slip(on_second), told)))


RESPONSES = _response(False), _response(True)
"""Randomized response that slips with chance δ, on the two datasets."""
_CHANCE = [delta >= 0, delta <= 1]


def _mean(on_second: bool) -> Lemma:
    up, down = [TRUTH, LIE][:: -1 if on_second else 1]
    told, slip = If(Equal(j, 1), up, down), test(_slip(on_second))
    kept = PI * test(up) + (1 - PI) * test(down)
    return Lemma(
        "the mean under a response",
        Equal(E({answer: RESPONSES[on_second]}, test(answer)), delta * slip + (1 - delta) * kept),
        given=_CHANCE,
        by=[
            At(
                COIN,
                t=delta,
                f=Lambda(i, E({j: coin(PI)}, test(If(Equal(i, 1), _slip(on_second), told)))),
            ),
            At(COIN, At(TRUTHFUL), t=PI, f=Lambda(j, (1 - delta) * test(told))),
        ],
    )


MEANS = _mean(False), _mean(True)
_PRIVATE_MEANS = Lemma(
    "a response is private",
    delta * s + (1 - delta) * (PI * a + (1 - PI) * b)
    <= exp(eps) * (delta * t + (1 - delta) * (PI * b + (1 - PI) * a)) + delta,
    given=[*_CHANCE, eps >= 0, s <= 1, t >= 0, b >= 0],
    by=[
        At(TIMES, r=1 - delta, a=PI * a + (1 - PI) * b, b=exp(eps) * (PI * b + (1 - PI) * a)),
        Have(delta * s <= delta + exp(eps) * delta * t),
    ],
)


def _one_order(on_second: bool) -> Lemma:
    up, down = [TRUTH, LIE][:: -1 if on_second else 1]
    values = {
        "a": up,
        "b": down,
        "s": _slip(on_second),
        "t": _slip(not on_second),
    }
    return Lemma(
        "a response is as private as it is charged",
        Close(RESPONSES[on_second], RESPONSES[not on_second], exp(eps), delta),
        given=[*_CHANCE, eps >= 0],
        by=[
            Fix(T),
            At(MEANS[on_second], f=Lambda(answer, Indicator(T(answer)))),
            At(MEANS[not on_second], f=Lambda(answer, exp(eps) * Indicator(T(answer)))),
            At(_PRIVATE_MEANS, **{name: Indicator(T(x)) for name, x in values.items()}),
        ],
    )


AS_CHARGED = _one_order(False), _one_order(True)
