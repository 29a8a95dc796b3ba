"""The value of any term in a finite model: exact, or a ball where it is irrational."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb, fmpq

from dpcheck.proof.finite.values import REACH, Beyond, Outcomes, Universe, Value, counting, known
from dpcheck.proof.kernel.points import GAP_SIGNS, Undecided, operated, sign
from dpcheck.proof.kernel.work import Undefined, spend
from dpspec.balls import to_fmpq
from dpspec.terms.definitions import meaning
from dpspec.terms.operations import RELATIONS
from dpspec.terms.term import ARITHMETIC, Term
from dpspec.terms.types import NUMBERS, Bool, Type, join

_Bound = tuple[Value, ...]
"""The values of the bound variables, the innermost first."""


class Interpretation:
    """A finite model: sizes for the type variables, and values for the variables."""

    def __init__(self, universe: Universe, values: dict[Term, Value]) -> None:
        self.universe, self.values = universe, values
        self.undefined = False
        """Whether some value so far has been one only by convention, as 1/0 is 0."""
        self._closed: dict[Term, Value] = {}

    def value(self, term: Term, bound: _Bound = ()) -> Value:
        spend(1)
        if term.op == "bound":
            return bound[term.label]  # type: ignore[index]
        if term.loose:
            return self._worked_out(term, bound)
        if term not in self._closed:
            self._closed[term] = self._worked_out(term, ())
        return self._closed[term]

    def close(self, excess: Any, delta: Any) -> bool:
        """Whether two laws are close, given the most that any event gains."""
        return sign(delta - excess) >= 0

    def _worked_out(self, term: Term, bound: _Bound) -> Value:
        op = term.op
        if op == "app":
            return self.value(term.args[0], bound)(self.value(term.args[1], bound))
        if op == "lam":
            return lambda x: self.value(term.args[0], (x, *bound))
        if op in ("and", "or", "implies"):
            wanted = {"and": [True] * len(term.args), "or": [False] * 2, "implies": [True, False]}
            pairs = zip(term.args, wanted[op], strict=True)
            return _all(partial(self._is, p, truth, bound) for p, truth in pairs) == (op == "and")
        if op == "if":
            return self.value(term.args[1 if self.value(term.args[0], bound) else 2], bound)
        if not term.args and op != "pi":
            return self._leaf(term)
        args = [self.value(arg, bound) for arg in term.args]
        if op in ARITHMETIC:
            return self._arithmetic(op, args)
        if op in RELATIONS:
            return self._related(op, join(*(arg.type for arg in term.args)) or Bool, *args)
        if op == "all":
            return self._throughout(args[0], term.args[0].type.args[0])
        return self._built(op, args)

    def _is(self, p: Term, truth: bool, bound: _Bound) -> bool:
        return bool(self.value(p, bound) == truth)

    def _leaf(self, term: Term) -> Value:
        match term.op, term.label:
            case "num", Fraction() as number:
                return number.numerator if number.denominator == 1 else to_fmpq(number)
            case "var", _:
                return self.values[term]
            case "const", "Close":
                of = term.type.args[0].args[0]
                return lambda P: lambda Q: lambda r: partial(self._close, of, P, Q, r)
            case "const", "Always":
                return lambda law: lambda holds: _all(partial(holds, x) for x, _ in law)
            case "const", "length":
                return lambda w: Beyond() if isinstance(w, Beyond) else len(w)
            case "const", _:
                return self.value(meaning(term))
        return term.op == "true" or self.universe.simplest(term.type)

    def _close(self, of: Type, P: Outcomes, Q: Outcomes, r: Any, delta: Any) -> bool:
        """No event gains more than the one that has each outcome that gains."""
        first, second = self.universe.masses(P, of), self.universe.masses(Q, of)
        gains = (first.get(x, 0) - known(r) * second.get(x, 0) for x in first | second)
        excess = sum(self._arithmetic("max", [gain, 0]) for gain in gains if not gain <= 0)
        return self.close(excess, known(delta))

    def _arithmetic(self, op: str, args: list[Value]) -> Value:
        try:
            found = operated(op, [fmpq(x) if type(x) is int else known(x) for x in args])
        except Undefined:
            return self._by_convention(0)
        if isinstance(found, arb) and found.is_integer() and abs(found) < 1 << 60:
            return int(found.mid().fmpq().p)
        return int(found.p) if isinstance(found, fmpq) and found.q == 1 else found

    def _by_convention(self, value: Value) -> Value:
        self.undefined = True
        return value

    def _related(self, op: str, of: Type, a: Value, b: Value) -> bool:
        if a is b:
            return 0 in GAP_SIGNS[op]
        if of in NUMBERS:
            for far, near, side in ((a, b, 1), (b, a, -1)):
                if isinstance(far, Beyond) and known(near) < REACH:
                    return side in GAP_SIGNS[op]
            return sign(known(a) - known(b)) in GAP_SIGNS[op]
        return (self.universe.key(a, of) == self.universe.key(b, of)) == (op == "==")

    def _built(self, op: str, args: list[Value]) -> Value:
        match op, args:
            case "not", [p]:
                return not p
            case "indicator", [p]:
                return int(p)
            case "pair", _:
                return tuple(args)
            case "fst" | "snd", [pair]:
                return pair[op == "snd"]
            case "snoc", [history, last]:
                return (*known(history), last)
            case "ret", [x]:
                return [(x, 1)]
            case "uniform", [size]:
                return [(k, fmpq(1, size)) for k in _below(size)] or self._by_convention([(0, 1)])
            case "bind", [law, then]:
                return [(y, p * q) for x, p in law for y, q in _counted(then(x))]
            case "weighted", [law, weight]:
                return _reweighted(law, weight) or self._by_convention(law)
            case "mean", [law, f]:
                return self._arithmetic("add", [0, *(p * known(f(x)) for x, p in law)])
            case "sum", [size, f]:
                return self._arithmetic("add", [0, *map(f, _below(size))])
            case "rec", [size, state, step]:
                for k in _below(size):
                    state = step(k)(state)
                return state
        history, state, step = args
        for k, last in enumerate(known(history)):
            state = step(history[:k])(last)(state)
        return state

    def _throughout(self, holds: Callable[[Value], bool], of: Type) -> bool:
        if of.name == "Fn":
            return _all(_Choices(self.universe).each(holds, of))
        return _all(partial(holds, x) for x in self.universe.points(of))


def _all(tests: Iterable[Callable[[], bool]]) -> bool:
    """One that fails settles it, even after one that is undecided."""
    doubt = None
    for test in tests:
        try:
            if not test():
                return False
        except Undecided as undecided:
            doubt = undecided
    if doubt:
        raise doubt
    return True


def _below(size: Value) -> range:
    spend(counting(size))
    return range(size)


def _counted(law: Outcomes) -> Outcomes:
    spend(len(law))
    return law


def _reweighted(law: Outcomes, weight: Callable[[Value], Any]) -> Outcomes | None:
    masses = [(x, p * w, sign(w)) for x, p in law for w in [known(weight(x))]]
    signs = {side for *_, side in masses}
    if -1 in signs or 1 not in signs:
        return None
    total = sum((mass for _, mass, _ in masses), start=fmpq(0))
    return [(x, mass / total) for x, mass, side in masses if side]


class _Choices:
    """All functions of a type, as far as a claim looks at them: a value is chosen when it is first
    needed, and the claim is evaluated again for each other choice.
    """

    def __init__(self, universe: Universe) -> None:
        self.universe = universe
        self.made: list[list[int]] = []
        """For each choice, the index of the option taken and the number of options."""
        self.used = 0

    def each(self, holds: Callable[[Value], bool], of: Type) -> Iterator[Callable[[], bool]]:
        while True:
            self.used = 0
            yield partial(holds, self._value(of))
            while self.made and self.made[-1][0] + 1 == self.made[-1][1]:
                self.made.pop()
            if not self.made:
                return
            self.made[-1][0] += 1

    def _value(self, of: Type) -> Value:
        if of.name == "Fn":
            return partial(self._at, of, {})
        options = self.universe.points(of)
        if self.used == len(self.made):
            self.made.append([0, len(options)])
        self.used += 1
        return options[self.made[self.used - 1][0]]

    def _at(self, of: Type, entries: dict[Hashable, Value], x: Value) -> Value:
        key = self.universe.key(x, of.args[0])
        if key not in entries:
            entries[key] = self._value(of.args[1])
        return entries[key]
