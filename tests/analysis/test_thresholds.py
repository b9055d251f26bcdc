"""Thresholds and their scaling, from data drawn from exact laws."""

import math
from functools import partial

import known_laws as laws
import numpy as np
import pytest
from scipy import optimize, stats

from gpuperc import GpupercError, analyze
from gpuperc.analysis import theory
from gpuperc.analysis.thresholds import LEVELS

COVERAGE = partial(laws.coverage, 100, 200)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def threshold_of(*entries):
    (threshold,) = analyze(laws.results(*entries)).thresholds
    return threshold


def assert_every_quantile(threshold, law, relative_width):
    truth = {level: laws.crossing(law, level) for level in LEVELS}
    for level in LEVELS:
        found = threshold.at(level).p
        assert laws.agrees(found, truth[level]), level
        assert found.high - found.low < relative_width * truth[level]
    assert laws.agrees(threshold.width, truth[0.9] - truth[0.1])


def assert_between_grid_points(threshold, law, grid, relative_error):
    """The interval holds the truth with at most one grid point inside it, and the value is far closer."""
    for level in LEVELS:
        truth = laws.crossing(law, level)
        found = threshold.at(level).p
        assert found.low < truth < found.high
        assert grid.tolist().index(found.high) - grid.tolist().index(found.low) <= 2
        assert found.value == pytest.approx(truth, rel=relative_error)


def test_any_quantile_that_the_trials_support(random):
    critical = threshold_of(laws.critical(random, 100, 200, 5_000))
    grid = threshold_of(*laws.on_grid(random, COVERAGE, 100, 200, np.linspace(0.12, 0.22, 11), 5_000))
    for threshold in (critical, grid):
        found = threshold.at(0.95)
        assert laws.agrees(found.p, laws.crossing(COVERAGE, 0.95)) and found.p.error < 0.006
        assert found.limit == pytest.approx(math.sqrt(math.log(100 / -math.log(0.95)) / 200))
        assert threshold.at(0.999999).p is None
    for level in (0, 1, 95, math.nan, "0.5", None):
        with pytest.raises(GpupercError, match="between 0 and 1"):
            critical.at(level)


def test_many_points_of_one_trial_act_together(random):
    median = threshold_of(*laws.on_grid(random, COVERAGE, 100, 200, np.linspace(0.1, 0.25, 600), 1)).median
    assert 0.05 < COVERAGE(median.low) < 0.5 < COVERAGE(median.high) < 0.95


def test_too_few_trials_are_not_blamed_on_the_grid():
    outcomes = {0.12: [0, 1], 0.14: [0, 1], 0.16: [1], 0.18: [1], 0.25: [1]}
    analysis = analyze(laws.results(*(laws.counted(laws.point(100, 200, p), y) for p, y in outcomes.items())))
    (threshold,) = analysis.thresholds
    assert threshold.median is None and threshold.messages[0].startswith("the trials are too few")
    assert {claim.verdict for claim in analysis.scorecard} == {"not tested"}


def test_critical_trials_give_every_quantile_and_a_band(random):
    threshold = threshold_of(laws.critical(random, 100, 200, 200_000))
    assert_every_quantile(threshold, COVERAGE, 0.006)
    for point in threshold.curve:
        assert point.probability.low <= COVERAGE(point.p) <= point.probability.high
        assert point.probability.high - point.probability.low < 0.007


def test_the_medians_interval_is_the_textbook_pair_of_order_statistics():
    """Of 100 values, the 40th and the 61st."""
    median = threshold_of(laws.of_critical(np.arange(1, 101) / 200, 100, 200)).median
    assert (median.low, median.high) == pytest.approx((40 / 200, 61 / 200), rel=1e-4)
    assert median.low <= 40 / 200 and median.high >= 61 / 200


@pytest.mark.parametrize(("trials", "bounded"), [(5, 0), (6, 1), (35, 1), (36, 3), (367, 3), (368, 5)])
def test_a_quantile_waits_for_enough_trials(random, trials, bounded):
    threshold = threshold_of(laws.critical(random, 100, 200, trials))
    assert sum(quantile.p is not None for quantile in threshold.quantiles) == bounded
    assert any("368 trials" in message for message in threshold.messages) == (trials < 368)


def test_a_grid_gives_every_quantile(random):
    grid = np.linspace(0.115, 0.235, 21)
    threshold = threshold_of(*laws.on_grid(random, COVERAGE, 100, 200, grid, 100_000))
    assert_between_grid_points(threshold, COVERAGE, grid, relative_error=0.002)
    assert not threshold.fit.rejected and not threshold.messages


def test_the_goodness_of_fit_is_the_deviance_of_the_likeliest_gumbel_curve(random):
    grid, trials = np.linspace(0.135, 0.19, 8), 2_000
    entries = laws.on_grid(random, COVERAGE, 100, 200, grid, trials)
    hits = np.array([entry.histograms["uncovered"].count(0) for entry in entries])

    def deviance(line):
        fitted = np.exp(-np.exp(line[0] + line[1] * 200 * np.log1p(-(grid**2))))
        return 2 * np.sum(
            stats.binom.logpmf(hits, trials, hits / trials) - stats.binom.logpmf(hits, trials, fitted)
        )

    least = optimize.minimize(deviance, [4.6, 1], method="Nelder-Mead").fun
    fit = threshold_of(*entries).fit
    assert (fit.chi_squared, fit.dof) == (pytest.approx(least, abs=1e-3), 6)
    assert fit.p_value == pytest.approx(stats.chi2.sf(least, 6), abs=1e-3)


@pytest.mark.parametrize("points", [4, 7, 15])
@pytest.mark.parametrize(("K", "n", "law"), [(10, 20, laws.no_shuffle), (100, 200, laws.enough_holders)])
def test_a_rejected_shape_still_holds_the_truth(random, K, n, law, points):
    law = partial(law, K, n)
    grid = np.linspace(laws.crossing(law, 0.001), laws.crossing(law, 0.999), points)
    threshold = threshold_of(*laws.on_grid(random, law, K, n, grid, 1_000_000))
    assert threshold.fit.rejected
    assert_between_grid_points(threshold, law, grid, relative_error={4: 0.1, 7: 0.02, 15: 0.006}[points])


@pytest.mark.parametrize(
    ("grid", "place"),
    [
        ([0.13, 0.14, 0.145, 0.15], "above p = 0.15"),
        ([0.165, 0.17, 0.18, 0.19], "below p = 0.165"),
        ([0.01, 0.02, 0.9], "between p = 0.02 and 0.9"),
        ([0.5, 0.9], "below p = 0.5"),
        ([0.15], "above p = 0.15"),
    ],
)
def test_a_grid_that_misses_the_median_says_where_to_look(random, grid, place):
    threshold = threshold_of(*laws.on_grid(random, COVERAGE, 100, 200, grid, 100_000))
    assert threshold.median is None and threshold.width is None
    assert place in threshold.messages[0]
    start, stop, count = threshold.messages[0].split("-p ")[1].split()[0].split(":")
    advised = np.linspace(float(start), float(stop), int(count))
    assert threshold_of(*laws.on_grid(random, COVERAGE, 100, 200, advised, 1_000)).median


def test_outer_quantiles_are_not_extrapolated(random):
    threshold = threshold_of(*laws.on_grid(random, COVERAGE, 100, 200, np.linspace(0.145, 0.17, 6), 100_000))
    assert [quantile.level for quantile in threshold.quantiles if quantile.p] == [0.5]


def test_advice_names_each_side_of_the_grid_once(random):
    grid = laws.on_grid(random, lambda p: p * p, 1, 1, [0.35, 0.7, 0.85], 100)
    advice = threshold_of(*grid).messages[0]
    assert "1%, 10%" in advice and advice.count("below") == advice.count("above") == 1


def test_more_functions_than_nodes_have_no_threshold():
    threshold = threshold_of(*(laws.counted(laws.point(5, 3, p), [0, 0, 50]) for p in (0.5, 0.9)))
    assert threshold.median is None and "K exceeds n" in threshold.messages[0]


def test_a_size_with_both_methods_reports_the_more_precise_one(random):
    grid = laws.on_grid(random, COVERAGE, 100, 200, np.linspace(0.13, 0.2, 8), 1_000)
    assert threshold_of(*grid, laws.critical(random, 100, 200, 10)).method == "grid"
    assert threshold_of(*grid, laws.critical(random, 100, 200, 100_000)).method == "critical"


def test_scaling_recovers_a_logarithmic_law_and_shows_the_power_law_drifting(random):
    sizes = [30, 100, 1_000, 10_000, 1_000_000]
    entries = []
    for K in sizes:
        covering = 1.1 * math.log(K) + 0.5 + random.gumbel(size=100_000) + math.log(math.log(2))
        entries.append(laws.of_critical(np.sqrt(covering / (2 * K)), K, 2 * K))
    (scaling,) = analyze(laws.results(*entries)).scaling
    assert [fit.smallest_K for fit in scaling.fits] == sizes[:-1]
    line = scaling.fits[0].logarithmic
    assert laws.agrees(line.slope, 1.1) and laws.agrees(line.intercept, 0.5) and line.slope.error < 0.001
    assert not line.fit.rejected and line.fit.dof == 3
    exponents = [fit.power_law.slope.value for fit in scaling.fits]
    assert exponents == sorted(exponents, reverse=True) and 0.5 < exponents[-1] < exponents[0] < 0.51
    assert scaling.fits[0].power_law.fit.rejected


def test_series_with_different_limits_are_fitted_apart(random):
    entries = [laws.critical(random, K, ratio * K, 500) for ratio in (1, 2, 4) for K in (50, 100)]
    names = {scaling.series for scaling in analyze(laws.results(*entries)).scaling}
    assert names == {"disjoint, n = K", "disjoint, n = 2K", "disjoint, n = 4K"}


def test_the_distance_from_the_gumbel_curve_is_the_largest_gap(random):
    p = np.linspace(0, 1, 10_001)
    gap = np.max(np.abs(laws.coverage(20, 40, p) - theory.success_limit(40 * p**2 - math.log(20), 20, 40)))
    distance = threshold_of(laws.critical(random, 20, 40, 400_000)).distance
    assert distance.low <= gap <= distance.high < distance.low + 0.005
