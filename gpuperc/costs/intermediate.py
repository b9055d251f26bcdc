"""T′, the fewest intermediate values to send: an assignment problem whose costs are 0 to d.

This is the Hungarian method on sets of nodes. A function may take a node whose missing inputs plus price
are within its allowance. Round 0 is a maximum matching, which gives Y. After each round the stuck
functions' allowances and their nodes' prices rise by one, so there are at most d + 1 rounds.
"""

from dataclasses import dataclass

import numpy as np

from ..jit import entry, routine
from .incremental_matching import extend_search, forget, has, keep_assignment, load, restart
from .state import REACHED, Counts, Flags, Indices, Placements, State, Words


@dataclass(frozen=True)
class Assignments:
    """For each trial. In an outage, or unless `may_send`, a shuffle costs -1 and `nodes` is a matching."""

    uncovered: Counts
    cost: Counts
    nodes: Indices
    missing: Flags
    """The messages that some function's node lacks."""


def assign_cheapest(s: State, placements: Placements, may_send: bool) -> Assignments:
    (trials, m, _), (K, inputs) = placements.shape, s.functions.shape
    uncovered, cost = np.full((2, trials), -1)
    nodes, missing = np.empty((trials, K), np.int32), np.zeros((trials, m), np.bool_)
    scratch = np.empty(K, np.int32), np.empty((inputs, len(s.free)), np.int64)
    _assign(s, placements, may_send, uncovered, cost, nodes, missing, *scratch)
    return Assignments(uncovered, cost, nodes, missing)


@entry
def _assign(
    s: State,
    placements: Placements,
    may_send: bool,
    uncovered: Counts,
    cost: Counts,
    nodes: Indices,
    missing: Flags,
    allowance: Indices,
    cheap: Words,
) -> None:
    """Row t of `cheap` is the nodes whose price is at most t, so a node's price is the rows that lack it."""
    K = len(s.node_of)
    for trial in range(len(placements)):
        load(s, placements, trial)
        restart(s, missing[trial])
        for k in range(K):
            s.waiting[k], allowance[k] = k, 0
        stuck = K
        for rounds in range(len(cheap) + 1):
            waiting, stuck = stuck, 0
            for index in range(waiting):
                s.waiting[stuck] = root = s.waiting[index]
                stuck += not _place(s, root, allowance, cheap, rounds)
            if rounds == 0:
                uncovered[trial] = stuck
            if not stuck or not may_send or (rounds == 0 and _outage(s)):
                break
            for index in range(stuck):
                allowance[s.waiting[index]] += 1
            _raise_prices(s, allowance, cheap, rounds)
        keep_assignment(s, nodes, trial)
        if not stuck:
            cost[trial] = _mark_missing(s, missing[trial])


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
def _raise_prices(s: State, allowance: Indices, cheap: Words, rounds: int) -> None:
    """Of the reached nodes, and with them the allowances of their functions."""
    for index in range(s.tally[REACHED]):
        allowance[s.function_on[s.reached[index]]] += 1
    for w in range(len(s.free)):
        cheap[rounds, w] = s.held[-1, w]
        for price in range(rounds, -1, -1):
            cheap[price, w] &= s.unseen[w] | (cheap[price - 1, w] if price else 0)
    forget(s, np.int64(0))


@routine
def _mark_missing(s: State, missing: Flags) -> int:
    cost = 0
    for k in range(len(s.node_of)):
        for slot in range(s.functions.shape[1]):
            message = np.int64(s.functions[k, slot])
            if message >= 0 and not has(s.held, message, s.node_of[k]):
                missing[message] = True
                cost += 1
    return cost


@routine
def _outage(s: State) -> bool:
    for message in range(len(s.known)):
        holders = 0
        for w in range(len(s.free)):
            holders |= s.held[message, w]
        if not holders:
            return True
    return False
