"""Exactly M messages to a node: the first M distinct messages that its darts hit."""

from typing import NamedTuple

import numpy as np

from ....jit import compiled, implements
from ....model.point import Point
from ....model.stream import stream_of
from ..workspace import Words, add, fill, signed
from . import interface
from .darts import Darts, darts_among, list_distinct, unmark


class Memory(NamedTuple):
    m: int
    n: int
    darts: Darts
    marks: Words
    listed: Words
    """The messages of one node."""


def build(point: Point) -> Memory:
    return Memory(
        m=point.m,
        n=point.n,
        darts=darts_among(stream_of(point).packed_key, point.m),
        marks=np.zeros(point.m // 32 + 1, np.uint32),
        listed=np.empty(point.m + 1, np.uint32),
    )


LAW = interface.LawBuilder(build, most_copies=lambda point, threshold: point.n * threshold)


@compiled
def _list_messages(law: Memory, trial: int, node: int, memory: int) -> None:
    list_distinct(law.darts, trial, node, law.marks, law.listed, signed(0), memory)
    unmark(law.marks, law.listed, signed(0), memory)


@implements(interface.draw_bits, Memory)
def draw_bits(law: Memory, trial: int, threshold: int, bits: Words, words: int) -> None:
    fill(bits, law.m * words, 0)
    for node in range(law.n):
        _list_messages(law, trial, node, threshold)
        for index in range(threshold):
            add(bits, 32 * words * law.listed[np.uint64(index)] + node)


@implements(interface.draw_lists, Memory)
def draw_lists(law: Memory, trial: int, threshold: int, starts: Words, nodes: Words) -> None:
    """A counting sort by message. Drawing twice is cheaper than keeping every node's list."""
    fill(starts, law.m + 1, 0)
    for node in range(law.n):
        _list_messages(law, trial, node, threshold)
        for index in range(threshold):
            starts[law.listed[np.uint64(index)]] += 1
    for message in range(law.m):
        starts[message + 1] += starts[message]
    # Each entry of `starts` is now its list's end, and moves back to the start as the list fills.
    for node in range(law.n):
        _list_messages(law, trial, node, threshold)
        for index in range(threshold):
            message = law.listed[np.uint64(index)]
            starts[message] -= 1
            nodes[starts[message]] = node
