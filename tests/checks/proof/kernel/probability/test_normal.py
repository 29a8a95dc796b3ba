"""A term and its normal form have the same value, and the fuzzer would notice if they had not."""

import inspect
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks import calculus as fuzzer
from dpcheck.proof.kernel.probability import normal
from dpspec.terms.definitions import DEFINITIONS
from dpspec.terms.operations import RELATIONS
from dpspec.terms.parts import defined_as, every_part
from dpspec.terms.term import ARITHMETIC

OTHERS = "var bound const arb num nil true false not and or implies all indicator if lam app pair"
OTHERS += " fst snd snoc ret uniform bind mean weighted sum rec fold"

FAULTS = {
    "x·(1/x) = 1": ("return normal(a * b**-1)", "return ONE if a is b else normal(a * b**-1)"),
    "1/0 = 1": ("a**-1 if parts else ZERO", "a**-1 if parts else ONE"),
    "Σc = c": ('ONE if domain.type.name == "Dist" else domain', "ONE"),
    "dependent binders trade places": ("if not any(y in domain.free for y, _ in nest)", ""),
    "x² = x": (' or x.op != "indicator"', ""),
    "< is ≤": ("normal(~(b <= a))", "normal(a <= b)"),
    "an integer is not negative": ("gap.type is Nat", "gap.type is not NUMBERS[2]"),
    "the other branch has the condition": ("{p: FALSE}", "{p: TRUE}"),
    "η frees its variable": ("x not in (head := body.args[0]).free", "(head := body.args[0]).op"),
    "a fresh variable is in use": ("fresh(term.type.args[0], term)", "fresh(term.type.args[0])"),
    "a step is given the next place": ("else body(last, rest)", "else body(domain, rest)"),
    "a natural number becomes an integer": ("return b if a is ZERO else a", "return a + b - ZERO"),
}


def test_a_term_has_the_value_of_its_normal_form_and_no_wider_type():
    unseen, compared = {*ARITHMETIC, *RELATIONS, *OTHERS.split(), *DEFINITIONS}, 0
    for seed in range(10_000):
        for term in fuzzer.fuzz_normal([seed]):
            unseen -= {name for part in every_part(term) for name in (part.op, defined_as(part))}
            compared += 1
        if compared >= 1400 and not unseen:
            break
    assert not unseen and compared > 0.8 * seed


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(fault):
    source, (right, wrong) = inspect.getsource(normal), FAULTS[fault]
    assert source.count(right) == 1
    exec(source.replace(right, wrong), faulty := {})
    with pytest.raises(fuzzer.Unsound):
        for seed in range(5000):
            with suppress(ValueError):  # a crash does not count as finding it
                fuzzer.fuzz_normal([seed], faulty["normal"])


def test_normal_forms_do_not_depend_on_the_hash_seed():
    code = (
        "from benchmarks.calculus import fuzz_normal, normal\n"
        "for term in fuzz_normal(range(120)): print(ascii(normal(term)))"
    )
    root = Path(fuzzer.__file__).parent.parent
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=root, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert first.count(b"\n") > 90
