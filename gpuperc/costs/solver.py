"""The costs of a batch of placements, each worked out when it is first asked for.

A kernel takes the whole batch, so threads seldom need the GIL. It starts each trial afresh, so no result
depends on the batch, or on what was asked before.
"""

from dataclasses import dataclass

import numpy as np

from ..model.workload import Workload
from .exact_codes import is_tiny, shorten_exactly
from .intermediate import assign_cheapest
from .local_search import Schemes, shorten
from .raw import Bounds, quick_bounds, tighten
from .state import Flags, Indices, Placements, Words, by_degree, new_state


@dataclass(frozen=True)
class Codes(Schemes):
    bases: Words | None = None
    """Where a trial's row is not all zero, its bit masks replace the groups of `ring`."""

    def combinations(self, trial: int) -> list[list[int]]:
        """The messages whose XOR each broadcast is."""
        ring = self.ring[trial].tolist()
        if self.bases is not None and self.bases[trial].any():
            masks = self.bases[trial, : self.length[trial]]
            return [[message for message in range(len(ring)) if mask >> message & 1] for mask in masks]
        groups = []
        for member in range(len(ring)):
            group = []
            while ring[member] >= 0:
                group.append(member)
                ring[member], member = -1, ring[member]
            if group:
                groups.append(sorted(group))
        return groups


class Shuffles:
    """Every cost is -1 in a trial that has no scheme: in an outage, or when K exceeds n."""

    def __init__(self, workload: Workload, n: int, placements: Placements) -> None:
        self.tiny = is_tiny(workload.m, n)
        self._workload, self._placements = workload, placements
        self._state, self._order = new_state(workload, n), by_degree(workload)
        self.cheapest = assign_cheapest(self._state, placements, may_send=n >= workload.K)
        self._quick: Bounds | None = None
        self._tightened: dict[int, tuple[int, Flags]] = {}

    def matchings(self) -> Indices:
        """The node of each function, or -1, in a maximum matching with nothing sent."""
        return assign_cheapest(self._state, self._placements, may_send=False).nodes

    def raw(self) -> Bounds:
        return self._bounds(np.ones(len(self._placements), np.bool_))

    def uncoded(self) -> Codes:
        """The schemes behind `raw().upper`."""
        return self._schemes_of(self.raw())

    def coded(self) -> Codes:
        """Schemes no longer than `uncoded()`, and the shortest of all if `tiny`."""
        quick = self._quick_bounds()
        floor = np.minimum(quick.lower, 1)
        found = shorten(self._state, self._placements, self._order, quick.sent, floor, combine=True)
        if self.tiny:
            bases = shorten_exactly(self._state, self._placements, found.length, found.nodes)
            return Codes(found.length, found.nodes, found.ring, bases)
        # HiGHS runs only where it could find an uncoded scheme shorter than the code.
        bounds = self._bounds(found.length > quick.lower)
        if (beaten := bounds.upper < found.length).any():
            uncoded = self._schemes_of(bounds)
            for field, values in vars(found).items():
                values[beaten] = getattr(uncoded, field)[beaten]
        return Codes(found.length, found.nodes, found.ring)

    def _quick_bounds(self) -> Bounds:
        if self._quick is None:
            # One message stands for at most D intermediate values.
            cost = self.cheapest.cost
            lower = np.where(cost < 0, -1, -(-cost // self._workload.largest_degree))
            start = Bounds(lower, self.cheapest.missing)
            self._quick = quick_bounds(self._state, self._placements, self._order, start)
        return self._quick

    def _bounds(self, wanted: Flags) -> Bounds:
        """The quick bounds, tightened by HiGHS in the trials `wanted`."""
        quick = self._quick_bounds()
        lower, sent = quick.lower.copy(), quick.sent.copy()
        for trial in np.flatnonzero(wanted & (lower < quick.upper)).tolist():
            if trial not in self._tightened:
                placement = self._placements[trial : trial + 1]
                start = int(lower[trial]), quick.sent[trial]
                self._tightened[trial] = tighten(self._state, placement, self._order, *start)
            lower[trial], sent[trial] = self._tightened[trial]
        return Bounds(lower, sent)

    def _schemes_of(self, bounds: Bounds) -> Codes:
        found = shorten(self._state, self._placements, self._order, bounds.sent, bounds.upper, combine=False)
        return Codes(found.length, found.nodes, found.ring)
