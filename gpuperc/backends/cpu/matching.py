"""From greedy's matching to a maximum one, by a breadth-first search from each function left over.

A search that fails leaves its nodes marked as seen: no later path can get through them, so all the
failures of a trial together read each row once. Where successes grow long, an auction takes most of them.
"""

import numpy as np

from ...jit import inlined, pasted, routine
from .rows.interface import Rows, list_row
from .workspace import NONE, Workspace, add, fill, has, longest_row, remove, signed

PRICE_STEP = 4
PRICELESS = 255
# The last few may have no free node to reach, and a search finds that out sooner than rising prices do.
FEW_BIDDERS = 16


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


@pasted
def _row(rows: Rows, trial: int, function: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """Where the function's row starts and ends in the cache. A full cache keeps it until the next call."""
    at = signed(work.row_at[np.uint64(function)])
    if at == NONE:
        at = signed(work.cache_end[0])
        end = list_row(rows, trial, function, threshold, work.cache, at + 1)
        work.cache[at] = end - at - 1
        if end + longest_row(rows.n) <= len(work.cache):
            work.row_at[function], work.cache_end[0] = at, end
    return at + 1, at + 1 + work.cache[np.uint64(at)]


@inlined
def search(rows: Rows, trial: int, root: int, threshold: int, work: Workspace, tail: int) -> tuple[bool, int]:
    """Whether it matched `root`, and how many nodes its tree has in the queue.

    A new tree has `tail` 0. Otherwise a stalled one goes on from the last node of its queue.
    """
    head = tail
    while True:
        function = signed(work.owner[work.queue[np.uint64(head - 1)]]) if head else root
        start, end = _row(rows, trial, function, threshold, work)
        for index in range(start, end):
            node = work.cache[np.uint64(index)]
            if has(work.free, node):
                augment(work, root, node, head, tail)
                return True, tail
            tail = reach(work, node, head, tail)
        if head == tail:
            return False, tail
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


@pasted
def _auction(rows: Rows, trial: int, threshold: int, work: Workspace, first: int, end: int) -> int:
    """Matches many of `roots[first:end]`, and returns where the functions that are then unmatched end.

    Each takes its cheapest node from the owner, who bids next, and prices it above its second choice. Prices
    thus estimate the distance to a free node. Their limit rises for as long as that matches anyone.
    """
    for node in range(rows.n):
        work.prices[node] = PRICELESS if has(work.seen, node) else 1 - has(work.free, node)
    for limit in range(PRICE_STEP, PRICELESS, PRICE_STEP):
        unmatched, priced_out = end, first
        # Bidders take turns, so that the processor can wait on memory for several at once.
        while priced_out < end and end - first > FEW_BIDDERS:
            outbid = priced_out
            for index in range(priced_out, end):
                bidder = signed(work.roots[np.uint64(index)])
                row_start, row_end = _row(rows, trial, bidder, threshold, work)
                # A price and its node in one number, so that finding the two least takes no branch.
                best = second = limit << 32
                for edge in range(row_start, row_end):
                    choice = work.cache[np.uint64(edge)]
                    offer = signed(work.prices[choice]) << 32 | choice
                    best, second = min(best, offer), min(second, max(best, offer))
                won = np.uint32(best)
                if best == limit << 32:
                    work.roots[outbid], work.roots[priced_out] = work.roots[priced_out], bidder
                    outbid, priced_out = outbid + 1, priced_out + 1
                    continue
                work.roots[np.uint64(outbid)] = work.owner[won]
                outbid += best >> 32 > 0
                work.owner[won], work.prices[won] = bidder, (second >> 32) + 1
                remove(work.free, won)
            end = outbid
        if end == unmatched:
            break
    return end


@routine
def match_roots(rows: Rows, trial: int, threshold: int, work: Workspace, roots: int, matched: int) -> int:
    """Matches all the roots that can be. Returns how many cannot, which it leaves at the front of `roots`."""
    if roots == 0 or matched == rows.n:
        return roots
    forget_rows(rows, work)
    left, index, nodes_left = 0, 0, rows.n - matched
    # An auction starts by pricing every node, so it waits until the searches have cost as much.
    patience = rows.n // 2
    while index < roots:
        root, is_matched = signed(work.roots[index]), False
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
            unmatched = _auction(rows, trial, threshold, work, index, roots)
            nodes_left, roots = nodes_left - (roots - unmatched), unmatched
    return left
