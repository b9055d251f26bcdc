"""Compares cells' uniforms with a threshold, four bit planes at a time and only as far as needed."""

from ....jit import inlined
from ....model.stream import UNIFORM_BITS
from ..philox import philox
from ..simd import Lanes, occupied
from ..workspace import signed

DEPTHS = UNIFORM_BITS // 4
DEPTH_SHIFT = 28


@inlined
def compare_planes(
    key: int, trial: int, message: Lanes, words: Lanes, depth: int, threshold: int, alive: Lanes, tied: Lanes
) -> tuple[Lanes, Lanes]:
    """Draws four more bits of each cell. Cells stay `alive` until they exceed threshold − 1."""
    x, y, z, w = philox(key, trial, words | depth << DEPTH_SHIFT, message)
    nibble = threshold - 1 >> UNIFORM_BITS - 4 - 4 * depth
    same_x, same_y = x ^ (nibble >> 3 & 1) - 1, y ^ (nibble >> 2 & 1) - 1
    same_z, same_w = z ^ (nibble >> 1 & 1) - 1, w ^ (nibble & 1) - 1
    above = w & ~same_w
    above = z & ~same_z | above & same_z
    above = y & ~same_y | above & same_y
    above = x & ~same_x | above & same_x
    return alive & ~(tied & above), tied & same_x & same_y & same_z & same_w


@inlined
def has_bits_left(threshold: int, depth: int) -> bool:
    """If not, threshold − 1 is all ones from this depth on, and no cell that ties with it can exceed it."""
    return threshold & (1 << UNIFORM_BITS - 4 * depth) - 1 != 0


@inlined
def holders(key: int, trial: int, message: Lanes, words: Lanes, threshold: int, among: Lanes) -> Lanes:
    alive = among & -int(threshold > 0)
    tied, depth = alive, signed(0)
    while has_bits_left(threshold, depth) and occupied(tied):
        alive, tied = compare_planes(key, trial, message, words, depth, threshold, alive, tied)
        depth += 1
    return alive
