"""The integer program for T, made small by relaxing it.

Only *oversubscribed* nodes, those that too many functions want, are limited to one function. A function
then has few options: each oversubscribed node, and each minimal set of inputs that some other node lacks.
The optimum is a lower bound on T, and is T when its messages allow a real matching.

Every variable is 0 or 1 and every coefficient ±1. With continuous variables HiGHS repairs solutions that
are off by its tolerance, and prints a line whenever it does.
"""

from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..jit import compiled, compiled_entry, llvm_inline
from .incremental_matching import has_node
from .state import Flags, Indices, State, Words

MAX_OPTIONS = 50_000
ANY_NODE = -1
"""In an option, stands for whichever nodes are not oversubscribed."""


@dataclass(frozen=True)
class Program:
    """Minimise `cost @ x` subject to `matrix @ x >= least`. The first variables are the `messages`."""

    messages: NDArray[np.int64]
    cost: NDArray[np.float64]
    matrix: csr_array
    least: NDArray[np.float64]


def relaxed_program(state: State, oversubscribed: Words) -> Program | None:
    """None if it would have more than MAX_OPTIONS options."""
    K, inputs = state.functions.shape
    n = len(state.parent)
    options = np.empty((min(MAX_OPTIONS, K * (n + 1)), 3), np.int32)
    count = _list_options(state, oversubscribed, np.empty(1 << inputs, np.bool_), options)
    if count > len(options):
        return None
    function, lacks, node = options[:count].T.astype(np.int64)
    option, slot = np.nonzero((lacks[:, None] >> np.arange(inputs)) & 1)
    messages, message_column = np.unique(state.functions[function[option], slot], return_inverse=True)

    # An option that needs one message and no oversubscribed node is taken exactly when that message is sent.
    is_plain = (node == ANY_NODE) & (np.bitwise_count(lacks) == 1)
    column = len(messages) + np.cumsum(~is_plain) - 1
    plain = is_plain[option]
    linked = ~plain
    column[option[plain]] = message_column[plain]

    # Each row has a key. Keys below K say that a function takes an option, the next n that a node serves
    # at most one, and the rest link an option to each input that it lacks, which must then be sent.
    on_node = node != ANY_NODE
    link_key = K + n + function[option[linked]] * inputs + slot[linked]
    links, first = np.unique(link_key, return_index=True)
    keys = np.concatenate([function, K + node[on_node], link_key, links])
    columns = np.concatenate([column, column[on_node], column[option[linked]], message_column[linked][first]])
    values = np.full(len(keys), -1.0)
    values[:count] = 1
    values[len(keys) - len(links) :] = 1
    row_keys, rows = np.unique(keys, return_inverse=True)
    cost = np.zeros(len(messages) + np.count_nonzero(~is_plain))
    cost[: len(messages)] = 1
    least = np.where(row_keys < K, 1.0, np.where(row_keys < K + n, -1.0, 0.0))
    return Program(messages, cost, csr_array((values, (rows, columns)), (len(least), len(cost))), least)


@compiled_entry
def _list_options(state: State, oversubscribed: Words, enough: Flags, options: Indices) -> int:
    """Fill `options` with rows of a function, the inputs that it would lack as a mask, and a node.

    Gives their count, which exceeds the length of `options` if they do not fit.
    """
    count = 0
    for k in range(len(state.node_of)):
        if _mark_enough_inputs(state, k, oversubscribed, enough):
            continue
        for lacks in range(len(enough)):
            is_minimal = enough[lacks]
            rest = lacks
            while rest and is_minimal:
                is_minimal = not enough[lacks ^ (rest & -rest)]
                rest &= rest - 1
            if is_minimal:
                if count == len(options):
                    return count + 1
                _set_option(options[count], k, lacks, np.int64(ANY_NODE))
                count += 1
        for word in range(len(oversubscribed)):
            nodes = state.rows[0, word] & oversubscribed[word]
            while nodes:
                node = 64 * word + trailing_zeros(nodes)
                nodes &= nodes - 1
                lacks = _lacks(state, k, node)
                if not enough[lacks]:
                    if count == len(options):
                        return count + 1
                    _set_option(options[count], k, lacks, node)
                    count += 1
    return count


@llvm_inline
def _set_option(option: Indices, k: int, lacks: int, node: int) -> None:
    option[0] = k
    option[1] = lacks
    option[2] = node


@compiled
def _mark_enough_inputs(state: State, k: int, oversubscribed: Words, enough: Flags) -> bool:
    """Mark the sets of k's inputs that, if sent, let a node that is not oversubscribed compute it.

    Says whether the empty set is one. Leaves the nodes that hold any input of k in `rows[0]`.
    """
    everything = 0
    for word in range(len(oversubscribed)):
        state.rows[0, word] = 0
    for slot in range(state.functions.shape[1]):
        if state.functions[k, slot] >= 0:
            everything |= 1 << slot
            for word in range(len(oversubscribed)):
                state.rows[0, word] |= state.held[state.functions[k, slot], word]
    # With all its inputs sent a function runs anywhere, and K ≤ n leaves a node for it.
    for lacks in range(len(enough)):
        enough[lacks] = lacks == everything
    for word in range(len(oversubscribed)):
        nodes = state.rows[0, word] & ~oversubscribed[word]
        while nodes:
            enough[_lacks(state, k, 64 * word + trailing_zeros(nodes))] = True
            nodes &= nodes - 1
        if enough[0]:
            return True
    for lacks in range(len(enough)):
        for slot in range(state.functions.shape[1]):
            enough[lacks | (1 << slot)] |= enough[lacks]
    return False


@compiled
def _lacks(state: State, k: int, node: int) -> int:
    """The inputs of function k that `node` lacks, as a mask."""
    lacks = 0
    for slot in range(state.functions.shape[1]):
        if state.functions[k, slot] >= 0 and not has_node(
            state.held, state.functions[k, slot], np.int32(node)
        ):
            lacks |= 1 << slot
    return lacks
