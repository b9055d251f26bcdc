"""How often the 95% intervals hold the truth, on data drawn from exact laws.

No estimator has a constant that was fitted to these laws or seeds. Each case runs a few repeats by default
and many under `pytest -m slow`, and fails if it misses significantly more often than 6% of the time.
"""

import math
from functools import partial

import known_laws as laws
import numpy as np
import pytest
from scipy import special, stats

from gpuperc.analysis import theory
from gpuperc.analysis.concentration import concentration_of
from gpuperc.analysis.crossings import ProbabilityGrid, WholeGrid
from gpuperc.analysis.events import NO_SHUFFLE, Event
from gpuperc.analysis.intervals import Rate
from gpuperc.analysis.pooling import pool
from gpuperc.analysis.scaling import looseness_of, scaling_of
from gpuperc.analysis.sharing import sharing_of
from gpuperc.analysis.thresholds import LEVELS, from_critical, from_grid, limit_curve

LEAST_COVERAGE = 0.94
FALSE_ALARM = 1e-4


@pytest.fixture(params=[100, pytest.param(1_000, marks=pytest.mark.slow)])
def repeats(request):
    return request.param


@pytest.fixture
def random(repeats):
    return np.random.default_rng([2718, repeats])


def check(estimates, repeats):
    """`estimates` has each quantity's (estimate, truth) in every repeat. `-s` prints the coverages."""
    coverage = {}
    for name, pairs in estimates.items():
        held = [estimate.low <= truth <= estimate.high for estimate, truth in pairs if estimate]
        assert len(held) >= 0.8 * repeats, name
        coverage[name] = round(float(np.mean(held)), 3)
        assert stats.binom.cdf(sum(held), len(held), LEAST_COVERAGE) > FALSE_ALARM, coverage
    print(coverage)


def check_quantiles(thresholds, law):
    truth = {level: laws.crossing(law, level) for level in LEVELS}
    estimates = {level: [(t.at(level).p, truth[level]) for t in thresholds] for level in LEVELS}
    estimates["width"] = [(t.width, truth[0.9] - truth[0.1]) for t in thresholds]
    check(estimates, len(thresholds))


def of_critical(entry):
    (pooled,) = pool([entry])
    return from_critical(pooled.size, pooled.critical)


def rates_on(random, grid, probabilities, trials):
    trials = np.broadcast_to(trials, len(grid)).tolist()
    hits = random.binomial(trials, probabilities).tolist()
    return [(x, Rate(k / total, 0, 1, k, total)) for x, k, total in zip(grid, hits, trials, strict=True)]


def two_steps(p):
    """Nothing like a Gumbel curve: two sharp rises with a plateau between them."""
    return 0.45 * special.expit((p - 0.3) / 0.004) + 0.55 * special.expit((p - 0.45) / 0.02)


def hub_and_triples(p):
    return laws.enough_holders(90, 300, p) * theory.coverage_probability(400, 300, p, 3)


CURVES = {
    "no shuffle": partial(laws.no_shuffle, 6, 9),
    "greedy": partial(theory.greedy_success_probability, 300, 400),
    "fixed assignment": partial(theory.fixed_success_probability, 40, fixed_nodes=3),
    "a hub and triples": hub_and_triples,
    "two steps": two_steps,
}


@pytest.mark.parametrize(("points", "trials"), [(5, 1_000_000), (15, 5_000), (120, 20)])
@pytest.mark.parametrize("name", CURVES)
def test_a_grids_quantiles(random, repeats, name, points, trials):
    """A grid point lies a hair from each true crossing, which makes the interval likeliest to miss."""
    law = CURVES[name]
    truth = {level: laws.crossing(law, level) for level in (0.1, 0.5, 0.9)}
    evenly = np.linspace(laws.crossing(law, 0.0005), laws.crossing(law, 0.9995), points)
    grid = np.sort([*evenly, truth[0.1] - 1e-8, truth[0.5] + 1e-8, truth[0.9] + 1e-8]).tolist()
    probabilities = [law(p) for p in grid]
    grids = [ProbabilityGrid(rates_on(random, grid, probabilities, trials), 2) for _ in range(repeats)]
    check({level: [(found.quantile(level), p) for found in grids] for level, p in truth.items()}, repeats)


def test_a_grid_of_replicas_with_uneven_trials(random, repeats):
    probabilities = [0, 0.02, 0.3, 0.4, 0.5001, 0.8, 0.9, 1]
    trials = [3, 500, 1, 2_000, 2_000, 1, 10_000, 50]
    grids = [WholeGrid(rates_on(random, range(1, 9), probabilities, trials)) for _ in range(repeats)]
    check({"median": [(grid.quantile(0.5), 5) for grid in grids]}, repeats)


def test_a_grids_width_and_outer_quantiles(random, repeats):
    law = CURVES["greedy"]
    grid = np.linspace(laws.crossing(law, 0.0005), laws.crossing(law, 0.9995), 12)
    pools = [pool(laws.on_grid(random, law, 5, 10, grid, 3_000, "cycle"))[0] for _ in range(repeats)]
    check_quantiles([from_grid(Event(NO_SHUFFLE, x.size), x.grid) for x in pools], law)


@pytest.mark.parametrize("trials", [400, 20_000])
def test_order_statistics(random, repeats, trials):
    law = partial(laws.coverage, 37, 150)
    thresholds = [of_critical(laws.critical(random, 37, 150, trials)) for _ in range(repeats)]
    check_quantiles(thresholds, law)

    p = np.linspace(0.05, 0.4, 20_001)
    gap = np.max(np.abs(law(p) - limit_curve(thresholds[0].size, p)))
    # The band holds if the point of the curve that is furthest from the truth does.
    furthest = [max(t.curve, key=lambda x: abs(x.probability.value - law(x.p))) for t in thresholds]
    band = [(point.probability, law(point.p)) for point in furthest]
    check({"distance": [(t.distance, gap) for t in thresholds], "band": band}, repeats)


def stretched(random, K, median, trials, workload="disjoint"):
    """The threshold of critical values whose true median is as given."""
    values = laws.coverage_quantile(K, 3 * K, random.random(trials))
    values *= median / laws.coverage_quantile(K, 3 * K, 0.5)
    return of_critical(laws.of_critical(values, K, 3 * K, workload=workload))


def test_scaling(random, repeats):
    def median(K):
        return math.sqrt((1.05 * math.log(K) + 0.2) / (3 * K))

    series = [[stretched(random, K, median(K), 1_000) for K in (40, 400, 4_000)] for _ in range(repeats)]
    lines = [scaling_of(thresholds)[0].fits[0].logarithmic for thresholds in series]
    check({"a": [(x.slope, 1.05) for x in lines], "b": [(x.intercept, 0.2) for x in lines]}, repeats)


def test_sharing(random, repeats):
    sizes = (20, 60, 2_000)
    shifts = {K: 0.1 + 50 * theory.sharing_shift(K, 3 * K, 2) for K in sizes}
    powers = {K: 30 * K**-1.1 for K in sizes}

    def threshold(K, workload, shift):
        return stretched(random, K, math.sqrt((math.log(K) + shift) / (3 * K)), 2_000, workload)

    found = [
        sharing_of(
            [threshold(K, "disjoint", 0) for K in sizes]
            + [threshold(K, "cycle", shifts[K]) for K in sizes]
            + [threshold(K, "path", powers[K]) for K in sizes]
        )
        for _ in range(repeats)
    ]
    estimates = {
        "shift": [(cycle.shifts[1].shift, shifts[60]) for cycle, _ in found],
        "limit": [(cycle.limit, 0.1) for cycle, _ in found],
        "decay": [(path.decay, 1.1) for _, path in found],
    }
    check(estimates, repeats)


def concentration(random, law, K, n, p, trials):
    (pooled,) = pool([laws.counted(laws.point(K, n, p), random.multinomial(trials, law / law.sum()))])
    return concentration_of(pooled.size, pooled.grid[0])


LAWS_OF_Y = {
    "K = n, far below the threshold": laws.law_of_y(100, 100, 0.1),
    "K = n, at the threshold": laws.law_of_y(100, 100, 0.22),
    "above the threshold": laws.law_of_y(200, 100, 0.18),
    "greedy": laws.greedy_law(100, 120, 0.16),
    "a hub's shortfall": np.bincount(
        np.maximum(100 - np.arange(201), 0), stats.binom.pmf(np.arange(201), 200, 0.52)
    ),
}


@pytest.mark.parametrize("trials", [400, 300_000])
@pytest.mark.parametrize("name", LAWS_OF_Y)
def test_concentration(random, repeats, name, trials):
    law = LAWS_OF_Y[name]
    found = [concentration(random, law, 100, 200, 0.1, trials) for _ in range(repeats)]
    mean, variance = laws.moments(law)
    estimates = {
        "mean": [(x.mean, mean) for x in found],
        "variance": [(x.variance, variance) for x in found],
        "tail": [(x.upper.steps[0].probability, law[x.upper.steps[0].value :].sum()) for x in found],
        "lower proxy": [(x.lower.proxy, laws.proxy(law, -(x.lower.tilt or 0))) for x in found],
        "upper proxy": [(x.upper.proxy, laws.proxy(law, x.upper.tilt or 0)) for x in found],
    }
    check(estimates, repeats)


def test_looseness_exponent(random, repeats):
    """A fair binomial's proxy is its variance, K/4, so Azuma is loose by one factor at every size."""
    slopes = []
    for _ in range(repeats):
        points = [
            concentration(random, laws.fair_binomial(K), K, 2 * K, (2 * K) ** -0.5, 5_000)
            for K in (50, 200, 800)
        ]
        slopes.append((looseness_of(points)[0].line.slope, 0))
    check({"slope": slopes}, repeats)
