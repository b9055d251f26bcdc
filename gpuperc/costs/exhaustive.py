"""The exact coded optimum of a tiny case, by trying every space that broadcasts can span.

A combination of messages is a bit mask. What nodes can decode depends only on the span of the broadcasts.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..cpu.jit import entry, routine
from .matching import evict, forget, match_waiting, restart
from .state import Flags, State, Words, unpacked

# GF(2)^8 has 417,199 subspaces, and GF(2)^9 twenty times as many.
MAX_MESSAGES = 8
MAX_NODES = 64


def is_tiny(m: int, n: int) -> bool:
    return m <= MAX_MESSAGES and n <= MAX_NODES


def shorter_code(s: State, length: int) -> list[list[int]] | None:
    """The messages in each broadcast of a shortest scheme, if that is shorter than `length`.

    Its assignment is left in `s.node_of`. At least one broadcast must be needed.
    """
    m, n = len(s.known), len(s.parent)
    holdings = (1 << np.arange(m)) @ unpacked(s.held[:-1], n)
    sendable = (np.arange(1 << m)[:, None] & ~holdings == 0).any(axis=1)
    for rank in range(1, length):
        basis = np.zeros(rank, np.int64)
        if _search(s, np.zeros(m, np.bool_), holdings, sendable, basis, np.zeros(1 << rank, np.int64)):
            return [[j for j in range(m) if mask >> j & 1] for mask in basis.tolist()]
    return None


@entry
def _search(s: State, nothing: Flags, holdings: Words, sendable: Flags, basis: Words, span: Words) -> bool:
    """Backtrack over increasing bases, each vector the least sendable one of its coset: one for each span."""
    restart(s, nothing)
    depth = 0
    while depth >= 0:
        basis[depth] += 1
        vector, known = basis[depth], 1 << depth
        if vector == len(sendable):
            depth -= 1
            continue
        is_least, index = sendable[vector], 0
        while is_least and index < known:
            span[known + index] = other = span[index] ^ vector
            is_least = other >= vector or not sendable[other]
            index += 1
        if not is_least:
            continue
        if depth + 1 < len(basis):
            depth += 1
            basis[depth] = vector
        elif _suffices(s, holdings, span):
            return True
    return False


@routine
def _suffices(s: State, holdings: Words, span: Words) -> bool:
    """A node decodes a message from a vector of the span in which it lacks only that one."""
    for message in range(len(s.known)):
        s.known[message, 0] = s.held[message, 0]
    for node in range(len(holdings)):
        for vector in span:
            lacks = vector & ~holdings[node]
            if lacks and not lacks & (lacks - 1):
                s.known[trailing_zeros(lacks), 0] |= 1 << node
    for message in range(len(s.known)):
        evict(s, message)
    forget(s, np.int64(0))
    return match_waiting(s)
