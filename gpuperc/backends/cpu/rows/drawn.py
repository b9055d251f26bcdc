"""The row source of a law that draws whole placements, and the choice of how to keep them.

A batch of placements is drawn first and matched afterwards, so that all laws share one compiled matching.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....jit import compiled_entry
from ....model.point import Point
from ....model.stream import stream_of
from ..laws.failures import failed_nodes, remove_from_lists, survivor_bitmaps
from ..laws.interface import Law, LawBuilder, draw_bits, draw_lists
from ..simd import VECTOR_WIDTH
from ..workspace import Words, node_bitmap
from .bitmaps import BitmapRows
from .interface import Integers, Rows, RowSource
from .lists import ListRows

# A bitmap's word costs less to read than a list's entry, so bitmaps win up to this many words a copy.
WORDS_PER_COPY = 3
# Enough to outweigh a call from Python, and little enough to stay in the processor's cache.
BATCH_WORDS = 2**20
# A critical search is budgeted for this many times the threshold at which it starts.
CRITICAL_ROOM = 4


class DrawnSource(RowSource):
    matches_single_nodes = False

    def __init__(self, law: LawBuilder) -> None:
        self._law = law

    def batches(
        self, point: Point, trials: Integers, thresholds: Integers
    ) -> Iterator[tuple[Rows, Integers]]:
        law = self._law.build(point)
        copies = self._listed_copies(point, int(thresholds.max(initial=0)))
        step = max(1, BATCH_WORDS // _words_per_trial(point, copies))
        for first in range(0, len(trials), step):
            batch = slice(first, first + step)
            rows: Rows
            if copies is None:
                rows = _bitmap_rows(point, law, trials[batch], thresholds[batch])
            else:
                rows = _list_rows(point, law, trials[batch], thresholds[batch], copies)
            yield rows, np.arange(len(trials[batch]))

    def scratch_bytes(self, point: Point) -> int:
        stream = stream_of(point)
        threshold = (
            min(CRITICAL_ROOM * stream.threshold, stream.max_threshold)
            if point.critical
            else stream.threshold
        )
        batch = max(BATCH_WORDS, _words_per_trial(point, self._listed_copies(point, threshold)))
        # One batch is still held while the next is drawn.
        return 4 * (2 * batch + 2 * (point.m + point.n))

    def placement_bits(self, point: Point, trial: int, threshold: int) -> Words:
        rows = _bitmap_rows(point, self._law.build(point), np.array([trial]), np.array([threshold]))
        return rows.bits[:-VECTOR_WIDTH].reshape(point.m, -1)

    def failed_nodes(self, point: Point, trial: int) -> Integers:
        return np.sort(failed_nodes(point, np.array([trial]))[0]).astype(np.int64)

    def _listed_copies(self, point: Point, threshold: int) -> int | None:
        """How long a trial's lists would be, or None where bitmaps are the better form."""
        if self._law.most_copies is None:
            return None
        copies = self._law.most_copies(point, threshold)
        is_sparse = WORDS_PER_COPY * copies < point.m * _words(point)
        return copies if is_sparse and copies < 2**32 else None


def _words(point: Point) -> int:
    return (point.n + 31) // 32


def _words_per_trial(point: Point, listed_copies: int | None) -> int:
    placement = point.m * _words(point) if listed_copies is None else point.m + listed_copies
    return placement + (point.n if point.failures else 0)


def _workload_fields(point: Point) -> dict[str, Any]:
    functions = point.workload.functions.view(np.uint32).ravel()
    return {"K": point.K, "n": point.n, "m": point.m, "inputs": point.workload.inputs, "functions": functions}


def _bitmap_rows(point: Point, law: Law, trials: Integers, thresholds: Integers) -> BitmapRows:
    words = _words(point)
    bits = np.empty(len(trials) * point.m * words + VECTOR_WIDTH, np.uint32)
    _draw_bitmaps(law, trials, thresholds, bits, point.m, words)
    if point.failures:
        placements = bits[:-VECTOR_WIDTH].reshape(len(trials), point.m, words)
        placements &= survivor_bitmaps(point, trials)[:, None]
    return BitmapRows(words=words, bits=bits, **_workload_fields(point))


def _list_rows(point: Point, law: Law, trials: Integers, thresholds: Integers, copies: int) -> ListRows:
    starts = np.zeros((len(trials), point.m + 1), np.uint32)
    nodes = np.empty((len(trials), copies + 1), np.uint32)
    _draw_lists(law, trials, thresholds, starts, nodes)
    if point.failures:
        remove_from_lists(survivor_bitmaps(point, trials), starts, nodes)
    return ListRows(starts=starts, nodes=nodes, marks=node_bitmap(point.n, 0), **_workload_fields(point))


@compiled_entry
def _draw_bitmaps(law: Law, trials: Integers, thresholds: Integers, bits: Words, m: int, words: int) -> None:
    for index in range(len(trials)):
        draw_bits(law, trials[index], thresholds[index], bits[index * m * words :], words)


@compiled_entry
def _draw_lists(law: Law, trials: Integers, thresholds: Integers, starts: Words, nodes: Words) -> None:
    for index in range(len(trials)):
        draw_lists(law, trials[index], thresholds[index], starts[index], nodes[index])
