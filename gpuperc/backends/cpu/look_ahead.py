"""Faster searches for a trial whose free nodes are so few that the searches would read most of its rows.

One pass over all rows finds the functions that have a free node. A search then ends as soon as it reaches
the node of such a function, and never reads the rows of its tree's last layer, which is most of the tree.
"""

import numpy as np

from ...jit import compiled, llvm_inline
from .rows.cache import cached_row
from .rows.interface import Rows
from .workspace import Workspace, has, move_along_path, signed

# `work.prices` holds a byte for each node here, since bytes are quicker to set one by one than bits.
SEEN = 0
UNSEEN = 1
FREE = 2
# Added to FREE once the node has been found in a row, and to UNSEEN if its owner had a free node.
FLAG = 4


@compiled
def match_looking_ahead(
    rows: Rows, trial: int, threshold: int, work: Workspace, roots: int
) -> tuple[int, int]:
    """Matches roots from the last one back, until a search fails or they have grown long.

    Returns how many roots are left, and how many of the free nodes are in some row. No others can be matched.
    """
    nodes_left = _mark_nodes(rows, trial, threshold, work)
    patience = 8 * rows.n
    while roots and nodes_left and patience > 0:
        tree = _search(rows, trial, signed(work.roots[roots - 1]), threshold, work)
        if tree < 0:
            break
        patience -= tree
        roots -= 1
        nodes_left -= 1
    return roots, nodes_left


@llvm_inline
def _mark_nodes(rows: Rows, trial: int, threshold: int, work: Workspace) -> int:
    states = work.prices
    for node in range(rows.n):
        states[node] = UNSEEN + has(work.free, node)
    for function in range(rows.K):
        start, end = cached_row(rows, trial, function, threshold, work)
        neighbor = rows.n
        for index in range(start, end):
            node = work.cache[np.uint64(index)]
            state = states[node]
            states[node] = state | ((state & FREE) << 1)
            neighbor = signed(node) if state & FREE else neighbor
        work.free_neighbor[np.uint64(function)] = neighbor
    in_some_row = 0
    for node in range(rows.n):
        if states[node] == UNSEEN:
            states[node] += FLAG * (work.free_neighbor[work.owner[node]] < rows.n)
        else:
            in_some_row += states[node] > FREE
    return in_some_row


@llvm_inline
def _search(rows: Rows, trial: int, root: int, threshold: int, work: Workspace) -> int:
    """The size of the tree that matched `root`, or -1 if none does. As `matching.search`, with bytes."""
    states = work.prices
    function = root
    head = 0
    tail = 0
    while True:
        start, end = cached_row(rows, trial, function, threshold, work)
        for index in range(start, end):
            node = work.cache[np.uint64(index)]
            state = states[node]
            work.queue[np.uint64(tail)] = node
            work.reached_from[np.uint64(tail)] = head
            if state & FREE:
                return _augment(work, root, signed(node), head, tail)
            states[node] = SEEN
            tail += state & UNSEEN
            if state & FLAG:
                beyond = signed(work.free_neighbor[work.owner[node]])
                if has(work.free, beyond):
                    return _augment(work, root, beyond, tail, tail)
        if head == tail:
            return -1
        function = signed(work.owner[work.queue[np.uint64(head)]])
        head += 1


@llvm_inline
def _augment(work: Workspace, root: int, free_node: int, step: int, tail: int) -> int:
    work.prices[np.uint64(free_node)] = UNSEEN
    move_along_path(work, root, free_node, step)
    for index in range(tail):
        work.prices[work.queue[np.uint64(index)]] = UNSEEN
    return tail
