"""The integers that define a swept trial. docs/swept.md has the method, and docs/streams.md the layout.

A source throws darts at the nodes: it is a message's first draw, or a function's step in the sweep.
A tile is the darts that one source throws at one aligned run of nodes.
"""

import decimal
import math
from decimal import Decimal
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..limits import MAX_INPUTS

THRESHOLD_BITS = 40
# A uniform is the top 31 bits of a Philox word, so that a limit of "always" still fits in 32 bits.
UNIFORM_BITS = 31

# A source is one word: its number of inputs less one, a bit that marks a function, and the message's or
# function's number. So sources sort in the order of the sweep: first draws, then the shortest functions.
LENGTH_SHIFT = 29
IS_FUNCTION = 1 << 28
NUMBER_MASK = IS_FUNCTION - 1

# A counter's position is a part and then a tile or a node. Parts 0 to 3 are a tile's words.
PART_SHIFT = 28
REDRAW_PART = 4
LEVEL_PART = 6

# At a mean of one dart or less, a tile has more than this with probability below 2^-32.
MOST_DARTS = 12

# Where each row of the tile table starts. A row has an entry for each number of inputs, from 1 on.
TILE_SHIFTS = 0
MORE_DARTS = MAX_INPUTS
FIRST_REDRAW = MORE_DARTS + (MOST_DARTS + 1) * MAX_INPUTS
FREE_REDRAW = FIRST_REDRAW + MAX_INPUTS

# A critical point's sweep leaves a function isolated in about one trial in e^14, or 1.2 million.
CRITICAL_MARGIN = 14
# Its threshold ends in so many zero bits, which keeps the product that gives a level within 64 bits.
SPARE_BITS = 16
LEVEL_SHIFT = UNIFORM_BITS - SPARE_BITS

_EXACT = decimal.Context(prec=60)


def critical_sweep_threshold(longest_functions: int, inputs: int, n: int) -> int:
    """The threshold at which a critical point is swept. Nearly every trial's critical value is below it."""
    with decimal.localcontext(_EXACT):
        cover_chance = 1 - (-(Decimal(longest_functions).ln() + CRITICAL_MARGIN) / n).exp()
        p = (cover_chance.ln() / inputs).exp()
        return math.ceil(p * 2 ** (THRESHOLD_BITS - SPARE_BITS)) << SPARE_BITS


@lru_cache(maxsize=64)
def tile_table(threshold: int, n: int) -> NDArray[np.uint32]:
    """For a sweep at p = threshold / 2^40, and each number d of inputs:

    - TILE_SHIFTS: a tile spans 2^shift nodes.
    - MORE_DARTS, and the 12 rows after it: a tile has more than i darts if its uniform is below row i.
    - FIRST_REDRAW: the first of d cells that may not all be held is held if its uniform is below this.
    - FREE_REDRAW: any other cell is.
    """
    columns = []
    with decimal.localcontext(_EXACT):
        p = Decimal(threshold) / 2**THRESHOLD_BITS
        for inputs in range(1, MAX_INPUTS + 1):
            all_held = p**inputs
            shift, more_darts = _tile(all_held, n)
            first_held = (p - all_held) / (1 - all_held) if p < 1 else 0
            chances = [*more_darts, first_held, p]
            columns.append([shift, *(round(chance * 2**UNIFORM_BITS) for chance in chances)])
    return np.array(columns, np.uint32).T.ravel()


def _tile(hit_chance: Decimal, n: int) -> tuple[int, list[Decimal]]:
    """The widest tile with at most one dart on average, and its chances of more than 0, 1, … darts."""
    darts_per_node = -(1 - hit_chance).ln()
    shift = 0
    while 2**shift < n and darts_per_node * 2 ** (shift + 1) <= 1:
        shift += 1
    if shift == 0:
        # A second dart at the same node would change nothing.
        return 0, [hit_chance] + [Decimal(0)] * MOST_DARTS
    mean = darts_per_node * 2**shift
    exactly = [(-mean).exp()]
    for darts in range(1, MOST_DARTS + 1):
        exactly.append(exactly[-1] * mean / darts)
    return shift, [1 - sum(exactly[: darts + 1], Decimal(0)) for darts in range(MOST_DARTS + 1)]
