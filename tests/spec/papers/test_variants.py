"""False variants of the papers are never proved. `benchmarks.variants` tries all that it makes."""

from random import Random

import pytest
from sympy import Rational, log, sqrt

import dpcheck
from benchmarks import variants
from dpcheck.proof.verifier.examining import own_steps
from dpspec import Inequality
from dpspec.calculus import TRUE, Bool, Fold, Lambda, make, spent, then, variables
from dpspec.papers import statements
from dpspec.papers.ns import lemma_3_3
from dpspec.papers.rruv import basic_odometer, pure_part, stopped, wrrw_linear
from dpspec.papers.rruv.gap import crossing_chance
from dpspec.papers.rruv.notation import (
    P,
    Q,
    V,
    V_t,
    delta,
    delta_i,
    e,
    eps,
    eps_i,
    o,
    t,
    v,
    w,
    z,
)
from dpspec.terms.bridge import formula
from dpspec.terms.definitions import overrun, overruns

ALL = statements()


def letting(name, changes):
    return ALL[name].but(let={**ALL[name].let, **changes})


def filtering(name, test):
    return letting(name, {stopped.F: Lambda(w, test)})


def seeing_its_output(cost):
    """The sum of the charges, if each is picked after its round."""
    return Fold(w, 0, Lambda(v, o, z, z + cost(then(v, o))))


FITS = (spent(eps_i, w) <= eps) & (spent(delta_i, w) <= delta)
LATE = Fold(w, TRUE, Lambda(v, o, variables("b", Bool), Lambda(w, FITS)(v)))
ELL = log(1 / delta)

REFUTED = {
    "one δ for all the samples": lemma_3_3.LEMMA_3_3.but(
        claim=lemma_3_3.on_sample <= delta + 2 * eps + lemma_3_3.on_population
    ),
    "a charge that sees its own output": basic_odometer.BASIC_ODOMETER.but(
        claim=overruns(Lambda(w, seeing_its_output(eps_i)), t, P, Q) <= 0
    ),
    "a test made one round late": filtering("rruv.basic-filter", LATE),
    "a forgotten Σδᵢ": filtering("rruv.basic-filter", spent(eps_i, w) <= eps),
    "a missing drift": wrrw_linear.WRRW_LINEAR.but(
        claim=overrun(Lambda(w, wrrw_linear.READS - V_t / 2), t, P, Q) <= delta
    ),
}
UNPROVED = {
    "a line whose clock sees the output": letting(
        "dp.line", {V: Lambda(e, w, seeing_its_output(Lambda(v, e(v) ** 2)))}
    ),
    "a filter with no drift": filtering(
        "wrrw.filter", make("and", sqrt(2 * ELL * V_t) <= eps, spent(delta_i, w) <= 0)
    ),
    "slips that cost nothing": pure_part.PURE_PART.but(claim=pure_part.close(P, Q, delta)),
    "a filter that never fails": ALL["rruv.advanced-filter"].but(
        claim=stopped.with_pure_rounds(overruns, 0)
    ),
    "a crossing one round earlier": ALL["rruv.gap"].but(
        changed=[
            Inequality(
                "exact-figure",
                formula(make(">", crossing_chance("0.01", "0.05", 18, True), Rational("0.05"))),
            )
        ]
    ),
}


@pytest.mark.parametrize("name", REFUTED)
def test_a_slip_is_refuted_by_a_model_that_replays(name):
    result = dpcheck.verify(REFUTED[name])
    assert (result.verdict, result.evidence["format"]) == ("refuted", "dpcheck.model")
    assert dpcheck.replay(result.evidence).verdict == "refuted"


@pytest.mark.parametrize("name", UNPROVED)
def test_a_slip_that_small_models_miss_is_not_proved(name, few_models):
    assert any(step.verdict not in ("proved", "cited") for step in own_steps(UNPROVED[name]))


def test_a_sample_of_the_generated_variants():
    every = [change for statement in ALL.values() for change in variants.changes(statement)]
    assert {change.statement.id for change in every} == ALL.keys()
    fates = {str(change): variants.outcome(change) for change in Random(0).sample(every, 6)}
    assert [change for change, fate in fates.items() if fate == "WRONG"] == []
    assert list(fates.values()).count("caught") >= 4
