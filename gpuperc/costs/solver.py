"""The costs of a batch of placements, each worked out when it is first asked for.

A compiled function takes the whole batch, so threads seldom need the GIL. It starts each trial afresh, so
no result depends on the batch, or on what was asked before.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..model.workload import Workload
from .capacity import assign_with_capacity
from .exact_codes import is_tiny, shorten_exactly
from .groups import NOT_SENT
from .intermediate import assign_cheapest
from .local_search import shorten
from .prices import Assignments
from .raw import Bounds, quick_bounds, tighten
from .state import Counts, Flags, Indices, Placements, Words, messages_by_degree, new_state


@dataclass(frozen=True)
class Codes:
    """A scheme for each trial."""

    length: Counts
    nodes: Indices
    next_in_group: Indices
    bases: Words | None = None
    """Where a trial's row is not all zero, its bit masks are the broadcasts, in place of the groups."""

    def combinations(self, trial: int) -> list[list[int]]:
        """The messages whose XOR each broadcast is."""
        next_in_group = self.next_in_group[trial].tolist()
        messages = range(len(next_in_group))
        if self.bases is not None and self.bases[trial].any():
            masks = self.bases[trial, : self.length[trial]]
            return [[message for message in messages if (mask >> message) & 1] for mask in masks]
        groups = []
        for member in messages:
            group = []
            while (following := next_in_group[member]) != NOT_SENT:
                group.append(member)
                next_in_group[member] = NOT_SENT
                member = following
            if group:
                groups.append(sorted(group))
        return groups


class CostSolver:
    """Every cost is -1 in a trial that has no scheme: in an outage, or with fewer slots than functions.

    `capacity` is one number for all nodes, or one for each. Raw and coded costs need it to be 1.
    """

    def __init__(self, workload: Workload, n: int, placements: Placements, capacity: ArrayLike = 1) -> None:
        self._capacity = np.full(n, capacity, np.int64)
        self.one_function_per_node = bool((self._capacity == 1).all())
        self.is_tiny = is_tiny(workload.m, n)
        self._workload = workload
        self._placements = placements
        self._state = new_state(workload, n)
        self._order = messages_by_degree(workload)
        self._tightened: dict[int, tuple[int, Flags]] = {}
        self.cheapest = self._assign(may_send=int(self._capacity.sum()) >= workload.K)

    def matchings(self) -> Indices:
        """The node of each function, or -1, in a maximum matching with nothing sent."""
        return self._assign(may_send=False).nodes

    def raw(self) -> Bounds:
        return self._bounds(np.ones(len(self._placements), np.bool_))

    def uncoded(self) -> Codes:
        """The schemes behind `raw().upper`."""
        return self._schemes_of(self.raw())

    def coded(self) -> Codes:
        """Schemes no longer than `uncoded()`, and the shortest of all if `is_tiny`."""
        quick = self._quick_bounds
        floor = np.minimum(quick.lower, 1)
        found = shorten(self._state, self._placements, self._order, quick.sent, floor=floor, combine=True)
        if self.is_tiny:
            return Codes(*found, bases=shorten_exactly(self._state, self._placements, found))
        # HiGHS runs only where it could find an uncoded scheme shorter than the code.
        bounds = self._bounds(found.length > quick.lower)
        beaten = bounds.upper < found.length
        if beaten.any():
            uncoded = self._schemes_of(bounds)
            found.length[beaten] = uncoded.length[beaten]
            found.nodes[beaten] = uncoded.nodes[beaten]
            found.next_in_group[beaten] = uncoded.next_in_group[beaten]
        return Codes(*found)

    def _assign(self, may_send: bool) -> Assignments:
        if self.one_function_per_node:
            return assign_cheapest(self._state, self._placements, may_send)
        return assign_with_capacity(self._state, self._capacity, self._placements, may_send)

    @cached_property
    def _quick_bounds(self) -> Bounds:
        assert self.one_function_per_node
        # One message stands for at most as many intermediate values as there are functions that need it.
        cost = self.cheapest.cost
        lower = np.where(cost < 0, -1, -(-cost // self._workload.largest_degree))
        return quick_bounds(self._state, self._placements, self._order, Bounds(lower, self.cheapest.missing))

    def _bounds(self, wanted: Flags) -> Bounds:
        """The quick bounds, tightened by HiGHS in the trials `wanted`."""
        quick = self._quick_bounds
        lower = quick.lower.copy()
        sent = quick.sent.copy()
        for trial in np.flatnonzero(wanted & (lower < quick.upper)).tolist():
            if trial not in self._tightened:
                placement = self._placements[trial : trial + 1]
                self._tightened[trial] = tighten(
                    self._state, placement, self._order, int(lower[trial]), quick.sent[trial]
                )
            lower[trial], sent[trial] = self._tightened[trial]
        return Bounds(lower, sent)

    def _schemes_of(self, bounds: Bounds) -> Codes:
        return Codes(
            *shorten(
                self._state, self._placements, self._order, bounds.sent, floor=bounds.upper, combine=False
            )
        )
