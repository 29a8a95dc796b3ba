"""Audits that look inside: small faults fall, correct code stands, and a line is named."""

import gc
import json
import os
import random
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dpcheck
from benchmarks import tracing
from benchmarks.pipelines import FALSE, ROWS, TRUE, total
from dpcheck.targets.noise.tape import running_tape

SAMPLE = Path(__file__).parents[3] / "formats" / "dpcheck.traced-mechanism-v1.json"
THIN = partial(total, scale=0.99)
OWN = np.random.default_rng(0)


def run(mechanism, neighbours=ROWS, calls=200, **options):
    claim = {} if {"rho", "mu"} & set(options) else {"epsilon": 1}
    usual = {"calls": calls, "seed": 0, "real_numbers": True}
    return dpcheck.audit(mechanism, neighbours, **claim | usual | options)


@pytest.mark.parametrize("name", [name for name in FALSE if "float()" not in name])
def test_a_fault_falls_within_200_calls(name):
    case = FALSE[name]
    result = run(case.mechanism, case.neighbours, **case.claim)
    assert (result.verdict, result.method, result.calls <= 200) == ("refuted", "traced", True)


@pytest.mark.parametrize("name", TRUE)
def test_a_correct_mechanism_stands(name):
    case = TRUE[name]
    result = run(case.mechanism, case.neighbours, calls=1500, **case.claim)
    assert result.verdict == "tested"
    assert ("read exactly" in str(result)) == (name != "modulo 1")


def test_generated_correct_mechanisms_raise_no_alarm():
    assert {tracing.alarm(seed)[0] for seed in range(12)} <= {"tested", "unknown"}


def test_a_refutation_is_confirmed_if_the_budget_allows_and_else_names_what_it_assumes():
    small, large = (run(partial(total, scale=0.9), calls=calls) for calls in (200, 3000))
    assert small.epsilon_lower_bound == pytest.approx(1 / 0.9, abs=1e-3)
    assert "saw all its randomness" in small.trusts[-1]
    assert 1 < large.epsilon_lower_bound < 1 / 0.9 and "saw all" not in str(large)


def test_a_guess_counts_only_once_it_is_confirmed():
    mechanism = FALSE["the same, through float()"].mechanism
    assert run(mechanism).verdict == "unknown"
    result = run(mechanism, calls=3000)
    assert (result.verdict, dpcheck.replay(result.evidence, mechanism).verdict) == ("refuted",) * 2


def with_a_mean(share, after=lambda total: total):
    def release(rows, rng):
        count, total = len(rows) + rng.laplace(0, 2), rows.sum() + rng.laplace(0, 1 / share)
        return {"count": count, "mean": total / max(count, 1), "sum": after(total)}

    return release


@pytest.mark.parametrize("seed", range(2))
def test_a_number_that_is_not_linear_hides_no_fault_of_the_others(seed):
    rows, mechanism = dpcheck.AddRemove(bounds=(0, 1)), with_a_mean(0.6)
    result = run(mechanism, rows, calls=8000, seed=seed)
    assert (result.verdict, result.method) == ("refuted", "traced")
    assert dpcheck.replay(result.evidence, mechanism).verdict == "refuted"
    assert dpcheck.replay(result.evidence, with_a_mean(0.5)).verdict == "tested"
    assert dpcheck.replay(result.evidence, with_a_mean(0.6, np.cbrt)).verdict == "unknown"
    correct = run(with_a_mean(0.5), rows, calls=4000, seed=seed)
    assert correct.verdict == "tested" and "read exactly" not in str(correct)


@pytest.mark.parametrize(
    "coin", [OWN.random, random.SystemRandom().random, lambda: os.urandom(1)[0]]
)
def test_randomness_that_no_hook_sees_stops_a_refutation_that_is_not_confirmed(coin):
    result = run(lambda rows, rng: 0.0 if coin() == 0.123 else THIN(rows, rng))
    assert result.verdict == "unknown" and "it also draws" in str(result)


def test_so_does_a_frozen_heap_in_which_a_generator_could_hide():
    gc.freeze()
    try:
        assert "gc.freeze" in str(run(THIN))
    finally:
        gc.unfreeze()


def test_an_audit_keeps_no_generator_that_it_watched():
    class Mine(np.random.PCG64):
        pass

    alive = weakref.ref(generator := Mine(0))
    assert run(THIN).verdict == "refuted"
    del generator
    assert alive() is None


def test_code_that_minds_the_type_of_a_number_is_not_taken_at_its_stand_in():
    def careful(rows, rng):
        noise = rng.laplace()
        return rows.sum() + (noise if isinstance(noise, float) else noise / 2)

    assert run(careful, calls=1500).verdict == "tested"


@pytest.mark.parametrize("coin", [OWN.random, lambda: random.getrandbits(1)])
def test_unseen_randomness_on_a_rare_path_stops_a_refutation_and_a_pass(coin):
    def response(bit, rng):
        return int(coin() > 0.5 or 0) if rng.random() < 1e-4 else bit

    result = run(response, dpcheck.Pairs((0, 1)), epsilon=10)
    assert result.verdict == "unknown" and "it also draws" in str(result)


@pytest.mark.parametrize(
    "lie",
    [
        lambda rng: rng.choice(np.int64(4)) == 0,
        lambda rng: rng.binomial(1, 0.25),
        lambda rng: random.randint(1, 4) == 4,
        lambda rng: not random.randrange(4),
    ],
)
def test_randomized_response_is_read_however_its_coin_is_tossed(lie):
    def response(bit, rng):
        return int(1 - bit if lie(rng) else bit)

    found = [run(response, dpcheck.Pairs((0, 1)), epsilon=e).verdict for e in (1.09, 1.1)]
    assert found == ["refuted", "tested"]


def test_a_chance_that_floats_would_absorb_is_kept():
    def softmax(scores, rng):
        weights = np.exp(np.array([0, -scores]))
        return int(rng.choice(2, p=weights / weights.sum()))

    assert run(softmax, dpcheck.Pairs((30, 40)), epsilon=10, calls=100).verdict != "refuted"
    assert run(softmax, dpcheck.Pairs((3, 4)), epsilon=0.9, calls=100).verdict == "refuted"


@pytest.mark.parametrize("source", [random, np.random])
def test_a_fixed_seed_is_not_hidden_by_the_hooks(source):
    def seeded(rows, seed):
        source.seed(seed)
        return rows.sum() + (source.gauss if source is random else source.normal)(0, 100)

    states = random.getstate(), np.random.get_state()
    fixed, fresh = (run(partial(seeded, seed=seed), calls=100, mu=1) for seed in (1, None))
    random.setstate(states[0])
    np.random.set_state(states[1])
    assert (fixed.verdict, fresh.verdict) == ("refuted", "tested")
    assert fixed.ledger[0].noise.endswith("(repeated)")


def test_nor_is_one_that_a_library_is_given(need):
    need("diffprivlib")
    from diffprivlib.mechanisms import Laplace

    def seeded(rows):
        return Laplace(epsilon=1, sensitivity=1, random_state=0).randomise(float(rows.sum()))

    assert [run(seeded, calls=calls).verdict for calls in (200, 1500)] == ["unknown", "refuted"]


def test_one_draw_that_is_added_to_an_array_is_not_taken_for_several():
    result = run(lambda rows: random.gauss(np.array([rows.sum(), 0]), 9), mu=1)
    assert result.verdict != "tested" and "read exactly" not in str(result)


def test_a_sum_whose_chances_are_not_computed_is_no_traced_pass():
    def thin(rows, rng):
        return rows.sum() + rng.laplace(0, 0.1, 3).sum()

    assert [run(thin, calls=calls).verdict for calls in (100, 3000)] == ["unknown", "refuted"]


def test_a_sum_of_float32_is_forgiven_its_last_digit():
    def single(rows, rng):
        return float(rows.astype(np.float32).sum()) + rng.laplace()

    assert run(single, dpcheck.Pairs(([0.1, 0.6, 0], [0.1, 0.6, 1]))).verdict == "tested"


def test_no_stand_in_is_left_with_the_code():
    class Logging:
        def __init__(self):
            self.log, self.sums = [], np.zeros(2)

        def __call__(self, rows, rng):
            self.sums += rng.laplace(size=2)
            self.log.append(total(rows, rng))
            return self.log[-1]

    run(mechanism := Logging())
    assert (type(mechanism.sums), mechanism.sums.dtype) == (np.ndarray, float)
    assert all(isinstance(x, float) for x in mechanism.log)


def test_rounding_before_the_noise_refutes_nothing():
    def twice(rows, rng):
        noise = rng.laplace()
        return rows.sum() + noise, (rows * 0.1)[::-1].sum() * 10 + noise

    assert run(twice).verdict == "tested"


def votes(count):
    return lambda rows, rng: [bool(rows.sum() + rng.laplace(0, count) > 2) for _ in range(count)]


def ranking(rows, rng):
    a, b, c = rng.laplace([rows.sum(), 0, 0], 3)
    return a > b, b > c, c > a


def three_draws(rows, rng):
    return rows.sum() + rng.laplace(0, 1, 3).sum()


def recorded(mechanism, taped, pause=0):
    @wraps(mechanism)
    def call(*args):
        taped.append(running_tape() is not None)
        time.sleep(pause)
        return mechanism(*args)

    return call


UNFOLLOWED = [
    lambda rows: rows.sum() + OWN.laplace(),
    lambda rows, rng: int(rows.sum()) + rng.poisson(50),
    lambda rows, rng: np.tanh(total(rows, rng)),
    lambda rows, rng: sorted(rows.sum() + rng.laplace(0, 30, 30)),
    votes(7),
]


@pytest.mark.parametrize(
    ("mechanism", "calls"),
    [
        *product(UNFOLLOWED, [40, 60, 100, 200, 2000]),
        *product([votes(5), votes(6), ranking, three_draws], [200]),
        (three_draws, 2000),
    ],
)
def test_code_that_cannot_be_followed_costs_a_twentieth(mechanism, calls):
    result = run(recorded(mechanism, taped := []), calls=calls)
    assert "its law could not be read, as" in str(result)
    assert 0 < sum(taped) < calls / 20


@pytest.mark.parametrize(("scale", "words"), [(1, "read only in part"), (0.9, "refuted")])
def test_a_number_whose_chances_are_computed_is_followed_beside_one_whose_are_not(scale, words):
    result = run(lambda rows, rng: (three_draws(0 * rows, rng), total(rows, rng, scale)))
    assert words in str(result) and result.verdict != "tested"


def test_a_guess_is_called_one_and_takes_no_more_calls_than_other_code_that_is_not_read():
    result = run(recorded(lambda rows, rng: float(total(rows, rng)), taped := []), calls=2000)
    assert "its law could only be guessed, as" in str(result) and sum(taped) < 100


@pytest.mark.parametrize("mechanism", [UNFOLLOWED[0], votes(7)])
def test_slow_code_that_cannot_be_followed_is_traced_for_one_call(mechanism):
    result = run(recorded(mechanism, taped := [], 0.05), calls=None, seconds=1.2)
    assert "its law could not be read, as" in str(result) and sum(taped) == 1


def test_a_law_is_no_pass_if_the_time_could_not_have_refuted_it():
    pair = dpcheck.Pairs(([0.0], [1.0]))
    result = run(recorded(total, [], 0.1), pair, calls=None, seconds=2.7)
    assert result.verdict == "unknown"
    assert ("too slow for a verdict" in str(result)) == ("read exactly" in str(result))


def test_paths_that_are_left_open_refute_and_pass_nothing():
    def with_a_count(scale, stop):
        def release(rows, rng):
            tosses = next(k for k in range(10_000) if rng.random() < stop)
            return total(rows, rng, scale), tosses > 10_000

        return release

    pair = dpcheck.Pairs(([0.0], [1.0]))
    found = run(with_a_count(0.9, stop=0.99), pair)
    assert (found.verdict, found.method) == ("refuted", "traced")
    assert dpcheck.replay(found.evidence, with_a_count(1, stop=0.99), seed=0).verdict == "tested"
    again = dpcheck.replay(found.evidence, with_a_count(1, stop=0.15), seed=0)
    assert again.verdict == "unknown" and "cannot be judged" in again.reason
    assert "paths or more" in again.reason
    assert "paths or more" in str(run(with_a_count(1, stop=0.5), pair))


def test_the_ledger_of_a_pass_shows_how_much_is_used():
    result = run(TRUE["two moments"].mechanism, epsilon=2).to_json()
    (entry,) = result["ledger"]
    assert Path(entry.pop("file")).name == "pipelines.py" and entry.pop("line")
    assert entry == {"noise": "laplace", "scale": 2, "calls": 2, "moved": 1, "spent": 1}
    sampled = run(THIN, calls=1500, black_box=True)
    assert (sampled.verdict, sampled.method, sampled.ledger) == ("tested", "sampled", ())


class Library:
    @staticmethod
    def blur(value, sensitivity, epsilon):
        return value + OWN.laplace(0, sensitivity / epsilon)


def blurred(rows, sensitivity):
    return round(Library.blur(rows.sum(), sensitivity, 1) ** 3)


dpcheck.register_noise(
    Library, "blur", lambda x, told, epsilon: dpcheck.Noise("laplace", x, told / epsilon, told)
)


def test_a_primitive_that_is_moved_too_far_is_a_gap_that_replays():
    short, enough = (partial(blurred, sensitivity=told) for told in (0.95, 1))
    result = run(short, calls=1500)
    assert (result.verdict, result.exit_status) == ("gap", 1)
    assert f"test_traced.py:{blurred.__code__.co_firstlineno + 1} declares" in result.reason
    assert (result.ledger[0].declared, result.ledger[0].moved) == (0.95, 1)
    assert [dpcheck.replay(result.evidence, f).verdict for f in (short, enough)] == [
        "gap",
        "tested",
    ]
    assert run(short, calls=1500, epsilon=1.1).verdict == "tested"


def test_a_gap_on_a_slow_pair_leaves_the_sampler_its_time():
    def slow_on_zeros(rows):
        time.sleep(0.15 * (not rows.any()))
        return blurred(rows, 0.1)

    result = run(slow_on_zeros, calls=None, seconds=4)
    assert result.verdict == "refuted" and "declares a sensitivity of 0.1" in str(result)


def test_a_primitive_still_keeps_its_budget():
    class Metered:
        spent = 0

        def blur(self, value):
            if self.spent:
                raise OverflowError
            self.spent += 1
            return value + OWN.laplace()

    def twice(rows):
        meter, found = Metered(), []
        with suppress(OverflowError):
            found += (meter.blur(rows.sum()) for _ in range(2))
        return found

    dpcheck.register_noise(Metered, "blur", lambda _, x: dpcheck.Noise("laplace", x, 1))
    assert run(twice).verdict == "tested"


def test_rows_that_are_dealt_at_random_make_no_gap():
    def halves(rows):
        dealt = OWN.permutation(rows)
        return [blurred(part, 1) for part in (dealt[:2], dealt[2:])]

    assert run(halves, calls=1500).verdict == "tested"


def test_a_witness_replays_and_a_damaged_one_is_unknown():
    assert dpcheck.replay(SAMPLE, partial(total, scale=0.9)).verdict == "refuted"
    assert dpcheck.replay(SAMPLE, total).verdict == "tested"
    raising = dpcheck.replay(SAMPLE, lambda rows: 1 / 0)
    assert raising.verdict == "unknown" and raising.reason.startswith("it raised ZeroDivision")
    sample = json.loads(SAMPLE.read_text(encoding="utf-8"))
    (region,) = sample["event"]
    assert dpcheck.replay(sample | {"event": [region] * 3}, total).verdict == "tested"
    for limit in [{"weights": {"other": "1"}, "least": "0"}, {"weights": {}, "least": "1/0"}]:
        damaged = sample | {"event": [region | {"limits": [limit]}]}
        assert "damaged" in dpcheck.replay(damaged, total).reason


@pytest.mark.parametrize(
    ("changed", "verdict"),
    [
        (lambda rows, rng: {"total": total(rows, rng, 0.9)}, "refuted"),
        (lambda rows, rng: (total(rows, rng), rows.sum()), "refuted"),
        (lambda rows, rng: total(rows, rng, 0.9) - 1000, "refuted"),
        (lambda rows, rng: {"total": float(total(rows, rng, 0.9))}, "refuted"),
        (lambda rows, rng: {"total": float(total(rows, rng))}, "unknown"),
        (lambda rows, rng: {"total": total(rows, rng)}, "tested"),
    ],
    ids=["wrapped", "beside the sum", "shifted", "guessed", "guessed and mended", "mended"],
)
def test_a_leak_that_has_only_moved_within_the_output_is_not_mended(changed, verdict):
    assert dpcheck.replay(SAMPLE, changed).verdict == verdict


def test_float_bits_are_still_sampled_and_a_plot_is_drawn(tmp_path):
    result = run(partial(total, scale=0.9), dpcheck.Pairs(([0.0], [1.0])), 9000, real_numbers=False)
    assert result.method == "traced" and result.float_leak.bound > 1
    result.plot(tmp_path / "plot.svg")
    assert "output" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("library", "target", "neighbours"),
    [
        ("diffprivlib", "diffprivlib_mechanisms:mean", dpcheck.Replace(bounds=(0, 1))),
        ("pipeline_dp", "pipelinedp_mechanisms:count_and_sum", dpcheck.AddRemove(bounds=(0, 1))),
    ],
)
def test_a_library_falls_just_below_its_epsilon(need, library, target, neighbours):
    need(library)
    module, name = target.split(":")
    mechanism = getattr(__import__(f"examples.{module}", fromlist=[name]), name)
    verdicts = [run(mechanism, neighbours, epsilon=epsilon).verdict for epsilon in (0.99, 1)]
    assert verdicts == ["refuted", "tested"]


def test_the_line_of_diffprivlib_s_regression_is_named(need):
    need("diffprivlib")
    from examples.diffprivlib_mechanisms import linear_regression

    result = run(linear_regression, dpcheck.Replace(bounds=(0.01, 1)), calls=60)
    assert result.exit_status == 1 and "linear_regression.py:147 declares" in str(result)


def test_a_person_with_several_rows_on_the_command_line(cli):
    words = ["audit", "benchmarks.pipelines:total", "--epsilon", 1, "--bounds", "0,1", "--json"]
    words += ["--neighbours", "add-remove", "--calls", 200, "--real-numbers"]
    assert [cli(*words, "--rows-per-person", n).status for n in (1, 2, 0)] == [0, 1, 2]


def test_a_test_run_ends_with_its_audits(pytester):
    pytester.makepyfile(
        test_sum="""
        import dpcheck

        def test_sum():
            dpcheck.assert_private(
                lambda x, rng: x + rng.laplace(), dpcheck.Pairs((0, 1)), epsilon=1, calls=200,
                real_numbers=True,
            )
        """
    )
    outcome = pytester.runpytest_subprocess("--junitxml=report.xml")
    outcome.stdout.fnmatch_lines(
        ["*dpcheck audits*", "*::test_sum", "  tested: *", "*read exactly*"]
    )
    assert 'name="dpcheck" value="tested: ' in (pytester.path / "report.xml").read_text("utf-8")


@dataclass
class Even:
    count: float


class Odd(Even):
    pass


@pytest.mark.parametrize(
    "dressed",
    [
        lambda size, noisy: (Odd if size % 2 else Even)(noisy),
        lambda size, noisy: dict([("a", noisy), ("b", 0)][:: 1 if size % 2 else -1]),
        lambda size, noisy: pd.Series([noisy], name=f"n={size}"),
        lambda size, noisy: (noisy, 10**100 + size),
        lambda size, noisy: (noisy, np.zeros(1, np.int32 if size % 2 else np.int64)),
    ],
    ids=["class", "order", "name", "huge", "dtype"],
)
def test_a_law_that_leaves_out_what_varies_earns_no_pass(dressed):
    def count(rows, rng, shown=len):
        return dressed(shown(rows), len(rows) + rng.laplace())

    leaky = run(count, dpcheck.AddRemove(), calls=60)
    assert leaky.verdict == "unknown" and "names or order" in str(leaky)
    assert run(partial(count, shown=lambda _: 1), dpcheck.AddRemove(), calls=60).verdict == "tested"


def test_a_pass_by_tracing_says_what_it_trusts():
    observed = run(lambda rows, rng: (total(rows, rng), rows.sum()), observe=lambda both: both[0])
    assert observed.method == "traced" and any("observe" in each for each in observed.trusts)
    again = dpcheck.replay(run(THIN).evidence, total)
    assert again.verdict == "tested" and "saw all its randomness" in again.trusts[-1]
