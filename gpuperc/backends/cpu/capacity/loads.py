"""Which functions each node computes.

A search stops at the first node with room, so only the functions of full nodes ever move. A node with room
keeps its functions in a linked list; when it fills, they are copied into c slots. So memory is linear in
K + n, whatever c is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import llvm_inline
from ..rows.interface import ISOLATED, TAKEN, Rows, first_free, prepare
from ..workspace import Words, Workspace, fill, free_all_nodes, remove, signed


class Loads(NamedTuple):
    """It goes with a `Workspace`, whose `free` has the nodes with room, and `owner` their latest function."""

    capacity: int
    load: Words
    earlier: Words
    """For each function on a node with room, the one that came to that node before it."""
    first_slot: Words
    """Of each full node."""
    slots: Words
    """The function in each slot."""
    slots_used: Words
    parents: Words
    """For each node in the search's queue, the step from which it was reached."""
    slot_prices: NDArray[np.uint8]
    cheapest_slot: Words
    """Of each full node, in an auction."""


def size_in_bytes(K: int, n: int) -> int:
    return 13 * K + 12 * n


def allocate(K: int, n: int, capacity: int) -> Loads:
    return Loads(
        capacity=capacity,
        load=np.empty(n, np.uint32),
        earlier=np.empty(K, np.uint32),
        first_slot=np.empty(n, np.uint32),
        slots=np.empty(K, np.uint32),
        slots_used=np.empty(1, np.uint32),
        parents=np.empty(K, np.uint32),
        slot_prices=np.empty(K, np.uint8),
        cheapest_slot=np.empty(n, np.uint32),
    )


@llvm_inline
def assign(work: Workspace, loads: Loads, function: int, node: int) -> bool:
    """Puts the function on a node with room, and says whether that filled it."""
    at = np.uint64(node)
    loads.earlier[np.uint64(function)] = work.owner[at]
    work.owner[at] = function
    loads.load[at] += 1
    if loads.load[at] < loads.capacity:
        return False
    remove(work.free, node)
    first = signed(loads.slots_used[0])
    loads.first_slot[at] = first
    loads.slots_used[0] = first + loads.capacity
    for slot in range(first, first + loads.capacity):
        loads.slots[np.uint64(slot)] = function
        function = signed(loads.earlier[np.uint64(function)])
    return True


@llvm_inline
def greedy(rows: Rows, trial: int, threshold: int, work: Workspace, loads: Loads) -> tuple[int, int]:
    """Lets each function in turn take the first node of its scan that has room.

    Sets `work.roots`, and returns how many roots are covered and how many isolated.
    """
    prepare(rows, trial, threshold)
    free_all_nodes(work, rows.n)
    fill(loads.load, rows.n, 0)
    loads.slots_used[0] = 0
    roots = 0
    isolated = 0
    for function in range(rows.K):
        node = first_free(rows, trial, function, threshold, work)
        if node < TAKEN:
            assign(work, loads, function, node)
        elif node == ISOLATED:
            isolated += 1
            work.roots[np.uint64(rows.K - isolated)] = function
        else:
            work.roots[np.uint64(roots)] = function
            roots += 1
    return roots, isolated
