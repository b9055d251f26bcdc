"""Runs a point's trials with a load for each node."""

import numpy as np

from ....jit import compiled_entry
from ....model.point import Point
from ....model.stream import stream_of
from .. import workspace
from ..columns import GREEDY, ISOLATED, MISSING, UNCOVERED, Columns
from ..rows import ROW_SOURCES
from ..rows.interface import Integers, Rows, count_missing
from ..workspace import Workspace
from .loads import Loads, allocate, greedy
from .matching import match_roots


def columns(point: Point, trials: Integers) -> Columns:
    """One row for each trial, and one column for each of `point.kernel_statistics`."""
    guess = stream_of(point).threshold
    if not point.critical:
        return _columns_at(point, trials, np.full(len(trials), guess))
    # The first trial's value is a better guess for the others.
    first = _critical_thresholds(point, trials[:1], guess)
    others = _critical_thresholds(point, trials[1:], int(first.max(initial=0)))
    return np.concatenate([first, others])[:, None]


def _critical_thresholds(point: Point, trials: Integers, guess: int) -> Integers:
    """A trial's placements nest in the threshold, so bisection finds the least one that needs no shuffle.

    The steps start small at the guess and double, so the guess only decides how soon a value is bracketed.
    """
    highest = stream_of(point).max_threshold
    fails = np.zeros(len(trials), np.int64)
    succeeds = np.full(len(trials), highest)
    thresholds = np.full(len(trials), max(1, min(guess, highest - 1)))
    stride = guess // 16 + 1
    while len(unsettled := np.flatnonzero(succeeds - fails > 1)):
        tried = thresholds[unsettled]
        needs_shuffle = _columns_at(point, trials[unsettled], tried)[:, UNCOVERED] > 0
        fails[unsettled[needs_shuffle]] = tried[needs_shuffle]
        succeeds[unsettled[~needs_shuffle]] = tried[~needs_shuffle]
        middle = (fails[unsettled] + succeeds[unsettled]) // 2
        thresholds[unsettled] = np.clip(middle, tried - stride, tried + stride)
        stride = min(2 * stride, highest)
    return succeeds


def _columns_at(point: Point, trials: Integers, thresholds: Integers) -> Columns:
    out = np.empty((len(trials), UNCOVERED + 1 if point.critical else len(point.kernel_statistics)), np.int64)
    work = workspace.allocate(point.K, point.n)
    loads = allocate(point.K, point.n, point.capacity)
    first = 0
    for rows, numbers in ROW_SOURCES[point.row_source].batches(point, trials, thresholds):
        batch = slice(first, first + len(numbers))
        _run(rows, numbers, thresholds[batch], work, loads, point.critical, out[batch])
        first = batch.stop
    return out


@compiled_entry
def _run(
    rows: Rows,
    trials: Integers,
    thresholds: Integers,
    work: Workspace,
    loads: Loads,
    is_critical: bool,
    out: Columns,
) -> None:
    for index in range(len(out)):
        trial = trials[index]
        threshold = thresholds[index]
        roots, isolated = greedy(rows, trial, threshold, work, loads)
        out[index, ISOLATED] = isolated
        out[index, GREEDY] = isolated + roots
        # A critical search only asks whether Y is 0, and an isolated function settles that.
        if not (is_critical and isolated):
            roots = match_roots(rows, trial, threshold, work, loads, roots)
        out[index, UNCOVERED] = isolated + roots
        if out.shape[1] > MISSING:
            out[index, MISSING] = count_missing(rows, trial, threshold, work, isolated)
