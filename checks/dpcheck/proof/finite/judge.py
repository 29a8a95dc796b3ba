"""A finite model as evidence. It refutes if it meets each hypothesis and breaks the claim."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from dpcheck.core.errors import DamagedEvidence
from dpcheck.core.schemas import Schema, parse
from dpcheck.core.verdict import Verdict
from dpcheck.proof.display import Display, type_text
from dpcheck.proof.finite.evaluator import Interpretation
from dpcheck.proof.finite.values import FAR, REACH, Table, Universe, Value
from dpcheck.proof.kernel.notation import read_number
from dpcheck.proof.kernel.probability.certificate import Stated, Tables
from dpcheck.proof.kernel.work import Rejected, spend
from dpcheck.proof.theorems import TheoremResult, echoed, within_limits
from dpspec.balls import BITS, precision, to_fmpq
from dpspec.terms.parts import free_variables, is_quantity, type_variables
from dpspec.terms.term import as_term
from dpspec.terms.types import NUMBERS, Bool, Type, within

FORMAT = "dpcheck.model"
MAX_POINTS = 100


class Countermodel(Schema):
    statement: Stated
    sizes: dict[str, int]
    values: list[Any]
    """Of the variables, in the order in which the hypotheses and then the claim have them."""


def replay(evidence: Mapping[str, object], target: object = None) -> TheoremResult:
    """No target is needed: the evidence holds its own statement, which the result echoes."""
    found = parse(evidence, Countermodel)
    with within_limits(), precision(BITS):
        tables = Tables(found.statement)
        terms = [*tables.statement.hypotheses, tables.statement.claim]
        name = tables.read("text", found.statement.name)
        result = echoed(name, tables.statement, Verdict.REFUTED, "the model was evaluated exactly")
        domains, free = type_variables(*terms), free_variables(*terms)
        if {*found.sizes} != {*domains} or len(found.values) != len(free):
            raise DamagedEvidence("it does not give exactly the statement's types and variables")
        if not all(1 <= size <= MAX_POINTS for size in found.sizes.values()):
            raise DamagedEvidence(f"a domain may have from 1 to {MAX_POINTS} points")
        if any(map(is_quantity, free)):
            raise Rejected("a model is not free to choose a quantity")
        universe = Universe(found.sizes)
        values = {x: _read(v, x.type, universe) for x, v in zip(free, found.values, strict=True)}
        model = Interpretation(universe, values)
        if not all(map(model.value, terms[:-1])) or model.value(terms[-1]):
            raise Rejected("the model is not a counterexample")
        if model.undefined:
            raise Rejected("an expression is undefined in the model")
        display = Display(free)
        witness = {type_text(Type(name)): _points(found.sizes[name]) for name in domains}
        shown = sorted(free, key=lambda x: x.type not in NUMBERS)
        witness |= {display(x): value_text(values[x], x.type) for x in shown}
    return replace(result, witness=witness, evidence={**evidence})


def _points(size: int) -> str:
    return f"{{{', '.join(map(str, range(size)))}}}"


def written(value: Value, of: Type) -> Any:
    """A value that is made of tables, as JSON."""
    match of.name:
        case "Pair":
            return list(map(written, value, of.args))
        case "List":
            return [written(item, of.args[0]) for item in value]
        case "Dist":
            return [[written(x, of.args[0]), str(p)] for x, p in value]
        case "Fn":
            entries = [[key, written(x, of.args[1])] for key, x in value.entries.items()]
            return {"reads": list(value.reads), "entries": entries}
    return str(value) if of in NUMBERS else value


def _read(data: Any, of: Type, universe: Universe) -> Value:
    spend(1)
    match of.name, data:
        case "Bool", bool():
            return data
        case "Nat" | "Int" | "Real", str() if within(as_term(x := read_number(data)).type, of):
            return x.numerator if x.denominator == 1 else to_fmpq(x)
        case "Pair", [_, _]:
            return tuple(_read(*each, universe) for each in zip(data, of.args, strict=True))
        case "List", list():
            return tuple(_read(item, of.args[0], universe) for item in data)
        case "Dist", list():
            law = [(_read(x, of.args[0], universe), to_fmpq(read_number(p))) for x, p in data]
            if all(p > 0 for _, p in law) and sum(p for _, p in law) == 1:
                return law
        case "Fn", {"reads": list(reads), "entries": list(entries)}:
            if all(type(size) is int and 0 <= size <= REACH for size in reads):
                table = {_key(key): _read(x, of.args[1], universe) for key, x in entries}
                return Table(universe, of, table, reads)
        case name, int() if 0 <= data < universe.sizes.get(name, 0):
            return int(data)
    raise DamagedEvidence(f"a value does not have the type {type_text(of)}")


def _key(data: Any) -> Hashable:
    spend(1)
    if isinstance(data, list | tuple):
        return tuple(map(_key, data))
    if type(data) is int or data == FAR:
        return data  # type: ignore[no-any-return]
    return str(to_fmpq(read_number(data)))


def value_text(value: Value, of: Type) -> str:
    """A predicate is the set on which it holds, and a law lists its outcomes with their chances."""
    match of.name:
        case "Pair" | "List":
            types = of.args * len(value) if of.name == "List" else of.args
            return f"({', '.join(map(value_text, value, types))})"
        case "Dist":
            return f"⟨{', '.join(f'{value_text(x, of.args[0])}: {p}' for x, p in value)}⟩"
        case "Fn":
            keys = sorted(value.entries, key=repr)
            if of.args[1] is Bool:
                return f"{{{', '.join(_key_text(key) for key in keys if value.entries[key])}}}"
            rows = (f"{_key_text(k)} ↦ {value_text(value.entries[k], of.args[1])}" for k in keys)
            return f"[{'; '.join(rows)}]"
    return str(value).lower()


def _key_text(key: Hashable) -> str:
    return f"({', '.join(map(_key_text, key))})" if isinstance(key, tuple) else str(key)
