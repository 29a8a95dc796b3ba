"""The entry points: search for neighbours that move a statistic too far, or replay a pair."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from dpcheck.audits.deterministic.search import search_pairs
from dpcheck.audits.deterministic.sensitivity.distance import NORMS
from dpcheck.audits.deterministic.sensitivity.evidence import SensitivityEvidence
from dpcheck.audits.deterministic.sensitivity.judge import MoveJudge, Raised, shown
from dpcheck.audits.deterministic.sensitivity.report import conclude, undecided
from dpcheck.audits.deterministic.sensitivity.result import SensitivityResult
from dpcheck.audits.frame import Options, Stop, demand, read_options, rerun, run
from dpcheck.core.errors import InputError
from dpcheck.core.parameters import number
from dpcheck.core.schemas import from_evidence, parse
from dpcheck.neighbours import Neighbours, Pair, as_neighbours
from dpcheck.neighbours.encoding import has_stand_ins
from dpcheck.targets.guard import Guarded
from dpcheck.targets.loading import Target
from dpspec.exact import Number


def check_sensitivity(
    statistic: Target,
    neighbours: Neighbours,
    *,
    claim: Number,
    norm: str = "l1",
    strict: bool = False,
    seed: int | None = None,
    seconds: Number | None = None,
) -> SensitivityResult:
    """Look for neighbours on which `statistic(data)` differs by more than `claim`.

    `norm` is "l1", "l2", "linf", or "rows" for the stability of a transformation. A claim that is
    exceeded by a relative 1e-9 or less passes with `rounding` set, unless `strict`. The search
    tries a fixed number of pairs, but stops after `seconds`, 30 by default.

    >>> check_sensitivity(sum, Replace(bounds=(-1, 1), size=1), claim=1).largest
    2.0
    """
    relation, bound = as_neighbours(neighbours), read_claim(claim, norm)
    options = read_options(seconds=seconds, seed=seed, strict=strict, seed_bits=32)
    check = SensitivityCheck(relation, bound, norm, options)
    return replace(run(check.work, statistic, check.unknown, options.seconds), seed=options.seed)


def assert_sensitivity(
    statistic: Target,
    neighbours: Neighbours,
    *,
    claim: Number,
    norm: str = "l1",
    strict: bool = False,
    seed: int | None = 0,
    seconds: Number | None = None,
) -> SensitivityResult:
    """`check_sensitivity` for a test: raise AssertionError with the report unless it passes.

    The seed is fixed, so that the test gives the same answer on every run.

    >>> assert_sensitivity(len, AddRemove(rows=[0, 1], size=3), claim=1).largest
    1.0
    """
    __tracebackhide__ = True
    result = check_sensitivity(
        statistic, neighbours, claim=claim, norm=norm, strict=strict, seed=seed, seconds=seconds
    )
    return demand(result)


def replay(evidence: Mapping[str, object], target: Target | None) -> SensitivityResult:
    """`refuted` if the pair still moves the statistic too far, and `tested` if it does not."""
    saved: SensitivityEvidence = parse(evidence, SensitivityEvidence)
    neighbours, pair = saved.pair()
    with from_evidence():
        claim = read_claim(saved.claim, saved.norm)
    check = SensitivityCheck(neighbours, claim, saved.norm, Options(strict=saved.strict), pair)
    if has_stand_ins([saved.a, saved.b]):
        check = replace(check, real_outputs=saved.outputs if type(saved.outputs) is list else ())
    return rerun(check.work, target, check.unknown, "a statistic")


def read_claim(claim: Number, norm: object) -> Fraction:
    if not isinstance(norm, str) or norm not in NORMS:
        raise InputError(f"norm must be l1, l2, linf or rows, not {str(norm)[:40]!r}")
    return number("claim", claim, at_least=0)


@dataclass(frozen=True)
class SensitivityCheck:
    neighbours: Neighbours
    claim: Fraction
    norm: str
    options: Options
    only: Pair | None = None
    """A saved pair, to be judged in place of a search."""
    real_outputs: Sequence[object] | None = None
    """What the real rows gave, if that pair holds stand-ins. No other exception counts."""

    def unknown(self, reason: str) -> SensitivityResult:
        return undecided(reason, self.claim, self.norm)

    def work(self, statistic: Guarded, stop: Stop) -> SensitivityResult:
        judge = MoveJudge(statistic, self.claim, self.norm)
        record = search_pairs(judge, statistic, self.neighbours, self.options, stop, only=self.only)
        if record.witness and self.real_outputs is not None:
            raised = (shown(x) for x in record.witness.outputs if isinstance(x, Raised))
            if any(error not in self.real_outputs for error in raised):
                return self.unknown(
                    "it raised on one input, perhaps as saved rows lose their class; "
                    "run the check again"
                )
        return conclude(record, judge, self.options.strict, stop.reason)
