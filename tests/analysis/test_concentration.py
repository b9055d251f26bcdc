"""Tails, variance proxies and bounds, from data drawn from exact laws."""

import math

import known_laws as laws
import numpy as np
import pytest
from scipy import stats

from gpuperc import analyze

LAW = laws.law_of_y(200, 100, 0.07)


def drawn(law, K, n, p, trials, **settings):
    return laws.counted(laws.point(K, n, p, **settings), np.random.default_rng(K).multinomial(trials, law))


def concentration_of(entry):
    return analyze(laws.results(entry)).concentration[0]


@pytest.fixture(scope="module")
def deep():
    return concentration_of(drawn(LAW, 100, 200, 0.07, 10**7))


def test_the_moments_and_proxies_are_the_laws(deep):
    assert laws.agrees(deep.mean, laws.moments(LAW)[0])
    assert laws.agrees(deep.variance, 21.098487) and deep.variance.error < 0.011
    for tail, sign in ((deep.lower, -1), (deep.upper, 1)):
        assert laws.agrees(tail.proxy, laws.proxy(LAW, sign * tail.tilt)) and tail.proxy.error < 0.1
        assert tail.looseness.value == pytest.approx(200 / tail.proxy.value)
        assert not tail.contradicted
    assert deep.upper.proxy_over_variance.low > 1 == deep.lower.proxy_over_variance.low


def test_the_measured_and_fitted_tails_are_the_laws(deep):
    exact = [(step, LAW[: step.value + 1].sum()) for step in deep.lower.steps]
    exact += [(step, LAW[step.value :].sum()) for step in deep.upper.steps]
    for step, probability in exact:
        surely = step.probability.beyond_noise()
        assert surely.low <= probability <= surely.high
        assert probability <= step.mcdiarmid_by_function <= step.mcdiarmid <= step.azuma
        if probability > 1e-3:
            # The fit is symmetric and the law is slightly skewed, so they part further out.
            assert step.fitted == pytest.approx(probability, rel=0.25)
    ten_below = next(step for step in deep.lower.steps if step.deviation >= 10)
    assert laws.agrees(ten_below.probability, 0.015873)
    assert ten_below.fitted == pytest.approx(0.015873, rel=0.08)
    assert ten_below.azuma == pytest.approx(math.exp(-(ten_below.deviation**2) / 400))


def test_intervals_are_exact_and_a_count_of_zero_is_an_upper_limit(deep):
    for tail in (deep.lower, deep.upper):
        *_, furthest, unseen = tail.steps
        exact = stats.binomtest(furthest.probability.count, 10**7).proportion_ci()
        assert (furthest.probability.low, furthest.probability.high) == pytest.approx(exact, rel=1e-3)
        assert tail.reach == pytest.approx(furthest.deviation)
        assert (unseen.probability.count, unseen.probability.low) == (0, 0)
        assert unseen.probability.high == pytest.approx(-math.log(0.025) / 10**7, rel=1e-5)


@pytest.mark.parametrize(
    ("outliers", "contradicted"),
    [
        (1, ()),
        (200, ("McDiarmid by function",)),
        (5_000, ("McDiarmid", "McDiarmid by function")),
    ],
)
def test_only_a_bound_that_is_exceeded_beyond_noise_is_contradicted(outliers, contradicted):
    counts = np.zeros(101, int)
    counts[[25, 50]] = outliers, 100_000
    found = concentration_of(laws.counted(laws.point(100, 200, 0.07), counts))
    assert (found.lower.contradicted, found.upper.contradicted) == (contradicted, ())


def test_shared_messages_have_no_bound_by_function():
    found = concentration_of(drawn(LAW, 100, 200, 0.07, 100, workload="cycle"))
    assert {step.mcdiarmid_by_function for step in found.lower.steps} == {None}


def test_lemma_2_checks_both_floors(deep):
    floors = {floor.name: floor for floor in deep.lemma_2}
    assert floors["K r^n / 2"].floor == pytest.approx(50 * (1 - 0.07**2) ** 200)
    assert floors["K / 2e"].floor == pytest.approx(50 / math.e)
    assert not any(floor.contradicted for floor in floors.values())
    too_few = concentration_of(laws.counted(laws.point(100, 200, 0.07), [0, 0, 1_000]))
    assert [floor.contradicted for floor in too_few.lemma_2] == [True, True]
    assert concentration_of(laws.counted(laws.point(100, 200, 0.2), [1_000])).lemma_2 == ()


@pytest.mark.parametrize(("varying", "exponent"), [(lambda K: K, 0), (lambda K: math.isqrt(K), 0.5)])
def test_the_looseness_exponent_follows_the_variance(varying, exponent):
    sizes = (400, 900, 2_500, 10_000)
    entries = [drawn(laws.fair_binomial(varying(K)), K, 2 * K, (2 * K) ** -0.5, 100_000) for K in sizes]
    for found in analyze(laws.results(*entries)).looseness:
        assert (found.held, found.n) == ("np² = 1", (800, 1_800, 5_000, 20_000))
        assert laws.agrees(found.line.slope, exponent) and found.line.slope.error < 0.004


@pytest.mark.parametrize("counts", [[500], [0, 0, 1], [499, 1]])
def test_too_little_variation_gives_no_proxy(counts):
    found = concentration_of(laws.counted(laws.point(100, 200, 0.2), counts))
    assert found.variance is None and found.lower.proxy is None
    assert found.mean.low < found.mean.high


@pytest.mark.parametrize("trials", [10**4, 10**11])
def test_a_rare_shuffle_has_the_proxy_of_a_biased_coin_as_far_as_the_trials_reach(trials):
    found = concentration_of(laws.counted(laws.point(100, 200, 0.3), [trials - 100, 100]))
    coin = np.array([1 - 100 / trials, 100 / trials])
    assert found.upper.proxy.value == pytest.approx(laws.proxy(coin, found.upper.tilt), rel=0.01)
    assert found.upper.proxy.value > 1.5 * found.variance.value
