import collections
import dataclasses
import functools
import itertools
import math
import sys
import threading
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcheck import (
    L1,
    AddRemove,
    InputError,
    LInf,
    Pairs,
    Replace,
    assert_sensitivity,
    check_sensitivity,
    replay,
)
from dpcheck.adapters.crosshair import solving as symbolic
from dpcheck.neighbours import decode_data

UNIT = (0, 1)
MANY = {"bounds": (0, 10**6), "integers": True}
ONE_PAIR = Pairs(([0], [1]))

pytestmark = pytest.mark.usefixtures("effort")


def clamp(x):
    return 0 if x != x else min(max(x, 0), 1)


def refuted(statistic, neighbours, claim, **options):
    """The witness as lists, once it has been checked without dpcheck's help and replayed."""
    result = check_sensitivity(statistic, neighbours, claim=claim, seed=0, **options)
    assert result.verdict == "refuted", result
    a, b = (decode_data(result.evidence[side]) for side in "ab")
    assert neighbours.are_neighbours(a, b)
    if "norm" not in options and math.isfinite(result.largest):
        assert abs(Fraction(float(statistic(a))) - Fraction(float(statistic(b)))) > claim
    assert replay(result.evidence, statistic).verdict == "refuted"
    return sorted([a.tolist(), b.tolist()], key=len)


@pytest.mark.parametrize(
    ("statistic", "neighbours", "claim", "norm", "largest"),
    [
        (lambda d: sum(map(clamp, d)), AddRemove(size=30), 1, "l1", 1),
        (np.mean, Replace(UNIT, size=10), 0.1, "l1", 0.1),
        (len, AddRemove(), 3, "l1", 1),
        (lambda d: np.histogram(d, 4, UNIT)[0], Replace(UNIT, size=8), 2, "l1", 2),
        (lambda d: d.sum(axis=0), AddRemove([(0, 3), (-4, 0)], size=9), 5, "l2", 5),
        (np.sort, LInf(4, (0, 100)), 1, "linf", 1),
        (lambda d: (x for x in d if x > 0.5), AddRemove(UNIT, size=9), 1, "rows", 1),
        (lambda d: d * 2, Replace(UNIT, size=3), 1, "rows", 1),
        (collections.Counter, AddRemove(rows=st.text("ab", max_size=2), size=9), 1, "l1", 1),
        (sum, AddRemove(UNIT, size=9, rows_per_person=3), 3, "l1", 3),
    ],
)
def test_a_true_claim_is_tested_with_its_largest_move(statistic, neighbours, claim, norm, largest):
    result = assert_sensitivity(statistic, neighbours, claim=claim, norm=norm)
    assert (result.verdict, result.witness, result.evidence) == ("tested", None, None)
    assert result.largest == pytest.approx(largest)
    with pytest.raises(AssertionError, match="refuted"):
        assert_sensitivity(statistic, neighbours, claim=largest * 0.999, norm=norm)


def test_a_one_sided_clamp():
    a, b = refuted(lambda d: sum(min(x, 1) for x in d), AddRemove((-50, 50)), 1)
    assert (len(a), len(b), min(b)) == (1, 2, -50)


def test_nan_passes_a_clamp():
    _, b = refuted(lambda d: np.clip(d, 0, 1).sum(), AddRemove(), 1)
    assert len(b) <= 2 and np.isnan(b).sum() == 1


@pytest.mark.parametrize(
    ("dtype", "neighbours", "claim", "rows"),
    [
        (np.int8, AddRemove(UNIT, integers=True), 1, 128),
        (np.int16, Replace((0, 100), integers=True, size=1000), 100, 1000),
        (np.int32, AddRemove(**MANY, size=3000), 10**6, 2148),
        (np.int64, AddRemove((0, 2**62), integers=True), 2**62, 2),
    ],
)
def test_integer_overflow(dtype, neighbours, claim, rows, effort, monkeypatch):
    monkeypatch.setattr("dpcheck.audits.deterministic.search.jumps.QUICK_SECONDS", math.inf)
    effort(shrunk=30)
    assert len(refuted(lambda d: np.sum(d, dtype=dtype), neighbours, claim)[1]) == rows


@pytest.mark.parametrize(
    ("statistic", "neighbours"),
    [
        (lambda d: np.sum(d, dtype=np.float32), Replace(UNIT)),
        (sum, Replace((1e15, 1e15 + 1))),
        (lambda d: round(sum(d)), Replace(UNIT)),
        (lambda d: (sum(d) + 2.0**53) - 2.0**53, AddRemove(UNIT)),
    ],
)
def test_rounding_that_matters(statistic, neighbours):
    assert len(refuted(statistic, neighbours, 1)[1]) <= 10


def test_rounding_in_the_last_bits_needs_strict():
    result = check_sensitivity(np.sum, Replace(UNIT, size=3), claim=1, seed=0)
    assert (result.verdict, result.rounding) == ("tested", True)
    refuted(np.sum, Replace(UNIT, size=3), 1, strict=True)


@pytest.mark.parametrize(
    ("move", "verdict", "rounding"),
    [
        (Fraction(1, 10), "tested", False),
        (Fraction(10**9 + 1, 10**10), "tested", True),
        (Fraction(10**9 + 1, 10**10) + Fraction(1, 10**50), "refuted", False),
    ],
)
@pytest.mark.parametrize("norm", ["l1", "l2", "linf"])
def test_the_rounding_rule_is_exact(move, verdict, rounding, norm):
    result = check_sensitivity(lambda d: int(d[0]) * move, ONE_PAIR, claim=0.1, norm=norm)
    assert (result.verdict, result.rounding) == (verdict, rounding)


@pytest.mark.parametrize(
    ("statistic", "neighbours"),
    [
        (lambda d: sum(5 if 3 * x + 1 == 220537 else 1 for x in d), AddRemove(**MANY)),
        (lambda d: sum(5 if 2 * x == 147024 else clamp(x) for x in d), Replace(size=10)),
        (lambda d: d.size + (d * 3 + 1 == 220537).sum(), AddRemove(**MANY, size=5)),
        (lambda d: np.where(np.asarray(d, float) == 73512, 5, 1).sum(), AddRemove(**MANY)),
        (lambda d: 9 * (d[2] * 2 == 147024), L1(4, **MANY)),
    ],
)
def test_a_branch_on_one_magic_value(statistic, neighbours, effort, monkeypatch):
    effort(paths=60)
    monkeypatch.setattr("dpcheck.neighbours.search.datasets.chains.CORNER_SIZES", (5,))
    assert 73512 in itertools.chain(*refuted(statistic, neighbours, 1))


def test_the_position_of_a_new_row():
    def in_twos(data):
        return list(zip(data[::2], data[1::2], strict=False))

    a, b = refuted(in_twos, AddRemove(UNIT), 1, norm="rows")
    assert len(b) == 3 and b[:2] != a


def test_a_sum_that_sticks_at_its_limit():
    def sticky(data):
        return functools.reduce(lambda total, x: total if total >= 20 else total + x, data, 0)

    refuted(sticky, AddRemove((-1, 1), integers=True), 1)


def test_one_position_and_one_size(effort):
    effort(swept=1100)
    refuted(lambda d: d.sum() + d[len(d) // 3], Replace(UNIT, size=50), 1)
    assert len(refuted(lambda d: len(d) + (len(d) ** 2 == 137**2), AddRemove(), 1)[1]) == 137


def test_a_peak_inside_the_domain_is_climbed(effort):
    effort(climbed=600)

    def bump(data):
        return np.exp(-((data - [math.pi / 10, math.e / 4]) ** 2).sum(axis=1)).sum()

    refuted(bump, AddRemove([UNIT, UNIT], size=1), 0.99999)


def test_a_small_domain_is_gone_through_but_is_only_tested():
    result = check_sensitivity(sum, Replace((0, 2), integers=True, size=2), claim=2)
    assert result.verdict == "tested"
    assert "every pair there is (18)" in str(result)


def test_an_exception_on_one_side_refutes_but_hides_no_plain_violation():
    assert refuted(max, AddRemove(UNIT), 1) == [[], [0]]
    assert check_sensitivity(max, AddRemove((0, 5)), claim=1).witness["distance"] == "5"
    assert_sensitivity(max, AddRemove(UNIT, size=4, min_size=1), claim=1)


def test_a_shape_that_follows_the_data():
    result = check_sensitivity(np.bincount, AddRemove((0, 5), integers=True, size=3), claim=9)
    assert (result.verdict, result.largest) == ("refuted", math.inf)


@pytest.mark.filterwarnings("error")
def test_a_warning_is_no_output_even_where_warnings_are_errors():
    assert assert_sensitivity(lambda d: min(1, 1 / d[0]), ONE_PAIR, claim=0).largest == 0


def test_a_statistic_that_changes_its_input_or_reuses_its_output():
    buffer = np.zeros(1)

    def careless(data):
        buffer[0], data[:] = 3 * data.sum(), 0
        return buffer

    assert check_sensitivity(careless, Replace(UNIT), claim=1).verdict == "refuted"


def interrupt(data):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("statistic", "words"),
    [
        (lambda d: sum(d) + np.random.laplace(), "not deterministic"),
        (lambda d: np.random.random() / 100, "not deterministic"),
        (lambda d: 1 / 0, "ZeroDivisionError"),
        (lambda d: None, "never returned a finite number"),
        (lambda d: math.nan, "never returned a finite number"),
        (lambda d: object(), "type object"),
        (lambda d: np.zeros(10**7), "more than 1,000,000"),
        (lambda d: pytest.fail("no"), "raised Failed"),
        (lambda d: sys.exit(3), "sys.exit(3)"),
    ],
)
def test_what_cannot_be_judged_is_unknown(statistic, words):
    neighbours = Replace((0, 3), integers=True, size=2)
    result = check_sensitivity(statistic, neighbours, claim=3)
    assert result.verdict == "unknown"
    assert words in result.reason
    with pytest.raises(AssertionError, match="unknown"):
        assert_sensitivity(statistic, neighbours, claim=3)


def test_an_interrupt_is_unknown_but_stops_a_test_run():
    assert check_sensitivity(interrupt, ONE_PAIR, claim=1).verdict == "unknown"
    with pytest.raises(KeyboardInterrupt):
        assert_sensitivity(interrupt, ONE_PAIR, claim=1)


def test_a_violation_survives_an_interrupt_while_it_is_shrunk():
    calls = itertools.count()
    result = check_sensitivity(
        lambda d: interrupt(d) if next(calls) > 22 else 5 * d.sum(),
        Replace((0, 1e6), size=9),
        claim=1,
    )
    assert result.verdict == "refuted"


def test_an_endless_path_in_the_solver_is_told(monkeypatch):
    monkeypatch.setattr(symbolic, "PATH_SECONDS", 0.3)

    def stuck_on_lists(data):
        if isinstance(data, list):
            threading.Event().wait()
        return len(data)

    assert "did not end" in str(assert_sensitivity(stuck_on_lists, AddRemove(size=3), claim=1))


def test_a_seed_repeats_the_run():
    first, again = (check_sensitivity(np.sum, Replace(UNIT, size=5), claim=1, seed=4) for _ in "ab")
    assert first == again


def test_it_works_inside_a_hypothesis_test_and_leaves_nothing(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert_sensitivity(len, AddRemove(size=3), claim=1)
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([], ("", ""))

    @settings(max_examples=2, derandomize=True, database=None, deadline=None)
    @given(st.integers(1, 5))
    def check(top):
        assert assert_sensitivity(sum, AddRemove((0, top), size=3), claim=top).largest >= top

    check()


def test_a_domain_without_neighbours_is_refused():
    with pytest.raises(InputError, match="no two"):
        check_sensitivity(len, Replace(rows=[1], size=2), claim=0)


@pytest.mark.parametrize(
    "options", [{"claim": -1}, {"claim": math.nan}, {"norm": "l3"}, {"seed": -1}, {"seconds": 0}]
)
def test_bad_input_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        check_sensitivity(sum, ONE_PAIR, **{"claim": 1} | options)


@dataclasses.dataclass(frozen=True)
class Visit:
    minutes: int

    def capped(self):
        return min(self.minutes, 1)


def test_a_replay_does_not_blame_mended_code_for_what_a_witness_cannot_hold():
    counters = Pairs((collections.Counter(), collections.Counter(x=1)))
    found = check_sensitivity(lambda counts: 5 * counts["x"], counters, claim=1)
    assert replay(found.evidence, lambda counts: counts["x"]).verdict == "tested"

    def raw(rows):
        return sum(row.minutes for row in rows)

    visits = AddRemove(rows=[Visit(0), Visit(5)], size=1)
    found = check_sensitivity(raw, visits, claim=1)
    assert replay(found.evidence, raw).verdict == "refuted"
    mended = replay(found.evidence, lambda rows: sum(row.capped() for row in rows))
    assert mended.verdict == "unknown" and "lose their class" in mended.reason

    def inverse(rows):
        return sum(1 / row.minutes for row in rows)

    found = check_sensitivity(inverse, visits, claim=1)
    assert replay(found.evidence, inverse).verdict == "refuted"
    mended = replay(found.evidence, lambda rows: sum(row.capped() for row in rows))
    assert mended.verdict == "unknown"


def test_the_order_of_keys_is_noticed_inside_equal_lists():
    def nested(x):
        return [1.0, [dict.fromkeys("ab" if x else "ba", 1)], float(x)]

    found = check_sensitivity(nested, Pairs((0, 1)), claim=1)
    assert "order of the keys" in found.trusts[-1]
