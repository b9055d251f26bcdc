"""The loops over trials that Python calls. Each fills one row of `out` for each trial from `start` on."""

from ...jit import compiled_entry
from .columns import (
    CRITICAL,
    FIXED_INTERMEDIATE,
    FIXED_RAW,
    FIXED_UNCOVERED,
    GREEDY,
    ISOLATED,
    MISSING,
    UNCOVERED,
    Columns,
)
from .critical import critical_threshold, next_start
from .fixed import OwnNodes, fixed_costs
from .matching import match_roots
from .rows.interface import Integers, Rows, count_missing, greedy
from .rows.placement_rows import PlacementRows
from .workspace import Workspace


@compiled_entry
def plain_trials(rows: Rows, threshold: int, work: Workspace, start: int, out: Columns) -> None:
    for index in range(len(out)):
        trial = start + index
        roots, isolated = greedy(rows, trial, threshold, work)
        matched = rows.K - roots - isolated
        out[index, ISOLATED] = isolated
        out[index, GREEDY] = isolated + roots
        out[index, UNCOVERED] = isolated + match_roots(rows, trial, threshold, work, roots, matched)
        if out.shape[1] > MISSING:
            out[index, MISSING] = count_missing(rows, trial, threshold, work, isolated)


@compiled_entry
def fixed_trials(rows: PlacementRows, threshold: int, own: OwnNodes, start: int, out: Columns) -> None:
    """Adds to the rows that `plain_trials` has filled."""
    for index in range(len(out)):
        uncovered, values, messages = fixed_costs(rows, start + index, threshold, own)
        is_outage = out[index, MISSING] > 0
        out[index, FIXED_UNCOVERED] = uncovered
        out[index, FIXED_INTERMEDIATE] = -1 if is_outage else values
        out[index, FIXED_RAW] = -1 if is_outage else messages


@compiled_entry
def critical_trials(
    rows: Rows, threshold: int, floors: Integers, work: Workspace, start: int, out: Columns
) -> None:
    guess = threshold
    for index in range(len(out)):
        critical, was_hard = critical_threshold(rows, start + index, guess, floors[index], work)
        out[index, CRITICAL] = critical
        guess = next_start(threshold, guess, critical, was_hard)
