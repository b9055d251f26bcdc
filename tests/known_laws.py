"""Result files drawn from exact laws, with no backend, for testing the analysis."""

import decimal
import json
from decimal import Decimal
from functools import cache
from math import comb
from pathlib import Path

import numpy as np
from scipy import optimize, special, stats

from gpuperc import Histogram, Point, PointResult, Results, Workload
from gpuperc.model.stream import UNIFORM_BITS, critical_bins

CASES = json.loads((Path(__file__).parent / "data" / "exact_disjoint.json").read_text())["cases"]


def law_of_y(n, K, p):
    (case,) = [case for case in CASES if (case["n"], case["K"], case["p"]) == (n, K, p)]
    return np.array(case["pmf_Y"]) / sum(case["pmf_Y"])


def greedy_law(K, n, p):
    """P(G = g) for g = 0 … K, on disjoint pairs."""
    law = np.zeros(K + 1)
    law[0] = 1
    for k in range(K):
        left = law * (1 - p * p) ** np.maximum(n - k + np.arange(K + 1), 0)
        law -= left
        law[1:] += left[:-1]
    return law


def fair_binomial(K):
    return stats.binom.pmf(np.arange(K + 1), K, 0.5)


def moments(law):
    values = np.arange(len(law))
    return law @ values, law @ (values - law @ values) ** 2


def proxy(law, tilt):
    """The least σ² with ln E exp(λ(Y − E Y)) ≤ λ²σ²/2 for every λ from 0 to `tilt`."""
    mean, variance = moments(law)
    if not tilt:
        return variance
    tilts = np.linspace(0, tilt, 40)[1:]
    cumulants = special.logsumexp(np.outer(tilts, np.arange(len(law)) - mean), axis=1, b=law)
    return max(variance, np.max(2 * cumulants / tilts**2))


@cache
def no_shuffle(K, n, p):
    """P(Y = 0) for disjoint pairs, by splitting the graph at its set of greatest deficiency."""
    with decimal.localcontext(prec=120):
        r = 1 - Decimal(p) ** 2
        absent = [r**edges for edges in range(K * n + 1)]

        @cache
        def matched(k, nodes):
            return 1 - sum(
                comb(k, s)
                * comb(nodes, t)
                * with_room(t, s)
                * absent[s * (nodes - t)]
                * matched(k - s, nodes - t)
                for s in range(1, k + 1)
                for t in range(min(s, nodes + 1))
            )

        @cache
        def with_room(k, nodes):
            """Every set of the k has more neighbours than members."""
            return matched(k, nodes) - sum(
                comb(k, s)
                * comb(nodes, s)
                * matched(s, s)
                * absent[s * (nodes - s)]
                * with_room(k - s, nodes - s)
                for s in range(1, k + 1)
            )

        return float(matched(K, n))


def coverage(K, n, p):
    return (1 - (1 - p**2) ** n) ** K


def enough_holders(K, n, p):
    """A star's law, near enough: K nodes hold its hub. It is bell-shaped in p, and far from Gumbel's."""
    return stats.binom.sf(K - 1, n, p)


def crossing(law, level, low=1e-4, high=0.9999):
    return optimize.brentq(lambda p: law(p) - level, low, high, xtol=1e-10)


def histogram(counts):
    values = np.flatnonzero(counts)
    return Histogram(values, np.asarray(counts, np.int64)[values])


def counted(point, counts, start=0, **histograms):
    """A point whose statistics all have these counts, but for those given by name."""
    trials = int(np.sum(counts))
    everything = (
        dict.fromkeys(point.statistics, histogram(counts)) | {"missing": histogram([trials])} | histograms
    )
    everything = {name: everything[name] for name in point.statistics}
    return PointResult(point, everything, ((start, start + trials),) if trials else (), start + trials)


def point(K, n, p, workload="disjoint", **settings):
    return Point(Workload.built_in(workload, K) if isinstance(workload, str) else workload, n, p, **settings)


def on_grid(random, law, K, n, grid, trials, *workload, **settings):
    successes = random.binomial(trials, np.clip([law(p) for p in grid], 0, 1))
    return [
        counted(point(K, n, float(p), *workload, **settings), [hits, trials - hits])
        for p, hits in zip(grid, successes, strict=True)
    ]


def of_critical(values, K, n, **settings):
    bins = Histogram.of(critical_bins(np.ceil(values * 2**UNIFORM_BITS).astype(np.int64)))
    return PointResult(point(K, n, None, **settings), {"critical": bins}, ((0, len(values)),), len(values))


def coverage_quantile(K, n, level):
    return np.sqrt(1 - (1 - level ** (1 / K)) ** (1 / n))


def critical(random, K, n, trials, **settings):
    """Critical values with the law of `coverage`."""
    return of_critical(coverage_quantile(K, n, random.random(trials)), K, n, **settings)


def results(*entries, **fields):
    return Results(entries[0].point.seed if entries else 0, list(entries), **fields)


def agrees(estimate, truth):
    """Within the 95% interval stretched to about 99.9%, since a test makes many comparisons."""
    return (
        1.7 * (estimate.low - estimate.value)
        <= truth - estimate.value
        <= 1.7 * (estimate.high - estimate.value)
    )
