"""An assignment's traffic on a network without broadcast: each node is sent each message it lacks, once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .placement import Placement


@dataclass(frozen=True)
class Transfer:
    """`sender` sends `message` to `receiver`, where so many `functions` need it."""

    sender: str
    receiver: str
    message: str
    functions: int


def transfers_of(
    needs: Iterable[tuple[int, int]], placement: Placement, labels: Sequence[str]
) -> tuple[Transfer, ...]:
    """`needs` has a node and a message for each missing input. The holder that has sent least sends it."""
    functions = Counter((message, node) for node, message in needs)
    sent = np.zeros(len(placement.nodes), np.int64)
    transfers = []
    for message, pairs in groupby(sorted(functions), key=lambda pair: pair[0]):
        holders = placement.holders(message)
        for _, receiver in pairs:
            sender = holders[sent[holders].argmin()]
            sent[sender] += 1
            transfers.append(
                Transfer(
                    sender=placement.nodes[sender],
                    receiver=placement.nodes[receiver],
                    message=labels[message],
                    functions=functions[message, receiver],
                )
            )
    return tuple(transfers)
