"""From greedy's matching to a maximum one, by a breadth-first search from each function left over.

A search that fails leaves its nodes marked as seen: no later path can get through them, so all the
failures of a trial together read each row once.
"""

import numpy as np

from .jit import inlined, routine
from .rows import Rows, list_row
from .workspace import NONE, Workspace, add, fill, has, longest_row, remove, signed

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


@routine
def search(rows: Rows, trial: int, root: int, threshold: int, work: Workspace, tail: int) -> int:
    """Matches `root` and returns FOUND, or returns how many nodes its tree has in the queue.

    A new tree has `tail` 0. Otherwise a stalled one goes on from the last node of its queue.
    """
    head = tail
    while True:
        function = signed(work.owner[work.queue[np.uint64(head - 1)]]) if head else root
        at = signed(work.row_at[np.uint64(function)])
        if at == NONE:
            at = signed(work.cache_end[0])
            end = list_row(rows, trial, function, threshold, work.cache, at + 1)
            work.cache[at] = end - at - 1
            # A full cache keeps the row only until the next is listed.
            if end + longest_row(rows.n) <= len(work.cache):
                work.row_at[function], work.cache_end[0] = at, end
        for index in range(at + 1, at + 1 + work.cache[np.uint64(at)]):
            node = work.cache[np.uint64(index)]
            if has(work.free, node):
                augment(work, root, node, head, tail)
                return FOUND
            tail = reach(work, node, head, tail)
        if head == tail:
            return tail
        head += 1


@inlined
def reach(work: Workspace, node: int, step: int, tail: int) -> int:
    """Queues the node unless it has been seen, and returns the new tail."""
    # Written whether or not the node is new: a branch here would be mispredicted half the time.
    work.queue[np.uint64(tail)], work.reached_from[np.uint64(tail)] = node, step
    tail += 1 - has(work.seen, node)
    add(work.seen, node)
    return tail


@inlined
def augment(work: Workspace, root: int, free_node: int, step: int, tail: int) -> None:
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
        root = signed(work.roots[index])
        if matched + index - left == rows.n or search(rows, trial, root, threshold, work, signed(0)) != FOUND:
            work.roots[left] = root
            left += 1
    return left
