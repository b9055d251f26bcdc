"""Each estimator, repeated on data drawn from exact laws. `pytest -m slow -s` prints the docs' table."""

import math
from functools import partial

import known_laws as laws
import numpy as np
import pytest

from gpuperc.analysis import theory
from gpuperc.analysis.concentration import concentration_of
from gpuperc.analysis.events import NO_SHUFFLE, Event
from gpuperc.analysis.intervals import Z
from gpuperc.analysis.pooling import pool
from gpuperc.analysis.scaling import looseness_of, scaling_of
from gpuperc.analysis.thresholds import LEVELS, from_critical, from_grid, limit_curve

pytestmark = pytest.mark.slow

REPEATS = 500
LEAST_COVERAGE = 0.92
# An interval's width is its median half-width over 1.96 times the estimate's real error, so 1 is ideal.
WIDEST = 1.5


def check(case, estimates):
    """`estimates` gives each estimator's (estimate, truth) in every repeat."""
    coverage, width = {}, {}
    for name, pairs in estimates.items():
        found = np.array([(x.value - truth, x.low - truth, x.high - truth) for x, truth in pairs if x])
        assert len(found) >= 0.9 * REPEATS, name
        error, low, high = found.T
        coverage[name] = np.mean((low <= 0) & (high >= 0))
        width[name] = np.median(high - low) / 2 / (Z * math.sqrt(np.mean(error**2)))
    print(
        f"\n| {case} | {min(coverage.values()):.1%} to {max(coverage.values()):.1%} "
        f"| {min(width.values()):.2f} to {max(width.values()):.2f} |"
    )
    assert min(coverage.values()) >= LEAST_COVERAGE, coverage
    assert max(width.values()) <= WIDEST, width


def check_quantiles(case, thresholds, law):
    truth = {level: laws.crossing(law, level) for level in LEVELS}
    estimates = {level: [(t.at(level).p, truth[level]) for t in thresholds] for level in LEVELS}
    check(case, estimates | {"width": [(t.width, truth[0.9] - truth[0.1]) for t in thresholds]})


def of_critical(entry):
    (pooled,) = pool([entry])
    return from_critical(pooled.size, pooled.critical)


@pytest.mark.parametrize("trials", [2_000, 100_000])
def test_order_statistics(trials):
    random, law = np.random.default_rng(1), partial(laws.coverage, 100, 200)
    thresholds = [of_critical(laws.critical(random, 100, 200, trials)) for _ in range(REPEATS)]
    check_quantiles(f"critical, {trials:,} trials", thresholds, law)

    p = np.linspace(0.1, 0.3, 20_001)
    gap = np.max(np.abs(law(p) - limit_curve(thresholds[0].size, p)))
    distance = np.mean([t.distance.low <= gap <= t.distance.high for t in thresholds])
    band = np.mean(
        [all(x.probability.low <= law(x.p) <= x.probability.high for x in t.curve) for t in thresholds]
    )
    print(f"| band, and distance, {trials:,} trials | {band:.1%}, {distance:.1%} | |")
    assert min(band, distance) >= LEAST_COVERAGE


GRID_LAWS = {
    "coverage, K = 100": (100, 200, laws.coverage),
    "no shuffle, K = 10": (10, 20, laws.no_shuffle),
    "no shuffle, K = n = 8": (8, 8, laws.no_shuffle),
    "greedy, K = 100": (100, 200, theory.greedy_success_probability),
    "a star's hub, K = 100": (100, 200, laws.enough_holders),
}


@pytest.mark.parametrize(("points", "trials"), [(15, 1_000), (7, 30_000), (15, 30_000), (15, 1_000_000)])
@pytest.mark.parametrize("name", GRID_LAWS)
def test_grid(name, points, trials):
    K, n, law = GRID_LAWS[name]
    random, law = np.random.default_rng(2), partial(law, K, n)
    grid = np.linspace(laws.crossing(law, 0.001), laws.crossing(law, 0.999), points)
    thresholds = []
    for _ in range(REPEATS):
        (pooled,) = pool(laws.on_grid(random, law, K, n, grid, trials))
        thresholds.append(from_grid(Event(NO_SHUFFLE, pooled.size), pooled.grid))
    rejected = np.mean([threshold.fit.rejected for threshold in thresholds])
    check_quantiles(
        f"grid, {name}, {points} × {trials:,} trials, rejected in {rejected:.0%}", thresholds, law
    )


@pytest.mark.parametrize("points", [4, 5, 6])
@pytest.mark.parametrize("name", GRID_LAWS)
def test_coarse_grids_with_many_trials_stay_honest(name, points):
    K, n, law = GRID_LAWS[name]
    random, law = np.random.default_rng(6), partial(law, K, n)
    truth = {level: laws.crossing(law, level) for level in LEVELS}
    grid = np.linspace(laws.crossing(law, 0.001), laws.crossing(law, 0.999), points)
    held = {level: [] for level in LEVELS}
    for _ in range(REPEATS // 2):
        (pooled,) = pool(laws.on_grid(random, law, K, n, grid, 1_000_000))
        for found in from_grid(Event(NO_SHUFFLE, pooled.size), pooled.grid).quantiles:
            held[found.level].append(found.p.low <= truth[found.level] <= found.p.high)
    assert min(map(np.mean, held.values())) >= LEAST_COVERAGE, {x: np.mean(held[x]) for x in held}


@pytest.mark.parametrize("form", ["logarithmic", "power_law"])
def test_scaling(form):
    """Each size's law is stretched so that the medians follow the fitted form exactly."""
    random, fits = np.random.default_rng(3), []
    slope, intercept = (1.02, 0.3) if form == "logarithmic" else (0.51, 0.07)

    def threshold(K):
        median = math.sqrt((slope * math.log(K) + intercept) / (2 * K))
        if form == "power_law":
            median = math.exp(intercept) * (math.log(K) / (2 * K)) ** slope
        values = laws.coverage_quantile(K, 2 * K, random.random(3_000))
        return of_critical(
            laws.of_critical(values * median / laws.coverage_quantile(K, 2 * K, 0.5), K, 2 * K)
        )

    for _ in range(REPEATS):
        (scaling,) = scaling_of([threshold(K) for K in (30, 100, 300, 1_000, 10_000)])
        fits.append(getattr(scaling.fits[0], form))
    estimates = {"a": [(x.slope, slope) for x in fits], "b": [(x.intercept, intercept) for x in fits]}
    check(f"scaling, {form}", estimates)


def concentration(random, law, K, n, p, trials):
    (pooled,) = pool([laws.counted(laws.point(K, n, p), random.multinomial(trials, law))])
    return concentration_of(pooled.size, p, pooled.grid[0].histograms["uncovered"])


@pytest.mark.parametrize("trials", [1_000, 1_000_000])
@pytest.mark.parametrize("p", [0.07, 0.15])
def test_concentration(p, trials):
    random, law = np.random.default_rng(4), laws.law_of_y(200, 100, p)
    found = [concentration(random, law, 100, 200, p, trials) for _ in range(REPEATS)]
    mean, variance = laws.moments(law)
    value = math.ceil(mean + 1.5 * math.sqrt(variance))
    steps = [next(step for step in x.upper.steps if step.value == value) for x in found]
    estimates = {
        "mean": [(x.mean, mean) for x in found],
        "variance": [(x.variance, variance) for x in found],
        "tail": [(step.probability, law[value:].sum()) for step in steps],
    }
    check(f"mean, variance and a tail, p = {p}, {trials:,} trials", estimates)
    proxies = {
        "lower": [(x.lower.proxy, laws.proxy(law, -x.lower.tilt)) for x in found],
        "upper": [(x.upper.proxy, laws.proxy(law, x.upper.tilt)) for x in found],
    }
    check(f"variance proxies, p = {p}, {trials:,} trials", proxies)


def test_looseness_exponent():
    """A fair binomial's proxy is its variance, K/4, so Azuma is loose by one factor at every size."""
    random, slopes = np.random.default_rng(5), []
    for _ in range(REPEATS):
        points = [
            concentration(random, laws.fair_binomial(K), K, 2 * K, (2 * K) ** -0.5, 10_000)
            for K in (100, 300, 1_000)
        ]
        slopes.append((looseness_of(points)[0].line.slope, 0))
    check("looseness exponent", {"slope": slopes})
