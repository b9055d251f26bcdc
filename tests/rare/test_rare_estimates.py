"""Rare estimates against exact laws and against plain trials."""

from functools import cache

import exact_tails
import numpy as np
import pytest

import gpuperc
from gpuperc import Point, Workload, rare
from gpuperc.counts.rare import first_uncovered, rung_estimates


def estimated(workload, n, p, side, trials, **settings):
    point = rare.scheduled(Point(workload, n, p, rare=side, **settings))
    return rung_estimates(point, rare.count(point, 0, trials))


def agrees(found, truth):
    """Within the 95% interval stretched to about 99.9%, since a test makes many comparisons."""
    return 1.7 * (found.low - found.value) <= truth - found.value <= 1.7 * (found.high - found.value)


def test_the_exact_laws_agree_with_each_other_and_with_the_table():
    law = exact_tails.disjoint_law(10, 20, 0.3**2)
    tails = np.log10([exact_tails.tail(law, "upper", y) for y in range(11)])
    assert tails == pytest.approx(exact_tails.tabulated("disjoint", 10, 20, 0.3)["upper"], abs=1e-8)
    for n in (2, 30):
        star = exact_tails.small_law([[0, 1], [0, 2], [0, 3], [0, 4]], n, 0.8)
        assert star == pytest.approx(exact_tails.star_law(4, n, 0.8), rel=1e-9, abs=0)


@pytest.mark.parametrize(("side", "reach"), [("lower", 3e-26), ("upper", 1e-30)])
def test_a_whole_tail_matches_the_exact_one(side, reach):
    exact = 10 ** np.array(exact_tails.tabulated("disjoint", 100, 200, 0.07)[side])
    found = estimated(Workload.built_in("disjoint", 100), 200, 0.07, side, 100, seed=1)
    assert exact[found[0].y] > 0.5
    assert reach * 1e-5 < exact[found[-1].y] < reach
    assert all(agrees(level, exact[level.y]) and level.high < 3 * level.low for level in found)


def test_failure_matches_the_exact_value():
    exact = 10 ** exact_tails.tabulated("disjoint", 100, 200, 0.55)["upper"][1]
    found = rare.shuffle_probability(Workload.built_in("disjoint", 100), 200, 0.55, trials=150, threads=2)
    assert agrees(found, exact)
    assert found.high < 1.5 * found.low
    assert found.trials == 150


def test_failure_far_below_the_depth_gives_only_an_upper_limit():
    functions = [[0, 1], [1, 2], [2, 3]]
    found = rare.shuffle_probability(Workload.of(functions), 200, 0.8, trials=100, depth=1e-12)
    assert (found.value, found.low, found.problem) == (None, 0, None)
    assert exact_tails.small_law(functions, 200, 0.8)[1:].sum() < found.high < 1e-12


@pytest.mark.parametrize(
    ("name", "side", "p"),
    [
        ("cycle", "lower", 0.15),
        ("regular:4", "upper", 0.2),
        ("star", "upper", 0.5),
        ("path", "failure", 0.45),
    ],
)
def test_rare_and_plain_trials_agree_on_shared_messages(name, side, p):
    workload = Workload.built_in(name, 20)
    uncovered = gpuperc.trials(Point(workload, 40, p), 200_000, backend="cpu", threads=1)["uncovered"]
    point = rare.scheduled(Point(workload, 40, p, rare=side, depth=1e-4))
    histogram = rare.count(point, 0, 400)
    compared = []
    for level in rung_estimates(point, histogram):
        hits = np.sum(uncovered <= level.y if side == "lower" else uncovered >= level.y)
        if hits >= 100:
            error = np.hypot((level.high - level.low) / 4 / level.value, hits**-0.5)
            assert abs(np.log(level.value * len(uncovered) / hits)) < 3.5 * error < 0.5
            compared.append(level.value)
    assert min(compared) < 0.01
    if side != "failure":
        starts = first_uncovered(histogram)
        assert abs(starts.values @ starts.counts / 400 - uncovered.mean()) < 3.5 * uncovered.std() / 20


# No constant of the pilot or of the intervals was chosen on these cases.
CASES = {
    "disjoint, upper": ("disjoint", 16, 32, 0.28, "upper", 1e-30),
    "cycle, lower": ("cycle", 5, 11, 0.12, "lower", 1e-30),
    "star, upper": ("star", 8, 18, 0.5, "upper", 1e-30),
    "star, failure": ("star", 7, 25, 0.9, "failure", 1e-30),
    "path, failure": ("path", 4, 70, 0.78, "failure", 1e-30),
    "small cycle, failure": ("cycle", 4, 16, 0.9, "failure", 1e-30),
    "small path, upper": ("path", 5, 12, 0.4, "upper", 1e-4),
}


@cache
def law_of(name, K, n, p):
    if name == "disjoint":
        return exact_tails.disjoint_law(K, n, p * p)
    if name == "star":
        return exact_tails.star_law(K, n, p)
    return exact_tails.small_law(Workload.built_in(name, K).functions.tolist(), n, p)


def share_held(case, repeats):
    """Each repeat has its own pilot, the fewest trials allowed, and one interval: that of its last level.

    An interval that is withheld counts as a miss.
    """
    name, K, n, p, side, depth = CASES[case]
    held = []
    widths = []
    for seed in range(repeats):
        last = estimated(Workload.built_in(name, K), n, p, side, 100, seed=seed, depth=depth)[-1]
        exact = exact_tails.tail(law_of(name, K, n, p), side, last.y)
        held.append(last.problem is None and last.low <= exact <= last.high)
        widths.append((last.high - last.low) / exact if last.high else np.inf)
    print(f"{case}: {sum(held)} of {repeats} held {exact:.1e}; median width {np.median(widths):.2f}")
    assert np.median(widths) < 0.7
    return np.mean(held)


@pytest.mark.parametrize("case", ["small cycle, failure", "small path, upper"])
def test_intervals_hold_in_a_few_repeats(case):
    assert share_held(case, 100) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_intervals_hold_in_many_repeats(case):
    assert share_held(case, 500) >= 0.93
