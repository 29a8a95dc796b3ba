import gc
import importlib.util
import json
import os
from dataclasses import dataclass

import pytest

from dpcheck.cli import main
from dpcheck.pytest_plugin import running_test

pytest_plugins = ["pytester"]

gc.set_threshold(50_000, 20, 20)  # the collector would take a tenth of the run

WORKERS = {
    "proofs": ("spec/papers", "checks/site", "checks/planner", "proof/verifier", "test_doc"),
    "audits": ("audits/sampled", "audits/traced", "core/test_settings"),
    "libraries": ("test_libraries", "test_reference_m", "audits/accountants", "audits/filters"),
}
"""Each group stays on one worker, and the largest start first, so the run ends with short files.
The first shares what has been verified. That fills the heap, which would slow the second, as it
forks and looks through the heap for generators."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        path = item.path.as_posix()
        groups = (name for name, parts in WORKERS.items() if any(x in path for x in parts))
        item.add_marker(pytest.mark.xdist_group(next(groups, item.path.stem)))


def pytest_sessionfinish():
    gc.freeze()  # pytest and Python would go through millions of objects several more times


@pytest.fixture(autouse=True)
def no_earlier_witness(tmp_path_factory):
    """Or a second run would replay what the first had found, and test no search."""
    running_test().folder = tmp_path_factory.getbasetemp() / "witnesses"


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: `cli("prove", "x <= x", "--json").json`."""

    def run(*words):
        capfd.readouterr()
        status = main([str(word) for word in words])
        return Run(status, *capfd.readouterr())

    return run


@pytest.fixture
def few_models(monkeypatch):
    """For a test of what is not proved, to which the hunt for a counterexample adds nothing."""
    monkeypatch.setattr("dpcheck.proof.finite.search.hunting._STEPS_ON_AVERAGE", 100)
    monkeypatch.setattr("dpcheck.proof.verifier.direct._EXAMPLES", 100)


@pytest.fixture(scope="session")
def need():
    """Skip a test whose library or program is missing, or fail it where all are required.

    PyTorch, and so Opacus, is too large to install for each run, and is never required.
    """

    def check(name, present=None):
        if importlib.util.find_spec(name) if present is None else present:
            return
        required = os.environ.get("DPCHECK_REQUIRE_ALL") and name not in ("torch", "opacus")
        (pytest.fail if required else pytest.skip)(f"{name} is not installed")

    return check
