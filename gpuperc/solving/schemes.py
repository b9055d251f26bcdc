"""A scheme in the user's own names: who computes what, who sends what, and how each node decodes."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor

from .placement import Placement


@dataclass(frozen=True)
class Broadcast:
    """`sender` sends the XOR of `messages`, all of which it holds."""

    sender: str
    messages: tuple[str, ...]


@dataclass(frozen=True)
class Delivery:
    """`node` gets `message` as the XOR of these `broadcasts` (indices) and of these messages of its `own`."""

    node: str
    message: str
    broadcasts: tuple[int, ...]
    own: tuple[str, ...]


@dataclass(frozen=True)
class Scheme:
    assignment: tuple[str, ...]
    """The node that computes each function."""
    broadcasts: tuple[Broadcast, ...]
    deliveries: tuple[Delivery, ...]
    lower: int
    """No scheme of this kind has fewer broadcasts."""

    @property
    def length(self) -> int:
        return len(self.broadcasts)

    @property
    def exact(self) -> bool:
        """Whether `length` is proved to be the least. If not, it is an upper bound."""
        return self.length == self.lower


@dataclass(frozen=True)
class SchemeBuilder:
    """Turns the solvers' numbers into schemes with names, senders and the way each node decodes."""

    functions: list[list[int]]
    labels: Sequence[str]
    placement: Placement

    def intermediate(self, node_of: list[int]) -> Scheme:
        needs = self.needs(node_of)
        deliveries = [
            self._delivery(node, message, [index], []) for index, (node, message) in enumerate(needs)
        ]
        return self._named(node_of, [[message] for _, message in needs], deliveries, len(needs))

    def scheme(self, node_of: list[int], combinations: list[list[int]], lower: int) -> Scheme:
        sent_in = {message: index for index, group in enumerate(combinations) for message in group}
        deliveries = [
            self._decoding(node, message, combinations, sent_in[message])
            for node, message in self.needs(node_of)
        ]
        return self._named(node_of, combinations, deliveries, lower)

    def needs(self, node_of: list[int]) -> list[tuple[int, int]]:
        """A node and a message for each input that a function's node lacks, in the functions' order."""
        return [
            (node, message)
            for node, function in zip(node_of, self.functions, strict=True)
            for message in function
            if not self.placement.holds(node, message)
        ]

    def _decoding(self, node: int, message: int, combinations: list[list[int]], likely: int) -> Delivery:
        """How `node` gets `message`.

        The broadcast `likely` is enough, except in the optimal codes of tiny cases. Those have so few
        broadcasts that every subset can be tried.
        """
        indices = range(len(combinations))
        subsets = (subset for size in indices for subset in itertools.combinations(indices, size + 1))
        for subset in itertools.chain([(likely,)], subsets):
            terms = reduce(xor, (set(combinations[index]) for index in subset))
            if [term for term in terms if not self.placement.holds(node, term)] == [message]:
                return self._delivery(node, message, subset, sorted(terms - {message}))
        raise AssertionError(f"node {node} cannot decode message {message}")

    def _delivery(self, node: int, message: int, broadcasts: Sequence[int], own: list[int]) -> Delivery:
        return Delivery(self.placement.nodes[node], self.labels[message], tuple(broadcasts), self._names(own))

    def _named(
        self, node_of: list[int], combinations: list[list[int]], deliveries: list[Delivery], lower: int
    ) -> Scheme:
        nodes = self.placement.nodes
        broadcasts = (
            Broadcast(nodes[self.placement.first_holder(group)], self._names(group)) for group in combinations
        )
        return Scheme(tuple(nodes[node] for node in node_of), tuple(broadcasts), tuple(deliveries), lower)

    def _names(self, messages: list[int]) -> tuple[str, ...]:
        return tuple(self.labels[message] for message in messages)
