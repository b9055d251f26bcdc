"""The integer program for T, made small by relaxing it.

Only *contested* nodes are limited to one function. A function's options are then few: each contested
node, and each least set of inputs that some other node lacks. The optimum is a lower bound on T, and is T
when its messages allow a real matching. Every variable is 0 or 1 and every coefficient ±1: with continuous
variables HiGHS repairs solutions that are off by its tolerance, and prints a line whenever it does.
"""

from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..jit import entry, routine
from .incremental_matching import has
from .state import Flags, Indices, State, Words

MAX_OPTIONS = 50_000


@dataclass(frozen=True)
class Program:
    """Minimise `cost @ x` subject to `matrix @ x >= least`. The first variables are the `messages`."""

    messages: NDArray[np.int64]
    cost: NDArray[np.float64]
    matrix: csr_array
    least: NDArray[np.float64]


def relaxed_program(s: State, contested: Words) -> Program | None:
    """None if it would have more than MAX_OPTIONS options."""
    (K, inputs), n = s.functions.shape, len(s.parent)
    options = np.empty((min(MAX_OPTIONS, K * (n + 1)), 3), np.int32)
    count = _list_options(s, contested, np.empty(1 << inputs, np.bool_), options)
    if count > len(options):
        return None
    function, lacks, node = options[:count].T.astype(np.int64)
    option, slot = np.nonzero(lacks[:, None] >> np.arange(inputs) & 1)
    messages, message_column = np.unique(s.functions[function[option], slot], return_inverse=True)

    # An option that needs one message and no contested node is taken exactly when that message is sent.
    is_plain = (node < 0) & (np.bitwise_count(lacks) == 1)
    column = len(messages) + np.cumsum(~is_plain) - 1
    plain, linked = is_plain[option], ~is_plain[option]
    column[option[plain]] = message_column[plain]

    # A function takes an option, a node serves at most one, and an option's missing inputs are sent.
    link_key = K + n + function[option[linked]] * inputs + slot[linked]
    links, first = np.unique(link_key, return_index=True)
    keys = np.concatenate([function, K + node[node >= 0], link_key, links])
    columns = np.concatenate(
        [column, column[node >= 0], column[option[linked]], message_column[linked][first]]
    )
    values = np.full(len(keys), -1.0)
    values[:count] = values[len(keys) - len(links) :] = 1
    row_keys, rows = np.unique(keys, return_inverse=True)
    cost = np.zeros(len(messages) + np.count_nonzero(~is_plain))
    cost[: len(messages)] = 1
    least = np.where(row_keys < K, 1.0, np.where(row_keys < K + n, -1.0, 0.0))
    return Program(messages, cost, csr_array((values, (rows, columns)), (len(least), len(cost))), least)


@entry
def _list_options(s: State, contested: Words, enough: Flags, options: Indices) -> int:
    """Rows of (function, the inputs it would lack as a mask, contested node or -1). Stops when too many."""
    count = 0
    for k in range(len(s.node_of)):
        if _spare_nodes_need(s, k, contested, enough):
            continue
        for lacks in range(len(enough)):
            is_least, rest = enough[lacks], lacks
            while rest and is_least:
                is_least = not enough[lacks ^ (rest & -rest)]
                rest &= rest - 1
            if is_least:
                if count == len(options):
                    return count + 1
                options[count, 0], options[count, 1], options[count, 2] = k, lacks, -1
                count += 1
        for w in range(len(contested)):
            nodes = s.rows[0, w] & contested[w]
            while nodes:
                node = 64 * w + trailing_zeros(nodes)
                nodes &= nodes - 1
                lacks = _lacks(s, k, node)
                if not enough[lacks]:
                    if count == len(options):
                        return count + 1
                    options[count, 0], options[count, 1], options[count, 2] = k, lacks, node
                    count += 1
    return count


@routine
def _spare_nodes_need(s: State, k: int, contested: Words, enough: Flags) -> bool:
    """Mark the sets of k's inputs whose sending lets an uncontested node compute it; True if none need be.

    Leaves the nodes that hold any input of k in `rows[0]`.
    """
    everything = 0
    for w in range(len(contested)):
        s.rows[0, w] = 0
    for slot in range(s.functions.shape[1]):
        if s.functions[k, slot] >= 0:
            everything |= 1 << slot
            for w in range(len(contested)):
                s.rows[0, w] |= s.held[s.functions[k, slot], w]
    # With all its inputs sent a function runs anywhere, and K ≤ n leaves a node for it.
    for lacks in range(len(enough)):
        enough[lacks] = lacks == everything
    for w in range(len(contested)):
        nodes = s.rows[0, w] & ~contested[w]
        while nodes:
            enough[_lacks(s, k, 64 * w + trailing_zeros(nodes))] = True
            nodes &= nodes - 1
        if enough[0]:
            return True
    for lacks in range(len(enough)):
        for slot in range(s.functions.shape[1]):
            enough[lacks | 1 << slot] |= enough[lacks]
    return False


@routine
def _lacks(s: State, k: int, node: int) -> int:
    lacks = 0
    for slot in range(s.functions.shape[1]):
        if s.functions[k, slot] >= 0 and not has(s.held, s.functions[k, slot], np.int32(node)):
            lacks |= 1 << slot
    return lacks
