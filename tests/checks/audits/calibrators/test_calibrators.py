import json
import math
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special

from dpcheck import InputError, assert_sound_calibrator, check_calibrator, replay
from dpcheck.audits.calibrators import test_cases
from dpcheck.audits.calibrators.judge import Calibration, NoiseQuestion
from examples.textbook_calibrators import classical, zcdp

ROOT = Path(__file__).parents[4]
SAMPLE = json.loads((ROOT / "tests/formats/dpcheck.calibrator-v1.json").read_text())
EVERYDAY = {"calls": 7, "seconds": 1e6}


def exact(epsilon, delta):
    """In floats, and by other means than the judge's."""

    def excess(mu):
        high, low = special.log_ndtr([mu / 2 - epsilon / mu, -mu / 2 - epsilon / mu])
        return math.exp(high) * -math.expm1(epsilon + low - high) - delta

    return 1 / optimize.brentq(excess, 1e-4, 50, xtol=1e-300, rtol=1e-15)


def test_exact_noise_passes_from_everyday_budgets_to_extremes():
    result = assert_sound_calibrator(exact, seconds=1e6)
    assert result.looseness["Gaussian"]["greatest"] == pytest.approx(1)
    assert "ε 0.01 to 100, δ 1e-20 to 0.1" in str(result) and result.trusts


def test_too_much_noise_is_a_ratio():
    result = assert_sound_calibrator(lambda e, d: np.array(2 * exact(e, d)), **EVERYDAY)
    assert list(result.looseness["Gaussian"].values()) == pytest.approx([2, 2, 2])


def test_the_classical_formula_is_refuted_and_the_command_replays_it(cli, tmp_path):
    target, file = f"{ROOT}/examples/textbook_calibrators.py:classical", tmp_path / "w.json"
    run = cli("calibrator", target, "--json", "--out", file)
    assert run.status == 1 and "at ε = 10 the true δ is 2.27e-05" in run.json["notes"][1]
    assert replay(file, classical).witness == run.json["witness"]


def test_the_noise_of_opacus_1_0_0_is_too_little():
    answer = Calibration(NoiseQuestion(70, 1e-5), 0.11737)
    assert answer.refutes(strict=False) and answer.truth.lower == pytest.approx(71.8, abs=0.05)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda epsilon, delta: exact(epsilon, max(delta, 1e-16)),
        lambda epsilon, delta: exact(epsilon, delta) * (0.9 if epsilon > 90 else 1),
        lambda epsilon, delta, count: exact(epsilon, delta),
        lambda epsilon, delta, *, rate: exact(epsilon, delta) * rate,
        lambda epsilon, delta, rate, count: zcdp(epsilon, delta, 1) * rate if count > 1 else 1e3,
    ],
)
def test_too_little_noise_is_found(wrong):
    result = check_calibrator(wrong, seconds=1e6)
    assert result.witness["fault"] == "too little noise"
    assert replay(result.evidence, wrong).verdict == "refuted"


@pytest.mark.parametrize(
    ("sigma", "fault"),
    [(math.nan, "nan"), (-1, "negative"), (-math.inf, "negative"), (0, "too little noise")],
)
def test_a_sigma_that_is_no_noise_is_refuted(sigma, fault):
    result = check_calibrator(lambda *_: sigma, **EVERYDAY)
    assert result.witness["fault"] == fault
    assert replay(json.loads(json.dumps(result.evidence)), lambda *_: sigma).verdict == "refuted"


@pytest.mark.parametrize(("sigma", "refuted"), [(0, True), (1e-300, True), (1e300, False)])
def test_the_truth_is_bounded_at_any_sigma(sigma, refuted):
    assert Calibration(NoiseQuestion(100, 1e-5, 0.01, 1000), sigma).refutes(True) == refuted


def test_no_noise_is_enough_where_a_row_is_hardly_ever_sampled():
    assert Calibration(NoiseQuestion(1, 0.1, 0.01), 0).fault is None


def test_every_question_needs_some_noise():
    for ladder in test_cases.everyday() + test_cases.further(1):
        assert all(1 - (1 - each.rate) ** each.count > 2 * each.delta for each in ladder)
        assert len({frozenset(each.needs) for each in ladder}) == 1


def test_rounding_is_forgiven_unless_strict():
    def thin(share):
        return lambda epsilon, delta: exact(epsilon, delta) * (1 - share)

    assert assert_sound_calibrator(thin(5e-10), **EVERYDAY).rounding
    strict = check_calibrator(thin(5e-10), strict=True, **EVERYDAY)
    assert strict.verdict == replay(strict.evidence, thin(5e-10)).verdict == "refuted"
    assert check_calibrator(thin(1e-8), **EVERYDAY).verdict == "refuted"


class OutOfRange(ValueError):
    pass


@pytest.mark.parametrize("error", [NotImplementedError, ValueError, OutOfRange])
def test_to_raise_is_to_decline(error):
    def up_to(most):
        def calibrator(epsilon, delta):
            if epsilon >= most:
                raise error
            return classical(epsilon, delta)

        return calibrator

    assert assert_sound_calibrator(up_to(1), **EVERYDAY).declined == 5
    assert replay(SAMPLE, up_to(1)).verdict == "unknown"
    assert check_calibrator(up_to(0)).vacuous
    with pytest.raises(AssertionError, match="declined all"):
        assert_sound_calibrator(up_to(0))


def test_infinite_noise_is_vacuous():
    assert check_calibrator(lambda *_: math.inf).vacuous


@pytest.mark.parametrize("value", [None, True, "1", [1.0], np.ones(2)], ids=repr)
def test_what_is_not_a_number_is_unknown(value):
    result = check_calibrator(lambda *_: value)
    assert result.verdict == "unknown" and "not a number" in result.reason


def test_a_hang_or_too_few_calls_are_unknown(monkeypatch):
    assert "everyday" in check_calibrator(exact, calls=3).reason
    monkeypatch.setenv("DPCHECK_CALL_SECONDS", "0.05")
    assert "did not return" in check_calibrator(lambda *_: time.sleep(100)).reason


@pytest.mark.parametrize(
    "calibrator",
    [
        lambda count, delta, epsilon: zcdp(epsilon, delta, count),
        lambda epsilon, delta, count, /: zcdp(epsilon, delta, count),
        lambda e, d, sensitivity=1, count=1: sensitivity * zcdp(e, d, count),
    ],
)
def test_parameters_go_by_name(calibrator):
    assert "count 1 to 100" in str(assert_sound_calibrator(calibrator, calls=9, seconds=1e6))


def test_the_sample_file_replays_and_its_numbers_convict_nobody():
    assert replay(SAMPLE, classical).verdict == "refuted"
    assert replay(SAMPLE, exact).verdict == "tested"
    assert "does not name count" in replay(SAMPLE | {"count": 9}, exact).reason
    with pytest.raises(InputError, match="TARGET"):
        replay(SAMPLE)


@pytest.mark.parametrize("key", ["epsilon", "delta", "rate", "count"])
def test_damaged_evidence_is_unknown(key):
    for junk in (None, "1", 0, -1, 1e9, math.nan):
        assert "damaged" in replay(SAMPLE | {key: junk}, classical).reason


def test_dp_accounting(need):
    need("dp_accounting")
    from examples.google_calibrators import analytic, smallest_noise

    for calibrator in (analytic, smallest_noise):
        result = assert_sound_calibrator(calibrator, calls=20, seconds=1e6)
        assert result.looseness["Gaussian"]["greatest"] < 1.001


def test_opacus(need):
    need("opacus")
    from examples.opacus_calibrators import full_batches, gdp

    assert assert_sound_calibrator(full_batches, calls=9, seconds=1e6).declined == 1
    assert check_calibrator(gdp, seconds=1e6).witness["rate"] < 1


def test_code_that_crashes_earns_no_pass():
    answers = []

    def once(epsilon, delta):
        answers.append(1 / (not answers))
        return 1 + 10 / epsilon

    result = check_calibrator(once, **EVERYDAY)
    assert result.verdict == "unknown" and "ZeroDivisionError" in result.reason
