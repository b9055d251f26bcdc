"""The darts of direct rows: each row is layers of darts, a Poisson number to a layer, at uniform nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import llvm_inline
from ....model.philox import LOW_WORD
from ....model.stream import FRACTION_BITS, TABLE_LENGTH
from ..philox import philox
from ..workspace import Words, has, signed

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
    waiting: Words
    """While all rows are listed: the functions of a group whose rows need another block."""
    listed: Words
    """A bitmap of nodes, clear between calls."""


@llvm_inline
def dart_node(rows: DirectRows, is_used: bool, draw: int) -> int:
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
def draw_block(
    rows: DirectRows, trial: int, function: int, position: int, high_half: int
) -> tuple[Darts, int, int]:
    """The darts at `position` (layer, block), the high half of the layer's uniform, and the next position."""
    x, y, z, w = philox(rows.key, trial, position, function)
    opens_layer = (position & LAST_BLOCK) == 0
    high_half = x if opens_layer else high_half
    used = _words_used(rows, trial, function, position, high_half)
    darts = (
        dart_node(rows, not opens_layer, x),
        dart_node(rows, used > 1, y),
        dart_node(rows, used > 2, z),
        dart_node(rows, used > 3, w),
    )
    return darts, high_half, (position if used > 4 else position | LAST_BLOCK) + 1


@llvm_inline
def layer_start(position: int) -> int:
    return (position >> BLOCK_BITS) << FRACTION_BITS


@llvm_inline
def draw_block_below(
    rows: DirectRows, trial: int, function: int, position: int, high_half: int, threshold: int
) -> tuple[Darts, int, int]:
    """`draw_block` without the darts that arrive too late. Only a layer that is cut draws its arrivals."""
    darts, high_half, following = draw_block(rows, trial, function, position, high_half)
    room = threshold - layer_start(position)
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
def own_threshold(rows: DirectRows, function: int, threshold: int) -> int:
    return rows.thresholds[function] if len(rows.thresholds) else threshold


@llvm_inline
def scan_for_free(
    rows: DirectRows, trial: int, function: int, threshold: int, free: Words, is_full: bool
) -> tuple[int, bool]:
    """The row's first free node or n, and whether the row has any node."""
    position = signed(0)
    high_half = signed(0)
    is_covered = False
    while layer_start(position) < threshold and not (is_covered and is_full):
        darts, high_half, position = draw_block_below(rows, trial, function, position, high_half, threshold)
        for node in darts:
            if has(free, node):
                return node, True
            is_covered |= node < rows.n
    return rows.n, is_covered
