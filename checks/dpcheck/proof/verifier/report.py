"""The reports of `dpcheck verify`: a table with the errors found, or a proof step by step."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from dpcheck.core.verdict import Verdict, tally_words
from dpcheck.core.words import counted
from dpcheck.proof.styles import symbol_text
from dpcheck.proof.verifier.formulas import plain
from dpcheck.proof.verifier.results import FAILED, Check, ErratumResult, StatementResult, StepResult
from dpspec.statements.steps import Case, Line
from dpspec.terms.symbols import quantities_in

WIDTH = 100
_TOO_FAR = "Claims that go too far"
_KEY = "proved: by the kernel. tested: some step is checked only on finite models or a grid."


def overview(results: Sequence[StatementResult], trusts: Sequence[str]) -> str:
    rows = [("statement", "verdict", "scope", "as printed", "steps", "title")]
    for result in results:
        steps = tally_words(step.verdict for step in result.steps)
        title = result.statement.title
        rows.append(
            (result.id, result.verdict, result.scope or "-", result.as_printed or "-", steps, title)
        )
    widths = [max(len(row[column]) for row in rows) for column in range(5)]
    lines = ["  ".join([*map(str.ljust, row, widths), row[5]]) for row in rows]
    lines += ["", _KEY]
    lines += _section("Taken on trust", [_trusted(trusts)] if trusts else [])
    lines += _section("Errors in the printed text", [x for r in results for x in _findings(r)])
    lines += _section(_TOO_FAR, [x for result in results for x in _too_far(result)])
    lines += _section("What does not stand", [x for r in results for x in _failures(r)])
    return "\n".join(lines)


def in_detail(result: StatementResult) -> str:
    lines = heading(result)
    for step in _cases_first(result.steps):
        lines += ["", *step_lines(step)]
    if result.printed:
        lines += _section(f"As printed: {result.printed.verdict}", list(_findings(result)))
    return "\n".join(lines + _section(_TOO_FAR, list(_too_far(result))))


def heading(result: StatementResult) -> list[str]:
    statement = result.statement
    scope = f", for {result.scope}" if result.scope else ""
    lines = [f"{result.id}: {statement.title}", f"{result.verdict}: {_summary(result)}{scope}"]
    if result.printed:
        lines.append(f"  as printed: {result.printed.verdict}; this is the repaired form")
    lines += [*_trusted(result.trusts), ""]
    lines += _wrapped(statement.setting, 0)
    if statement.let:
        names = (f"{plain(name)} = {plain(value)}" for name, value in statement.let.items())
        lines += _wrapped(";  ".join(names), 8, "let")
    lines += _wrapped(";  ".join(map(plain, statement.hypotheses)), 8, "assume")
    lines += [line for goal in statement.claim for line in _wrapped(plain(goal), 8, "claim")]
    return lines + (_witness(result.counterexample, 8) if result.counterexample else [])


def step_lines(step: StepResult) -> list[str]:
    indent = 15 if step.case else 11
    is_case = isinstance(step.step, Case)
    kind = (step.step or step).kind
    kind += f" {plain(step.step.when)}" if isinstance(step.step, Case) else ""
    rests = f", by {', '.join(step.by)}" if step.by else ""
    lines = _wrapped(f"{step.label} ({kind}{rests})", indent, f"  {step.verdict}")
    lines += _wrapped(step.text, indent)
    for fact in () if is_case else step.facts:
        lines += _wrapped(plain(fact), indent + 2)
    domain = [*(step.step.domain if step.step else ())]
    if isinstance(step.step, Line):
        domain += [each for check in step.checks if check.role == "claim" for each in check.domain]
    if domain:
        lines += _wrapped(f"wherever {', '.join(map(plain, dict.fromkeys(domain)))}", indent + 2)
    if step.verdict is Verdict.PROVED and step.kind == "inequality":
        return lines
    conditions = [check for check in step.checks if check.role == "condition"]
    met = conditions and all(check.verdict is Verdict.PROVED for check in conditions)
    count = f"{counted(len(conditions), 'condition')} proved; " if met else ""
    lines += _wrapped(f"[{count}{step.reason}]", indent)
    return lines + (_witness(step.failure, indent) if step.failure else [])


def finding_lines(statement_id: str, finding: ErratumResult) -> list[str]:
    erratum = finding.erratum
    state = finding.verdict if finding.found else f"NO LONGER FOUND ({finding.verdict})"
    lines = [f"{statement_id}, {erratum.step}  {state}", *_wrapped(erratum.problem, 2)]
    if check := finding.check:
        lines += _wrapped(plain(check.goal), 12, "  fails")
        if erratum.step == "claim":
            lines += _wrapped(check.reason, 12, "  where")
        lines += _witness(check, 12)
        if check.boundary and erratum.boundary is not None:
            lines += _wrapped(
                f"{plain(erratum.boundary)} = {_digits(check.boundary)}", 12, "  edge"
            )
    return lines + _wrapped(erratum.repair, 12, "  repair")


def _cases_first(steps: Sequence[StepResult], case: str | None = None) -> Iterator[StepResult]:
    for step in steps:
        if step.case == case:
            yield step
            yield from _cases_first(steps, step.label)


def _summary(result: StatementResult) -> str:
    if result.counterexample:
        return result.counterexample.reason
    weak = [step.label for step in result.steps if step.verdict is result.verdict]
    weak += [step.label for step in result.steps if step.verdict is Verdict.REFUTED]
    if result.verdict in (Verdict.PROVED, Verdict.CITED):
        return "every step holds"
    if result.verdict is Verdict.TESTED:
        return f"no step fails, and {len(weak)} of {len(result.steps)} rest on tests"
    return f"see {', '.join(weak)}"


def _trusted(trusts: Sequence[str]) -> list[str]:
    return [f"  trusts: {each}" for each in trusts]


def _findings(result: StatementResult) -> Iterator[list[str]]:
    return (finding_lines(result.id, finding) for finding in result.findings)


def _too_far(result: StatementResult) -> Iterator[list[str]]:
    for each in result.too_far:
        check = each.counterexample
        lines = [f"{each.id}  {'refuted' if check else 'NO LONGER REFUTED'}"]
        yield [*lines, *_wrapped(each.statement.title, 2), *(_refutation(check) if check else [])]


def _refutation(check: Check) -> list[str]:
    lines = _wrapped(plain(check.goal), 12, "  fails")
    return [*lines, *_wrapped(check.reason, 12, "  where"), *_witness(check, 12)]


def _failures(result: StatementResult) -> Iterator[list[str]]:
    if check := result.counterexample:
        yield [f"{result.id}  refuted", *_refutation(check)]
    for step in result.steps:
        if step.verdict in (*FAILED, Verdict.UNKNOWN) and not step.reason.startswith("rests on"):
            yield [result.id, *step_lines(step)]
    for step in result.printed.steps if result.printed else ():
        if any(check.disagreement for check in step.checks):
            yield [f"{result.id}, as printed", *step_lines(step)]


def _witness(check: Check, indent: int) -> list[str]:
    if not check.witness:
        return []
    idle = set() if quantities_in(check.goal) else set(map(plain, check.names.values()))
    values = (
        f"{symbol_text(name) if name.isidentifier() else name} = {textwrap.shorten(value, 400)}"
        for name, value in check.witness.items()
        if name not in idle
    )
    return _wrapped(", ".join(values), indent, "  at" if indent == 12 else f"{'at':>{indent - 1}}")


def _digits(bracket: tuple[str, str]) -> str:
    low, high = bracket
    shared = next(low[:end] for end in range(len(low), -1, -1) if high.startswith(low[:end]))
    if low == high:
        return low
    return f"{shared}…" if len(shared) > 8 and "e" not in low else f"between {low} and {high}"


def _section(title: str, blocks: Sequence[list[str]]) -> list[str]:
    if not blocks:
        return []
    return ["", title, "-" * len(title), *(line for block in blocks for line in (*block, ""))][:-1]


def _wrapped(text: str, indent: int, label: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent=label.ljust(indent),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
