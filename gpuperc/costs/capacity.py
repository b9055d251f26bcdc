"""T′ where a node computes several functions. The rounds are those of `prices`.

A node keeps a count of its free slots. Searching afresh for each function would read a full node's
functions again and again, so a round works in phases, as Dinic's maximum flow does: one breadth-first
search gives each node a level, and then as many functions as possible are placed along paths that go
from level to level. A phase reads each function a few times, whatever the capacity.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..jit import compiled, compiled_entry, llvm_inline
from .incremental_matching import forget_reached, keep_assignment, load, reach_unseen, restart
from .node_choice import choose_free_node, note_delivery
from .prices import (
    Assignments,
    Prices,
    is_outage,
    list_affordable,
    mark_missing,
    new_assignments,
    new_prices,
    raise_prices,
)
from .state import REACHED_COUNT, Counts, Indices, Placements, State

UNREACHED = -1


class Loads(NamedTuple):
    capacity: Counts
    room: Counts
    """Each node's free slots."""
    member_starts: Indices
    members: Indices
    """`members[member_starts[i]:member_starts[i + 1]]` were on node i when the phase began."""
    cursor: Indices
    """Each node's first member that has neither moved nor been found unable to, in this phase."""
    level: Indices
    """For each node, how many functions must move before a waiting function can take one of its slots."""
    path: Indices
    """A waiting function, and then the members that would move to make room for it."""


def assign_with_capacity(
    state: State, capacity: Counts, placements: Placements, may_send: bool
) -> Assignments:
    """Node i takes up to `capacity[i]` functions. Unless `may_send`, stops at a maximum matching."""
    n = len(capacity)
    loads = Loads(
        capacity=capacity,
        room=np.empty(n, np.int64),
        member_starts=np.empty(n + 1, np.int32),
        members=np.empty(len(state.node_of), np.int32),
        cursor=np.empty(n, np.int32),
        level=np.empty(n, np.int32),
        path=np.empty(n + 1, np.int32),
    )
    found = new_assignments(state, placements)
    _assign(state, new_prices(state), loads, placements, may_send, found)
    return found


@compiled_entry
def _assign(
    state: State, prices: Prices, loads: Loads, placements: Placements, may_send: bool, found: Assignments
) -> None:
    K, inputs = state.functions.shape
    for trial in range(len(placements)):
        load(state, placements, trial)
        restart(state, found.missing[trial])
        for node in range(len(loads.room)):
            _set_room(state, loads, node, loads.capacity[node])
        for k in range(K):
            state.waiting[k] = k
            prices.allowance[k] = 0
        waiting = K
        for rounds in range(inputs + 1):
            # No node is reached yet, so the first phase places the functions that need no other to move.
            waiting = _place_waiting(state, prices, loads, waiting, rounds)
            while waiting and _find_levels(state, prices, loads, waiting, rounds):
                waiting = _place_waiting(state, prices, loads, waiting, rounds)
            if rounds == 0:
                found.uncovered[trial] = waiting
            if not waiting or not may_send or (rounds == 0 and is_outage(state)):
                break
            for k in range(K):
                if state.node_of[k] < 0 or loads.level[state.node_of[k]] != UNREACHED:
                    prices.allowance[k] += 1
            raise_prices(state, prices, rounds)
        keep_assignment(state, found.nodes, trial)
        if not waiting:
            found.cost[trial] = mark_missing(state, found.missing[trial])


@compiled
def _find_levels(state: State, prices: Prices, loads: Loads, waiting: int, rounds: int) -> bool:
    """Search from all waiting functions at once, and say whether a node with room was reached."""
    _list_members(state, loads)
    forget_reached(state, np.int64(0))
    n = len(loads.level)
    for node in range(n):
        loads.level[node] = UNREACHED
    for index in range(waiting):
        _reach_from(state, prices, loads, state.waiting[index], rounds)
    has_room = False
    head = 0
    while head < state.counters[REACHED_COUNT]:
        node = state.reached[head]
        head += 1
        has_room |= loads.room[node] > 0
        for index in range(loads.member_starts[node], loads.member_starts[node + 1]):
            _reach_from(state, prices, loads, loads.members[index], rounds)
    return has_room


@llvm_inline
def _reach_from(state: State, prices: Prices, loads: Loads, k: int, rounds: int) -> None:
    """Give the next level to the nodes that function k may take and that have none yet."""
    before = state.counters[REACHED_COUNT]
    if before == len(loads.level):
        return
    list_affordable(state, prices, k, rounds)
    reach_unseen(state, k)
    level = 0 if state.node_of[k] < 0 else loads.level[state.node_of[k]] + 1
    for index in range(before, state.counters[REACHED_COUNT]):
        loads.level[state.reached[index]] = level


@compiled
def _list_members(state: State, loads: Loads) -> None:
    """Sort the functions by node, and put each node's cursor at its first."""
    total = 0
    loads.member_starts[0] = 0
    for node in range(len(loads.room)):
        total += loads.capacity[node] - loads.room[node]
        loads.member_starts[node + 1] = total
        loads.cursor[node] = total
    for k in range(len(state.node_of)):
        node = state.node_of[k]
        if node >= 0:
            loads.cursor[node] -= 1
            loads.members[loads.cursor[node]] = k


@compiled
def _place_waiting(state: State, prices: Prices, loads: Loads, waiting: int, rounds: int) -> int:
    """One phase, for the first `waiting` functions of the list. Those that fail stay, and are counted."""
    failed = 0
    for index in range(waiting):
        root = state.waiting[index]
        if not _place(state, prices, loads, root, rounds):
            state.waiting[failed] = root
            failed += 1
    return failed


@llvm_inline
def _place(state: State, prices: Prices, loads: Loads, root: int, rounds: int) -> bool:
    """A depth-first search from `root`, down the levels, for a node with room."""
    loads.path[0] = root
    depth = np.int64(0)
    while True:
        k = loads.path[depth]
        list_affordable(state, prices, k, rounds)
        node = choose_free_node(state, loads.room, k)
        if node >= 0:
            _shift_path(state, loads, depth, node)
            return True
        node = _node_of_level(state, loads, depth)
        if node >= 0:
            depth += 1
            loads.path[depth] = loads.members[loads.cursor[node]]
        elif depth == 0:
            return False
        else:
            # Function k cannot move, so its node offers its next member, if it has one.
            home = state.node_of[k]
            loads.cursor[home] += 1
            if loads.cursor[home] < loads.member_starts[home + 1]:
                loads.path[depth] = loads.members[loads.cursor[home]]
            else:
                depth -= 1


@llvm_inline
def _node_of_level(state: State, loads: Loads, level: int) -> int:
    """The first node of `rows[0]` that has this level and a member still to try, or -1."""
    for word in range(len(state.free)):
        nodes = state.rows[0, word] & ~state.unseen[word]
        while nodes:
            node = 64 * word + trailing_zeros(nodes)
            if loads.level[node] == level and loads.cursor[node] < loads.member_starts[node + 1]:
                return node
            nodes &= nodes - 1
    return -1


@llvm_inline
def _shift_path(state: State, loads: Loads, depth: int, node: int) -> None:
    """Move the path's last function to `node`, and each earlier one to the slot that the next one left."""
    _set_room(state, loads, node, loads.room[node] - 1)
    for step in range(depth, -1, -1):
        k = loads.path[step]
        vacated = np.int64(state.node_of[k])
        state.node_of[k] = node
        note_delivery(state, k, node)
        if step:
            loads.cursor[vacated] += 1
        node = int(vacated)


@llvm_inline
def _set_room(state: State, loads: Loads, node: int, room: int) -> None:
    loads.room[node] = room
    if room == 0:
        state.free[node >> 6] &= ~(1 << (node & 63))
