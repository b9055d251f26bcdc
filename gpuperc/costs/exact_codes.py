"""The exact coded optimum of a tiny case, by trying every space that broadcasts can span.

A combination of messages is a bit mask, a vector over GF(2). What nodes can decode depends only on the
span of the broadcasts.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..jit import compiled, compiled_entry, llvm_inline
from .incremental_matching import evict, forget_reached, keep_assignment, load, match_waiting, restart
from .local_search import Schemes
from .state import Flags, Placements, State, Words

# GF(2)^8 has 417,199 subspaces, and GF(2)^9 twenty times as many.
MAX_MESSAGES = 8
MAX_NODES = 64


class _Vectors(NamedTuple):
    holdings: Words
    """For each node, the messages that it holds."""
    sendable: Flags
    """For each vector, whether some node holds all its messages."""
    span: Words
    """The vectors that the basis so far spans."""


def is_tiny(m: int, n: int) -> bool:
    return m <= MAX_MESSAGES and n <= MAX_NODES


def shorten_exactly(state: State, placements: Placements, schemes: Schemes) -> Words:
    """Lower each scheme's `length` to the least, and where that gains, set its `nodes`.

    Gives those trials' broadcasts, and zeros for the others.
    """
    trials, m, _ = placements.shape
    bases = np.zeros((trials, m), np.int64)
    vectors = _Vectors(
        holdings=np.empty(len(state.parent), np.int64),
        sendable=np.empty(1 << m, np.bool_),
        span=np.zeros(1 << m, np.int64),
    )
    _search(state, vectors, placements, schemes, bases, np.zeros(m, np.bool_))
    return bases


@compiled_entry
def _search(
    state: State, vectors: _Vectors, placements: Placements, schemes: Schemes, bases: Words, none_sent: Flags
) -> None:
    for trial in range(len(placements)):
        if schemes.length[trial] < 2:
            continue
        load(state, placements, trial)
        restart(state, none_sent)
        _list_sendable(state, vectors)
        for rank in range(1, schemes.length[trial]):
            if _find_basis(state, vectors, bases[trial], rank):
                schemes.length[trial] = rank
                keep_assignment(state, schemes.nodes, trial)
                break


@compiled
def _list_sendable(state: State, vectors: _Vectors) -> None:
    for vector in range(len(vectors.sendable)):
        vectors.sendable[vector] = False
    for node in range(len(vectors.holdings)):
        holdings = 0
        for message in range(len(state.known)):
            holdings |= ((state.held[message, 0] >> node) & 1) << message
        vectors.holdings[node] = holdings
        subset = holdings
        while subset:
            vectors.sendable[subset] = True
            subset = (subset - 1) & holdings


@compiled
def _find_basis(state: State, vectors: _Vectors, basis: Words, rank: int) -> bool:
    """Find `rank` broadcasts that allow a full matching, by backtracking.

    So that each span is met once, a basis increases, and each vector is the least sendable one of its coset.
    """
    sendable = vectors.sendable
    span = vectors.span
    depth = 0
    while depth >= 0:
        basis[depth] += 1
        vector = basis[depth]
        if vector == len(sendable):
            basis[depth] = 0
            depth -= 1
            continue
        spanned = 1 << depth
        is_least = sendable[vector]
        index = 0
        while is_least and index < spanned:
            other = span[index] ^ vector
            span[spanned + index] = other
            is_least = other >= vector or not sendable[other]
            index += 1
        if not is_least:
            continue
        if depth + 1 < rank:
            depth += 1
            basis[depth] = vector
        elif _suffices(state, vectors, 2 * spanned):
            return True
    return False


@llvm_inline
def _suffices(state: State, vectors: _Vectors, spanned: int) -> bool:
    """Whether the span allows a full matching. A node decodes from a vector of which it lacks one message."""
    for message in range(len(state.known)):
        state.known[message, 0] = state.held[message, 0]
    for node in range(len(vectors.holdings)):
        for index in range(spanned):
            lacks = vectors.span[index] & ~vectors.holdings[node]
            if lacks and not (lacks & (lacks - 1)):
                state.known[trailing_zeros(lacks), 0] |= 1 << node
    for message in range(len(state.known)):
        evict(state, message)
    forget_reached(state, np.int64(0))
    return match_waiting(state)
