"""The exact coded optimum of a tiny case, by trying every space that broadcasts can span.

A combination of messages is a bit mask. What nodes can decode depends only on the span of the broadcasts.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..jit import entry, inlined, routine
from .incremental_matching import evict, forget, keep_assignment, load, match_waiting, restart
from .state import Counts, Flags, Indices, Placements, State, Words

# GF(2)^8 has 417,199 subspaces, and GF(2)^9 twenty times as many.
MAX_MESSAGES = 8
MAX_NODES = 64


def is_tiny(m: int, n: int) -> bool:
    return m <= MAX_MESSAGES and n <= MAX_NODES


def shorten_exactly(s: State, placements: Placements, length: Counts, nodes: Indices) -> Words:
    """Lower each trial's `length` to the least, and where that gains, set its `nodes`.

    Gives those trials' broadcasts, and zeros for the others.
    """
    trials, m, _ = placements.shape
    bases = np.zeros((trials, m), np.int64)
    scratch = np.empty(len(s.parent), np.int64), np.empty(1 << m, np.bool_), np.zeros(1 << m, np.int64)
    _search(s, placements, length, nodes, bases, np.zeros(m, np.bool_), *scratch)
    return bases


@entry
def _search(
    s: State,
    placements: Placements,
    length: Counts,
    nodes: Indices,
    bases: Words,
    nothing: Flags,
    holdings: Words,
    sendable: Flags,
    span: Words,
) -> None:
    for trial in range(len(placements)):
        if length[trial] < 2:
            continue
        load(s, placements, trial)
        restart(s, nothing)
        _list_sendable(s, holdings, sendable)
        for rank in range(1, length[trial]):
            if _find_basis(s, holdings, sendable, bases[trial], rank, span):
                length[trial] = rank
                keep_assignment(s, nodes, trial)
                break


@routine
def _list_sendable(s: State, holdings: Words, sendable: Flags) -> None:
    for vector in range(len(sendable)):
        sendable[vector] = False
    for node in range(len(holdings)):
        holdings[node] = 0
        for message in range(len(s.known)):
            holdings[node] |= (s.held[message, 0] >> node & 1) << message
        vector = holdings[node]
        while vector:
            sendable[vector] = True
            vector = (vector - 1) & holdings[node]


@routine
def _find_basis(s: State, holdings: Words, sendable: Flags, basis: Words, rank: int, span: Words) -> bool:
    """Backtrack over increasing bases, each vector the least sendable one of its coset: one for each span."""
    depth = 0
    while depth >= 0:
        basis[depth] += 1
        vector, known = basis[depth], 1 << depth
        if vector == len(sendable):
            basis[depth] = 0
            depth -= 1
            continue
        is_least, index = sendable[vector], 0
        while is_least and index < known:
            span[known + index] = other = span[index] ^ vector
            is_least = other >= vector or not sendable[other]
            index += 1
        if not is_least:
            continue
        if depth + 1 < rank:
            depth += 1
            basis[depth] = vector
        elif _suffices(s, holdings, span, 2 * known):
            return True
    return False


@inlined
def _suffices(s: State, holdings: Words, span: Words, size: int) -> bool:
    """A node decodes a message from a vector of the span in which it lacks only that one."""
    for message in range(len(s.known)):
        s.known[message, 0] = s.held[message, 0]
    for node in range(len(holdings)):
        for index in range(size):
            lacks = span[index] & ~holdings[node]
            if lacks and not lacks & (lacks - 1):
                s.known[trailing_zeros(lacks), 0] |= 1 << node
    for message in range(len(s.known)):
        evict(s, message)
    forget(s, np.int64(0))
    return match_waiting(s)
