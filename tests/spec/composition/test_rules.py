"""The rules as a library, against formulas written out again in mpmath."""

import math
import threading
from contextlib import suppress
from fractions import Fraction
from functools import partial

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpspec import composition as c
from dpspec.composition import Budget, BudgetExceeded, Charge

FILTERS = [c.basic_filter, c.advanced_filter, c.whitehouse_filter, c.zcdp_filter]
ODOMETERS = [
    c.basic_odometer,
    c.advanced_odometer,
    c.linear_odometer,
    c.mixture_odometer,
    c.stitched_odometer,
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
mp = mpmath.mp.clone()
mp.dps = 50


def real(value):
    return mp.mpf(repr(value))


def sums(epsilons):
    values = [real(epsilon) for epsilon in epsilons]
    return sum(e * e for e in values), sum(e * mp.expm1(e) / 2 for e in values)


@pytest.mark.parametrize(
    ("rule", "small", "large"), list(zip(FILTERS, (100, 147, 349, 487), (10, 1, 3, 4), strict=True))
)
def test_charges_admitted(rule, small, large):
    for epsilon, count in ((0.01, small), (0.1, large)):
        assert rule([Charge(epsilon)] * count, 1, 1e-6)
        assert not rule([Charge(epsilon)] * (count + 1), 1, 1e-6)


def test_sums_are_exact_decimals():
    assert c.basic_filter([Charge(0.1), Charge(0.2)], 0.3)
    assert not c.basic_filter([Charge(1.0), Charge(1e-300)], 1)
    assert c.basic_composition([Charge(0.1, 1e-7)] * 10) == (1, 1e-6)
    assert c.basic_odometer([Charge(1.0), Charge(1e-30)]) == math.nextafter(1, 2)
    assert c.basic_filter([("1/3", 0), (Fraction(1, 3), 0), (np.float64(0.25), 0)], 1)


@seeded
@given(st.lists(st.floats(1e-4, 2), min_size=1, max_size=5), st.floats(1e-12, 0.36))
def test_each_bound_is_the_next_float_above_its_formula(epsilons, delta):
    (v, drift), ell = sums(epsilons), -mp.log(real(delta))
    wide = ell + mp.log(4 * mp.log(1000, 2))
    start = max(v, real(0.01))
    expected = {
        c.advanced_composition: mp.sqrt(2 * ell * v) + 2 * drift,
        c.linear_odometer: mp.sqrt(2 * ell) * (1 + v) / 2 + v / 2,
        c.mixture_odometer: mp.sqrt(2 * (v + 1) * (mp.log(mp.sqrt(1 + v)) + ell)) + v / 2,
        c.stitched_odometer: start / 2
        + real(1.7)
        * mp.sqrt(start * (mp.log(mp.log(200 * start)) + real(0.72) * (mp.log(real(5.2)) + ell))),
        c.advanced_odometer: drift + 2 * mp.sqrt(v * (1 + mp.log(mp.sqrt(3))) * wide)
        if real(1e-6) <= v <= 1
        else drift + mp.sqrt(2 * (real(1e-6) + v) * (1 + mp.log(1 + 10**6 * v) / 2) * wide),
    }
    for rule, value in expected.items():
        reading = rule([Charge(epsilon) for epsilon in epsilons], delta)
        assert real(math.nextafter(reading, 0)) < value <= real(reading)


@seeded
@given(st.floats(1e-3, 2), st.floats(1e-12, 0.99))
def test_whitehouse_is_decided_to_the_last_float(epsilon, delta):
    v = sums([epsilon] * 3)[0]
    bound = mp.sqrt(-2 * mp.log(real(delta)) * v) + v / 2
    for budget in (math.nextafter(float(bound), side) for side in (0, float(bound), 99)):
        assert c.whitehouse_filter([Charge(epsilon)] * 3, budget, delta) == (bound <= real(budget))


def test_extreme_charges_neither_underflow_nor_overflow():
    for rule in (c.advanced_filter, c.whitehouse_filter):
        assert not rule([Charge(1e-200)], 1e-201, 1e-6)
        assert rule([Charge(1e-200)], 1e-198, 1e-6)
        assert not rule([Charge(1e300)], 1e300, 1e-6)
    assert c.advanced_odometer([Charge(1e300)], 0.1) == math.inf


@pytest.mark.parametrize("rule", FILTERS[1:])
def test_only_free_rounds_fit_without_delta(rule):
    assert rule([Charge(0)], 1, 0) and rule([], 0, 0)
    assert not rule([Charge(1e-9)], 1, 0)


def test_delta_of_the_charges_is_paid_for():
    leaky = [Charge(0.001, 1e-7)] * 5
    assert c.advanced_filter(leaky, 1, 1e-6) and not c.advanced_filter(leaky, 1, 9e-7)
    for rule in (c.whitehouse_filter, c.zcdp_filter):
        assert not rule(leaky, 1, 1e-6) and rule(leaky, 1, 1e-6, reserve=5e-7)
        assert not rule(leaky, 1, 1e-6, reserve=1e-6)
        with pytest.raises(ValueError, match="reserve"):
            rule(leaky, 1, 1e-6, reserve=1e-5)
    assert [odometer(leaky, 0.1) for odometer in ODOMETERS] == [math.inf] * 5
    assert c.advanced_composition(leaky, 5e-7) == math.inf


@pytest.mark.parametrize(("epsilon", "delta"), [(1, 1e-6), (0.1, 0.1), (20, 1e-12), (0, 0.01)])
def test_the_zcdp_cap_is_safe_for_the_gaussian(epsilon, delta):
    mu = mp.sqrt(2 * real(c.zcdp_cap(epsilon, delta)))
    true = mp.ncdf(mu / 2 - epsilon / mu) - mp.exp(epsilon) * mp.ncdf(-mu / 2 - epsilon / mu)
    assert delta / 100 < true <= delta


@pytest.mark.parametrize("bad", [(-0.1, 0), (math.nan, 0), (math.inf, 0), (0.1, -1), (0.1, 2)])
def test_a_bad_charge_is_an_error_and_changes_nothing(bad):
    for rule in [
        *(partial(rule, epsilon=1) for rule in FILTERS),
        *ODOMETERS,
        c.optimal_composition,
    ]:
        with pytest.raises(ValueError, match="a charge's"):
            rule([Charge(0.1), Charge(*bad)], delta=0.1)
    budget = Budget(1, 0.5, rule=lambda *_: True)
    with pytest.raises(ValueError, match="a charge's"):
        budget.spend(*bad)
    assert budget.charges == ()


def test_a_budget_stays_usable_after_a_refusal():
    budget = Budget(1)
    for _ in range(9):
        budget.spend(0.1)
    with pytest.raises(BudgetExceeded):
        budget.spend(0.2)
    budget.spend(0.1)
    assert budget.charges == (Charge(0.1),) * 10 and not budget.admits(1e-300)


def test_threads_cannot_overspend():
    both = threading.Barrier(2)

    def rule(charges, epsilon, delta):
        with suppress(threading.BrokenBarrierError):
            both.wait(0.05)  # without the lock, both would be deciding now
        return c.basic_filter(charges, epsilon, delta)

    def spend():
        with suppress(BudgetExceeded):
            budget.spend(1)

    budget, threads = Budget(1, rule=rule), [threading.Thread(target=spend) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(budget.charges) == 1


def test_charges_may_be_lists_or_the_rows_of_an_array():
    assert c.basic_filter([[0.5, 0]] * 2, 1) and not c.basic_filter(np.array([[0.5, 0]] * 3), 1)
