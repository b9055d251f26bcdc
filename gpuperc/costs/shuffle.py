"""The costs of one placement, each worked out when it is first asked for.

Every solver restarts the shared state, so no result depends on what was asked before it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..workload import Workload
from .exhaustive import is_tiny, shorter_code
from .intermediate import assign_cheapest
from .local_search import shorten
from .raw import RawBounds, quick_bounds, tighten
from .state import Indices, new_state


@dataclass(frozen=True)
class Code:
    """A scheme of `length` broadcasts after which function k runs on node `node_of[k]`."""

    length: int
    node_of: Indices
    groups: Indices | list[list[int]]
    """The messages of each broadcast, or the local search's rings, which only `combinations` unrolls."""

    def combinations(self) -> list[list[int]]:
        """The messages whose XOR each broadcast is."""
        if isinstance(self.groups, list):
            return self.groups
        following = {message: mate for message, mate in enumerate(self.groups.tolist()) if mate >= 0}
        combinations = []
        for member in list(following):
            group = []
            while member in following:
                group.append(member)
                member = following.pop(member)
            if group:
                combinations.append(sorted(group))
        return combinations


class Shuffle:
    """`bits` has the nodes that hold each message, 32 to a word. Ask for schemes only if `possible`."""

    def __init__(self, workload: Workload, bits: NDArray[np.uint32], n: int) -> None:
        self._workload = workload
        self.tiny = is_tiny(workload.m, n)
        self._state = new_state(workload, bits, n)
        self.uncovered, self.intermediate, self._missing = assign_cheapest(self._state, n >= workload.K)
        self.possible = self.intermediate >= 0
        self.cheapest_nodes = self._state.node_of.copy()
        self._quick: RawBounds | None = None
        self._raw: RawBounds | None = None

    def matching(self) -> Indices:
        """The node of each function, or -1, in a maximum matching with nothing sent."""
        assign_cheapest(self._state, may_send=False)
        return self._state.node_of.copy()

    def raw(self) -> RawBounds:
        self._raw = self._raw or tighten(self._state, self._quick_bounds())
        return self._raw

    def uncoded(self) -> Code:
        """The scheme behind `raw().upper`."""
        return self._search(self.raw(), self.raw().upper, combine=False)

    def coded(self) -> Code:
        """A scheme no longer than `uncoded()`, and a shortest one if `tiny`."""
        quick = self._quick_bounds()
        code = self._search(quick, 1, combine=True)
        if self.tiny and code.length > 1:
            if combinations := shorter_code(self._state, code.length):
                return Code(len(combinations), self._state.node_of.copy(), combinations)
        # HiGHS runs only if it could find an uncoded scheme shorter than this one.
        elif code.length > quick.lower and self.raw().upper < code.length:
            return self.uncoded()
        return code

    def _quick_bounds(self) -> RawBounds:
        # One message stands for at most D intermediate values.
        floor = -(-self.intermediate // self._workload.largest_degree)
        self._quick = self._quick or quick_bounds(self._state, self._missing, floor)
        return self._quick

    def _search(self, start: RawBounds, floor: int, combine: bool) -> Code:
        length, ring = shorten(self._state, start.sent, floor, combine)
        return Code(length, self._state.node_of.copy(), ring)
