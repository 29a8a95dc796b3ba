"""What keeps an algorithm private."""

from dpspec.calculus import (
    At,
    Averaged,
    Bool,
    Close,
    Dist,
    Fix,
    Fn,
    ForAll,
    Lambda,
    Lemma,
    Pr,
    Private,
    PrivateInEach,
    Program,
    Real,
    put,
    variables,
)
from dpspec.lemmas.closeness import TESTS
from dpspec.lemmas.names import S, Y, Z, delta, ell, eps, exp, i, j, n, samples, z
from dpspec.lemmas.sampling import PUT_BACK

A, B = variables("A", Fn(S.type, Dist(Y))), variables("A", Fn(samples.type, Dist(Y)))
K, seeded = variables("K", Fn(Y, Dist(Z))), variables("A", Fn(Z, S.type, Dist(Y)))
y, c, coins = variables("y", Y), variables("c", Z), variables("C", Dist(Z))
T, later = variables("T", Fn(Y, Bool)), variables("T", Fn(Z, Bool))
eps_0, delta_0 = variables("epsilon_0 delta_0", Real)

POST_PROCESSING = Lemma(
    "post-processing",
    Private(Lambda(S, Program({y: A(S)}, K(y))), n, eps, delta),
    given=[Private(A, n, eps, delta)],
    by=[
        Fix(S, j, z, later),
        At(TESTS, P=A(S), Q=A(put(S, j, z)), r=exp(eps), f=Lambda(y, Pr({c: K(y)}, later(c)))),
    ],
)

COINS = Lemma(
    "an algorithm's own coins",
    Private(Lambda(S, Program({c: coins}, seeded(c, S))), n, eps, delta),
    given=[ForAll(c, Private(Lambda(S, seeded(c, S)), n, eps, delta))],
    by=[
        Fix(S, j, z, T),
        Averaged(
            {c: coins},
            Pr({y: seeded(c, S)}, T(y))
            <= exp(eps) * Pr({y: seeded(c, put(S, j, z))}, T(y)) + delta,
        ),
    ],
)

WEAKER = Lemma(
    "a weaker guarantee",
    Private(A, n, eps, delta),
    given=[Private(A, n, eps_0, delta_0), eps_0 <= eps, delta_0 <= delta],
    by=[
        Fix(S, j, z, T),
        exp(eps_0) <= exp(eps),
        At(Private(A, n, eps_0, delta_0), S=S, j=j, z=z, T=T),
    ],
)

ONE_ROW = Lemma(
    "one row of one sample",
    Close(B(samples), B(put(samples, i, put(samples(i), j, z))), exp(eps), delta),
    given=[PrivateInEach(B, ell, n, eps, delta), i < ell, j < n],
    by=[
        At(PrivateInEach(B, ell, n, eps, delta), S=samples, i=i, S_=samples(i), j=j, z=z),
        At(PUT_BACK, S=samples, j=i),
    ],
)
