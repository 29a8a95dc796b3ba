"""A pass means that the audit could have failed, and what it says that it would catch is so."""

import itertools
import math
import re
from functools import partial

import numpy as np
import pytest

from benchmarks.power import APPROXIMATE, PROMISES, gaussian, laplace, thresholded
from dpcheck import AddRemove, InputError, LInf, Pairs, Replace, assert_private, audit

PAIR = Pairs((0, 1))


def run(mechanism, neighbours=PAIR, **options):
    claim = {} if {"rho", "mu"} & set(options) else {"epsilon": 1}
    usual = {"calls": 2000, "seed": 0, "real_numbers": True, "black_box": True}
    return audit(mechanism, neighbours, **claim | usual | options)


@pytest.mark.parametrize("output", [None, 0, "no table", [], {"rows": []}, math.nan, np.zeros(40)])
@pytest.mark.parametrize("neighbours", [PAIR, Replace((0, 1))], ids=["pair", "rows"])
def test_an_output_that_never_varies_is_no_pass(output, neighbours):
    result = run(lambda data: output, neighbours, calls=1000)
    assert (result.verdict, result.vacuous) == ("unknown", True)
    assert "never varied" in result.reason


def test_nor_is_one_in_which_only_a_serial_number_varies():
    serial = itertools.count()
    result = run(lambda data: {"id": next(serial), "error": "no table"})
    assert result.vacuous and "a drift with time in output['id']" in result.reason


def test_noise_behind_a_threshold_is_not_called_absent():
    with pytest.raises(AssertionError, match="if a threshold hides its noise") as caught:
        assert_private(thresholded(laplace, 40, 1), PAIR, epsilon=1, calls=2000, seed=0)
    assert "no noise" not in str(caught.value)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("draw", ["normal", "poisson"])
def test_noise_that_ignores_the_input_passes_and_promises_no_size(draw, seed):
    result = run(lambda x, rng, size: getattr(rng, draw)(1, size=size), seed=seed, calls=600)
    assert (result.verdict, result.vacuous) == ("tested", False)
    assert not result.detectable or result.detectable[0][1] > 3


def test_an_event_that_stops_happening_is_no_pass():
    calls = itertools.count()
    result = run(lambda x, rng: x + rng.laplace(0, 0.2) if next(calls) < 550 else None)
    assert result.vacuous and "happened on none" in result.reason


@pytest.mark.parametrize("allowed", [100, 555])
def test_a_budget_that_runs_out_before_the_judging_is_no_pass(allowed):
    calls = itertools.count()

    def mechanism(x, rng):
        if next(calls) >= allowed:
            raise RuntimeError("nothing left")
        return x + rng.laplace(0, 0.2)

    result = run(mechanism)
    assert result.vacuous and "every call that was judged" in result.reason
    assert "nothing left" in result.reason


@pytest.mark.parametrize("neighbours", [PAIR, LInf(3), AddRemove((0, 1))], ids=str)
@pytest.mark.parametrize("epsilon", [1, 5])
def test_too_few_calls_say_how_many_would_do(neighbours, epsilon):
    def leak(data, rng):
        return np.sum(data) + rng.random() / 100

    result = run(leak, neighbours, calls=40, epsilon=epsilon)
    assert (result.verdict, result.vacuous) == ("unknown", True)
    calls = int(re.search(r"([\d,]+) calls would", result.reason)[1].replace(",", ""))
    assert run(leak, neighbours, calls=calls, epsilon=epsilon).verdict == "refuted"


def test_a_part_that_cannot_be_read_is_named_unless_the_rest_refutes():
    def mechanism(scale, x, rng):
        return {"value": x + rng.laplace(0, scale), "later": lambda: x}

    result = run(partial(mechanism, 1))
    assert result.verdict == "unknown"
    assert "output['later']" in result.reason and "observe=" in result.reason
    assert run(partial(mechanism, 1), observe=lambda out: out["value"]).verdict == "tested"
    assert run(partial(mechanism, 0.1)).verdict == "refuted"


def rows(data, rng, size=50):
    return data + rng.normal(0, 3, size)


def test_a_size_that_may_count_rows_is_refused_with_both_ways_to_write_it():
    with pytest.raises(InputError, match=r"size=50.*f\(data, rng, size\).*rename it"):
        run(rows, mu=1)
    with pytest.raises(InputError, match="many rows when `size` is left out"):
        run(lambda data, rng, size=None: rows(data, rng, size or 50), mu=1)


def test_rows_are_audited_together_once_size_is_bound():
    assert run(partial(rows, size=50), mu=1).verdict == "refuted"
    assert run(lambda data, rng: rows(data, rng), mu=1).verdict == "refuted"


@pytest.mark.parametrize("default", [1, None])
def test_a_size_of_one_or_none_asks_for_a_batch(default):
    sizes = []

    def mechanism(data, rng, size=default):
        sizes.append(size or 1)
        return rows(data, rng, size)

    assert run(mechanism, mu=1).verdict == "tested"
    assert max(sizes) > 1 and sum(sizes) <= 2000


@pytest.mark.parametrize(
    "name", ["Laplace", "Laplace on four numbers", "Gaussian", "Gaussian, ρ", "thresholded Laplace"]
)
def test_the_violation_that_a_pass_names_first_is_caught(name):
    build, neighbours, claim, calls = PROMISES[name]
    claimed = next(iter(claim.values()))
    result = run(build(claimed), neighbours, calls=calls, **claim)
    size = float(re.search(r"would have caught: . ≥ ([\d.]+)", str(result))[1])
    assert claimed < result.detectable[0][1] <= size < 5 * claimed
    verdicts = {run(build(size), neighbours, calls=calls, seed=s, **claim).verdict for s in (1, 2)}
    assert verdicts == {"refuted"}


def test_a_violation_that_passes_is_smaller_than_the_one_named():
    result = run(gaussian(2), calls=20_000, **APPROXIMATE)
    assert result.verdict == "tested" and result.detectable[0][1] > 2


def test_gaussian_noise_under_a_pure_claim_is_promised_no_size():
    result = run(gaussian(0.5), calls=20_000)
    assert (result.verdict, result.detectable) == ("tested", ())
    assert "thin tails or few values may break a pure ε" in str(result)


def test_a_verdict_names_what_it_trusts():
    result = run(laplace(1), observe=float)
    assert len(result.trusts) == 3 and "trusts: Calls on one input are independent" in str(result)
