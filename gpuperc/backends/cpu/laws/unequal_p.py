"""A p for each message: the paper's bit planes, compared with a threshold of the message's own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import implements
from ....model.point import Point
from ....model.stream import law_tables, stream_of
from ..simd import VECTOR_WIDTH, counting_from, load, store
from ..workspace import Words, node_bitmap
from . import interface
from .bernoulli import holders


class UnequalP(NamedTuple):
    key: int
    message_thresholds: NDArray[np.int64]
    all_nodes: Words


def build(point: Point) -> UnequalP:
    thresholds = law_tables(point)["message_thresholds"].view(np.int64)
    return UnequalP(stream_of(point).packed_key, thresholds, node_bitmap(point.n, point.n))


LAW = interface.LawBuilder(build)


@implements(interface.draw_bits, UnequalP)
def draw_bits(law: UnequalP, trial: int, threshold: int, bits: Words, words: int) -> None:
    """A vector may reach into rows that are drawn later, or into the spare words after the last."""
    for message in range(len(law.message_thresholds)):
        own_threshold = law.message_thresholds[message]
        for word in range(0, words, VECTOR_WIDTH):
            held = holders(
                law.key, trial, message, counting_from(word), own_threshold, load(law.all_nodes, word)
            )
            store(bits, message * words + word, held)
