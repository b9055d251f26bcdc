"""Finds the covering nodes in a batch of segments. A segment is a function and a run of nodes in one tile.

Each stage queues its Philox calls and then makes them a vector at a time, since a branch on every call would
wait for it. The stages: draw the throwers' darts, which are the candidates; drop those whose level is too
high; screen the rest; and work out cell by cell the few whose screen was hit.
"""

import numpy as np

from ....jit import compiled, compiled_entry, llvm_inline
from ....model.samplers.swept_stream import NUMBER_MASK
from ..simd import lowest_bit
from ..workspace import Words, has, signed
from .swept_calls import address_of, call_at
from .swept_candidates import (
    cut_after_lowest,
    draw_candidates,
    drop_high_levels,
    queue_neighbours_tiles,
    queue_own_tiles,
)
from .swept_cells import Cells, edge_level, holds_all, input_of
from .swept_queues import (
    FUNCTION,
    GROUP,
    HIGH,
    IS_HIT,
    LOW,
    NODE,
    ORIGIN,
    SEGMENT,
    SUBJECT,
    TESTS_AT_ONCE,
    THROWER,
    Search,
    allocate_search,
    write,
)
from .swept_tables import Neighbourhoods
from .swept_tiles import at, early_hits, first_bits, hits_late, put, tile_shift
from .swept_vectors import HALF, WIDTH, load, negative, prefetch, store_half

# Above the sweep's threshold any node may cover, so a segment is only so long, and all of it is tried.
DENSE_SHIFT = 3

# What to look for: every covering node; at least each segment's lowest; or that among own darts alone.
ALL, LOWEST, OWN_DARTS = range(3)


def new_search(n: int, cells: Cells, tables: Neighbourhoods) -> Search:
    search = allocate_search(n, cells, tables)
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
        tiles = queue_own_tiles(search, segments) if is_own else queue_neighbours_tiles(search, segments)
        count = draw_candidates(search, trial, tiles, bitmap, wanted_bit)
        if threshold < search.cells.sweep_threshold:
            count = drop_high_levels(search, trial, threshold, count)
        if is_own and sought != ALL:
            count = cut_after_lowest(search, count)
        unsettled = _screen(search, trial, count, unsettled)
        for index in range(count if is_own else 0):
            write(search.covering, found, at(candidates[NODE], index), at(candidates[ORIGIN], index))
            found += 1 - at(candidates[IS_HIT], index)
    return _settle(search, trial, unsettled, found)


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
                write(search.unsettled, unsettled, node, segment)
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
        write(search.covering, found, node, segment)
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
                write(search.covering, found, node, segment)
                found += edge_level(search.cells, trial, function, node, threshold) < threshold
    return found
