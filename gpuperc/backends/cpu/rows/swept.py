"""Rows of a swept placement: each lies within the darts of its function and of its later neighbours.

The other swept_*.py files build on each other in this order: vectors, tiles, tables, cells, queues,
candidates, search, greedy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import compiled_entry, implements, llvm_inline
from ....model.point import Point
from ....model.samplers.swept import sweep_threshold
from ....model.samplers.swept_stream import LENGTH_SHIFT, NUMBER_MASK, tile_table
from ....model.stream import stream_of
from ..workspace import NONE, Words, Workspace, add, has, remove, signed
from . import interface as source
from .swept_cells import FRAME_WORDS, Cells, cell_level, edge_level, input_of, mark_holders
from .swept_greedy import choose_any, choose_free, take_nodes
from .swept_queues import FUNCTION, HIGH, LOW, NODE, QUEUE_BYTES, Search
from .swept_search import ALL, LOWEST, OWN_DARTS, find_covering, new_search, segment_end, segment_shift
from .swept_tables import neighbourhoods_of
from .swept_tiles import TILE_WORDS, Tiles, at, put

# Functions of one batch may choose the same node, and the loser chooses again alone. This keeps that rare.
NODES_PER_BATCHED_FUNCTION = 24
SMALLEST_BATCH = 8


class SweptRows(NamedTuple):
    K: int
    n: int
    max_threshold: int
    search: Search
    batch: Words
    """The functions that choose a node together."""
    choices: Words
    listed: Words
    """A bitmap of nodes, clear between calls."""


class SweptSource(source.RowSource):
    def build(self, point: Point) -> SweptRows:
        n = point.survivors
        search = new_search(n, _cells_of(point), neighbourhoods_of(point.workload))
        batch = min(search.segments.shape[1], max(SMALLEST_BATCH, n // NODES_PER_BATCHED_FUNCTION))
        return SweptRows(
            K=point.K,
            n=n,
            max_threshold=stream_of(point).max_threshold,
            search=search,
            batch=np.empty(batch, np.uint32),
            choices=np.empty(batch, np.uint32),
            listed=np.zeros(n // 32 + 1, np.uint32),
        )

    def scratch_bytes(self, point: Point) -> int:
        return QUEUE_BYTES + point.survivors // 8

    def placement_bits(self, point: Point, trial: int, threshold: int) -> Words:
        bits = np.zeros((point.m, (point.survivors + 31) // 32), np.uint32)
        _draw_placement(_cells_of(point), trial, threshold, point.survivors, bits)
        return bits


def _cells_of(point: Point) -> Cells:
    tables = neighbourhoods_of(point.workload)
    threshold = sweep_threshold(point)
    table = tile_table(threshold, point.survivors)
    return Cells(
        tiles=Tiles(stream_of(point).packed_key, table, np.empty(TILE_WORDS, np.uint32)),
        sweep_threshold=threshold,
        inputs=point.workload.inputs,
        functions=point.workload.functions.view(np.uint32).ravel(),
        first_source=tables.first_source,
        sources=tables.sources,
        stack=np.empty(FRAME_WORDS * point.K, np.uint32),
    )


@compiled_entry
def _draw_placement(cells: Cells, trial: int, threshold: int, n: int, bits: NDArray[np.uint32]) -> None:
    for message, holders in enumerate(bits):
        mark_holders(cells, trial, message, n, holders)
        if threshold == cells.sweep_threshold:
            continue
        for node in range(n):
            if has(holders, node) or threshold > cells.sweep_threshold:
                remove(holders, node)
                if cell_level(cells, trial, message, node) < threshold:
                    add(holders, node)


@implements(source.greedy, SweptRows)
def greedy(rows: SweptRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    return take_nodes(rows, trial, threshold, work, signed(LOWEST))


@implements(source.any_matching, SweptRows)
def any_matching(rows: SweptRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    return take_nodes(rows, trial, threshold, work, signed(OWN_DARTS))


@implements(source.prepare, SweptRows)
def prepare(rows: SweptRows, trial: int, threshold: int) -> None:
    """Nothing is drawn before it is asked for."""


@implements(source.first_free, SweptRows)
def first_free(rows: SweptRows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    put(rows.batch, 0, function)
    choose_free(rows, trial, threshold, range(1), LOWEST, work)
    if at(rows.choices, 0) != NONE:
        return at(rows.choices, 0)
    choose_any(rows, trial, threshold, range(1))
    return source.ISOLATED if at(rows.choices, 0) == NONE else source.TAKEN


@implements(source.count_missing, SweptRows)
def count_missing(rows: SweptRows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    """Each message is counted by its first function in the sweep, which is isolated if it is missing."""
    cells = rows.search.cells
    missing = 0
    for index in range(rows.K - isolated, rows.K):
        step = at(rows.search.throwers, at(rows.search.first_thrower, at(work.roots, index)))
        for slot in range((step >> LENGTH_SHIFT) + 1):
            message = input_of(cells, step & NUMBER_MASK, slot)
            if at(cells.sources, at(cells.first_source, message) + 1) == step:
                missing += not mark_holders(cells, trial, message, rows.n, rows.listed[:0])
    return missing


@llvm_inline
def _covering_from(
    rows: SweptRows, trial: int, function: int, threshold: int, low: int, excluded: Words
) -> tuple[int, int]:
    """Reads a stretch of a row from node `low` on. Returns how many nodes it found, and its end."""
    segments = rows.search.segments
    shift = segment_shift(rows.search, function, threshold)
    count = signed(0)
    while low < rows.n and count < segments.shape[1]:
        put(segments[FUNCTION], count, function)
        put(segments[LOW], count, low)
        low = segment_end(rows.search, low, shift)
        put(segments[HIGH], count, low)
        count += 1
    return find_covering(rows.search, trial, threshold, count, signed(ALL), excluded, signed(0)), low


@implements(source.list_row, SweptRows)
def list_row(rows: SweptRows, trial: int, function: int, threshold: int, out: Words, start: int) -> int:
    end = start
    low = signed(0)
    while low < rows.n:
        count, low = _covering_from(rows, trial, function, threshold, low, rows.listed)
        for index in range(count):
            node = at(rows.search.covering[NODE], index)
            put(out, end, node)
            end += 1 - has(rows.listed, node)
            add(rows.listed, node)
    for index in range(start, end):
        remove(rows.listed, at(out, index))
    return end


@implements(source.lowest_unseen, SweptRows)
def lowest_unseen(rows: SweptRows, trial: int, function: int, cap: int, seen: Words) -> tuple[int, int]:
    lowest_node = rows.n
    # Edges above the sweep's threshold are costly to find, so they are sought only if there is none below it.
    threshold = min(cap, rows.search.cells.sweep_threshold)
    while True:
        low = signed(0)
        while low < rows.n:
            count, low = _covering_from(rows, trial, function, min(threshold, cap), low, seen)
            for index in range(count):
                node = at(rows.search.covering[NODE], index)
                level = edge_level(rows.search.cells, trial, function, node, cap)
                if level < cap:
                    cap = level
                    lowest_node = node
        if cap <= threshold:
            return cap, lowest_node
        threshold = cap
