import re

import pytest

from dpcheck import L1, LInf, assert_private, audit
from dpspec.mechanisms import ALL, laplace


def audited(mechanism, check=audit, **options):
    claim = mechanism.claim
    kind = {"l1": L1, "linf": LInf}[claim.neighbours]
    neighbours = kind(claim.size, claim.bounds, claim.integers)
    return check(mechanism, neighbours, epsilon=claim.epsilon, delta=claim.delta, seed=0, **options)


@pytest.mark.parametrize("mechanism", [m for m in ALL if not m.flaw], ids=lambda m: m.name)
def test_sampling_passes_the_correct_ones(mechanism):
    result = audited(mechanism, calls=20_000, real_numbers=mechanism.claim.real_numbers)
    assert result.verdict == "tested", result


@pytest.mark.parametrize("mechanism", [m for m in ALL if m.flaw], ids=lambda m: m.name)
def test_sampling_refutes_the_broken_ones(mechanism):
    with pytest.raises(AssertionError, match="chance of a false alarm"):
        audited(mechanism, assert_private, calls=10**6, real_numbers=mechanism.claim.real_numbers)


@pytest.mark.parametrize("mechanism", [m for m in ALL if m.law], ids=lambda m: m.name)
def test_the_exact_laws_prove_each_claim_or_show_its_flaw(mechanism):
    result = audited(mechanism, exact=True, seconds=3600)
    assert result.verdict == ("refuted" if mechanism.flaw else "proved"), result
    if stated := re.search(r"true ε is ([\d.]+)", mechanism.flaw or ""):
        assert result.epsilon_lower_bound == pytest.approx(float(stated[1]), abs=0.005)
    assert ("no ε holds" in result.reason) == ("no ε holds" in (mechanism.flaw or ""))


def test_the_textbook_laplace_leaks_through_its_floats():
    assert audited(laplace, calls=50_000).witness.float_bits
