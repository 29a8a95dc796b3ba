from sympy import Rational, ceiling, exp, floor

from dpspec import (
    Erratum,
    Inequality,
    Instance,
    Line,
    Missing,
    Model,
    Printed,
    Statement,
    integers,
    reals,
)
from dpspec.calculus import (
    At,
    Averaged,
    Bool,
    Dist,
    Equal,
    Fix,
    Fn,
    Have,
    Indicator,
    Inside,
    Lambda,
    Nat,
    Pr,
    Private,
    Program,
    Return,
    Sum,
    When,
    average,
    coin,
    iid,
    mass,
    put,
    uniform,
    variables,
)
from dpspec.lemmas.choices import COIN, IN_UNIFORM, ONE_POINT, UNIFORM
from dpspec.lemmas.privacy import WEAKER
from dpspec.lemmas.sums import BELOW, ONE_TERM
from dpspec.papers.ns.blocks import block_leakers, blocks, delta_of, reaches
from dpspec.papers.ns.notation import (
    MEANINGS,
    alpha,
    c,
    count,
    delta,
    gap,
    i,
    j,
    m,
    n,
    one_run,
    truth,
)
from dpspec.terms.bridge import formula
from dpspec.terms.term import Term

q, (N, s, x, z) = reals("q"), integers("N s x z")
D, S = variables("D", Dist(Nat)), variables("S", Fn(Nat, Nat))
A = variables("A", Fn(S.type, Dist(Fn(Nat, Bool))))
T = variables("T", Fn(Fn(Nat, Bool), Bool))
COINS = {c: coin(q), s: uniform(n)}
HEADS = Indicator(Equal(c, 1))


def window(i: object) -> Term:
    """1 on the m places from s on, in a circle."""
    return Indicator(((s <= i) & (i < s + m)) | (i + n < s + m))


def copies(rows: Term, x: object) -> Term:
    return Sum({i: n}, HEADS * window(i) * Indicator(Equal(rows(i), x)))


def leak(rows: Term) -> Term:
    return Lambda(x, copies(rows, x) >= 1)


def below(*ends: object) -> list[At]:
    return [At(BELOW, n=n, b=end) for end in ends]


ROWS_IN_WINDOW = [
    *below(s + m, s, s + m - n),
    Averaged(
        {i: n}, Equal(window(i), Indicator(i < s + m) - Indicator(i < s) + Indicator(i < s + m - n))
    ),
]
WINDOWS_ON_ROW = [
    *below(j + 1, j + 1 - m, j + 1 - m + n),
    Averaged(
        {s: n},
        Equal(
            window(j),
            Indicator(s < j + 1) - Indicator(s < j + 1 - m) + Indicator(s >= j + 1 - m + n),
        ),
    ),
]
UNSEEN = Have(
    Equal(copies(put(S, j, z), x), copies(S, x)),
    Inside(i),
    When(~Equal(i, j)),
    When(Equal(c, 1), window(j) <= 0),
)
ON_SAMPLE = Averaged(
    {j: n},
    Indicator(leak(S)(S(j))) >= window(j),
    At(ONE_TERM, k=j, n=n, f=Lambda(i, HEADS * window(i) * Indicator(Equal(S(i), S(j))))),
)
ON_POPULATION = [
    Averaged({x: D}, Indicator(leak(S)(x)) <= copies(S, x)),
    Averaged(
        {i: n}, HEADS * window(i) * mass(D, S(i)) <= window(i) / N, At(ONE_POINT, m=N, i=S(i))
    ),
]
DRAWS, GAP = one_run(A, D)
overfits = formula(Pr(DRAWS, GAP >= alpha))

PRINTED_HYPOTHESES = [delta > 0, delta < 1, alpha > delta, n >= 1 / alpha]
LARGE_DOMAIN = [N >= 1, N * (m - alpha * n) >= m * n]
LEAKER = {
    m: floor(alpha * n) + 1,
    q: delta * n / m,
    D: uniform(N),
    A: Lambda(S, Program(COINS, Return(leak(S)))),
}

THM_4_1 = Statement(
    "ns.thm-4.1",
    "The factor 1/ε is needed",
    known_as="Theorem 4.1",
    main=True,
    setting=(
        "D is uniform on N points, and S has n rows. With probability q, A outputs the predicate "
        "that is 1 on m rows of S, in a circle from a random place s, and otherwise the predicate "
        "that is always 0. The paper has D uniform on [0, 1], where a row has no mass. On a finite "
        "domain it has some, so m is just above αn, and α = 1 is out of reach."
    ),
    symbols={
        **MEANINGS,
        A: "the algorithm that leaks rows",
        D: "the uniform population",
        N: "the number of points in the domain",
        m: "the number of rows that leak",
        q: "the chance of a leak",
    },
    hypotheses=[*PRINTED_HYPOTHESES, alpha < 1, *LARGE_DOMAIN],
    let=LEAKER,
    claim=[Private(A, n, 0, delta), overfits >= delta / (2 * alpha)],
    instances=[
        Instance(
            "whatever A is, two averages of bits never differ by more than 1",
            {reaches: 0},
            given=alpha > 1,
        )
    ],
    steps=[
        Inequality(
            "size",
            [m >= 1, m >= alpha * n, m <= 2 * alpha * n, m <= n],
            text="As αn ≥ 1, rounding it up at most doubles it.",
        ),
        Inequality(
            "chance",
            [q >= 0, q <= 1, q * m / n <= delta, q >= delta / (2 * alpha)],
            by="size",
            text="q is as large as privacy allows, and at least δ/2α.",
        ),
        Line(
            "private",
            Private(A, n, 0, q * m / n),
            by=[
                "size",
                "chance",
                Fix(S, j, z, T),
                Have(Equal(Sum({s: n}, window(j)), m), *WINDOWS_ON_ROW),
                At(UNIFORM, m=n, f=Lambda(s, window(j))),
                At(COIN, t=q, f=Lambda(c, HEADS)),
                Averaged(
                    COINS,
                    Indicator(T(leak(S))) <= Indicator(T(leak(put(S, j, z)))) + HEADS * window(j),
                    When(HEADS * window(j) >= 1),
                    Have(
                        Equal(leak(S), leak(put(S, j, z))),
                        Fix(x),
                        UNSEEN,
                    ),
                ),
            ],
            text="The output depends on a given row only if that row is among the m leaked.",
        ),
        Line(
            "success",
            overfits >= q,
            by=[
                "size",
                "chance",
                At(COIN, t=q, f=Lambda(c, HEADS)),
                Averaged(
                    {S: iid(n, D)} | COINS,
                    Indicator(gap(leak(S), S, D) >= alpha) >= HEADS,
                    When(~Equal(c, 1)),
                    Have(s < n, IN_UNIFORM),
                    Have(Equal(Sum({i: n}, window(i)), m), *ROWS_IN_WINDOW),
                    Have(average(leak(S), S, n) >= m / n, Have(count(leak(S), S) >= m, ON_SAMPLE)),
                    m / n - m / N >= alpha,
                    Have(truth(leak(S), D) <= m / N, *ON_POPULATION),
                ),
            ],
            text="A leak has h(S) ≥ m/n > α, while its m rows have h(D) ≤ m/N.",
        ),
        Line(
            "spent",
            Private(A, n, 0, delta),
            by=[WEAKER, "private", "chance"],
            text="So A is (0, δ)-DP.",
        ),
        Inequality(
            "achieved",
            overfits >= delta / (2 * alpha),
            by=["success", "chance"],
            text="And it overfits as often as claimed.",
        ),
    ],
    printed=Printed(
        hypotheses=PRINTED_HYPOTHESES,
        let={m: ceiling(alpha * n), blocks: floor(n / m)},
        claim=[delta_of(0) <= delta, reaches(alpha) >= delta / (2 * alpha)],
        steps=[
            Missing(
                "parallel",
                delta_of(0) <= delta,
                text="A cuts S into b blocks of m rows, and leaks each with probability δ.",
            ),
            Model(
                "success",
                reaches(alpha) >= 1 - (1 - delta) ** blocks,
                given=m >= alpha * n,
                models=block_leakers,
                text="One leaked block is enough.",
            ),
            Inequality(
                "power",
                (1 - delta) ** (1 / alpha) <= exp(-delta / alpha),
                text="With 1/α blocks, the chance of no leak would be at most this.",
            ),
            Inequality(
                "linear",
                exp(-delta / alpha) <= 1 - delta / (2 * alpha),
                text="e^(−x) ≤ 1 − x/2, as x = δ/α is below 1.",
            ),
            Inequality(
                "blocks",
                1 - (1 - delta) ** blocks >= delta / (2 * alpha),
                text="The same should hold for the b blocks that really fit.",
            ),
        ],
        errata=[
            Erratum(
                "claim",
                "The theorem is false for α > 1, since no deviation is that large.",
                "Assume α ≤ 1, or α < 1 on a finite domain.",
                weight="range",
            ),
            Erratum(
                "blocks",
                "The construction needs 1/α and αn to be integers. Otherwise too few blocks fit.",
                "Leak a random subset of m = ⌊αn⌋ + 1 rows, with probability δn/m.",
                weight="change",
                within=alpha <= Rational(1, 10),
            ),
            Erratum(
                "parallel",
                "Leaking blocks is private by parallel composition, which Lemma 2.1 does not give.",
                "State parallel composition. The random subset does without it.",
                weight="argument",
            ),
        ],
    ),
)
