"""What a round costs, and the exact sums that the rules are written in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import NamedTuple

from dpspec.exact import Number, exact


class Charge(NamedTuple):
    """The cost of a round that is (epsilon, delta)-differentially private.

    It is plain data, so that a checker can pass a bad one. The rules refuse those.
    """

    epsilon: float
    delta: float = 0.0


Charges = Iterable[tuple[Number, Number]]
"""`Charge`s, or any pairs (ε, δ)."""


@lru_cache(maxsize=4096, typed=True)
def amount(value: Number, name: str) -> Fraction:
    """A finite number that is not negative, read exactly."""
    read = exact(value, name)
    if read < 0:
        raise ValueError(f"{name} must be at least 0, not {value}")
    return read


@lru_cache(maxsize=4096, typed=True)
def chance(value: Number, name: str) -> Fraction:
    """A probability, read exactly."""
    read = amount(value, name)
    if read > 1:
        raise ValueError(f"{name} must be at most 1, not {value}")
    return read


def positive(value: Number, name: str) -> Fraction:
    read = amount(value, name)
    if not read:
        raise ValueError(f"{name} must be above 0")
    return read


class Tally:
    """Charges, checked and counted. No rule here depends on their order."""

    def __init__(self, charges: Charges) -> None:
        try:
            self.entries = [
                (amount(epsilon, "a charge's epsilon"), chance(delta, "a charge's delta"), count)
                for (epsilon, delta), count in Counter(map(tuple, charges)).items()
            ]
        except TypeError:
            raise ValueError("charges must be a sequence of Charge(epsilon, delta)") from None

    @property
    def epsilon(self) -> Fraction:
        """Σεᵢ."""
        return _total([(e.numerator * count, e.denominator) for e, _, count in self.entries])

    @property
    def delta(self) -> Fraction:
        """Σδᵢ."""
        return _total([(d.numerator * count, d.denominator) for _, d, count in self.entries])

    @property
    def squares(self) -> Fraction:
        """V = Σεᵢ²."""
        return _total([(e.numerator**2 * count, e.denominator**2) for e, _, count in self.entries])


def _total(terms: list[tuple[int, int]]) -> Fraction:
    """A sum of fractions with one reduction, where `sum` would make one for each term."""
    common = lcm(*[bottom for _, bottom in terms])
    return Fraction(sum([top * (common // bottom) for top, bottom in terms]), common)
