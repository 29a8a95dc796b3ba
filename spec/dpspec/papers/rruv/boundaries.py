"""The boundaries that only the proofs need."""

from sympy import Rational, log, sqrt

from dpspec.composition.bounds import Operand

POWER, SERIES, MIDDLE = Rational(7, 5), Rational("3.11"), Rational(17, 12)
"""Epoch j of the stitched odometer gets the share j^−POWER / SERIES of δ, and a line that is
tightest at MIDDLE times the epoch's start."""


def line(v: Operand, slope: Operand, level: Operand) -> Operand:
    """Where slope·M − slope²·v/2 reaches the level."""
    return level / slope + slope * v / 2


def tangent_slope(y: Operand, level: Operand) -> Operand:
    """The slope whose line touches √(2·level·v) at v = y."""
    return sqrt(2 * level / y)


def mixture_level(m: Operand, v: Operand, y: Operand) -> Operand:
    """The logarithm of the mean of exp(λm − λ²v/2) over λ ~ N(0, 1/y)."""
    return m * m / (2 * (v + y)) - log(1 + v / y) / 2


def mixture(v: Operand, y: Operand, level: Operand) -> Operand:
    """Where `mixture_level` reaches the level."""
    return sqrt((v + y) * (2 * level + log(1 + v / y)))


def epoch_level(epoch: Operand, ell: Operand) -> Operand:
    return ell + log(SERIES) + POWER * log(epoch)
