"""Terms as people read them, in Unicode or LaTeX. Two different variables never look alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from dpcheck.proof.kernel.expr import Expr, TooLarge, apply, num, var
from dpcheck.proof.kernel.printer import ATOM, Printer
from dpcheck.proof.kernel.probability.normal import fresh
from dpcheck.proof.styles import Latex, Unicode, symbol_text, tex_literal, tex_symbol
from dpspec.terms.definitions import DEFINITIONS
from dpspec.terms.operations import RELATIONS
from dpspec.terms.parts import defined_as, every_part, is_quantity, spine
from dpspec.terms.term import ARITHMETIC, Term, applied, variable
from dpspec.terms.types import ARITIES, Type

MAX_PARTS = 50_000

_SHAPES = {
    "not": ("¬{}", r"\neg {}"),
    "and": (" ∧ ", r" \wedge "),
    "or": (" ∨ ", r" \vee "),
    "implies": (" ⇒ ", r" \Rightarrow "),
    "all": ("∀{}. {}", r"\forall {}.\; {}"),
    "Exists": ("∃{}. {}", r"\exists {}.\; {}"),
    "lam": ("{} ↦ {}", r"{} \mapsto {}"),
    "bind": ("{}; {}", r"{};\; {}"),
    "if": (
        "if {} then {} else {}",
        r"\mathrm{{if}}\; {} \;\mathrm{{then}}\; {} \;\mathrm{{else}}\; {}",
    ),
    "indicator": ("[{}]", r"\left[{}\right]"),
    "put": ("{}[{} := {}]", r"{}[{} := {}]"),
    "mean": ("E_{{{}}}[{}]", r"\mathbb{{E}}_{{{}}}\left[{}\right]"),
    "Pr": ("Pr_{{{}}}[{}]", r"\Pr_{{{}}}\left[{}\right]"),
    "Always": ("Always_{{{}}}[{}]", r"\operatorname{{Always}}_{{{}}}\left[{}\right]"),
    "sum": ("Σ_{{{}}}({})", r"\sum_{{{}}}\left({}\right)"),
    "Product": ("Π_{{{}}}({})", r"\prod_{{{}}}\left({}\right)"),
    "drawn": ("{}∼{}", r"{} \sim {}"),
    "below": ("{}<{}", "{} < {}"),
}
_OVER_A_RANGE = ("mean", "sum", "bind", "Pr", "Always", "Product", "Exists")
_WORDS = {"ret": "return", "arb": "arbitrary", "fst": "first", "snd": "second", "pair": ""}
_RESERVED = {*DEFINITIONS, *ARITHMETIC, *_SHAPES, *_WORDS.values(), *ARITIES, "ln", "π", "E"}
_RESERVED |= {"true", "false", "nil", "snoc", "rec", "fold", "uniform", "weighted", "then", "else"}
_UNCLEAR = r"[^ -~α-ω₀-₉]"
_LOOK_ALIKES = str.maketrans("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧον", "ABEZHIKMNOPTYXov")
_OPEN, _CLOSED = 0, 1
"""Text that may have to be put in brackets, and text that never has."""


class Display:
    """With `typed`, each bound variable that has no range shows its type."""

    def __init__(self, free: Iterable[Term] = (), tex: bool = False, typed: bool = False) -> None:
        self.tex, self.typed, self._parts = tex, typed, 0
        self._shown: dict[Term, str] = {}
        self._leaves: dict[str, str] = {}
        self._style: Printer = Latex(self._leaves) if tex else Unicode(self._leaves)
        self._free = sorted(free, key=lambda x: (str(x.label), repr(x.type)))
        taken: set[str] = set()
        for x in self._free:
            self._shown[x] = self._unused(str(x.label), taken)

    def __call__(self, term: Term) -> str:
        return self._written(term)[0]

    def closed(self, term: Term) -> str:
        words, kind = self._written(term)
        return words if kind == _CLOSED else self._style.brackets.format(words)

    def declarations(self, quantities: bool = False) -> list[str]:
        """The free variables by type: those that the setting determines, or the others."""
        groups: dict[Type, list[str]] = {}
        for x in (x for x in self._free if is_quantity(x) == quantities):
            groups.setdefault(x.type, []).append(self._shown[x])
        return [f"{', '.join(names)}: {type_text(of)}" for of, names in groups.items()]

    def _written(self, term: Term) -> tuple[str, int]:
        self._count()
        head, args = spine(term)
        op = str(head.label) if head.op == "const" else term.op
        args = args if term.op == "app" else list(term.args)
        if term.op == "app" and head.op == "lam":
            return self._written(applied(head, args[0])(*args[1:]))
        if term.op in ("fst", "snd") and args[0].op == "pair":
            return self._written(args[0].args[term.op == "snd"])
        if term.op in ("fst", "snd") and not self.typed and str(args[0].label).count(",") == 1:
            return self._unused(str(args[0].label).split(",")[term.op == "snd"], set()), _CLOSED
        if head.op == "const" and len(args) > (places := len(DEFINITIONS[op]) - 1):
            rest = ", ".join(map(self._side, args[places:]))
            return f"{self.closed(head(*args[:places]))}({rest})", _CLOSED
        if term.op == "var":
            return self._shown[term], _CLOSED
        if term.op in ARITHMETIC or term.op == "num":
            words, binding = self._style.written(self._expr(term))
            return words, _CLOSED if binding == ATOM else _OPEN
        if term.op in RELATIONS:
            left, right = (self._side(side) for side in args)
            return f"{left} {self._style.signs.get(op, op)} {right}", _OPEN
        if op in _OVER_A_RANGE and len(args) == 2:
            return self._ranging(op, *args)
        return self._other(op, head, args)

    def _other(self, op: str, head: Term, args: list[Term]) -> tuple[str, int]:
        match op, args:
            case "and" | "or" | "implies", _:
                parts = [self(p) if p.op in RELATIONS else self.closed(p) for p in args[:-1]]
                bare = args[-1].op in RELATIONS or args[-1].op == op == "implies"
                parts.append(self(args[-1]) if bare else self.closed(args[-1]))
                return self._shape(op).join(parts), _OPEN
            case "not", [p]:
                return self._shape(op, self.closed(p)), _CLOSED
            case "indicator", [p]:
                return self._shape(op, self(p)), _CLOSED
            case "if", _:
                return self._shape(op, *map(self._side, args)), _OPEN
            case "put", [rows, place, row]:
                return self._shape(op, self.closed(rows), self(place), self(row)), _CLOSED
            case "all" | "lam", _:
                return self._quantified(op, args[0] if op == "all" else head), _OPEN
            case "arb", _ if self.typed:
                return f"(arbitrary: {type_text(head.type)})", _CLOSED
        word = _WORDS.get(op, op)
        if op == "app":
            word = self.closed(head)
        elif self.tex and word:
            word = rf"\operatorname{{{tex_literal(word)}}}"
        return word + (f"({', '.join(map(self._side, args))})" if args else ""), _CLOSED

    def _side(self, term: Term) -> str:
        return self(term) if term.op in ARITHMETIC or term.op == "num" else self.closed(term)

    def _quantified(self, op: str, function: Term) -> str:
        names = []
        while True:
            name, body = self._opened(function)
            names.append(name + f": {type_text(function.type.args[0])}" * self.typed)
            if body.op != op:
                return self._shape(op, ", ".join(names), self(body))
            function = body.args[0] if op == "all" else body

    def _ranging(self, op: str, domain: Term, function: Term) -> tuple[str, int]:
        """Means and sums in a row share one sign."""
        ranges = []
        while True:
            kind, within = "drawn" if domain.type.name == "Dist" else "below", self._side(domain)
            name, body = self._opened(function)
            ranges.append(self._shape(kind, name, within))
            head, args = spine(body)
            if op == "mean" and head.op == "const" and head.label == "Pr" and len(args) == 2:
                op, (domain, function) = "Pr", args
            elif body.op == op:
                domain, function = body.args
            else:
                words = self._shape(op, ", ".join(ranges), self(body))
                return words, _OPEN if op in ("bind", "Exists") else _CLOSED

    def _opened(self, function: Term) -> tuple[str, Term]:
        """A name for the argument, or two for a pair, and the function's value there."""
        of, label = function.type.args[0], str(function.label) if function.op == "lam" else ""
        paired = of.name == "Pair" and label.count(",") == 1
        taken, parts = {_outline(self._shown[x]) for x in function.free}, list[Term]()
        for name, part in zip(
            *((label.split(","), of.args) if paired else ([label], [of])), strict=True
        ):
            parts.append(x := fresh(part, *self._shown))
            self._shown[x] = self._unused(name or "x", taken)
        if not paired:
            return self._shown[parts[0]], applied(function, parts[0])
        return f"({', '.join(self._shown[x] for x in parts)})", applied(
            function, Term("pair", *parts)
        )

    def _unused(self, name: str, taken: set[str]) -> str:
        """With primes, if the outline of the name is taken. It then takes its own."""
        bare = name.strip("«»‹›") if is_quantity(variable(name, Type("Bool"))) else name
        stem, primes = re.fullmatch(r"(.*?)('*)", bare, re.DOTALL).groups()  # type: ignore[union-attr]
        if _is_plain(stem) and symbol_text(stem) not in _RESERVED:
            shown = tex_symbol(stem) if self.tex else symbol_text(stem)
        else:
            shown = rf"\text{{«{tex_literal(stem)}»}}" if self.tex else _quoted(stem)
        prime = "'" if self.tex else "′"
        shown += prime * len(primes)
        while _outline(shown) in taken:
            self._count()
            shown += prime
        taken.add(_outline(shown))
        return shown

    def _count(self) -> None:
        """Applying its functions can make a short term very long."""
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise TooLarge(f"a statement may have {MAX_PARTS:,} parts as it is printed")

    def _expr(self, term: Term) -> Expr:
        self._count()
        if isinstance(term.label, Fraction):
            return num(term.label)
        if term.op in ARITHMETIC:
            return apply(term.op, *map(self._expr, term.args))
        shown = self.closed(term)
        self._leaves[name := str(len(self._leaves))] = (
            f"{{{shown}}}" if self.tex and term.args else shown
        )
        return var(name)

    def _shape(self, op: str, *parts: str) -> str:
        return _SHAPES[op][self.tex].format(*parts)


def _is_plain(name: str) -> bool:
    return name.isidentifier() and bool(re.fullmatch(r"[\w_α-ωΑ-Ωℓ]+", name, re.ASCII))


def _outline(shown: str) -> str:
    return shown.translate(_LOOK_ALIKES)


def _quoted(name: str) -> str:
    return f"«{re.sub(_UNCLEAR, lambda found: ascii(found[0])[1:-1], name)}»"


def type_text(of: Type, inner: bool = False) -> str:
    if not of.args:
        return of.name if _is_plain(of.name) else _quoted(of.name)
    if of.name in ("List", "Dist"):
        return f"{of.name}({type_text(of.args[0])})"
    first, second = type_text(of.args[0], True), type_text(of.args[1], of.name == "Pair")
    words = f"{first} {'×' if of.name == 'Pair' else '→'} {second}"
    return f"({words})" if inner else words


def shown(term: Term, tex: bool = False) -> str:
    return Display(term.free, tex)(term)


def definitions_in(terms: Sequence[Term]) -> list[str]:
    """Each definition that these terms mention, directly or through another."""
    mentioned, lines = {defined_as(part) for term in terms for part in every_part(term)}, []
    for name, (*parameters, body) in reversed(DEFINITIONS.items()):
        if name in mentioned:
            mentioned |= set(map(defined_as, every_part(body)))
            display = Display(parameters, typed=True)
            lines.append(f"{name}({', '.join(map(display, parameters))}) = {display(body)}")
    return lines[::-1]
