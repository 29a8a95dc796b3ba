"""Stein's equation for a binomial count that leans by e^ε for each row.

The count fails from a threshold k on. A chance u of failure is free, and each unit of flux buys at
most ρ more. The solution is a test whose finding, at each count, pays for a failure less u.
"""

from dpspec.calculus import (
    FALSE,
    TRUE,
    At,
    Averaged,
    Bool,
    E,
    Equal,
    Have,
    Indicator,
    Lambda,
    Lemma,
    Real,
    Rewrite,
    When,
    variables,
)
from dpspec.lemmas.binomial import (
    BALANCE,
    BIAS,
    ONE_COUNT,
    POSITIVE,
    J,
    at,
    from_count,
    p,
    pmf,
    threshold,
    value,
)
from dpspec.lemmas.names import eps, exp, least, m, most, n
from dpspec.lemmas.numbers import CANCEL, QUOTIENT, TIMES
from dpspec.lemmas.sums import SAME
from dpspec.terms.term import Term

u, rho, a, b, c, e, v, F, R, P, L = variables("u rho a b c e v F R P L", Real)
_WEIGHT, _FAILS = exp(eps * m), Indicator(m >= threshold)
_COIN = {"p": p, "n": n, "epsilon": eps}
_VALUES = {"u": u, "rho": rho, "k": threshold, **_COIN}


def drift(count: Term, p: Term = p) -> Term:
    return count * (1 - p) - exp(eps) * (n - count) * p


def flux(start: object) -> Term:
    return from_count(start, _WEIGHT * drift(m))


def _surplus(start: Term) -> Term:
    return from_count(start, _WEIGHT * (_FAILS - u))


_HERE, _LATER = exp(eps * at) * pmf(at), p * (n - m) * Indicator(m >= at)
FLUXES = Lemma(
    "the flux through a count",
    [Equal(flux(at), (1 - p) * at * _HERE), Equal(flux(at + 1), exp(eps) * p * (n - at) * _HERE)],
    given=BIAS,
    by=[
        At(BALANCE, f=Lambda(value, exp(eps * value) * Indicator(value >= at + 1)), n=n, p=p),
        Averaged(
            J,
            Equal(_LATER * exp(eps * (m + 1)), _LATER * exp(eps) * _WEIGHT),
            Rewrite(exp(eps * (m + 1)), exp(eps) * _WEIGHT),
        ),
        At(ONE_COUNT, f=Lambda(value, exp(eps * value) * exp(eps) * p * (n - value)), j=at),
        At(ONE_COUNT, f=Lambda(value, exp(eps * value) * drift(value)), j=at),
    ],
)

_BRACKET = _FAILS - b - v * m
_TERM = _WEIGHT * _BRACKET


def _compared(other: object) -> Averaged:
    """The tail from a is no larger than the sum over these other counts."""
    return Averaged(
        J,
        Indicator(m >= a) * _TERM <= Indicator(other) * _TERM,
        When(m >= a, When(other), At(TIMES, r=v, a=a, b=m), At(TIMES, r=_WEIGHT, a=_BRACKET, b=0)),
        When(other, At(TIMES, r=v, a=m, b=a), At(TIMES, r=_WEIGHT, a=0, b=_BRACKET)),
    )


_PEAK = Lemma(
    "a tail is largest when it is empty, or whole, or starts at the threshold",
    from_count(a, _TERM) <= 0,
    given=[v >= 0, E(J, _TERM) <= 0, from_count(threshold, _TERM) <= 0],
    by=[
        When(a >= threshold, When(b + v * a >= 1, _compared(FALSE)), _compared(m >= threshold)),
        When(b + v * a >= 0, _compared(m >= threshold)),
        _compared(TRUE),
    ],
)

_PRICE, _SLOPE = (1 - u) * rho, 1 - p + exp(eps) * p
FREE = E(J, _WEIGHT * (_FAILS - u)) <= 0
SURE = from_count(threshold, _WEIGHT) <= rho * flux(threshold)
_GIVEN = [p > 0, p < 1, u >= 0, u <= 1, rho >= 0, FREE, SURE]
_WITHIN = Lemma(
    "the surplus is within the flux",
    _surplus(a) <= _PRICE * flux(a),
    given=_GIVEN,
    by=[
        _PRICE >= 0,
        At(TIMES, _SLOPE >= 0, r=_PRICE, a=0, b=_SLOPE),
        At(TIMES, r=1 - u, a=SURE.args[0], b=SURE.args[1]),
        At(SAME, At(FLUXES, j=0, **_COIN), f=Lambda(c, _PRICE * c), x=flux(0), y=0),
        At(_PEAK, a=a, k=threshold, v=_PRICE * _SLOPE, b=u - _PRICE * exp(eps) * n * p, **_COIN),
    ],
)


def _clamped(x: Term) -> Term:
    return most(0, least(1, x))


def solution(start: Term) -> Term:
    return _clamped(_surplus(start) / (_PRICE * flux(start)))


_IN_UNIT = Lemma("a clamped number", [_clamped(a) >= 0, _clamped(a) <= 1])
SOLUTION = Lemma(
    "the solution is a test",
    [solution(value) >= 0, solution(value) <= 1],
    by=At(_IN_UNIT, a=_surplus(value) / (_PRICE * flux(value))),
)
_SHARE = Lemma(
    "a share, or none",
    Equal(_clamped(a / b) * b, most(0, a)),
    given=[b >= 0, a <= b],
    by=[
        When(b <= 0, Rewrite(b, 0)),
        When(a >= 0, At(QUOTIENT, a=a, b=b), Rewrite(_clamped(a / b), a / b)),
        Rewrite(_clamped(a / b), 0, a / b <= 0),
    ],
)
_TEST = _clamped(R / (c * F))
_SCALED = Lemma(
    "one count's test",
    Equal(_TEST * c * a, most(0, v)),
    given=[e > 0, a >= 0, c >= 0, Equal(F, e * a), Equal(R, e * v), c * F >= R],
    by=[
        At(_SHARE, Rewrite(F, e * a), a=R, b=c * F),
        At(SAME, f=Lambda(b, _TEST * c * b), x=F, y=e * a),
        Have(
            Equal(most(0, R), e * most(0, v)),
            Rewrite(R, e * v),
            When(v >= 0, e * v >= 0),
            e * v <= 0,
        ),
        At(CANCEL, r=e, a=_TEST * c * a, b=most(0, v)),
        At(CANCEL, r=e, b=_TEST * c * a, a=most(0, v)),
    ],
)

_GAIN, _PAST = Indicator(at >= threshold) - u, Indicator(m >= at + 1) * (_FAILS - u)
_UP, _DOWN = at * (1 - p), exp(eps) * (n - at) * p
FOUND = _PRICE * (_UP * solution(at) - _DOWN * solution(at + 1))
AHEAD = E(J, _PAST * exp(eps * (m - at)))
_ONE_COUNT = [*_GIVEN, at >= 0, at <= n]
STEIN = Lemma(
    "Stein's equation",
    Equal(FOUND * pmf(at), most(0, AHEAD + _GAIN * pmf(at)) - most(0, AHEAD)),
    given=_ONE_COUNT,
    by=[
        _PRICE >= 0,
        exp(eps * at) > 0,
        At(FLUXES, j=at, **_COIN),
        At(
            ONE_COUNT, f=Lambda(value, exp(eps * value) * (Indicator(value >= threshold) - u)), j=at
        ),
        Averaged(
            J,
            Equal(_PAST * _WEIGHT, _PAST * exp(eps * at) * exp(eps * (m - at))),
            Rewrite(_WEIGHT, exp(eps * at) * exp(eps * (m - at))),
        ),
        *(
            At(
                _SCALED,
                At(_WITHIN, a=start, **_VALUES),
                R=_surplus(start),
                F=flux(start),
                c=_PRICE,
                e=exp(eps * at),
                a=rate * pmf(at),
                v=rest,
            )
            for start, rate, rest in [(at, _UP, AHEAD + _GAIN * pmf(at)), (at + 1, _DOWN, AHEAD)]
        ),
    ],
)
FAILING = Lemma(
    "past a failure there is only surplus",
    (at < threshold) | (AHEAD >= 0),
    given=[u <= 1],
    by=[
        When(at < threshold),
        Averaged(
            J,
            _PAST * exp(eps * (m - at)) >= 0,
            When(m < at + 1),
            At(TIMES, r=exp(eps * (m - at)), a=u, b=1),
        ),
    ],
)

fails, fails_2 = variables("f f_2", Bool)
a_2, L_2, P_2 = variables("a_2 L_2 P_2", Real)


def _solved(found: Term, ahead: Term, fails: Term, P: Term = P) -> list[Term]:
    here = (Indicator(fails) - u) * P
    return [Equal(found * P, most(0, ahead + here) - most(0, ahead)), ~fails | (ahead >= 0)]


_BOTH = Indicator(fails) + Indicator(fails_2) - u
_LEVEL = [At(TIMES, r=P, a=0, b=u), At(TIMES, r=P, a=u, b=1)]
_ONE_TEST = Lemma(
    "one test pays for its side",
    Indicator(fails) - u <= L,
    given=[P > 0, u >= 0, u <= 1, *_solved(L, a, fails)],
    by=At(CANCEL, *_LEVEL, When(fails), r=P, a=Indicator(fails) - u, b=L),
)
TWO_TESTS = Lemma(
    "two tests pay for both sides",
    _BOTH <= L + L_2,
    given=[
        *(P > 0, Equal(P_2, P), u >= 0, u <= 1, a + a_2 + _BOTH * P <= 0),
        *_solved(L, a, fails),
        *_solved(L_2, a_2, fails_2, P_2),
    ],
    by=At(
        CANCEL,
        *_LEVEL,
        *_solved(L, a, fails),
        *_solved(L_2, a_2, fails_2, P_2),
        Rewrite(P_2, P),
        r=P,
        a=_BOTH,
        b=L + L_2,
    ),
)
PAYS = Lemma(
    "the solution pays for a failure",
    _GAIN <= FOUND,
    given=_ONE_COUNT,
    by=[
        At(STEIN, j=at, **_VALUES),
        At(FAILING, j=at, u=u, k=threshold, **_COIN),
        At(POSITIVE, j=at, n=n, p=p),
        At(_ONE_TEST, P=pmf(at), u=u, L=FOUND, a=AHEAD, f=at >= threshold),
    ],
)
