"""Failed nodes are taken out of a placement before it is solved, so no solver has to know of them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CELLS_AT_ONCE = 2**20


def without_nodes(bits: NDArray[np.uint32], n: int, failed: ArrayLike) -> NDArray[np.uint32]:
    """A placement on n nodes without the `failed` ones. The others keep their order, and close the gaps.

    A placement has a row for each message, in which node i is bit i % 32 of word i // 32.
    """
    survives = np.ones(n, np.bool_)
    survives[np.asarray(failed, np.int64)] = False
    if survives.all():
        return bits
    survivors = np.flatnonzero(survives)
    kept = np.zeros((len(bits), -(-len(survivors) // 32)), np.uint32)
    step = max(1, _CELLS_AT_ONCE // n)
    for start in range(0, len(bits), step):
        held = np.unpackbits(bits[start : start + step].view(np.uint8), axis=1, bitorder="little")
        packed = np.packbits(held.take(survivors, axis=1), axis=1, bitorder="little")
        kept.view(np.uint8)[start : start + step, : packed.shape[1]] = packed
    return kept
