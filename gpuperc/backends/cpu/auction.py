"""An auction for nodes, which matches many leftover functions sooner than a search from each would.

A bidder takes its cheapest node from the owner, who bids next, and prices it above its second choice. Prices
thus estimate the distance to a free node. The auction only saves time: searches decide the result.
"""

import numpy as np

from ...jit import llvm_inline, numba_inline
from ...model.philox import LOW_WORD
from .rows.cache import cached_row
from .rows.interface import Rows
from .workspace import Workspace, has, remove, signed

PRICE_STEP = 4
PRICELESS = 255
# The last few may have no free node to reach, and a search finds that out sooner than rising prices do.
FEW_BIDDERS = 16


@llvm_inline
def two_best_offers(work: Workspace, row_start: int, row_end: int, limit: int) -> tuple[int, int, int]:
    """A row's cheapest node, its price, and the second lowest price. Prices count as `limit` at most."""
    # A price and its node in one number, so that finding the two least takes no branch.
    best = limit << 32
    second = best
    for edge in range(row_start, row_end):
        node = work.cache[np.uint64(edge)]
        offer = (signed(work.prices[node]) << 32) | node
        second = min(second, max(best, offer))
        best = min(best, offer)
    return best & LOW_WORD, best >> 32, second >> 32


@numba_inline
def auction(rows: Rows, trial: int, threshold: int, work: Workspace, first: int, end: int) -> int:
    """Matches many of `roots[first:end]`, and returns where the functions that are then unmatched end."""
    for node in range(rows.n):
        work.prices[node] = PRICELESS if has(work.seen, node) else 1 - has(work.free, node)
    # The limit on prices rises for as long as that matches anyone.
    for limit in range(PRICE_STEP, PRICELESS, PRICE_STEP):
        end_before = end
        priced_out = first
        # Bidders take turns, so that the processor can wait on memory for several at once.
        while priced_out < end and end - first > FEW_BIDDERS:
            outbid = priced_out
            for index in range(priced_out, end):
                bidder = signed(work.roots[np.uint64(index)])
                row_start, row_end = cached_row(rows, trial, bidder, threshold, work)
                won, price, second_price = two_best_offers(work, row_start, row_end, limit)
                if price == limit:
                    work.roots[outbid] = work.roots[priced_out]
                    work.roots[priced_out] = bidder
                    outbid += 1
                    priced_out += 1
                    continue
                work.roots[np.uint64(outbid)] = work.owner[np.uint64(won)]
                outbid += price > 0
                work.owner[np.uint64(won)] = bidder
                work.prices[np.uint64(won)] = second_price + 1
                remove(work.free, won)
            end = outbid
        if end == end_before:
            break
    return end
