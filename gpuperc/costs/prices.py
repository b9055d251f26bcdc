"""The Hungarian method on sets of nodes, as far as it is the same with and without capacity.

T′ is an assignment problem: a function's cost on a node is the number of its inputs that the node lacks,
from 0 to d. Each function has an allowance and each node a price, all 0 at first. A function may take a
node if its cost there plus the node's price is within its allowance.

Round 0 is thus a maximum matching, which gives Y. After each round, the allowances of the functions that
the failed searches reached, and the prices of the nodes that they reached, rise by one. A free node
keeps price 0, so round d places every function that is left.
"""

from typing import NamedTuple

import numpy as np

from ..jit import compiled
from .incremental_matching import forget_reached, has_node
from .state import Counts, Flags, Indices, Placements, State, Words


class Assignments(NamedTuple):
    """For each trial. Where nothing can be sent, `cost` is -1 and `nodes` is a maximum matching."""

    uncovered: Counts
    cost: Counts
    nodes: Indices
    """The node of each function, or -1."""
    missing: Flags
    """The messages that some function's node lacks."""


class Prices(NamedTuple):
    allowance: Indices
    """For each function."""
    priced_within: Words
    """Row t is the nodes whose price is at most t, so a node's price is the number of rows that lack it."""


def new_assignments(state: State, placements: Placements) -> Assignments:
    trials, m, _ = placements.shape
    return Assignments(
        uncovered=np.full(trials, -1),
        cost=np.full(trials, -1),
        nodes=np.empty((trials, len(state.node_of)), np.int32),
        missing=np.zeros((trials, m), np.bool_),
    )


def new_prices(state: State) -> Prices:
    K, inputs = state.functions.shape
    return Prices(np.empty(K, np.int32), np.empty((inputs, len(state.free)), np.int64))


@compiled
def list_affordable(state: State, prices: Prices, k: int, rounds: int) -> None:
    """Put the nodes that function k may take, after `rounds` rises of the prices, in `rows[0]`.

    A node is charged one for each of these sets that lacks it: the holders of each input, and each row of
    `priced_within`. As the sets are taken in turn, `rows[c]` is the nodes with at least c still to spend.
    """
    inputs = state.functions.shape[1]
    allowance = prices.allowance[k]
    words = len(state.free)
    for left in range(allowance + 1):
        for word in range(words):
            state.rows[left, word] = state.held[-1, word]
    for index in range(inputs + rounds):
        if index < inputs:
            sets = state.held
            row = np.int64(state.functions[k, index])
        else:
            sets = prices.priced_within
            row = index - inputs
        if row < 0:
            continue
        for left in range(allowance):
            for word in range(words):
                uncharged = state.rows[left, word] & sets[row, word]
                state.rows[left, word] = uncharged | state.rows[left + 1, word]
        for word in range(words):
            state.rows[allowance, word] &= sets[row, word]


@compiled
def raise_prices(state: State, prices: Prices, rounds: int) -> None:
    """Raise the price of each reached node by one, and forget that it was reached."""
    within = prices.priced_within
    for word in range(len(state.free)):
        within[rounds, word] = state.held[-1, word]
        for price in range(rounds, -1, -1):
            was_cheaper = within[price - 1, word] if price else 0
            within[price, word] &= state.unseen[word] | was_cheaper
    forget_reached(state, np.int64(0))


@compiled
def mark_missing(state: State, missing: Flags) -> int:
    """Mark the inputs that the functions' nodes lack, and count them once for each function."""
    cost = 0
    for k in range(len(state.node_of)):
        for slot in range(state.functions.shape[1]):
            message = np.int64(state.functions[k, slot])
            if message >= 0 and not has_node(state.held, message, state.node_of[k]):
                missing[message] = True
                cost += 1
    return cost


@compiled
def is_outage(state: State) -> bool:
    """Whether some message is on no node."""
    for message in range(len(state.known)):
        holders = 0
        for word in range(len(state.free)):
            holders |= state.held[message, word]
        if not holders:
            return True
    return False
