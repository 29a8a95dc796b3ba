"""Saving and replaying witnesses, from the command line and from pytest."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import strategies as st

from dpcheck import InputError, Pairs, Replace, audit, replay

SAMPLE = Path(__file__).parents[3] / "formats" / "dpcheck.mechanism-v1.json"


def broken(data, rng):
    return data[0] + rng.laplace(0, 0.25)


def mended(data, rng):
    return data[0] + rng.laplace(0, 1)


@pytest.fixture
def sample():
    return json.loads(SAMPLE.read_text(encoding="utf-8"))


def test_the_sample_refutes_the_broken_code_only():
    assert replay(SAMPLE, broken).verdict == "refuted"
    assert replay(SAMPLE, mended).verdict == "tested"
    assert replay(SAMPLE, lambda data: 1 / 0).verdict == "unknown"
    with pytest.raises(InputError, match="TARGET"):
        replay(SAMPLE)


@pytest.mark.parametrize(
    "pack", [lambda x: {"mean": x}, lambda x: ("mean", [x]), lambda x: x - 1000]
)
def test_a_leak_that_has_only_moved_within_the_output_is_not_mended(pack):
    moved = replay(SAMPLE, lambda data, rng: pack(broken(data, rng)), seed=0)
    assert moved.verdict == "refuted"
    assert replay(moved.evidence, lambda data, rng: pack(broken(data, rng))).verdict == "refuted"
    assert replay(SAMPLE, lambda data, rng: pack(mended(data, rng)), seed=0).verdict == "tested"


def test_inputs_that_are_not_neighbours_refute_nothing(sample):
    sample["b"] = json.loads(json.dumps(sample["b"]).replace("1.0", "9.0").replace("2.0", "9.0"))
    sample["a"] = json.loads(json.dumps(sample["a"]).replace("2.0", "0.0"))
    assert "not neighbours" in replay(sample, mended).reason


def _places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _places(value[key], (*path, key))


@pytest.mark.parametrize(
    "junk", [None, "x", -1, 1e308, 10**400, [], {}, [[]], float("nan")], ids=lambda x: str(x)[:6]
)
def test_damage_anywhere_never_refutes_correct_code_and_never_raises(sample, junk):
    for *path, last in [place for place in _places(sample) if place and place[0] != "version"]:
        damaged = holder = copy.deepcopy(sample)
        for key in path:
            holder = holder[key]
        holder[last] = junk
        assert replay(damaged, mended).verdict in ("unknown", "tested")


def test_a_range_with_no_end_is_told(sample):
    sample["event"] = ["ranges", sample["event"][1], [0.4]]
    assert "output ≥ 0.4" in str(replay(sample, mended))


def test_a_witness_about_what_was_observed_asks_for_that():
    def model(x):
        return {"coef": x}

    result = audit(model, Pairs((0, 1)), epsilon=1, calls=400, observe=lambda m: m["coef"])
    assert "observe" in replay(result.evidence, model).reason
    assert replay(result.evidence, lambda x: x).verdict == "refuted"


def test_the_command_saves_plots_and_replays(cli, tmp_path):
    (tmp_path / "m.py").write_text(
        "def f(x, rng):\n    print('noise')\n    return x + rng.random()"
    )
    target, out, plot = f"{tmp_path / 'm.py'}:f", tmp_path / "w.json", tmp_path / "p.svg"
    words = ["--epsilon", 1, "--pair", 0, 1, "--calls", "1e3", "--json"]
    run = cli("audit", target, *words, "--out", out, "--plot", plot)
    assert run.status == 1
    assert {"epsilon_lower_bound", "calls", "confidence", "witness"} <= set(run.json)
    assert {run.json["witness"]["a"], run.json["witness"]["b"]} == {0, 1}
    assert "<svg" in plot.read_text(encoding="utf-8")
    assert cli("replay", out, target).status == 1
    assert cli("audit", target, *words, "--plot", "p.gif").status == 2
    assert cli("audit", target, *words[2:]).status == 2
    (tmp_path / "full.png").symlink_to("/dev/full")
    run = cli("audit", target, *words, "--plot", tmp_path / "full.png")
    assert (run.status, run.json["verdict"]) == (2, "refuted")


TEST_FILE = """
import dpcheck

seen = []

def noisy_sum(rows, rng):
    seen.append(rows.tolist())
    return rows.sum() + rng.laplace(0, {scale})

def test_sum_is_private():
    try:
        dpcheck.assert_private(
            noisy_sum, dpcheck.LInf(3, (0, {high})), epsilon=1, calls=8000,
            real_numbers=True, seed=1
        )
    finally:
        print("inputs", len(set(map(tuple, seen))), "largest", max(map(max, seen)))
"""


def test_pytest_saves_a_witness_and_tries_it_first(pytester, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    # The inner run must find the engine loaded, or it would load NumPy a second time.
    __import__("dpcheck.audits.mechanisms"), __import__("dpcheck.audits.saving")

    def run(scale, high=2):
        pytester.makepyfile(test_stats=TEST_FILE.format(scale=scale, high=high))
        return pytester.runpytest_inprocess("-s", "-p", "dpcheck.pytest_plugin")

    run(0.3).stdout.fnmatch_lines(
        [
            "E * noisy_sum claims ε = 1 (*), but ε ≥ *",
            "E * A = [[]*[]]    B = [[]*[]]",
            "E * output * in * of * fresh runs on A, and in * of * on B",
            "E * chance of a false alarm: at most 1e-06",
            "E * replay: dpcheck replay .dpcheck/test_sum_is_private.json test_stats.py:noisy_sum",
        ]
    )
    again = run(0.3)
    again.assert_outcomes(failed=1)
    again.stdout.fnmatch_lines(["*inputs 2 *"])
    run(3).assert_outcomes(passed=1)
    run(3, high=0.5).stdout.fnmatch_lines(["*largest 0.5"])
    (pytester.path / ".dpcheck" / "test_sum_is_private.json").write_text("{")
    run(3).assert_outcomes(passed=1)


def test_the_plugin_loads_no_engine():
    code = (
        "import sys, dpcheck.pytest_plugin; print({'numpy', 'scipy', 'psutil'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_witness_with_rows_from_a_strategy_replays_against_a_target():
    rows = Replace(rows=st.floats(0, 1), size=1)
    found = audit(broken, rows, epsilon=1, calls=4000, seed=0, real_numbers=True)
    assert replay(found.evidence, f"{__file__}:broken", seed=0).verdict == "refuted"
