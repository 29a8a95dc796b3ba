"""Typed terms. Each has a value wherever its variables do; docs/calculus.md gives the meanings."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial, reduce, singledispatch

from dpspec.terms.operations import ARITY, VARIADIC
from dpspec.terms.types import NUMBERS, Bool, Fn, IllTyped, Int, Nat, Real, Type, join, within

ARITHMETIC = {*ARITY, *VARIADIC} - {"num", "var"}
"""The real kernel's operations. Here each is 0 wherever that kernel leaves it undefined."""
MAX_DEPTH, MAX_PARTS = 200, 1_000_000

Tag = str | int | Fraction


def _operator(op: str, flipped: bool = False) -> Callable[[Term, object], Term]:
    return lambda a, b: Term(op, as_term(b), a) if flipped else Term(op, a, as_term(b))


class Term:
    """An operation on arguments. There is one object for each term, so `is` compares them.

    A `var`, `const` or `num` has its name or value as `label`. A `lam` has a name there that only
    printing uses, and in its body the `bound` variable whose label counts the `lam`s between them.
    `declared` is the type of a `lam`'s variable, or of a leaf that could have several.
    """

    __slots__ = ("args", "declared", "depth", "free", "label", "loose", "op", "size", "type")
    op: str
    args: tuple[Term, ...]
    label: Tag
    declared: Type
    type: Type
    free: frozenset[Term]
    loose: int
    """How many `lam`s must lie around it to bind all its bound variables."""
    depth: int
    size: int

    def __new__(cls, op: str, *args: Term, label: Tag = "", declared: Type = Bool) -> Term:
        if (new := _TERMS.get(key := (op, args, label, declared))) is not None:
            return new
        new = super().__new__(cls)
        new.op, new.args, new.label, new.declared = key
        if (found := _type_of(op, [arg.type for arg in args], label, declared)) is None:
            raise IllTyped(f"{op[:20]} does not apply to {[arg.type for arg in args[:5]]}")
        new.type, new.size = found, 1 + sum(arg.size for arg in args)
        new.free = frozenset([new] if op == "var" else ()).union(*(arg.free for arg in args))
        inner = max([arg.loose for arg in args], default=0)
        new.loose = int(label) + 1 if op == "bound" else max(inner - (op == "lam"), 0)
        new.depth = 1 + max([arg.depth for arg in args], default=0)
        if new.depth > MAX_DEPTH or new.size > MAX_PARTS:
            raise IllTyped(f"a term may be {MAX_DEPTH} deep, and have {MAX_PARTS:,} parts")
        return _TERMS.setdefault(key, new)

    def over(self, *args: Term) -> Term:
        """The same operation on other arguments."""
        if args == self.args:
            return self
        return Term(self.op, *args, label=self.label, declared=self.declared)

    def __call__(self, *args: object) -> Term:
        return reduce(partial(Term, "app"), map(as_term, args), self)

    __add__, __sub__, __mul__, __truediv__ = map(_operator, ("add", "sub", "mul", "div"))
    __radd__, __rsub__ = _operator("add", True), _operator("sub", True)
    __rmul__, __rtruediv__ = _operator("mul", True), _operator("div", True)
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("<", "<=", ">", ">="))
    __pow__, __and__, __or__ = map(_operator, ("pow", "and", "or"))

    def __neg__(self) -> Term:
        return Term("neg", self)

    def __abs__(self) -> Term:
        return Term("abs", self)

    def __invert__(self) -> Term:
        return Term("not", self)

    def __bool__(self) -> bool:
        raise TypeError("a term is not true or false by itself: write (a < b) & (b < c)")

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Term, label=self.label, declared=self.declared), (self.op, *self.args)

    def __repr__(self) -> str:
        return f"{self.op}({', '.join(map(repr, self.args))})" if self.args else f"{self.label}"


def _type_of(op: str, args: list[Type], label: Tag, declared: Type) -> Type | None:
    def result(function: Type, *arguments: Type) -> Type | None:
        for argument in arguments:
            if function.name != "Fn" or not within(argument, function.args[0]):
                return None
            function = function.args[1]
        return function

    if op in ARITHMETIC:
        return _arithmetic_type(op, args)
    match op, args:
        case "var" | "bound" | "const" | "arb", []:
            return declared
        case "num", [] if isinstance(label, Fraction):
            return Real if label.denominator > 1 else Int if label < 0 else Nat
        case "nil", [] if declared.name == "List":
            return declared
        case (
            ("true" | "false", []) | ("not", [_]) | ("and", [_, _, *_]) | ("or" | "implies", [_, _])
        ):
            return Bool if set(args) <= {Bool} else None
        case "==" | "!=", [a, b] if join(a, b):
            return Bool
        case "<" | "<=" | ">" | ">=", [a, b] if a in NUMBERS and b in NUMBERS:
            return Bool
        case "all", [Type(name="Fn", args=[_, Type(name="Bool")])]:
            return Bool
        case "indicator", [Type(name="Bool")]:
            return Real
        case "if", [Type(name="Bool"), a, b]:
            return join(a, b)
        case "lam", [body]:
            return Fn(declared, body)
        case "app", [function, argument]:
            return result(function, argument)
        case "pair", [a, b]:
            return Type("Pair", a, b)
        case "fst" | "snd", [Type(name="Pair", args=parts)]:
            return parts[op == "snd"]
        case "snoc", [history, last]:
            return join(history, Type("List", last))
        case "ret", [a]:
            return Type("Dist", a)
        case "uniform", [Type(name="Nat")]:
            return Type("Dist", Nat)
        case "bind", [Type(name="Dist", args=[a]), then] if law := result(then, a):
            return law if law.name == "Dist" else None
        case "mean" | "weighted", [Type(name="Dist", args=[a]), f] if result(f, a) in NUMBERS:
            return Real if op == "mean" else args[0]
        case "sum", [Type(name="Nat"), f] if result(f, Nat) in NUMBERS:
            return Real
        case "rec", [Type(name="Nat"), start, step]:
            return _state(start, result(step, Nat))
        case "fold", [Type(name="List", args=[a]), start, step]:
            return _state(start, result(step, args[0], a))
    return None


def _arithmetic_type(op: str, args: list[Type]) -> Type | None:
    if not (len(args) > 1 if op in VARIADIC else len(args) == ARITY[op]) or {*args} - {*NUMBERS}:
        return None
    widest = max(args, key=NUMBERS.index, default=Real)
    if op in ("floor", "ceiling") or (op in ("neg", "sub") and widest is Nat):
        return Int
    if op == "max" and widest is Int and Nat in args:
        return Nat
    return widest if op in ("add", "mul", "neg", "sub", "min", "max") else Real


def _state(start: Type, step: Type | None) -> Type | None:
    """The type of what a recursion carries along."""
    if step is None or step.name != "Fn":
        return None
    return step.args[0] if all(within(x, step.args[0]) for x in (start, step.args[1])) else None


_TERMS: dict[object, Term] = {}
TRUE, FALSE = Term("true"), Term("false")


def as_term(value: object) -> Term:
    return value if type(value) is Term else converted(value)


@singledispatch
def converted(value: object) -> Term:
    """An exact number. `dpspec.terms.bridge` adds SymPy's formulas."""
    if isinstance(value, bool):
        raise IllTyped(
            f"Python made this {value}: write Equal(a, b) for a == b, and ~Equal(a, b) for a != b"
        )
    if isinstance(value, int | Fraction):
        return _number(value.numerator, value.denominator)
    raise IllTyped(f"expected a term, an exact number or a SymPy formula, not {value!r}")


@cache
def _number(numerator: int, denominator: int) -> Term:
    return Term("num", label=Fraction(numerator, denominator))


def variable(name: str | int, of: Type) -> Term:
    return Term("var", label=name, declared=of)


@cache
def function_of(
    x: Term, body: Term, name: str = "", build: Callable[..., Term] = Term.over
) -> Term:
    """λx. body. `build` makes each part again that had x in it."""
    if x.op != "var" or body.loose:
        raise IllTyped(f"only a variable can be bound, not {x.op}")
    return Term("lam", _bound(body, 0, x, build), label=name, declared=x.type)


@cache
def _bound(part: Term, depth: int, x: Term, build: Callable[..., Term]) -> Term:
    if part is x:
        return Term("bound", label=depth, declared=x.type)
    if x not in part.free:
        return part
    below = depth + (part.op == "lam")
    return build(part, *[_bound(arg, below, x, build) for arg in part.args])


@cache
def applied(function: Term, argument: Term) -> Term:
    """The function at the argument: if it is a `lam`, its body with the argument put in."""
    if (call := function(argument)).loose:
        raise IllTyped("a bound variable is outside its binder")
    return _opened(function.args[0], 0, argument) if function.op == "lam" else call


@cache
def _opened(part: Term, depth: int, argument: Term) -> Term:
    if part.loose <= depth:
        return part
    if part.op == "bound":
        return argument
    below = depth + (part.op == "lam")
    return part.over(*[_opened(arg, below, argument) for arg in part.args])


def replaced(term: Term, changes: Mapping[Term, Term]) -> Term:
    """With all these variables or other parts replaced at once. No binder can capture."""
    return _replaced(term, dict(changes), {old.free for old in changes})


def _replaced(part: Term, done: dict[Term, Term], needs: set[frozenset[Term]]) -> Term:
    if part not in done:
        if not any(map(part.free.issuperset, needs)):
            return part
        done[part] = part.over(*[_replaced(arg, done, needs) for arg in part.args])
    return done[part]


def retyped(term: Term, types: Mapping[str, Type]) -> Term:
    """With these types for the type variables of these names."""

    @cache
    def new(part: Term) -> Term:
        declared = part.declared.given(types)
        return Term(part.op, *map(new, part.args), label=part.label, declared=declared)

    return new(term) if types else term
