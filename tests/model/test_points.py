"""Workloads and points, and what they refuse."""

import math
import pickle

import networkx
import numpy as np
import pytest

from gpuperc import GpupercError, Histogram, Point, Workload

built_in = Workload.built_in


@pytest.mark.parametrize(
    ("workload", "functions"),
    [
        (built_in("disjoint", 2, inputs=3), [[0, 1, 2], [3, 4, 5]]),
        (built_in("path", 3), [[0, 1], [1, 2], [2, 3]]),
        (built_in("cycle", 3), [[0, 1], [1, 2], [2, 0]]),
        (built_in("cycle", 2), [[0, 1], [1, 0]]),
        (built_in("cycle", 1), [[0, 1]]),
        (built_in("star", 3), [[0, 1], [0, 2], [0, 3]]),
        (Workload.of([[70, 5], [5, 9]]), [[2, 0], [0, 1]]),
        (Workload.of(np.array([[70.0, 5], [5, 9]])), [[2, 0], [0, 1]]),
        (Workload.of([["b", "a", "c"], ["a"]]), [[0, 1, 2], [1, 1, 1]]),
        (Workload.of(networkx.MultiDiGraph([(0, 1), (1, 0), (1, 1), (1, 2), (1, 2)])), [[0, 1], [1, 2]]),
    ],
)
def test_functions(workload, functions):
    assert workload.functions.tolist() == functions
    degrees = np.bincount([message for function in functions for message in set(function)])
    assert (workload.m, workload.largest_degree) == (len(degrees), degrees.max())
    assert pickle.loads(pickle.dumps(workload)) == workload


@pytest.mark.parametrize(("degree", "K"), [(1, 5), (2, 3), (3, 6), (4, 1000), (9, 45), (30, 600)])
def test_regular_graphs_are_simple_and_regular(degree, K):
    graph = networkx.Graph(built_in(f"regular:{degree}", K, seed=3).functions.tolist())
    assert graph.number_of_edges() == K and networkx.number_of_selfloops(graph) == 0
    assert {count for _, count in graph.degree} == {degree}


def test_a_set_of_named_functions_is_the_same_in_every_process():
    chain = [(f"m{k:02}", f"m{k + 1:02}") for k in range(30)]
    assert Workload.of(set(chain)) == Workload.of(set(map(frozenset, chain))) == Workload.of(chain)


def test_a_regular_graph_follows_its_seed():
    one, again, other = (built_in("regular:3", 300, seed=seed).functions.tolist() for seed in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: built_in("ring", 5), "unknown workload"),
        (lambda: built_in("cycle", 0), "K must be from 1"),
        (lambda: built_in("cycle", 2.5), "whole number"),
        (lambda: built_in("cycle", 10**9), "100,000,000"),
        (lambda: built_in("cycle", 5, inputs=3), "only disjoint"),
        (lambda: built_in("disjoint", 5, inputs=9), "from 1 to 8"),
        (lambda: built_in("regular:3", 100), "multiple of 3"),
        (lambda: Workload.of([]), "number of functions"),
        (lambda: Workload.of([[1, 1]]), "twice"),
        (lambda: Workload.of([[1, 2], []]), "function 1"),
        (lambda: Workload.of(["ab"]), "list of message ids"),
        (lambda: Workload.of([[1, math.nan]]), "NaN"),
        (lambda: Workload.of([(0, 1, 0.5), (1, 2, 3.0)]), "weights"),
        (lambda: built_in("cycle", np.array([5, 6])), "whole number"),
        (lambda: Workload.of([range(9)]), "from 1 to 8"),
    ],
)
def test_bad_workloads(make, cause):
    with pytest.raises(GpupercError, match=cause):
        make()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"p": 1.5}, "from 0 to 1"),
        ({"p": math.nan}, "from 0 to 1"),
        ({"n": 0}, "n must be"),
        ({"seed": -1}, "seed"),
        ({"sampler": "quick"}, "unknown sampler"),
        ({"sampler": "direct"}, "share no message"),
        ({"p": None, "n": 9}, "no critical p"),
        ({"costs": ["cheap"]}, "unknown cost"),
        ({"costs": ["raw"], "p": None}, "critical trial has none"),
        ({"costs": ["raw"], "n": 9}, "a node for each function"),
        ({"costs": ["raw"], "sampler": "direct", "workload": built_in("disjoint", 5)}, "direct sampler"),
        ({"costs": ["fixed"], "fixed_nodes": 3}, "at least 30"),
    ],
)
def test_bad_points(change, cause):
    with pytest.raises(GpupercError, match=cause):
        Point(**{"workload": built_in("cycle", 10), "n": 20, "p": 0.5} | change)


@pytest.mark.parametrize(
    ("workload", "n", "caveats"),
    [
        (built_in("cycle", 100), 200, []),
        (built_in("cycle", 100), 150, ["K exceeds n/2"]),
        (built_in("cycle", 100), 99, ["K exceeds n, so a shuffle is always needed"]),
        (built_in("disjoint", 100, 3), 200, ["functions are not all pairs"]),
        (built_in("star", 100), 200, ["one message is needed by 100 functions"]),
    ],
)
def test_points_outside_the_papers_assumptions(workload, n, caveats):
    assert Point(workload, n, 0.5).caveats == caveats


def test_histograms_add_and_leave_out_undefined_trials():
    total = Histogram.of(np.array([3, -1, 0, 3])) + Histogram.of(np.array([7, 3])) + Histogram()
    assert (total.as_dict(), total.total, total.count(3), total.count(1)) == ({0: 1, 3: 3, 7: 1}, 5, 3, 0)
