"""The examples, against the real libraries.

None of the libraries can be seeded. A fault's budget is many times what it needs, which costs
little since the check stops once it is certain. A control fails by chance once in a million runs.
"""

import dataclasses

import pytest

from benchmarks.libraries import CONTROLS, FAULTS
from dpcheck import Replace

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")

MODULES = {"pipelinedp": "pipeline_dp"}

CALLS = {
    "diffprivlib-linear-regression": 20_000,
    "diffprivlib-laplace": 20_000,
    "diffprivlib-gaussian": 30_000,
    "diffprivlib-naive-bayes": 20_000,
    "diffprivlib-median": 20_000,
    "opendp-count-by-key": 100_000,
    "opendp-grouped-sum": 40_000,
    "opendp-pairwise-predict": None,
}


@pytest.fixture
def name(request, need):
    library = request.param.partition("-")[0]
    need(MODULES.get(library, library))
    return request.param


@pytest.mark.parametrize("name", [n for n, c in FAULTS.items() if not c.environment], indirect=True)
def test_a_reported_fault_is_refuted_without_its_pair(name):
    case = FAULTS[name]
    if name == "diffprivlib-linear-regression":
        # On zeros the fit takes half a second, which only a budget of seconds steers away from.
        case = dataclasses.replace(case, neighbours=Replace((0.01, 1)))
    refuted, report = case.refute(calls=CALLS[name])
    assert refuted, report


@pytest.mark.parametrize("name", CONTROLS, indirect=True)
def test_a_correct_call_is_not_refuted(name):
    result = CONTROLS[name].run(calls=4_000)
    assert result.verdict == "tested", str(result)


@pytest.mark.parametrize("name", ["opendp"], indirect=True)
def test_the_claims_are_those_of_opendps_own_maps(name):
    from examples import opendp_mechanisms as wrapped

    assert wrapped.COUNT.map(1) == wrapped.LAPLACE.map(1.0) == wrapped.GROUPED_SUM.map(2) == 1
    assert wrapped.PAIRWISE_PREDICT.map(1) == 1
    epsilon, delta = wrapped.COUNT_BY_KEY.map(1)
    assert epsilon == 1
    assert delta <= FAULTS["opendp-count-by-key"].claim["delta"]
