"""Check statements step by step, and compute their verdicts."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

from dpcheck.core.errors import InputError
from dpcheck.core.evidence import Json, write_evidence
from dpcheck.core.files import AnyPath
from dpcheck.core.progress import progress
from dpcheck.core.result import Result
from dpcheck.core.settings import Shared, restoring_path
from dpcheck.core.verdict import Verdict, tally_words, weakest
from dpcheck.proof.verifier import report
from dpcheck.proof.verifier.checker import certificate, check_statement
from dpcheck.proof.verifier.examining import errands
from dpcheck.proof.verifier.memos import run_ahead
from dpcheck.proof.verifier.results import StatementResult
from dpcheck.proof.verifier.selection import Selector, select
from dpspec.statements.statement import Statement

__all__ = ["Verification", "check_statements", "verify"]

_MOST_IN_DETAIL = 3


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """The verdict is the weakest of the statements'. `result[id]` gives one of them."""

    statements: tuple[StatementResult, ...] = field(repr=False)

    def __getitem__(self, statement_id: str) -> StatementResult:
        return {statement.id: statement for statement in self.statements}[statement_id]

    def proof(self, statement_id: str | None = None) -> Json:
        """The certificate that `replay` checks: of that statement, or of the only one."""
        if statement_id is None and len(self.statements) != 1:
            raise InputError(
                f"a proof is of one statement, and {len(self.statements)} were checked"
            )
        return certificate((self[statement_id] if statement_id else self.statements[0]).statement)

    def save_proof(self, path: AnyPath, statement_id: str | None = None) -> None:
        write_evidence(path, self.proof(statement_id))

    def __str__(self) -> str:
        """What is trusted comes early, since it is long and the findings matter more."""
        if len(self.statements) <= _MOST_IN_DETAIL:
            return "\n\n\n".join(map(report.in_detail, self.statements))
        return f"{report.overview(self.statements, self.trusts)}\n\n{self._report()}"


def verify(*statements: Selector | Iterable[Selector]) -> Verification:
    """Check statements, given by id, as files that define them, or as themselves.

    With no argument, check all that ship with dpcheck. A prefix such as "ns" names a whole paper.

    >>> from sympy import exp
    >>> x = reals("x")
    >>> verify(Statement("my.tangent", "A tangent", claim=exp(x) >= 1 + x)).verdict == "proved"
    True
    """
    flat = [
        choice
        for each in statements
        for choice in (each if isinstance(each, Iterable) and not isinstance(each, str) else [each])
    ]
    with restoring_path():
        results = check_statements(*select(flat))
    standings = [result.standing for result in results]
    reason = tally_words(result.verdict for result in results)
    if findings := [finding for result in results for finding in result.findings]:
        found = sum(finding.found for finding in findings)
        reason += f"; {found} of {len(findings)} known errors in the printed text found"
    verdict = Verdict.REFUTED if Verdict.REFUTED in standings else weakest(standings)
    return Verification(
        verdict=verdict,
        reason=reason,
        trusts=list(dict.fromkeys(each for result in results for each in result.trusts)),
        vacuous=verdict is Verdict.UNKNOWN and any(result.vacuous for result in results),
        evidence=_first_witness(results),
        statements=tuple(results),
    )


def check_statements(*chosen: Statement) -> list[StatementResult]:
    """On every core. Each result is remembered."""
    with progress("verifying") as advance, _seldom_collecting():
        lemmas, proofs = errands(chosen)
        for done, _ in enumerate(chain(run_ahead(lemmas), run_ahead(proofs))):
            advance(done / (len(lemmas) + len(proofs)))
        results = []
        for statement in chosen:
            results.append(check_statement(statement))
            advance(len(results) / len(chosen))
    return results


@Shared
@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Checking makes many small objects and few cycles, so most collections would find nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000, 100, 100)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _first_witness(results: list[StatementResult]) -> Json | None:
    """Against a claim, or else against a step, a printed form, or a claim that goes too far."""
    checks = [result.counterexample for result in results]
    checks += [step.failure for result in results for step in result.steps]
    checks += [finding.check for result in results for finding in result.findings]
    checks += [each.counterexample for result in results for each in result.too_far]
    return next((check.evidence for check in checks if check and check.evidence), None)
