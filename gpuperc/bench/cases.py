"""What the benchmark measures."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..model.assumptions import paper_threshold
from ..model.point import Point
from ..model.workload import Workload


class Case(NamedTuple):
    label: str
    point: Point
    reference: Point | None = None
    """Another point of gpuperc's own to compare with, in place of SciPy."""
    reference_name: str = ""
    is_timed_once: bool = False
    """Where one trial takes so long that rounds would take many minutes."""


_WORKLOAD_FOR = {"placement": "cycle", "direct": "disjoint", "swept": "cycle"}


def _point(
    K: int, sampler: str = "placement", nodes_per_function: int = 2, edges: float = 0, workload: str = ""
) -> Point:
    """A cycle, or disjoint pairs drawn directly, at np² = `edges` or else at the paper's threshold."""
    n = nodes_per_function * K
    p = math.sqrt(edges / n) if edges else paper_threshold(K, n)
    return Point(Workload.built_in(workload or _WORKLOAD_FOR[sampler], K), n, p, sampler=sampler)


def _sizes(sampler: str, largest_power: int) -> Iterator[Case]:
    for power in range(2, largest_power + 1):
        yield Case(f"K = {10**power:,}", _point(10**power, sampler))
    yield Case("K = 1,000, half that p", _point(1000, sampler, edges=math.log(1000) / 4))
    yield Case("K = 1,000, n = K", _point(1000, sampler, 1))


def _swept() -> Iterator[Case]:
    for workload in ("cycle", "regular:4"):
        medium, large, larger = (_point(K, "swept", workload=workload) for K in (10**4, 10**5, 10**6))
        yield Case(f"{workload}, K = 10,000", medium)
        yield Case(f"{workload}, K = 1,000,000", larger, large, "K = 100,000")


def _large() -> Iterator[Case]:
    yield Case(
        "cycle, K = 1,000,000", _point(10**6, "swept"), _point(10**6), "placement rows", is_timed_once=True
    )
    for workload in ("cycle", "regular:4"):
        yield Case(
            f"{workload}, K = 10,000,000", _point(10**7, "swept", workload=workload), is_timed_once=True
        )


def _cluster() -> Iterator[Case]:
    yield Case(
        "one input, n = 1,000, c = 4, r = 3",
        Point(Workload.built_in("disjoint", 4000, 1), 1000, replicas=3, capacity=4),
    )
    for replicas in (3, 23):
        pairs = Point(Workload.built_in("disjoint", 6400), 64, replicas=replicas, capacity=100)
        yield Case(f"pairs, n = 64, c = 100, r = {replicas}", pairs)
    graph = social_graph()
    yield Case("social, n = 64, r = 3", Point(graph, 64, replicas=3, capacity=math.ceil(1.1 * graph.K / 64)))


def _hard() -> Iterator[Case]:
    for K in (1000, 100_000):
        for name, nodes_per_function in (("K", 1), ("2K", 2)):
            for edges in (1, 3):
                yield Case(
                    f"K = {K:,}, n = {name}, np² = {edges}", _point(K, "direct", nodes_per_function, edges)
                )


def _critical() -> Iterator[Case]:
    for sampler, sizes in (
        ("placement", (100, 1000, 10_000)),
        ("direct", (1000, 100_000, 1_000_000)),
        ("swept", (10_000,)),
    ):
        for K in sizes:
            fixed_p = _point(K, sampler)
            yield Case(f"{sampler}, K = {K:,}", replace(fixed_p, p=None), fixed_p, "at one p")
    small, large = (Point(Workload.built_in("star", K), 2 * K, None) for K in (300, 3000))
    yield Case("star, K = 3,000", large, small, "K = 300")


def _fixed() -> Iterator[Case]:
    for K in (100, 1000, 10_000):
        yield Case(f"K = {K:,}", replace(_point(K), costs=("fixed",)), _point(K), "without")


def _social() -> Iterator[Case]:
    graph = social_graph()
    yield Case(
        f"K = {graph.K:,}, m = {graph.m:,}", Point(graph, 2 * graph.K, paper_threshold(graph.K, 2 * graph.K))
    )


def _costs() -> Iterator[Case]:
    for cost, name, K in (
        ("intermediate", "cycle", 1000),
        ("raw", "cycle", 100),
        ("coded", "disjoint", 1000),
    ):
        point = replace(_point(K, edges=1), workload=Workload.built_in(name, K), costs=(cost,))
        yield Case(f"{cost}, {name}, K = {K:,}", point)


def _cycles() -> Iterator[Case]:
    for K in (1000, 10_000):
        yield Case(f"K = {K:,}", _point(K))


def social_graph(people: int = 4039, friendships: int = 88_234) -> Workload:
    """A Chung–Lu graph the size of SNAP's Facebook circles, whose largest degree is about 1,000 too."""
    weights = (np.arange(people) + 1.0) ** -0.5
    ends = np.random.default_rng(0).choice(people, (2 * friendships, 2), p=weights / weights.sum())
    ends = np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1)
    first_seen = np.sort(np.unique(ends, axis=0, return_index=True)[1])
    return Workload.of(ends[first_seen[:friendships]], "social")


GROUPS: dict[str, Callable[[], Iterator[Case]]] = {
    "cycle": lambda: _sizes("placement", 5),
    "direct": lambda: _sizes("direct", 7),
    "swept": _swept,
    "cluster": _cluster,
    "hard": _hard,
    "critical": _critical,
    "fixed": _fixed,
    "social": _social,
    "costs": _costs,
    "threads": _cycles,
    "run": _cycles,
    "large": _large,
}
