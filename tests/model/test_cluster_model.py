"""The laws beside the paper's: their tables, their keys and their refusals."""

import itertools

import numpy as np
import pytest

from gpuperc import GpupercError, Point, Workload
from gpuperc.model.laws import NodeSets
from gpuperc.model.laws.by_degree import p_by_degree, replicas_by_degree

CYCLE = Workload.built_in("cycle", 6)


def shared_nodes(name, n):
    sets = [set(members.tolist()) for members in NodeSets.of(name).sets(n)]
    return sets, {len(first & second) for first, second in itertools.combinations(sets, 2)}


@pytest.mark.parametrize("order", [2, 3, 4, 5, 8, 9, 16])
def test_any_two_lines_of_a_plane_share_one_node(order):
    n = order**2 + order + 1
    sets, shared = shared_nodes("plane", n)
    assert (len(sets), shared, set(map(len, sets))) == (n, {1}, {order + 1})
    assert set().union(*sets) == set(range(n))


@pytest.mark.parametrize("n", range(2, 40))
def test_any_two_sets_of_a_grid_meet(n):
    sets, shared = shared_nodes("grid", n)
    assert min(shared) >= (2 if round(n**0.5) ** 2 == n else 1)
    assert set().union(*sets) == set(range(n))


def test_rings_and_copysets():
    assert shared_nodes("ring:2", 3)[0] == [{0, 1}, {1, 2}, {0, 2}]
    assert shared_nodes("copysets:2", 5)[0] == [{0, 1}, {2, 3}]


def test_replicas_by_degree_keep_the_mean_and_the_order():
    assert replicas_by_degree(np.array([1, 2, 3, 6]), 3, 100).tolist() == [1, 2, 3, 6]
    assert replicas_by_degree(np.array([1, 1, 2, 100]), 4, 8).tolist() == [2, 2, 4, 8]
    assert replicas_by_degree(np.array([2, 2, 2, 2]), 1.5, 8).tolist() == [2, 2, 1, 1]
    degrees = np.sort(np.random.default_rng(1).zipf(1.7, 1000))
    for mean in (1, 2.5, 3, 63, 64):
        replicas = replicas_by_degree(degrees, mean, 64).astype(int)
        assert replicas.sum() == 1000 * mean and replicas.min() >= 1 and replicas.max() <= 64
        assert (np.diff(replicas)[np.diff(degrees) > 0] >= 0).all()


def test_p_by_degree_keeps_the_mean():
    assert p_by_degree(np.array([1, 2, 1, 4]), 0.25).tolist() == [0.125, 0.25, 0.125, 0.5]
    assert p_by_degree(np.array([1, 3, 100]), 0.5) == pytest.approx([0.125, 0.375, 1])
    assert p_by_degree(np.array([1, 3, 100]), 1).tolist() == [1, 1, 1]


def test_each_point_has_a_key_of_its_own_and_defaults_add_nothing():
    kinds = [
        {"p": 0.5},
        {"p": 0.5, "by_degree": True},
        {"p": 0.5, "capacity": 2},
        {"p": 0.5, "failures": 2},
        {},
        {"replicas": 2},
        {"replicas": "critical"},
        {"memory": 2},
        {"memory": "critical"},
        {"node_sets": "ring:2"},
        {"node_sets": [[0, 1]]},
        {"node_sets": [[0], [1]]},
        {"per_message": {"p": [1] * 6}},
        {"per_message": {"replicas": [1] * 6}},
    ]
    assert len({Point(CYCLE, 9, **kind).identity for kind in kinds}) == len(kinds)
    assert (
        Point(CYCLE, 9, 0.5, capacity=1.0, failures=0).identity
        == "0|cycle 6 2 0|9|0x1.0000000000000p-1|placement"
    )
    assert (
        Point(CYCLE, 9, replicas=2.0, capacity=3).identity
        == "0|cycle 6 2 0|9|none|placement|replicas=2|capacity=3"
    )
    assert Point(CYCLE, 9, node_sets=[[1, 0]]) == Point(CYCLE, 9, node_sets=np.array([[0, 1]]))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"p": 0.5, "replicas": 2}, "give p or replicas, not both"),
        ({"memory": 2, "node_sets": "grid"}, "not both"),
        ({"replicas": 10}, "10 replicas need as many nodes"),
        ({"replicas": 0}, "replicas must be from 1"),
        ({"replicas": 2.5}, "unless --by-degree"),
        ({"replicas": "three"}, "whole number"),
        ({"memory": 7}, "has only 6"),
        ({"memory": 2, "by_degree": True}, "by-degree spreads a mean"),
        ({"replicas": "critical", "by_degree": True}, "by-degree spreads a mean"),
        ({"replicas": 2, "sampler": "direct"}, "needs one p"),
        ({"per_message": {"p": [0.5] * 5}}, "5 values, and the workload has 6"),
        ({"per_message": {"p": [0.5] * 5 + [np.nan]}}, "message 5 has nan"),
        ({"per_message": {"replicas": [1.5] * 6}}, "whole number"),
        ({"per_message": [1] * 6}, "per-message is"),
        ({"node_sets": "plane"}, "such as 7"),
        ({"node_sets": "ring:10"}, "at least 10 nodes"),
        ({"node_sets": "torus"}, "unknown node sets"),
        ({"node_sets": [[0, 9]]}, "numbered 0 to 8"),
        ({"node_sets": [[1, 1]]}, "names a node twice"),
        ({"node_sets": [[]]}, "at least one node"),
        ({"p": 0.5, "failures": 9}, "would leave none"),
        ({"p": 0.5, "capacity": 0}, "capacity must be from 1"),
        ({"replicas": "critical", "capacity": 2, "failures": 7}, "4 slots of 2 surviving nodes"),
        ({"replicas": 2, "costs": "fixed"}, "fixed assignment"),
        ({"p": 0.5, "capacity": 2, "costs": "raw"}, "use --costs intermediate"),
    ],
)
def test_refusals(given, cause):
    with pytest.raises(GpupercError, match=cause):
        Point(CYCLE, 9, **given)


def test_a_layout_too_large_to_list_is_refused_before_it_is_built():
    with pytest.raises(GpupercError, match="would list over"):
        Point(CYCLE, 10**8, node_sets="grid")
