from dpspec import Line, Statement
from dpspec.calculus import (
    At,
    Averaged,
    E,
    Equal,
    Fix,
    Fn,
    ForAll,
    Have,
    If,
    Implies,
    Indicator,
    Lambda,
    Nat,
    Pr,
    Private,
    Real,
    Rewrite,
    When,
    variables,
)
from dpspec.lemmas import leaning, stein
from dpspec.lemmas.binomial import POSITIVE, pmf
from dpspec.lemmas.leaning import LEANING, WHOLE, is_test, lean
from dpspec.lemmas.names import alpha, delta, eps, exp, i, m, n
from dpspec.lemmas.numbers import TIMES, TIMES_N
from dpspec.lemmas.odds import MIRROR
from dpspec.lemmas.sums import SAME
from dpspec.papers.ns.notation import MEANINGS, A, D, S, count, h, one_run, truth
from dpspec.papers.sharp import listed
from dpspec.papers.sharp.listed import (
    COUNTS,
    FREE,
    FREE_UP,
    OPEN,
    SURE,
    TOP,
    W_1,
    W_2,
    WIDTH,
    J,
    at_next,
    fails,
    j,
    p,
    rate,
    rising,
    top,
    turning,
    x,
)
from dpspec.papers.sharp.notation import SETTING
from dpspec.terms.instances import put_in
from dpspec.terms.term import Term

u, g = variables("u", Real), variables("g", Fn(Real, Real, Real))
RUN, GAP = one_run()
UPWARD, EITHER_WAY = Pr(RUN, GAP >= alpha), Pr(RUN, abs(GAP) >= alpha)
CLAIM = [UPWARD <= W_1 + (1 - W_1) * rate * delta, EITHER_WAY <= W_2 + (1 - W_2) * rate * delta]
UNIT, MASS, COUNT = [p >= 0, p <= 1], truth(h), count(h, S)


def price(level: Term) -> Term:
    return (1 - level) * (rate / n)


def values(level: Term, p: Term) -> dict[str, Term]:
    """Of the variables of Stein's equation."""
    return {"u": level, "rho": rate / n, "k": top(p), "p": p, "n": n, "epsilon": eps}


def at(term: Term, level: Term, p: Term = p, j: Term = j) -> Term:
    given = values(level, p) | {"j": j}
    return put_in(term, {each: given[str(each.label)] for each in term.free if each.label in given})


def solution(level: Term) -> Term:
    return Lambda(p, x, If(p <= 0, 1, If(p >= 1, 0, at(stein.solution(x), level))))


def solved(p: Term, j: Term) -> list[At]:
    return [
        At(stein.STEIN, "signs", At("no-turn", p=p), at_next("sure", p), j=j, **values(W_2, p)),
        At(stein.FAILING, j=j, u=W_2, k=top(p), p=p, n=n, epsilon=eps),
    ]


def side(p: Term, j: Term, mark: str = "") -> dict[str, Term]:
    """The values of one side, as `TWO_TESTS` names them."""
    parts = {"L": stein.FOUND, "a": stein.AHEAD, "P": pmf(listed.j)}
    return {f"f{mark}": j >= top(p)} | {name + mark: at(x, W_2, p, j) for name, x in parts.items()}


def pays_up(g: Term, x: Term) -> Term:
    return Indicator(x >= top(p)) - W_1 <= price(W_1) * lean(g, p, x)


def pays(g: Term, x: Term, p: Term = p) -> Term:
    return fails(x, top(p)) - W_2 <= price(W_2) * (lean(g, p, x) + lean(g, 1 - p, n - x))


def always(claim: Term) -> Term:
    return ForAll(p, x, {i: Nat}, Implies(*UNIT, Equal(x, i), x <= n, claim))


def at_count(fact: Term) -> At:
    return At(fact, At(WHOLE, h=h, S=S), p=MASS, x=COUNT, i=leaning.TALLY(h))


UP = Have(
    Indicator(GAP >= alpha) <= Indicator(COUNT >= top(MASS)),
    When(GAP < alpha),
    At(TIMES_N, r=-COUNT, t=-MASS - alpha),
)
DOWN = Have(
    Indicator(GAP <= -alpha) <= Indicator(COUNT <= top(MASS) - WIDTH),
    When(GAP > -alpha),
    At(TIMES_N, r=COUNT, t=MASS - alpha),
)
BELOW = Indicator(x >= n - j + 1) * (Indicator(x >= top(1 - p)) - W_2) * exp(eps * (x - n + j))
ABOVE = Indicator(m >= j + 1) * (Indicator(m >= TOP) - W_2) * exp(eps * (m - j))
HERE = Indicator(Equal(m - j, 0)) * (fails(j, TOP) - W_2)


def spent(level: Term, tests: Term, g_2: Term) -> list[At]:
    """What the tests find is worth at most (1 − level)·λδ."""
    return [
        At(
            TIMES,
            "signs",
            At(LEANING, A=A, D=D, g=g, g_2=g_2),
            r=price(level),
            a=E(RUN, tests),
            b=n * delta,
        ),
        At(SAME, "signs", f=Lambda(x, (1 - level) * x * delta), x=rate / n * n, y=rate),
    ]


WORST_CASE = Statement(
    "sharp.worst-case",
    "The worst case, from above",
    setting=(
        "A reads a sample S of n rows from D and outputs a predicate h. The three long hypotheses "
        "are about the listed masses p = k/n − α, for the whole k above αn and up to n, and a "
        "count m from Binomial(n, p). Under the weights e^(εm), W₁ bounds the chance that m ≥ k, "
        "and 1/λ is at most (k/n)(1 − p)·Pr[m = k | m ≥ k]. Under the weights e^(ε|m − i|), for "
        "each i, W₂ bounds the chance that |m/n − p| ≥ α."
    ),
    symbols={
        **MEANINGS,
        W_1: "a bound on the chance of a deviation upward, when δ is 0",
        W_2: "a bound on the chance of a deviation either way, when δ is 0",
        rate: "the failure that one unit of δ buys",
    },
    hypotheses=[
        *SETTING,
        *(W_1 >= 0, W_1 <= 1, W_2 >= 0, W_2 <= 1, rate * alpha >= 1),
        *(FREE_UP, FREE, SURE, Private(A, n, eps, delta)),
    ],
    claim=CLAIM,
    steps=[
        *listed.STEPS,
        Line(
            "test",
            is_test(solution(u)),
            by=[
                Fix(p, x),
                When(p <= 0),
                When(p >= 1),
                At(stein.SOLUTION, x=x, **values(u, p)),
            ],
            text="At each mass, the solution of Stein's equation is a test.",
        ),
        Line(
            "empty",
            Indicator(x >= alpha * n) - u <= price(u) * x,
            on=[x >= 0, u >= 0, u <= 1],
            by=[
                "signs",
                price(u) >= 0,
                When(x < alpha * n, At(TIMES, r=price(u), a=0, b=x)),
                At(TIMES, r=price(u), a=alpha * n, b=x),
                At(TIMES, r=1 - u, a=1, b=rate / n * n * alpha),
            ],
            text="A predicate of mass 0 pays for each row that it counts.",
        ),
        Line(
            "stein",
            pays_up(solution(W_1), j),
            on=[*UNIT, *COUNTS],
            by=[
                When(p <= 0, Rewrite(p, 0), At("empty", x=j, u=W_1)),
                When(p >= 1, Rewrite(p, 1), "signs"),
                At(
                    stein.PAYS, "signs", at_next("one-side"), at_next("sure"), j=j, **values(W_1, p)
                ),
            ],
            text="At each count, what the test finds pays for a failure upward, less W₁.",
        ),
        Line(
            "no-turn",
            E(J, rising(m, TOP, W_2)) <= 0,
            on=OPEN,
            by=[
                At("two-sides", p=p, j=0),
                Averaged(J, rising(m, TOP, W_2) <= turning(m, TOP, 0), Rewrite(abs(m), m)),
            ],
            text="W₂ bounds one side too, so each side has such a test.",
        ),
        Line(
            "turn",
            at(stein.AHEAD, W_2)
            + at(stein.AHEAD, W_2, 1 - p, n - j)
            + (fails(j, TOP) - W_2) * pmf(j)
            <= 0,
            on=[*OPEN, *COUNTS],
            by=[
                At("two-sides", p=p, j=j),
                At(MIRROR, f=Lambda(x, BELOW), p=p, n=n),
                Averaged(
                    J,
                    ABOVE + Lambda(x, BELOW)(n - m) + HERE <= turning(m, TOP, j),
                    When(m > j, Rewrite(abs(m - j), m - j)),
                    When(m < j, Rewrite(abs(m - j), j - m)),
                    Rewrite(j, m),
                ),
            ],
            text="The law that turns at a count is made of what each test sees beyond it.",
        ),
        Line(
            "together",
            pays(solution(W_2), j),
            on=[*UNIT, *COUNTS],
            by=[
                When(p <= 0, Rewrite(p, 0), "signs", At("empty", x=j, u=W_2)),
                When(p >= 1, Rewrite(p, 1), "signs", At("empty", x=n - j, u=W_2)),
                *solved(p, j),
                *solved(1 - p, n - j),
                At(POSITIVE, j=j, p=p, n=n),
                At("turn", p=p, j=j),
                At(MIRROR, f=Lambda(x, Indicator(Equal(x - n + j, 0))), p=p, n=n),
                Averaged(J, Equal(Indicator(Equal(j - m, 0)), Indicator(Equal(m - j, 0)))),
                At(stein.TWO_TESTS, u=W_2, **side(p, j), **side(1 - p, n - j, "_2")),
            ],
            text="So the two tests pay for a failure on either side, less W₂ only once.",
        ),
        Line(
            "resample",
            CLAIM[0],
            on=[is_test(g), always(pays_up(g, x))],
            by=[
                *spent(W_1, lean(g, MASS, COUNT), Lambda(p, x, 0)),
                Averaged(
                    RUN,
                    Indicator(GAP >= alpha) - W_1 <= price(W_1) * lean(g, MASS, COUNT),
                    at_count(always(pays_up(g, x))),
                    UP,
                ),
            ],
            text="Swap one row for a fresh one: privacy lets any test find at most δ for each row.",
        ),
        Line(
            "once",
            CLAIM[1],
            on=[is_test(g), always(pays(g, x))],
            by=[
                *spent(W_2, lean(g, MASS, COUNT) + lean(g, 1 - MASS, n - COUNT), g),
                Averaged(
                    RUN,
                    Indicator(abs(GAP) >= alpha) - W_2 <= pays(g, COUNT, MASS).args[1],
                    at_count(always(pays(g, x))),
                    UP,
                    DOWN,
                    Indicator(abs(GAP) >= alpha)
                    <= Indicator(GAP >= alpha) + Indicator(GAP <= -alpha),
                ),
            ],
            text="The tests of the two sides look at different rows, so δ is paid once.",
        ),
        Line(
            "spend",
            CLAIM,
            by=[
                Have(
                    claim,
                    Have(is_test(solution(level)), Fix(p, x), At("test", u=level, p=p, x=x)),
                    Have(
                        always(paid(solution(level), x)),
                        Fix(p, x, i),
                        Rewrite(x, i),
                        At(step, p=p, j=i),
                    ),
                    At(label, g=solution(level)),
                )
                for claim, level, paid, step, label in [
                    (CLAIM[0], W_1, pays_up, "stein", "resample"),
                    (CLAIM[1], W_2, pays, "together", "once"),
                ]
            ],
            text="Put in the solutions.",
        ),
    ],
)
