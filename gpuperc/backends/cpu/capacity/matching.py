"""From greedy's assignment to a maximum one, by a breadth-first search from each function left over.

It follows ../matching.py. A search that fails leaves its nodes marked as seen, so all the failures of a
trial together read each row once. Where successes grow long, an auction takes most of them.
"""

import numpy as np

from ....jit import compiled, llvm_inline, numba_inline
from ..rows.cache import cached_row, forget_rows
from ..rows.interface import Rows
from ..workspace import Workspace, add, has, remove, signed
from .auction import auction
from .loads import Loads, assign


@compiled
def match_roots(rows: Rows, trial: int, threshold: int, work: Workspace, loads: Loads, roots: int) -> int:
    """Assigns all the roots that can be, and returns how many cannot."""
    if roots == 0 or loads.slots_used[0] == rows.n * loads.capacity:
        return roots
    forget_rows(rows, work)
    unmatched = 0
    index = 0
    # An auction starts by pricing every slot, so it waits until the searches have cost as much.
    patience = (rows.n + signed(loads.slots_used[0])) // 16
    has_auctioned = False
    while index < roots:
        is_matched, rows_read = _search(rows, trial, signed(work.roots[index]), threshold, work, loads)
        index += 1
        if not is_matched:
            unmatched += 1
            continue
        patience -= rows_read
        if patience < 0 and not has_auctioned:
            has_auctioned = True
            roots = auction(rows, trial, threshold, work, loads, (index, roots))
        if loads.slots_used[0] == rows.n * loads.capacity:
            break
    return unmatched + roots - index


@numba_inline
def _search(
    rows: Rows, trial: int, root: int, threshold: int, work: Workspace, loads: Loads
) -> tuple[bool, int]:
    """Whether it assigned `root`, and how many rows it read. Step s > 0 is the node `work.queue[s - 1]`."""
    function = root
    step = 0
    tail = 0
    slot = 0
    end_slot = 1
    rows_read = 0
    while True:
        rows_read += 1
        start, end = cached_row(rows, trial, function, threshold, work)
        for index in range(start, end):
            node = work.cache[np.uint64(index)]
            if has(work.free, node):
                assign(work, loads, function, signed(node))
                _move_along_path(work, loads, root, step, slot)
                for reached in range(tail):
                    remove(work.seen, work.queue[np.uint64(reached)])
                return True, rows_read
            # Written whether or not the node is new: a branch here would often be mispredicted.
            work.queue[np.uint64(tail)] = node
            work.reached_from[np.uint64(tail)] = slot
            loads.parents[np.uint64(tail)] = step
            tail += 1 - has(work.seen, node)
            add(work.seen, node)
        slot += 1
        if slot == end_slot:
            if step == tail:
                return False, rows_read
            slot = signed(loads.first_slot[work.queue[np.uint64(step)]])
            end_slot = slot + loads.capacity
            step += 1
        function = signed(loads.slots[np.uint64(slot)])


@llvm_inline
def _move_along_path(work: Workspace, loads: Loads, root: int, step: int, vacated: int) -> None:
    """Fills each vacated slot with the function from which the search reached that slot's node."""
    while step:
        source = signed(work.reached_from[np.uint64(step - 1)])
        step = signed(loads.parents[np.uint64(step - 1)])
        loads.slots[np.uint64(vacated)] = loads.slots[np.uint64(source)] if step else root
        vacated = source
