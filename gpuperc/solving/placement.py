"""A given placement: named nodes, and which of a workload's messages each holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..costs.limits import check_shape
from ..errors import GpupercError
from ..model.workload import Workload
from ..readers.ids import canonical


@dataclass(frozen=True)
class Placement:
    nodes: tuple[str, ...]
    bits: NDArray[np.uint32]
    """A row for each message, in which node i is bit i % 32 of word i // 32."""
    notes: tuple[str, ...] = ()

    def holds(self, node: int, message: int) -> bool:
        return bool(self.bits[message, node // 32] >> node % 32 & 1)

    def sender(self, messages: Sequence[int]) -> int:
        """The first node that holds all of `messages`."""
        holders = np.bitwise_and.reduce(self.bits[list(messages)])
        word = int(np.flatnonzero(holders)[0])
        return 32 * word + (int(holders[word]) & -int(holders[word])).bit_length() - 1


def placement_of(holdings: Any, workload: Workload, notes: Iterable[str] = ()) -> Placement:
    """From a mapping of nodes to their messages, a list of such lists, or a boolean array of shape (m, n)."""
    if isinstance(holdings, np.ndarray):
        return _from_matrix(holdings, workload)
    if not isinstance(holdings, Iterable) or isinstance(holdings, str | bytes):
        raise GpupercError(f"a placement is a file, a mapping, a list or an array, not {holdings!r}")
    pairs = list(holdings.items() if isinstance(holdings, Mapping) else enumerate(holdings))
    nodes = tuple(str(node) for node, _ in pairs)
    _check_nodes(workload, len(nodes))
    number_of = {label: number for number, label in enumerate(workload.labels)}
    if len(number_of) < workload.m or len(set(nodes)) < len(nodes):
        raise GpupercError("two messages or two nodes have names that are spelled alike, such as 1 and '1'")
    bits = np.zeros((workload.m, -(-len(nodes) // 32)), np.uint32)
    unneeded: dict[str, None] = {}
    for index, (node, messages) in enumerate(pairs):
        if not isinstance(messages, Iterable) or isinstance(messages, str | bytes):
            raise GpupercError(f"node {node} must hold a list of messages, not {messages!r}")
        names = [name if name in number_of else canonical(name) for name in map(str, messages)]
        bits[[number_of[name] for name in names if name in number_of], index // 32] |= 1 << index % 32
        unneeded.update((name, None) for name in names if name not in number_of)
    if unneeded and not bits.any():
        raise GpupercError(
            f"the placement names none of the workload's messages: it has {some(list(unneeded))}, "
            f"and the workload has {some(workload.labels)}"
        )
    ignored = [f"ignored, as no function needs them: {some(list(unneeded))}"] if unneeded else []
    return Placement(nodes, bits, (*notes, *ignored))


def some(names: Sequence[str], shown: int = 6) -> str:
    """The first few names, for a message."""
    listed = ", ".join(name if len(name) <= 40 else name[:39] + "…" for name in names[:shown])
    return listed if len(names) <= shown else f"{listed} and {len(names) - shown:,} more"


def _from_matrix(matrix: NDArray[Any], workload: Workload) -> Placement:
    if matrix.ndim != 2 or len(matrix) != workload.m or not ((matrix == 0) | (matrix == 1)).all():
        raise GpupercError(
            f"a placement array has a row of true and false for each of the {workload.m:,} messages, and "
            f"this one has shape {matrix.shape} and type {matrix.dtype}; give lists of messages as a list"
        )
    n = matrix.shape[1]
    _check_nodes(workload, n)
    bits = np.zeros((workload.m, -(-n // 32)), np.uint32)
    bits.view(np.uint8)[:, : -(-n // 8)] = np.packbits(matrix == 1, axis=1, bitorder="little")
    return Placement(tuple(map(str, range(n))), bits)


def _check_nodes(workload: Workload, n: int) -> None:
    if not n:
        raise GpupercError("the placement has no nodes")
    check_shape(workload, n)
