"""A swept placement, one cell at a time. A cell says whether one node holds one message.

docs/swept.md explains why a cell can be worked out without running the sweep.
"""

from typing import NamedTuple

from ....jit import compiled, llvm_inline
from ....model.samplers.swept_stream import (
    FIRST_REDRAW,
    FREE_REDRAW,
    LENGTH_SHIFT,
    LEVEL_PART,
    LEVEL_SHIFT,
    NUMBER_MASK,
    PART_SHIFT,
    REDRAW_PART,
    SPARE_BITS,
    THRESHOLD_BITS,
)
from ..philox import philox
from ..simd import lowest_bit
from ..workspace import NONE, Words, add, signed
from .swept_tiles import Tiles, at, draw_tile, early_hits, first_bits, hits_late, put, tile_shift
from .swept_vectors import HALF, first_half, load, negative

FRAME_WORDS = 4


class Cells(NamedTuple):
    tiles: Tiles
    sweep_threshold: int
    inputs: int
    functions: Words
    """Flat: function k's messages start at k * inputs."""
    first_source: Words
    sources: Words
    stack: Words
    """A frame for every function, so it cannot overflow. Only the first few are ever touched."""


@llvm_inline
def _steps_since_last_hit(cells: Cells, trial: int, message: int, node: int, before: int) -> tuple[int, int]:
    """The range in `sources` of the message's steps between its last hit and the source `before`.

    The range starts at 0 if nothing has hit the node by then.
    """
    begin = at(cells.first_source, message)
    end = at(cells.first_source, message + 1)
    while at(cells.sources, end - 1) >= before:
        end -= 1
    after_hit = 0
    base = begin
    while base < end:
        flags = early_hits(cells.tiles, trial, load(cells.sources, base), node)
        hits = negative(first_half(flags[0]))
        unsure = (hits | negative(first_half(flags[1]))) & first_bits(end - base)
        while unsure:
            offset = lowest_bit(unsure)
            unsure &= unsure - 1
            if (hits >> offset) & 1 or hits_late(cells.tiles, trial, at(cells.sources, base + offset), node):
                after_hit = base + offset + 1
        base += HALF
    return after_hit, end


@llvm_inline
def _redraw_keeps(cells: Cells, trial: int, step: int, node: int, message: int) -> bool:
    """Whether the node still holds the message after a step that found all its inputs held."""
    last_slot = step >> LENGTH_SHIFT
    all_held_so_far = True
    slot = 0
    while True:
        position = ((REDRAW_PART + slot // 4) << PART_SHIFT) | node
        word = philox(cells.tiles.key, trial, position, step)[slot % 4]
        limit = at(cells.tiles.table, FIRST_REDRAW + last_slot - slot if all_held_so_far else FREE_REDRAW)
        is_kept = word >> 1 < limit
        if input_of(cells, step & NUMBER_MASK, slot) == message:
            return is_kept
        all_held_so_far &= is_kept
        slot += 1


@llvm_inline
def input_of(cells: Cells, function: int, slot: int) -> int:
    return at(cells.functions, function * cells.inputs + slot)


@compiled
def is_held(cells: Cells, trial: int, message: int, node: int) -> bool:
    """At the end of the sweep: a source hit the cell, and no step since the last hit has dropped it.

    A step can drop it only if the step's other inputs were held just then. That is the same question about
    an earlier time, so this is a recursion, with its frames in `cells.stack`.
    """
    depth = place = end = slot = 0
    before = signed(NONE)
    is_new_question = True
    while True:
        if is_new_question:
            place, end = _steps_since_last_hit(cells, trial, message, node, before)
            slot = 0
            is_new_question = False
        if 0 < place < end:
            step = at(cells.sources, place)
            if slot > step >> LENGTH_SHIFT:
                # All the step's other inputs were held.
                place = place + 1 if _redraw_keeps(cells, trial, step, node, message) else 0
                slot = 0
                continue
            other = input_of(cells, step & NUMBER_MASK, slot)
            slot += 1
            if other != message:
                put(cells.stack, depth * FRAME_WORDS, message)
                put(cells.stack, depth * FRAME_WORDS + 1, place)
                put(cells.stack, depth * FRAME_WORDS + 2, end)
                put(cells.stack, depth * FRAME_WORDS + 3, slot)
                depth += 1
                message = other
                before = step
                is_new_question = True
            continue
        was_held = place > 0
        if depth == 0:
            return was_held
        depth -= 1
        message = at(cells.stack, depth * FRAME_WORDS)
        place = at(cells.stack, depth * FRAME_WORDS + 1)
        end = at(cells.stack, depth * FRAME_WORDS + 2)
        slot = at(cells.stack, depth * FRAME_WORDS + 3)
        if not was_held:
            # The step found an input missing, and left the cell alone.
            place += 1
            slot = 0


@llvm_inline
def cell_level(cells: Cells, trial: int, message: int, node: int) -> int:
    """Uniform below the sweep's threshold if the sweep leaves the cell held, and above it if not."""
    uniform = philox(cells.tiles.key, trial, (LEVEL_PART << PART_SHIFT) | node, message)[0] >> 1
    if is_held(cells, trial, message, node):
        return (uniform * (cells.sweep_threshold >> SPARE_BITS)) >> LEVEL_SHIFT
    room = (1 << THRESHOLD_BITS) - cells.sweep_threshold
    return cells.sweep_threshold + ((uniform * (room >> SPARE_BITS)) >> LEVEL_SHIFT)


@compiled
def edge_level(cells: Cells, trial: int, function: int, node: int, cap: int) -> int:
    """The highest level among the node's cells of the function's messages, or else at least `cap`."""
    level = 0
    for slot in range(cells.inputs):
        level = max(level, cell_level(cells, trial, input_of(cells, function, slot), node))
        if level >= cap:
            break
    return level


@llvm_inline
def holds_all(cells: Cells, trial: int, function: int, node: int) -> bool:
    for slot in range(cells.inputs):  # noqa: SIM110
        if not is_held(cells, trial, input_of(cells, function, slot), node):
            return False
    return True


@compiled
def mark_holders(cells: Cells, trial: int, message: int, n: int, holders: Words) -> bool:
    """Whether any node holds the message at the end of the sweep.

    Sets their bits in `holders`. If that is empty, the search stops at the first.
    """
    is_anywhere = False
    for place in range(at(cells.first_source, message), at(cells.first_source, message + 1)):
        source = at(cells.sources, place)
        for start in range(0, n, 1 << tile_shift(cells.tiles, source)):
            for index in range(draw_tile(cells.tiles, trial, source, start)):
                if index:
                    # `is_held` may have drawn other tiles in the same place.
                    draw_tile(cells.tiles, trial, source, start)
                node = at(cells.tiles.drawn, 1 + index)
                if node < n and is_held(cells, trial, message, node):
                    if not len(holders):
                        return True
                    add(holders, node)
                    is_anywhere = True
    return is_anywhere
