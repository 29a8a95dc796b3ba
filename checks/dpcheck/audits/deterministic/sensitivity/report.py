"""Turn what the search found into a verdict, a report and evidence."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from dpcheck.audits.deterministic.judge.findings import Severity
from dpcheck.audits.deterministic.judge.record import PairRecord
from dpcheck.audits.deterministic.sensitivity.distance import Distance
from dpcheck.audits.deterministic.sensitivity.evidence import FORMAT, SensitivityEvidence
from dpcheck.audits.deterministic.sensitivity.judge import MoveJudge, Movement, shown
from dpcheck.audits.deterministic.sensitivity.result import SensitivityResult
from dpcheck.core.evidence import stamped
from dpcheck.core.verdict import Verdict
from dpcheck.core.words import enough_digits
from dpcheck.neighbours import Neighbours, encode_data, show_data
from dpspec.exact import exact_text, float_up

_ROUNDING = "That exceeds the claim by no more than a relative 1e-9"
_KEYS = "The output's keys depend on the data. A missing key counted as 0, but showing it leaks."


def undecided(reason: str, claim: Fraction, norm: str) -> SensitivityResult:
    return SensitivityResult(
        verdict=Verdict.UNKNOWN, reason=reason, claim=float_up(claim), norm=norm
    )


def conclude(
    record: PairRecord[Movement], judge: MoveJudge, strict: bool, stopped: str
) -> SensitivityResult:
    name, witness, worst = judge.statistic.name, record.witness, record.worst
    neighbours, doubt = record.neighbours, stopped or record.doubt
    base = replace(undecided(doubt, judge.claim, judge.norm), calls=judge.calls)
    claims = f"{name} claims {_in_norm(exact_text(judge.claim), judge.norm)} ({neighbours.words})"
    if witness is not None and (strict or witness.level > Severity.ROUNDING):
        result = _with_witness(base, witness, judge, neighbours, strict)
        moves = witness.distance.breach or f"it moves by {_amount(witness.distance, judge.claim)}"
        if result.rounding:
            result = replace(
                result, notes=(*result.notes, f"{_ROUNDING}, but strict was asked for.")
            )
        largest = max(witness.score, worst.score if worst else 0)
        return replace(
            result,
            verdict=Verdict.REFUTED,
            reason=f"{claims}, but {moves}",
            trusts=neighbours.trusts,
            largest=largest,
        )
    if doubt:
        return base
    if worst is None:
        assert record.silent is not None
        example = f"on {show_data(record.silent.b)} it gave {shown(record.silent.outputs[1])}"
        return replace(base, reason=f"{name} raised an exception on every input tried; {example}")
    if not judge.measured:
        wanted = "row" if judge.norm == "rows" else "finite number"
        example = f"on {show_data(worst.b)} it gave {shown(worst.outputs[1])}"
        return replace(base, reason=f"{name} never returned a {wanted} to compare; {example}")
    notes = [*_pair_lines(witness or worst, neighbours)] if worst.score else []
    if witness is not None:
        notes.append(f"{_ROUNDING}; --strict refutes it.")
    notes.append(record.tried)
    if record.silent is not None:
        notes.append(f"On {show_data(record.silent.b)} it gave {shown(record.silent.outputs[1])}.")
    vacuous = not (judge.varied or record.replayed) and judge.claim > 0
    if vacuous:
        notes.append(f"Every input gave {shown(worst.outputs[0])}, so the check is vacuous.")
    if judge.keys_differ:
        notes.append(_KEYS)
    return replace(
        base,
        verdict=Verdict.TESTED,
        vacuous=vacuous,
        trusts=_trusts(judge),
        rounding=witness is not None,
        reason=f"{claims}; the largest move seen is {_amount(worst.distance, judge.claim)}",
        notes=tuple(notes),
        largest=worst.score,
    )


def _trusts(judge: MoveJudge) -> list[str]:
    trusts = [f"{judge.statistic.name} is deterministic; only some pairs were run twice."]
    if judge.keys_differ:
        trusts.append("The keys are released from a public list, or behind a threshold.")
    if judge.orders_differ:
        trusts.append("The order of the keys, which depends on the data, is not released.")
    return trusts


def _with_witness(
    base: SensitivityResult, move: Movement, judge: MoveJudge, neighbours: Neighbours, strict: bool
) -> SensitivityResult:
    pair = {"a": move.a, "b": move.b}
    outputs = [shown(output) for output in move.outputs]
    distance = _amount(move.distance, judge.claim, least=17)
    shows = {"outputs": outputs, "distance": distance}
    saved = {side: encode_data(data) for side, data in pair.items()}
    listed = {side: encode_data(x.tolist()) for side, x in pair.items() if type(x) is np.ndarray}
    evidence = SensitivityEvidence(
        claim=exact_text(judge.claim),
        norm=judge.norm,
        strict=strict,
        neighbours=neighbours.to_json(),
        **saved,
        **shows,
    )
    return replace(
        base,
        witness=saved | listed | shows,
        rounding=move.level is Severity.ROUNDING,
        notes=(
            *_pair_lines(move, neighbours),
            *filter(None, [neighbours.caveat(move.a, move.b)]),
        ),
        evidence=stamped(FORMAT, evidence.to_json()),
    )


def _pair_lines(move: Movement, neighbours: Neighbours) -> list[str]:
    sides = zip("AB", (move.a, move.b), move.outputs, strict=True)
    lines = [f"{side} = {show_data(data)} gives {shown(output)}" for side, data, output in sides]
    return [*lines, *filter(None, [neighbours.difference(move.a, move.b)])]


def _in_norm(amount: str, norm: str) -> str:
    return f"stability {amount}" if norm == "rows" else f"{norm} sensitivity {amount}"


def _amount(distance: Distance, claim: Fraction, least: int = 6) -> str:
    """The distance, to as many digits as it takes to tell it from the claim."""
    if distance.breach:
        return "inf"

    def write(digits: int) -> str:
        value = distance.digits(max(digits, least))
        return format(value, "f" if -7 < value.adjusted() < 16 else "e").replace("e+", "e")

    return enough_digits(write, (least, 12, 17, 20, 40), claim, distance.exceeds(claim))
