"""Statements in the calculus, as a user writes them. Most of these must not come out `proved`."""

import runpy
from pathlib import Path

import pytest
from sympy import Eq, Or, Rational, Symbol, exp

import dpcheck
from dpcheck.proof.verifier import memos
from dpcheck.proof.verifier.formulas import number_text
from dpspec import Cite, Inequality, Line, Statement, Use, integers, reals
from dpspec.calculus import (
    At,
    Averaged,
    Bool,
    Close,
    Dist,
    E,
    Exists,
    Fn,
    ForAll,
    If,
    Indicator,
    Lambda,
    Lemma,
    List,
    Nat,
    Pr,
    Real,
    Rounds,
    Sum,
    average,
    coin,
    domains,
    loss,
    make,
    overrun,
    variables,
)
from dpspec.lemmas import UNION
from dpspec.terms.types import IllTyped

EXAMPLE = Path(__file__).parents[4] / "examples" / "group_privacy.py"

X, (t, r), (n, j) = domains("X"), reals("t r"), integers("n j")
D, x = variables("D", Dist(X)), variables("x", X)
f, h = variables("f", Fn(X, Real)), variables("h", Fn(X, Bool))
w = variables("w", List(X))
P, Q = variables("P Q", Fn(w.type, Dist(X)))
TAIL, MEAN, NOT_NEGATIVE = Pr({x: D}, f(x) >= t), E({x: D}, f(x)), ForAll(x, f(x) >= 0)
EACH = Averaged({x: D}, t * Indicator(f(x) >= t) <= f(x))


def checked(claim, *hypotheses, by=(), **parts):
    steps = parts.pop("steps", [Line("line", claim, by=by)])
    statement = Statement("mine", "Mine", hypotheses=hypotheses, claim=claim, steps=steps, **parts)
    return dpcheck.verify(statement)


def test_a_line_is_proved_tested_or_refuted_as_its_reasons_and_its_truth_allow():
    proved = checked(t * TAIL <= MEAN, t > 0, NOT_NEGATIVE, by=EACH)
    assert (proved.verdict, proved["mine"].scope) == ("proved", "laws with finite support")
    unproved = checked(t * TAIL <= 2 * MEAN, t > 0, NOT_NEGATIVE)
    assert unproved.verdict == "tested" and "left to prove" in unproved["mine"].steps[1].reason
    assert unproved.trusts == ["mine/line is checked only on finite models"]
    false = checked(t * TAIL <= MEAN, t > 0, by=EACH)
    assert (false.verdict, dpcheck.replay(false.evidence).verdict) == ("refuted", "refuted")


@pytest.mark.parametrize("claim", [MEAN <= 50, MEAN >= -50, Pr({x: D}, t > 50) <= 0])
def test_the_models_reach_large_numbers(claim):
    assert checked(claim).verdict == "refuted"


def test_a_false_lemma_leaves_a_gap():
    false = Lemma("half", Pr({x: D}, h(x)) <= make("div", 1, 2))
    result = checked(Pr({x: D}, h(x)) <= 1, by=At(false))
    assert result.verdict == "gap" and "“half”: false in a finite model" in str(result)


def test_a_lemma_of_the_library_is_matched_to_the_goal():
    events = variables("B", Fn(Nat, X, Bool))
    some, each = Pr({x: D}, Exists({j: n}, events(j, x))), Sum({j: n}, Pr({x: D}, events(j, x)))
    assert checked(some <= each, n >= 0, by=UNION).verdict == "proved"
    assert checked(some >= each, n >= 0, by=UNION).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (MEAN / MEAN <= 1, []),
        (E({x: D}, f(x) / f(x)) <= 1, []),
        (E({x: D}, If(f(x) >= 0, 0 / f(x), 0)) <= 0, []),
        (average(h, Lambda(j, x), n) <= 1, [n >= 0]),
        (Pr({j: coin(t)}, j < 1) <= 1, []),
        (Sum({j: n}, 1) >= 0, []),
        (Sum({j: n}, 1) >= 0, [Sum({j: n}, 1) >= 0]),
        (overrun(Lambda(w, t), n, P, Q) <= 1, [n >= 0]),
        (abs(loss(P, Q, w)) >= 0, [Rounds(P, Q, Lambda(w, 1), Lambda(w, 1))]),
    ],
    ids=[
        *("cancelled", "under a mean", "under a condition", "no rows", "no chance"),
        *("negative size", "a size that vouches for itself", "infinite loss", "loss with slips"),
    ],
)
def test_no_claim_leans_on_a_convention(claim, hypotheses, few_models):
    result = checked(claim, *hypotheses)
    assert result.verdict in ("gap", "unknown", "refuted")
    assert result["mine"].steps[0].verdict != "proved"


def test_a_condition_makes_what_it_guards_defined():
    assert checked(E({x: D}, If(f(x) > 0, 0 / f(x), 0)) <= 0).verdict == "proved"


@pytest.mark.parametrize(
    "hypotheses",
    [
        [Pr({x: D}, h(x)) > Pr({x: D}, h(x) | (f(x) > 0))],
        [Close(D, D, 0, 0)],
        [NOT_NEGATIVE, MEAN < 0],
    ],
)
def test_hypotheses_that_nothing_meets_prove_nothing(hypotheses):
    assert checked(TAIL <= 1, *hypotheses).verdict in ("gap", "unknown")


def test_what_a_term_would_misread_is_refused():
    with pytest.raises(TypeError, match="say which j"):
        ForAll(j, j**2 >= j)
    with pytest.raises(TypeError, match="its sign as a hypothesis"):
        Pr({x: D}, f(x) >= Symbol("s", positive=True))


def test_a_use_must_meet_the_hypotheses():
    steps = [Line("each", t * TAIL <= MEAN, by=EACH)]
    markov = Statement(
        "markov", "Markov", hypotheses=[t > 0, NOT_NEGATIVE], claim=t * TAIL <= MEAN, steps=steps
    )
    for g, verdict in [(exp(f(x)), "proved"), (f(x) + 1, "refuted")]:
        use = Use("markov", markov, {f: Lambda(x, g), t: 2})
        assert checked(2 * Pr({x: D}, g >= 2) <= E({x: D}, g), steps=[use]).verdict == verdict


def test_a_citation_shows_in_the_verdict_and_in_its_replay(few_models):
    cite = Cite("quoted", t * TAIL <= MEAN, given=[t > 0, NOT_NEGATIVE], source="a textbook")
    for claim, verdict in [(t * TAIL <= MEAN, "cited"), (t * TAIL <= MEAN + t, "proved")]:
        result = checked(claim, t > 0, NOT_NEGATIVE, steps=[cite])
        replayed = dpcheck.replay(result.proof())
        assert (result.verdict, replayed.verdict) == (verdict, verdict)
        assert result.trusts == ["a textbook"] and replayed.trusts[0].startswith("a textbook")


def test_a_claim_that_goes_too_far_must_fall():
    for bound, status in [(make("div", 1, 2), 0), (1, 1)]:
        wider = Statement("wider", "Wider", claim=bound >= TAIL)
        result = checked(TAIL <= 1, too_far=[wider])
        assert (result["mine"].verdict, result.exit_status) == ("proved", status)


def test_group_privacy_is_proved_and_the_form_with_k_delta_is_refuted(cli, tmp_path):
    assert cli("verify", EXAMPLE, "--proof", tmp_path / "proof.json").status == 0
    assert cli("replay", tmp_path / "proof.json").out.startswith("proved: my.group, for laws")

    names = runpy.run_path(str(EXAMPLE))
    k, eps, delta, A = (names[name] for name in ("k", "eps", "delta", "A"))
    claim = Close(A(names["S"]), A(names["changed"](k)), exp(k * eps), k * delta)
    result = dpcheck.verify(names["GROUP"].but(claim=claim))
    assert result.verdict == "refuted" and dpcheck.replay(result.evidence).witness["k"] == "2"


def test_only_one_proved_statement_has_a_proof_to_save(cli, tmp_path):
    several = cli("verify", "zcdp", "--proof", tmp_path / "proof.json")
    assert (several.status, several.err.count("\n")) == (2, 1)
    tested = cli("verify", "sharp.attained", "--proof", tmp_path / "proof.json")
    assert "was not written" in tested.err and list(tmp_path.iterdir()) == []


class Key:
    def __init__(self, number):
        self.number = number


def test_what_a_worker_does_not_bring_back_is_worked_out_here(monkeypatch):
    monkeypatch.setattr(memos.os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    here = memos.os.getpid()

    @memos.Memo
    def place(key):
        if key.number == 0 and memos.os.getpid() != here:
            raise ValueError
        return memos.os.getpid()

    keys = list(map(Key, range(6)))
    assert len(list(memos.run_ahead([[(place, key)] for key in keys]))) == 6
    assert [place(key) == here for key in keys] == [True] + [False] * 5


@pytest.mark.parametrize(("kind", "verdict"), [("statement", "proved"), ("model", "refuted")])
def test_saved_evidence_of_version_1_replays(kind, verdict):
    result = dpcheck.replay(Path(__file__).parents[3] / "formats" / f"dpcheck.{kind}-v1.json")
    assert (result.verdict, result.id, result.hypotheses[0]) == (verdict, "markov", "t > 0")


@pytest.mark.parametrize(("power", "verdict"), [(-30_000, "tested"), (-(10**7), "unknown")])
def test_a_number_with_very_many_digits_is_no_crash(power, verdict, few_models):
    tiny = E({x: D}, exp(power * (1 + Indicator(h(x)))))
    assert checked(tiny**2 <= E({x: D}, exp(2 * power * (1 + Indicator(h(x)))))).verdict == verdict


def test_such_a_number_is_shown_to_six_digits():
    assert number_text(Rational(1, 3 * 10**9000)) == "3.33333e-9001"


@pytest.mark.parametrize(
    ("write", "advice"),
    [
        (lambda: Pr({x: D}, f(x) == 1), "write Equal"),
        (lambda: Lambda(x, h(x) & (f(x) != t)), "write Equal"),
        (lambda: ForAll({t: n}, t >= 0), "declare it with `integers`"),
        (lambda: ForAll({t: Nat}, t >= 0), "declare it with `integers`"),
        (lambda: checked(Or(*((p := Symbol("p", positive=True)) > 1, p >= p**2))), "its sign"),
    ],
)
def test_what_would_silently_say_something_else_is_refused(write, advice):
    with pytest.raises(IllTyped, match=advice):
        write()


@pytest.mark.parametrize(
    "claim",
    [
        Pr({j: coin(t)}, j >= 1) >= t,
        make("pow", -8, Rational(1, 3)) ** 3 + TAIL <= -7,
        make("exp", -make("atanh", 1)) * TAIL <= 0,
    ],
)
def test_a_claim_that_is_undefined_is_neither_proved_nor_refuted(claim, few_models):
    assert checked(claim, t >= 2).verdict == "gap"


def test_a_symbol_may_have_a_name_that_the_kernel_keeps_for_itself():
    pi, eps, epsilon = reals("pi eps epsilon")
    claim = TAIL * epsilon <= pi**2 * epsilon
    steps = [Inequality("square", pi**2 * epsilon >= epsilon), Line("line", claim, by="square")]
    assert checked(claim, pi >= 1, eps > 0, epsilon > eps, steps=steps).verdict == "proved"


def test_a_domain_in_which_hardly_a_point_is_found_gives_no_pass():
    curve = Eq(t**5 + r**5 + t * exp(r) + r * exp(t), 0)
    found = dpcheck.prove(t**2 <= 0, [curve], steps=100_000)
    assert found.verdict == "unknown" and "only 1 point" in found.reason
