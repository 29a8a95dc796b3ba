"""The questions to a calibrator, and what is kept of its answers."""

from __future__ import annotations

from functools import cached_property

from dpcheck.audits.asking import Refusal
from dpcheck.audits.calibrators import test_cases
from dpcheck.audits.calibrators.judge import Calibration, Calibrator, NoiseQuestion
from dpcheck.audits.calibrators.result import CalibratorResult, refutation
from dpcheck.audits.calibrators.summary import summary
from dpcheck.audits.questioning import PLAIN, QuestionLoop

_Plan = list[list[NoiseQuestion]]


class CalibratorLoop(QuestionLoop[NoiseQuestion, Calibration, CalibratorResult]):
    worst: Calibration | None = None

    @cached_property
    def _calibrator(self) -> Calibrator:
        return Calibrator(self.code)

    def ladders(self) -> tuple[_Plan, _Plan]:
        everyday, further = (
            [ladder for ladder in plan if self._calibrator.takes(ladder[0])]
            for plan in (test_cases.everyday(), test_cases.further(self.options.seed))
        )
        return everyday, further

    def ask(self, question: NoiseQuestion) -> Calibration | Refusal[NoiseQuestion]:
        return self._calibrator.ask(question)

    def judge(self, answer: Calibration, below: list[Calibration]) -> None:
        if answer.fault and (self.worst is None or answer.gravity > self.worst.gravity):
            self.worst = answer

    def settled(self) -> bool:
        return self.worst is not None and self.worst.gravity >= PLAIN

    def everyday_doubt(self) -> str:
        """Libraries also decline with a ValueError, as for an ε of 1 or more."""
        for refusal in self.refusals:
            if not (refusal.unsupported or issubclass(refusal.kind, ValueError)):
                return f"{self.code.name}({refusal.question}) raised {refusal.error}"
        return super().everyday_doubt()

    def refutation(self) -> CalibratorResult | None:
        if self.worst and self.worst.refutes(self.options.strict):
            return refutation(self.code.name, self.worst, self.calls)
        return None

    def summary(self, doubt: str) -> CalibratorResult:
        return summary(self, self.worst, doubt)
