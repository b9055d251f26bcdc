"""What a search of swept rows works on: the shared tables, and one thread's queues between its stages."""

from typing import NamedTuple

import numpy as np

from ....jit import llvm_inline
from ....model.samplers.swept_stream import MOST_DARTS
from ..workspace import Words
from .swept_cells import Cells
from .swept_tables import Neighbourhoods
from .swept_tiles import EARLY_DARTS, put
from .swept_vectors import WIDTH

MOST_SEGMENTS = 256
MOST_TILES = 2**14
TESTS_AT_ONCE = 1024
# A tile takes five words, and each of its darts eight.
QUEUE_BYTES = 4 * MOST_TILES * (5 + 8 * MOST_DARTS)
# The results of so many calls fill one mask.
GROUP = 64

# A queue has a row for each field of its items. A segment or a tile spans nodes LOW to HIGH - 1.
LOW, HIGH, FUNCTION, NODES_LEFT, SLOT = range(5)  # Segments. The last two are the caller's.
SOURCE, THROWER, SEGMENT = range(2, 5)  # Tiles, after LOW and HIGH.
# The other queues. A candidate's ORIGIN is its tile, a test's is its candidate, and any other's its segment.
NODE, ORIGIN, SUBJECT, IS_HIT = range(4)


class Search(NamedTuple):
    """The tables, and then the queues. Each has room for the most that a batch of segments can put in it."""

    n: int
    cells: Cells
    first_thrower: Words
    throwers: Words
    screen_starts: Words
    screens: Words
    segments: Words
    tiles: Words
    darts: Words
    """The early darts of one GROUP of tiles."""
    candidates: Words
    tests: Words
    unsettled: Words
    """The candidates whose screen was hit."""
    covering: Words
    address: int
    """Of the code of `swept_search._find_covering`."""


def allocate_search(n: int, cells: Cells, tables: Neighbourhoods) -> Search:
    segments = min(MOST_SEGMENTS, max(1, MOST_TILES // tables.most_throwers))
    tiles = segments * tables.most_throwers
    return Search(
        n=n,
        cells=cells,
        first_thrower=tables.first_thrower,
        throwers=tables.throwers,
        screen_starts=tables.screen_starts,
        screens=tables.screens,
        segments=np.zeros((5, segments), np.uint32),
        tiles=np.zeros((5, tiles + WIDTH), np.uint32),
        darts=np.zeros((EARLY_DARTS, GROUP), np.uint32),
        candidates=np.zeros((4, tiles * MOST_DARTS + WIDTH), np.uint32),
        tests=np.zeros((3, TESTS_AT_ONCE + tables.longest_screen + WIDTH), np.uint32),
        unsettled=np.zeros((2, tiles * MOST_DARTS), np.uint32),
        covering=np.zeros((2, tiles * MOST_DARTS + 1), np.uint32),
        address=0,
    )


@llvm_inline
def write(queue: Words, index: int, node: int, origin: int) -> None:
    """Callers write an item whether or not they keep it, and then count it or not, which spares a branch."""
    put(queue[NODE], index, node)
    put(queue[ORIGIN], index, origin)
