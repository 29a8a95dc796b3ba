"""How often the search finds planted faults, given only the claim, relation and domain.

    python -m benchmarks.datasets [--runs 5] [--held-out] [NAME ...]

Budgets are in calls and runs are seeded, so the counts do not depend on the machine.
"""

from __future__ import annotations

import argparse
import statistics
import time

import dpcheck
from benchmarks.held_out_faults import HELD_OUT
from benchmarks.measuring import sample
from benchmarks.planted_faults import CORRECT, FAULTS, Case


def run(case: Case, seed: int, audit=sample) -> dpcheck.AuditResult:
    return audit(
        case.mechanism,
        case.neighbours,
        epsilon=1,
        delta=case.delta,
        calls=case.calls,
        real_numbers=True,
        seed=seed,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--held-out", action="store_true", help="the faults not tuned on")
    args = parser.parse_args()
    cases = HELD_OUT if args.held_out else FAULTS | CORRECT
    print(
        "| mechanism | faulty | calls | refuted | median ε ≥ | CPU s |\n|---|---|---|---|---|---|"
    )
    for name in args.names or cases:
        started = time.process_time()
        results = [run(cases[name], seed) for seed in range(args.runs)]
        seconds = (time.process_time() - started) / args.runs
        refuted = sum(result.verdict == "refuted" for result in results)
        bound = statistics.median(result.epsilon_lower_bound for result in results)
        print(
            f"| {name} | {'no' if name in CORRECT else 'yes'} | {cases[name].calls:,} "
            f"| {refuted} of {args.runs} | {bound:.2f} | {seconds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
