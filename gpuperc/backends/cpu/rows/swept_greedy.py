"""Greedy on swept rows. A batch of functions looks for nodes together, which keeps the vectors full."""

from ....jit import compiled, llvm_inline
from ..workspace import NONE, Words, Workspace, free_all_nodes, has, remove, signed
from .interface import Rows
from .scan import first_word
from .swept_queues import FUNCTION, HIGH, LOW, NODE, NODES_LEFT, ORIGIN, SLOT, Search
from .swept_search import LOWEST, find_covering, segment_end, segment_shift
from .swept_tiles import at, put
from .swept_vectors import WIDTH, prefetch


@llvm_inline
def choose_free(rows: Rows, trial: int, threshold: int, slots: range, sought: int, work: Workspace) -> None:
    _choose(rows, trial, threshold, slots, signed(sought), work.free, signed(1))


@llvm_inline
def choose_any(rows: Rows, trial: int, threshold: int, slots: range) -> None:
    _choose(rows, trial, threshold, slots, signed(LOWEST), rows.listed, signed(0))


@compiled
def _choose(
    rows: Rows, trial: int, threshold: int, slots: range, sought: int, bitmap: Words, wanted_bit: int
) -> None:
    """Sets the `choices` of these slots of the batch: the scan's first covering node with `wanted_bit`.

    Each round reads one segment for every function that is still looking. One that finds none gets NONE.
    """
    segments = rows.search.segments
    covering = rows.search.covering
    for segment, slot in enumerate(slots):
        function = at(rows.batch, slot)
        put(rows.choices, slot, NONE)
        put(segments[SLOT], segment, slot)
        put(segments[FUNCTION], segment, function)
        put(segments[LOW], segment, 32 * first_word(function, (rows.n + 31) >> 5))
        put(segments[NODES_LEFT], segment, rows.n)
    looking = len(slots)
    while looking:
        for segment in range(looking):
            low = at(segments[LOW], segment)
            shift = segment_shift(rows.search, at(segments[FUNCTION], segment), threshold)
            high = segment_end(rows.search, low, shift)
            put(segments[HIGH], segment, min(high, low + at(segments[NODES_LEFT], segment)))
        for index in range(find_covering(rows.search, trial, threshold, looking, sought, bitmap, wanted_bit)):
            slot = at(segments[SLOT], at(covering[ORIGIN], index))
            put(rows.choices, slot, min(at(rows.choices, slot), at(covering[NODE], index)))
        kept = signed(0)
        for segment in range(looking):
            slot = at(segments[SLOT], segment)
            high = at(segments[HIGH], segment)
            nodes_left = at(segments[NODES_LEFT], segment) - (high - at(segments[LOW], segment))
            put(segments[SLOT], kept, slot)
            put(segments[FUNCTION], kept, at(rows.batch, slot))
            put(segments[LOW], kept, high if high < rows.n else 0)
            put(segments[NODES_LEFT], kept, nodes_left)
            kept += (at(rows.choices, slot) == NONE) & (nodes_left > 0)
        looking = kept


@llvm_inline
def _prefetch_tables(search: Search, function: int) -> None:
    """A batch reads its screens in no order, so those of the next batch are fetched while this one ends."""
    thrower = at(search.first_thrower, function)
    prefetch(search.throwers, thrower)
    prefetch(search.screens, at(search.screen_starts, thrower))
    prefetch(search.screens, at(search.screen_starts, thrower) + WIDTH)


@llvm_inline
def take_nodes(rows: Rows, trial: int, threshold: int, work: Workspace, sought: int) -> tuple[int, int]:
    """`greedy`, or with OWN_DARTS `any_matching`."""
    free_all_nodes(work, rows.n)
    roots = isolated = 0
    for first in range(0, rows.K, len(rows.batch)):
        count = min(len(rows.batch), rows.K - first)
        for slot in range(count):
            put(rows.batch, slot, first + slot)
            put(rows.choices, slot, NONE)
        if first - roots - isolated < rows.n:
            choose_free(rows, trial, threshold, range(count), sought, work)
        unmatched = 0
        for slot in range(count):
            # An earlier function of the batch may have taken this one's choice.
            if at(rows.choices, slot) != NONE and not has(work.free, at(rows.choices, slot)):
                choose_free(rows, trial, threshold, range(slot, slot + 1), sought, work)
            _prefetch_tables(rows.search, min(first + count + slot, rows.K - 1))
            node = at(rows.choices, slot)
            if node == NONE:
                put(rows.batch, unmatched, first + slot)
                unmatched += 1
            else:
                put(work.owner, node, first + slot)
                remove(work.free, node)
        choose_any(rows, trial, threshold, range(unmatched))
        for slot in range(unmatched):
            is_covered = at(rows.choices, slot) != NONE
            put(work.roots, roots if is_covered else rows.K - 1 - isolated, at(rows.batch, slot))
            roots += is_covered
            isolated += not is_covered
    return roots, isolated
