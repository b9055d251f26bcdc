"""Rows drawn without a placement: each is layers of darts, a Poisson number to a layer, at uniform nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..philox import LOW_WORD
from ..stream import FRACTION_BITS
from . import rows as source
from .jit import implements, inlined
from .lanes import LANES, counting_from, store
from .philox import philox
from .workspace import Words, Workspace, add, fill, has, remove

LAYER = 1 << FRACTION_BITS
BLOCK_BITS = 5
ARRIVALS = 1 << 31
OPENINGS = 64

Darts = tuple[int, int, int, int]


class DirectRows(NamedTuple):
    key: int
    K: int
    n: int
    top: int
    uneven: int
    """2^32 mod n: so many draws are thrown away, which leaves every node equally many."""
    layer_table: NDArray[np.uint64]
    thresholds: NDArray[np.int64]
    """One for each function where they differ in length. Else empty."""
    openings: Words
    """The first Philox block of OPENINGS functions, word by word."""
    listed: Words
    """A bitmap of nodes, clear between calls."""


@inlined
def _node(rows: DirectRows, uniform: np.uint64, dart: int, draw: int) -> int:
    """Where a layer's dart lands: n if the layer has too few darts, or the draw is thrown away."""
    product = draw * rows.n
    lands = (uniform > rows.layer_table[np.uint64(dart)]) & (product & LOW_WORD >= rows.uneven)
    return product >> 32 if lands else rows.n


@inlined
def _uniform(high: int, low: int) -> np.uint64:
    return np.uint64(high) << np.uint64(32) | np.uint64(low)


@inlined
def _block(
    rows: DirectRows, trial: int, function: int, position: int, uniform: np.uint64
) -> tuple[Darts, np.uint64, int]:
    """The darts at `position` (layer, block), the layer's uniform, and the next position."""
    x, y, z, w = philox(rows.key, trial, position, function)
    dart = 4 * (position & (1 << BLOCK_BITS) - 1)
    if dart == 0:
        uniform = _uniform(x, y)
        first = second = rows.n
    else:
        first, second = _node(rows, uniform, dart - 2, x), _node(rows, uniform, dart - 1, y)
    darts = first, second, _node(rows, uniform, dart, z), _node(rows, uniform, dart + 1, w)
    has_more = uniform > rows.layer_table[np.uint64(dart + 2)]
    return darts, uniform, (position if has_more else position | (1 << BLOCK_BITS) - 1) + 1


@inlined
def _layer_start(position: int) -> int:
    return position >> BLOCK_BITS << FRACTION_BITS


@inlined
def _block_below(
    rows: DirectRows, trial: int, function: int, position: int, uniform: np.uint64, threshold: int
) -> tuple[Darts, np.uint64, int]:
    """`_block` without the darts that arrive too late. Only a layer that the threshold cuts draws arrivals."""
    darts, uniform, following = _block(rows, trial, function, position, uniform)
    room = threshold - _layer_start(position)
    if room < LAYER:
        x, y, z, w = philox(rows.key, trial, position, function | ARRIVALS)
        darts = (
            darts[0] if x < room else rows.n,
            darts[1] if y < room else rows.n,
            darts[2] if z < room else rows.n,
            darts[3] if w < room else rows.n,
        )
    return darts, uniform, following


@inlined
def _own_threshold(rows: DirectRows, function: int, threshold: int) -> int:
    return rows.thresholds[function] if len(rows.thresholds) else threshold


@inlined
def _first_free(
    rows: DirectRows, trial: int, function: int, threshold: int, free: Words, is_full: bool
) -> tuple[int, bool]:
    """The row's first free node or n, and whether the row has any node."""
    position, uniform, is_covered = 0, np.uint64(0), False
    while _layer_start(position) < threshold and not (is_covered and is_full):
        darts, uniform, position = _block_below(rows, trial, function, position, uniform, threshold)
        for node in darts:
            if has(free, node):
                return node, True
            is_covered |= node < rows.n
    return rows.n, is_covered


@implements(source.greedy, DirectRows)
def greedy(rows: DirectRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    fill(work.free, rows.n >> 5, LOW_WORD)
    work.free[rows.n >> 5] = (1 << (rows.n & 31)) - 1
    opens_whole = threshold >= LAYER and not len(rows.thresholds)
    roots = isolated = 0
    for function in range(rows.K):
        slot = np.uint64(function & OPENINGS - 1)
        if slot == 0:
            _draw_openings(rows, trial, function)
        # Nearly every function ends on one of its first two darts.
        uniform = _uniform(rows.openings[slot], rows.openings[slot + np.uint64(OPENINGS)])
        first = _node(rows, uniform, 0, rows.openings[slot + np.uint64(2 * OPENINGS)])
        second = _node(rows, uniform, 1, rows.openings[slot + np.uint64(3 * OPENINGS)])
        first_is_free = has(work.free, first)
        node, is_covered = second + (first - second & -first_is_free), min(first, second) < rows.n
        if not (opens_whole and first_is_free | has(work.free, second)):
            node = rows.n
            if not (opens_whole and threshold == LAYER and uniform <= rows.layer_table[2]):
                is_full = function - roots - isolated == rows.n
                own = _own_threshold(rows, function, threshold)
                node, is_covered = _first_free(rows, trial, function, own, work.free, is_full)
        if node < rows.n:
            work.owner[np.uint64(node)] = function
            remove(work.free, node)
        else:
            work.roots[roots if is_covered else rows.K - 1 - isolated] = function
            roots += is_covered
            isolated += not is_covered
    return roots, isolated


@inlined
def _draw_openings(rows: DirectRows, trial: int, first: int) -> None:
    for slot in range(0, min(OPENINGS, rows.K - first), LANES):
        x, y, z, w = philox(rows.key, trial, 0, counting_from(first + slot))
        store(rows.openings, slot, x)
        store(rows.openings, slot + OPENINGS, y)
        store(rows.openings, slot + 2 * OPENINGS, z)
        store(rows.openings, slot + 3 * OPENINGS, w)


@implements(source.list_row, DirectRows)
def list_row(rows: DirectRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    threshold = _own_threshold(rows, function, threshold)
    start, position, uniform = at, 0, np.uint64(0)
    # Many layers could outgrow `out` with repeats.
    drops_repeats = threshold > LAYER
    while _layer_start(position) < threshold:
        darts, uniform, position = _block_below(rows, trial, function, position, uniform, threshold)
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
def lowest_unseen(rows: DirectRows, trial: int, function: int, cap: int, seen: Words) -> int:
    position, uniform = 0, np.uint64(0)
    while _layer_start(position) < cap:
        darts, uniform, following = _block(rows, trial, function, position, uniform)
        for index in range(4):
            if not has(seen, darts[index]):
                arrival = philox(rows.key, trial, position, function | ARRIVALS)[index]
                cap = min(cap, _layer_start(position) + arrival)
        position = following
    return cap
