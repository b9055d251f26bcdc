"""Uniform choices among `size` things. Each subject has a stream of darts, four to a Philox block."""

from typing import NamedTuple

import numpy as np

from ....jit import llvm_inline
from ....model.philox import LOW_WORD
from ..philox import philox
from ..simd import VECTOR_WIDTH, counting_from, store
from ..workspace import Words, signed

# Subjects are drawn in groups, so that Philox works on whole vectors.
GROUP = 32
# With more darts than this still wanted, a vector of blocks is cheaper than one block after another.
FEW_DARTS = 6


class Darts(NamedTuple):
    key: int
    size: int
    reject_below: int
    """2^32 mod size: so many draws are thrown away, which leaves every target equally many."""
    group_blocks: Words
    """One block of each subject of a group: word i of the group's subject s is at i * GROUP + s."""
    later_blocks: Words
    """VECTOR_WIDTH blocks of one subject, laid out likewise."""


def darts_among(key: int, size: int) -> Darts:
    return Darts(
        key, size, 2**32 % size, np.empty(4 * GROUP, np.uint32), np.empty(4 * VECTOR_WIDTH, np.uint32)
    )


@llvm_inline
def draw_group(darts: Darts, trial: int, first_subject: int, position: int) -> None:
    for offset in range(0, GROUP, VECTOR_WIDTH):
        x, y, z, w = philox(darts.key, trial, position, counting_from(first_subject + offset))
        store(darts.group_blocks, offset, x)
        store(darts.group_blocks, offset + GROUP, y)
        store(darts.group_blocks, offset + 2 * GROUP, z)
        store(darts.group_blocks, offset + 3 * GROUP, w)


@llvm_inline
def _throw(darts: Darts, draw: int, marks: Words, out: Words, at: int, end: int) -> int:
    """Lists and marks the dart's target, if it is new and `at` is below `end`. Returns the new `at`."""
    product = draw * darts.size
    target = product >> 32
    word = np.uint64(target >> 5)
    is_wanted = (at < end) & ((product & LOW_WORD) >= darts.reject_below)
    is_new = signed(is_wanted) & ~(marks[word] >> (target & 31))
    # Written whether or not it is new: a branch here would often be mispredicted.
    out[np.uint64(at)] = target
    marks[word] |= is_new << (target & 31)
    return at + is_new


@llvm_inline
def list_distinct(
    darts: Darts, trial: int, subject: int, marks: Words, out: Words, at: int, end: int
) -> None:
    """Fills `out[at:end]` with the subject's first distinct targets, and sets their bits in `marks`.

    Subjects must come in order, from a multiple of GROUP on. `out[end]` may be overwritten.
    """
    member = subject & (GROUP - 1)
    if member == 0:
        draw_group(darts, trial, subject, signed(0))
    for word in range(4):
        at = _throw(darts, signed(darts.group_blocks[np.uint64(word * GROUP + member)]), marks, out, at, end)
    position = 1
    while at < end:
        if end - at <= FEW_DARTS:
            for draw in philox(darts.key, trial, position, subject):
                at = _throw(darts, draw, marks, out, at, end)
            position += 1
            continue
        x, y, z, w = philox(darts.key, trial, counting_from(position), subject)
        store(darts.later_blocks, 0, x)
        store(darts.later_blocks, VECTOR_WIDTH, y)
        store(darts.later_blocks, 2 * VECTOR_WIDTH, z)
        store(darts.later_blocks, 3 * VECTOR_WIDTH, w)
        for block in range(VECTOR_WIDTH):
            for word in range(4):
                draw = signed(darts.later_blocks[np.uint64(word * VECTOR_WIDTH + block)])
                at = _throw(darts, draw, marks, out, at, end)
            if at == end:
                break
        position += VECTOR_WIDTH


@llvm_inline
def first_target(darts: Darts, trial: int, subject: int) -> int:
    """Where the subject's first dart lands. Subjects must come in order, from a multiple of GROUP on."""
    member = subject & (GROUP - 1)
    if member == 0:
        draw_group(darts, trial, subject, signed(0))
    product = signed(darts.group_blocks[np.uint64(member)]) * darts.size
    index = 1
    while (product & LOW_WORD) < darts.reject_below:
        product = philox(darts.key, trial, index >> 2, subject)[index & 3] * darts.size
        index += 1
    return product >> 32


@llvm_inline
def unmark(marks: Words, listed: Words, start: int, end: int) -> None:
    """Clears a bitmap in which only the listed bits are set."""
    for index in range(start, end):
        marks[np.uint64(listed[np.uint64(index)] >> 5)] = 0
