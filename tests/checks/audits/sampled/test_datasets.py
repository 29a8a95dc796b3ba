import dataclasses
import math

import numpy as np
import pytest

import dpcheck
from benchmarks.datasets import run
from benchmarks.planted_faults import CORRECT, FAULTS, Case
from dpcheck import AddRemove, Replace
from dpcheck.audits.sampled.judge.tabulating import tabulate
from dpcheck.audits.sampled.search.datasets.costs import Costs
from dpcheck.audits.sampled.search.datasets.profiles import gap_between, profile_of

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SPACES = [
    Replace([(-1, 1), (0, 3)], integers=[1], size=7, rows_per_person=2),
    AddRemove((2, 5), size=9, min_size=3, rows_per_person=3),
]


def inputs(result):
    return sorted((result.witness.a.tolist(), result.witness.b.tolist()), key=len)


@pytest.mark.parametrize("name", [name for name, case in FAULTS.items() if case.calls <= 2000])
def test_a_gross_fault_is_found_in_two_thousand_calls(name):
    result = run(FAULTS[name], seed=0)
    assert result.verdict == "refuted", str(result)
    assert FAULTS[name].neighbours.are_neighbours(*inputs(result))


@pytest.mark.parametrize("name", ["add_remove_sensitivity_under_replace", "keeps_the_first_five"])
def test_a_factor_of_two_is_found(name):
    assert run(dataclasses.replace(FAULTS[name], calls=25_000), seed=0).verdict == "refuted"


@pytest.mark.parametrize("name", ["clipped_sum", "noisy_mean"])
def test_a_correct_mechanism_passes(name):
    case = CORRECT[name]
    assert run(Case(case.mechanism, case.neighbours, 4000), seed=0).verdict == "tested"


def test_halving_a_path_finds_the_one_size_that_leaks():
    def refuses_small_data(data, rng):
        return None if len(data) < 213 else len(data) + rng.laplace()

    result = run(Case(refuses_small_data, AddRemove((0, 1)), 2000), seed=0)
    assert [len(rows) for rows in inputs(result)] == [212, 213]


def test_the_witness_is_shrunk():
    result = run(FAULTS["one_sided_clip"], seed=0)
    assert max(map(len, inputs(result))) <= 2


def test_a_witness_found_on_many_runs_is_shrunk_too():
    result = run(FAULTS["no_noise_on_large_data"], seed=0)
    assert 237 <= min(map(len, inputs(result))) < 300


def test_a_plain_witness_is_preferred_to_one_that_may_be_out_of_domain():
    def unclipped_maximum(data, rng):
        return max(data) + rng.laplace()

    space = AddRemove()
    result = run(Case(unclipped_maximum, space, 3000), seed=0)
    assert result.verdict == "refuted"
    assert space.caveat(*inputs(result)) == ""


def test_a_witness_that_needs_odd_values_says_so():
    assert "out of domain" in str(run(FAULTS["nan_passes_the_clip"], seed=0))


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_the_mechanism_never_sees_a_dataset_outside_the_domain(space):
    seen = {}

    def watch(data, rng):
        seen[data.tobytes()] = data
        return data.sum() + rng.laplace(0, 30)

    dpcheck.audit(watch, space, epsilon=1, calls=3000, real_numbers=True, seed=0)
    assert len(seen) > 50
    assert all(space.are_neighbours(data, data) for data in seen.values())


def test_a_seed_fixes_the_search():
    first, second = (run(FAULTS["bounds_from_the_data"], seed=3) for _ in range(2))
    assert str(first) == str(second)


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [(2, "unknown"), (9, "unknown"), (39, "unknown"), (150, "unknown"), (1500, "tested")],
)
def test_a_tiny_budget_is_kept(calls, verdict):
    result = run(Case(CORRECT["clipped_sum"].mechanism, Replace(), calls), seed=0)
    assert result.verdict == verdict
    assert result.calls <= calls


def gap(a, b):
    return gap_between(*(profile_of(tabulate(list(x))) for x in (a, b)))


def test_gaps_tell_form_spread_and_shift_apart():
    rng = np.random.default_rng(0)
    a, b = rng.laplace(size=(2, 200))
    assert gap(a, b).size < 0.3
    assert gap(a, b + 15).shift > 8
    assert gap(a, b * 20).spread > 2.5
    assert gap(a, [math.nan] * 200).form > 4


def test_a_slow_dataset_is_blamed_on_its_size_or_its_values():
    costs = Costs()
    for _ in range(5):
        costs.note(1e-4)
    assert not costs.is_slow(np.ones(100), 2e-4)
    assert costs.is_slow(np.ones(1000), 0.01)
    assert costs.is_slow(np.zeros(2), 0.05)
    assert costs.is_expected_slow(np.ones(5000))
    assert costs.is_expected_slow(np.zeros(7))
    assert not costs.is_expected_slow(np.array([0.0, 1.0]))


def test_a_test_goes_on_to_judge_a_pair_once_its_leak_is_clear():
    made = []

    def low_threshold(rows, rng, size):
        made.append(size)
        noisy = (count := np.sum(rows == "a")) + rng.laplace(size=size)
        return np.where((noisy > 2.5) & (count > 0), noisy, 0)

    claim = {"epsilon": 1, "delta": 0.03, "real_numbers": True, "black_box": True}
    with pytest.raises(AssertionError, match="but ε ≥"):
        dpcheck.assert_private(
            low_threshold, AddRemove(rows=[*"abc"]), calls=10**5, seed=0, **claim
        )
    assert sum(made) < 11_500
