"""T′, the fewest intermediate values to send, where a node computes one function. See `prices`."""

from ..jit import compiled, compiled_entry
from .incremental_matching import extend_search, forget_reached, keep_assignment, load, restart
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
from .state import REACHED_COUNT, Placements, State


def assign_cheapest(state: State, placements: Placements, may_send: bool) -> Assignments:
    """Unless `may_send`, stops at a maximum matching."""
    found = new_assignments(state, placements)
    _assign(state, new_prices(state), placements, may_send, found)
    return found


@compiled_entry
def _assign(state: State, prices: Prices, placements: Placements, may_send: bool, found: Assignments) -> None:
    K, inputs = state.functions.shape
    for trial in range(len(placements)):
        load(state, placements, trial)
        restart(state, found.missing[trial])
        for k in range(K):
            state.waiting[k] = k
            prices.allowance[k] = 0
        waiting = K
        for rounds in range(inputs + 1):
            waiting = _place_waiting(state, prices, waiting, rounds)
            if rounds == 0:
                found.uncovered[trial] = waiting
            if not waiting or not may_send or (rounds == 0 and is_outage(state)):
                break
            for index in range(waiting):
                prices.allowance[state.waiting[index]] += 1
            for index in range(state.counters[REACHED_COUNT]):
                prices.allowance[state.function_on[state.reached[index]]] += 1
            raise_prices(state, prices, rounds)
        keep_assignment(state, found.nodes, trial)
        if not waiting:
            found.cost[trial] = mark_missing(state, found.missing[trial])


@compiled
def _place_waiting(state: State, prices: Prices, waiting: int, rounds: int) -> int:
    """Search from the first `waiting` functions of the list. Those that fail stay, and are counted."""
    failed = 0
    for index in range(waiting):
        root = state.waiting[index]
        if not _place(state, prices, root, rounds):
            state.waiting[failed] = root
            failed += 1
    return failed


@compiled
def _place(state: State, prices: Prices, root: int, rounds: int) -> bool:
    """Search from `root`. The nodes of a failed search stay reached: no path of this round leaves them."""
    start = state.counters[REACHED_COUNT]
    head = start
    k = root
    while True:
        list_affordable(state, prices, k, rounds)
        if extend_search(state, k, root):
            forget_reached(state, start)
            return True
        if head == state.counters[REACHED_COUNT]:
            return False
        k = state.function_on[state.reached[head]]
        head += 1
