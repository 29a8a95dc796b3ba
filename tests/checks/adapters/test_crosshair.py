import ctypes
import hashlib
import os
import pkgutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

import crosshair.core_and_libs  # imported once here, and not in every forked copy
import psutil
import pytest

from dpcheck.adapters.crosshair import search_symbolically
from dpcheck.adapters.crosshair import solving as search
from dpcheck.targets.supervise import supervise


def searched(probe, function, paths=200, confirmed=False):
    candidates = []

    def confirm(candidate):
        candidates.append(candidate)
        return confirmed

    words = search_symbolically(probe, function, paths=paths, seconds=10, confirm=confirm)
    return SimpleNamespace(candidates=tuple(candidates), words=words)


def large_output(function, draw):
    x = draw.integer(0, 10**6)
    return [x] if function(x) > 1 else None


def magic(x):
    return 5 if 3 * x + 1 == 220537 else 0


@pytest.fixture(autouse=True)
def no_stray_process():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


def test_finds_a_magic_value_through_a_closure_that_does_not_pickle():
    lock = threading.Lock()
    found = searched(large_output, lambda x: magic(x) if lock else 0)
    assert found.candidates == ([73512],)
    assert type(found.candidates[0][0]) is int
    assert found.words == "CrossHair followed 2 paths (all that it saw)"


def test_reals_and_choices_stay_in_their_bounds():
    def probe(function, draw):
        x, scale = draw.real(0, 1), draw.choice([0.5, 4.0])
        return (x, scale) if function(x * scale) else None

    assert searched(probe, lambda y: y == 1.5).candidates == ((0.375, 4.0),)


def test_budget_is_in_paths_and_a_confirmed_candidate_ends_it():
    def count_down(x):
        while x > 0:
            x -= 1
        return 2

    assert "followed 5 paths" in searched(large_output, count_down, paths=5).words
    assert "followed 1 path" in searched(large_output, count_down, confirmed=True).words


def test_runs_inside_a_supervised_child(tmp_path):
    (tmp_path / "code.py").write_text("def f(x):\n    return 5 * (x == 4242)\n")

    def work(guarded):
        def probe(function, draw):
            x = draw.integer()
            return x if function(x) else None

        found = []
        search_symbolically(probe, guarded, paths=200, seconds=10, confirm=found.append)
        return tuple(found)

    assert supervise(work, f"{tmp_path}/code.py:f", str) == (4242,)


def test_an_endless_loop_gives_up_its_input_and_the_search_goes_on(monkeypatch):
    monkeypatch.setattr(search, "PATH_SECONDS", 1.0)

    def loops(x):
        if x == 77:
            while True:
                pass
        return magic(x)

    def probe(function, draw):
        x = draw.integer(0, 10**6)
        try:
            return x if function(x) else None
        except Exception:
            return x

    assert sorted(searched(probe, loops).candidates) == [77, 73512]


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1), "did not end"),
        (lambda x: threading.Event().wait(), "did not end"),
        (lambda x: os._exit(3), "ended early"),
        (lambda x: sys.exit(1), "gave up on 1"),
        (lambda x: {}["key"], "KeyError"),
        ("no_such_module:f", "cannot import"),
    ],
)
def test_a_failure_is_told_and_not_raised(function, words, monkeypatch):
    if words == "did not end":
        monkeypatch.setattr(search, "PATH_SECONDS", 0.3)
    found = searched(large_output, function)
    assert "could follow no path" in found.words
    assert words in found.words


def test_a_release_without_the_private_entry_point_is_told(monkeypatch):
    monkeypatch.delattr(crosshair.core, "explore_paths")
    monkeypatch.delitem(sys.modules, "dpcheck.adapters.crosshair.paths", raising=False)
    found = searched(large_output, magic)
    assert "could follow no path (it failed with ImportError" in found.words


def test_output_and_processes_of_the_target_do_not_escape(capfd, tmp_path):
    def noisy(x):
        print("hello")
        ctypes.CDLL(None).write(1, b"hello", 5)
        (tmp_path / "pid").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
        return 0

    assert "followed 1 path" in searched(large_output, noisy).words
    assert capfd.readouterr() == ("", "")
    pid = int((tmp_path / "pid").read_text())
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    pytest.fail("the target's process outlived the search")


@pytest.mark.parametrize(
    "name",
    [
        "core:deep_realize",
        "core:explore_paths",
        "libimpl.builtinslib:ModelingDirector",
        "libimpl.builtinslib:RealBasedSymbolicFloat",
        "libimpl.builtinslib:SymbolicInt",
        "options:DEFAULT_OPTIONS.overlay",
        "statespace:RootNode",
        "statespace:context_statespace",
        "statespace:StateSpace.add",
        "statespace:StateSpace.detach_path",
        "statespace:StateSpace.extra",
        "statespace:StateSpace.smt_fork",
        "statespace:StateSpace.uniq",
        "tracers:NoTracing",
        "tracers:is_tracing",
    ],
)
def test_each_private_name_that_we_use_is_there(name):
    assert callable(pkgutil.resolve_name(f"crosshair.{name}"))


def test_a_daemon_of_the_target_does_not_outlive_the_search(tmp_path):
    def leaves_a_daemon(x):
        with open(tmp_path / "pid", "w") as file:
            subprocess.run("sleep 600 & echo $!", shell=True, stdout=file, start_new_session=True)
        return 0

    assert "followed 1 path" in searched(large_output, leaves_a_daemon).words
    with suppress(psutil.NoSuchProcess):
        daemon = psutil.Process(int((tmp_path / "pid").read_text()))
        psutil.wait_procs([daemon], timeout=2)
        assert daemon.status() == psutil.STATUS_ZOMBIE


def test_a_path_that_eats_memory_is_stopped(monkeypatch):
    monkeypatch.setenv("DPCHECK_MEMORY_GB", "0.1")

    def eats(x):
        with crosshair.tracers.NoTracing():
            return [b"x" * 3 * 10**8, time.sleep(600)]

    assert "too much memory" in searched(large_output, eats).words
