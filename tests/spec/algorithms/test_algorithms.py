"""Each algorithm is simulated against its exact probabilities, and audited."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

import dpcheck
from dpspec import algorithms
from dpspec.algorithms import WorstCaseAlgorithm, choice_law

RUNS = 40_000


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def assert_follows(draws, law):
    counts = np.bincount(draws, minlength=len(law))
    assert chisquare(counts, np.asarray(law) * len(draws)).pvalue > 1e-4


def assert_rate(hits, chance):
    assert binomtest(int(hits.sum()), hits.size, chance).pvalue > 1e-4


def audit(mechanism, neighbours, **claim):
    return dpcheck.audit(
        mechanism, neighbours, calls=60_000, seed=1, real_numbers=True, black_box=True, **claim
    ).verdict


def coin_predicates(samples, rng):
    """It ignores the rows: each run gets "x is 0" or "x is 1"."""
    coin = rng.integers(2, size=samples.shape[:-1], dtype=bool)
    return np.stack([coin, ~coin], axis=-1)


def both_predicates(samples, rng):
    return np.broadcast_to([[True, False], [True, True]], (*samples.shape[:-1], 2, 2))


def test_choose_follows_its_law_and_takes_huge_scores(rng):
    law = choice_law([0, 1, 3], 1)
    assert law == pytest.approx(np.exp([0, 0.5, 1.5]) / np.exp([0, 0.5, 1.5]).sum())
    assert_follows(algorithms.choose(np.tile([0, 1, 3], (RUNS, 1)) + 1e15, 1, rng), law)


def test_the_monitor_follows_its_law(rng):
    samples, holdout = np.array([[1, 1, 1], [0, 0, 1]]), np.array([0, 1, 1])
    h, index = algorithms.monitor(
        coin_predicates, np.tile(samples, (RUNS, 1, 1)), np.tile(holdout, (RUNS, 1)), 1, rng
    )
    law = np.zeros(4)
    for values in itertools.product((0, 1), repeat=2):
        scores = [sum(s == x) - sum(holdout == x) for s, x in zip(samples, values, strict=True)]
        for i, chance in enumerate(choice_law(scores, 1)):
            law[2 * i + values[i]] += chance / 4
    assert_follows(2 * index + h[:, 1], law)


def test_the_selector_follows_its_law(rng):
    sample, holdout = np.tile([1, 1, 1], (RUNS, 1)), np.tile([0, 0, 1], (RUNS, 1))
    h, index = algorithms.selector(both_predicates, sample, holdout, 1, rng)
    assert (h[:, 1] == index).all()
    assert_follows(index, choice_law([2, 0], 1))


def monitored(data, rng, size):
    samples = np.tile(np.reshape(data, (2, 2)), (size, 1, 1))
    h, index = algorithms.monitor(coin_predicates, samples, np.tile([0, 1], (size, 1)), 2, rng)
    return 2 * index + h[:, 1]


def selected(data, rng, size):
    rows = np.tile(data, (size, 1))
    return algorithms.selector(both_predicates, rows[:, :2], rows[:, 2:], 2, rng)[1]


def learned(data, rng, size):
    rows = np.tile([0, 1, 1, 2], (size, 1))
    return algorithms.learn_threshold(rows, np.tile(data, (size, 1)), 3, 2, rng)


def blocks_leaked(data, rng, size):
    return algorithms.leak_blocks(np.tile(data, (size, 1)), 2, 0.2, rng)


def subset_leaked(data, rng, size):
    return algorithms.leak_subset(np.tile(data, (size, 1)), 0.3, 0.2, rng)


@pytest.mark.parametrize(
    ("mechanism", "claim", "too_strong"),
    [
        (monitored, {"epsilon": 2}, {"epsilon": 0.3}),
        (selected, {"epsilon": 2}, {"epsilon": 0.3}),
        (learned, {"epsilon": 2}, {"epsilon": 0.3}),
        (blocks_leaked, {"epsilon": 0, "delta": 0.2}, {"epsilon": 0, "delta": 0.15}),
        (subset_leaked, {"epsilon": 0, "delta": 0.2}, {"epsilon": 0, "delta": 0.15}),
    ],
)
def test_an_audit_passes_the_claim_and_refutes_a_stronger_one(mechanism, claim, too_strong):
    pairs = dpcheck.Pairs([([0, 0, 0, 0], [1, 0, 0, 0]), ([0, 1, 1, 1], [0, 1, 1, 0])])
    assert audit(mechanism, pairs, **claim) == "tested"
    assert audit(mechanism, pairs, **too_strong) == "refuted"


@pytest.mark.parametrize(
    ("leak", "n", "chance"),
    [
        (lambda rows, rng: algorithms.leak_blocks(rows, 10, 0.05, rng), 20, 1 - 0.95**10),
        (lambda rows, rng: algorithms.leak_subset(rows, 0.1, 0.05, rng), 11, 0.05 * 11 / 2),
    ],
)
def test_the_leakers_overfit_as_often_as_the_formula_says(rng, leak, n, chance):
    sample = rng.random((RUNS, n))
    leaked = leak(sample, rng)
    assert_rate(algorithms.was_leaked(leaked, sample).mean(axis=-1) >= 0.1, chance)
    assert not algorithms.was_leaked(leaked, rng.random((RUNS, 5))).any()


def test_the_learner_follows_its_law_which_is_exactly_private(rng):
    rows = list(itertools.product(range(3), (0, 1)))
    datasets = np.array(list(itertools.product(rows, repeat=2)))
    laws = algorithms.threshold_law(datasets[..., 0], datasets[..., 1], 3, 1)
    for data, law in zip(datasets, laws, strict=True):
        mistakes = [sum((x >= t) != y for x, y in data) for t in range(4)]
        assert law == pytest.approx(choice_law(np.negative(mistakes), 1))
    near = (datasets[:, None] != datasets).any(axis=-1).sum(axis=-1) == 1
    assert 0.5 < np.log(laws[:, None] / laws)[near].max() <= 1
    sample, labels = np.tile(datasets[9].T[:, None], (1, RUNS, 1))
    assert_follows(algorithms.learn_threshold(sample, labels, 3, 1, rng), laws[9])


def test_the_learner_learns(rng):
    sample = rng.integers(1000, size=(50, 2000))
    assert abs(algorithms.learn_threshold(sample, sample >= 300, 1000, 1, rng) - 300).max() < 20


@pytest.mark.parametrize("sides", [1, 2])
def test_the_worst_case_algorithm_overfits_that_often(rng, sides):
    algorithm = WorstCaseAlgorithm(20, 0.5, 0.01, 0.3, sides=sides)
    bits, ones = algorithm.on_sample(rng.integers(algorithm.domain, size=(RUNS, 20)), rng)
    gap = bits.mean(axis=-1) - ones / algorithm.domain
    assert algorithm.tolerance < 1e-7
    assert_rate((abs(gap) if sides == 2 else gap) >= 0.3 - 1e-12, algorithm.failure)


def test_written_out_on_a_small_domain_it_stays_within_its_tolerance(rng):
    algorithm = WorstCaseAlgorithm(2, 0.5, 0.05, 0.4, domain=500)
    sample = rng.integers(algorithm.domain, size=(4000, 2))
    h = algorithm(sample, rng)
    gap = np.take_along_axis(h, sample, axis=-1).mean(axis=-1) - h.mean(axis=-1)
    rate, noise = (abs(gap) >= 0.4 - 1e-12).mean(), 4 * math.sqrt(0.25 / 4000)
    assert algorithm.failure * (1 - algorithm.tolerance) - noise < rate < algorithm.failure + noise


@pytest.mark.parametrize(("epsilon", "verdict"), [(1, "tested"), (0.2, "refuted")])
def test_the_worst_case_algorithm_is_private_with_repeats_too(epsilon, verdict):
    algorithm = WorstCaseAlgorithm(2, 1, 0.02, 0.5, domain=10)

    def mechanism(data, rng, size):
        return algorithm(np.tile(data, (size, 1)), rng)[:, :3] @ [1, 2, 4]

    pairs = dpcheck.Pairs([([0, 1], [0, 2]), ([0, 0], [0, 1]), ([0, 1], [1, 1])])
    assert audit(mechanism, pairs, epsilon=epsilon, delta=0.02) == verdict


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda rng: algorithms.choose([1, math.nan], 1, rng), "scores"),
        (lambda rng: algorithms.choose([1], -1, rng), "epsilon"),
        (lambda rng: algorithms.leak_blocks(range(11), 5, 0.1, rng), "blocks"),
        (lambda rng: algorithms.leak_subset(range(11), 1.5, 0.1, rng), "alpha"),
        (lambda rng: algorithms.learn_threshold([0, 3], [0, 1], 3, 1, rng), "sample"),
        (lambda rng: algorithms.learn_threshold([0, 1], [0, 2], 3, 1, rng), "labels"),
        (lambda rng: algorithms.monitor(coin_predicates, [[0, 1]], [0], 1, rng), "holdout"),
        (lambda rng: algorithms.monitor(lambda s, _: 2 * s, [[0, 1]], [0, 1], 1, rng), "booleans"),
        (lambda rng: WorstCaseAlgorithm(2, 1, 0, 0.5)([0, 1], rng), "domain"),
    ],
)
def test_bad_input_is_named(rng, call, named):
    with pytest.raises(ValueError, match=named):
        call(rng)


def test_a_choice_has_a_law_at_the_ends_of_the_floats():
    assert choice_law([0, 1], "1e400").tolist() == [0, 1]
    assert choice_law([-1e308, 1e308], 0).tolist() == [0.5, 0.5]
