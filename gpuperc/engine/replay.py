"""Any trial, drawn again in full."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..errors import GpupercError, whole_number
from ..machine import check_host_memory
from ..model.limits import MAX_TRIALS
from ..model.parameters import probability
from ..model.point import Point, check_point
from ..model.stream import stream_of, threshold_of_p

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Replay:
    placement: NDArray[np.bool_] | None
    """Shape (m, n): whether each node holds each message. Failed nodes hold none.

    The direct sampler draws no placement.
    """
    coverage: "csr_array"
    """Shape (K, n): whether each node covers each function."""
    matching: NDArray[np.int64]
    """A maximum matching: the node of each function, or -1."""
    greedy: NDArray[np.int64]
    """Greedy's matching, likewise."""
    failed: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The nodes that were lost."""


def replay(point: Point, trial: int, p: float | None = None) -> Replay:
    """One trial's placement and matchings. A critical point's is shown at `p`, or else at its critical p.

    Where the point finds the least replicas or memory, `p` is that number.

    >>> from gpuperc import Workload
    >>> shown = replay(Point(Workload.built_in("cycle", 5), n=10, p=1.0), trial=0)
    >>> shown.placement.shape, shown.matching.tolist()
    ((5, 10), [0, 1, 2, 3, 4])
    """
    from scipy.sparse import csr_array

    from ..backends.cpu import replay as drawn
    from ..backends.cpu.backend import CpuBackend

    check_point(point)
    trial = whole_number("trial", trial, 0, MAX_TRIALS - 1)
    if p is not None and not point.critical:
        raise GpupercError("only a critical point can be replayed at another p: each p has trials of its own")
    if point.rare is not None:
        raise GpupercError("a rare trial is a chain of many placements, and has no one placement to replay")
    backend = CpuBackend()
    cells = point.m * point.n if point.method.gives_placement else 0
    check_host_memory(backend.memory(point) + cells * 9 // 8, "replaying this trial")
    if p is not None and point.law.has_whole_values:
        threshold = whole_number(point.law.parameter, p, 1, stream_of(point).max_threshold)
    elif p is not None:
        threshold = threshold_of_p(point, probability(p))
    elif point.critical:
        threshold = int(backend.columns(point, trial, trial + 1)[0, 0])
    else:
        threshold = stream_of(point).threshold
    starts = drawn.row_starts(point, trial, threshold)
    check_host_memory(13 * int(starts[-1]), "this trial's coverage graph")
    nodes = drawn.row_nodes(point, trial, threshold, starts)
    coverage = csr_array((np.ones(len(nodes), bool), nodes, starts), shape=(point.K, point.n))
    coverage.sum_duplicates()
    placement = None
    if point.method.gives_placement:
        bits = drawn.placement_bits(point, trial, threshold).astype("<u4", copy=False).view(np.uint8)
        placement = np.unpackbits(bits, axis=1, count=point.n, bitorder="little").view(np.bool_)
    return Replay(placement, coverage, *drawn.matchings(point, trial, threshold), failed_nodes(point, trial))


def placement_bits(point: Point, trial: int) -> NDArray[np.uint32]:
    """A row for each message, in which node i is bit i % 32 of word i // 32. Failed nodes hold none."""
    from ..backends.cpu import replay as drawn

    return drawn.placement_bits(point, trial, stream_of(point).threshold)


def failed_nodes(point: Point, trial: int) -> NDArray[np.int64]:
    from ..backends.cpu import replay as drawn

    return drawn.failed_nodes(point, trial)
