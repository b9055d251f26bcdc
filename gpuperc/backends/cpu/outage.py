"""Messages that no node holds. Only those of isolated functions can be."""

import numpy as np
from numpy.typing import NDArray

from ...jit import routine
from .laws.bernoulli import holders
from .rows.placement import PlacementRows
from .simd import LANES, load, occupied
from .workspace import Workspace, signed


@routine
def count_missing(
    rows: PlacementRows,
    trial: int,
    threshold: int,
    work: Workspace,
    isolated: int,
    first_uses: NDArray[np.uint8],
) -> int:
    """Each message is counted by the first function that needs it, which is isolated if it is missing."""
    missing = 0
    for index in range(rows.K - isolated, rows.K):
        function = work.roots[index]
        for slot in range(rows.inputs):
            if first_uses[function] >> slot & 1:
                message = signed(rows.functions[function * rows.inputs + slot])
                for word in range(0, rows.words, LANES):
                    words, valid = load(rows.word_numbers, word), load(rows.valid, word)
                    if occupied(holders(rows.key, trial, message, words, threshold, valid)):
                        break
                else:
                    missing += 1
    return missing
