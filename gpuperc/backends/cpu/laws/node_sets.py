"""Node sets: a message is on the set that its first dart hits."""

from typing import NamedTuple

import numpy as np

from ....jit import implements
from ....model.point import Point
from ....model.stream import law_tables, stream_of
from ..workspace import Words, add, fill, signed
from . import interface
from .darts import Darts, darts_among, first_target


class NodeSets(NamedTuple):
    m: int
    set_starts: Words
    set_nodes: Words
    darts: Darts


def build(point: Point) -> NodeSets:
    tables = law_tables(point)
    darts = darts_among(stream_of(point).packed_key, len(tables["set_starts"]) - 1)
    return NodeSets(point.m, tables["set_starts"], tables["set_nodes"], darts)


def most_copies(point: Point, threshold: int) -> int:
    return point.m * int(np.diff(law_tables(point)["set_starts"]).max())


LAW = interface.LawBuilder(build, most_copies)


@implements(interface.draw_bits, NodeSets)
def draw_bits(law: NodeSets, trial: int, threshold: int, bits: Words, words: int) -> None:
    fill(bits, law.m * words, 0)
    for message in range(law.m):
        chosen = first_target(law.darts, trial, message)
        for index in range(law.set_starts[chosen], law.set_starts[chosen + 1]):
            add(bits, 32 * words * message + law.set_nodes[index])


@implements(interface.draw_lists, NodeSets)
def draw_lists(law: NodeSets, trial: int, threshold: int, starts: Words, nodes: Words) -> None:
    end = signed(0)
    for message in range(law.m):
        chosen = first_target(law.darts, trial, message)
        for index in range(law.set_starts[chosen], law.set_starts[chosen + 1]):
            nodes[np.uint64(end)] = law.set_nodes[index]
            end += 1
        starts[message + 1] = end
