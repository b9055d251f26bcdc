"""Lower bounds on T from shortages: sets of functions that have fewer covering nodes than members.

Every scheme sends an input of each shortage, so shortages that share no message count as many broadcasts.
Branching on their messages closes most small gaps, at a fraction of the cost of a call to HiGHS.
"""

import numpy as np

from ..jit import entry, inlined, routine
from .incremental_matching import forget, list_covering, load, match_waiting, restart, stuck_function
from .state import REACHED, WAITING, Counts, Flags, Indices, Placements, State, Words

ORDERS = 8
BRANCHING_WORK = 2**19
"""Branches times the words that one pass over the functions reads."""

# What a branch has decided about a message.
OPEN, CHOSEN, BANNED = range(3)


def raise_bounds(s: State, placements: Placements, sent: Flags, lower: Counts, thorough: bool) -> None:
    """Raise each trial's `lower` toward the size of its scheme `sent`. If `thorough`, also shrink that."""
    m, K = sent.shape[1], len(s.node_of)
    branches = BRANCHING_WORK // (K * (len(s.free) + 16)) if thorough else 0
    scratch = np.zeros(m, np.int32), np.empty(m, np.int32), np.empty(m, np.bool_)
    upper = sent.sum(axis=1, dtype=np.int64)
    _bound(s, placements, sent, lower, upper, ORDERS if thorough else 1, branches, *scratch)


def complete(s: State, placement: Placements, sent: Flags, contested: Words) -> Flags:
    """`sent` with enough added for a full matching. `contested` gains the nodes that were vied for.

    Leaves the one trial of `placement` loaded.
    """
    completed = sent.copy()
    _complete(s, placement, np.where(sent, np.int32(CHOSEN), np.int32(OPEN)), completed, contested)
    return completed


@entry
def _bound(
    s: State,
    placements: Placements,
    best: Flags,
    lower: Counts,
    upper: Counts,
    orders: int,
    branches: int,
    decided: Indices,
    path: Indices,
    sent: Flags,
) -> None:
    for trial in range(len(placements)):
        if not 0 <= lower[trial] < upper[trial]:
            continue
        load(s, placements, trial)
        depth = chosen = 0
        for step in range(orders + branches):
            count, message = _count_shortages(s, decided, sent, max(0, orders - 1 - step))
            if not depth:
                lower[trial] = max(lower[trial], count)
            if not count and chosen < upper[trial]:
                upper[trial] = chosen
                for j in range(len(sent)):
                    best[trial, j] = sent[j]
            if lower[trial] == upper[trial]:
                break
            if step < orders - 1:
                continue
            if chosen + count < upper[trial]:
                path[depth], decided[message] = message, CHOSEN
                depth, chosen = depth + 1, chosen + 1
                continue
            while depth and decided[path[depth - 1]] == BANNED:
                depth -= 1
                decided[path[depth]] = OPEN
            if not depth:
                lower[trial] = upper[trial]
                break
            decided[path[depth - 1]] = BANNED
            chosen -= 1
        for index in range(depth):
            decided[path[index]] = OPEN


@entry
def _complete(s: State, placement: Placements, decided: Indices, sent: Flags, contested: Words) -> None:
    load(s, placement, np.int64(0))
    restart(s, sent)
    while not match_waiting(s):
        s.tally[WAITING] -= 1
    for w in range(len(contested)):
        contested[w] |= s.held[-1, w] & ~s.unseen[w]
    _count_shortages(s, decided, sent, np.int64(0))


@routine
def _count_shortages(s: State, decided: Indices, sent: Flags, order: int) -> tuple[int, int]:
    """With the chosen messages sent, send the open inputs of one shortage after another, and count those.

    The count exceeds m if a shortage has no open input. Each `order` of the functions may give another.
    Also gives a message to branch on: the only one of its shortage, or else one of the last shortage.
    """
    K, m = len(s.waiting), len(sent)
    for message in range(m):
        sent[message] = decided[message] == CHOSEN
    restart(s, sent)
    for index in range(K):
        s.waiting[index] = (order * K // ORDERS + (index if order % 2 else K - 1 - index)) % K
    count, forced, last = 0, -1, -1
    # Functions that no node covers make the smallest shortages, so most orders take them first.
    unchecked = K if order % 4 < 3 else 0
    while unchecked or not match_waiting(s):
        alone = -1
        if unchecked:
            unchecked -= 1
            alone = s.waiting[unchecked]
            if _is_covered(s, s.waiting[unchecked]):
                continue
        added = 0
        for index in range(s.tally[REACHED] + 1):
            k = alone if alone >= 0 else stuck_function(s, index)
            for slot in range(s.functions.shape[1]):
                message = s.functions[k, slot]
                if message >= 0 and not sent[message] and decided[message] == OPEN:
                    sent[message], last, added = True, message, added + 1
                    for w in range(len(s.free)):
                        s.known[message, w] = s.held[-1, w]
        if not added:
            return m + 1, -1
        count, forced = count + 1, last if added == 1 else forced
        forget(s, np.int64(0))
    return count, forced if forced >= 0 else last


@inlined
def _is_covered(s: State, k: int) -> bool:
    list_covering(s, k)
    covering = 0
    for w in range(len(s.free)):
        covering |= s.rows[0, w]
    return covering != 0
