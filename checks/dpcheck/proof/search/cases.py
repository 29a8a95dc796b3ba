"""Moves that cut the domain: at kinks, where the goal is tight, and near troublesome ends."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from dpcheck.proof.kernel.calculus import derivative
from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.interval import Interval, finite
from dpcheck.proof.kernel.rules import Sequent, opposite
from dpcheck.proof.kernel.terms import Atom, Fact, Polynomial, constant, is_zero, of, variable
from dpcheck.proof.search.algebra import forms, open_factors
from dpcheck.proof.search.boxes import middle
from dpcheck.proof.search.changes import centres
from dpcheck.proof.search.isolate import ends_of, isolation
from dpcheck.proof.search.moves import ProofMove, Tools, weight
from dpcheck.proof.search.proofs import Derivation
from dpcheck.proof.search.shapes import atoms_within
from dpcheck.proof.search.slopes import monotone, value_at

_SLIGHT = fmpq(1, 10_000)


def undecided(known: Context, fact: Fact) -> bool:
    """Whether a split on `fact` would leave two cases."""
    return not known.holds(fact) and not known.holds(opposite(fact))


def kinks(sequent: Sequent) -> Iterator[Fact]:
    """The splits that resolve an absolute value, a maximum or a power; the goal's come first."""
    known, goal = sequent
    for term in (goal.term, *(fact.term for fact in known.facts)):
        for atom in atoms_within(term):
            yield from (fact for fact in _kinks_of(known, atom) if undecided(known, fact))


def _kinks_of(known: Context, atom: Atom) -> list[Fact]:
    match atom.op, atom.args:
        case "abs", [x]:
            return [Fact(x)]
        case "max", [x, y]:
            return [Fact(x - y)]
        case "pow", [x, y] if known.sign(x) > 0 or known.enclose(x).hi > 0:
            return [Fact(x), Fact(x, ">"), Fact(y, ">")]
        case "pow", [x, y]:
            return [Fact(x), Fact(y, ">")] if known.enclose(x).hi == 0 else []
    return []


def few_values(sequent: Sequent) -> Fact | None:
    """A split on a whole quantity that takes only a few values."""
    known, goal = sequent
    for whole in filter(known.is_integer, map(of, atoms_within(goal.term))):
        low, high, *_ = known.enclose(whole)
        if finite(low) and finite(high) and 0 < high - low <= 12:
            return Fact(whole - constant((low + high + 1) / 2))
    return None


def tight_places(sequent: Sequent, name: str) -> Iterator[Fact]:
    """Splits at the values of the variable where the two sides are equal, or all but equal."""
    known, goal = sequent
    x = variable(name)
    places = [constant(value) for value in (0, 1, fmpq(1, 2), -1, 2)]
    places += [variable(other) for other in sorted(goal.term.names) if other > name]
    for place in dict.fromkeys(places + centres(goal.term, name)):
        if undecided(known, Fact(x - place)) and undecided(known, Fact(place - x)):
            value = value_at(known, goal.term, name, place)
            if value is not None and (is_zero(value) or 0 < (value.number or 0) < _SLIGHT):
                yield Fact(x - place)


def turning_points(tools: Tools, form: Sequent, name: str) -> Iterator[Fact]:
    """A split where the derivative changes sign, if that can be solved for the variable."""
    known, goal = form
    factors = open_factors(known, derivative(goal.term, name))
    changing = [f for f, e in factors if e % 2 == 1 and not tools.guide.sign(known, f)]
    for factor in sorted(changing, key=lambda factor: name not in factor.names):
        if name not in factor.names or isolation(known, Fact(factor), name) is not None:
            yield Fact(factor)
            return


def valley(tools: Tools, form: Derivation, fact: Fact, name: str) -> ProofMove | None:
    """Split, and go on in each case in which the goal then seems monotone."""
    move = tools.move(form, ("split", fact))
    for case in move.goals if move else ():
        if move and (slope := next(monotone(tools, Derivation(case), name), None)):
            move = move.refined(case, slope)
    return move


def rival_bounds(sequent: Sequent, name: str) -> Iterator[Fact]:
    """Splits on which of two bounds on the same side is the tighter."""
    for (side, first), (other, second) in combinations(ends_of(sequent.known, name), 2):
        if side == other and not sequent.known.sign(first - second):
            yield Fact(first - second)


def binding_bound(tools: Tools, sequent: Sequent, name: str) -> Iterator[ProofMove]:
    """The goal is monotone, and needs each of two bounds where that is the tighter."""
    known, goal = sequent
    side = known.sign(derivative(goal.term, name))
    ends = [end for at, end in ends_of(known, name) if at == side and end.names]
    if len(ends) != 2 or any(monotone(tools, Derivation(sequent), name, limits=False)):
        return
    if move := valley(tools, Derivation(sequent), Fact(ends[0] - ends[1]), name):
        yield move._replace(cost=0.3, delay=2)


def near_end(tools: Tools, sequent: Sequent, name: str, side: int) -> ProofMove | None:
    """Cut off an end of the variable's range, in which the goal seems monotone."""
    known, goal = sequent
    x = variable(name).scaled(side)
    values = known.enclose(x)
    cut = middle(values)
    for _ in range(7 if len(goal.term.names) == 1 else 3):
        fact = Fact(constant(cut) - x)
        move = tools.move(sequent, ("split", fact)) if undecided(known, fact) else None
        if move is None or len(move.goals) < 2:
            return move
        near = move.goals[0]
        slopes = [m for form in forms(tools, near, name) for m in monotone(tools, form, name)]
        if slopes:
            return move.refined(near, min(slopes, key=weight))
        for _ in range(2 if finite(values.lo) else 1):
            cut = middle(Interval(values.lo, cut))
    return None


def whole_gap(tools: Tools, sequent: Sequent) -> ProofMove | None:
    """An integer that is above -1 is not negative."""
    known, goal = sequent
    if goal.op == ">=" and known.is_integer(goal.term):
        return tools.move(sequent, ("lemma", Fact(goal.term + constant(1), ">")))
    return None


def bound_floors(chain: Derivation) -> None:
    known, goal = chain.sequent
    terms = [goal.term, *(fact.term for fact in known.facts)]
    for atom in dict.fromkeys(a for term in terms for a in atoms_within(term) if a.op == "floor"):
        gap = atom.args[0] - of(atom)
        if not (known.holds(Fact(gap)) and known.holds(Fact(constant(1) - gap, ">"))):
            chain.take(("axiom", "floor", atom.args[0], Polynomial()))
