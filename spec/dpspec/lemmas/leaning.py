"""How far privacy lets the count of a predicate lean."""

from dpspec.calculus import (
    PREVIOUS,
    At,
    Averaged,
    Dist,
    E,
    Equal,
    Fn,
    ForAll,
    Have,
    If,
    Implies,
    Indicator,
    Induction,
    Lambda,
    Lemma,
    Pr,
    Private,
    Real,
    Recursion,
    Rewrite,
    Sum,
    When,
    iid,
    put,
    variables,
)
from dpspec.lemmas.closeness import TESTS
from dpspec.lemmas.names import D, S, X, Y, delta, eps, exp, h, i, j, k, n, s, x, y, z
from dpspec.lemmas.sampling import EXCHANGE
from dpspec.lemmas.sums import PICK
from dpspec.terms.notation import make
from dpspec.terms.term import Term

A, o = variables("A", Fn(S.type, Dist(Y))), variables("y", Y)
phi = variables("phi", Fn(S.type, X, X, Y, Real))
_NOTHING = make("arb", of=X)
_OTHERS, _WORLD = put(S, i, _NOTHING), {S: iid(n, D), z: D}
_KEPT, _SWAPPED = phi(_OTHERS, S(i), z, o), phi(_OTHERS, z, S(i), o)
_UNIT = ForAll(s, x, y, o, (phi(s, x, y, o) >= 0) & (phi(s, x, y, o) <= 1))

SWAP_ROW = Lemma(
    "a row and a fresh one trade places",
    E(_WORLD | {o: A(S)}, _KEPT - exp(eps) * _SWAPPED) <= delta,
    given=[Private(A, n, eps, delta), i < n, _UNIT],
    by=[
        At(EXCHANGE, K=Lambda(j, D), n=n, j=i, F=Lambda(S, z, exp(eps) * E({o: A(S)}, _SWAPPED))),
        Averaged(
            _WORLD,
            E({o: A(S)}, _KEPT) <= exp(eps) * E({o: A(put(S, i, z))}, _KEPT) + delta,
            At(TESTS, P=A(S), Q=A(put(S, i, z)), r=exp(eps), f=Lambda(o, _KEPT)),
        ),
    ],
)


def count(rows: Term) -> Term:
    return Sum({j: n}, Indicator(h(rows(j))))


_BIT = Indicator(h(x)) - Indicator(h(S(i)))
_ONE_ROW = Lemma(
    "the count with one row replaced",
    Equal(count(put(S, i, x)), count(S) + _BIT),
    given=[i < n],
    by=[
        At(PICK, k=i, n=n, f=Lambda(j, _BIT)),
        Averaged(
            {j: n},
            Equal(
                Indicator(h(put(S, i, x)(j))), Indicator(h(S(j))) + Indicator(Equal(i, j)) * _BIT
            ),
        ),
    ],
)

TALLY = Lambda(h, Recursion(n, 0, Lambda(j, k, k + If(h(S(j)), 1, 0))))
WHOLE = Lemma("a count is a natural number", Equal(TALLY(h), count(S)), by=[Induction(n), PREVIOUS])

g, g_2 = variables("g g_2", Fn(Real, Real, Real))
algorithm = variables("A", Fn(S.type, Dist(h.type)))
p, value = variables("p x", Real)


def lean(g: Term, p: Term, count: Term) -> Term:
    """What the test g finds, at a predicate with this mass and this count."""
    return count * (1 - p) * g(p, count) - exp(eps) * (n - count) * p * g(p, count + 1)


def is_test(g: Term) -> Term:
    return ForAll(p, value, Implies(p >= 0, p <= 1, (g(p, value) >= 0) & (g(p, value) <= 1)))


_MASS, _REST = Pr({y: D}, h(y)), count(s) - Indicator(h(_NOTHING))
_UP, _DOWN = g(_MASS, _REST + 1), g_2(1 - _MASS, n - _REST)
_TEST = Indicator(h(x) & ~h(z)) * _UP + Indicator(~h(x) & h(z)) * _DOWN
_PHI = Lambda(s, x, z, h, _TEST)
_GAIN = E({z: D}, _PHI(_OTHERS, S(i), z, h) - exp(eps) * _PHI(_OTHERS, z, S(i), h))
_ROW, _COUNT = Indicator(h(S(i))), count(S)
_SHARE = _ROW * (
    (1 - _MASS) * g(_MASS, _COUNT) - exp(eps) * (1 - _MASS) * g_2(1 - _MASS, n - _COUNT + 1)
)
_SHARE += (1 - _ROW) * (
    _MASS * g_2(1 - _MASS, n - _COUNT) - exp(eps) * _MASS * g(_MASS, _COUNT + 1)
)
_RUN = {S: iid(n, D), h: algorithm(S)}
LEANING = Lemma(
    "privacy limits the lean, on both sides at once",
    E(_RUN, lean(g, _MASS, _COUNT) + lean(g_2, 1 - _MASS, n - _COUNT)) <= n * delta,
    given=[Private(algorithm, n, eps, delta), is_test(g), is_test(g_2)],
    by=[
        Averaged(
            {i: n} | _RUN,
            Equal(_GAIN, _SHARE),
            Rewrite(
                count(_OTHERS),
                _COUNT + Lambda(x, _BIT)(_NOTHING),
                At(_ONE_ROW, x=_NOTHING, S=S, i=i, h=h),
            ),
            When(h(S(i))),
        ),
        Averaged(
            {i: n},
            E(_RUN, _GAIN) <= delta,
            Have(
                ForAll(s, x, z, h, (_TEST >= 0) & (_TEST <= 1)),
                At(is_test(g), p=_MASS, x=_REST + 1),
                At(is_test(g_2), p=1 - _MASS, x=n - _REST),
            ),
            At(SWAP_ROW, A=algorithm, phi=_PHI, i=i, D=D),
        ),
    ],
)
