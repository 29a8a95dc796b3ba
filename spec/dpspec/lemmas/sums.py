"""Sums, products, and the union bound."""

from dpspec.calculus import (
    PREVIOUS,
    Always,
    At,
    Averaged,
    Bool,
    Choose,
    E,
    Equal,
    Exists,
    Fix,
    Fn,
    ForAll,
    Have,
    Implies,
    Indicator,
    Induction,
    Inside,
    Int,
    Lambda,
    Lemma,
    Nat,
    Pr,
    Product,
    Real,
    Rewrite,
    Sum,
    When,
    mass,
    put,
    variables,
)
from dpspec.lemmas.names import D, T, X, i, j, k, n, x, y
from dpspec.terms.notation import make

f, g = variables("f g", Fn(Nat, Real))
p, events = variables("p", Fn(Nat, Bool)), variables("p", Fn(Nat, X, Bool))
b = variables("b", Int)
SOME = Exists({j: n}, p(j))

PICK_IF = Lemma(
    "pick, if it is there",
    Equal(Sum({i: n}, Indicator(Equal(k, i)) * f(i)), Indicator(k < n) * f(k)),
    by=[Induction(n), PREVIOUS],
)

PICK = Lemma(
    "pick", Equal(Sum({i: n}, Indicator(Equal(k, i)) * f(i)), f(k)), given=[k < n], by=PICK_IF
)

ONE_TERM = Lemma(
    "one term of a sum",
    f(k) <= Sum({i: n}, f(i)),
    given=[k < n, ForAll(i, Implies(i < n, f(i) >= 0))],
    by=[At(PICK), Averaged({i: n}, Indicator(Equal(k, i)) * f(i) <= f(i))],
)

BELOW = Lemma(
    "counting",
    Equal(Sum({i: n}, Indicator(i < b)), make("min", n, make("max", b, 0))),
    by=[Induction(n), PREVIOUS],
)

WITNESS = Lemma("a witness", SOME, given=[j < n, p(j)], by=[p(j), When(SOME)])

SOME_COUNT = Lemma(
    "some, so at least one",
    Indicator(SOME) <= Sum({j: n}, Indicator(p(j))),
    by=When(SOME, Choose(k, SOME), At(ONE_TERM, k=k, n=n, f=Lambda(j, Indicator(p(j))))),
)

UNION = Lemma(
    "the union bound",
    Pr({x: D}, Exists({j: n}, events(j, x))) <= Sum({j: n}, Pr({x: D}, events(j, x))),
    by=[Inside(x), SOME_COUNT],
)

NEVER = Lemma(
    "what has no chance never happens",
    Always({x: D}, T(x)),
    given=[Pr({x: D}, ~T(x)) <= 0],
    by=[Fix(x), When(T(x)), Averaged({y: D}, Indicator(Equal(y, x)) <= Indicator(~T(y)))],
)

SAME_FACTORS = Lemma(
    "products with the same factors",
    Equal(Product({i: n}, f(i)), Product({i: n}, g(i))),
    given=[ForAll(i, Implies(i < n, Equal(f(i), g(i))))],
    by=[Induction(n), At(PREVIOUS), Equal(f(n), g(n))],
)


_MORE = Exists({j: n + 1}, p(j))
NONE = Lemma(
    "none, as a product",
    Equal(Indicator(~SOME), Product({j: n}, Indicator(~p(j)))),
    by=[
        Induction(n, Have(~Exists({j: 0}, p(j)))),
        PREVIOUS,
        When(p(n), At(WITNESS, j=n, n=n + 1, p=p)),
        When(SOME, Choose(k, SOME), At(WITNESS, j=k, n=n + 1, p=p)),
        Have(~_MORE, Fix(k), When(Equal(k, n), ~p(n))),
    ],
)

_ROWS, _TEST = variables("S", Fn(Nat, X)), variables("h", Fn(X, Bool))
_BEFORE, _AFTER = (Indicator(_TEST(rows(i))) for rows in (_ROWS, put(_ROWS, j, x)))
ONE_COUNT = Lemma(
    "one row moves a count by at most 1",
    abs(Sum({i: n}, _BEFORE) - Sum({i: n}, _AFTER)) <= 1,
    by=[
        At(PICK_IF, k=j, n=n, f=Lambda(i, 1)),
        Averaged({i: n}, Indicator(Equal(j, i)) >= _BEFORE - _AFTER),
        Averaged({i: n}, Indicator(Equal(j, i)) >= _AFTER - _BEFORE),
    ],
)

_COST = variables("f", Fn(X, Real))
ZERO_MEAN = Lemma(
    "what is never negative and has the mean 0 is always 0",
    Always({x: D}, _COST(x) <= 0),
    given=[ForAll(x, _COST(x) >= 0), E({x: D}, _COST(x)) <= 0],
    by=[Fix(x), Averaged({y: D}, Indicator(Equal(y, x)) * _COST(x) <= _COST(y))],
)

SAME = Lemma(
    "equals have equal values", Equal(_COST(x), _COST(y)), given=[Equal(x, y)], by=Rewrite(x, y)
)

FEWER_TERMS = Lemma(
    "a sum of fewer terms",
    Sum({i: k}, f(i)) <= Sum({i: n}, f(i)),
    given=[k <= n, ForAll(i, f(i) >= 0)],
    by=[Induction(n, When(Equal(k, 0))), When(Equal(k, n + 1)), At(PREVIOUS), f(n) >= 0],
)

BOUNDED = Lemma(
    "a finite support bounds every value",
    Always({x: D}, _COST(x) <= E({y: D}, _COST(y) / mass(D, y))),
    given=[ForAll(x, _COST(x) >= 0)],
    by=[
        Fix(x),
        Averaged(
            {y: D},
            Indicator(Equal(y, x)) * _COST(x) / mass(D, x) <= _COST(y) / mass(D, y),
            When(Equal(y, x)),
            _COST(y) >= 0,
        ),
    ],
)
