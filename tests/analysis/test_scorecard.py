"""Each verdict follows from the counts: other counts give another verdict."""

import math
from functools import partial

import known_laws as laws
import numpy as np
import pytest

from gpuperc import analyze
from gpuperc.analysis import theory


def verdicts(*entries):
    return {claim.name: claim.verdict for claim in analyze(laws.results(*entries)).scorecard}


def rate(probability, trials=100_000):
    """Counts in which a statistic is 0 with this probability, and else 1."""
    zeros = round(probability * trials)
    return [zeros, trials - zeros]


def always(value, trials=100_000):
    return [0] * value + [trials]


def fixed(K, p, uncovered, success=0.0, sent=0):
    return laws.counted(
        laws.point(K, 2 * K, p, costs="fixed"),
        uncovered,
        fixed_uncovered=laws.histogram(rate(success)),
        fixed_intermediate=laws.histogram(always(sent)),
    )


def test_no_trials_test_nothing():
    found = analyze(laws.results()).scorecard
    assert len(found) == 13 and {claim.verdict for claim in found} == {"not tested"}
    assert all(claim.finding.startswith("needs ") for claim in found)


@pytest.mark.parametrize(("stretch", "verdict"), [(0, "consistent"), (0.2, "contradicted")])
def test_theorem_1(stretch, verdict):
    levels = np.random.default_rng(0).random((4, 2_000))
    entries = [
        laws.of_critical(laws.coverage_quantile(K, 2 * K, level) * (K / 100) ** stretch, K, 2 * K)
        for K, level in zip((100, 300, 1_000, 3_000), levels, strict=True)
    ]
    assert verdicts(*entries)["Theorem 1 (disjoint, n = 2K)"] == verdict
    assert verdicts(entries[0])["Theorem 1"] == "not tested"


@pytest.mark.parametrize(
    ("shuffles", "verdict"), [(0.15, "consistent"), (0.01, "loose"), (0.2, "contradicted")]
)
def test_lemma_1(shuffles, verdict):
    """The bound is 0.157 here."""
    assert verdicts(laws.counted(laws.point(100, 200, 0.25), rate(1 - shuffles)))["Lemma 1"] == verdict


def test_a_star_is_not_held_against_lemma_1_itself():
    found = verdicts(laws.counted(laws.point(100, 200, 0.4, "star"), rate(0.003)))
    assert (found["Lemma 1"], found["Lemma 1 without a degree bound"]) == ("not tested", "contradicted")


@pytest.mark.parametrize(
    ("uncovered", "verdict"), [(406, "loose"), (200, "consistent"), (150, "contradicted")]
)
def test_lemma_2(uncovered, verdict):
    found = verdicts(laws.counted(laws.point(1_000, 2_000, 0.0223607), always(uncovered)))
    assert (found["Lemma 2, below p_th"], found["Lemma 2, at np² ≤ 1"]) == (verdict, verdict)


@pytest.mark.parametrize(("apart", "verdict"), [(10, "loose"), (26, "consistent"), (60, "contradicted")])
def test_azuma(apart, verdict):
    counts = np.zeros(101, int)
    counts[[20, 20 + apart]] = 5_000
    assert verdicts(laws.counted(laws.point(100, 200, 0.07), counts))["Azuma tail"] == verdict


@pytest.mark.parametrize(("messages", "verdict"), [(200, "consistent"), (180, "contradicted")])
def test_outage(messages, verdict):
    entries = [
        laws.counted(
            laws.point(100, 200, p),
            always(80),
            missing=laws.histogram(rate(1 - theory.outage_probability(messages, 200, p))),
        )
        for p in np.linspace(0.02, 0.04, 6).tolist()
    ]
    assert verdicts(*entries)["Outage"] == verdict


@pytest.mark.parametrize(
    ("coded", "verdict"), [(lambda K: K // 5, "consistent"), (math.isqrt, "contradicted")]
)
def test_theorem_2(coded, verdict):
    entries = [
        laws.counted(
            laws.point(K, 2 * K, (2 * K) ** -0.5, costs=("raw", "coded")),
            always(2 * K // 5, 500),
            missing=laws.histogram([500]),
            coded=laws.histogram(always(coded(K), 500)),
        )
        for K in (100, 400, 1_600)
    ]
    assert verdicts(*entries)["Theorem 2"] == verdict
    assert verdicts(entries[0])["Theorem 2"] == "not tested"


def test_theorem_3():
    law = partial(theory.fixed_success_probability, 100)
    grid = [fixed(100, p, always(0), law(p)) for p in np.linspace(0.985, 0.9995, 8).tolist()]
    assert verdicts(*grid, fixed(100, 0.95, always(0), law(0.95)))["Theorem 3"] == "loose"
    assert verdicts(*grid, fixed(100, 0.95, always(0), 0.02))["Theorem 3"] == "contradicted"


@pytest.mark.parametrize(
    ("sent", "order", "printed"), [(20, "consistent", "contradicted"), (101, "contradicted", "consistent")]
)
def test_theorem_4(sent, order, printed):
    found = verdicts(fixed(100, 0.9, always(0), sent=sent))
    assert (found["Theorem 4"], found["Theorem 4, the mean in its proof"]) == (order, printed)


def test_a_mean_that_suits_both_formulas_tests_neither():
    sent = laws.histogram([0] * 175 + [15] + [0] * 9 + [15])
    point = laws.point(100, 200, 0.1, costs="fixed")
    found = verdicts(laws.counted(point, [30], fixed_uncovered=sent, fixed_intermediate=sent))
    assert found["Theorem 4"] == "consistent"
    assert found["Theorem 4, the mean in its proof"] == "not tested"


@pytest.mark.parametrize(("share", "verdict"), [(0.99, "consistent"), (0.3, "contradicted")])
def test_regimes(share, verdict):
    found = verdicts(
        laws.counted(laws.point(100, 200, 0.01), always(98), missing=laws.histogram(rate(1 - share))),
        laws.counted(laws.point(100, 200, 0.07), always(40), missing=laws.histogram(rate(share))),
        fixed(100, 0.5, rate(share)),
    )
    assert [found[f"Regime {number}"] for number in (1, 2, 3)] == [verdict] * 3
