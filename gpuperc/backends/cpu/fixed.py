"""Fixed assignment: function k owns nodes kC to kC + C − 1, and runs on the first that lacks the least."""

from typing import NamedTuple

import numpy as np

from ...jit import compiled, llvm_inline
from ...model.limits import MAX_INPUTS
from ...model.point import Point
from .laws.bernoulli import holders
from .rows.placement_rows import PlacementRows
from .simd import VECTOR_WIDTH, load, store, unless_zero
from .workspace import Words, fill, signed


class OwnNodes(NamedTuple):
    """Each function's nodes, cut into pieces that lie within a word. Each is an element of a vector."""

    functions: Words
    """The function of each piece, and then K."""
    words: Words
    nodes: Words
    messages: Words
    """Slot after slot, the message of each piece."""
    needed: Words
    """Likewise `nodes`, or 0 where the slot only pads a shorter function."""
    best: Words
    """Scratch for VECTOR_WIDTH pieces."""
    sent: np.ndarray


def own_nodes(point: Point) -> OwnNodes:
    owned = point.K * point.fixed_nodes
    starts = np.union1d(np.arange(0, owned, point.fixed_nodes), np.arange(0, owned, 32))
    functions = starts // point.fixed_nodes
    nodes = ((1 << np.diff(starts, append=owned)) - 1) << (starts % 32)
    is_input = np.arange(point.workload.inputs)[:, None] < point.workload.arities[functions]

    def padded(array: np.ndarray, value: int = 0) -> Words:
        widths = [(0, 0)] * (array.ndim - 1) + [(0, VECTOR_WIDTH)]
        return np.pad(array, widths, constant_values=value).astype(np.uint32).ravel()

    return OwnNodes(
        padded(functions, point.K),
        padded(starts // 32),
        padded(nodes),
        padded(point.workload.functions[functions].T),
        padded(nodes * is_input),
        np.empty((MAX_INPUTS + 1) * VECTOR_WIDTH, np.uint32),
        np.empty(point.m, np.uint8),
    )


def own_nodes_bytes(point: Point) -> int:
    return 4 * (point.K + point.n // 32) * (12 + 8 * point.workload.inputs)


@compiled
def fixed_costs(rows: PlacementRows, trial: int, threshold: int, own: OwnNodes) -> tuple[int, int, int]:
    """Functions that none of their nodes covers, intermediate values to send, distinct messages to send."""
    # With a constant in place of the number of inputs, LLVM unrolls the loops over them.
    if rows.inputs == 2:
        return _costs(rows, trial, threshold, own, signed(2))
    return _costs(rows, trial, threshold, own, rows.inputs)


@llvm_inline
def _costs(
    rows: PlacementRows, trial: int, threshold: int, own: OwnNodes, inputs: int
) -> tuple[int, int, int]:
    fill(own.sent, len(own.sent), 0)
    pieces = len(own.words) - VECTOR_WIDTH
    uncovered = values = messages = 0
    fewest = MAX_INPUTS + 1
    lacked = 0
    for first in range(0, pieces, VECTOR_WIDTH):
        _find_best_nodes(rows, trial, threshold, own, inputs, first)
        for index in range(min(VECTOR_WIDTH, pieces - first)):
            count, slots = _lacked_by_first_best(own, inputs, index)
            lacked = slots if count < fewest else lacked
            fewest = min(count, fewest)
            piece = np.uint64(first + index)
            if own.functions[piece] != own.functions[piece + np.uint64(1)]:
                uncovered += fewest > 0
                values += fewest
                for slot in range(inputs):
                    message = own.messages[np.uint64(slot * len(own.words)) + piece]
                    messages += (lacked >> slot) & 1 & ~own.sent[message]
                    own.sent[message] |= (lacked >> slot) & 1
                fewest = MAX_INPUTS + 1
    return uncovered, values, messages


@llvm_inline
def _find_best_nodes(
    rows: PlacementRows, trial: int, threshold: int, own: OwnNodes, inputs: int, first: int
) -> None:
    """Leaves in `best` the nodes of a vector of pieces that lack each slot, then those that lack least."""
    words = load(own.words, first)
    best = load(own.nodes, first)
    ones = twos = fours = eights = best & 0
    for slot in range(inputs):
        at = slot * len(own.words) + first
        needed = load(own.needed, at)
        lacking = needed & ~holders(rows.key, trial, load(own.messages, at), words, threshold, needed)
        store(own.best, slot * VECTOR_WIDTH, lacking)
        # Adds `lacking` to a four-bit counter for each node.
        eights = eights | (fours & twos & ones & lacking)
        fours = fours ^ (twos & ones & lacking)
        twos = twos ^ (ones & lacking)
        ones = ones ^ lacking
    best = unless_zero(best & ~eights, best)
    best = unless_zero(best & ~fours, best)
    best = unless_zero(best & ~twos, best)
    store(own.best, MAX_INPUTS * VECTOR_WIDTH, unless_zero(best & ~ones, best))


@llvm_inline
def _lacked_by_first_best(own: OwnNodes, inputs: int, index: int) -> tuple[int, int]:
    best = np.int64(own.best[np.uint64(MAX_INPUTS * VECTOR_WIDTH + index)])
    count = slots = 0
    for slot in range(inputs):
        lacks = (own.best[np.uint64(slot * VECTOR_WIDTH + index)] & best & -best) != 0
        count += lacks
        slots |= lacks << slot
    return count, slots
