"""T, the fewest distinct messages to broadcast: bounds first, then HiGHS where they do not meet."""

from dataclasses import dataclass

import numpy as np

from .groups import NOT_SENT
from .hall_bounds import complete, raise_bounds
from .local_search import shorten
from .state import Counts, Flags, Indices, Placements, State

WORK_LIMIT = 60_000
"""For all the programs of one trial: see `highs.ProgramResult.work`."""


@dataclass(frozen=True)
class Bounds:
    """For each trial. Both are -1 where no scheme exists."""

    lower: Counts
    sent: Flags
    """The messages of the shortest scheme found."""

    @property
    def upper(self) -> Counts:
        return np.where(self.lower < 0, -1, self.sent.sum(axis=1))


def quick_bounds(state: State, placements: Placements, order: Indices, start: Bounds) -> Bounds:
    """The bounds from Hall violators and local search alone."""
    bounds = Bounds(start.lower.copy(), start.sent.copy())
    if (bounds.lower < bounds.upper).any():
        raise_bounds(state, placements, bounds.sent, bounds.lower, thorough=False)
    if (unsettled := bounds.lower < bounds.upper).any():
        floor = np.where(unsettled, bounds.lower, -1)
        found = shorten(state, placements, order, bounds.sent, floor=floor, combine=False)
        bounds.sent[:] = found.next_in_group != NOT_SENT
        raise_bounds(state, placements, bounds.sent, bounds.lower, thorough=True)
    return bounds


def tighten(
    state: State, placement: Placements, order: Indices, lower: int, best: Flags
) -> tuple[int, Flags]:
    """A better lower bound and scheme for one trial, from a series of relaxed programs.

    Each program also limits the nodes to which the solution of the one before gave too many functions.
    """
    from .highs import minimise
    from .integer_program import relaxed_program

    oversubscribed = np.zeros_like(state.free)
    complete(state, placement, np.zeros_like(best), oversubscribed)
    work_left = WORK_LIMIT
    while lower < best.sum() and work_left > 0 and (program := relaxed_program(state, oversubscribed)):
        result = minimise(program, best, work_left)
        work_left -= result.work
        lower = max(lower, result.lower)
        if lower == best.sum():
            break
        sent = np.zeros_like(best)
        sent[result.sent] = True
        sent = complete(state, placement, sent, oversubscribed)
        found = shorten(state, placement, order, sent[None], floor=np.array([lower]), combine=False)
        if found.length[0] < best.sum():
            best = found.next_in_group[0] != NOT_SENT
        if not result.optimal:
            break
    return lower, best
