"""An auction for slots, which assigns many leftover functions sooner than a search from each would.

A bidder takes the cheapest slot of its cheapest node from the function in it, who bids next, and prices that
slot above its second choice. Prices thus estimate the distance to a node with room. The auction only saves
time: the searches that follow it decide the result.
"""

import numpy as np

from ....jit import compiled, llvm_inline
from ..auction import FEW_BIDDERS, PRICE_STEP, PRICELESS, two_best_offers
from ..rows.cache import cached_row
from ..rows.interface import Rows
from ..workspace import Workspace, fill, has, signed
from .loads import Loads, assign

# Up to this capacity, looking at all of a node's slots costs less than a branch on each.
FEW_SLOTS = 8


@compiled
def auction(
    rows: Rows, trial: int, threshold: int, work: Workspace, loads: Loads, bidders: tuple[int, int]
) -> int:
    """Assigns many of the range `bidders` of `work.roots`, and returns where those then left over end."""
    first, end = bidders
    fill(loads.slot_prices, rows.K, 1)
    for node in range(rows.n):
        work.prices[node] = PRICELESS if has(work.seen, node) else 1 - has(work.free, node)
        loads.cheapest_slot[node] = loads.first_slot[node]
    # The limit on prices rises for as long as that assigns anyone.
    for limit in range(PRICE_STEP, PRICELESS, PRICE_STEP):
        end_before = end
        priced_out = first
        while priced_out < end and end - first > FEW_BIDDERS:
            outbid = priced_out
            for index in range(priced_out, end):
                bidder = signed(work.roots[np.uint64(index)])
                row_start, row_end = cached_row(rows, trial, bidder, threshold, work)
                node, price, second_price = two_best_offers(work, row_start, row_end, limit)
                if price == limit:
                    work.roots[outbid] = work.roots[priced_out]
                    work.roots[priced_out] = bidder
                    outbid += 1
                    priced_out += 1
                elif price > 0:
                    work.roots[np.uint64(outbid)] = _take_slot(work, loads, bidder, node, second_price + 1)
                    outbid += 1
                elif assign(work, loads, bidder, node):
                    work.prices[node] = 1
                    loads.cheapest_slot[node] = loads.first_slot[node]
            end = outbid
        if end == end_before:
            break
    return end


@llvm_inline
def _take_slot(work: Workspace, loads: Loads, bidder: int, node: int, price: int) -> int:
    """Gives the bidder the node's cheapest slot at a new price, and returns the function that had it."""
    at = np.uint64(node)
    slot = signed(loads.cheapest_slot[at])
    outbid = signed(loads.slots[np.uint64(slot)])
    loads.slots[np.uint64(slot)] = bidder
    loads.slot_prices[np.uint64(slot)] = price
    first = signed(loads.first_slot[at])
    end = first + loads.capacity
    if loads.capacity > FEW_SLOTS:
        # Going on from the last slot taken reads each slot once for each rise of the node's price.
        for later in range(slot + 1, end):
            if loads.slot_prices[np.uint64(later)] <= work.prices[at]:
                loads.cheapest_slot[at] = later
                return outbid
    cheapest = PRICELESS << 32
    for slot in range(first, end):
        cheapest = min(cheapest, (signed(loads.slot_prices[np.uint64(slot)]) << 32) | slot)
    work.prices[at] = cheapest >> 32
    loads.cheapest_slot[at] = cheapest
    return outbid
