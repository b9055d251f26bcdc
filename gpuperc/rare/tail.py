"""The chain for a whole tail at one p: a soft wall pushes Y outwards, and a weight undoes the push.

Each step redraws one node. Behind the wall, a redraw that moves Y inwards is accepted only with a
probability g, the toll, and then divides the weight by g; one that moves Y outwards multiplies the weight by
g. Whatever the tolls are, the mean of weight · f(placement) stays the mean of f under the true law.
"""

from typing import NamedTuple

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from ..jit import compiled, compiled_entry, llvm_inline
from .coverage import Indices, Needs, covers
from .draws import Key, Words, draw_blocks
from .matching import Matching, clear, put_in, set_functions, take_out

# The toll falls by 2^3 for each level behind the wall, to no less than 2^-15.
TOLL_BITS_PER_LEVEL = 3
MOST_TOLL_BITS = 15
# The wall's position has this many bits after the point.
FRACTION_BITS = 16
# Words 0 and 1 of a step give the number of darts.
ACCEPTANCE_WORD = 2
FIRST_DART_WORD = 3


class Wall(NamedTuple):
    direction: int
    """1 for the upper tail and −1 for the lower."""
    first_y: int
    steps_per_level: int


class Darts(NamedTuple):
    """How a node is drawn, and room to draw it in."""

    key: Key
    table: NDArray[np.uint64]
    reject_below: int
    words: Words
    holds: NDArray[np.uint8]
    held: Indices
    covered: Indices


@compiled_entry
def tail_trial(
    matching: Matching, needs: Needs, darts: Darts, wall: Wall, trial: int, estimates: NDArray[np.float64]
) -> int:
    """Fills in each level's estimate. Returns the chain's first Y, or −1 if a node ran out of room."""
    # An entry point counts references to its arrays, which the loops must be spared.
    return _run_chain(matching, needs, darts, wall, trial, estimates)


@compiled
def _run_chain(
    matching: Matching, needs: Needs, darts: Darts, wall: Wall, trial: int, estimates: NDArray[np.float64]
) -> int:
    n = len(matching.degree)
    clear(matching)
    uncovered = len(matching.first_edge)
    for node in range(n):
        if not set_functions(matching, node, darts.covered, _draw_node(needs, darts, trial, node)):
            return -1
        uncovered -= put_in(matching, node)

    # Levels count outwards from the wall's first y.
    position = wall.direction * (uncovered - wall.first_y)
    weight = 1.0
    step = n
    node = 0
    for level in range(len(estimates)):
        total = 0.0
        for step_in_level in range(wall.steps_per_level):
            count = _draw_node(needs, darts, trial, step)
            if count or matching.degree[node]:
                rise = take_out(matching, node)
                fall = 0
                for index in range(count):
                    fall |= matching.spare[darts.covered[index]]
                move = wall.direction * (rise - fall)
                accepted = True
                if move:
                    behind = (level - min(position, position + move)) << FRACTION_BITS
                    toll = _toll(behind + (step_in_level << FRACTION_BITS) // wall.steps_per_level)
                    if move > 0:
                        weight *= toll * 2.0**-32
                    elif darts.words[ACCEPTANCE_WORD] < toll:
                        weight /= toll * 2.0**-32
                    else:
                        accepted = False
                if accepted and not set_functions(matching, node, darts.covered, count):
                    return -1
                position += wall.direction * (rise - put_in(matching, node))
            if position >= level:
                total += weight
            step += 1
            node = node + 1 if node + 1 < n else 0
        estimates[level] = total / wall.steps_per_level
    return uncovered


@llvm_inline
def _toll(behind: int) -> int:
    """2³² times the toll at a distance behind the wall. It is linear between powers of two, and so exact."""
    bits = min(max(TOLL_BITS_PER_LEVEL * behind, 0), MOST_TOLL_BITS << FRACTION_BITS)
    fraction = bits & ((1 << FRACTION_BITS) - 1)
    return ((1 << 32) - (fraction << (31 - FRACTION_BITS))) >> (bits >> FRACTION_BITS)


@llvm_inline
def _draw_node(needs: Needs, darts: Darts, trial: int, step: int) -> int:
    """Lists in `darts.covered` the functions that a step's node covers, and returns their number."""
    words = darts.words
    draw_blocks(darts.key, trial, step, 0, 1, words)
    uniform = (uint64(words[0]) << uint64(32)) | uint64(words[1])
    thrown = 0
    while uniform > darts.table[thrown]:
        thrown += 1
    draw_blocks(darts.key, trial, step, 1, (FIRST_DART_WORD + thrown + 3) // 4, words)

    held = 0
    for index in range(FIRST_DART_WORD, FIRST_DART_WORD + thrown):
        product = uint64(words[index]) * uint64(len(darts.holds))
        message = product >> uint64(32)
        if uint32(product) >= darts.reject_below and not darts.holds[message]:
            darts.holds[message] = 1
            darts.held[uint64(held)] = message
            held += 1
    count = 0
    for index in range(held):
        message = darts.held[index]
        for function in range(needs.first_function[message], needs.first_function[message + 1]):
            darts.covered[uint64(count)] = function
            count += covers(needs, darts.holds, function)
    for index in range(held):
        darts.holds[darts.held[index]] = 0
    return count
