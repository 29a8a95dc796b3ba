"""Check privacy filters and odometers against the best adaptive analyst.

In `judge`, `histories` puts every history over a menu to the code, `game` and `induction` find the
analyst's best play, `witness` confirms it in Arb, and `check` says what is refuted or proved.
For a budget in ρ or μ, `totals` takes the place of `game`, `induction` and `witness`.
`search` picks what the caller left out.
"""

from dpcheck.audits.filters.api import (
    assert_valid_filter,
    assert_valid_odometer,
    check_filter,
    check_odometer,
)
from dpcheck.audits.filters.calibration import CalibratedFilter, calibrate_filter
from dpcheck.audits.filters.result import FilterResult

__all__ = [
    "CalibratedFilter",
    "FilterResult",
    "assert_valid_filter",
    "assert_valid_odometer",
    "calibrate_filter",
    "check_filter",
    "check_odometer",
]
