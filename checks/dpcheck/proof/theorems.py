"""Judge the certificate of a statement, with the kernel alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from dpcheck.core.errors import DamagedEvidence
from dpcheck.core.result import Result
from dpcheck.core.schemas import Schema, parse
from dpcheck.core.verdict import Verdict
from dpcheck.core.words import counted
from dpcheck.proof.display import Display, definitions_in
from dpcheck.proof.kernel.probability.certificate import Certified, Tables, replayed
from dpcheck.proof.kernel.probability.normal import conjuncts, normal
from dpcheck.proof.kernel.probability.rules import Judgement
from dpcheck.proof.kernel.work import OutOfSteps, budget
from dpspec.terms.notation import ForAll
from dpspec.terms.parts import free_variables, is_quantity, type_variables, types_in
from dpspec.terms.term import Term

FORMAT = "dpcheck.statement"
FINITE_SUPPORT = "laws with finite support"
MAX_STEPS, MAX_SECONDS = 4_000_000, 60
_CONVENTION = (
    "Here 1/0 and ln 0 are 0. Unlike `verify`, a replay does not check that none is met, nor that "
    "the hypotheses can be."
)


class Theorems(Schema):
    """The last theorem is the statement. The others are all that it uses."""

    theorems: list[Certified]


@dataclass(frozen=True, kw_only=True)
class TheoremResult(Result):
    id: str
    scope: str | None
    quantities: tuple[str, ...]
    variables: tuple[str, ...]
    hypotheses: tuple[str, ...]
    claim: tuple[str, ...]
    definitions: tuple[str, ...]
    witness: Mapping[str, str] | None = field(default=None, hash=False)

    def _report(self) -> str:
        parts = {
            "given": self.quantities,
            "for all": self.variables,
            "assume": self.hypotheses,
            "claim": self.claim,
            "where": self.definitions,
            "false at": [f"{name} = {value}" for name, value in (self.witness or {}).items()],
        }
        lines = [f"{word:9}{line}" for word, every in parts.items() for line in every]
        scope = f", for {self.scope}" if self.scope else ""
        return "\n  ".join([f"{self.verdict}: {self.id}{scope}", *lines, self.reason, *self.notes])


def scope_of(statement: Judgement) -> str | None:
    """The limit that the calculus itself puts on what a statement says."""
    types = types_in(statement.claim, *statement.hypotheses)
    return FINITE_SUPPORT if any(of.name == "Dist" for of in types) else None


def echoed(
    name: str, statement: Judgement, verdict: Verdict, reason: str, cited: Iterable[Term] = ()
) -> TheoremResult:
    """The statement as the kernel read it."""
    terms, claim = [*statement.hypotheses, statement.claim], statement.claim
    display = _display(terms)
    return TheoremResult(
        verdict=verdict,
        reason=reason,
        id=name,
        scope=scope_of(statement),
        quantities=tuple(display.declarations(quantities=True)),
        variables=tuple(display.declarations()),
        hypotheses=tuple(map(display, statement.hypotheses)),
        claim=tuple(map(display, claim.args if claim.op == "and" else [claim])),
        definitions=tuple(definitions_in([*terms, *cited])),
    )


def _display(terms: list[Term]) -> Display:
    return Display({x for term in terms for x in term.free}, typed=True)


def _conclusions(p: Term) -> Iterator[Term]:
    yield p
    yield from _conclusions(p.args[1]) if p.op == "implies" else ()


def _closed(p: Term) -> str:
    """A later theorem may use a citation at any values of its variables."""
    general = ForAll(*(x for x in free_variables(p) if not is_quantity(x)), p)
    return _display([general])(general)


def _varied(theorem: Certified, tables: Tables) -> Iterator[Term]:
    """The variables for which its steps put in other values."""
    for rule, *args in theorem.steps:
        if rule == "instantiate":
            yield from (x for x, value in tables.read("values", args[2]).items() if x is not value)
        elif rule in ("generalize", "extend", "monotone"):
            yield tables.read("term", args[0])
        elif rule == "induct":
            yield from (tables.read("term", args[1]), *tables.read("terms", args[2]))


def _varied_sets(theorem: Certified, tables: Tables) -> Iterator[str]:
    """The same, for the variables of types."""
    for rule, *args in theorem.steps:
        if rule == "instantiate":
            given = tables.read("typing", args[1])
            yield from (name for name, of in given.items() if of.name != name)


@contextmanager
def within_limits() -> Iterator[None]:
    """Whatever goes wrong in here is the fault of the evidence."""
    try:
        with budget(MAX_STEPS, MAX_SECONDS):
            yield
    except (OutOfSteps, RecursionError):
        raise DamagedEvidence("checking it takes more work than is allowed") from None
    except (ValueError, TypeError, ArithmeticError) as error:
        raise DamagedEvidence(str(error)) from None


def replay(evidence: Mapping[str, object], target: object = None) -> TheoremResult:
    """No target is needed: the evidence holds its own statement, which the result echoes."""
    theorems = parse(evidence, Theorems).theorems
    if not theorems:
        raise DamagedEvidence("it holds no theorem")
    proved: list[Judgement] = []
    cited: dict[Term, str] = {}
    varied, sets, citing = set[str](), set[str](), list[bool]()
    with within_limits():
        for theorem in theorems:
            if not all(0 <= place < len(proved) for place in theorem.uses):
                raise DamagedEvidence("a theorem uses one that does not come before it")
            tables = Tables(theorem)
            proved.append(replayed(theorem, tables, [proved[place] for place in theorem.uses]))
            cited |= {tables.read("term", p): tables.read("text", by) for by, p in theorem.cited}
            varied |= {str(x.label) for x in _varied(theorem, tables)}
            if borrows := any(citing[place] for place in theorem.uses):
                sets.update(_varied_sets(theorem, tables))
            citing.append(borrows or bool(theorem.cited))
        quoted = {part for p in cited for q in _conclusions(p) for part in conjuncts(normal(q))}
        only_cited = cited and quoted.issuperset(conjuncts(normal(proved[-1].claim)))
        steps = counted(sum(len(theorem.steps) for theorem in theorems), "step")
        reason = f"the kernel checked {steps} in {counted(len(theorems), 'theorem')}"
        verdict = Verdict.CITED if only_cited else Verdict.PROVED
        result = echoed(tables.read("text", theorems[-1].name), proved[-1], verdict, reason, cited)
        trusts = [f"{source}, as: {_closed(p)}" for p, source in cited.items()]
        fixed = {str(x.label) for p in cited for x in p.free if is_quantity(x)}
        sets &= {*type_variables(*cited)}
        if moved := ", ".join(sorted(fixed & varied | sets)):
            trusts.append(f"what is cited of {moved} holds of what the proof puts in for it")
    return replace(result, trusts=trusts, notes=(_CONVENTION,), evidence={**evidence})
