"""Rows drawn without a placement, for functions that share no message."""

import numpy as np

from ....jit import implements
from ....model.point import Point
from ....model.stream import stream_of
from ..philox import philox
from ..simd import VECTOR_WIDTH
from ..workspace import (
    CACHED_NODES_PER_FUNCTION,
    Words,
    Workspace,
    add,
    free_all_nodes,
    has,
    remove,
    signed,
)
from . import interface as source
from .direct_darts import (
    ARRIVALS,
    FIRST_BLOCKS,
    LAYER,
    DirectRows,
    draw_block,
    draw_block_below,
    layer_start,
    own_threshold,
    scan_for_free,
)
from .direct_greedy import greedy_on_first_darts, greedy_on_listed_rows
from .interface import ISOLATED, TAKEN, RowSource, searches_widely

# Beyond these, all rows together outgrow the processor's cache, or ours.
MOST_FUNCTIONS_LISTED = 2**15
LONGEST_MEAN_LISTED = CACHED_NODES_PER_FUNCTION - 8


class DirectSource(RowSource):
    def build(self, point: Point) -> DirectRows:
        stream = stream_of(point)
        return DirectRows(
            key=stream.packed_key,
            K=point.K,
            n=point.survivors,
            max_threshold=stream.max_threshold,
            reject_below=2**32 % point.survivors,
            layer_table=stream.layer_table_halves,
            thresholds=stream.thresholds.view(np.int64),
            first_blocks=np.empty(4 * FIRST_BLOCKS, np.uint32),
            waiting=np.zeros(FIRST_BLOCKS + VECTOR_WIDTH, np.uint32),
            listed=np.zeros(point.n // 32 + 1, np.uint32),
        )

    def reads_all_rows(self, point: Point) -> bool:
        if stream_of(point).threshold != LAYER or point.K > MOST_FUNCTIONS_LISTED:
            return False
        return searches_widely(point) and point.law.cover_probability(point) * point.n < LONGEST_MEAN_LISTED

    def scratch_bytes(self, point: Point) -> int:
        return point.n // 8


@implements(source.prepare, DirectRows)
def prepare(rows: DirectRows, trial: int, threshold: int) -> None:
    """Each row is drawn when it is read."""


@implements(source.count_missing, DirectRows)
def count_missing(rows: DirectRows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    """Undefined, since there is no placement."""
    return -1


@implements(source.first_free, DirectRows)
def first_free(rows: DirectRows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    own = own_threshold(rows, function, threshold)
    node, is_covered = scan_for_free(rows, trial, function, own, work.free, False)
    if node < rows.n:
        return node
    return TAKEN if is_covered else ISOLATED


@implements(source.any_matching, DirectRows)
@implements(source.greedy, DirectRows)
def greedy(rows: DirectRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    free_all_nodes(work, rows.n)
    if work.reads_all_rows:
        return greedy_on_listed_rows(rows, trial, work)
    return greedy_on_first_darts(rows, trial, threshold, work)


@implements(source.list_row, DirectRows)
def list_row(rows: DirectRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    threshold = own_threshold(rows, function, threshold)
    start = at
    position = signed(0)
    high_half = signed(0)
    # Many layers could outgrow `out` with repeats.
    drops_repeats = threshold > LAYER
    while layer_start(position) < threshold:
        darts, high_half, position = draw_block_below(rows, trial, function, position, high_half, threshold)
        for node in darts:
            out[np.uint64(at)] = node
            if drops_repeats and node < rows.n:
                at += 1 - has(rows.listed, node)
                add(rows.listed, node)
            else:
                at += node < rows.n
    if drops_repeats:
        for index in range(start, at):
            remove(rows.listed, out[index])
    return at


@implements(source.lowest_unseen, DirectRows)
def lowest_unseen(rows: DirectRows, trial: int, function: int, cap: int, seen: Words) -> tuple[int, int]:
    position = signed(0)
    high_half = signed(0)
    node = rows.n
    while layer_start(position) < cap:
        darts, high_half, following = draw_block(rows, trial, function, position, high_half)
        for index in range(4):
            if not has(seen, darts[index]):
                level = layer_start(position) + philox(rows.key, trial, position, function | ARRIVALS)[index]
                if level < cap:
                    cap = level
                    node = darts[index]
        position = following
    return cap, node
