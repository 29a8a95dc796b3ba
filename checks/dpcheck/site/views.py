"""What the templates show of a result, where that takes more than reading an attribute."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterator, Mapping

from sympy import Rel

from dpcheck.core.verdict import Verdict
from dpcheck.core.verdict import tally as tally_of
from dpcheck.core.words import cut
from dpcheck.proof.kernel.expr import Expr
from dpcheck.proof.kernel.printer import Printer
from dpcheck.proof.search.outline import outline as outline_of
from dpcheck.proof.styles import Unicode, symbol_text
from dpcheck.proof.verifier.checker import check_statement
from dpcheck.proof.verifier.formulas import plain
from dpcheck.proof.verifier.results import Check, StatementResult, StepResult
from dpcheck.site.charts import number
from dpcheck.site.contents import Chapter, Contents, Entry, step_anchor
from dpcheck.site.floats import value
from dpcheck.site.graph import Graph, Node, in_a_column, lay_out
from dpspec.exact import exact
from dpspec.statements.reasons import Lemma, lemmas_in
from dpspec.statements.statement import CONCLUSION, WELL_POSED
from dpspec.statements.steps import Case, Cite
from dpspec.statements.use import Use
from dpspec.terms.bridge import proposition
from dpspec.terms.symbols import expression, quantities_in, range_of

_MOST_NODES = 120
"""A larger graph would be no help, and its lists of links say the same."""
_FEWEST_STEPS = 6


def domain(check: Check) -> list[Rel]:
    """Without what goes without saying, such as that a probability lies from 0 to 1."""
    ranges = map(range_of, quantities_in(*check.domain))
    tacit = {bound for pair in ranges if [x.rhs for x in pair] == [0, 1] for bound in pair}
    return [each for each in check.domain if each not in tacit and not _says_nothing(each)]


def _says_nothing(relation: Rel) -> bool:
    """Whether it holds because its two sides are the same."""
    p = proposition(relation)
    op, sides = (relation.rel_op, relation.args) if p is None else (p.op, p.args)
    return op in ("==", "<=", ">=") and sides[0] == sides[1]


def side_checks(step: StepResult, role: str) -> list[Check]:
    """Each once, by its worst outcome."""
    checks = [check for check in step.checks if check.role == role]
    checks = [x for x in checks if x.verdict is not Verdict.PROVED or not _says_nothing(x.goal)]
    worst_last = sorted(checks, key=lambda check: check.verdict is not Verdict.PROVED)
    return list({check.goal: check for check in (*checks, *worst_last)}.values())


def lemmas(step: StepResult) -> list[Lemma]:
    return lemmas_in(step.step.by) if step.step else []


class _Brief(Unicode):
    """For outlines, whose numbers may be very long."""

    signs = Unicode.signs | {"neg": "−"}

    def number(self, expr: Expr) -> tuple[str, int]:
        digits, binding = Printer.written(self, expr)
        digits = re.sub(r"(?<![\w.])\d{13,300}\b", lambda x: f"({number(float(x[0]), 6)})", digits)
        return re.sub(r"(\.0*\d{8})\d{4,}", r"\1…", digits).replace("-", "−"), binding


def outline(check: Check) -> Iterator[tuple[int, str]]:
    """The lines of the proof, each with its depth. A sum or a mean keeps its name in the file."""
    spelled = {name: plain(atom) for name, atom in check.names.items()}
    style = _Brief({name: text for name, text in spelled.items() if "{" not in text})
    for line in outline_of(check.evidence, style) if check.evidence else ():
        text = line.lstrip(" -") if re.match(r" *- ", line) else line.lstrip()
        yield min((len(line) - len(text)) // 2, 6), text


def witness(values: Mapping[str, str]) -> list[tuple[str, str]]:
    return [
        (symbol_text(name) if name.isidentifier() else name, cut(text, 400))
        for name, text in values.items()
    ]


def in_numbers(relation: Rel) -> str:
    """Both sides of a relation that has no unknown, if either needs working out."""
    if relation.free_symbols or quantities_in(relation):
        return ""
    sides = [float(value(side, {})) for side in relation.args]
    if all(side.is_Rational for side in relation.args) or not all(map(math.isfinite, sides)):
        return ""
    return " against ".join(number(side, 7) for side in sides)


def edge(bracket: tuple[str, str]) -> str:
    """Where a parameter's range ends, from two exact numbers on either side of it."""
    low, high = (float(value(expression(exact(end)), {})) for end in bracket)
    close = math.isclose(low, high, rel_tol=1e-10)
    return f"≈ {number(low, 9)}" if close else f"between {bracket[0]} and {bracket[1]}"


def wrapped(text: str, width: int, lines: int) -> list[str]:
    pieces = textwrap.wrap(text, width)
    if len(pieces) > lines:
        pieces[lines - 1] = pieces[lines - 1][: width - 1] + "…"
    return pieces[:lines]


def changed_steps(form: StatementResult, other: StatementResult) -> list[StepResult]:
    """Of the printed or the repaired form: the steps that the other lacks, changes or mends."""
    faulty = {finding.erratum.step for finding in (*form.findings, *other.findings)}
    shared = {(step.label, type(step.step), step.facts) for step in other.steps}
    return [
        step
        for step in form.steps
        if step.step
        and (step.label in faulty or (step.label, type(step.step), step.facts) not in shared)
    ]


def citations(result: StatementResult) -> int:
    """How many cited steps there are in its proof, and in those of all that it uses."""
    behind = [result]
    for each in behind:
        behind += [x for x in each.uses if all(x.statement is not y.statement for y in behind)]
    return sum(step.cited for each in behind for step in each.steps)


def step_citations(step: StepResult) -> int:
    """The same, of the statement that a step uses."""
    return citations(check_statement(step.step.statement)) if isinstance(step.step, Use) else 0


def trusts(contents: Contents, entry: Entry) -> list[tuple[str, list[tuple[Entry, StepResult]]]]:
    """Each of the verdict's `trusts`, with the steps that it comes from."""
    steps = [(each, step) for each in contents.behind(entry) for step in each.result.steps]

    def gives(step: StepResult, trust: str) -> bool:
        quoted = isinstance(step.step, Cite) and step.cited and step.step.source == trust
        return quoted or trust.startswith(f"{step.id} ")

    return [(x, [pair for pair in steps if gives(pair[1], x)]) for x in entry.result.trusts]


def tally(contents: Contents) -> list[tuple[str, int]]:
    """Of the statements' verdicts. Those that are proved from citations are counted apart."""
    entries = contents.entries.values()
    given = [x for x in entries if x.result.verdict is Verdict.PROVED and citations(x.result)]
    counts: list[tuple[str, int]] = [*tally_of(x.result.verdict for x in entries if x not in given)]
    return [*counts, ("proved given cited steps", len(given))] if given else counts


def statement_graphs(contents: Contents, part: Chapter) -> tuple[Graph, Graph] | None:
    """A paper's statements, with those of other papers that they use: wide, and for a phone."""
    shown = dict.fromkeys([*part.entries, *(x for e in part.entries for x in contents.uses(e))])
    if len(shown) > _MOST_NODES:
        return None
    nodes = {entry: _node(entry, foreign=entry not in part.entries) for entry in shown}
    needs = {nodes[e]: [nodes[x] for x in contents.uses(e) if x in nodes] for e in shown}
    return lay_out(needs, box=(160, 92), per_row=5), in_a_column(needs, box=(246, 76))


def _node(entry: Entry, foreign: bool) -> Node:
    result = entry.result
    proved = sum(step.verdict is Verdict.PROVED for step in result.steps)
    return Node(
        entry.name or result.id,
        entry.address,
        result.verdict,
        entry.title,
        detail=f"{proved}/{len(result.steps)}" if result.verdict is Verdict.TESTED else "",
        foreign=foreign,
        main=entry.statement.main,
        citations=citations(entry.result),
    )


def step_graphs(result: StatementResult) -> tuple[Graph, Graph] | None:
    steps = [step for step in result.steps if step.label != WELL_POSED]
    if not _FEWEST_STEPS <= len(steps) <= _MOST_NODES:
        return None
    nodes = {
        s.label: Node(s.label, f"#{step_anchor(s.label)}", s.verdict, citations=step_citations(s))
        for s in steps
    }
    needs = {nodes[step.label]: [nodes[label] for label in step.by] for step in steps}
    for case in (step for step in steps if isinstance(step.step, Case)):
        needs[nodes[case.case or CONCLUSION]].append(nodes[case.label])
    return lay_out(needs, box=(160, 42), per_row=4), in_a_column(needs, box=(246, 42))
