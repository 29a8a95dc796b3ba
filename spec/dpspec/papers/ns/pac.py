from sympy import log

from dpspec import Case, Erratum, Inequality, Instance, Line, Printed, Statement, Use
from dpspec.calculus import (
    FALSE,
    Always,
    At,
    Bool,
    Dist,
    Equal,
    Fn,
    ForAll,
    Have,
    Implies,
    Inside,
    Lambda,
    Nat,
    Pair,
    Pr,
    Private,
    Program,
    Return,
    When,
    average,
    iid,
    variables,
)
from dpspec.lemmas.privacy import POST_PROCESSING
from dpspec.lemmas.sampling import OPPOSITE, UNBIASED
from dpspec.lemmas.sums import ZERO_MEAN
from dpspec.papers.ns import notation
from dpspec.papers.ns.lemma_3_5 import LEMMA_3_5
from dpspec.papers.ns.notation import (
    MEANINGS,
    ZERO,
    Predicate,
    X,
    above,
    alpha,
    beta,
    delta,
    eps,
    h,
    n,
    truth,
    z,
)
from dpspec.papers.ns.remark_3_2 import ENOUGH_ROWS, POSITIVE, SAMPLE_SIZE, delta_0
from dpspec.papers.ns.thm_3_1 import THM_3_1
from dpspec.terms.bridge import formula
from dpspec.terms.notation import make
from dpspec.terms.term import Term

Row = Pair(X, Bool)
D, S = variables("D", Dist(Row)), variables("S", Fn(Nat, Row))
A, R = variables("A", Fn(S.type, Dist(Predicate))), variables("R", Fn(S.type, Dist(Fn(Row, Bool))))
C, (g, target) = variables("C", Fn(Predicate, Bool)), variables("g c", Predicate)
label = variables("y", Bool)


def wrong(h: Term) -> Term:
    return Lambda((z, label), ~Equal(h(z), label))


def right(h: Term) -> Term:
    return Lambda((z, label), Equal(h(z), label))


RUN = {S: iid(n, D), h: A(S)}
FITS = ForAll(g, Implies(C(g), average(wrong(h), S, n) <= average(wrong(g), S, n) + alpha))
errs, misfits = (formula(Pr(RUN, p)) for p in (truth(wrong(h), D) > 2 * alpha, ~FITS))
REALIZABLE = truth(wrong(target), D) <= 0
LEARNER = [*ENOUGH_ROWS, Private(A, n, alpha / 13, delta_0), misfits <= beta, C(target)]
AT = {eps: alpha / 13, delta: delta_0, notation.A: R, notation.D: D}
NEEDS = ["positive", "post-process", "logarithm"]

ONE_HYPOTHESIS = Instance(
    "the class has one hypothesis, which A outputs",
    {
        A: Lambda(S, Return(ZERO)),
        C: Lambda(g, Equal(g, ZERO)),
        target: ZERO,
        D: Return(make("arb", of=X), FALSE),
    },
    by=[Inside(S), Have(Lambda(h, C, FITS)(ZERO, Lambda(g, Equal(g, ZERO))))],
)

PAC = Statement(
    "ns.pac",
    "A private empirical-risk minimiser learns",
    known_as="Example in Section 3",
    setting=(
        "A reads n labelled rows S from D and outputs a hypothesis h. Except with probability β, "
        "its error on S is within α of that of every g in the class C. The target c lies in C and "
        "makes no error. R runs A and outputs the predicate r, which is 1 on the labelled rows "
        "that h gets right."
    ),
    symbols={
        **MEANINGS,
        A: "the learner",
        C: "the class of hypotheses",
        target: "the target",
        R: "the learner, with the rows that it gets right as its output",
        delta_0: "the largest δ that is allowed",
        D: "the population: a law on labelled rows",
    },
    hypotheses=[alpha > 0, alpha <= 1, beta > 0, *LEARNER, REALIZABLE],
    let={
        delta_0: alpha * beta / (26 * log(12 / alpha)),
        R: Lambda(S, Program({h: A(S)}, Return(right(h)))),
    },
    claim=errs <= 2 * beta,
    instances=[ONE_HYPOTHESIS],
    steps=[
        Case("large-beta", beta >= 1, text="Then the bound says nothing."),
        POSITIVE,
        Line(
            "post-process",
            Private(R, n, alpha / 13, delta_0),
            by=POST_PROCESSING,
            text="r is computed from h alone, so R is as private as A.",
        ),
        *SAMPLE_SIZE,
        Use(
            "generalize",
            LEMMA_3_5,
            AT,
            by=NEEDS,
            text="Only one side matters: that h looks better on S than it is.",
        ),
        Inequality(
            "confidence",
            13 * delta_0 / alpha * log(26 / alpha) <= beta,
            text="One side has half the failure probability, which leaves room for the 12.",
        ),
        Line(
            "add-up",
            errs <= misfits + above(alpha, R, D),
            given=REALIZABLE,
            by=[
                At(UNBIASED, h=wrong(target)),
                Have(Always({S: iid(n, D)}, average(wrong(target), S, n) <= 0), ZERO_MEAN),
                Inside(S, h),
                average(wrong(target), S, n) <= 0,
                When(~FITS),
                At(FITS, g=target),
                At(OPPOSITE, h=right(h)),
            ],
            text="An error of 2α on D means an error of α on S, or a gap of α between the two.",
        ),
    ],
    printed=Printed(
        hypotheses=[alpha > 0, alpha <= 1, beta > 0, *LEARNER],
        changed=[
            Use(
                "generalize",
                THM_3_1,
                AT,
                by=NEEDS,
                text="Theorem 3.1 bounds both sides, and so this one.",
            ),
            Inequality(
                "confidence",
                26 * delta_0 / alpha * log(26 / alpha) <= beta,
                text="Its failure probability should be β.",
            ),
        ],
        errata=[
            Erratum(
                "confidence",
                "At this δ, Theorem 3.1 gives a failure probability above β.",
                "Use the one-sided Lemma 3.5, which is enough with the printed 12.",
                weight="argument",
            ),
            Erratum(
                "add-up",
                "It tacitly assumes that the target lies in the class. Otherwise the argument "
                "gives an excess error of 3α.",
                "State that hypothesis.",
                weight="range",
            ),
        ],
    ),
)
