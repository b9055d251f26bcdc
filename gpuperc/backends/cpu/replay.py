"""Draws whole what a trial only looks into: its placement, its rows and its matchings."""

import numpy as np
from numpy.typing import NDArray

from ...jit import compiled_entry
from ...model.point import Point
from . import workspace
from .backend import keeps_loads
from .capacity import loads as capacity
from .capacity import matching as capacity_matching
from .laws.failures import survivor_bitmaps
from .matching import match_roots
from .rows import ROW_SOURCES
from .rows.interface import Integers, Rows, greedy, list_row, prepare
from .workspace import Words, Workspace, has, longest_row, signed


def failed_nodes(point: Point, trial: int) -> Integers:
    return ROW_SOURCES[point.row_source].failed_nodes(point, trial)


def placement_bits(point: Point, trial: int, threshold: int) -> Words:
    """The surviving copies, in as many words as all n nodes need."""
    bits = ROW_SOURCES[point.row_source].placement_bits(point, trial, threshold)
    if not point.failures or not point.law.is_the_papers:
        return bits
    # The paper's law runs on the survivors alone, whose last word may end early.
    (alive,) = survivor_bitmaps(point, np.array([trial]))
    return np.pad(bits, ((0, 0), (0, len(alive) - bits.shape[1]))) & alive


def row_starts(point: Point, trial: int, threshold: int) -> Integers:
    """Where each row would start in `row_nodes`, and where the last would end."""
    starts = np.zeros(point.K + 1, np.int64)
    one_row = np.empty(longest_row.py_func(point.n), np.uint32)
    _draw_rows(*_rows_of_trial(point, trial, threshold), threshold, starts, one_row, False)
    return starts


def row_nodes(point: Point, trial: int, threshold: int, starts: Integers) -> NDArray[np.int32]:
    # A source may write candidates past a row's end.
    nodes = np.empty(starts[-1] + longest_row.py_func(point.n), np.uint32)
    _draw_rows(*_rows_of_trial(point, trial, threshold), threshold, starts, nodes, True)
    return nodes[: starts[-1]].view(np.int32)


def matchings(point: Point, trial: int, threshold: int) -> tuple[Integers, Integers]:
    """A maximum matching and greedy's, as the node of each function or -1."""
    rows, trial = _rows_of_trial(point, trial, threshold)
    work = workspace.allocate(rows.K, rows.n)
    found = np.full((2, point.K), -1)
    if keeps_loads(point):
        _draw_assignments(
            rows, trial, threshold, work, capacity.allocate(rows.K, rows.n, point.capacity), found
        )
    else:
        _draw_matchings(rows, trial, threshold, work, found)
    by_greedy, maximum = found
    return maximum, by_greedy


def _rows_of_trial(point: Point, trial: int, threshold: int) -> tuple[Rows, int]:
    """The rows, and the number by which they know the trial."""
    rows, numbers = next(
        ROW_SOURCES[point.row_source].batches(point, np.array([trial]), np.array([threshold]))
    )
    return rows, int(numbers[0])


@compiled_entry
def _draw_rows(rows: Rows, trial: int, threshold: int, starts: Integers, nodes: Words, keep: bool) -> None:
    prepare(rows, trial, threshold)
    for function in range(rows.K):
        at = starts[function] if keep else 0
        length = list_row(rows, trial, function, threshold, nodes, at) - at
        starts[function + 1] = starts[function] + length


@compiled_entry
def _draw_matchings(rows: Rows, trial: int, threshold: int, work: Workspace, found: Integers) -> None:
    roots, isolated = greedy(rows, trial, threshold, work)
    for stage in range(2):
        if stage:
            match_roots(rows, trial, threshold, work, roots, rows.K - roots - isolated)
        for node in range(rows.n):
            if not has(work.free, node):
                found[stage, work.owner[node]] = node


@compiled_entry
def _draw_assignments(
    rows: Rows, trial: int, threshold: int, work: Workspace, loads: capacity.Loads, found: Integers
) -> None:
    roots, _ = capacity.greedy(rows, trial, threshold, work, loads)
    for stage in range(2):
        if stage:
            capacity_matching.match_roots(rows, trial, threshold, work, loads, roots)
        for node in range(rows.n):
            function = signed(work.owner[node])
            for index in range(loads.load[node]):
                if not has(work.free, node):
                    function = signed(loads.slots[loads.first_slot[node] + index])
                found[stage, function] = node
                function = signed(loads.earlier[function])
