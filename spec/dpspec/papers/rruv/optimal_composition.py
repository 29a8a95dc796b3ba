from sympy import exp

from dpspec import Line, Statement, integers, reals
from dpspec.calculus import (
    PREVIOUS,
    TRUE,
    Always,
    At,
    Bool,
    Close,
    Dist,
    E,
    Equal,
    Fix,
    Fn,
    Fold,
    ForAll,
    Have,
    Indicator,
    Induction,
    Lambda,
    List,
    Nat,
    Pr,
    Product,
    Real,
    Recursion,
    Rewrite,
    Rounds,
    length,
    run,
    then,
    variables,
)
from dpspec.composition import bounds
from dpspec.lemmas import names
from dpspec.lemmas.choices import COIN
from dpspec.lemmas.histories import IN_TURN, RUN_LENGTH
from dpspec.lemmas.responses import ONE_MORE, TRUTHFUL, as_private, either_way, truthful
from dpspec.lemmas.slipping import AS_CHARGED, MEANS, RESPONSES, Response
from dpspec.lemmas.sums import SAME
from dpspec.papers.rruv.notation import AFTER, History, P, Q, eps, i, j, k, o, w
from dpspec.papers.rruv.planned import (
    FIXED,
    NO_COST,
    PLANNED_MEANINGS,
    PLANNED_ROUNDS,
    deltas,
    epsilons,
)
from dpspec.papers.rruv.ratios import NO_ROUNDS, R, hockey, one_more, ratio
from dpspec.papers.rruv.too_far import OPTIMAL_FILTER
from dpspec.terms.instances import put_in
from dpspec.terms.notation import make
from dpspec.terms.term import Term, as_term

(r, q), n = reals("r q"), integers("n")
T = variables("T", Fn(History, Bool))
H, least = variables("H delta_opt", Fn(Nat, Real, Real))
UP, DOWN = (r * make("exp", sign * epsilons(n)) for sign in (-1, 1))
HERE = {"epsilon": epsilons(n), "delta": deltas(n)}

u, last, fine = variables("u", List(Response)), variables("o", Response), variables("s", Bool)
RR_P, RR_Q = variables("RR_P RR_Q", Fn(Nat, Dist(Response)))
CLEAN = Fold(u, TRUE, Lambda(u, last, fine, fine & ~make("fst", last)))
RATIO = Fold(u, 1, Lambda(u, last, q, q * make("snd", last)))
LIKELY = variables("G", Fn(Real, u.type, Bool))


def in_turn(responses: Term) -> Term:
    return Lambda(u, responses(length(u)))


def likely(responses: Term, rounds: object, at: object) -> Term:
    return Pr({u: run(rounds, in_turn(responses))}, LIKELY(at, u))


def gain(rounds: object, at: object) -> Term:
    return likely(RR_P, rounds, at) - as_term(at) * likely(RR_Q, rounds, at)


def close(rounds: object, at: object) -> Term:
    return Close(run(rounds, P), run(rounds, Q), at, least(rounds, at))


def next_chance(analyst: Term) -> Term:
    return Lambda(w, Pr({o: analyst(w)}, T(AFTER)))


def last_response(responses: Term, side: int, weight: object) -> list[At]:
    test = as_term(weight) * Indicator(LIKELY(r, u))
    after = Lambda(last, E({u: run(n, in_turn(responses))}, Lambda(u, test)(then(u, last))))
    return [At(IN_TURN, K=responses, n=n, f=Lambda(u, test)), At(MEANS[side], f=after, **HERE)]


def scaled(weight: Term, at: object) -> Have:
    both = (weight * gain(n, at), weight * least(n, at))
    return Have(
        Equal(*both),
        At(SAME, At(PREVIOUS, r=at), f=Lambda(q, weight * q), x=gain(n, at), y=least(n, at)),
    )


PI, KEPT = truthful(epsilons(n)), 1 - deltas(n)
EACH_TEST = [
    Fix(w),
    Have(Equal(length(w), n), At(RUN_LENGTH, P=P, n=n, x=w)),
    Rewrite(length(w), n),
    At(PLANNED_ROUNDS[-1], w=w, T=Lambda(o, T(AFTER))),
    At(PLANNED_ROUNDS[-1], w=w, T=Lambda(o, ~T(AFTER))),
]

OPTIMAL_COMPOSITION = Statement(
    "rruv.optimal-composition",
    "Optimal composition",
    setting=(
        f"{FIXED} H(k, e^ε) is E[(1 − e^(ε − L))₊] for k independent randomized responses. RR runs "
        "such responses, each of which slips with chance δᵢ and then gives the dataset away. It "
        "has the same charges, and its event G gains all that the bound allows."
    ),
    symbols=PLANNED_MEANINGS,
    hypotheses=[eps >= 0, ForAll({i: Nat}, deltas(i) < 1), *PLANNED_ROUNDS],
    let={
        H: Lambda(n, r, hockey(Recursion(n, NO_ROUNDS, Lambda(i, R, one_more(epsilons(i)))), r)),
        least: Lambda(n, r, bounds.optimal_delta(1 - Product({i: n}, 1 - deltas(i)), H(n, r))),
        **{
            name: Lambda(i, put_in(law, {names.eps: epsilons(i), names.delta: deltas(i)}))
            for name, law in zip([RR_P, RR_Q], RESPONSES, strict=True)
        },
        LIKELY: Lambda(r, u, CLEAN & (r * RATIO < 1)),
    },
    claim=[
        close(k, exp(eps)),
        Rounds(in_turn(RR_P), in_turn(RR_Q), in_turn(epsilons), in_turn(deltas)),
        Equal(gain(k, exp(eps)), least(k, exp(eps))),
    ],
    instances=[NO_COST],
    too_far=[OPTIMAL_FILTER],
    steps=[
        Line(
            "factor",
            Equal(
                least(n + 1, r), either_way(epsilons(n), deltas(n), least(n, UP), least(n, DOWN))
            ),
            by=At(
                COIN,
                At(TRUTHFUL, epsilon=epsilons(n)),
                t=PI,
                f=Lambda(j, KEPT * Product({i: n}, 1 - deltas(i)) * H(n, r * ratio(epsilons(n)))),
            ),
            text="The bound for one more round is a mean, over one response, of the last.",
        ),
        Line(
            "simulate",
            close(n, r),
            on=r >= 0,
            by=[
                Induction(n, varying=[r]),
                Fix(r, T),
                At(
                    ONE_MORE,
                    At(PREVIOUS, r=UP),
                    At(PREVIOUS, r=DOWN),
                    Have(
                        Always(
                            {w: run(n, P)},
                            as_private(
                                next_chance(P)(w), next_chance(Q)(w), epsilons(n), deltas(n)
                            ),
                        ),
                        *EACH_TEST,
                    ),
                    P=run(n, P),
                    Q=run(n, Q),
                    f=next_chance(P),
                    g=next_chance(Q),
                    r=r,
                    delta_1=least(n, UP),
                    delta_2=least(n, DOWN),
                    **HERE,
                ),
                At("factor", n=n, r=r),
            ],
            text="The analyst can play out the run from the outputs of RR, which cannot raise δ.",
        ),
        Line(
            "charged",
            Rounds(in_turn(RR_P), in_turn(RR_Q), in_turn(epsilons), in_turn(deltas)),
            by=[
                Fix(u),
                *(
                    At(each, epsilon=epsilons(length(u)), delta=deltas(length(u)))
                    for each in AS_CHARGED
                ),
            ],
            text="RR is itself a run with these charges, so no smaller δ will do.",
        ),
        Line(
            "slip-or-not",
            Equal(gain(n, r), least(n, r)),
            by=[
                Induction(n, varying=[r]),
                *last_response(RR_P, 0, 1),
                *last_response(RR_Q, 1, r),
                scaled(deltas(n), 0),
                scaled(KEPT * PI, UP),
                scaled(KEPT * (1 - PI), DOWN),
                *(
                    At(
                        SAME,
                        At(TRUTHFUL, epsilon=epsilons(n)),
                        f=Lambda(q, q * r * KEPT * likely(RR_Q, n, at)),
                        x=old,
                        y=new,
                    )
                    for at, old, new in [
                        (UP, PI * make("exp", -epsilons(n)), 1 - PI),
                        (DOWN, (1 - PI) * make("exp", epsilons(n)), PI),
                    ]
                ),
                At("factor", n=n, r=r),
            ],
            text="After a slip the loss is infinite. With none, it is that of the pure responses.",
        ),
        Line(
            "all-rounds",
            [close(k, exp(eps)), Equal(gain(k, exp(eps)), least(k, exp(eps)))],
            by=[At(label, n=k, r=exp(eps)) for label in ("simulate", "slip-or-not")],
            text="Take all k rounds.",
        ),
    ],
)
