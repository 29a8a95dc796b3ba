"""This checkout beside another, on the same audits with the same budgets of calls.

    git worktree add ../other COMMIT
    python -m benchmarks.releases ../other [SET ...] [--runs N]

Each checkout has a process of its own, and they take turns at each case. A ratio is the median,
over the cases, of this checkout's CPU time over the other's.
"""

import argparse
import inspect
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import dpcheck
from benchmarks import datasets, fresh_faults, leaks, measuring, twenty

HERE = Path(__file__).resolve().parents[1]
SETS = ["twenty", "leaks", "planted", "held-out", "fresh"]


def cases(audit):
    """By set and name, functions of a seed."""
    plain = partial(audit, real_numbers=True)
    long = partial(plain, calls=2_000_000, confidence=0.95)
    found = [
        {e.name: partial(long, e.mechanism, e.neighbours, epsilon=e.claim) for e in twenty.TWENTY},
        {
            leak.__name__: partial(plain, leak, dpcheck.Pairs((0, 1)), epsilon=1, calls=calls)
            for leak, calls in leaks.LEAKS.items()
        },
        {name: partial(datasets.run, x, audit=audit) for name, x in datasets.FAULTS.items()},
        {name: partial(datasets.run, x, audit=audit) for name, x in datasets.HELD_OUT.items()},
        {
            name: partial(x.check, x.neighbours, audit=audit)
            for name, x in fresh_faults.FRESH.items()
        },
    ]
    return dict(zip(SETS, found, strict=True))


def serve(black_box):
    """Run each case that is asked for, and answer whether it was refuted and what it cost."""
    options = {"black_box": black_box}
    if "black_box" not in inspect.signature(dpcheck.audit).parameters:
        options = {}
    known = cases(partial(dpcheck.audit, **options))
    for line in sys.stdin:
        group, name, seed = json.loads(line)
        started = measuring.cpu_seconds()
        result = known[group][name](seed=seed)
        seconds = measuring.cpu_seconds() - started
        print(json.dumps([result.verdict == "refuted", seconds]), flush=True)


def start(checkout, black_box):
    path = os.pathsep.join(map(str, [HERE, checkout / "checks", checkout / "spec"]))
    return subprocess.Popen(
        [sys.executable, "-c", f"from benchmarks.releases import serve; serve({black_box})"],
        env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask(process, *case):
    print(json.dumps(case), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def compare(processes, group, names, runs):
    refuted, seconds = ({label: [] for label in processes} for _ in range(2))
    for name in names:
        for label, process in processes.items():
            answers = [ask(process, group, name, seed) for seed in range(runs)]
            refuted[label].append(sum(found for found, _ in answers))
            seconds[label].append(max(0.01, median(cost for _, cost in answers)))
        shown = (f"{refuted[label][-1]} in {seconds[label][-1]:.2f} s" for label in processes)
        print(f"  {name:42}", *shown, sep="  ", flush=True)
    for label in processes:
        ratio = median(a / b for a, b in zip(seconds[label], seconds["other"], strict=True))
        print(
            f"{group}, {label}: {sum(refuted[label])} of {runs * len(names)} refuted; "
            f"median {median(seconds[label]):.2f} s; ratio {ratio:.2f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}")
    parser.add_argument("--runs", type=int, default=1, help="seeds for each case")
    options = parser.parse_args()
    if not (options.other / "checks" / "dpcheck").is_dir():
        parser.error(f"{options.other} is no checkout of dpcheck")
    if unknown := set(options.sets) - set(SETS):
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    known = cases(dpcheck.audit)
    with (
        start(options.other.resolve(), True) as other,
        start(HERE, True) as sampled,
        start(HERE, False) as traced,
    ):
        processes = {"other": other, "black box": sampled, "default": traced}
        for group in options.sets or SETS:
            compare(processes, group, known[group], options.runs)


if __name__ == "__main__":
    main()
