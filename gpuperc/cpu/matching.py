"""From greedy's matching to a maximum one, by a breadth-first search from each function left over.

A search that fails leaves its nodes marked as seen: no later path can get through them, so all the
failures of a trial together read each row once.
"""

import numpy as np

from .jit import inlined, routine
from .rows import Rows, list_row
from .workspace import NONE, Workspace, add, fill, has, longest_row, remove

FOUND = -1


@routine
def forget_rows(rows: Rows, work: Workspace) -> None:
    """Starts afresh, for another trial or another threshold."""
    fill(work.row_at, rows.K, NONE)
    work.cache_end[0] = 0
    forget_seen(rows, work)


@inlined
def forget_seen(rows: Rows, work: Workspace) -> None:
    fill(work.seen, len(work.seen), 0)
    add(work.seen, rows.n)


@inlined
def _row(rows: Rows, trial: int, function: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """Where the function's row starts and ends in the cache. A full cache keeps it until the next call."""
    at = np.int64(work.row_at[function])
    if at == NONE:
        at = np.int64(work.cache_end[0])
        end = list_row(rows, trial, function, threshold, work.cache, at + 1)
        work.cache[at] = end - at - 1
        if end + longest_row(rows.n) <= len(work.cache):
            work.row_at[function], work.cache_end[0] = at, end
    return at + 1, at + 1 + work.cache[np.uint64(at)]


@inlined
def search(rows: Rows, trial: int, root: int, threshold: int, work: Workspace) -> int:
    """Matches `root` and returns FOUND, or returns how many nodes its tree has in the queue."""
    function, head, tail = np.uint32(root), 0, 0
    while True:
        start, end = _row(rows, trial, function, threshold, work)
        for index in range(start, end):
            node = work.cache[np.uint64(index)]
            if has(work.free, node):
                _augment(work, root, node, head, tail)
                return FOUND
            # Written whether or not the node is new: a branch here would be mispredicted half the time.
            work.queue[np.uint64(tail)], work.reached_from[np.uint64(tail)] = node, head
            tail += 1 - has(work.seen, node)
            add(work.seen, node)
        if head == tail:
            return tail
        function = work.owner[work.queue[np.uint64(head)]]
        head += 1


@inlined
def _augment(work: Workspace, root: int, free_node: int, step: int, tail: int) -> None:
    """Moves each function on the path one node along. Step s > 0 is the owner of `queue[s - 1]`."""
    remove(work.free, free_node)
    node = np.uint32(free_node)
    while step:
        vacated = work.queue[np.uint64(step - 1)]
        work.owner[node] = work.owner[vacated]
        node, step = vacated, work.reached_from[np.uint64(step - 1)]
    work.owner[node] = root
    for index in range(tail):
        remove(work.seen, work.queue[np.uint64(index)])


@routine
def match_roots(rows: Rows, trial: int, threshold: int, work: Workspace, roots: int, matched: int) -> int:
    """Matches all the roots that can be. Returns how many cannot, which it leaves at the front of `roots`."""
    if roots == 0 or matched == rows.n:
        return roots
    forget_rows(rows, work)
    left = 0
    for index in range(roots):
        root = work.roots[index]
        if matched + index - left == rows.n or search(rows, trial, root, threshold, work) != FOUND:
            work.roots[left] = root
            left += 1
    return left
