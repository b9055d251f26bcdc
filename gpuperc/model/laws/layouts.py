"""Lists of node sets: the built-in layouts, and a user's own."""

import hashlib
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError, whole_number
from ..limits import MAX_NODES, MAX_SET_MEMBERS
from .projective_plane import largest_order, plane_lines, plane_size

BUILT_IN_LAYOUT = re.compile(r"grid|plane|(ring|copysets):\d{1,9}")

SetArrays = tuple[NDArray[np.uint32], NDArray[np.uint32]]


class NodeSets:
    """A built-in layout, by its name, or the given sets of nodes. `name` then says where they came from."""

    def __init__(self, sets: Iterable[Iterable[int]] | None = None, name: str = "from a list") -> None:
        self.name = name
        self._listed = None if sets is None else _flattened(_checked_sets(sets))
        self._identity = name
        if self._listed is not None:
            digest = hashlib.sha256(np.concatenate(self._listed).astype("<u4").tobytes()).hexdigest()
            self._identity = f"listed {len(self._listed[0]) - 1} {digest}"

    @staticmethod
    def of(given: Any) -> "NodeSets":
        if isinstance(given, NodeSets):
            return given
        if not isinstance(given, str):
            return NodeSets(given)
        if not BUILT_IN_LAYOUT.fullmatch(given):
            raise GpupercError(f"unknown node sets {given!r}: use grid, plane, ring:R or copysets:R")
        layout, _, size = given.partition(":")
        if size:
            layout += f":{whole_number(f'the R of {layout}:R', int(size), 1, MAX_NODES)}"
        return NodeSets(name=layout)

    @property
    def is_listed(self) -> bool:
        return self._listed is not None

    def check(self, n: int) -> None:
        if self._listed is None:
            _check_built_in(self.name, n)
        elif (highest := int(self._listed[1].max())) >= n:
            raise GpupercError(
                f"the node sets {self.name} name node {highest:,}, "
                f"and {n:,} nodes are numbered 0 to {n - 1:,}"
            )

    def arrays(self, n: int) -> SetArrays:
        """Where each set starts, with the end of the last; and all the sets' nodes, each set in order."""
        return self._listed or _built_in(self.name, n)

    def sets(self, n: int) -> list[NDArray[np.uint32]]:
        starts, nodes = self.arrays(n)
        return [nodes[start:stop] for start, stop in pairwise(starts)]

    def __str__(self) -> str:
        """Text that is equal for two lists exactly when they are the same. It seeds their streams."""
        return self._identity

    def __repr__(self) -> str:
        return f"NodeSets({self.name!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NodeSets) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def _checked_sets(sets: Any) -> list[list[int]]:
    try:
        listed = [list(members) for members in sets]
    except TypeError:
        raise GpupercError("node sets are a layout's name, or a list of lists of nodes") from None
    if not listed or not all(listed):
        raise GpupercError("there must be at least one node set, and at least one node in each")
    whole_number("the number of nodes in all sets together", sum(map(len, listed)), 1, MAX_SET_MEMBERS)
    checked = [
        sorted(whole_number("a node", node, 0, MAX_NODES - 1) for node in members) for members in listed
    ]
    for index, members in enumerate(checked):
        if len(set(members)) < len(members):
            raise GpupercError(f"node set {index} names a node twice")
    return checked


def _flattened(sets: Any) -> SetArrays:
    starts = np.cumsum([0, *map(len, sets)])
    return starts.astype(np.uint32), np.concatenate(sets).astype(np.uint32)


def _check_built_in(name: str, n: int) -> None:
    layout, _, given_size = name.partition(":")
    size = int(given_size or math.isqrt(n) * (2 if layout == "grid" else 1))
    if given_size and size > n:
        raise GpupercError(f"{name} needs at least {size:,} nodes, and n is {n:,}")
    if layout != "copysets" and n * size > MAX_SET_MEMBERS:
        raise GpupercError(
            f"the sets of {name} on {n:,} nodes would list over {MAX_SET_MEMBERS:,} nodes in all"
        )
    if layout == "plane" and (n < plane_size(2) or plane_size(largest_order(n)) != n):
        nearest = plane_size(largest_order(max(n, plane_size(2))))
        raise GpupercError(
            f"no projective plane has {n:,} nodes: "
            f"n must be q² + q + 1 for a prime power q, such as {nearest:,}"
        )


@lru_cache(maxsize=4)
def _built_in(name: str, n: int) -> SetArrays:
    layout, _, size = name.partition(":")
    if layout == "grid":
        return _flattened(_grid(n))
    if layout == "plane":
        sets = plane_lines(largest_order(n))
    elif layout == "ring":
        sets = (np.arange(n)[:, None] + np.arange(int(size))) % n
    else:
        # The n mod R nodes that are left over hold nothing.
        sets = np.arange(n - n % int(size)).reshape(-1, int(size))
    starts = np.arange(len(sets) + 1) * sets.shape[1]
    return starts.astype(np.uint32), np.sort(sets, axis=1).astype(np.uint32).ravel()


def _grid(n: int) -> list[NDArray[np.int64]]:
    """Each node's row and column. The last row may be short, and any two sets still share a node."""
    width = math.isqrt(n - 1) + 1
    sets = []
    for node in range(n):
        row_start = node - node % width
        row = np.arange(row_start, min(row_start + width, n))
        sets.append(np.union1d(row, np.arange(node % width, n, width)))
    return sets
