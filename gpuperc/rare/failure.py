"""The chain for P(Y > 0) far above the threshold: p rises from 0, and the placement keeps failing.

Each sweep redraws every node at a slightly higher p. A message that would bring Y to 0 is **blocked**: the
node goes without it, and the weight is multiplied by (1 − new p) / (1 − old p). After any sweep, the mean of
the weight is P(Y > 0) at that sweep's p.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..jit import compiled_entry, llvm_inline
from .coverage import Indices, Needs, covers
from .draws import Key, Words, draw_blocks
from .matching import Matching, clear, put_in, set_functions, take_out

Flags = NDArray[np.uint8]


class Cells(NamedTuple):
    """The placement, how a node of it is drawn, and room to draw it in."""

    key: Key
    thresholds: NDArray[np.int64]
    """In sweep s, counted from 1, a node is offered a message whose word is below entry s."""
    placement: Flags
    words: Words
    offered: Flags
    needed_by_spare: Flags
    covered: Indices


@compiled_entry
def failure_trial(matching: Matching, needs: Needs, cells: Cells, trial: int) -> float:
    """Returns the last weight, or −1 if a node ran out of room."""
    n, m = cells.placement.shape
    K = len(matching.first_edge)
    clear(matching)
    cells.placement[:] = 0
    uncovered = K
    weight = 1.0
    step = 0
    for sweep in range(1, len(cells.thresholds)):
        threshold = cells.thresholds[sweep]
        factor = (2**32 - threshold) / (2**32 - cells.thresholds[sweep - 1])
        for node in range(n):
            draw_blocks(cells.key, trial, step, 0, (m + 3) // 4, cells.words)
            step += 1
            for message in range(m):
                cells.offered[message] = cells.words[message] < threshold
            holds = cells.placement[node]
            uncovered += take_out(matching, node)
            if uncovered == 1:
                for _ in range(_block_messages(matching, needs, cells, holds)):
                    weight *= factor
            for message in range(m):
                holds[message] = cells.offered[message]
            count = 0
            for function in range(K):
                cells.covered[count] = function
                count += covers(needs, holds, function)
            if not set_functions(matching, node, cells.covered, count):
                return -1.0
            uncovered -= put_in(matching, node)
    return weight


@llvm_inline
def _block_messages(matching: Matching, needs: Needs, cells: Cells, holds: Flags) -> int:
    """Withdraws the offers with which the node would cover a spare function, and counts the blocked messages.

    It is a Gibbs pass: each message in turn is judged with the node's others as they then stand.
    """
    for function in range(len(matching.spare)):
        if matching.spare[function]:
            for column in range(needs.inputs.shape[1]):
                cells.needed_by_spare[needs.inputs[function, column]] = 1
    blocked = 0
    for message in range(len(holds)):
        if cells.needed_by_spare[message]:
            cells.needed_by_spare[message] = 0
            holds[message] = 1
            completes_a_spare = 0
            for index in range(needs.first_user[message], needs.first_user[message + 1]):
                function = needs.users[index]
                completes_a_spare |= matching.spare[function] & covers(needs, holds, function)
            if completes_a_spare:
                blocked += 1
                cells.offered[message] = 0
            holds[message] = cells.offered[message]
    return blocked
