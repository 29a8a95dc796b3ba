"""The normal form. A term and its normal form have the same value, whatever their variables are.

It knows definitions, functions, pairs, recursion, the laws of rings and of indicators, the laws of
`ret` and `bind`, linearity and Fubini's theorem. It never cancels x·(1/x), which is 0 at 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, reduce
from hashlib import blake2b

from dpcheck.proof.kernel.expr import MAX_BITS, TooLarge, bits
from dpcheck.proof.kernel.work import spend
from dpspec.terms.definitions import meaning
from dpspec.terms.term import FALSE, TRUE, Term, applied, as_term, function_of, replaced, variable
from dpspec.terms.types import NUMBERS, Nat, Type

Multiplicands = tuple[Term, ...]
Combination = dict[Multiplicands, Fraction]
"""A sum of products of atoms, each with a weight other than 0."""

ZERO, ONE, MINUS_ONE = map(as_term, (0, 1, -1))
_COMMUTATIVE = ("add", "mul", "and", "==", "min", "max")
_MOST_UNROLLED = 16


@cache
def normal(term: Term) -> Term:
    spend(1)
    term = reduced(term)
    if term.op in ("lam", "if") and term.type.name == "Fn":
        body = normal(applied(term, x := fresh(term.type.args[0], term)))
        if body.op == "app" and body.args[1] is x and x not in (head := body.args[0]).free:
            return head if head.type.args[0] is x.type else function_of(x, body, build=_ordered)
        return function_of(x, body, build=_ordered)
    if term.op in ("sum", "mean", "rec", "fold") and (found := _unrolled(term)) is not None:
        return found
    args = list(map(normal, term.args))
    found = _arithmetic(term.op, args) if term.type in NUMBERS else _logic(term.op, args)
    found = _structure(term.op, args) if found is None else found
    return _ordered(term, *args) if found is None else found


def reduced(term: Term) -> Term:
    """With the definition, the `lam` or the `if` at its head written out."""
    while term.op in ("const", "app"):
        spend(1)
        if term.op == "const":
            term = meaning(term)
        elif (head := reduced(term.args[0])).op == "lam":
            term = applied(head, term.args[1])
        elif head.op == "if":
            term = head.over(head.args[0], *(f(term.args[1]) for f in head.args[1:]))
        else:
            break
    return term


def fresh(of: Type, *near: Term) -> Term:
    """A variable that is free in none of these. Its name is a number, and depends only on them."""
    taken = (x.label for term in near for x in term.free if isinstance(x.label, int))
    return variable(max(taken, default=0) + 1, of)


def _structure(op: str, args: list[Term]) -> Term | None:
    match op, args:
        case "app", [Term(op="lam") as function, x]:
            return normal(applied(function, x))
        case "fst" | "snd", [Term(op="pair", args=parts)]:
            return parts[op == "snd"]
        case "if", [Term(op="true" | "false") as p, a, b]:
            return a if p is TRUE else b
        case "if", [Term(op="not", args=[p]), a, b]:
            return normal(Term("if", p, b, a))
        case "if", [p, a, b]:
            a, b = normal(replaced(a, {p: TRUE})), normal(replaced(b, {p: FALSE}))
            return a if a is b else Term("if", p, a, b)
    return None


def _logic(op: str, args: list[Term]) -> Term | None:
    match op, args:
        case "not", [p]:
            return {TRUE: FALSE, FALSE: TRUE}.get(p, p.args[0] if p.op == "not" else ~p)
        case "and", _:
            parts = {part: None for p in args for part in conjuncts(p)}
            return FALSE if FALSE in parts else _joined("and", parts, TRUE)
        case "or" | "implies", [p, q]:
            return normal(~((p if op == "implies" else ~p) & ~q))
        case "all", [Term(op="lam", args=[body])] if not body.loose:
            return body
        case ("<", [a, b]) | (">", [b, a]):
            return normal(~(b <= a))
        case ("<=", [a, b]) | (">=", [b, a]):
            gap = normal(b - a)
            if isinstance(gap.label, Fraction):
                return TRUE if gap.label >= 0 else FALSE
            return TRUE if gap.type is Nat else gap >= 0
        case "!=", [a, b]:
            return normal(~Term("==", a, b))
        case "==", [a, b] if a is b or (a.type in NUMBERS and normal(b - a).op == "num"):
            return TRUE if a is b or normal(b - a) is ZERO else FALSE
        case ("==", [Term(op="true"), p]) | ("==", [p, Term(op="true")]):
            return p
        case ("==", [Term(op="false"), p]) | ("==", [p, Term(op="false")]):
            return normal(~p)
    return None


def conjuncts(p: Term) -> tuple[Term, ...]:
    return p.args if p.op == "and" else () if p is TRUE else (p,)


def _arithmetic(op: str, args: list[Term]) -> Term | None:
    match op, args:
        case "add", _:
            return total((m, w) for arg in args for m, w in combination(arg).items())
        case "mul", _:
            return reduce(_times, args)
        case "neg", [a]:
            return _times(MINUS_ONE, a)
        case "sub", [a, b]:
            return normal(a + -b)
        case "div", [a, b]:
            return normal(a * b**-1)
        case "max", [a, b] if ZERO in args and a.type is b.type is Nat:
            return b if a is ZERO else a
        case "exp", [a] if a is ZERO:
            return ONE
        case "sqrt", [a]:
            return normal(a ** Fraction(1, 2))
        case "pow", [a, Term(label=Fraction() as power)] if power < 0:
            return _inverse(normal(a**-power))
        case "pow", [a, b] if b.type is Nat and (b is ZERO or _before(b) is not None):
            return ONE if b is ZERO else normal(a * a ** _before(b))
        case "indicator", [Term(op="true" | "false") as p]:
            return as_term(int(p is TRUE))
        case "indicator", [Term(op="not", args=[p])]:
            return normal(1 - Term(op, p))
        case "indicator", [Term(op="and", args=parts)]:
            return normal(Term("mul", *(Term(op, p) for p in parts)))
    return None


@cache
def combination(term: Term) -> Combination:
    """The products and weights of a number in normal form."""
    found: Combination = {}
    for part in term.args if term.op == "add" else (term,):
        factors = part.args if part.op == "mul" else (part,)
        weight = next((x.label for x in factors if isinstance(x.label, Fraction)), Fraction(1))
        found |= {tuple(x for x in factors if x.op != "num"): weight} if weight else {}
    return found


def total(parts: Iterable[tuple[Iterable[Term], Fraction]]) -> Term:
    """The normal form of a weighted sum of products of atoms. An indicator is its own square."""
    found: Combination = {}
    for atoms, weight in parts:
        every = sorted(atoms, key=rank)
        pairs = zip(every, [None, *every], strict=False)
        factors = tuple(x for x, before in pairs if x is not before or x.op != "indicator")
        found[factors] = found.get(factors, 0) + weight
        spend(1 + len(every) // 4 + bits(weight) // 300)
        if bits(found[factors]) > MAX_BITS:
            raise TooLarge(f"a number may have at most {MAX_BITS} bits")
    products = ([*m, *[as_term(w)] * (w != 1)] for m, w in found.items() if w)
    return _joined("add", [_joined("mul", factors, ONE) for factors in products], ZERO)


def _times(a: Term, b: Term) -> Term:
    left, right = combination(a).items(), combination(b).items()
    return total((m + k, v * w) for m, v in left for k, w in right)


def _inverse(a: Term) -> Term:
    """With 1/0 = 0, the inverse of a product is the product of the inverses, and 1/(1/x) is x."""
    if len(parts := combination(a)) != 1:
        return a**-1 if parts else ZERO
    ((factors, weight),) = parts.items()
    inverses = (x.args[0] if x.op == "pow" and x.args[1] is MINUS_ONE else x**-1 for x in factors)
    return reduce(_times, inverses, as_term(1 / weight))


def _before(size: Term) -> Term | None:
    """n, if this natural number in normal form is n + 1."""
    return normal(size - 1) if 1 <= combination(size).get((), 0) <= _MOST_UNROLLED else None


def _unrolled(term: Term) -> Term | None:
    op, domain, (*start, body) = term.op, normal(term.args[0]), term.args[1:]
    if domain is ZERO or domain.op == "nil":
        return normal(start[0]) if start else ZERO
    if domain.type is Nat and (last := _before(domain)) is not None:
        rest = term.over(last, *start, body)
        return normal(rest + body(last) if op == "sum" else body(last, rest))
    if domain.op == "snoc":
        return normal(body(*domain.args, term.over(domain.args[0], *start, body)))
    if domain.op == "ret":
        return normal(body(domain.args[0]))
    if domain.op == "bind":
        first, then = domain.args
        x = fresh(element(first), term)
        return normal(binder(x, first, Term("mean", applied(then, x), body)))
    if start:
        return None
    products = combination(normal(body(x := fresh(element(domain), term)))).items()
    return total((m, v * w) for k, v in products for m, w in _summed(x, domain, k).items())


def element(domain: Term) -> Type:
    """The type of what a law draws, or of what stays below a size."""
    return domain.type.args[0] if domain.type.name == "Dist" else Nat


def binder(x: Term, domain: Term, body: Term) -> Term:
    op = "mean" if domain.type.name == "Dist" else "sum"
    return Term(op, domain, function_of(x, body, build=_ordered))


def _summed(x: Term, domain: Term, product: Multiplicands) -> Combination:
    """What lacks x stays outside. The rest, with its own sums and means, makes one nest."""
    outside, inside = [a for a in product if x not in a.free], list[Term]()
    nest = [(x, domain)]
    for atom in (a for a in product if x in a.free):
        while atom.op in ("sum", "mean"):
            y = fresh(element(atom.args[0]), domain, *product, nest[-1][0])
            nest.append((y, atom.args[0]))
            atom = applied(atom.args[1], y)
        inside += atom.args if atom.op == "mul" else [atom]
    if inside:
        whole = min(_orders(nest, total([(inside, Fraction(1))])), key=rank)
    else:
        whole = ONE if domain.type.name == "Dist" else domain
    return {(*outside, *m): w for m, w in combination(whole).items()}


def _orders(nest: list[tuple[Term, Term]], body: Term) -> Iterator[Term]:
    """Fubini: any binder may be the outermost if its range mentions none of the others."""
    spend(len(nest) * (1 + body.size // 8))
    ready = [(x, domain) for x, domain in nest if not any(y in domain.free for y, _ in nest)]
    for x, domain in ready:
        if rank(domain)[0] == min(rank(other)[0] for _, other in ready):
            rest = [each for each in nest if each[0] is not x]
            yield from (
                binder(x, domain, inner) for inner in (_orders(rest, body) if rest else [body])
            )


def _joined(op: str, parts: Iterable[Term], unit: Term) -> Term:
    every = sorted(parts, key=rank)
    return Term(op, *every) if len(every) > 1 else every[0] if every else unit


def _ordered(term: Term, *args: Term) -> Term:
    return term.over(*(sorted(args, key=rank) if term.op in _COMMUTATIVE else args))


@cache
def rank(term: Term) -> tuple[bytes, ...]:
    """An order that is the same in every run. Its first part is blind to `fresh` names."""
    blind = "" if term.op == "var" and isinstance(term.label, int) else term.label
    digests = []
    for side, label in enumerate([blind, term.label]):
        parts = [rank(arg)[side] for arg in term.args]
        head = ascii((term.op, label, term.declared)).encode()
        tail = b"".join(sorted(parts) if term.op in _COMMUTATIVE else parts)
        digests.append(blake2b(head + tail, digest_size=8).digest())
    return tuple(digests)
