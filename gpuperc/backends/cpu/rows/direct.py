"""Rows drawn without a placement: each is layers of darts, a Poisson number to a layer, at uniform nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import implements, llvm_inline
from ....model.philox import LOW_WORD
from ....model.point import Point
from ....model.stream import FRACTION_BITS, TABLE_LENGTH, stream_of
from ..philox import philox
from ..simd import VECTOR_WIDTH, counting_from, store
from ..workspace import Words, Workspace, add, fill, has, remove, signed
from . import interface as source
from .interface import ISOLATED, TAKEN, RowSource

LAYER = 1 << FRACTION_BITS
BLOCK_BITS = 5
LAST_BLOCK = (1 << BLOCK_BITS) - 1
ARRIVALS = 1 << 31
FIRST_BLOCKS = 64

Darts = tuple[int, int, int, int]


class DirectRows(NamedTuple):
    key: int
    K: int
    n: int
    max_threshold: int
    reject_below: int
    """2^32 mod n: so many draws are thrown away, which leaves every node equally many."""
    layer_table: Words
    thresholds: NDArray[np.int64]
    """One for each function where they differ in length. Else empty."""
    first_blocks: Words
    """The first Philox block of FIRST_BLOCKS functions, word by word."""
    listed: Words
    """A bitmap of nodes, clear between calls."""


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
            listed=np.zeros(point.n // 32 + 1, np.uint32),
        )

    def scratch_bytes(self, point: Point) -> int:
        return point.n // 8


@llvm_inline
def _node(rows: DirectRows, is_used: bool, draw: int) -> int:
    """Where a dart lands: n if the layer has too few darts, or the draw is thrown away."""
    product = draw * rows.n
    return product >> 32 if is_used & ((product & LOW_WORD) >= rows.reject_below) else rows.n


@llvm_inline
def _words_used(rows: DirectRows, trial: int, function: int, position: int, high_half: int) -> int:
    """How many of the five words from `position` on the layer uses. The first is known to be used."""
    first_word = 4 * (position & LAST_BLOCK)
    used = 1
    is_tied = False
    for entry in range(4):
        used += high_half > rows.layer_table[np.uint64(first_word + entry)]
        is_tied |= high_half == rows.layer_table[np.uint64(first_word + entry)]
    if is_tied:
        # Once in a billion layers the uniform's low half matters.
        low_half = philox(rows.key, trial, position & ~LAST_BLOCK, function | ARRIVALS)[0]
        for entry in range(first_word, first_word + 4):
            used += high_half == rows.layer_table[entry] and low_half > rows.layer_table[TABLE_LENGTH + entry]
    return used


@llvm_inline
def _block(
    rows: DirectRows, trial: int, function: int, position: int, high_half: int
) -> tuple[Darts, int, int]:
    """The darts at `position` (layer, block), the high half of the layer's uniform, and the next position."""
    x, y, z, w = philox(rows.key, trial, position, function)
    opens_layer = (position & LAST_BLOCK) == 0
    high_half = x if opens_layer else high_half
    used = _words_used(rows, trial, function, position, high_half)
    darts = (
        _node(rows, not opens_layer, x),
        _node(rows, used > 1, y),
        _node(rows, used > 2, z),
        _node(rows, used > 3, w),
    )
    return darts, high_half, (position if used > 4 else position | LAST_BLOCK) + 1


@llvm_inline
def _layer_start(position: int) -> int:
    return (position >> BLOCK_BITS) << FRACTION_BITS


@llvm_inline
def _block_below(
    rows: DirectRows, trial: int, function: int, position: int, high_half: int, threshold: int
) -> tuple[Darts, int, int]:
    """`_block` without the darts that arrive too late. Only a layer that is cut draws its arrivals."""
    darts, high_half, following = _block(rows, trial, function, position, high_half)
    room = threshold - _layer_start(position)
    if room < LAYER:
        x, y, z, w = philox(rows.key, trial, position, function | ARRIVALS)
        darts = (
            darts[0] if x < room else rows.n,
            darts[1] if y < room else rows.n,
            darts[2] if z < room else rows.n,
            darts[3] if w < room else rows.n,
        )
    return darts, high_half, following


@llvm_inline
def _own_threshold(rows: DirectRows, function: int, threshold: int) -> int:
    return rows.thresholds[function] if len(rows.thresholds) else threshold


@llvm_inline
def _scan_for_free(
    rows: DirectRows, trial: int, function: int, threshold: int, free: Words, is_full: bool
) -> tuple[int, bool]:
    """The row's first free node or n, and whether the row has any node."""
    position = signed(0)
    high_half = signed(0)
    is_covered = False
    while _layer_start(position) < threshold and not (is_covered and is_full):
        darts, high_half, position = _block_below(rows, trial, function, position, high_half, threshold)
        for node in darts:
            if has(free, node):
                return node, True
            is_covered |= node < rows.n
    return rows.n, is_covered


@implements(source.prepare, DirectRows)
def prepare(rows: DirectRows, trial: int, threshold: int) -> None:
    """Each row is drawn when it is read."""


@implements(source.count_missing, DirectRows)
def count_missing(rows: DirectRows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    """Undefined, since there is no placement."""
    return -1


@implements(source.first_free, DirectRows)
def first_free(rows: DirectRows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    own = _own_threshold(rows, function, threshold)
    node, is_covered = _scan_for_free(rows, trial, function, own, work.free, False)
    if node < rows.n:
        return node
    return TAKEN if is_covered else ISOLATED


@implements(source.any_matching, DirectRows)
@implements(source.greedy, DirectRows)
def greedy(rows: DirectRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    fill(work.free, rows.n >> 5, LOW_WORD)
    work.free[rows.n >> 5] = (1 << (rows.n & 31)) - 1
    opens_whole = threshold >= LAYER and not len(rows.thresholds)
    table = rows.layer_table
    never = np.uint32(LOW_WORD)
    limits = (table[0], table[1], table[2]) if opens_whole else (never, never, never)
    short_below = table[3] if opens_whole and threshold == LAYER else 0
    roots = isolated = 0
    for function in range(rows.K):
        slot = np.uint64(function & (FIRST_BLOCKS - 1))
        if slot == 0:
            _draw_first_blocks(rows, trial, function)
        # Nearly every function ends on one of its first three darts, so these are tried without a branch.
        high_half = rows.first_blocks[slot]
        first = _node(rows, high_half > limits[0], rows.first_blocks[slot + np.uint64(FIRST_BLOCKS)])
        second = _node(rows, high_half > limits[1], rows.first_blocks[slot + np.uint64(2 * FIRST_BLOCKS)])
        third = _node(rows, high_half > limits[2], rows.first_blocks[slot + np.uint64(3 * FIRST_BLOCKS)])
        node = _if_free(work.free, first, _if_free(work.free, second, _if_free(work.free, third, rows.n)))
        is_covered = min(first, second, third) < rows.n
        if node == rows.n and (high_half >= short_below or _is_among(high_half, limits)):
            is_full = function - roots - isolated == rows.n
            own = _own_threshold(rows, function, threshold)
            node, is_covered = _scan_for_free(rows, trial, function, own, work.free, is_full)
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
        x, y, z, w = philox(rows.key, trial, 0, counting_from(first + slot))
        store(rows.first_blocks, slot, x)
        store(rows.first_blocks, slot + FIRST_BLOCKS, y)
        store(rows.first_blocks, slot + 2 * FIRST_BLOCKS, z)
        store(rows.first_blocks, slot + 3 * FIRST_BLOCKS, w)


@implements(source.list_row, DirectRows)
def list_row(rows: DirectRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    threshold = _own_threshold(rows, function, threshold)
    start = at
    position = signed(0)
    high_half = signed(0)
    # Many layers could outgrow `out` with repeats.
    drops_repeats = threshold > LAYER
    while _layer_start(position) < threshold:
        darts, high_half, position = _block_below(rows, trial, function, position, high_half, threshold)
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
    while _layer_start(position) < cap:
        darts, high_half, following = _block(rows, trial, function, position, high_half)
        for index in range(4):
            if not has(seen, darts[index]):
                level = _layer_start(position) + philox(rows.key, trial, position, function | ARRIVALS)[index]
                if level < cap:
                    cap = level
                    node = darts[index]
        position = following
    return cap, node
