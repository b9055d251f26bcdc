"""What rare points refuse, and when their numbers are withheld."""

import exact_tails
import numpy as np
import pytest
from scipy import stats

from gpuperc import GpupercError, Histogram, Point, PointResult, Workload, rare
from gpuperc.counts.rare import proven_floor, rung_estimates
from gpuperc.model.rare import code_estimates
from gpuperc.report.rare import result_line

CYCLE = Workload.built_in("cycle", 20)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rare": "both"}, "use lower, upper or failure"),
        ({"rare": None, "depth": 1e-9}, "give --rare too"),
        ({"p": None}, "give -p"),
        ({"p": 0}, "p above 0"),
        ({"p": 1}, "at most 0.9999"),
        ({"depth": 0}, "depth is a probability from 1e-100"),
        ({"depth": 0.5}, "depth is a probability from 1e-100"),
        ({"p": None, "replicas": 3}, "the paper's model"),
        ({"capacity": 2}, "the paper's model"),
        ({"failures": 1}, "the paper's model"),
        ({"costs": "intermediate"}, "Y alone"),
        ({"rare": "failure", "n": 19}, "is 1 at every p"),
        ({"n": 10**6}, "at most 100,000"),
        ({"rare": "failure", "workload": Workload.built_in("cycle", 10**4), "n": 20_000}, "its limit is"),
        ({"schedule": (3, 9)}, "not a schedule"),
        ({"schedule": (9, 3, 100)}, "not a schedule"),
        ({"schedule": (3, 21, 100)}, "not a schedule"),
        ({"schedule": (3, 9, 2**31)}, "not a schedule"),
        ({"rare": "failure", "schedule": (0, 5)}, "not a schedule"),
    ],
)
def test_a_point_outside_the_method_is_refused(settings, cause):
    with pytest.raises(GpupercError, match=cause):
        Point(**{"workload": CYCLE, "n": 40, "p": 0.2, "rare": "upper"} | settings)


@pytest.mark.parametrize(
    ("name", "p", "side", "cause"),
    [
        ("disjoint", 0.7, "upper", r"use --rare failure, which estimates P\(Y > 0\)$"),
        ("cycle", 0.7, "lower", "use --rare failure"),
        ("cycle", 0.7, "upper", r"P\(Y ≥ 2\) cannot be estimated reliably"),
        ("cycle", 1e-4, "lower", "nearly always 20.*raise p"),
    ],
)
def test_the_pilot_refuses_a_tail_where_y_hardly_moves(name, p, side, cause):
    with pytest.raises(GpupercError, match=cause):
        rare.scheduled(Point(Workload.built_in(name, 20), 40, p, rare=side))


def entry_of(point, estimates):
    estimates = np.array(estimates, float).reshape(len(estimates), -1)
    values = code_estimates(estimates, np.full(estimates.shape, 2**31, np.uint64))
    return PointResult(point, {"rare": Histogram.of(values.ravel())}, ((0, len(estimates)),))


def lognormal(trials, spread):
    return np.exp(spread * stats.norm.ppf((np.arange(trials) + 0.5) / trials))


@pytest.mark.parametrize(
    ("estimates", "advice"),
    [
        (lognormal(99, 0.5), "--trials 400"),
        (lognormal(400, 2.3), "a larger --depth"),
        (np.zeros(400), "a larger --depth"),
        (np.append(lognormal(399, 0.5), 500), "--trials 1600"),
    ],
)
def test_an_unreliable_estimate_is_withheld_with_advice(estimates, advice):
    entry = entry_of(Point(CYCLE, 40, 0.2, rare="lower", schedule=(3, 3, 10)), 1e-9 * estimates)
    (found,) = rung_estimates(entry.point, entry.histograms["rare"])
    assert (found.value, found.low, found.high) == (None, None, None)
    assert advice in found.problem
    assert result_line(entry) == f"no estimate, because {found.problem}"


def test_all_beyond_an_unreliable_level_is_withheld():
    estimates = np.stack([lognormal(400, spread) for spread in (0.5, 3, 0.5)], axis=1)
    entry = entry_of(Point(CYCLE, 40, 0.2, rare="lower", schedule=(3, 1, 10)), 1e-9 * estimates)
    found = rung_estimates(entry.point, entry.histograms["rare"])
    assert [level.value is None for level in found] == [False, True, True]
    assert found[0].effective_trials == pytest.approx(400 / np.exp(0.25), rel=0.02)
    assert result_line(entry).startswith("P(Y ≤ 3) = 1.13e-09 [")
    assert "none beyond" in result_line(entry)


def test_chains_with_far_too_little_effort_give_no_deep_number():
    point = Point(Workload.built_in("disjoint", 100), 200, 0.07, rare="lower", schedule=(46, 0, 100))
    found = rung_estimates(point, rare.count(point, 0, 200))
    assert found[0].value is not None
    assert all(level.value is None for level in found if level.y < 10)


def test_an_estimate_below_a_proven_bound_is_withheld():
    point = Point(Workload.built_in("star", 20), 60, 0.9, rare="failure", schedule=(32, 2**16))
    too_few_hold_the_hub = stats.binom.cdf(19, 60, 0.9)
    for share, is_withheld in ((1, False), (0.5, True)):
        entry = entry_of(point, share * too_few_hold_the_hub * lognormal(400, 0.5))
        (found,) = rung_estimates(point, entry.histograms["rare"])
        assert (found.problem is not None and "proven bound" in found.problem) == is_withheld


@pytest.mark.parametrize(
    "functions", [[[0, 1], [2, 3], [4, 5]], [[0, 1], [0, 1], [0, 2], [0]], [[0, 1, 2], [2, 3], [3, 0], [4]]]
)
@pytest.mark.parametrize(("n", "p"), [(4, 0.1), (5, 0.9), (40, 0.3), (60, 0.8)])
def test_the_proven_bound_is_one(functions, n, p):
    law = exact_tails.small_law(functions, n, p)
    point = Point(Workload.of(functions), n, p, rare="upper")
    for y in range(1, len(law)):
        assert proven_floor(point, y) <= law[y:].sum() * (1 + 1e-9)
    assert proven_floor(point, 1) > law[1:].sum() / 1000


def test_equal_estimates_still_have_an_interval_within_0_and_1():
    entry = entry_of(Point(CYCLE, 40, 0.01, rare="failure", schedule=(32, 2**16)), np.ones(100))
    (found,) = rung_estimates(entry.point, entry.histograms["rare"])
    assert (found.value, found.high) == (1, 1)
    assert found.low == pytest.approx(0.025 ** (1 / 100), abs=1e-3)


@pytest.mark.parametrize("sampler", ["direct", "swept", "fastest"])
def test_the_sampler_does_not_change_a_rare_point(sampler):
    pairs = Workload.built_in("disjoint", 10)
    assert Point(pairs, 20, 0.3, rare="upper", sampler=sampler) == Point(pairs, 20, 0.3, rare="upper")
