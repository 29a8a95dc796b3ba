"""The quantities and models of the printed lower bound, whose algorithm leaks blocks of rows.

Rows drawn from [0, 1] are distinct and have no mass, so a predicate that is 1 on j of them has
h(S) − h(D) = j/n.
"""

from __future__ import annotations

import math
from fractions import Fraction

from dpspec import Draw, integers, probability
from dpspec.papers.ns.notation import alpha, delta, m, n
from dpspec.privacy.finite import independent, law, mean
from dpspec.terms.symbols import Values

blocks = integers("b")
delta_of = probability("δ_A(#1)", r"\delta_{A}(#1)")
"""ε → the least δ for which A is (ε, δ)-DP. So `delta_of(eps) <= delta` says that it is."""
reaches = probability("Pr[h(S) − h(D) ≥ #1]", r"\Pr[h(S) - h(D) \ge #1]")


def block_leakers(draw: Draw) -> Values:
    rows, margin = draw.integer(1, 4), Fraction(draw.integer(1, 8), 8)
    rate, size = Fraction(draw.integer(1, 10), 10), math.ceil(margin * rows)
    leaks = independent(*[law([(0, 1 - rate), (size, rate)])] * (rows // size))
    return {
        n: rows,
        alpha: margin,
        m: size,
        blocks: rows // size,
        delta: rate,
        reaches: lambda at: mean(
            leaks, lambda each: Fraction(sum(each), rows) >= Fraction(at.p, at.q)
        ),
    }
