"""Exactly r replicas: a message is on the first r distinct nodes that its darts hit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import compiled, implements, llvm_inline
from ....model.philox import LOW_WORD
from ....model.point import Point
from ....model.stream import law_tables, stream_of
from ..workspace import Words, fill, signed
from . import interface
from .darts import GROUP, Darts, darts_among, draw_group, list_distinct, unmark


class Replicas(NamedTuple):
    m: int
    replicas: Words
    """Of each message. Empty where the threshold is every message's r."""
    darts: Darts
    marks: Words
    listed: Words
    group_holders: NDArray[np.uint64]
    """On at most 64 nodes: the nodes of each message of a group, and then how many each still lacks."""


def build(point: Point) -> Replicas:
    return Replicas(
        m=point.m,
        replicas=law_tables(point)["replicas"],
        darts=darts_among(stream_of(point).packed_key, point.n),
        marks=np.zeros(point.n // 32 + 1, np.uint32),
        listed=np.empty(point.n + 1, np.uint32),
        group_holders=np.empty(2 * GROUP, np.uint64),
    )


def most_copies(point: Point, threshold: int) -> int:
    return int(law_tables(point)["replicas"].sum()) + point.m * threshold


LAW = interface.LawBuilder(build, most_copies)


@llvm_inline
def _replicas_of(law: Replicas, message: int, threshold: int) -> int:
    return signed(law.replicas[np.uint64(message)]) if len(law.replicas) else threshold


@implements(interface.draw_lists, Replicas)
def draw_lists(law: Replicas, trial: int, threshold: int, starts: Words, nodes: Words) -> None:
    start = signed(0)
    for message in range(law.m):
        end = start + _replicas_of(law, message, threshold)
        list_distinct(law.darts, trial, message, law.marks, nodes, start, end)
        unmark(law.marks, nodes, start, end)
        starts[np.uint64(message + 1)] = end
        start = end


@implements(interface.draw_bits, Replicas)
def draw_bits(law: Replicas, trial: int, threshold: int, bits: Words, words: int) -> None:
    if words <= 2 and not len(law.replicas):
        _draw_on_64_nodes(law, trial, threshold, bits, words)
        return
    fill(bits, law.m * words, 0)
    for message in range(law.m):
        replicas = _replicas_of(law, message, threshold)
        list_distinct(law.darts, trial, message, bits[message * words :], law.listed, signed(0), replicas)


@compiled
def _draw_on_64_nodes(law: Replicas, trial: int, replicas: int, bits: Words, words: int) -> None:
    """A message's nodes fit one integer, so LLVM can throw the darts of a whole group side by side."""
    state = law.group_holders
    for first in range(0, law.m, GROUP):
        for member in range(GROUP):
            state[member] = 0
            state[GROUP + member] = replicas
        position = signed(0)
        while _throw_block(law.darts, trial, first, position, state):
            position += 1
        for member in range(min(GROUP, law.m - first)):
            row = (first + member) * words
            bits[np.uint64(row + words - 1)] = state[member] >> np.uint64(32)
            bits[np.uint64(row)] = state[member]


@llvm_inline
def _throw_block(darts: Darts, trial: int, first: int, position: int, state: NDArray[np.uint64]) -> bool:
    """Throws four darts for each message of the group, and says whether any still lacks a replica."""
    draw_group(darts, trial, first, position)
    nodes = darts.size & LOW_WORD
    any_lacking = 0
    for member in range(GROUP):
        holders = signed(state[member])
        lacking = signed(state[GROUP + member])
        for word in range(4):
            product = signed(darts.group_blocks[word * GROUP + member]) * nodes
            is_wanted = (lacking > 0) & ((product & LOW_WORD) >= darts.reject_below)
            new_holder = (signed(is_wanted) << ((product >> 32) & 63)) & ~holders
            holders |= new_holder
            lacking -= new_holder != 0
        state[member] = holders
        state[GROUP + member] = lacking
        any_lacking |= lacking
    return any_lacking != 0
