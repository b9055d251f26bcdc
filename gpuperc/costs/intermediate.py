"""T′, the fewest intermediate values to send: an assignment problem whose costs are 0 to d.

This is the Hungarian method on sets of nodes. A function may take a node whose missing inputs plus price
are within its allowance. Round 0 is a maximum matching, which gives Y. After each round the stuck
functions' allowances and their nodes' prices rise by one, so there are at most d + 1 rounds.
"""

import numpy as np

from ..cpu.jit import entry, routine
from .matching import extend_search, forget, has, restart
from .state import REACHED, Flags, Indices, State, Words


def assign_cheapest(s: State, may_send: bool) -> tuple[int, int, Flags]:
    """Y, T′ and the messages that are missing under the assignment, which is left in `s.node_of`.

    In an outage, or unless `may_send`, T′ is -1 and the assignment is a maximum matching.
    """
    K, inputs = s.functions.shape
    missing = np.zeros(len(s.known), np.bool_)
    cheap = np.empty((inputs, len(s.free)), np.int64)
    uncovered, cost = _assign(s, missing, np.zeros(K, np.int32), cheap, may_send)
    return uncovered, cost, missing


@entry
def _assign(s: State, missing: Flags, allowance: Indices, cheap: Words, may_send: bool) -> tuple[int, int]:
    """Row t of `cheap` is the nodes whose price is at most t, so a node's price is the rows that lack it."""
    restart(s, missing)
    waiting = len(s.node_of)
    uncovered, rounds = -1, np.int64(0)
    while waiting:
        stuck = np.int64(0)
        for index in range(waiting):
            root = s.waiting[index]
            if not _place(s, root, allowance, cheap, rounds):
                s.waiting[stuck] = root
                stuck += 1
        waiting = stuck
        if rounds == 0:
            uncovered = stuck
            if not may_send or (stuck and _outage(s)):
                return uncovered, -1
        if stuck:
            _raise_prices(s, stuck, allowance, cheap, rounds)
            rounds += 1
    cost = 0
    for k in range(len(s.node_of)):
        for message in s.functions[k]:
            if message >= 0 and not has(s.held, np.int64(message), s.node_of[k]):
                missing[message] = True
                cost += 1
    return uncovered, cost


@routine
def _place(s: State, root: int, allowance: Indices, cheap: Words, rounds: int) -> bool:
    """Search from `root`. The nodes of a failed search stay reached: no path of this round leaves them."""
    k = root
    start = head = s.tally[REACHED]
    while True:
        _list_affordable(s, k, allowance[k], cheap, rounds)
        if extend_search(s, k, root):
            forget(s, start)
            return True
        if head == s.tally[REACHED]:
            return False
        k = s.function_on[s.reached[head]]
        head += 1


@routine
def _list_affordable(s: State, k: int, allowance: int, cheap: Words, rounds: int) -> None:
    """Row c becomes the nodes that are absent from at most `allowance` − c of k's inputs' and price rows."""
    inputs = s.functions.shape[1]
    for c in range(allowance + 1):
        for w in range(len(s.free)):
            s.rows[c, w] = s.held[-1, w]
    for index in range(inputs + rounds):
        sets, row = (s.held, np.int64(s.functions[k, index])) if index < inputs else (cheap, index - inputs)
        if row < 0:
            continue
        for c in range(allowance):
            for w in range(len(s.free)):
                s.rows[c, w] = s.rows[c, w] & sets[row, w] | s.rows[c + 1, w]
        for w in range(len(s.free)):
            s.rows[allowance, w] &= sets[row, w]


@routine
def _raise_prices(s: State, stuck: int, allowance: Indices, cheap: Words, rounds: int) -> None:
    for index in range(stuck):
        allowance[s.waiting[index]] += 1
    for index in range(s.tally[REACHED]):
        allowance[s.function_on[s.reached[index]]] += 1
    for w in range(len(s.free)):
        cheap[rounds, w] = s.held[-1, w]
        for price in range(rounds, -1, -1):
            cheap[price, w] &= s.unseen[w] | (cheap[price - 1, w] if price else 0)
    forget(s, np.int64(0))


@routine
def _outage(s: State) -> bool:
    for message in range(len(s.known)):
        holders = 0
        for w in range(len(s.free)):
            holders |= s.held[message, w]
        if not holders:
            return True
    return False
