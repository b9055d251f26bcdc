"""Draws whole what a trial only looks into: its placement, its rows and its matchings."""

import numpy as np
from numpy.typing import NDArray

from ...jit import entry
from ...model.point import Point
from . import workspace
from .backend import rows_of
from .matching import match_roots
from .rows.interface import Rows, greedy, list_row
from .rows.placement import PlacementRows, store_messages
from .simd import LANES
from .workspace import Words, Workspace, has, longest_row

Integers = NDArray[np.int64]


def placement_bits(point: Point, trial: int, threshold: int) -> Words:
    rows = rows_of(point)
    assert isinstance(rows, PlacementRows)
    bits = np.empty((point.m, rows.words + LANES), np.uint32)
    _draw_placement(rows._replace(stored=bits.ravel()), trial, threshold)
    return np.ascontiguousarray(bits[:, : rows.words])


def row_starts(point: Point, trial: int, threshold: int) -> Integers:
    """Where each row would start in `row_nodes`, and where the last would end."""
    starts = np.zeros(point.K + 1, np.int64)
    _draw_rows(
        rows_of(point), trial, threshold, starts, np.empty(longest_row.py_func(point.n), np.uint32), False
    )
    return starts


def row_nodes(point: Point, trial: int, threshold: int, starts: Integers) -> NDArray[np.int32]:
    nodes = np.empty(starts[-1] + 1, np.uint32)
    _draw_rows(rows_of(point), trial, threshold, starts, nodes, True)
    return nodes[:-1].view(np.int32)


def matchings(point: Point, trial: int, threshold: int) -> tuple[Integers, Integers]:
    """A maximum matching and greedy's, as the node of each function or -1."""
    found = np.full((2, point.K), -1)
    _draw_matchings(rows_of(point), trial, threshold, workspace.allocate(point.K, point.n), found)
    return found[1], found[0]


@entry
def _draw_placement(rows: PlacementRows, trial: int, threshold: int) -> None:
    store_messages(rows, trial, threshold)


@entry
def _draw_rows(rows: Rows, trial: int, threshold: int, starts: Integers, nodes: Words, keep: bool) -> None:
    for function in range(rows.K):
        at = starts[function] if keep else 0
        starts[function + 1] = starts[function] + list_row(rows, trial, function, threshold, nodes, at) - at


@entry
def _draw_matchings(rows: Rows, trial: int, threshold: int, work: Workspace, found: Integers) -> None:
    roots, isolated = greedy(rows, trial, threshold, work)
    for stage in range(2):
        if stage:
            match_roots(rows, trial, threshold, work, roots, rows.K - roots - isolated)
        for node in range(rows.n):
            if not has(work.free, node):
                found[stage, work.owner[node]] = node
