"""Reads the darts of a swept trial. A tile is one source's darts at one aligned run of nodes."""

from typing import NamedTuple

import numpy as np

from ....jit import compiled, llvm_inline
from ....model.limits import MAX_INPUTS
from ....model.samplers.swept_stream import LENGTH_SHIFT, MORE_DARTS, MOST_DARTS, PART_SHIFT, TILE_SHIFTS
from ..philox import philox
from ..workspace import Words, signed
from .swept_vectors import WideVector, look_up, wide_philox

# A tile's first Philox call gives its count and so many darts. Later ones are rare, and drawn tile by tile.
EARLY_DARTS = 3
TILE_WORDS = 16

Vectors = tuple[WideVector, ...]


class Tiles(NamedTuple):
    key: int
    table: Words
    """See `tile_table`."""
    drawn: Words
    """TILE_WORDS, in which `draw_tile` leaves its darts."""


@llvm_inline
def at(words: Words, index: int) -> int:
    """`words[index]`, without numba's check for a negative index."""
    return signed(words[np.uint64(index)])


@llvm_inline
def put(words: Words, index: int, value: int) -> None:
    words[np.uint64(index)] = value


@llvm_inline
def first_bits(count: int) -> int:
    """A mask of the first `count` bits, for a count of 1 or more."""
    return (2 << min(count - 1, 63)) - 1


@llvm_inline
def tile_shift(tiles: Tiles, source: int) -> int:
    return at(tiles.table, TILE_SHIFTS + (source >> LENGTH_SHIFT))


@compiled
def draw_tile(tiles: Tiles, trial: int, source: int, node: int) -> int:
    """Returns how many darts the source's tile around `node` has, and writes them to `drawn[1:]`."""
    shift = tile_shift(tiles, source)
    tile = node >> shift
    in_tile = (1 << shift) - 1
    words = philox(tiles.key, trial, tile, source)
    count = 0
    for index in range(MOST_DARTS):
        count += words[0] >> 1 < at(tiles.table, MORE_DARTS + index * MAX_INPUTS + (source >> LENGTH_SHIFT))
    part = 0
    while True:
        put(tiles.drawn, 4 * part, (tile << shift) | (words[0] & in_tile))
        put(tiles.drawn, 4 * part + 1, (tile << shift) | (words[1] & in_tile))
        put(tiles.drawn, 4 * part + 2, (tile << shift) | (words[2] & in_tile))
        put(tiles.drawn, 4 * part + 3, (tile << shift) | (words[3] & in_tile))
        part += 1
        if 4 * part > count:
            return count
        words = philox(tiles.key, trial, (part << PART_SHIFT) | tile, source)


@llvm_inline
def hits_late(tiles: Tiles, trial: int, source: int, node: int) -> bool:
    """Whether one of the source's darts after the early ones lands on the node."""
    is_hit = False
    index = EARLY_DARTS
    count = draw_tile(tiles, trial, source, node)
    while index < count and not is_hit:
        index += 1
        is_hit = at(tiles.drawn, index) == node
    return is_hit


@llvm_inline
def early_darts(tiles: Tiles, trial: int, sources: WideVector, nodes: WideVector) -> tuple[Vectors, Vectors]:
    """For the sources' tiles around the nodes: darts 0 to 2, and what is negative where 0 to 3 exist."""
    lengths = sources >> LENGTH_SHIFT
    shifts = look_up(tiles.table, TILE_SHIFTS, lengths)
    numbers = nodes >> shifts
    count_words, y, z, w = wide_philox(tiles.key, trial, numbers, sources)
    starts = numbers << shifts
    in_tile = (1 << shifts) - 1
    uniforms = count_words >> 1
    return (starts | (y & in_tile), starts | (z & in_tile), starts | (w & in_tile)), (
        uniforms - look_up(tiles.table, MORE_DARTS, lengths),
        uniforms - look_up(tiles.table, MORE_DARTS + MAX_INPUTS, lengths),
        uniforms - look_up(tiles.table, MORE_DARTS + 2 * MAX_INPUTS, lengths),
        uniforms - look_up(tiles.table, MORE_DARTS + 3 * MAX_INPUTS, lengths),
    )


@llvm_inline
def early_hits(tiles: Tiles, trial: int, sources: WideVector, nodes: WideVector) -> Vectors:
    """What is negative where an early dart lands on the node, and where the tile has later darts."""
    darts, exists = early_darts(tiles, trial, sources, nodes)
    hits = exists[0] & ((darts[0] ^ nodes) - 1)
    hits = hits | (exists[1] & ((darts[1] ^ nodes) - 1))
    hits = hits | (exists[2] & ((darts[2] ^ nodes) - 1))
    return hits, exists[EARLY_DARTS]
