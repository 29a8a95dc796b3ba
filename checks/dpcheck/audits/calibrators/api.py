"""The entry points."""

from __future__ import annotations

from dpcheck.audits.calibrators.result import CalibratorResult, undecided
from dpcheck.audits.calibrators.search import CalibratorLoop
from dpcheck.audits.frame import after, demand, read_options
from dpcheck.targets.loading import Target
from dpspec.exact import Number


def check_calibrator(
    calibrator: Target,
    *,
    seconds: Number | None = None,
    calls: Number | None = None,
    seed: int | None = None,
    strict: bool = False,
) -> CalibratorResult:
    """Check that the σ of `calibrator(epsilon, delta)` is enough noise for that budget.

    It is also given `rate` and `count` if it names them: σ is then for `Gaussian(sigma, rate)`, run
    `count` times. It raises NotImplementedError or ValueError to decline. The options are those of
    `check_accountant`.

    >>> check_calibrator(lambda epsilon, delta: 1 / epsilon).verdict == "refuted"
    True
    """
    options = read_options(calls=calls, seconds=seconds, seed=seed, strict=strict)
    return CalibratorLoop.check(calibrator, options, undecided)


@after(check_calibrator)
def assert_sound_calibrator(result: CalibratorResult) -> CalibratorResult:
    """`check_calibrator` for a test suite: anything but a pass is an AssertionError.

    >>> assert_sound_calibrator(lambda epsilon, delta: 1 + 10 / epsilon).verdict == "tested"
    True
    """
    __tracebackhide__ = True
    return demand(result)
