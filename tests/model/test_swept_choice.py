"""Which points the swept sampler refuses, and which sampler `fastest` picks."""

import math

import numpy as np
import pytest
from scipy import stats

from gpuperc import GpupercError, Point, Workload
from gpuperc.model.samplers import swept_work
from gpuperc.model.samplers.swept_stream import MORE_DARTS, MOST_DARTS, tile_table

built_in = Workload.built_in


def at_threshold(workload, **settings):
    return Point(workload, 2 * workload.K, math.sqrt(math.log(workload.K) / (2 * workload.K)), **settings)


@pytest.mark.parametrize(
    ("name", "K", "settings", "pick"),
    [
        ("disjoint", 10**6, {}, "direct"),
        ("cycle", 100, {}, "placement"),
        ("cycle", 10**4, {}, "swept"),
        ("cycle", 10**7, {}, "swept"),
        ("regular:4", 1000, {}, "placement"),
        ("regular:4", 10**7, {}, "swept"),
        ("regular:32", 10**4, {}, "placement"),
        ("star", 10**6, {}, "placement"),
        ("cycle", 10**5, {"costs": "fixed"}, "placement"),
        ("disjoint", 10**5, {"costs": "intermediate"}, "swept"),
        ("cycle", 10**5, {"by_degree": True}, "placement"),
    ],
)
def test_fastest_records_its_pick_and_draws_that_samplers_trials(name, K, settings, pick):
    point = at_threshold(built_in(name, K), sampler="fastest", **settings)
    assert point == at_threshold(built_in(name, K), sampler=pick, **settings)
    assert point.sampler == pick


def test_fastest_picks_for_critical_and_dense_points():
    assert Point(built_in("cycle", 10**6), 2 * 10**6, sampler="fastest").sampler == "swept"
    assert Point(built_in("star", 10**4), 2 * 10**4, sampler="fastest").sampler == "placement"
    assert Point(built_in("cycle", 10**6), 2 * 10**6, 0.3, sampler="fastest").sampler == "placement"


def test_a_recipe_is_judged_without_building_its_functions():
    workload = built_in("regular:4", 10**7, seed=5)
    at_threshold(workload, sampler="fastest").method.table_bytes(at_threshold(workload))
    assert "functions" not in vars(workload)


@pytest.mark.parametrize("name", ["cycle", "star", "regular:6", "disjoint"])
def test_a_recipes_neighbourhood_is_that_of_its_functions(name):
    recipe = built_in(name, 300)
    listed = Workload.of(recipe.functions)
    assert swept_work.mean_neighbourhood(recipe) == pytest.approx(swept_work.mean_neighbourhood(listed))


@pytest.mark.parametrize(
    ("workload", "n", "p"),
    [
        (built_in("star", 10**4), 2 * 10**4, 0.02),
        (built_in("star", 10**8), 10**8, None),
        (built_in("regular:500", 10**6), 2 * 10**6, 0.003),
        # Few functions share each message, but questions about earlier steps double along the chain.
        (Workload.of(np.arange(3000)[:, None] + np.arange(5)), 200, 0.6),
    ],
)
def test_hubs_are_refused_with_the_sampler_to_use(workload, n, p):
    with pytest.raises(GpupercError, match=r"functions share one.*use the placement sampler"):
        Point(workload, n, p, sampler="swept")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"replicas": 3}, "one p for every message"), ({"p": 0.3, "costs": "fixed"}, "placement sampler")],
)
def test_other_laws_and_fixed_assignment_are_refused(settings, reason):
    with pytest.raises(GpupercError, match=reason):
        Point(built_in("cycle", 10), 20, sampler="swept", **settings)


def test_tables_past_their_limit_are_refused():
    with pytest.raises(GpupercError, match=r"tables for cycle would take .* GB"):
        Point(built_in("cycle", 10**8), 10**8, 0.0005, sampler="swept")


@pytest.mark.parametrize("p", [1e-9, 0.0009, 0.02, 0.3])
def test_a_tile_has_a_poisson_number_of_darts(p):
    table = tile_table(int(p * 2**40), 10**8).reshape(-1, 8)
    for inputs in (1, 2, 3):
        shift = int(table[0, inputs - 1])
        mean = -math.log1p(-((int(p * 2**40) / 2**40) ** inputs)) * 2**shift
        limits = table[MORE_DARTS // 8 :, inputs - 1][: MOST_DARTS + 1]
        assert mean <= 1 and (mean > 0.5 or 2**shift >= 10**8)
        assert limits == pytest.approx(2**31 * stats.poisson.sf(range(MOST_DARTS + 1), mean), abs=0.51)
        assert limits[-1] == 0
