"""The one table of the kinds of point. A new law, sampler or build of the kernels adds a line."""

from dataclasses import dataclass

import numpy as np

from ..errors import GpupercError
from ..model.point import Point
from ..model.workload import Workload

# Above 2^32, so that both words of a trial's number count.
PINNED_TRIAL = 2**40 + 5


@dataclass(frozen=True)
class Kind:
    name: str
    point: Point
    pinned: tuple[int, ...] = ()
    """What every machine gives for `point.kernel_statistics` in the pinned trial."""
    exact: float = 0.0
    """For a rare point, in place of that: the probability of its last level."""


CYCLE = Workload.built_in("cycle", 100)
DISJOINT = Workload.built_in("disjoint", 150)
# Dense regular graphs are built another way than sparse ones, and come out in Fortran order.
DENSE = Workload.built_in("regular:12", 96)
MIXED = Workload.of([range(3 * k, 3 * k + 1 + k % 3) for k in range(90)], name="mixed")
CHAIN = Workload.of([range(k, k + 1 + k % 3) for k in range(90)], name="chain")
SINGLES = Workload.built_in("disjoint", 200, inputs=1)
TEN_PAIRS = Workload.built_in("disjoint", 10)
TWO_PAIRS = Workload.built_in("disjoint", 2)
# On 100 nodes at p = 0.4, the chances that a pair is covered by no node, and by one given node alone.
_NO_NODE = (1 - 0.4**2) ** 100
_ONE_NODE = 0.4**2 * (1 - 0.4**2) ** 99

KINDS = (
    Kind("placement", Point(CYCLE, 110, 0.17), (0, 18, 6, 0)),
    Kind("placement, dense graph", Point(DENSE, 200, 0.13), (3, 15, 7, 0)),
    Kind("placement, K above n", Point(CYCLE, 70, 0.2), (5, 36, 32, 0)),
    Kind(
        "placement, fixed costs",
        Point(MIXED, 200, 0.25, costs=("fixed",), fixed_nodes=2),
        (0, 1, 0, 0, 71, 109, 109),
    ),
    Kind("placement, critical", Point(CYCLE, 110), (239250493364,)),
    Kind("direct", Point(DISJOINT, 150, 0.14, sampler="direct"), (7, 31, 11)),
    Kind("direct, mixed lengths", Point(MIXED, 80, 0.2, sampler="direct"), (17, 25, 19)),
    Kind("direct, critical", Point(DISJOINT, 160, sampler="direct"), (5861739391,)),
    Kind("swept", Point(DENSE, 1000, 0.04, sampler="swept"), (23, 27, 24, 0)),
    Kind("swept, mixed lengths", Point(CHAIN, 80, 0.3, sampler="swept"), (3, 16, 10, 0)),
    Kind("swept, critical", Point(CYCLE, 110, sampler="swept"), (241595850950,)),
    Kind("placement, capacity", Point(CYCLE, 30, 0.33, capacity=4, failures=3), (8, 14, 8, 0)),
    Kind("direct, capacity", Point(DISJOINT, 45, 0.3, sampler="direct", capacity=4, failures=5), (3, 5, 3)),
    Kind("replicas, few", Point(SINGLES, 220, replicas=2, failures=20), (2, 54, 42, 2)),
    Kind("replicas, capacity", Point(CYCLE, 16, replicas=6, capacity=7, failures=1), (4, 10, 4, 0)),
    Kind("replicas, by degree", Point(DENSE, 100, replicas=18.5, by_degree=True), (1, 32, 24, 0)),
    Kind("replicas, critical", Point(CYCLE, 20, replicas="critical", capacity=6, failures=3), (11,)),
    Kind("memory, little", Point(SINGLES, 600, memory=1), (11, 11, 11, 11)),
    Kind("memory, critical", Point(CYCLE, 110, memory="critical", failures=2), (25,)),
    Kind("unequal p", Point(MIXED, 100, per_message={"p": np.linspace(0, 0.6, MIXED.m)}), (14, 15, 14, 2)),
    Kind("node sets", Point(CYCLE, 50, node_sets="grid", capacity=2, failures=5), (1, 26, 15, 0)),
    # All ten pairs are uncovered only if none of the 200 edges is there.
    Kind("rare, upper tail", Point(TEN_PAIRS, 20, 0.3, rare="upper"), exact=(1 - 0.3**2) ** 200),
    # Two pairs need a shuffle if either has no node, or if both have only the same one.
    Kind(
        "rare, failure",
        Point(TWO_PAIRS, 100, 0.4, rare="failure"),
        exact=_NO_NODE * (2 - _NO_NODE) + 100 * _ONE_NODE**2,
    ),
)


def chosen_kinds(text: str | None) -> list[Kind]:
    """The kind of that name, or else those whose name contains the text."""
    named = [kind for kind in KINDS if kind.name == text]
    kinds = named or [kind for kind in KINDS if (text or "") in kind.name]
    if not kinds:
        raise GpupercError(
            f"no kind of point is named {text!r}: use {'; '.join(kind.name for kind in KINDS)}"
        )
    return kinds
