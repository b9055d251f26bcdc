"""The order in which greedy tries a function's nodes: from a word of its own, upwards and round."""

import numpy as np

from ....jit import llvm_inline
from ....model.philox import LOW_WORD
from ....model.stream import SCAN_MULTIPLIER
from ..workspace import Workspace, has, signed
from .interface import ISOLATED, TAKEN, Rows, list_row


@llvm_inline
def first_word(function: int, words: int) -> int:
    return (((function * SCAN_MULTIPLIER) & LOW_WORD) * words) >> 32


@llvm_inline
def first_free_of_row(rows: Rows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    """`first_free` for any source that scans in this order, by listing the whole row."""
    end = list_row(rows, trial, function, threshold, work.cache, signed(0))
    start = 32 * first_word(function, (rows.n + 31) >> 5)
    not_free = 1 << 32
    nearest = not_free
    for index in range(end):
        node = work.cache[np.uint64(index)]
        # Nodes below the start wrap round to large distances.
        distance = (node - start) & LOW_WORD
        nearest = min(nearest, distance + not_free - (has(work.free, node) << 32))
    if nearest < not_free:
        return (start + nearest) & LOW_WORD
    return TAKEN if end else ISOLATED
