"""Private multiplicative weights, after Hardt and Rothblum.

Each update costs one sparse-vector test and one Laplace measurement. Their ε is the largest that
fits the budget, by plain addition or by zCDP. The default threshold is 12 times the scale of the
test's noise.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from dpspec.algorithms.arrays import points, positive_whole
from dpspec.arrays import Floats
from dpspec.composition import Charge, zcdp_cap
from dpspec.composition.charges import amount, positive
from dpspec.exact import Number

_TEST_TO_MEASURE = 3
"""The test's ε over the measurement's. The test adds four times the noise for the same ε."""

_NOISE_SCALES = 12
"""The default threshold, in scales of the test's noise: few correct estimates are then retested."""


class Halted(Exception):
    """The updates are used up, so no more queries can be answered."""


class PrivateMultiplicativeWeights:
    """Answers adaptive queries, each an array of a value in [0, 1] for every point of the domain.

    It answers from a public estimate of the data. A sparse-vector test watches for a query on
    which the estimate is wrong by over `threshold`; that one is measured with Laplace noise, and
    the estimate is updated. Only these rounds cost privacy, and after `updates` of them it halts.
    The whole run is (ε, δ)-DP with one row replaced, if floats are taken for real numbers.
    """

    def __init__(
        self,
        sample: ArrayLike,
        domain: int,
        *,
        epsilon: Number,
        delta: Number,
        updates: int,
        threshold: Number | None = None,
        rng: Generator,
    ) -> None:
        domain = positive_whole("domain", domain)
        rows = points("sample", sample, domain)
        if rows.ndim != 1:
            raise ValueError("sample must have one axis")
        self.max_updates, self.updates = positive_whole("updates", updates), 0
        self._measure_epsilon = _measure_epsilon(epsilon, delta, self.max_updates)
        if not self._measure_epsilon:
            raise ValueError("epsilon is too small to share among the updates")
        self._test_epsilon = _TEST_TO_MEASURE * self._measure_epsilon
        self._test_scale = 4 / (len(rows) * self._test_epsilon)
        self._measure_scale = 1 / (len(rows) * self._measure_epsilon)
        default = _NOISE_SCALES * self._test_scale
        self.threshold = default if threshold is None else float(amount(threshold, "threshold"))
        self._data = np.bincount(rows, minlength=domain) / len(rows)
        self._log_weights = np.zeros(domain)
        self._estimate = np.full(domain, 1 / domain)
        self._rng = rng
        self._bar = self._noisy_threshold()

    @property
    def halted(self) -> bool:
        return self.updates == self.max_updates

    @property
    def estimate(self) -> Floats:
        """The public distribution. Reading it costs no privacy."""
        return self._estimate.copy()

    @property
    def charges(self) -> tuple[Charge, ...]:
        """What the run has cost: a test and a measurement for each update, and the open test."""
        test, measure = Charge(self._test_epsilon), Charge(self._measure_epsilon)
        return (test, measure) * self.updates + (() if self.halted else (test,))

    def answer(self, query: ArrayLike) -> float:
        values = self._checked(query, axes=1)
        if self.halted:
            raise Halted(f"all {self.max_updates} updates are used")
        return self._answer(values, float(values @ self._data))

    def answer_all(self, queries: ArrayLike) -> Floats:
        """Answer the rows of a matrix in turn. Those after the halt get NaN."""
        matrix = self._checked(queries, axes=2)
        pairs = zip(matrix, matrix @ self._data, strict=True)
        return np.array([math.nan if self.halted else self._answer(*pair) for pair in pairs])

    def _answer(self, query: Floats, truth: float) -> float:
        guess = float(query @ self._estimate)
        if abs(truth - guess) + self._rng.laplace(scale=self._test_scale) < self._bar:
            return guess
        measured = min(max(truth + self._rng.laplace(scale=self._measure_scale), 0.0), 1.0)
        # This step lowers KL(data ‖ estimate) by 2·error² or more, when the measurement is right.
        self._log_weights += 4 * (measured - guess) * query
        weights = np.exp(self._log_weights - self._log_weights.max())
        self._estimate = weights / weights.sum()
        self.updates += 1
        self._bar = self._noisy_threshold()
        return float(measured)

    def _noisy_threshold(self) -> float:
        return self.threshold + self._rng.laplace(scale=self._test_scale / 2)

    def _checked(self, queries: ArrayLike, axes: int) -> Floats:
        values = np.asarray(queries, dtype=float)
        if values.ndim != axes or values.shape[-1] != len(self._data):
            raise ValueError(f"a query must have one value for each of {len(self._data)} points")
        if values.size and not (values.min() >= 0 and values.max() <= 1):
            raise ValueError("a query's values must lie from 0 to 1")
        return values


def _measure_epsilon(epsilon: Number, delta: Number, updates: int) -> float:
    """The most that fits by adding up ε, or by adding up ρ = ε²/2 under zCDP."""
    by_sum = float(positive(epsilon, "epsilon")) / (updates * (_TEST_TO_MEASURE + 1))
    by_zcdp = math.sqrt(2 * zcdp_cap(epsilon, delta) / (updates * (_TEST_TO_MEASURE**2 + 1)))
    return max(by_sum, by_zcdp) * (1 - 1e-12)  # so that rounding cannot overspend
