"""The loops over trials that Python calls. Each fills one row of `out` for each trial from `start` on."""

import numpy as np
from numpy.typing import NDArray

from ...jit import entry, pasted
from .critical import critical_threshold, next_start
from .fixed import OwnNodes, fixed_costs
from .matching import match_roots
from .outage import count_missing
from .rows.direct import DirectRows
from .rows.interface import Rows, greedy
from .rows.placement import PlacementRows
from .workspace import Workspace

Columns = NDArray[np.int64]


@pasted
def _match(rows: Rows, trial: int, threshold: int, work: Workspace, out: Columns, index: int) -> None:
    roots, isolated = greedy(rows, trial, threshold, work)
    left = match_roots(rows, trial, threshold, work, roots, rows.K - roots - isolated)
    out[index, 0], out[index, 1], out[index, 2] = isolated, isolated + roots, isolated + left


@entry
def placement_trials(
    rows: PlacementRows,
    threshold: int,
    work: Workspace,
    start: int,
    out: Columns,
    first_uses: NDArray[np.uint8],
) -> None:
    for index in range(len(out)):
        _match(rows, start + index, threshold, work, out, index)
        out[index, 3] = count_missing(rows, start + index, threshold, work, out[index, 0], first_uses)


@entry
def fixed_trials(rows: PlacementRows, threshold: int, own: OwnNodes, start: int, out: Columns) -> None:
    """Adds to the rows that `placement_trials` has filled."""
    for index in range(len(out)):
        uncovered, values, messages = fixed_costs(rows, start + index, threshold, own)
        is_outage = out[index, 3] > 0
        out[index, 4], out[index, 5], out[index, 6] = (
            uncovered,
            -1 if is_outage else values,
            -1 if is_outage else messages,
        )


@entry
def direct_trials(rows: DirectRows, threshold: int, work: Workspace, start: int, out: Columns) -> None:
    for index in range(len(out)):
        _match(rows, start + index, threshold, work, out, index)


@entry
def critical_trials(rows: Rows, threshold: int, work: Workspace, start: int, out: Columns) -> None:
    guess = threshold
    for index in range(len(out)):
        out[index, 0], was_hard = critical_threshold(rows, start + index, guess, work)
        guess = next_start(threshold, guess, out[index, 0], was_hard)
