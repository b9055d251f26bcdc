"""From greedy's matching to a maximum one, by a breadth-first search from each function left over.

A search that fails leaves its nodes marked as seen: no later path can get through them, so all the
failures of a trial together read each row once. Where successes grow long, an auction takes most of them.
"""

import numpy as np

from ...jit import compiled, llvm_inline
from .auction import auction
from .look_ahead import match_looking_ahead
from .rows.cache import cached_row, forget_rows, forget_seen
from .rows.interface import Rows
from .workspace import Workspace, add, has, move_along_path, remove, signed


@llvm_inline
def search(rows: Rows, trial: int, root: int, threshold: int, work: Workspace, tail: int) -> tuple[bool, int]:
    """Whether it matched `root`, and how many nodes its tree has in the queue.

    A new tree has `tail` 0. Otherwise a stalled one goes on from the last node of its queue.
    """
    head = tail
    while True:
        function = signed(work.owner[work.queue[np.uint64(head - 1)]]) if head else root
        start, end = cached_row(rows, trial, function, threshold, work)
        for index in range(start, end):
            node = work.cache[np.uint64(index)]
            if has(work.free, node):
                augment(work, root, node, head, tail)
                return True, tail
            tail = reach(work, node, head, tail)
        if head == tail:
            return False, tail
        head += 1


@llvm_inline
def reach(work: Workspace, node: int, step: int, tail: int) -> int:
    """Queues the node unless it has been seen, and returns the new tail."""
    # Written whether or not the node is new: a branch here would be mispredicted half the time.
    work.queue[np.uint64(tail)] = node
    work.reached_from[np.uint64(tail)] = step
    tail += 1 - has(work.seen, node)
    add(work.seen, node)
    return tail


@llvm_inline
def augment(work: Workspace, root: int, free_node: int, step: int, tail: int) -> None:
    """Matches `root` along the path that ends at the free node, and clears the tree."""
    move_along_path(work, root, free_node, step)
    for index in range(tail):
        remove(work.seen, work.queue[np.uint64(index)])


@compiled
def match_roots(rows: Rows, trial: int, threshold: int, work: Workspace, roots: int, matched: int) -> int:
    """Matches all the roots that can be. Returns how many cannot, which it leaves at the front of `roots`."""
    if roots == 0 or matched == rows.n:
        return roots
    if work.reads_all_rows:
        roots, nodes_left = match_looking_ahead(rows, trial, threshold, work, roots)
        forget_seen(rows, work)
    else:
        nodes_left = rows.n - matched
        forget_rows(rows, work)
    left = 0
    index = 0
    # An auction starts by pricing every node, so it waits until the searches have cost as much.
    patience = rows.n // 2
    while index < roots:
        root = signed(work.roots[index])
        is_matched = False
        index += 1
        if nodes_left:
            is_matched, tree = search(rows, trial, root, threshold, work, signed(0))
        if not is_matched:
            work.roots[left] = root
            left += 1
            continue
        nodes_left -= 1
        patience -= tree
        if patience < 0 <= patience + tree:
            unmatched = auction(rows, trial, threshold, work, index, roots)
            nodes_left -= roots - unmatched
            roots = unmatched
    return left
