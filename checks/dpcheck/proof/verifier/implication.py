"""Judge one implication with both engines, the kernel and the grid, and compare them."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy import Expr, Rel

from dpcheck.core.errors import InputError
from dpcheck.core.verdict import Verdict
from dpcheck.proof.kernel.report import ProofResult
from dpcheck.proof.parser import read_claim
from dpcheck.proof.parser.reading import Reading
from dpcheck.proof.proving import DEFAULT_SECONDS, DEFAULT_STEPS, bracket, decide
from dpcheck.proof.verifier.formulas import plain
from dpcheck.proof.verifier.grid import POINTS, GridResult, check_on_grid, refutes
from dpcheck.proof.verifier.results import Check
from dpspec.exact import exact
from dpspec.terms.symbols import expression, quantities_in, signs_of

QUICK_STEPS = DEFAULT_STEPS // 20


@lru_cache(maxsize=1 << 13)
def judge(
    goal: Rel, domain: tuple[Rel, ...], steps: int = QUICK_STEPS, points: int = POINTS
) -> Check:
    """Does `goal` hold wherever `domain` does? Each quantity counts as a free variable."""
    check, bare_goal, bare_domain = _bare(goal, domain)
    try:
        proof = _attempt(bare_goal, bare_domain, steps)
    except InputError as error:
        return replace(check, reason=str(error))
    if proof.verdict is Verdict.REFUTED:
        if not _confirmed(bare_goal, bare_domain, proof):
            return _torn(check, "the kernel refutes it at a point where mpmath sees no failure")
        return _with_proof(check, proof)
    grid = _grid(bare_goal, bare_domain, points, False)
    if grid.failure is not None:
        grid = _grid(bare_goal, bare_domain, points, True)
    check = replace(check, grid_points=grid.points)
    if grid.failure is None:
        return _with_proof(check, proof)
    if proof.verdict is Verdict.PROVED:
        return _torn(check, f"the kernel proves it, but it fails at {_words(grid.failure)}")
    pinned = [sympy.Eq(x, expression(value), evaluate=False) for x, value in grid.failure.items()]
    second = _attempt(bare_goal, [*bare_domain, *pinned], steps)
    if second.verdict is Verdict.REFUTED:
        return _with_proof(check, second)
    return replace(check, reason=f"it seems to fail near {_words(grid.failure)}, unconfirmed")


def seems_false(goal: Rel, domain: tuple[Rel, ...], points: int) -> bool:
    """The grid's opinion alone, which is quick and decides nothing."""
    _, bare_goal, bare_domain = _bare(goal, domain)
    return _grid(bare_goal, bare_domain, points, False).failure is not None


def boundary_of(goal: Rel, domain: tuple[Rel, ...], name: Expr) -> tuple[str, str] | None:
    """A certified bracket for the value of `name` at which `goal` stops holding."""
    try:
        reading = _read(*_bare(goal, domain)[1:])
        variable = reading.variable(name)
    except InputError:
        return None
    limits = 4 * QUICK_STEPS, time.monotonic() + DEFAULT_SECONDS
    return bracket(decide(reading.claim, *limits), reading.claim, variable, *limits).boundary


def _attempt(goal: Rel, domain: Sequence[Rel], steps: int) -> ProofResult:
    """SymPy, unlike text, has only one reading."""
    return decide(_read(goal, tuple(domain)).claim, steps, time.monotonic() + DEFAULT_SECONDS)


@lru_cache(maxsize=1 << 10)
def _read(goal: Rel, domain: tuple[Rel, ...]) -> Reading:
    return read_claim(goal, domain)


def meanings(check: Check) -> dict[str, Any]:
    """What each variable of its evidence stands for. The kernel may have another name for it."""
    symbols = _read(*_bare(check.goal, check.domain)[1:]).symbols
    return {name: check.names.get(str(x), x) for x, name in symbols.items()}


@lru_cache(maxsize=1 << 8)
def _bare(goal: Rel, domain: tuple[Rel, ...]) -> tuple[Check, Rel, tuple[Rel, ...]]:
    """An undecided check, and its goal and domain with a variable for each quantity."""
    variables = variables_for(goal, *domain)
    names = {new.name: old for old, new in variables.items()}
    check = Check(goal=goal, domain=domain, verdict=Verdict.UNKNOWN, names=names)
    return check, renamed(goal, variables), tuple(renamed(each, variables) for each in domain)


@lru_cache(maxsize=1 << 13)
def _grid(goal: Rel, domain: tuple[Rel, ...], points: int, sure: bool) -> GridResult:
    return check_on_grid(goal, [*_signs(goal, *domain), *domain], points, sure)


def _confirmed(goal: Rel, domain: tuple[Rel, ...], proof: ProofResult) -> bool:
    symbols = set().union(*(each.free_symbols for each in (goal, *domain)))
    names = _read(goal, domain).symbols
    try:
        at = {symbol: exact((proof.witness or {})[names[symbol]]) for symbol in symbols}
    except (KeyError, ValueError):  # such as sqrt(2): the kernel's word has to do
        return True
    return refutes(goal, [*_signs(goal, *domain), *domain], at)


def _with_proof(check: Check, proof: ProofResult) -> Check:
    def shown(name: str) -> str:
        return plain(check.names[name]) if name in check.names else name

    witness = None if proof.witness is None else {shown(k): v for k, v in proof.witness.items()}
    return replace(
        check,
        verdict=proof.verdict,
        reason=proof.reason,
        witness=witness,
        evidence=proof.evidence,
    )


def _torn(check: Check, how: str) -> Check:
    reason = f"error: the two engines disagree ({how}); please report this"
    return replace(check, verdict=Verdict.UNKNOWN, reason=reason, disagreement=True)


def variables_for(*relations: Rel) -> dict[Expr, sympy.Symbol]:
    """A fresh variable for each quantity."""
    taken = {symbol.name for each in relations for symbol in each.free_symbols}
    stem = "Q"
    while any(name.startswith(stem) for name in taken):
        stem += "Q"
    atoms = quantities_in(*relations)
    return {atom: sympy.Symbol(f"{stem}{index}") for index, atom in enumerate(atoms, 1)}


def renamed(relation: Rel, variables: Mapping[Expr, Expr]) -> Rel:
    return relation.func(*(side.xreplace(variables) for side in relation.args), evaluate=False)


def _signs(*relations: Rel) -> list[Rel]:
    symbols = set().union(*(each.free_symbols for each in relations))
    return [sign for symbol in sorted(symbols, key=str) for sign in signs_of(symbol)]


def _words(point: Mapping[Expr, Fraction]) -> str:
    return ", ".join(f"{name} = {sympy.N(expression(x), 6)}" for name, x in point.items())
