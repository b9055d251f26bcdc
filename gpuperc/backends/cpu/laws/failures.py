"""The nodes that fail in each trial, and the loss of their copies."""

import numpy as np
from numpy.typing import NDArray

from ....jit import compiled_entry
from ....model.point import Point
from ....model.stream import FAILURES_SUBJECT, stream_of
from ..workspace import Words, has, node_bitmap, signed
from .darts import Darts, darts_among, list_distinct, unmark


def failed_nodes(point: Point, trials: NDArray[np.int64]) -> Words:
    """A row for each trial. Where the nodes are alike, the last ones stand for any."""
    if point.law.has_alike_nodes or not point.failures:
        return np.tile(np.arange(point.survivors, point.n, dtype=np.uint32), (len(trials), 1))
    failed = np.empty((len(trials), point.failures + 1), np.uint32)
    _draw_failures(darts_among(stream_of(point).packed_key, point.n), trials, node_bitmap(point.n, 0), failed)
    return failed[:, :-1]


def survivor_bitmaps(point: Point, trials: NDArray[np.int64]) -> Words:
    """A row for each trial, in which node i is bit i % 32 of word i // 32."""
    is_alive = np.ones((len(trials), (point.n + 31) // 32 * 32), bool)
    np.put_along_axis(is_alive, failed_nodes(point, trials), False, axis=1)
    return np.packbits(is_alive, axis=1, bitorder="little").view("<u4")


@compiled_entry
def remove_from_lists(survivors: Words, starts: Words, nodes: Words) -> None:
    for trial in range(len(survivors)):
        alive = survivors[trial]
        kept = 0
        start = 0
        for message in range(starts.shape[1] - 1):
            end = signed(starts[trial, message + 1])
            for index in range(start, end):
                node = nodes[trial, index]
                nodes[trial, kept] = node
                kept += has(alive, node)
            starts[trial, message + 1] = kept
            start = end


@compiled_entry
def _draw_failures(darts: Darts, trials: NDArray[np.int64], marks: Words, failed: Words) -> None:
    failures = failed.shape[1] - 1
    for index in range(len(trials)):
        list_distinct(
            darts, trials[index], signed(FAILURES_SUBJECT), marks, failed[index], signed(0), failures
        )
        unmark(marks, failed[index], signed(0), failures)
