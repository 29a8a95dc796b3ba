"""The evaluator against values worked out by hand. It is what the kernel is tested against."""

from fractions import Fraction
from random import Random

import pytest
from flint import arb, fmpq

from benchmarks.terms import Dist, List, Model, X
from dpcheck.proof.finite.evaluator import Interpretation
from dpcheck.proof.finite.values import Universe
from dpcheck.proof.kernel.points import Undecided
from dpspec.terms import definitions
from dpspec.terms.definitions import EM, Always, Close, Pr, Private, coin, excess, iid, mass
from dpspec.terms.notation import E, Equal, ForAll, If, Lambda, Program, Return, Sum, make
from dpspec.terms.parts import spine
from dpspec.terms.term import FALSE, TRUE, as_term, variable
from dpspec.terms.types import Bool, Fn, Int, Nat, Real

j, k, t = variable("j", Nat), variable("k", Nat), variable("t", Real)
S, rows, w = variable("S", Fn(Nat, Nat)), variable("S", Fn(Nat, Bool)), variable("w", List(Nat))
P, Q, T = variable("P", Dist(X)), variable("Q", Dist(X)), variable("T", Fn(X, Bool))
THIRD, QUARTER, HALF, TINY = (Fraction(1, n) for n in (3, 4, 2, 10**9))
DIE, LIKELY, UNLIKELY = make("uniform", 6), coin(3 * QUARTER), coin(QUARTER)
DIGITS = make("snoc", make("snoc", make("nil", of=List(Nat)), 4), 7)
RESPONSE = Lambda(rows, If(rows(1), LIKELY, UNLIKELY))


def value(term):
    return Interpretation(Universe({"X": 2}), {}).value(term)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (E({k: DIE}, k * k), "55/6"),
        (Sum({j: 4, k: j}, j * k), "11"),
        (Sum({j: 0}, 1), "0"),
        (mass(coin(THIRD), 1), "1/3"),
        (mass(coin(THIRD), 0), "2/3"),
        (mass(coin(1), 0), "0"),
        (Pr({S: iid(3, coin(THIRD))}, Equal(Sum({j: 3}, S(j)), 2)), "2/9"),
        (Pr({S: iid(2, DIE)}, Equal(S(0), S(1))), "1/6"),
        (E({S: iid(2, DIE)}, S(2)), "0"),
        (E({S: definitions.independent(2, Lambda(j, coin(1 / (j + 2))))}, S(0) * S(1)), "1/6"),
        (E({k: Program({j: make("uniform", 3)}, make("uniform", j + 1))}, k), "1/2"),
        (E({k: make("weighted", DIE, Lambda(k, k))}, k), "11/3"),
        (mass(EM(3, Lambda(k, k), 0, 1), 2), "1/3"),
        (excess(LIKELY, UNLIKELY, 1), "1/2"),
        (excess(LIKELY, UNLIKELY, 2), "1/4"),
        (excess(LIKELY, UNLIKELY, 3), "0"),
        (excess(DIE, coin(HALF), 100), "2/3"),
        (definitions.multiplied(4, Lambda(k, k + 1)), "24"),
        (definitions.average(Lambda(k, k >= 1), Lambda(j, j), 3), "2/3"),
        (make("rec", 3, 0, Lambda(j, t, 10 * t + j + 1)), "123"),
        (make("fold", DIGITS, 0, Lambda(w, k, t, 10 * t + k)), "47"),
        (make("fold", DIGITS, 0, Lambda(w, k, t, make("fold", w, 0, Lambda(w, k, t, k)))), "4"),
        (make("floor", -HALF), "-1"),
        (make("pow", 0, 0), "1"),
        (make("pow", -2, -3), "-1/8"),
        (make("sqrt", QUARTER), "1/2"),
        (E({k: make("uniform", 0)}, k + 1), "1"),
        (E({k: make("weighted", DIE, Lambda(k, k - 1))}, k), "5/2"),
        (E({k: make("weighted", DIE, Lambda(k, 0))}, k), "5/2"),
    ],
    ids=lambda each: each if isinstance(each, str) else each.op,
)
def test_exact_values(term, expected):
    assert str(value(term)) == expected


def test_the_exponential_mechanism_doubles_with_each_point_of_score():
    law = EM(3, Lambda(k, 3 * k), 2 * make("log", 2), 3)
    for outcome, sevenths in enumerate([1, 2, 4, 0]):
        assert abs(arb(value(mass(law, outcome))) - fmpq(sevenths, 7)) < 1e-12


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (Close(LIKELY, UNLIKELY, 3, 0), True),
        (Close(LIKELY, UNLIKELY, 3 - TINY, 0), False),
        (Close(LIKELY, LIKELY, 2, -TINY), False),
        (Private(RESPONSE, 2, 0, HALF), True),
        (Private(RESPONSE, 2, 0, HALF - TINY), False),
        (Private(RESPONSE, 2, make("log", 3 + TINY), 0), True),
        (Private(RESPONSE, 2, make("log", 3 - TINY), 0), False),
        (Private(RESPONSE, 2, make("log", 2), QUARTER + TINY), True),
        (Private(RESPONSE, 2, make("log", 2), QUARTER - TINY), False),
        (Private(RESPONSE, 1, 0, 0), True),
    ],
)
def test_randomized_response_at_its_edge(claim, expected):
    assert value(claim) is expected


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (ForAll(k, k >= 0), True),
        (ForAll(k, k <= 4), False),
        (ForAll(rows, rows(0) | ~rows(1)), False),
        (ForAll(rows, Equal(rows(0), rows(0 * as_term(1)))), True),
        (definitions.some(3, Lambda(k, k >= 2)), True),
        (definitions.some(3, Lambda(k, k >= 3)), False),
        (Equal(Program({k: DIE}, Return(make("min", k, 1))), coin(Fraction(5, 6))), True),
        (ForAll(t, t >= 0) & FALSE, False),
    ],
)
def test_quantifiers_and_equal_laws(claim, expected):
    assert value(claim) is expected


@pytest.mark.parametrize(
    "term",
    [
        ForAll(t, t * t >= 0),
        ForAll(z := variable("z", Int), z >= 0),
        ForAll(k, k <= 100),
        ForAll(j, k, (j < 5) | (k < 5) | Equal(j, k)),
        ForAll(w, Equal(w, w)),
        ForAll(P, Close(P, P, 1, 0)),
        Equal(Lambda(k, k), Lambda(k, make("min", k, 100))),
        Equal(make("sqrt", 2) * make("sqrt", 2), 2),
        Sum({k: make("max", 0, make("floor", make("exp", make("log", 3))))}, 1),
        Private(RESPONSE, 2, make("log", 3), 0),
    ],
)
def test_what_cannot_be_told_is_undecided(term):
    with pytest.raises(Undecided):
        value(term)


@pytest.mark.parametrize("term", [make("div", 1, 0), make("log", 0), make("sqrt", -1)], ids=str)
def test_a_value_by_convention_is_0_and_is_noted(term):
    model = Interpretation(Universe({}), {})
    assert (model.value(If(TRUE, 1, term)), model.undefined) == (1, False)
    assert (model.value(term), model.undefined) == (0, True)


def test_close_and_always_agree_with_their_definitions():
    seen, some = set(), make("weighted", P, Lambda(x := variable("x", X), mass(Q, x)))
    for seed in range(100):
        rng = Random(seed)
        model, r = Model(rng).at(), rng.choice([-1, 0, HALF, 1, 2])
        deltas = [excess(P, Q, r) + slip for slip in (0, -TINY)] + [0, HALF]
        calls = [(Close, P, Q, r, delta) for delta in deltas] + [(Always, P, T), (Always, some, T)]
        for definition, *args in calls:
            head, _ = spine(native := definition(*args))
            assert model.value(native) == model.value(definitions.meaning(head)(*args))
            seen.add((definition, model.value(native)))
    assert len(seen) == 4
