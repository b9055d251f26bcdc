"""A matching of functions to nodes that is repaired, not rebuilt, as broadcasts are added and removed."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..jit import compiled, llvm_inline
from .state import REACHED_COUNT, WAITING_COUNT, WORK_DONE, Flags, Indices, Placements, State, Words

STEP_WORK = 16
"""The fixed cost of one step of a search, in words read."""


@compiled
def load(state: State, placements: Placements, trial: int) -> None:
    """Copy one trial's placement into `state.held`, two 32-bit words to each 64-bit one."""
    halves = placements.shape[2]
    for message in range(len(state.known)):
        for word in range(len(state.free)):
            low = np.int64(placements[trial, message, 2 * word])
            high = np.int64(placements[trial, message, 2 * word + 1]) if 2 * word + 1 < halves else 0
            state.held[message, word] = low | (high << 32)


@compiled
def restart(state: State, sent: Flags) -> None:
    """Every node knows its own messages and those `sent`, and no function has a node."""
    K = len(state.node_of)
    every_node = len(sent)
    for message in range(len(sent)):
        source = every_node if sent[message] else message
        for word in range(len(state.free)):
            state.known[message, word] = state.held[source, word]
    for word in range(len(state.free)):
        state.free[word] = state.held[-1, word]
        state.unseen[word] = state.held[-1, word]
    for k in range(K):
        state.node_of[k] = -1
        state.waiting[k] = K - 1 - k
    state.counters[WAITING_COUNT] = K
    state.counters[REACHED_COUNT] = 0


@compiled
def match_waiting(state: State) -> bool:
    """Give every waiting function a node, or stop at the first that can have none.

    That function stays on top of the stack. Together with the functions on the reached nodes it makes a
    Hall violator, a set of functions with too few nodes between them: see `violator_member`.
    """
    while state.counters[WAITING_COUNT]:
        root = state.waiting[state.counters[WAITING_COUNT] - 1]
        start = state.counters[REACHED_COUNT]
        head = start
        k = root
        while True:
            list_covering(state, k)
            if extend_search(state, k, root):
                break
            if head == state.counters[REACHED_COUNT]:
                return False
            k = state.function_on[state.reached[head]]
            head += 1
        forget_reached(state, start)
        state.counters[WAITING_COUNT] -= 1
    return True


@compiled
def list_covering(state: State, k: int) -> None:
    """Put the nodes that know all inputs of function k in `rows[0]`."""
    first = state.functions[k, 0]
    for word in range(len(state.free)):
        state.rows[0, word] = state.known[first, word]
    for slot in range(1, state.functions.shape[1]):
        message = state.functions[k, slot]
        if message >= 0:
            for word in range(len(state.free)):
                state.rows[0, word] &= state.known[message, word]


@compiled
def extend_search(state: State, k: int, root: int) -> bool:
    """One step of a breadth-first search from `root`: function k may use the nodes in `rows[0]`.

    If one is free, shift the functions along the path to it. If none is, add them to `reached`.
    """
    state.counters[WORK_DONE] += len(state.free) + STEP_WORK
    for word in range(len(state.free)):
        hits = state.rows[0, word] & state.free[word]
        if hits:
            state.free[word] ^= hits & -hits
            node = 64 * word + trailing_zeros(hits)
            while True:
                vacated = state.node_of[k]
                state.node_of[k] = node
                state.function_on[node] = k
                if k == root:
                    return True
                node = vacated
                k = state.parent[vacated]
    before = state.counters[REACHED_COUNT]
    reach_unseen(state, k)
    state.counters[WORK_DONE] += state.counters[REACHED_COUNT] - before
    return False


@llvm_inline
def reach_unseen(state: State, k: int) -> None:
    """Add the unseen nodes of `rows[0]` to `reached`, with function k as their parent."""
    count = state.counters[REACHED_COUNT]
    for word in range(len(state.free)):
        fresh = state.rows[0, word] & state.unseen[word]
        state.unseen[word] ^= fresh
        while fresh:
            node = 64 * word + trailing_zeros(fresh)
            state.parent[node] = k
            state.reached[count] = node
            count += 1
            fresh &= fresh - 1
    state.counters[REACHED_COUNT] = count


@llvm_inline
def forget_reached(state: State, keep: int) -> None:
    """Let later searches visit all but the first `keep` reached nodes again."""
    for index in range(keep, state.counters[REACHED_COUNT]):
        node = state.reached[index]
        state.unseen[node >> 6] |= 1 << (node & 63)
    state.counters[REACHED_COUNT] = keep


@llvm_inline
def violator_member(state: State, index: int) -> int:
    """A function of the Hall violator that `match_waiting` found. It has one more than the reached nodes."""
    if index == state.counters[REACHED_COUNT]:
        return state.waiting[state.counters[WAITING_COUNT] - 1]
    return state.function_on[state.reached[index]]


@compiled
def evict(state: State, message: int) -> None:
    """Unassign the functions that need `message` and are on a node that no longer knows it."""
    first = state.user_starts[message]
    stop = state.user_starts[message + 1]
    state.counters[WORK_DONE] += stop - first
    for index in range(first, stop):
        k = state.users[index]
        node = state.node_of[k]
        if node >= 0 and not has_node(state.known, message, node):
            state.node_of[k] = -1
            state.free[node >> 6] |= 1 << (node & 63)
            state.waiting[state.counters[WAITING_COUNT]] = k
            state.counters[WAITING_COUNT] += 1


@llvm_inline
def keep_assignment(state: State, nodes: Indices, trial: int) -> None:
    for k in range(len(state.node_of)):
        nodes[trial, k] = state.node_of[k]


@llvm_inline
def has_node(sets: Words, row: int, node: int) -> bool:
    return ((sets[row, node >> 6] >> (node & 63)) & 1) != 0
