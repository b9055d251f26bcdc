"""A matching of functions to nodes that is mended, not rebuilt, as broadcasts come and go."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..jit import inlined, routine
from .state import REACHED, WAITING, WORK, Flags, Indices, Placements, State, Words


@routine
def load(s: State, placements: Placements, trial: int) -> None:
    halves = placements.shape[2]
    for message in range(len(s.known)):
        for w in range(len(s.free)):
            high = np.int64(placements[trial, message, 2 * w + 1]) if 2 * w + 1 < halves else 0
            s.held[message, w] = np.int64(placements[trial, message, 2 * w]) | high << 32


@routine
def restart(s: State, sent: Flags) -> None:
    """Every node knows its own messages and those `sent`, and no function has a node."""
    K = len(s.node_of)
    for message in range(len(sent)):
        source = len(sent) if sent[message] else message
        for w in range(len(s.free)):
            s.known[message, w] = s.held[source, w]
    for w in range(len(s.free)):
        s.free[w] = s.unseen[w] = s.held[-1, w]
    for k in range(K):
        s.node_of[k] = -1
        s.waiting[k] = K - 1 - k
    s.tally[WAITING] = K
    s.tally[REACHED] = 0


@routine
def match_waiting(s: State) -> bool:
    """Give every waiting function a node, or stop at the first that can have none.

    That function stays on top of the stack. With the functions on the nodes that this call added to
    `reached`, it makes a set that has one node too few: see `stuck_function`.
    """
    while s.tally[WAITING]:
        k = root = s.waiting[s.tally[WAITING] - 1]
        start = head = s.tally[REACHED]
        while True:
            list_covering(s, k)
            if extend_search(s, k, root):
                break
            if head == s.tally[REACHED]:
                return False
            k = s.function_on[s.reached[head]]
            head += 1
        forget(s, start)
        s.tally[WAITING] -= 1
    return True


@routine
def list_covering(s: State, k: int) -> None:
    """Put the nodes that know all inputs of function k in `rows[0]`."""
    first = s.functions[k, 0]
    for w in range(len(s.free)):
        s.rows[0, w] = s.known[first, w]
    for slot in range(1, s.functions.shape[1]):
        message = s.functions[k, slot]
        if message >= 0:
            for w in range(len(s.free)):
                s.rows[0, w] &= s.known[message, w]


@routine
def extend_search(s: State, k: int, root: int) -> bool:
    """One step of a breadth-first search from `root`: function k may use the nodes in `rows[0]`.

    If one is free, shift the functions along the path to it. If none is, add them to `reached`.
    """
    s.tally[WORK] += len(s.free) + 16
    for w in range(len(s.free)):
        hits = s.rows[0, w] & s.free[w]
        if hits:
            s.free[w] ^= hits & -hits
            node = 64 * w + trailing_zeros(hits)
            while True:
                left = s.node_of[k]
                s.node_of[k], s.function_on[node] = node, k
                if k == root:
                    return True
                node, k = left, s.parent[left]
    count = s.tally[REACHED]
    for w in range(len(s.free)):
        fresh = s.rows[0, w] & s.unseen[w]
        s.unseen[w] ^= fresh
        while fresh:
            node = 64 * w + trailing_zeros(fresh)
            s.parent[node], s.reached[count] = k, node
            count += 1
            fresh &= fresh - 1
    s.tally[WORK] += count - s.tally[REACHED]
    s.tally[REACHED] = count
    return False


@inlined
def forget(s: State, keep: int) -> None:
    """Let later searches visit all but the first `keep` reached nodes again."""
    for index in range(keep, s.tally[REACHED]):
        node = s.reached[index]
        s.unseen[node >> 6] |= 1 << (node & 63)
    s.tally[REACHED] = keep


@inlined
def stuck_function(s: State, index: int) -> int:
    """After `match_waiting` fails: the functions numbered 0 to REACHED have one node too few."""
    if index == s.tally[REACHED]:
        return s.waiting[s.tally[WAITING] - 1]
    return s.function_on[s.reached[index]]


@routine
def evict(s: State, message: int) -> None:
    """Take their nodes from the functions that need `message` on a node that no longer knows it."""
    s.tally[WORK] += s.user_starts[message + 1] - s.user_starts[message]
    for index in range(s.user_starts[message], s.user_starts[message + 1]):
        k = s.users[index]
        node = s.node_of[k]
        if node >= 0 and not has(s.known, message, node):
            s.node_of[k] = -1
            s.free[node >> 6] |= 1 << (node & 63)
            s.waiting[s.tally[WAITING]] = k
            s.tally[WAITING] += 1


@inlined
def keep_assignment(s: State, nodes: Indices, trial: int) -> None:
    for k in range(len(s.node_of)):
        nodes[trial, k] = s.node_of[k]


@inlined
def has(sets: Words, row: int, node: int) -> bool:
    return sets[row, node >> 6] >> (node & 63) & 1 != 0
