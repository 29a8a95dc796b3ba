"""Every step of every paper is a test of its own: `pytest -k ns.lemma-3.5` picks a statement."""

from fractions import Fraction

import pytest

import dpcheck
from dpspec.papers import statements

test_statements = list(statements().values())


@pytest.fixture(scope="module")
def verified():
    return dpcheck.verify()


def test_all_but_three_are_proved_with_nothing_on_trust(verified):
    others = {s.id: s.verdict for s in verified.statements if s.verdict != "proved" or s.trusts}
    assert others == {"ns.cor-5.2": "proved", "rruv.gap": "cited", "sharp.attained": "tested"}
    for name, source in [("ns.cor-5.2", "PMW"), ("rruv.gap", "Rogers")]:
        (trusted,) = verified[name].trusts
        assert source in trusted


def test_a_statement_about_chances_names_its_scope(verified):
    unlimited = {s.id for s in verified.statements if s.scope != "laws with finite support"}
    assert unlimited == {"ns.comparison", "rruv.gap", "sharp.attained"}


@pytest.mark.parametrize("name", ["rruv.adaptive-analysis", "ns.cor-5.2", "sharp.constants"])
def test_a_certificate_holds_all_that_its_statement_uses(verified, name):
    replayed = dpcheck.replay(verified.proof(name))
    assert (replayed.verdict, replayed.id) == ("proved", name)
    assert len(replayed.trusts) == len(verified[name].trusts) * 2  # PMW's two facts


def test_two_composition_theorems_fall_to_an_analyst(verified):
    claims = [claim for statement in verified.statements for claim in statement.too_far]
    assert {claim.id for claim in claims} == {"rruv.optimal-as-filter", "rruv.advanced-as-odometer"}
    for claim in claims:
        replayed = dpcheck.replay(claim.counterexample.evidence)
        assert (claim.verdict, replayed.verdict, replayed.trusts) == ("refuted", "refuted", [])


def test_verdicts_of_the_printed_forms(verified):
    printed = {s.id: s.as_printed for s in verified.statements if s.id.startswith("ns.")}
    assert printed == {
        **dict.fromkeys(["ns.def-1.1", "ns.hoeffding", "ns.comparison", "ns.cor-5.2"]),
        **dict.fromkeys(["ns.lemma-2.1", "ns.prop-2.2"]),
        **dict.fromkeys(["ns.lemma-3.3", "ns.remark-3.2", "ns.pac"], "gap"),
        **dict.fromkeys(["ns.claim-3.4", "ns.lemma-3.5", "ns.thm-3.1", "ns.lemma-3.6"], "refuted"),
        **dict.fromkeys(["ns.thm-4.1", "ns.lemma-5.1"], "refuted"),
    }


@pytest.mark.parametrize(
    ("statement_id", "step", "edge"),
    [
        ("ns.lemma-3.3", "exp-linear", "1.25643120862617"),
        ("ns.lemma-5.1", "slack", "0.852605502013725"),
        ("ns.thm-3.1", "claim", "2"),
    ],
)
def test_where_a_printed_step_stops_holding(verified, statement_id, step, edge):
    (finding,) = [f for f in verified[statement_id].findings if f.erratum.step == step]
    for end in finding.check.boundary:
        assert abs(Fraction(end) - Fraction(edge)) < 1e-9


def test_the_witness_of_each_finding_replays(verified):
    checks = [f.check for s in verified.statements for f in s.findings if f.check]
    assert len(checks) > 15 and "20 of 20" in verified.reason
    for check in checks:
        assert dpcheck.replay(check.evidence).verdict == "refuted"


def test_every_tested_statement_says_which_steps_make_it_so(verified):
    for statement in verified.statements:
        on_models = any("only on finite models" in each for each in statement.trusts)
        assert on_models == (statement.verdict == "tested"), statement.id
    printed = str(verified)
    assert all(f"trusts: {each}" in printed for each in verified.trusts)


def test_the_command_prints_the_table_and_then_the_errors(cli):
    run = cli("verify")
    assert run.status == 0
    assert run.out.index("ns.cor-5.2") < run.out.index("Errors in the printed text")
    assert "1.25643120" in run.out


def test_the_command_gives_json(cli):
    found = cli("verify", "--json").json
    assert {each["id"] for each in found["statements"]} == set(statements())
    kinds = {step["kind"] for each in found["statements"] for step in each["steps"]}
    assert kinds == {"inequality", "model", "use", "cite"}


def test_a_report_opens_with_whether_it_holds_as_printed(cli):
    assert cli("verify", "ns.lemma-3.3").out.splitlines()[2].startswith("  as printed: gap;")
    assert "as printed" not in cli("verify", "ns.def-1.1").out
