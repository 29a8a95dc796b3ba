"""Moves that follow one variable to its bounds: by monotonicity, a limit or concavity."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from dpcheck.proof.kernel.calculus import derivative
from dpcheck.proof.kernel.context import Context
from dpcheck.proof.kernel.interval import finite
from dpcheck.proof.kernel.normal import exp, log, power, rebuilt
from dpcheck.proof.kernel.rules import RuleStep, Sequent
from dpcheck.proof.kernel.terms import Fact, Polynomial, constant, is_zero, variable
from dpcheck.proof.search.isolate import ends_of, isolate
from dpcheck.proof.search.moves import ProofMove, Tools
from dpcheck.proof.search.proofs import INAPPLICABLE, Derivation, Solver
from dpcheck.proof.search.shapes import atoms_within


def smooth_in(term: Polynomial, name: str) -> bool:
    kinks = ("abs", "floor", "max", "pow")
    return not any(atom.op in kinks and name in atom.names for atom in atoms_within(term))


def value_at(known: Context, term: Polynomial, name: str, end: Polynomial) -> Polynomial | None:
    with suppress(*INAPPLICABLE):
        return rebuilt(known, term, {name: end})
    return None


def fresh_name(sequent: Sequent) -> str:
    known, goal = sequent
    used = goal.term.names.union(*(fact.term.names for fact in known.facts))
    used |= {n for key in known.ranges if isinstance(key, tuple) for a, _ in key for n in a.names}
    return next(
        name for name in ("t", "u", "v", *(f"t{n}" for n in range(999))) if name not in used
    )


def monotone(
    tools: Tools, start: Derivation, name: str, limits: bool = True
) -> Iterator[ProofMove]:
    if start.done:
        yield ProofMove(start.steps, [])
        return
    known, goal = start.sequent
    side = tools.guide.sign(known, derivative(goal.term, name))
    if not side:
        return
    chain = start.copy()
    isolate(chain, name, tools.quick)
    known = chain.sequent.known
    ends = [end for at, end in ends_of(known, name) if at == side]
    for end in ends:
        value = value_at(known, goal.term, name, end)
        if value is None:
            if limits:
                yield from _limits(tools, chain, name, side, end)
        elif tools.guide.plausible(Sequent(known, Fact(value))):
            for strictly in _strictness(goal, value):
                if move := tools.move(chain, ("monotone", name, end, side, strictly), name):
                    yield move
                    break
    if limits and not any(not end.names for end in ends):
        yield from _limits(tools, chain, name, side, None)


def _strictness(goal: Fact, value: Polynomial | None) -> list[bool]:
    if goal.op != ">":
        return [False]
    return [True] if value is not None and is_zero(value) else [False, True]


def _limits(
    tools: Tools, start: Derivation, name: str, side: int, end: Polynomial | None
) -> Iterator[ProofMove]:
    """Bring the end, which may be infinite, to 0 by a change of variable."""
    for step in _to_zero(start.sequent, name, side, end):
        chain = start.copy()
        if step and not chain.take(step, tools.quick):
            continue
        moving = step[1] if step else name
        if step:
            isolate(chain, moving, tools.quick)
        for strictly in _strictness(chain.sequent.goal, None):
            if move := tools.move(chain, ("limit", moving, strictly), moving):
                yield move
                return


def _to_zero(
    sequent: Sequent, name: str, side: int, end: Polynomial | None
) -> Iterator[RuleStep | None]:
    known, x, new = sequent.known, variable(name), fresh_name(sequent)
    t = variable(new)
    positive = known.assume(Fact(t, ">"))
    if end is not None:
        trivial = side == 1 and not end.parts
        yield None if trivial else ("change", new, (x - end).scaled(side), x, end + t.scaled(side))
        return
    far = x.scaled(-side)
    values = known.enclose(far)
    if finite(values.lo):
        shift = constant(0 if values.positive else 1 - values.lo)
        inverse = (power(positive, t, -1) - shift).scaled(-side)
        yield "change", new, power(known, far + shift, -1), x, inverse
    yield "change", new, exp(known, -far), x, log(positive, t).scaled(side)


def concave(tools: Tools, start: Derivation, name: str) -> Iterator[ProofMove]:
    known, goal = start.sequent
    bend = derivative(derivative(goal.term, name), name)
    if bend.parts and tools.guide.sign(known, bend) >= 0:
        return
    chain = start.copy()
    isolate(chain, name, tools.quick)
    ends = ends_of(chain.sequent.known, name)
    for low in [end for side, end in ends if side > 0][:2]:
        for high in [end for side, end in ends if side < 0][:2]:
            for strictly in _strictness(goal, None):
                if move := tools.move(chain, ("concave", name, low, high, strictly), name):
                    yield move
                    return


def eliminated(sequent: Sequent, name: str, quick: Solver) -> Derivation:
    """Drop a variable that the goal lacks, keeping that its lower bounds are below its upper."""
    chain = Derivation(sequent)
    if not any(name in f.term.names and len(f.term.names) > 1 for f in sequent.known.facts):
        return chain
    if not isolate(chain, name, quick):
        return Derivation(sequent)
    x, ends = variable(name), ends_of(chain.sequent.known, name)
    lows, highs = ([(end, f.op) for (s, end), f in ends.items() if s == side] for side in (1, -1))
    for low, low_op in lows:
        for high, high_op in highs:
            fact = Fact(high - low, ">" if ">" in (low_op, high_op) else ">=")
            if fact.term.names:
                chain.learn(fact, ("sum", [Fact(high - x, high_op), Fact(x - low, low_op)]), quick)
    chain.take(("forget", name))
    return chain
