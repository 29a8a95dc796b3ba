"""Looking through the models that Hypothesis draws for one in which a claim is false."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from dpcheck.adapters.hypothesis import Drawing, find_example, of_draws
from dpcheck.core.evidence import Json, stamped
from dpcheck.proof.derivation.writing import TableWriter
from dpcheck.proof.finite.evaluator import Interpretation
from dpcheck.proof.finite.judge import FORMAT, Countermodel, written
from dpcheck.proof.finite.search.drawing import drawn, meets
from dpcheck.proof.kernel.expr import TooLarge
from dpcheck.proof.kernel.points import Undecided
from dpcheck.proof.kernel.probability.rules import Judgement
from dpcheck.proof.kernel.work import OutOfSteps, budget
from dpspec.balls import BITS, precision
from dpspec.terms.parts import free_variables
from dpspec.terms.term import Term

EXAMPLES = 300
_STEPS_EACH, _STEPS_ON_AVERAGE = 60_000, 10_000
"""For one model. Once the average is used up, no more are evaluated."""
_STEPS_TO_SHRINK = 600_000
_MOST_IN_VAIN = 100
"""After so many models that miss a hypothesis, and none that meets them all, the search ends."""


class _Hopeless(BaseException):
    """Hypothesis would try to shrink an Exception."""


@dataclass
class Survey:
    false_in: Interpretation | None = None
    true_in: list[Interpretation] = field(default_factory=list)
    unmet: Counter[Term] = field(default_factory=Counter)
    """How often each hypothesis was the first that a model missed."""


@precision(BITS)
def survey(statement: Judgement, examples: int = EXAMPLES) -> Survey:
    """A counterexample is made as small as Hypothesis can."""
    found, steps_left = Survey(), examples * _STEPS_ON_AVERAGE
    hypotheses = sorted(
        statement.hypotheses, key=lambda p: p.size * any(x.type.args for x in p.free)
    )

    def breaks(draw: Drawing) -> Interpretation | None:
        for model in drawn(draw, statement.hypotheses, statement.claim):
            missed = next((p for p in hypotheses if not meets(model, p)), None)
            if missed is not None:
                found.unmet[missed] += 1
                continue
            holds = model.value(statement.claim)
            if not (holds or model.undefined):
                return model
            found.true_in += [] if model.undefined else [model]
            break
        return None

    def attempt(draw: Drawing) -> Interpretation | None:
        nonlocal steps_left
        in_vain = found.unmet.total() > _MOST_IN_VAIN and not found.true_in
        if (in_vain or steps_left <= 0) and not found.false_in:
            raise _Hopeless
        model = None
        with (
            budget(min(_STEPS_EACH, steps_left)) as meter,
            suppress(OutOfSteps, Undecided, TooLarge),
        ):
            model = breaks(draw)
        steps_left = min(steps_left - meter.used, _STEPS_TO_SHRINK if model else steps_left)
        found.false_in = model or found.false_in
        return model

    with suppress(_Hopeless):
        false_in = find_example(of_draws(attempt), bool, examples=examples)
        found.false_in = next(iter(false_in), None)
    return found


def as_evidence(name: str, statement: Judgement, model: Interpretation) -> Json:
    """With the entries that its tables have been asked for."""
    free = free_variables(*statement.hypotheses, statement.claim)
    values = json.loads(json.dumps([written(model.values[x], x.type) for x in free]))
    stated = TableWriter(name, statement).stated
    return stamped(FORMAT, Countermodel(stated, dict(model.universe.sizes), values).to_json())
