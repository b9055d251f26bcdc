"""Rows read from a whole placement that is kept as a list of nodes for each message.

It suits few copies on many nodes: time and memory are linear in the copies, whatever n is.
"""

from typing import NamedTuple

import numpy as np

from ....jit import implements, llvm_inline
from ..laws.darts import unmark
from ..workspace import Words, Workspace, add, has, signed
from . import interface as source
from .scan import first_free_of_row


class ListRows(NamedTuple):
    """A batch of placements, with a row of `starts` and of `nodes` for each. Its trials count from 0."""

    K: int
    n: int
    m: int
    inputs: int
    functions: Words
    """Flat: function k's messages start at k * inputs."""
    starts: Words
    nodes: Words
    marks: Words
    """A bitmap of nodes, clear between calls."""


@implements(source.prepare, ListRows)
def prepare(rows: ListRows, trial: int, threshold: int) -> None:
    """The batch is already drawn."""


@llvm_inline
def _list_of(rows: ListRows, trial: int, slot: int) -> tuple[int, int]:
    """Where the trial's row of `nodes` has the holders of the message `functions[slot]`."""
    message = np.uint64(rows.functions[np.uint64(slot)])
    row = np.uint64(trial)
    return signed(rows.starts[row, message]), signed(rows.starts[row, message + np.uint64(1)])


@implements(source.list_row, ListRows)
def list_row(rows: ListRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    nodes = rows.nodes[np.uint64(trial)]
    first = function * rows.inputs
    start, end = _list_of(rows, trial, first)
    row_end = at
    for index in range(start, end):
        out[np.uint64(row_end)] = nodes[np.uint64(index)]
        row_end += 1
    for slot in range(first + 1, first + rows.inputs):
        start, end = _list_of(rows, trial, slot)
        for index in range(start, end):
            add(rows.marks, nodes[np.uint64(index)])
        kept = at
        for index in range(at, row_end):
            node = out[np.uint64(index)]
            out[np.uint64(kept)] = node
            kept += has(rows.marks, node)
        row_end = kept
        unmark(rows.marks, nodes, start, end)
    return row_end


@implements(source.first_free, ListRows)
def first_free(rows: ListRows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    return first_free_of_row(rows, trial, function, threshold, work)


@implements(source.count_missing, ListRows)
def count_missing(rows: ListRows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    missing = 0
    for message in range(rows.m if isolated else 0):
        missing += rows.starts[trial, message] == rows.starts[trial, message + 1]
    return missing
