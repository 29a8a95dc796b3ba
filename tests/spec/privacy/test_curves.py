"""The brackets against values found in other ways, with mpmath."""

import itertools
import math
import random
from fractions import Fraction

import mpmath
import pytest
from flint import fmpz_poly
from mpmath import mpf

from dpspec.privacy.curves import true_epsilon
from dpspec.privacy.grid import Grid
from dpspec.privacy.losses import GaussianLoss, compositions
from dpspec.privacy.spends import Gaussian, Laplace, RandomizedResponse


@pytest.fixture(autouse=True)
def digits():
    with mpmath.workdps(25):
        yield


def gaussian_delta(epsilon, mu):
    shift = -epsilon / mu
    return mpmath.ncdf(shift + mu / 2) - mpmath.exp(epsilon) * mpmath.ncdf(shift - mu / 2)


def response_losses(epsilon, count):
    epsilon = mpf(str(epsilon))
    p = 1 / (1 + mpmath.exp(-epsilon))
    return [
        ((2 * j - count) * epsilon, math.comb(count, j) * p**j * (1 - p) ** (count - j))
        for j in range(count + 1)
    ]


def no_loss_delta(epsilon):
    return max(0, 1 - mpmath.exp(epsilon))


def assert_encloses(found, delta_at, delta, width):
    assert found.lower == 0 or delta_at(mpf(str(found.lower))) >= mpf(str(delta))
    assert delta_at(mpf(str(found.upper))) <= mpf(str(delta))
    assert found.upper - found.lower <= width * found.upper


@pytest.mark.parametrize(
    ("spend", "low", "high"),
    [
        ((Gaussian(10), 100), 4.37715, 4.37725),
        ((Laplace(10), 100), 4.2191, 4.2210),
        ((RandomizedResponse(0.1), 100), 4.30675, 4.30685),
        ((Gaussian(1, 0.01), 1000), 1.8235, 1.8330),
        ((Gaussian(0.8, 0.005), 200), 0.987, 0.989),
    ],
)
def test_known_values(spend, low, high):
    found = true_epsilon([spend], 1e-5)
    assert low <= found.lower <= found.upper <= high


@pytest.mark.parametrize("sigma", [0.02, 0.7, 30])
@pytest.mark.parametrize("delta", [0.3, 1e-5, 1e-30])
def test_gaussians_of_unequal_noise(sigma, delta):
    mu = mpmath.sqrt(3 / mpf(str(sigma)) ** 2 + mpf(2) / 25)
    found = true_epsilon([(Gaussian(sigma), 3), (Gaussian(5), 2)], delta)
    assert_encloses(found, lambda epsilon: gaussian_delta(epsilon, mu), delta, 1e-14)


@pytest.mark.parametrize("seed", range(12))
def test_responses_against_every_outcome(seed):
    draw = random.Random(seed)
    parts = [(round(draw.uniform(0.01, 3), 3), draw.randint(1, 6)) for _ in range(1 + seed % 3)]
    delta = draw.choice([0.4, 1e-2, 1e-6, 1e-20])
    outcomes = [
        (sum(loss for loss, _ in picks), math.prod(mass for _, mass in picks))
        for picks in itertools.product(*(response_losses(*part) for part in parts))
    ]
    assert_encloses(
        true_epsilon([(RandomizedResponse(epsilon), count) for epsilon, count in parts], delta),
        lambda epsilon: sum(mass * no_loss_delta(epsilon - loss) for loss, mass in outcomes),
        delta,
        1e-11 if len(parts) == 1 else 1e-2,
    )


@pytest.mark.parametrize(("sigma", "delta"), [(3, 0.05), (0.05, 1e-12)])
def test_a_gaussian_beside_responses(sigma, delta):
    mu, losses = 1 / mpf(str(sigma)), response_losses(0.3, 7)
    assert_encloses(
        true_epsilon([(Gaussian(sigma), 1), (RandomizedResponse(0.3), 7)], delta),
        lambda epsilon: sum(mass * gaussian_delta(epsilon - loss, mu) for loss, mass in losses),
        delta,
        1e-3,
    )


@pytest.mark.parametrize("delta", [0.2, 1e-3])
def test_two_laplaces_by_quadrature(delta):
    def one(epsilon):  # δ(ε) of Laplace noise of scale 1
        return no_loss_delta(epsilon if epsilon < -1 else (epsilon - 1) / 2)

    def two(epsilon):
        kinks = sorted({-1, 1, *(min(1, max(-1, epsilon + side)) for side in (-1, 1))})
        middle = mpmath.quad(lambda x: mpmath.exp((x - 1) / 2) / 4 * one(epsilon - x), kinks)
        return middle + one(epsilon - 1) / 2 + one(epsilon + 1) / (2 * mpmath.e)

    assert_encloses(true_epsilon([(Laplace(1), 1)], delta), one, delta, 1e-14)
    assert_encloses(true_epsilon([(Laplace(1), 2)], delta), two, delta, 1e-4)


def test_two_subsampled_gaussians_by_quadrature():
    rate = mpf("0.3")

    def one(epsilon):
        inner = (mpmath.exp(epsilon) - 1 + rate) / rate
        return rate * gaussian_delta(mpmath.log(inner), 1) if inner > 0 else no_loss_delta(epsilon)

    def two(epsilon):
        def term(x):
            ratio = 1 - rate + rate * mpmath.exp(x - 0.5)
            return mpmath.npdf(x) * ratio * one(epsilon - mpmath.log(ratio))

        kink = mpmath.log((mpmath.exp(epsilon) / (1 - rate) - 1 + rate) / rate) + 0.5
        with mpmath.workdps(12):
            return mpmath.quad(term, [-10, 0, kink, 12])

    assert_encloses(true_epsilon([(Gaussian(1, 0.3), 1)], 1e-3), one, 1e-3, 1e-14)
    assert_encloses(true_epsilon([(Gaussian(1, 0.3), 2)], 1e-3), two, 1e-3, 1e-4)


def test_adding_a_row_is_bounded_apart_from_removing_one():
    _, added = compositions([(Gaussian(1, 0.3), 1)])
    grid, rate = Grid(added, Fraction(1, 200), 60), mpf("0.3")

    def delta_at(ratio):
        x = mpmath.log((1 / ratio - 1 + rate) / rate) + 0.5
        return mpmath.ncdf(x) - ratio * ((1 - rate) * mpmath.ncdf(x) + rate * mpmath.ncdf(x - 1))

    low, high = (float(end(Fraction(1, 100))) for end in (grid.ratio_below, grid.ratio_above))
    assert delta_at(mpf(high)) <= 0.01 <= delta_at(mpf(low))
    assert high - low < 1e-3


@pytest.mark.parametrize("step", [Fraction(3), Fraction(1, 3), Fraction(1, 40)])
@pytest.mark.parametrize("bits", [6, 14, 22, 60])
def test_a_poor_grid_is_wide_but_never_wrong(step, bits):
    grid = Grid(((GaussianLoss(Fraction(1, 4)), 13),), step, bits)
    truth, delta = math.exp(true_epsilon([(Gaussian(2), 13)], 0.01).lower), Fraction(1, 100)
    assert 1 <= float(grid.ratio_below(delta)) <= truth <= float(grid.ratio_above(delta))


def test_dividing_a_polynomial_rounds_each_coefficient_down():
    draw = random.Random(0)
    units = [draw.getrandbits(draw.randint(1, 200)) for _ in range(3000)] + [1 << 200]
    assert fmpz_poly(units) // (1 << 90) == fmpz_poly([unit >> 90 for unit in units])


def test_at_delta_zero_epsilons_add_up_and_a_gaussian_has_none():
    pure = [(Laplace(10), 3), (RandomizedResponse(0.1), 7)]
    assert (true_epsilon(pure, 0).lower, true_epsilon(pure, 0).upper) == (1, 1)
    assert true_epsilon([*pure, (Gaussian(100), 1)], 0).lower == math.inf


def test_hardly_any_noise_still_has_a_bracket():
    low, high = true_epsilon([(Gaussian(1e-6, 0.01), 1000)], 1e-5)
    assert 1e11 < low <= high < math.inf
