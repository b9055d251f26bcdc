"""The paper's law: compares cells' uniforms with a threshold, four bit planes at a time, as far as needed."""

from ....jit import llvm_inline
from ....model.stream import UNIFORM_BITS
from ..philox import philox
from ..simd import WordVector, nonzero_mask
from ..workspace import signed

DEPTHS = UNIFORM_BITS // 4
DEPTH_SHIFT = 28

# Of some cells: those that may still be below the threshold, and those that tie with it so far.
Comparison = tuple[WordVector, WordVector]


@llvm_inline
def draw_planes(
    key: int, trial: int, message: WordVector, words: WordVector, depth: int
) -> tuple[WordVector, ...]:
    """Bits 4 · depth to 4 · depth + 3 of each cell's uniform, top bit first."""
    return philox(key, trial, words | (depth << DEPTH_SHIFT), message)


@llvm_inline
def compare_planes(
    planes: tuple[WordVector, ...], depth: int, threshold: int, alive: WordVector, tied: WordVector
) -> Comparison:
    """Takes four more bits of each cell into account. Cells stay `alive` until they exceed threshold − 1."""
    x, y, z, w = planes
    nibble = (threshold - 1) >> (UNIFORM_BITS - 4 - 4 * depth)
    # A bit less one is all ones where the bit is 0, so each XOR marks the cells that equal the bit.
    same_x = x ^ (((nibble >> 3) & 1) - 1)
    same_y = y ^ (((nibble >> 2) & 1) - 1)
    same_z = z ^ (((nibble >> 1) & 1) - 1)
    same_w = w ^ ((nibble & 1) - 1)
    above = w & ~same_w
    above = (z & ~same_z) | (above & same_z)
    above = (y & ~same_y) | (above & same_y)
    above = (x & ~same_x) | (above & same_x)
    return alive & ~(tied & above), tied & same_x & same_y & same_z & same_w


@llvm_inline
def has_bits_left(threshold: int, depth: int) -> bool:
    """If not, threshold − 1 is all ones from this depth on, and no cell that ties with it can exceed it."""
    return (threshold & ((1 << (UNIFORM_BITS - 4 * depth)) - 1)) != 0


@llvm_inline
def holders(
    key: int, trial: int, message: WordVector, words: WordVector, threshold: int, among: WordVector
) -> WordVector:
    """The nodes of `among` that hold the message."""
    alive = among & -int(threshold > 0)
    tied = alive
    depth = signed(0)
    while has_bits_left(threshold, depth) and nonzero_mask(tied):
        alive, tied = compare_planes(
            draw_planes(key, trial, message, words, depth), depth, threshold, alive, tied
        )
        depth += 1
    return alive
