from sympy import Min, exp

from dpspec import Inequality, Line, Statement, reals
from dpspec.calculus import (
    At,
    Bool,
    Dist,
    E,
    Fix,
    Fn,
    ForAll,
    Inside,
    Lambda,
    Pr,
    Private,
    Program,
    put,
    variables,
)
from dpspec.lemmas.closeness import TESTS
from dpspec.papers.ns.notation import MEANINGS, S, Sample, Y, Z, j, n, z
from dpspec.terms.term import Term

eps_1, eps_2, delta_1, delta_2 = reals("epsilon_1 epsilon_2 delta_1 delta_2")
A_1, A_2 = variables("A_1", Fn(Sample, Dist(Y))), variables("A_2", Fn(Y, Sample, Dist(Z)))
r, y, T = variables("r", Y), variables("y", Z), variables("T", Fn(Z, Bool))
NEXT = put(S, j, z)
PRIVATE = Private(Lambda(S, Program({r: A_1(S)}, A_2(r, S))), n, eps_1 + eps_2, delta_1 + delta_2)


def second(rows: Term) -> Term:
    return Pr({y: A_2(r, rows)}, T(y))


CAPPED = Min(1, exp(eps_2) * second(NEXT))
on_first, on_second = (E({r: A_1(rows)}, second(rows)) for rows in (S, NEXT))
capped_first, capped_second = (E({r: A_1(rows)}, CAPPED) for rows in (S, NEXT))

LEMMA_2_1 = Statement(
    "ns.lemma-2.1",
    "Composition",
    known_as="Lemma 2.1",
    setting=(
        "A runs A₁ on S, and then A₂ on S and the result r. In the proof S′ is S[j := z], T is an "
        "event, and c(r) = min(1, e^ε₂·Pr[A₂(r, S′) ∈ T])."
    ),
    symbols={
        **MEANINGS,
        A_1: "the first algorithm",
        A_2: "the second algorithm, which sees the first one's result",
        eps_1: "the first algorithm's ε",
        eps_2: "the second algorithm's ε",
        delta_1: "the first algorithm's δ",
        delta_2: "the second algorithm's δ",
    },
    hypotheses=[
        *(eps_1 >= 0, eps_2 >= 0, delta_2 >= 0, n >= 1),
        Private(A_1, n, eps_1, delta_1),
        ForAll(r, Private(Lambda(S, A_2(r, S)), n, eps_2, delta_2)),
    ],
    claim=PRIVATE,
    steps=[
        Line(
            "second-stage",
            on_first <= capped_first + delta_2,
            on=j < n,
            by=Inside(r),
            text="For each r, move A₂ from S to S′. No probability exceeds 1, hence the cap in c.",
        ),
        Line(
            "first-stage",
            capped_first <= exp(eps_1) * capped_second + delta_1,
            on=j < n,
            by=At(TESTS, P=A_1(S), Q=A_1(NEXT), r=exp(eps_1), delta=delta_1, f=Lambda(r, CAPPED)),
            text="Move A₁ from S to S′. As c lies in [0, 1], it behaves as an event does.",
        ),
        Line("uncap", capped_second <= exp(eps_2) * on_second, by=Inside(r), text="Drop the cap."),
        Inequality(
            "chain",
            on_first <= exp(eps_1 + eps_2) * on_second + delta_1 + delta_2,
            on=j < n,
            by=["second-stage", "first-stage", "uncap"],
            text="The factors multiply and the δs add.",
        ),
        Line(
            "worst-event",
            PRIVATE,
            by=[Fix(S, j, z, T), At("chain")],
            text="That holds for all neighbours and all events.",
        ),
    ],
)
