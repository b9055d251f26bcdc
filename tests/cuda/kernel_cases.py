"""Points and launch configurations that reach every part of the kernels.

Each build takes seconds behind the shim, so the points of a case share their builds.
"""

import math

import networkx
import numpy as np

from gpuperc import Point, Workload
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig

built_in = Workload.built_in
KARATE = Workload.of(networkx.karate_club_graph())
MIXED = Workload.of([range(3 * k, 3 * k + 1 + k % 3) for k in range(90)])
SHARED = LaunchConfig(32, InShared.EVERYTHING)
OWNERS = LaunchConfig(64, InShared.OWNERS)
GLOBAL = LaunchConfig(96, InShared.NOTHING)
MULTI_BLOCK = LaunchConfig(64, InShared.NOTHING, 3)
SEVERAL_TRIALS = LaunchConfig(64, InShared.OWNERS, trials_per_block=4)
CACHED = LaunchConfig(64, InShared.NOTHING, caches_rows=True)


def pairs(name, K, n, edges, **settings):
    """A point whose functions each expect so many covering nodes."""
    return Point(built_in(name, K), n, edges and math.sqrt(edges / n), **settings)


def direct(K, n, edges, **settings):
    return pairs("disjoint", K, n, edges, sampler="direct", **settings)


def cuckoo(K, n, replicas, **settings):
    return Point(built_in("disjoint", K, 1), n, replicas=replicas, **settings)


PAPER_CASES = {
    "placement": (
        [SHARED, SEVERAL_TRIALS, CACHED, GLOBAL, MULTI_BLOCK],
        [
            pairs("cycle", 100, 200, 4.6),
            pairs("disjoint", 150, 150, 3),
            pairs("path", 200, 333, 0.05),
            pairs("star", 40, 65, 20),
            pairs("cycle", 50, 100, 2, failures=41),
            Point(KARATE, 78, 0.4),
            *(Point(built_in("disjoint", 1), 1, p) for p in (0, 0.6, 1)),
        ],
    ),
    "K exceeds n": ([SHARED], [pairs("cycle", 150, 70, 3), pairs("cycle", 200, 33, 20)]),
    "eight inputs, fixed": (
        [GLOBAL],
        [
            Point(built_in("disjoint", 30, 8), 100, 0.65, costs="fixed", fixed_nodes=3),
            Point(Workload.of([[0], [0, 1, 2], range(8), [8, 3]]), 170, 0.03, costs="fixed", fixed_nodes=40),
        ],
    ),
    "one input": ([OWNERS], [Point(built_in("disjoint", 70, 1), 75, 0.04)]),
    "direct": (
        [SHARED, SEVERAL_TRIALS, GLOBAL, MULTI_BLOCK],
        [
            direct(300, 600, 5.7),
            direct(400, 400, 3),
            direct(60, 60, 45),
            direct(50, 90, 3, failures=30),
            direct(5, 9, 0),
            direct(1, 1, 0.5),
        ],
    ),
    "direct, mixed, K exceeds n": ([GLOBAL], [Point(MIXED, 80, 0.2, sampler="direct")]),
    "critical": (
        [OWNERS, GLOBAL, MULTI_BLOCK],
        [pairs("cycle", 80, 160, None), pairs("cycle", 60, 60, None), pairs("star", 30, 40, None)],
    ),
    "direct, critical": (
        [SHARED, MULTI_BLOCK],
        [direct(200, 400, None), direct(150, 150, None), direct(1, 1, None)],
    ),
}

CLUSTER_CASES = {
    "replicas as bitmaps": (
        [OWNERS],
        [
            Point(built_in("cycle", 60), 70, replicas=14),
            Point(KARATE, 130, replicas=9, failures=50),
            Point(built_in("star", 9), 9, replicas=8),
            Point(built_in("path", 5), 5, replicas=5),
        ],
    ),
    "replicas as lists, capacity": (
        [SHARED, LaunchConfig(128, InShared.EVERYTHING)],
        [
            cuckoo(640, 330, 2, capacity=2),
            cuckoo(800, 330, 3, capacity=3, failures=60),
            cuckoo(90, 99, 1, capacity=10**6),
        ],
    ),
    "unequal replicas as lists": (
        [GLOBAL],
        [
            Point(built_in("star", 200), 700, replicas=2.5, by_degree=True, failures=100),
            Point(
                built_in("path", 99),
                2000,
                per_message={"replicas": [2000, 1500, 0, 90, 200] + [3, 0] * 47 + [9]},
            ),
        ],
    ),
    "memory as bitmaps, capacity, K exceeds slots": (
        [OWNERS],
        [
            Point(KARATE, 12, memory=14, capacity=6),
            Point(KARATE, 40, memory=25, capacity=2, failures=9),
            Point(KARATE, 3, memory=34, capacity=5),
        ],
    ),
    "memory as lists": (
        [GLOBAL],
        [
            Point(built_in("disjoint", 500, 1), 600, memory=2, failures=70),
            Point(built_in("disjoint", 700, 1), 700, memory=3),
        ],
    ),
    "node sets, capacity": (
        [GLOBAL],
        [
            Point(built_in("cycle", 192), 64, node_sets="grid", capacity=4, failures=16),
            Point(KARATE, 13, node_sets="plane", capacity=7, failures=1),
            Point(built_in("cycle", 600), 7, node_sets="plane", capacity=86),
            Point(KARATE, 70, node_sets=[[0], [69, 3, 40], [3, 4, 40]], capacity=9),
        ],
    ),
    "unequal p": (
        [SEVERAL_TRIALS, CACHED],
        [
            Point(KARATE, 100, 0.15, by_degree=True, failures=7),
            Point(built_in("cycle", 41), 45, per_message={"p": np.linspace(0, 1, 41)}),
        ],
    ),
    "direct, capacity": (
        [OWNERS],
        [direct(400, 100, 3, capacity=4), direct(300, 12, 2, capacity=30, failures=2)],
    ),
    "swept, capacity, cached": (
        [CACHED],
        [Point(built_in("regular:4", 100), 30, 0.3, sampler="swept", capacity=4, failures=3)],
    ),
    "swept, critical, capacity": ([OWNERS], [Point(built_in("cycle", 60), 31, sampler="swept", capacity=2)]),
    "critical p, capacity": (
        [SHARED],
        [pairs("cycle", 120, 40, None, capacity=3), pairs("star", 60, 9, None, capacity=10, failures=2)],
    ),
    "critical replicas, capacity": (
        [GLOBAL],
        [
            Point(KARATE, 40, replicas="critical", capacity=2),
            Point(built_in("star", 20), 12, replicas="critical", capacity=2, failures=2),
        ],
    ),
    "critical memory": (
        [OWNERS],
        [
            Point(built_in("cycle", 40), 50, memory="critical"),
            Point(built_in("path", 1), 1, memory="critical"),
        ],
    ),
}

CASES = PAPER_CASES | CLUSTER_CASES
