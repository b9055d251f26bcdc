"""Finds the covering nodes in a batch of segments. A segment is a function and a run of nodes in one tile.

Each stage queues its Philox calls and then makes them a vector at a time, since a branch on every call would
wait for it. The stages: draw the throwers' darts, which are the candidates; drop those whose level is too
high; screen the rest; and work out cell by cell the few whose screen was hit.
"""

from typing import NamedTuple

import numpy as np

from ....jit import compiled, compiled_entry, llvm_inline
from ....model.samplers.swept_stream import (
    LEVEL_PART,
    LEVEL_SHIFT,
    MOST_DARTS,
    NUMBER_MASK,
    PART_SHIFT,
    SPARE_BITS,
)
from ..simd import lowest_bit
from ..workspace import Words, has, signed
from .swept_calls import address_of, call_at
from .swept_cells import Cells, edge_level, holds_all, input_of
from .swept_tables import Neighbourhoods
from .swept_tiles import (
    EARLY_DARTS,
    at,
    draw_tile,
    early_darts,
    early_hits,
    first_bits,
    hits_late,
    put,
    tile_shift,
)
from .swept_vectors import (
    HALF,
    WIDTH,
    counting_from,
    load,
    negative,
    prefetch,
    store,
    store_half,
    wide_philox,
)

MOST_SEGMENTS = 256
MOST_TILES = 2**14
TESTS_AT_ONCE = 1024
# A tile takes five words, and each of its darts eight.
QUEUE_BYTES = 4 * MOST_TILES * (5 + 8 * MOST_DARTS)
# The results of so many calls fill one mask.
GROUP = 64
# Above the sweep's threshold any node may cover, so a segment is only so long, and all of it is tried.
DENSE_SHIFT = 3

# What to look for: every covering node; at least each segment's lowest; or that among own darts alone.
ALL, LOWEST, OWN_DARTS = range(3)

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
    """Of the code of `_find_covering`."""


def new_search(n: int, cells: Cells, tables: Neighbourhoods) -> Search:
    segments = min(MOST_SEGMENTS, max(1, MOST_TILES // tables.most_throwers))
    tiles = segments * tables.most_throwers
    search = Search(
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
    return search._replace(address=_address(search, 0, np.zeros(1, np.uint32)))


@compiled_entry
def _address(search: Search, integer: int, bitmap: Words) -> int:
    return address_of(_find_covering, (search, integer, integer, integer, integer, bitmap, integer))


@llvm_inline
def segment_shift(search: Search, function: int, threshold: int) -> int:
    """A function's segments lie within aligned runs of 2^shift nodes. No later neighbour's tiles are less."""
    if threshold > search.cells.sweep_threshold:
        return DENSE_SHIFT
    return tile_shift(search.cells.tiles, at(search.throwers, at(search.first_thrower, function)))


@llvm_inline
def segment_end(search: Search, low: int, shift: int) -> int:
    return min(((low >> shift) + 1) << shift, search.n)


@llvm_inline
def find_covering(
    search: Search, trial: int, threshold: int, segments: int, sought: int, bitmap: Words, wanted_bit: int
) -> int:
    """Lists in `covering` the covering nodes whose bit is `wanted_bit`, and returns how many.

    A node may be there twice. Unless ALL are sought, a segment is cut short after its lowest own dart.
    """
    integers = (signed(trial), signed(threshold), signed(segments), signed(sought))
    return call_at(search.address, (search, *integers, bitmap, signed(wanted_bit)))


@compiled
def _find_covering(
    search: Search, trial: int, threshold: int, segments: int, sought: int, bitmap: Words, wanted_bit: int
) -> int:
    if threshold > search.cells.sweep_threshold:
        return _try_every_node(search, trial, threshold, segments, bitmap, wanted_bit)
    candidates = search.candidates
    found = unsettled = signed(0)
    for stage in range(1 if sought == OWN_DARTS else 2):
        is_own = stage == 0
        tiles = _queue_own_tiles(search, segments) if is_own else _queue_neighbours_tiles(search, segments)
        count = _draw_candidates(search, trial, tiles, bitmap, wanted_bit)
        if threshold < search.cells.sweep_threshold:
            count = _drop_high_levels(search, trial, threshold, count)
        if is_own and sought != ALL:
            count = _cut_after_lowest(search, count)
        unsettled = _screen(search, trial, count, unsettled)
        for index in range(count if is_own else 0):
            _write(search.covering, found, at(candidates[NODE], index), at(candidates[ORIGIN], index))
            found += 1 - at(candidates[IS_HIT], index)
    return _settle(search, trial, unsettled, found)


@llvm_inline
def _write(queue: Words, index: int, node: int, origin: int) -> None:
    """Callers write an item whether or not they keep it, and then count it or not, which spares a branch."""
    put(queue[NODE], index, node)
    put(queue[ORIGIN], index, origin)


@llvm_inline
def _queue_own_tiles(search: Search, count: int) -> int:
    segments = search.segments
    tiles = search.tiles
    for segment in range(count):
        thrower = at(search.first_thrower, at(segments[FUNCTION], segment))
        put(tiles[LOW], segment, at(segments[LOW], segment))
        put(tiles[HIGH], segment, at(segments[HIGH], segment))
        put(tiles[SOURCE], segment, at(search.throwers, thrower))
        put(tiles[THROWER], segment, thrower)
        put(tiles[SEGMENT], segment, segment)
        prefetch(search.screens, at(search.screen_starts, thrower))
        prefetch(search.screens, at(search.screen_starts, thrower) + WIDTH)
    return count


@llvm_inline
def _queue_neighbours_tiles(search: Search, count: int) -> int:
    segments = search.segments
    tiles = search.tiles
    queued = 0
    for segment in range(count):
        function = at(segments[FUNCTION], segment)
        thrower = at(search.first_thrower, function) + 1
        end = at(search.first_thrower, function + 1)
        while True:
            store_half(tiles[LOW], queued, at(segments[LOW], segment))
            store_half(tiles[HIGH], queued, at(segments[HIGH], segment))
            store_half(tiles[SOURCE], queued, load(search.throwers, thrower))
            store_half(tiles[THROWER], queued, counting_from(thrower))
            store_half(tiles[SEGMENT], queued, segment)
            queued += min(HALF, end - thrower)
            thrower += HALF
            if thrower >= end:
                break
    return queued


@llvm_inline
def _draw_candidates(search: Search, trial: int, queued: int, bitmap: Words, wanted_bit: int) -> int:
    tiles = search.tiles
    darts = search.darts
    count = 0
    for base in range(0, queued, GROUP):
        firsts = seconds = thirds = has_more = 0
        for offset in range(0, min(GROUP, queued - base), WIDTH):
            low = load(tiles[LOW], base + offset)
            nodes, exists = early_darts(search.cells.tiles, trial, load(tiles[SOURCE], base + offset), low)
            store(darts[0], offset, nodes[0])
            store(darts[1], offset, nodes[1])
            store(darts[2], offset, nodes[2])
            high = load(tiles[HIGH], base + offset)
            firsts |= negative(exists[0] & (low - 1 - nodes[0]) & (nodes[0] - high)) << offset
            seconds |= negative(exists[1] & (low - 1 - nodes[1]) & (nodes[1] - high)) << offset
            thirds |= negative(exists[2] & (low - 1 - nodes[2]) & (nodes[2] - high)) << offset
            has_more |= negative(exists[EARLY_DARTS]) << offset
        for index, mask in enumerate((firsts, seconds, thirds)):
            landed = mask & first_bits(queued - base)
            while landed:
                offset = lowest_bit(landed)
                landed &= landed - 1
                node = at(darts[index], offset)
                _write(search.candidates, count, node, base + offset)
                count += has(bitmap, node) == wanted_bit
        has_more &= first_bits(queued - base)
        while has_more:
            tile = base + lowest_bit(has_more)
            has_more &= has_more - 1
            thrown = draw_tile(search.cells.tiles, trial, at(tiles[SOURCE], tile), at(tiles[LOW], tile))
            for index in range(EARLY_DARTS, thrown):
                node = at(search.cells.tiles.drawn, 1 + index)
                if at(tiles[LOW], tile) <= node < at(tiles[HIGH], tile):
                    _write(search.candidates, count, node, tile)
                    count += has(bitmap, node) == wanted_bit
    return count


@llvm_inline
def _drop_high_levels(search: Search, trial: int, threshold: int, count: int) -> int:
    """Keeps the candidates whose cells, if the sweep holds them, all have levels below the threshold."""
    cells = search.cells
    candidates = search.candidates
    scale = cells.sweep_threshold >> SPARE_BITS
    uniform_limit = ((threshold << LEVEL_SHIFT) + scale - 1) // scale
    for slot in range(cells.inputs):
        for index in range(count):
            segment = at(search.tiles[SEGMENT], at(candidates[ORIGIN], index))
            put(candidates[SUBJECT], index, input_of(cells, at(search.segments[FUNCTION], segment), slot))
        kept = 0
        for base in range(0, count, GROUP):
            low_enough = 0
            for offset in range(0, min(GROUP, count - base), WIDTH):
                positions = load(candidates[NODE], base + offset) | (LEVEL_PART << PART_SHIFT)
                words = wide_philox(
                    cells.tiles.key, trial, positions, load(candidates[SUBJECT], base + offset)
                )
                low_enough |= negative((words[0] >> 1) - uniform_limit) << offset
            low_enough &= first_bits(count - base)
            while low_enough:
                index = base + lowest_bit(low_enough)
                low_enough &= low_enough - 1
                _write(candidates, kept, at(candidates[NODE], index), at(candidates[ORIGIN], index))
                kept += 1
        count = kept
    return count


@llvm_inline
def _cut_after_lowest(search: Search, count: int) -> int:
    """An own dart nearly always covers, so nothing beyond it is worth reading yet."""
    candidates = search.candidates
    high = search.segments[HIGH]
    for index in range(count):
        segment = at(candidates[ORIGIN], index)
        put(high, segment, min(at(high, segment), at(candidates[NODE], index) + 1))
    kept = signed(0)
    for index in range(count):
        node = at(candidates[NODE], index)
        segment = at(candidates[ORIGIN], index)
        _write(candidates, kept, node, segment)
        kept += node < at(high, segment)
    return kept


@llvm_inline
def _screen(search: Search, trial: int, count: int, unsettled: int) -> int:
    """Marks the candidates whose screen is hit, and adds them to the `unsettled`."""
    candidates = search.candidates
    tests = search.tests
    index = 0
    while index < count:
        queued = signed(0)
        while index < count and queued < TESTS_AT_ONCE:
            thrower = at(search.tiles[THROWER], at(candidates[ORIGIN], index))
            place = at(search.screen_starts, thrower)
            end = at(search.screen_starts, thrower + 1)
            node = at(candidates[NODE], index)
            put(candidates[IS_HIT], index, False)
            while True:
                store_half(tests[NODE], queued, node)
                store_half(tests[ORIGIN], queued, index)
                store_half(tests[SUBJECT], queued, load(search.screens, place))
                queued += min(HALF, end - place)
                place += HALF
                if place >= end:
                    break
            index += 1
        unsettled = _run_tests(search, trial, queued, unsettled)
    return unsettled


@llvm_inline
def _run_tests(search: Search, trial: int, queued: int, unsettled: int) -> int:
    cells = search.cells
    candidates = search.candidates
    tests = search.tests
    for base in range(0, queued, GROUP):
        hits = has_more = 0
        for offset in range(0, min(GROUP, queued - base), WIDTH):
            sources = load(tests[SUBJECT], base + offset)
            flags = early_hits(cells.tiles, trial, sources, load(tests[NODE], base + offset))
            hits |= negative(flags[0]) << offset
            has_more |= negative(flags[1]) << offset
        unsure = (hits | has_more) & first_bits(queued - base)
        while unsure:
            offset = lowest_bit(unsure)
            unsure &= unsure - 1
            node = at(tests[NODE], base + offset)
            candidate = at(tests[ORIGIN], base + offset)
            if at(candidates[IS_HIT], candidate):
                continue
            if (hits >> offset) & 1 or hits_late(cells.tiles, trial, at(tests[SUBJECT], base + offset), node):
                put(candidates[IS_HIT], candidate, True)
                segment = at(search.tiles[SEGMENT], at(candidates[ORIGIN], candidate))
                _write(search.unsettled, unsettled, node, segment)
                unsettled += 1
    return unsettled


@llvm_inline
def _settle(search: Search, trial: int, count: int, found: int) -> int:
    """Adds to the `found` covering nodes the unsettled candidates whose cells are all held."""
    cells = search.cells
    # The cells' lists lie all over memory, so they are fetched together and not as each is needed.
    for index in range(count):
        function = at(search.segments[FUNCTION], at(search.unsettled[ORIGIN], index))
        for thrower in range(at(search.first_thrower, function), at(search.first_thrower, function + 1)):
            for slot in range(cells.inputs):
                message = input_of(cells, at(search.throwers, thrower) & NUMBER_MASK, slot)
                prefetch(cells.sources, at(cells.first_source, message))
    for index in range(count):
        node = at(search.unsettled[NODE], index)
        segment = at(search.unsettled[ORIGIN], index)
        _write(search.covering, found, node, segment)
        found += holds_all(cells, trial, at(search.segments[FUNCTION], segment), node)
    return found


@llvm_inline
def _try_every_node(
    search: Search, trial: int, threshold: int, count: int, bitmap: Words, wanted_bit: int
) -> int:
    segments = search.segments
    found = signed(0)
    for segment in range(count):
        function = at(segments[FUNCTION], segment)
        for node in range(at(segments[LOW], segment), at(segments[HIGH], segment)):
            if has(bitmap, node) == wanted_bit:
                _write(search.covering, found, node, segment)
                found += edge_level(search.cells, trial, function, node, threshold) < threshold
    return found
