"""The first stages of a search of swept rows: from segments to tiles, and from tiles to candidates."""

from ....jit import llvm_inline
from ....model.samplers.swept_stream import LEVEL_PART, LEVEL_SHIFT, PART_SHIFT, SPARE_BITS
from ..simd import lowest_bit
from ..workspace import Words, has, signed
from .swept_cells import input_of
from .swept_queues import (
    FUNCTION,
    GROUP,
    HIGH,
    LOW,
    NODE,
    ORIGIN,
    SEGMENT,
    SOURCE,
    SUBJECT,
    THROWER,
    Search,
    write,
)
from .swept_tiles import EARLY_DARTS, at, draw_tile, early_darts, first_bits, put
from .swept_vectors import HALF, WIDTH, counting_from, load, negative, store, store_half, wide_philox


@llvm_inline
def queue_own_tiles(search: Search, count: int) -> int:
    segments = search.segments
    tiles = search.tiles
    for segment in range(count):
        thrower = at(search.first_thrower, at(segments[FUNCTION], segment))
        put(tiles[LOW], segment, at(segments[LOW], segment))
        put(tiles[HIGH], segment, at(segments[HIGH], segment))
        put(tiles[SOURCE], segment, at(search.throwers, thrower))
        put(tiles[THROWER], segment, thrower)
        put(tiles[SEGMENT], segment, segment)
    return count


@llvm_inline
def queue_neighbours_tiles(search: Search, count: int) -> int:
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
def draw_candidates(search: Search, trial: int, queued: int, bitmap: Words, wanted_bit: int) -> int:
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
                write(search.candidates, count, node, base + offset)
                count += has(bitmap, node) == wanted_bit
        has_more &= first_bits(queued - base)
        while has_more:
            tile = base + lowest_bit(has_more)
            has_more &= has_more - 1
            thrown = draw_tile(search.cells.tiles, trial, at(tiles[SOURCE], tile), at(tiles[LOW], tile))
            for index in range(EARLY_DARTS, thrown):
                node = at(search.cells.tiles.drawn, 1 + index)
                if at(tiles[LOW], tile) <= node < at(tiles[HIGH], tile):
                    write(search.candidates, count, node, tile)
                    count += has(bitmap, node) == wanted_bit
    return count


@llvm_inline
def drop_high_levels(search: Search, trial: int, threshold: int, count: int) -> int:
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
                write(candidates, kept, at(candidates[NODE], index), at(candidates[ORIGIN], index))
                kept += 1
        count = kept
    return count


@llvm_inline
def cut_after_lowest(search: Search, count: int) -> int:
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
        write(candidates, kept, node, segment)
        kept += node < at(high, segment)
    return kept
