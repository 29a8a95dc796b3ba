"""Twenty held-out faults, each of which is hard only in finding the pair of inputs.

    python -m benchmarks.fresh_faults [--runs N] [--known] [NAME ...]

They were written without sight of the searches. Do not tune on them, and do not change one to suit
a search: write new ones. Each has a known violating pair, which only `--known` uses, to confirm
that the fault is real. Only public names of dpcheck are used, so that releases can be compared.
"""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measuring import cpu_seconds, sample
from dpcheck import L1, AddRemove, LInf, Pairs, Replace, check_sensitivity


@dataclass(frozen=True)
class Case:
    function: Callable
    neighbours: Replace | AddRemove | L1 | LInf
    known: tuple
    options: dict
    checker: Callable | None
    """If it is no audit of a mechanism."""

    def check(self, neighbours, seed, audit=sample):
        return (self.checker or audit)(self.function, neighbours, seed=seed, **self.options)


FRESH: dict[str, Case] = {}


def case(neighbours, known, checker=None, **options):
    def register(function):
        FRESH[function.__name__] = Case(function, neighbours, known, options, checker)
        return function

    return register


sampled = partial(case, epsilon=1, real_numbers=True)
sensitivity = partial(case, checker=check_sensitivity, seconds=60)


def replaced(rows, place, row):
    other = np.array(rows)
    other[place] = row
    return np.array(rows), other


def added(rows, *more):
    return np.array(rows), np.array([*rows, *more])


def added_to_frame(columns, rows, *more):
    return pd.DataFrame(rows, columns=columns), pd.DataFrame([*rows, *more], columns=columns)


# Sampled audits on datasets.


@sampled(Replace((0, 1), min_size=1), replaced([0.0] * 9, 8, 1), calls=10_000)
def last_batch_padded_with_its_last_row(data, rng):
    return data.sum() + data[-1] * (-len(data) % 8) + rng.laplace()


@sampled(Replace((0, 1), size=120), replaced([0.0] * 120, 75, 1), calls=40_000)
def pages_overlap_by_a_row(data, rng):
    """An inclusive end, so that the first row of the second page is read twice."""
    return sum(data[start : start + 76].sum() for start in range(0, len(data), 75)) + rng.laplace()


@sampled(AddRemove([(0, 5), (0, 1)], integers=[0]), added([(3, 1.0)] * 10, (3, 1.0)), calls=15_000)
def small_regions_pooled_by_their_true_size(data, rng):
    region = data[:, 0].astype(int)
    region = np.where(np.bincount(region, minlength=6)[region] < 11, 6, region)
    return np.bincount(region, data[:, 1], minlength=7) + rng.laplace(size=7)


@sampled(
    Replace((0, 100), integers=True, size=30),
    replaced([100] * 3 + [99] * 27, 0, 99),
    calls=10_000,
)
def top_three_keeps_ties(data, rng):
    return data[data >= np.sort(data)[-3]].sum() + rng.laplace(0, 100)


@sampled(
    AddRemove(
        columns={"shop": ["north", "south", "east", "west"], "spent": (0, 50)},
        person="id",
        rows_per_person=4,
    ),
    added_to_frame(
        ["id", "shop", "spent"],
        [(0, "north", 5.0)],
        *[(1, shop, 50.0) for shop in ("north", "south", "east", "west")],
    ),
    calls=20_000,
)
def spending_capped_in_each_shop(data, rng, size):
    """The cap should be on a person's total."""
    totals = {}
    for person, shop, spent in zip(data["id"], data["shop"], data["spent"], strict=True):
        totals[person, shop] = totals.get((person, shop), 0) + spent
    return sum(min(total, 50) for total in totals.values()) + rng.laplace(0, 50, size)


@sampled(Replace((0, 110)), replaced([70.0, 30.0], 0, 64.5), calls=30_000)
def ages_fall_between_two_bands(data, rng):
    """The bands were written for whole years, and the code for "no band" is summed."""
    weights = np.where(data <= 64, 0, np.where(data >= 65, 1, -9))
    return weights.sum() + rng.laplace()


@sampled(
    AddRemove([(0, 100), (0, 11), (0, 3), (0, 1)], integers=[1, 2, 3]),
    added([(10.0, 0, 0, 0)], (100.0, 7, 2, 1)),
    calls=30_000,
)
def surcharge_after_the_clip(data, rng):
    price, zone, service, fragile = data.T
    special = (zone == 7) & (service == 2) & (fragile == 1)
    return (np.minimum(price, 60) * np.where(special, 4, 1)).sum() + rng.laplace(0, 60)


@sampled(Replace((0, 1), size=64), replaced([1.0] * 6 + [0.0] * 58, 6, 1), calls=20_000)
def outliers_dropped_at_three_sigma(data, rng):
    squares = (data - data.sum() / len(data)) ** 2
    return data[squares <= 9 * squares.sum() / len(data)].sum() + rng.laplace()


@sampled(
    Replace((0, 9), integers=True, size=40),
    replaced([*range(10)] + [0] * 30, 4, 0),
    calls=30_000,
)
def rising_streaks_share_rows(data, rng):
    """Counts the windows of five rising rows. A row lies in five of them."""
    up = data[1:] > data[:-1]
    return np.count_nonzero(up[:-3] & up[1:-2] & up[2:-1] & up[3:]) + rng.laplace()


@sampled(
    Replace((0, 5), integers=True, size=45),
    replaced([0] * 20 + [1] * 12 + [5] * 13, 44, 1),
    calls=20_000,
)
def blanks_filled_with_the_mode(data, rng):
    """Ratings are 1 to 5, and 0 is a blank."""
    counts = np.bincount(data, minlength=6)
    return data.sum() + counts[0] * (1 + counts[1:].argmax()) + rng.laplace(0, 5)


# Sampled audits on vectors.

REPORTS = np.array(
    [np.isin(range(24), cells) for cells in ((0, 1, 2, 13), (12, 13, 14, 15), (5, 9, 13, 21))],
    float,
)
CONTRAST = np.array([1, 1, -1, 1, -1, 1, 1, 1, -1, 1, -1, -1, 1, 1, 1, -1, 1, 1, -1, 1], float)
TARGETS = np.array([3, 14, 8, 17, 5, 11, 16, 6], float)


@sampled(L1(24, (0, 50)), replaced([0.0] * 24, 13, 1), calls=15_000)
def reports_assumed_disjoint(data, rng):
    return REPORTS @ data + rng.laplace(size=3)


@sampled(LInf(20, (0, 10)), (np.full(20, 5.0), 5 + CONTRAST), calls=20_000)
def weights_summed_with_their_signs(data, rng):
    return CONTRAST @ data + rng.laplace(0, CONTRAST.sum())


@sampled(L1(5, (0, 200)), replaced([128.0] * 5, 0, 127.5), calls=30_000)
def rebate_on_the_whole_total(data, rng):
    """The rebate should apply only to the part above the threshold."""
    total = data.sum()
    return total * (0.99 if total >= 640 else 1) + rng.laplace()


@sampled(LInf(8, (0, 20)), (TARGETS, TARGETS + 1), calls=40_000)
def closeness_calibrated_for_one_cell(data, rng):
    return np.maximum(0, 2 - np.abs(data - TARGETS)).sum() + rng.laplace(0, 2)


# Sensitivities.

QUARTERS = np.cumsum([0, 90, 91, 92, 92])
PROMOTED = [f"{store}{aisle}" for store, aisle in ((4, 9), (2, 17), (30, 30), (21, 7), (15, 12))]


@sensitivity(AddRemove((0, 364), integers=True), added([10], 181), claim=1)
def quarters_closed_at_both_ends(data):
    days = np.asarray(data)[:, None]
    return ((days >= QUARTERS[:-1]) & (days <= QUARTERS[1:])).sum(axis=0)


@sensitivity(
    AddRemove([(1, 40), (1, 40)], integers=True), added([(4, 9)], (21, 7)), claim=1, norm="rows"
)
def join_key_without_a_separator(data):
    return [(store, aisle) for store, aisle in data for key in PROMOTED if f"{store}{aisle}" == key]


@sensitivity(
    AddRemove(columns={"clicks": (0, 1)}, person="id", rows_per_person=3),
    added_to_frame(["id", "clicks"], [(i, 0.0) for i in range(47)], (47, 1.0), (47, 1.0)),
    claim=1,
)
def people_counted_once_in_each_chunk(data):
    people = data["id"].tolist()
    return sum(len(set(people[start : start + 48])) for start in range(0, len(people), 48))


@sensitivity(AddRemove([(-3, 3)] * 5), added([[0.0] * 5], [0.49] * 5), claim=1, norm="l2")
def small_gradients_skip_the_clip(data):
    """The shortcut was right when there were four columns."""
    rows = np.asarray(data, float).reshape(-1, 5)
    lengths = np.maximum(1, np.linalg.norm(rows, axis=1))
    return (rows / np.where(np.abs(rows).max(axis=1) < 0.5, 1, lengths)[:, None]).sum(axis=0)


@sensitivity(AddRemove((0, 1440), integers=True), added([600, 650], 625), claim=30)
def a_click_bridges_two_visits(data):
    """Minutes on the site, where a visit ends after 30 idle minutes."""
    gaps = np.diff(np.sort(data))
    return gaps[gaps <= 30].sum()


@sensitivity(L1(6, (10, 90), integers=True), replaced([33, 60, 66, 58, 87, 33], 0, 34), claim=2)
def one_vote_moves_two_seats(data):
    """Twenty-five seats by largest remainders, on the belief that a vote moves at most one."""
    votes = np.asarray(data, int)
    seats, remainders = np.divmod(25 * votes, votes.sum())
    seats[np.argsort(-remainders, kind="stable")[: 25 - seats.sum()]] += 1
    return seats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--runs", type=int, default=1, help="seeds for each fault")
    parser.add_argument("--known", action="store_true", help="check the known pair; do not search")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if unknown := [name for name in options.names if name not in FRESH]:
        parser.error(f"no such fault: {', '.join(unknown)}")
    counts, medians = [], []
    for name in options.names or FRESH:
        fault = FRESH[name]
        neighbours = Pairs(fault.known) if options.known else fault.neighbours
        refuted, costs = 0, []
        for seed in range(options.runs):
            start = cpu_seconds()
            refuted += fault.check(neighbours, seed=seed).verdict == "refuted"
            costs.append(cpu_seconds() - start)
        counts.append(refuted)
        medians.append(statistics.median(costs))
        print(f"{name:42} {refuted} of {options.runs}  {medians[-1]:6.2f} CPU s", flush=True)
    print(
        f"total: {sum(counts)} of {len(counts) * options.runs} runs refuted; "
        f"of {len(counts)} faults, {counts.count(options.runs)} always "
        f"and {counts.count(0)} never; {sum(medians):.1f} CPU s in the medians"
    )


if __name__ == "__main__":
    main()
