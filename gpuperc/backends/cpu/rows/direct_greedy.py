"""Greedy on direct rows, in two ways that give the same matching. Both start with every node free."""

import numpy as np

from ....jit import compiled, llvm_inline
from ....model.philox import LOW_WORD
from ....model.stream import TABLE_LENGTH
from ..philox import philox
from ..simd import VECTOR_WIDTH, counting_from, load, store
from ..workspace import (
    NONE,
    Words,
    Workspace,
    has,
    longest_row,
    remove,
    signed,
)
from .cache import cached_row, forget_rows
from .direct_darts import (
    FIRST_BLOCKS,
    LAYER,
    DirectRows,
    dart_node,
    own_threshold,
    scan_for_free,
)


@llvm_inline
def greedy_on_first_darts(rows: DirectRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """Draws a row only as far as its first free node."""
    has_whole_layer = threshold >= LAYER and not len(rows.thresholds)
    table = rows.layer_table
    never = np.uint32(LOW_WORD)
    limits = (table[0], table[1], table[2]) if has_whole_layer else (never, never, never)
    short_below = table[3] if has_whole_layer and threshold == LAYER else 0
    roots = isolated = 0
    for function in range(rows.K):
        slot = np.uint64(function & (FIRST_BLOCKS - 1))
        if slot == 0:
            _draw_first_blocks(rows, trial, function)
        # Nearly every function ends on one of its first three darts, so these are tried without a branch.
        high_half = rows.first_blocks[slot]
        first = dart_node(rows, high_half > limits[0], rows.first_blocks[slot + np.uint64(FIRST_BLOCKS)])
        second = dart_node(rows, high_half > limits[1], rows.first_blocks[slot + np.uint64(2 * FIRST_BLOCKS)])
        third = dart_node(rows, high_half > limits[2], rows.first_blocks[slot + np.uint64(3 * FIRST_BLOCKS)])
        node = _if_free(work.free, first, _if_free(work.free, second, _if_free(work.free, third, rows.n)))
        is_covered = min(first, second, third) < rows.n
        if node == rows.n and (high_half >= short_below or _is_among(high_half, limits)):
            is_full = function - roots - isolated == rows.n
            own = own_threshold(rows, function, threshold)
            node, is_covered = scan_for_free(rows, trial, function, own, work.free, is_full)
        if node < rows.n:
            work.owner[np.uint64(node)] = function
            remove(work.free, node)
        else:
            work.roots[roots if is_covered else rows.K - 1 - isolated] = function
            roots += is_covered
            isolated += not is_covered
    return roots, isolated


@llvm_inline
def _is_among(word: int, limits: tuple[int, int, int]) -> bool:
    return (word == limits[0]) | (word == limits[1]) | (word == limits[2])


@llvm_inline
def _if_free(free: Words, node: int, otherwise: int) -> int:
    return otherwise + ((node - otherwise) & -has(free, node))


@llvm_inline
def _draw_first_blocks(rows: DirectRows, trial: int, first: int) -> None:
    for slot in range(0, min(FIRST_BLOCKS, rows.K - first), VECTOR_WIDTH):
        _store_block(rows, slot, philox(rows.key, trial, 0, counting_from(first + slot)))


@llvm_inline
def greedy_on_listed_rows(rows: DirectRows, trial: int, work: Workspace) -> tuple[int, int]:
    """Lists every row of one layer into the cache, where the searches will find it."""
    forget_rows(rows, work)
    roots = isolated = 0
    for function in range(rows.K):
        if function % FIRST_BLOCKS == 0:
            _list_group(rows, trial, function, work)
        start, end = cached_row(rows, trial, function, signed(LAYER), work)
        node = rows.n
        for index in range(start, end):
            if has(work.free, work.cache[np.uint64(index)]):
                node = signed(work.cache[np.uint64(index)])
                break
        if node < rows.n:
            work.owner[np.uint64(node)] = function
            remove(work.free, node)
        else:
            work.roots[roots if end > start else rows.K - 1 - isolated] = function
            roots += end > start
            isolated += end == start
    return roots, isolated


@compiled
def _list_group(rows: DirectRows, trial: int, first: int, work: Workspace) -> None:
    """Caches the rows of FIRST_BLOCKS functions, a vector of blocks at a time.

    A cached row is its length and then its nodes, just as a layer is its count and then its darts. The rare
    row with a tied count or a dart thrown away is left out, and is listed when it is read.
    """
    members = min(FIRST_BLOCKS, rows.K - first)
    at = signed(work.cache_end[0])
    if at + members * TABLE_LENGTH + longest_row(rows.n) > len(work.cache):
        return
    _draw_first_blocks(rows, trial, first)
    waiting = 0
    for member in range(members):
        high_half = rows.first_blocks[member]
        darts = 0
        # Bisects the increasing table without a branch.
        for shift in range(6, -1, -1):
            darts += signed(high_half > rows.layer_table[np.uint64(darts + (1 << shift) - 1)]) << shift
        work.cache[np.uint64(at)] = darts
        is_regular = high_half != rows.layer_table[np.uint64(darts)]
        for word in range(1, 4):
            is_regular &= _write_dart(
                rows, rows.first_blocks[word * FIRST_BLOCKS + member], work.cache, at + word
            )
        work.row_at[np.uint64(first + member)] = at if is_regular else NONE
        rows.waiting[np.uint64(waiting)] = first + member
        waiting += is_regular & (darts > 3)
        at += (darts | 3) + 1
    work.cache_end[0] = at
    block = 1
    while waiting:
        for offset in range(0, waiting, VECTOR_WIDTH):
            _store_block(rows, offset, philox(rows.key, trial, block, load(rows.waiting, offset)))
        still_waiting = 0
        for member in range(waiting):
            function = rows.waiting[member]
            at = signed(work.row_at[function])
            is_regular = True
            for word in range(4):
                draw = rows.first_blocks[word * FIRST_BLOCKS + member]
                is_regular &= _write_dart(rows, draw, work.cache, at + 4 * block + word)
            if not is_regular:
                work.row_at[function] = NONE
            rows.waiting[np.uint64(still_waiting)] = function
            still_waiting += is_regular & (work.cache[np.uint64(at)] > 4 * block + 3)
        waiting = still_waiting
        block += 1


@llvm_inline
def _write_dart(rows: DirectRows, draw: int, out: Words, at: int) -> bool:
    """Whether the draw is one that is kept."""
    product = signed(draw) * rows.n
    out[np.uint64(at)] = product >> 32
    return (product & LOW_WORD) >= rows.reject_below


@llvm_inline
def _store_block(rows: DirectRows, slot: int, block: tuple[int, int, int, int]) -> None:
    store(rows.first_blocks, slot, block[0])
    store(rows.first_blocks, slot + FIRST_BLOCKS, block[1])
    store(rows.first_blocks, slot + 2 * FIRST_BLOCKS, block[2])
    store(rows.first_blocks, slot + 3 * FIRST_BLOCKS, block[3])
