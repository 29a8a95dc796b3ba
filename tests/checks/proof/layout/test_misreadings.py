"""Ordinary LaTeX that invites a reading which its author did not mean."""

import re
from pathlib import Path

import pytest

import dpcheck

K = "k >= 1"
CASES = [
    (r"(x+1)^2 &\stackrel{\eqref{eq:def-x}}{=} x^2+1 \\ &\le x^2 + 2", (), "refuted"),
    (r"(x+1)^2 \stackrel{\text{def}}{=} x^2+1 \le x^2 + 2", (), "refuted"),
    (r"y &:= 2x \\ y &:= 3x", (), "refuted"),
    (r"y \stackrel{\mathrm{def}}{=} x^2 \ge 0", (), "proved"),
    (r"\rho = x^2 \le 2x^2", (), "proved"),
    (r"\sum_{i=1}^3 x_i^2 \ge \sum_{i=1}^3 x_i", r"x_i \in \mathbb{Z}", "whole member"),
    (r"\sum_{i=1}^k x_i \le k", [r"x_t \le 1 \text{ for all } t \in [k]", K], "proved"),
    (r"\sum_{i=1}^k x_i \ge 0", [r"x_k \ge 0 \text{ for all } k", K], "every index"),
    (r"\sum_{i=1}^3 r_i \le 3 r_1", "r_i = x_i^2", "refuted"),
    (r"a \le 1 \quad \text{if } a \le 1 + t \text{ for all } t > 0", (), "only be said of"),
    (r"\sum_{i=1}^2 x_i + \sum_{2 < i \le 4} x_i = \sum_{i=1}^4 x_i", (), "proved"),
    (r"\sum_{i<j} x_i x_j \ge 0", (), "two indices"),
    (r"x \le x+1 \quad \text{(by Lemma 2)} \quad \le x", (), "cannot read"),
    (r"x &\le x+1 & (x+1)^2 &\le x^2 \\ y &\le y+1", (), "cannot read"),
    (r"|x| &\le x^2 && \text{if } x \ge 0 \\ &\le -x && \text{if } x \le 0", (), "assumed here"),
    (r"x^2 &\le x \\ x^3 &\le x \quad \text{if } 0 \le x \le 1", (), "refuted"),
    (r"x^2 \le x \quad \text{(since } 0 \le x \le 1)", (), "assumed here"),
    (r"x^2 \le x - 9 \quad \text{since $0 \le x \le 1$}", (), "refuted"),
    (r"e^x \le 1 + 2x \quad \text{as } x \to 0^+", (), "cannot read"),
    ("Σ_{i=1}^10 i = 55", (), "proved"),
    (r"\sum_{i=1}^10 i = 55", (), "several digits"),
    (r"\sum_{i<3} \frac{1}{2^i} = 7/4", (), "start at 0 or at 1"),
    (r"\sum_{i<3} x < 3x", "x > 0", "start at 0 or at 1"),
    (r"\sum_{i=1}^3 x_{(i)} y_i = \sum_{i=1}^3 x_i y_i", (), "order statistic"),
    (r"\max_{0 \le T \le 1} T(1-T) \le 0", (), "refuted"),
    (r"{\lambda \over 2} \le \lambda. \qquad (8)", r"\lambda > 0", "proved"),
    (r"c &= f(x) \\ &= 2c", (), "line 1"),
]


@pytest.mark.parametrize(("claim", "assume", "outcome"), CASES)
def test_it_is_read_as_meant_or_refused(claim, assume, outcome):
    if outcome in ("proved", "refuted"):
        assert dpcheck.prove(claim, assume, steps=200_000).verdict == outcome
    else:
        with pytest.raises(dpcheck.InputError, match=outcome):
            dpcheck.prove(claim, assume, steps=200_000)


@pytest.mark.parametrize(
    ("start", "why"), [(r"\Pr[X > t]", "a probability"), ("f(x)", "function"), ("D", "said of D")]
)
def test_a_chain_is_checked_from_where_it_turns_into_algebra(start, why):
    for end, verdicts in [("x^2 + 1", ["unknown", "proved"]), ("x", ["unknown", "refuted"])]:
        result = dpcheck.prove(rf"{start} &\le 2x \\ &\le {end}")
        assert why in result.lines[0].reason
        for each in (result, dpcheck.replay(result.evidence)):
            assert [line.verdict for line in each.lines] == verdicts and each.exit_status


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2, which Debian 12 has, matches those wrongly. An atomic group does the same."""
    files = Path(dpcheck.__file__).parent.rglob("*.py")
    assert [x.name for x in files if re.search(r"[)}][*+?]\+", x.read_text("utf-8"))] == []
