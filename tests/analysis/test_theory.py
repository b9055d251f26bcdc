"""The closed forms that the analysis overlays, against independently computed values."""

import known_laws as laws
import numpy as np
import pytest

from gpuperc.analysis import theory


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (theory.outage_probability(200, 200, 0.03), 0.36412946),
        (theory.greedy_success_probability(100, 200, 0.15), 0.01621331),
        (laws.greedy_law(100, 200, 0.15)[0], 0.01621331),
        (theory.uncovered_share_limit(1, 0.5), 0.4063609),
        (theory.uncovered_share_limit(2, 0.5), 0.1594637),
        (theory.uncovered_share_limit(3, 0.5), 0.0568801),
        (theory.fixed_threshold(100), 0.9965403),
        (theory.fixed_intermediate_mean(100, 0.9), 20),
        (theory.paper_fixed_intermediate_mean(100, 0.9), 101),
        (theory.azuma_bound(10, 200), 0.7788008),
        (theory.mcdiarmid_bound(10, 200), 0.3678794),
        (theory.success_limit(0, 100, 200), 0.3678794),
        (theory.success_limit(0, 100, 100), 0.1353353),
    ],
)
def test_known_values(found, expected):
    assert found == pytest.approx(expected, rel=1e-6)


def test_fixed_assignment_nearly_always_fails_at_the_papers_threshold():
    p = theory.paper_fixed_threshold(100)
    assert theory.coverage_probability(100, 1, p) == pytest.approx(8.03e-5, rel=1e-3)


@pytest.mark.parametrize(("K", "n", "p"), [(5_000, 10_000, 0.038), (200_000, 400_000, 0.0072)])
def test_the_series_for_greedy_equals_the_product(K, n, p):
    product = np.prod(1 - (1 - p**2) ** (n - np.arange(K)))
    assert 0.01 < product < 0.99
    assert theory.greedy_success_probability(K, n, p) == pytest.approx(product, rel=1e-8)


def test_greedy_approaches_its_limit():
    mean, _ = laws.moments(laws.greedy_law(2_000, 4_000, (2 / 4_000) ** 0.5))
    assert mean / 2_000 == pytest.approx(theory.greedy_share_limit(2, 0.5), abs=3e-4)


def test_the_tests_own_law_of_no_shuffle_equals_the_reference():
    assert laws.no_shuffle(10, 20, 0.3) == pytest.approx(laws.law_of_y(20, 10, 0.3)[0], rel=1e-9)
