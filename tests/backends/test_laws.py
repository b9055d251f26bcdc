"""Seeded samples against exact laws."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from goodness_of_fit import LEVEL, fit
from known_laws import greedy_law
from scipy import stats

from gpuperc import Point, Workload, trials

built_in = Workload.built_in
SAMPLERS = ["placement", "direct"]
SMALL, DISJOINT = (
    json.loads((Path(__file__).parents[1] / "data" / f"exact_{name}.json").read_text())["cases"]
    for name in ("small", "disjoint")
)


def agrees(hits, total, chance):
    return stats.binomtest(int(hits), total, chance).pvalue > LEVEL


def label(case):
    return f"{case.get('name', 'K' + str(case['K']))}-n{case['n']}-p{case['p']}"


@pytest.mark.parametrize("case", SMALL, ids=label)
def test_tiny_workloads(backend, case):
    workload = Workload.of(case["functions"])
    counted = backend.histograms(Point(workload, case["n"], case["p"]), 0, 500_000)
    assert agrees(counted["missing"].count(0), 500_000, 1 - case["p_outage"])
    for name, law in [("uncovered", "pmf_Y"), ("greedy", "pmf_greedy"), ("isolated", "pmf_Z")]:
        assert fit(counted[name], case[law]) > LEVEL


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("case", DISJOINT, ids=label)
def test_disjoint_pairs(backend, sampler, case):
    K, n, p = case["K"], case["n"], case["p"]
    counted = backend.histograms(Point(built_in("disjoint", K), n, p, sampler=sampler), 0, 20_000)
    assert fit(counted["uncovered"], case["pmf_Y"]) > LEVEL
    assert fit(counted["greedy"], greedy_law(K, n, p)) > LEVEL
    assert fit(counted["isolated"], stats.binom.pmf(range(K + 1), K, (1 - p * p) ** n)) > LEVEL


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_comparison_rejects_a_p_that_is_wrong_by_half_a_percent(backend, sampler):
    (case,) = [case for case in DISJOINT if case["p"] == 0.07]
    point = Point(built_in("disjoint", 100), 200, 0.07 * 1.005, sampler=sampler)
    assert fit(backend.histograms(point, 0, 20_000)["uncovered"], case["pmf_Y"]) < LEVEL


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(("K", "n"), [(10, 20), (100, 200), (100, 100)])
def test_critical_values_are_distributed_as_the_success_curve(backend, sampler, K, n):
    values = trials(Point(built_in("disjoint", K), n, None, sampler=sampler), 30_000, backend.name)[
        "critical"
    ]
    for case in DISJOINT:
        if (case["K"], case["n"]) == (K, n):
            assert agrees((values <= case["p"]).sum(), len(values), case["pmf_Y"][0])


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(("n", "singular"), list(enumerate([1, 9, 265, 27713, 10363361, 13906734081], 1)))
def test_matrices_with_no_perfect_matching(backend, sampler, n, singular):
    """OEIS A088672."""
    workload, total, chance = built_in("disjoint", n, inputs=1), 200_000, singular / 2 ** (n * n)
    counted = backend.histograms(Point(workload, n, 0.5, sampler=sampler), 0, total)
    assert agrees(total - counted["uncovered"].count(0), total, chance)
    values = trials(Point(workload, n, None, sampler=sampler), total // 4, backend.name)["critical"]
    assert agrees((values > 0.5).sum(), len(values), chance)


def test_direct_functions_of_differing_length(backend):
    point = Point(Workload.of([[0], [1, 2], [3, 4, 5]]), 90, 0.12, sampler="direct")
    law = [1]
    for inputs in (1, 2, 3):
        isolated = (1 - 0.12**inputs) ** 90
        law = np.convolve(law, [1 - isolated, isolated])
    assert fit(backend.histograms(point, 0, 200_000)["isolated"], law) > LEVEL


@pytest.mark.parametrize(("c", "uncovered_share"), [(1, 0.4063609), (2, 0.1594637), (3, 0.0568801)])
def test_shares_meet_their_limits_at_a_million_functions(backend, c, uncovered_share):
    K = 10**6
    point = Point(built_in("disjoint", K), 2 * K, math.sqrt(c / (2 * K)), sampler="direct")
    _, greedy, uncovered = backend.columns(point, 0, 9).mean(axis=0) / K
    # A function moves either count by at most 1, so the standard error is under 0.5 / √(9K).
    assert uncovered == pytest.approx(uncovered_share, abs=6e-4)
    assert greedy == pytest.approx(1 - 2 * (1 - math.log1p(math.expm1(c) * math.exp(-c / 2)) / c), abs=6e-4)


def test_missing_messages(backend):
    counted = backend.histograms(Point(built_in("cycle", 200), 200, 0.03), 0, 20_000)
    assert agrees(counted["missing"].count(0), 20_000, 1 - 0.36412946)
    assert fit(counted["missing"], stats.binom.pmf(range(201), 200, 0.97**200)) > LEVEL


@pytest.mark.parametrize("fixed_nodes", [1, 3, 40])
def test_fixed_assignment(backend, fixed_nodes):
    K, p = 20, 0.6 if fixed_nodes < 40 else 0.2
    point = Point(
        built_in("disjoint", K), max(60, K * fixed_nodes), p, costs="fixed", fixed_nodes=fixed_nodes
    )
    counted = backend.histograms(point, 0, 50_000)
    lacks_some, lacks_both = (1 - p * p) ** fixed_nodes, (1 - p) ** (2 * fixed_nodes)
    assert fit(counted["fixed_uncovered"], stats.binom.pmf(range(K + 1), K, lacks_some)) > LEVEL
    law = np.polynomial.polynomial.polypow([1 - lacks_some, lacks_some - lacks_both, lacks_both], K)
    assert fit(counted["fixed_intermediate"], law) > LEVEL
    assert counted["fixed_raw"] == counted["fixed_intermediate"]
