"""The analysis of far tails, on counts made from laws that are known exactly."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import special, stats

from gpuperc import Histogram, Point, PointResult, Workload
from gpuperc.analysis.rare import rare_tails
from gpuperc.analysis.rare_rates import rare_rates
from gpuperc.analysis.sizes import Size
from gpuperc.model.rare import WHOLE_WAY, code_estimates, plan_of
from gpuperc.report.rare_figures import rate_function
from gpuperc.report.rare_tables import rare_tables

SHARE = 0.4


def counted(point, probabilities, trials=400, start=0):
    """Lognormal estimates of these probabilities, from chains that start with a binomial Y."""
    random = np.random.default_rng([point.seed, point.K, start])
    estimates = np.outer(random.lognormal(-0.125, 0.5, trials), probabilities)
    values = code_estimates(estimates, random.integers(2**32, size=estimates.shape, dtype=np.uint64)).ravel()
    if point.rare != "failure":
        values = np.append(values, random.binomial(point.K, SHARE, trials))
    return PointResult(point, {"rare": Histogram.of(values)}, ((start, start + trials),))


def binomial_tail(K, side, first, last, trials=400, start=0, **settings):
    workload = Workload.built_in("disjoint", K)
    point = Point(workload, 2 * K, (2 * K) ** -0.5, rare=side, schedule=(first, last, 1), **settings)
    y = np.array(plan_of(point).levels)
    law = stats.binom(K, SHARE)
    return counted(point, law.cdf(y) if side == "lower" else law.sf(y - 1), trials, start)


def tails_of(*entries, plain=None):
    return rare_tails(Size.of(entries[0].point), entries, plain or {})


def holds(estimate, truth):
    return (
        1.7 * (estimate.low - estimate.value)
        <= truth - estimate.value
        <= 1.7 * (estimate.high - estimate.value)
    )


def test_the_bounds_are_loose_by_their_exact_orders():
    lower, upper = tails_of(binomial_tail(100, "upper", 35, 93), binomial_tail(100, "lower", 45, 0))
    assert (lower.side, lower.deepest.y, upper.side, upper.deepest.y) == ("lower", 0, "upper", 93)
    assert holds(lower.mean_interval, 40)
    assert holds(lower.deepest.azuma_orders, (-(40**2) / 400 - 100 * math.log(0.6)) / math.log(10))
    assert holds(
        upper.deepest.mcdiarmid_orders, (-(53**2) / 100 - stats.binom.logsf(92, 100, SHARE)) / math.log(10)
    )
    assert lower.steps[0].azuma_orders is None
    assert lower.deepest.lemma_1_orders is None
    assert lower.messages == ()
    assert "short of the depth of 1e-30" in upper.messages[0]


def test_the_proxy_is_the_least_that_bounds_the_far_tail():
    (tail,) = tails_of(binomial_tail(100, "upper", 35, 100))
    y = np.arange(52, 101)
    assert holds(tail.proxy, np.max((y - 40) ** 2 / (-2 * stats.binom.logsf(y - 1, 100, SHARE))))
    assert tail.proxy.high < 1.1 * tail.proxy.low


def test_plain_trials_sharpen_the_mean():
    entry = binomial_tail(100, "upper", 35, 60)
    plain = Histogram.of(np.random.default_rng(1).binomial(100, SHARE, 100_000))
    (alone,) = tails_of(entry)
    (helped,) = tails_of(entry, plain={entry.point.p: plain})
    assert helped.mean_interval.error < alone.mean_interval.error / 10


def test_shards_seeds_and_depths_add_and_no_trial_counts_twice():
    first = binomial_tail(100, "upper", 35, 70, trials=60)
    second = binomial_tail(100, "upper", 35, 70, trials=60, start=60)
    deeper = binomial_tail(100, "upper", 36, 75, trials=50, seed=1, depth=1e-40)
    (alone,) = tails_of(first, first)
    assert (alone.trials, alone.deepest) == (60, None)
    assert "--trials 400" in alone.messages[0]
    (pooled,) = tails_of(first, second, deeper, second)
    assert (pooled.trials, pooled.depth, pooled.steps[0].y, pooled.deepest.y) == (170, 1e-40, 36, 70)
    assert holds(pooled.deepest.probability, stats.binom.sf(69, 100, SHARE))
    assert pooled.messages[0].startswith("No estimate from y = 71 outwards")


def test_failure_meets_lemma_1_and_a_short_climb_is_only_a_limit():
    point = Point(Workload.built_in("disjoint", 100), 200, 0.55, rare="failure", schedule=(32, WHOLE_WAY))
    whole = counted(point, [5.115e-30])
    short = counted(replace(point, depth=1e-5, schedule=(32, WHOLE_WAY // 2)), [1e-15])
    (tail,) = tails_of(short, whole)
    assert holds(tail.deepest.lemma_1_orders, math.log10(100 * (1 - 0.55**2) ** 100 / 5.115e-30))
    assert (tail.trials, tail.upper_limit, tail.mean, tail.proxy) == (400, None, None, None)
    (limited,) = tails_of(short)
    assert limited.deepest is None
    assert 1e-15 < limited.upper_limit < 1.2e-15
    assert "smaller --depth" in limited.messages[0]
    (table,) = rare_tables([limited], [])
    assert table.rows[0][1][:3] == [0.55, "P(Y > 0)", f"below {limited.upper_limit:.1e}"]


@pytest.fixture(scope="module")
def three_sizes():
    entries = [
        binomial_tail(K, "upper", int(0.38 * K), last) for K, last in ((100, 100), (330, 236), (1000, 582))
    ]
    return [tails_of(entry)[0] for entry in entries]


def test_the_rate_function_extrapolates_to_cramers(three_sizes):
    (function,) = rare_rates(three_sizes)
    assert (function.K, function.held, function.side) == ((100, 330, 1000), "np² = 1", "upper")
    assert {at.K for at in function.shares} == {(100, 330, 1000), (100, 330), (100,)}
    for at in function.shares:
        y = round(100 * at.share)
        assert holds(at.rates[0], -stats.binom.logsf(y - 1, 100, SHARE) / 100)
        assert (at.limit is None) == (len(at.K) == 1)
        if at.limit:
            exact = special.rel_entr([at.share, 1 - at.share], [SHARE, 1 - SHARE]).sum()
            assert at.limit.low <= exact <= at.limit.high < at.rates[-1].value


def test_unlike_settings_have_no_rate_function(three_sizes):
    assert rare_rates([three_sizes[0], replace(three_sizes[1], p=0.1)]) == ()


def test_tables_and_figure(three_sizes):
    rates = rare_rates(three_sizes)
    tables = list(rare_tables(three_sizes, rates))
    assert [table.title for table in tables] == ["Far tails", "Rate function", "Far tails, level by level"]
    assert all(len(row) == len(table.columns) for table in tables for _, row in table.rows)
    assert [row[1] for _, row in tables[0].rows] == ["P(Y ≥ 100)", "P(Y ≥ 236)", "P(Y ≥ 582)"]
    ax = Figure().subplots()
    assert not rate_function(SimpleNamespace(rare_rates=()), ax)
    assert rate_function(SimpleNamespace(rare_rates=rates), ax)
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == ["K = 100", "K = 330", "K = 1,000", "extrapolated"]
