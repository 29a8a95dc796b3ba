"""A statement's certificate: `replay` prints what it proves, and accepts nothing else."""

import cProfile
import json
import os
import subprocess
import sys
from collections import Counter
from copy import deepcopy
from functools import reduce
from operator import setitem
from random import Random

import pytest

import dpcheck
from benchmarks.calculus import if_decided
from benchmarks.terms import Model, Terms, X, damaged
from dpcheck.core.evidence import stamped
from dpcheck.core.schemas import parse
from dpcheck.proof import theorems
from dpcheck.proof.derivation.writing import TableWriter
from dpcheck.proof.kernel.probability.certificate import Stated, Tables
from dpcheck.proof.kernel.probability.rules import Judgement
from dpcheck.proof.kernel.work import budget
from dpspec import Cite, Line, Statement, Use
from dpspec.calculus import (
    Averaged,
    Dist,
    E,
    Equal,
    ForAll,
    Indicator,
    Lambda,
    Pr,
    Sum,
    make,
    named,
)
from dpspec.terms.parts import type_variables
from dpspec.terms.term import variable
from dpspec.terms.types import Bool, Fn, Nat, Real, Type

t, x, n = variable("t", Real), variable("x", X), variable("n", Nat)
D, f = variable("D", Dist(X)), variable("f", Fn(X, Real))
GIVEN, TAIL, MEAN = [t > 0, ForAll(x, f(x) >= 0)], Pr({x: D}, f(x) >= t), E({x: D}, f(x))
MARKOV = t * TAIL <= MEAN


def python(code, *args, seed="0"):
    environment = os.environ | {"PYTHONHASHSEED": seed}
    return subprocess.check_output([sys.executable, "-c", code, *args], env=environment)


def proof_of(*steps):
    statement = Statement("tail", "A tail", hypotheses=GIVEN, claim=MEAN / t >= TAIL, steps=steps)
    return dpcheck.verify(statement).proof()


@pytest.fixture(scope="module")
def markov():
    each = Averaged({x: D}, t * Indicator(f(x) >= t) <= f(x))
    return proof_of(Line("each", MARKOV, by=each))


@pytest.fixture(scope="module")
def shipped():
    code = "import dpcheck, json; print(json.dumps(dpcheck.verify('ns.def-1.1').proof()))"
    return [python(code, seed=seed) for seed in "12"]


def assuming(p):
    """The certificate of p ⊢ p."""
    stated = TableWriter("trivial", Judgement((p,), p)).stated.to_json()
    theorem = stated | {"cited": [], "uses": [], "steps": [["assume", stated["claim"]]]}
    return stamped(theorems.FORMAT, {"theorems": [theorem]})


def test_a_proof_prints_its_statement_and_the_definitions_behind_it(shipped):
    result = dpcheck.replay(json.loads(shipped[0]))
    assert str(result).startswith("proved: ns.def-1.1, for laws with finite support\n")
    assert (result.hypotheses, result.trusts) == (("ε ≥ 0", "n ≥ 1"), [])
    assert "A: (Nat → X) → Dist(Y)" in result.variables
    assert result.claim[0].endswith("⇒ Private(A, n, ε, δ)")
    names = {line.partition("(")[0] for line in result.definitions}
    assert names == {"Pr", "mass", "put", "Close", "excess", "Private"}
    assert "mass(D, z) = Pr_{x∼D}[x = z]" in result.definitions
    for line in *result.variables, *result.hypotheses, *result.claim, *result.definitions:
        assert line in str(result)


def test_a_certificate_does_not_depend_on_the_hash_seed(shipped):
    assert shipped[0] == shipped[1]


def test_replay_does_without_sympy(shipped, tmp_path):
    (path := tmp_path / "proof.json").write_bytes(shipped[0])
    code = "import sys, dpcheck; print(dpcheck.replay(sys.argv[1]).verdict, 'sympy' in sys.modules)"
    assert python(code, path).split() == [b"proved", b"False"]


def test_any_proposition_is_read_back_as_it_was_written_and_is_printed():
    for seed in range(200):
        evidence = assuming(p := Terms(Random(seed))(Bool, 2))
        assert Tables(parse(evidence["theorems"][0], Stated)).statement.claim is p
        assert dpcheck.replay(evidence).verdict == "proved"


def truths(theorem):
    """Of its claim, in random models of its hypotheses."""
    hypotheses, claim = Tables(parse(theorem, Stated)).statement
    found = set()
    for seed in range(40):
        model = Model(Random(seed), type_variables(*hypotheses, claim)).at()
        with if_decided():
            found |= {model.value(claim)} if all(map(model.value, hypotheses)) else set()
    return found


def test_damage_gives_unknown_or_something_true(markov):
    verdicts, honest = Counter(), dpcheck.replay(markov)
    assert truths(markov["theorems"][-1]) == {True}
    for seed in range(450):
        broken = markov | {"theorems": damaged(Random(seed), markov["theorems"])}
        result = dpcheck.replay(broken)
        verdicts[result.verdict] += 1
        if result.verdict == "proved" and result != honest:
            verdicts["altered"] += 1
            assert not result.trusts and False not in truths(broken["theorems"][-1]), seed
    assert set(verdicts) == {"unknown", "proved", "altered"}
    assert verdicts["unknown"] > 300


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda it: setitem(it["terms"][it["claim"]], 0, "<"), "does not follow"),
        (lambda it: it.update(claim=it["assume"][0]), "do not prove its statement"),
        (lambda it: it["assume"].pop(0), "do not prove its statement"),
        (lambda it: it["assume"].pop(1), "do not prove its statement"),
        (lambda it: it["steps"].append(["assume", it["claim"]]), "do not prove its statement"),
        (lambda it: it["steps"].clear(), "do not prove its statement"),
        (lambda it: it.update(uses=[0], steps=[]), "does not come before it"),
        (lambda it: it["steps"].append(["cut", len(it["steps"]), []]), "not in its table"),
        (lambda it: it["terms"].append(["bound"]), "malformed"),
        (lambda it: it["terms"].append(["const", "Pr", 0]), "not defined at that type"),
        (lambda it: it.update(name="a\nproved: b"), "malformed"),
    ],
)
def test_a_changed_statement_or_a_circular_proof_is_unknown(markov, change, reason):
    change((evidence := deepcopy(markov))["theorems"][0])
    result = dpcheck.replay(evidence)
    assert result.verdict == "unknown" and reason in result.reason


def test_a_citation_is_trusted_in_plain_sight(few_models):
    evidence = proof_of(Cite("markov", MARKOV, source="Markov (1884)"))
    result = dpcheck.replay(evidence)
    (trusted,) = result.trusts
    assert trusted.startswith("Markov (1884), as: ∀") and trusted.endswith("≤ E_{x∼D}[f(x)]")
    assert result.verdict == "proved" and f"trusts: {trusted}" in str(result)
    evidence["theorems"][-1]["cited"].clear()
    assert dpcheck.replay(evidence).verdict == "unknown"


@pytest.mark.parametrize("hypotheses", [[], [t > 0]], ids=["outright", "with a hypothesis"])
def test_what_is_only_cited_does_not_replay_as_proved(hypotheses, few_models):
    step = Cite("jensen", claim := E({x: D}, f(x) ** 2) >= MEAN**2, source="Jensen (1906)")
    found = dpcheck.verify(Statement("j", "J", hypotheses=hypotheses, claim=claim, steps=[step]))
    assert found.verdict == dpcheck.replay(found.proof()).verdict == "cited"


def nested(op, width, depth):
    """The certificate of t ≤ u ⊢ t ≤ u, where u is op(v, …, v), and so is v, down to t."""
    evidence = assuming(t <= t)
    (theorem,) = evidence["theorems"]
    rows = [theorem["terms"][0], *([op, *[row] * width] for row in range(depth)), ["<=", 0, depth]]
    last = depth + 1
    theorem |= {"terms": rows, "assume": [last], "claim": last, "steps": [["assume", last]]}
    return evidence


def doubling(times):
    g = variable("g", Fn(Real, Real))
    twice = Lambda(g, t, g(g(t)))
    return reduce(lambda h, _: twice(h), range(times), Lambda(t, make("max", t, make("exp", t))))


def sums(times, size):
    places = [variable(f"k{place}", Nat) for place in range(times)]
    return Sum(dict.fromkeys(places, size), variable("g", Fn(*[Nat] * times, Real))(*places))


def unknowns(many):
    return [variable(f"a{place}", Real) for place in range(many)]


def instantiating(times):
    evidence = assuming(make("max", *unknowns(times)) <= t)
    evidence["theorems"][0]["steps"] += [["instantiate", 0, [["X", 0]], []]] * times
    return evidence


LIMIT = 2000
OVERSIZED = {
    "deep": lambda: nested("exp", 1, 1000),
    "wide": lambda: nested("add", 2 * LIMIT, 1),
    "shared": lambda: nested("max", 2, 60),
    "shared, and too long only in print": lambda: nested("max", 2, 17),
    "β-reduction": lambda: assuming(doubling(30)(t) <= t),
    "multiplying out": lambda: assuming(make("mul", *(a + 1 for a in unknowns(40))) <= t),
    "unrolling": lambda: assuming(sums(6, 16) <= t),
    "like binders": lambda: assuming(sums(12, n) <= t),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_certificate_is_unknown(name, monkeypatch):
    monkeypatch.setattr(theorems, "MAX_STEPS", LIMIT)
    with budget(10 * LIMIT) as meter:
        assert dpcheck.replay(OVERSIZED[name]()).verdict == "unknown"
    assert meter.used < 2 * LIMIT


def test_small_ones_of_these_kinds_are_proved(monkeypatch):
    monkeypatch.setattr(theorems, "MAX_STEPS", LIMIT)
    small = [nested("max", 2, 5), assuming(doubling(2)(t) <= t), assuming(sums(3, n) <= t)]
    assert {dpcheck.replay(each).verdict for each in [*small, instantiating(5)]} == {"proved"}


def calls_per_step(evidence):
    """How many of Python's calls the replay makes for each step. An honest proof makes about 40."""
    with cProfile.Profile() as profile, budget(10 * LIMIT) as meter:
        dpcheck.replay(evidence)
    return sum(entry.callcount for entry in profile.getstats()) / meter.used


@pytest.mark.parametrize(
    "certificate",
    [
        lambda: assuming(make("mul", *(a + 2 for a in unknowns(40))) <= t),
        lambda: assuming(sums(11, n) <= t),
        lambda: instantiating(200),
    ],
    ids=["multiplying out", "like binders", "instantiating"],
)
def test_the_limit_on_steps_limits_the_work(certificate, monkeypatch):
    monkeypatch.setattr(theorems, "MAX_STEPS", LIMIT)
    assert calls_per_step(certificate()) < 200


def shown_names(*variables):
    result = dpcheck.replay(assuming(make("and", *(Equal(v, v) for v in variables))))
    assert result.verdict == "proved" and all(map(str.isprintable, result.claim))
    return [line.partition(" = ")[0] for line in result.claim]


def test_names_that_print_alike_are_told_apart():
    names = ["x", "x'", "x′", "«x»", "‹x›", "x ", "epsilon", "ε", "x_1", "x₁", "1", 1, "ell", "ℓ"]
    every = [variable(name, of) for name in names for of in (Real, Nat)]
    assert len(set(shown_names(*every))) == len(every)


def test_letters_with_one_shape_are_told_apart():
    for twins in ("x", "\N{CYRILLIC SMALL LETTER HA}"), ("mu", "\N{MICRO SIGN}"), ("A", "Alpha"):
        first, second = shown_names(*(variable(name, Real) for name in twins))
        assert len(first) != len(second)


@pytest.mark.parametrize("name", ["0", "pi", "π", "true", "Pr", "exp", "a + b", "a» ≤ «b", "∀x"])
def test_a_name_cannot_pose_as_anything_else(name):
    shown, _ = shown_names(variable(name, Real), t)
    assert shown[0] + shown[-1] == "«»" and not {*"«»≤∀"} & {*shown[1:-1]}


@pytest.mark.parametrize("name", ["a\nb", "a\u202eb", "a\u200bb", "\x1b[2K", "a" * 201])
def test_a_name_that_cannot_be_seen_is_refused(name):
    for hidden in variable(name, Real), make("arb", of=Type(name)):
        assert dpcheck.replay(assuming(Equal(hidden, hidden))).verdict == "unknown"


def test_a_bound_variable_does_not_take_a_free_one_s_name():
    evidence = assuming(ForAll(other := variable("other", Real), other <= t))
    next(row for row in evidence["theorems"][0]["terms"] if row[0] == "lam")[1] = "t"
    assert dpcheck.replay(evidence).claim == ("∀t′: Real. t′ ≤ t",)


def test_a_citation_that_is_moved_to_another_set_is_said_to_be():
    u, z = named("u", X), variable("z", X)
    small = ForAll(z, Equal(z, u))
    source = Statement("one", "One", claim=small, steps=[Cite("known", small, source="a book")])
    at = {u: named("u", Bool)}
    moved = ForAll(b := variable("z", Bool), Equal(b, at[u]))
    user = Statement("two", "Two", claim=moved, steps=[Use("use", source, at)])
    assert "what is cited of X holds" in dpcheck.replay(dpcheck.verify(user).proof()).trusts[-1]
