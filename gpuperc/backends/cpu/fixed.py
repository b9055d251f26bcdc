"""Fixed assignment: function k owns nodes kC to kC + C − 1, and runs on the first that lacks the least."""

from typing import NamedTuple

import numpy as np

from ...jit import inlined, routine
from ...model.limits import MAX_INPUTS
from ...model.point import Point
from .laws.bernoulli import holders
from .rows.placement import PlacementRows
from .simd import LANES, load, store, unless_zero
from .workspace import Words, fill, signed


class OwnNodes(NamedTuple):
    """Each function's nodes, cut into pieces that lie within a word. A lane takes a piece."""

    functions: Words
    """The function of each piece, and then K."""
    words: Words
    nodes: Words
    messages: Words
    """Slot after slot, the message of each piece."""
    needed: Words
    """Likewise `nodes`, or 0 where the slot only pads a shorter function."""
    best: Words
    """Scratch for LANES pieces."""
    sent: np.ndarray


def own_nodes(point: Point) -> OwnNodes:
    owned = point.K * point.fixed_nodes
    starts = np.union1d(np.arange(0, owned, point.fixed_nodes), np.arange(0, owned, 32))
    functions = starts // point.fixed_nodes
    nodes = ((1 << np.diff(starts, append=owned)) - 1) << starts % 32
    is_input = np.arange(point.workload.inputs)[:, None] < point.workload.arities[functions]

    def padded(array: np.ndarray, value: int = 0) -> Words:
        widths = [(0, 0)] * (array.ndim - 1) + [(0, LANES)]
        return np.pad(array, widths, constant_values=value).astype(np.uint32).ravel()

    return OwnNodes(
        padded(functions, point.K),
        padded(starts // 32),
        padded(nodes),
        padded(point.workload.functions[functions].T),
        padded(nodes * is_input),
        np.empty((MAX_INPUTS + 1) * LANES, np.uint32),
        np.empty(point.m, np.uint8),
    )


@routine
def fixed_costs(rows: PlacementRows, trial: int, threshold: int, own: OwnNodes) -> tuple[int, int, int]:
    """Functions that none of their nodes covers, intermediate values to send, distinct messages to send."""
    # With a constant in place of the number of inputs, LLVM unrolls the loops over them.
    if rows.inputs == 2:
        return _costs(rows, trial, threshold, own, signed(2))
    return _costs(rows, trial, threshold, own, rows.inputs)


@inlined
def _costs(
    rows: PlacementRows, trial: int, threshold: int, own: OwnNodes, inputs: int
) -> tuple[int, int, int]:
    fill(own.sent, len(own.sent), 0)
    pieces = len(own.words) - LANES
    uncovered = values = messages = 0
    fewest, lacked = MAX_INPUTS + 1, 0
    for first in range(0, pieces, LANES):
        _find_best_nodes(rows, trial, threshold, own, inputs, first)
        for index in range(min(LANES, pieces - first)):
            count, slots = _lacked_by_first_best(own, inputs, index)
            fewest, lacked = min(count, fewest), slots if count < fewest else lacked
            piece = np.uint64(first + index)
            if own.functions[piece] != own.functions[piece + np.uint64(1)]:
                uncovered += fewest > 0
                values += fewest
                for slot in range(inputs):
                    message = own.messages[np.uint64(slot * len(own.words)) + piece]
                    messages += lacked >> slot & 1 & ~own.sent[message]
                    own.sent[message] |= lacked >> slot & 1
                fewest = MAX_INPUTS + 1
    return uncovered, values, messages


@inlined
def _find_best_nodes(
    rows: PlacementRows, trial: int, threshold: int, own: OwnNodes, inputs: int, first: int
) -> None:
    """Leaves in `best`, for LANES pieces, the nodes that lack each slot, then those that lack the least."""
    words, best = load(own.words, first), load(own.nodes, first)
    ones = twos = fours = eights = best & 0
    for slot in range(inputs):
        at = slot * len(own.words) + first
        needed = load(own.needed, at)
        lacking = needed & ~holders(rows.key, trial, load(own.messages, at), words, threshold, needed)
        store(own.best, slot * LANES, lacking)
        # Adds `lacking` to a four-bit counter for each node.
        eights = eights | fours & twos & ones & lacking
        fours, twos, ones = fours ^ twos & ones & lacking, twos ^ ones & lacking, ones ^ lacking
    best = unless_zero(best & ~eights, best)
    best = unless_zero(best & ~fours, best)
    best = unless_zero(best & ~twos, best)
    store(own.best, MAX_INPUTS * LANES, unless_zero(best & ~ones, best))


@inlined
def _lacked_by_first_best(own: OwnNodes, inputs: int, index: int) -> tuple[int, int]:
    best = np.int64(own.best[np.uint64(MAX_INPUTS * LANES + index)])
    count = slots = 0
    for slot in range(inputs):
        lacks = own.best[np.uint64(slot * LANES + index)] & best & -best != 0
        count += lacks
        slots |= lacks << slot
    return count, slots
