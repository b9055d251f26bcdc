"""Lower bounds on T from Hall violators: sets of functions that have fewer covering nodes than members.

Every scheme sends an input of each violator, so violators that share no message need a broadcast each.
Branching on their messages closes most small gaps, at a fraction of the cost of a call to HiGHS.
"""

from typing import NamedTuple

import numpy as np

from ..jit import compiled, compiled_entry, llvm_inline
from .incremental_matching import (
    STEP_WORK,
    forget_reached,
    list_covering,
    load,
    match_waiting,
    restart,
    violator_member,
)
from .state import REACHED_COUNT, WAITING_COUNT, Counts, Flags, Indices, Placements, State, Words

ORDERS = 8
"""How many orders of the functions a thorough search tries. Each may find more violators."""
BRANCHING_WORK = 2**19
"""Branches times the words that one pass over the functions reads."""

# What a branch has decided about a message.
OPEN = 0
CHOSEN = 1
BANNED = 2


class _Branching(NamedTuple):
    orders: int
    branches: int
    decided: Indices
    """OPEN, CHOSEN or BANNED, for each message."""
    path: Indices
    """The messages that are decided, in the order of the decisions."""
    sent: Flags


def raise_bounds(state: State, placements: Placements, best: Flags, lower: Counts, thorough: bool) -> None:
    """Raise each trial's `lower` toward the size of its scheme `best`. If `thorough`, also shrink that."""
    m = best.shape[1]
    work_per_branch = len(state.node_of) * (len(state.free) + STEP_WORK)
    search = _Branching(
        orders=ORDERS if thorough else 1,
        branches=BRANCHING_WORK // work_per_branch if thorough else 0,
        decided=np.full(m, OPEN, np.int32),
        path=np.empty(m, np.int32),
        sent=np.empty(m, np.bool_),
    )
    _branch_and_bound(state, search, placements, best, lower, best.sum(axis=1, dtype=np.int64))


def complete(state: State, placement: Placements, sent: Flags, oversubscribed: Words) -> Flags:
    """`sent` with enough added for a full matching. Leaves the one trial of `placement` loaded.

    `oversubscribed` gains the nodes that too many functions wanted when only `sent` was sent.
    """
    completed = sent.copy()
    decided = np.where(sent, np.int32(CHOSEN), np.int32(OPEN))
    _complete(state, placement, decided, completed, oversubscribed)
    return completed


@compiled_entry
def _branch_and_bound(
    state: State, search: _Branching, placements: Placements, best: Flags, lower: Counts, upper: Counts
) -> None:
    decided = search.decided
    path = search.path
    for trial in range(len(placements)):
        if not 0 <= lower[trial] < upper[trial]:
            continue
        load(state, placements, trial)
        depth = 0
        chosen = 0
        for step in range(search.orders + search.branches):
            count, message = _count_violators(state, decided, search.sent, max(0, search.orders - 1 - step))
            if not depth:
                lower[trial] = max(lower[trial], count)
            if not count and chosen < upper[trial]:
                upper[trial] = chosen
                for j in range(len(search.sent)):
                    best[trial, j] = search.sent[j]
            if lower[trial] == upper[trial]:
                break
            if step < search.orders - 1:
                continue
            if chosen + count < upper[trial]:
                path[depth] = message
                decided[message] = CHOSEN
                depth += 1
                chosen += 1
                continue
            # This branch cannot beat the best scheme: go back to the last message chosen, and ban it.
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


@compiled_entry
def _complete(
    state: State, placement: Placements, decided: Indices, sent: Flags, oversubscribed: Words
) -> None:
    load(state, placement, np.int64(0))
    restart(state, sent)
    while not match_waiting(state):
        state.counters[WAITING_COUNT] -= 1
    for word in range(len(oversubscribed)):
        oversubscribed[word] |= state.held[-1, word] & ~state.unseen[word]
    _count_violators(state, decided, sent, np.int64(0))


@compiled
def _count_violators(state: State, decided: Indices, sent: Flags, order: int) -> tuple[int, int]:
    """With the chosen messages sent, send the open inputs of one violator after another, and count those.

    The count exceeds m if a violator has no open input. Each `order` of the functions may give another.
    Also gives a message to branch on: the only open one of its violator, or else one of the last violator.
    """
    K = len(state.waiting)
    m = len(sent)
    for message in range(m):
        sent[message] = decided[message] == CHOSEN
    restart(state, sent)
    for index in range(K):
        state.waiting[index] = (order * K // ORDERS + (index if order % 2 else K - 1 - index)) % K
    count = 0
    forced = -1
    last = -1
    # A function that no node covers is the smallest violator, so most orders take those first.
    unchecked = K if order % 4 < 3 else 0
    while unchecked or not match_waiting(state):
        isolated = -1
        if unchecked:
            unchecked -= 1
            isolated = state.waiting[unchecked]
            if _is_covered(state, state.waiting[unchecked]):
                continue
        added = 0
        for index in range(state.counters[REACHED_COUNT] + 1):
            k = isolated if isolated >= 0 else violator_member(state, index)
            for slot in range(state.functions.shape[1]):
                message = state.functions[k, slot]
                if message >= 0 and not sent[message] and decided[message] == OPEN:
                    sent[message] = True
                    last = message
                    added += 1
                    for word in range(len(state.free)):
                        state.known[message, word] = state.held[-1, word]
        if not added:
            return m + 1, -1
        count += 1
        if added == 1:
            forced = last
        forget_reached(state, np.int64(0))
    return count, (forced if forced >= 0 else last)


@llvm_inline
def _is_covered(state: State, k: int) -> bool:
    list_covering(state, k)
    covering = 0
    for word in range(len(state.free)):
        covering |= state.rows[0, word]
    return covering != 0
