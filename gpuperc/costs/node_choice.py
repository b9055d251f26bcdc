"""Which node a function takes where several cost the same. The choice never changes T′.

A node that computes many functions needs each missing message only once, so the choice does change the
point-to-point deliveries. These rules keep them low, without a claim that they are the fewest.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..jit import compiled, llvm_inline
from .state import Counts, State


@compiled
def choose_free_node(state: State, room: Counts, k: int) -> int:
    """A node of `rows[0]` that has room for function k, or -1. Overwrites `rows[1]`.

    It prefers a node that already holds or gets all the inputs. Failing that it prefers one that has the
    least needed input, since a message that many functions need is the likelier to be of use there again.
    """
    any_free = 0
    for word in range(len(state.free)):
        state.rows[1, word] = state.rows[0, word] & state.free[word]
        any_free |= state.rows[1, word]
    if not any_free:
        return -1
    inputs = state.functions.shape[1]
    slots_done = 0
    for _ in range(inputs):
        slot = _least_needed_input(state, k, slots_done)
        if slot < 0:
            break
        slots_done |= 1 << slot
        _prefer_nodes_that_know(state, state.functions[k, slot])
    return _roomiest(state, room)


@llvm_inline
def note_delivery(state: State, k: int, node: int) -> None:
    """Record that `node` will have all inputs of function k."""
    for slot in range(state.functions.shape[1]):
        message = state.functions[k, slot]
        if message >= 0:
            state.known[message, node >> 6] |= 1 << (node & 63)


@llvm_inline
def _least_needed_input(state: State, k: int, slots_done: int) -> int:
    """The slot of function k's input with the fewest users, outside the bit mask `slots_done`, or -1."""
    best = -1
    fewest = len(state.users) + 1
    for slot in range(state.functions.shape[1]):
        message = state.functions[k, slot]
        if message >= 0 and not ((slots_done >> slot) & 1):
            users = state.user_starts[message + 1] - state.user_starts[message]
            if users < fewest:
                best = slot
                fewest = users
    return best


@llvm_inline
def _prefer_nodes_that_know(state: State, message: int) -> None:
    """Narrow `rows[1]` to the nodes that hold or get `message`, if it has any."""
    any_knows = 0
    for word in range(len(state.free)):
        any_knows |= state.rows[1, word] & state.known[message, word]
    if any_knows:
        for word in range(len(state.free)):
            state.rows[1, word] &= state.known[message, word]


@llvm_inline
def _roomiest(state: State, room: Counts) -> int:
    """The node with most room in the first word of `rows[1]` that has any. Looking further gains little."""
    best = np.int64(-1)
    for word in range(len(state.free)):
        nodes = state.rows[1, word]
        while nodes:
            node = 64 * word + trailing_zeros(nodes)
            if best < 0 or room[node] > room[best]:
                best = node
            nodes &= nodes - 1
        if best >= 0:
            break
    return int(best)
