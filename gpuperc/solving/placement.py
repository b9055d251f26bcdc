"""One placement: named nodes, and which of a workload's messages each holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..costs.limits import check_shape
from ..costs.survivors import without_nodes
from ..errors import GpupercError
from ..model.workload import Workload
from ..readers.ids import some


@dataclass(frozen=True)
class Placement:
    nodes: tuple[str, ...]
    bits: NDArray[np.uint32]
    """A row for each message, in which node i is bit i % 32 of word i // 32."""
    capacities: tuple[int, ...] | None = None
    """How many functions each node computes, if the placement itself says so."""
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(holdings: Mapping[str, Sequence[str]], workload: Workload) -> "Placement":
        """From each node's name to the labels of its messages."""
        check_shape(workload, len(holdings))
        number_of = {label: number for number, label in enumerate(workload.labels)}
        bits = np.zeros((workload.m, -(-len(holdings) // 32)), np.uint32)
        for node, labels in enumerate(holdings.values()):
            bits[[number_of[label] for label in labels], node // 32] |= 1 << (node % 32)
        return Placement(tuple(holdings), bits)

    def holds(self, node: int, message: int) -> bool:
        return bool((self._node_sets[message] >> node) & 1)

    def messages_on(self, node: int) -> list[int]:
        return np.flatnonzero((self.bits[:, node // 32] >> (node % 32)) & 1).tolist()

    def holders(self, message: int) -> NDArray[np.int64]:
        return np.flatnonzero(np.unpackbits(self.bits[message].view(np.uint8), bitorder="little"))

    def first_holder(self, messages: Sequence[int]) -> int:
        """The first node that holds all of `messages`."""
        holders = -1
        for message in messages:
            holders &= self._node_sets[message]
        return (holders & -holders).bit_length() - 1

    def numbers_of(self, names: Any) -> list[int]:
        """The nodes that are named in a list, or in text with commas."""
        number_of = {name: number for number, name in enumerate(self.nodes)}
        given = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        numbers = set()
        for text in map(str, given):
            for name in [text] if text in number_of else map(str.strip, text.split(",")):
                if name not in number_of:
                    raise GpupercError(f"no node is named {name!r}: the nodes are {some(self.nodes)}")
                numbers.add(number_of[name])
        return sorted(numbers)

    def without(self, failed: Sequence[int]) -> "Placement":
        """The surviving nodes, and the copies that they hold."""
        survivors = np.delete(np.arange(len(self.nodes)), failed).tolist()
        if not survivors:
            raise GpupercError(f"the failures would leave none of the {len(self.nodes):,} nodes")
        return Placement(
            nodes=tuple(self.nodes[node] for node in survivors),
            bits=without_nodes(self.bits, len(self.nodes), failed),
            capacities=self.capacities and tuple(self.capacities[node] for node in survivors),
            notes=self.notes,
        )

    @cached_property
    def _node_sets(self) -> list[int]:
        """Each row of `bits` as one integer, whose single bits are far quicker to read than an array's."""
        return [int.from_bytes(row.tobytes(), "little") for row in self.bits]
