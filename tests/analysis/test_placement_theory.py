"""The closed forms of other placements, against whole-number sums, enumerations and published values."""

import itertools
import math
from fractions import Fraction

import pytest

from gpuperc.analysis import placement_theory as theory


@pytest.mark.parametrize(
    ("n", "replicas", "failures"),
    [
        (4, [2, 2], 0),
        (6, [3, 3], 1),
        (5, [1, 4, 3], 2),
        (6, [2], 2),
        (6, [3], 2),
        (8, [5, 5], 0),
        (2_000, [300, 300], 0),
        (2_000, [500, 400, 600], 100),
    ],
)
def test_a_function_is_isolated_as_the_alternating_sum_says(n, replicas, failures):
    exact = sum(
        (-1) ** t
        * math.comb(n - failures, t)
        * math.prod(Fraction(math.comb(r, t), math.comb(n, t)) for r in replicas)
        for t in range(min(n - failures, *replicas) + 1)
    )
    found = theory.isolated_with_replicas(n, replicas, failures)
    assert found == pytest.approx(float(exact), rel=1e-9, abs=0)


@pytest.mark.parametrize(("nodes", "m", "memory"), [(3, 5, 2), (4, 4, 1), (2, 5, 2), (3, 4, 4), (3, 5, 3)])
def test_a_fixed_memory_agrees_with_enumeration(nodes, m, memory):
    holdings = [set(held) for held in itertools.combinations(range(m), memory)]
    placements = list(itertools.product(holdings, repeat=nodes))
    isolated = sum(not any({0, 1} <= held for held in placement) for placement in placements)
    outages = sum(len(set.union(*placement)) < m for placement in placements)
    assert theory.isolated_with_memory(nodes, m, memory, 2) == pytest.approx(isolated / len(placements))
    assert theory.outage_with_memory(nodes, m, memory) == pytest.approx(outages / len(placements))


def test_the_outage_of_a_large_memory_does_not_cancel():
    nodes, m, memory = 60, 400, 20
    ways = sum((-1) ** u * math.comb(m, u) * math.comb(m - u, memory) ** nodes for u in range(m))
    assert theory.outage_with_memory(nodes, m, memory) == pytest.approx(
        float(1 - Fraction(ways, math.comb(m, memory) ** nodes)), rel=1e-12
    )


def test_replicas_are_lost_only_when_as_many_nodes_fail():
    assert theory.outage_with_replicas(5_000, {3: 1_000}, 2) == 0
    assert theory.outage_with_replicas(5_000, {3: 13_333_333}, 50) == pytest.approx(0.9999965, abs=1e-7)
    assert theory.outage_with_replicas(4, {1: 1, 2: 2}, 2) == pytest.approx(1 - (1 / 2) * (5 / 6) ** 2)


@pytest.mark.parametrize(
    ("replicas", "thresholds"),
    [
        (2, (0.5, 1.7940237365, 3.9214790971)),
        (3, (0.9179352767, 1.9764028279, 3.9970126256)),
        (4, (0.9767701649, 1.9964829679, 3.9998882644)),
    ],
)
def test_the_published_cuckoo_thresholds(replicas, thresholds):
    found = [theory.cuckoo_threshold(replicas, capacity) for capacity in (1, 2, 4)]
    assert found == pytest.approx(thresholds, abs=1e-9)


def test_the_share_left_out_above_the_cuckoo_threshold():
    for replicas, capacity, share in ((3, 1, 0.06776), (2, 2, 0.05878)):
        threshold = theory.cuckoo_threshold(replicas, capacity)
        assert theory.cuckoo_uncovered_share(replicas, capacity, 0.99 * threshold) == 0
        found = theory.cuckoo_uncovered_share(replicas, capacity, 1.1 * threshold)
        assert found == pytest.approx(share, abs=1e-5)
    assert theory.cuckoo_uncovered_share(1, 1, 1) == pytest.approx(1 / math.e)
    assert theory.cuckoo_threshold(30, 10**6) == pytest.approx(10**6)
