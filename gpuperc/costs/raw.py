"""T, the fewest distinct messages to broadcast: bounds first, then HiGHS where they do not meet."""

from dataclasses import dataclass

import numpy as np

from .hall_bounds import complete, raise_bounds
from .local_search import shorten
from .state import Counts, Flags, Indices, Placements, State

WORK_LIMIT = 60_000
"""For all the programs of one trial: see `highs.Outcome.work`."""


@dataclass(frozen=True)
class Bounds:
    """For each trial. Both are -1 where no scheme exists."""

    lower: Counts
    sent: Flags
    """The messages of the shortest scheme found."""

    @property
    def upper(self) -> Counts:
        return np.where(self.lower < 0, -1, self.sent.sum(axis=1))


def quick_bounds(s: State, placements: Placements, order: Indices, start: Bounds) -> Bounds:
    """What can be had without a general solver."""
    bounds = Bounds(start.lower.copy(), start.sent.copy())
    if (bounds.lower < bounds.upper).any():
        raise_bounds(s, placements, bounds.sent, bounds.lower, thorough=False)
    if (unsettled := bounds.lower < bounds.upper).any():
        floor = np.where(unsettled, bounds.lower, -1)
        bounds.sent[:] = shorten(s, placements, order, bounds.sent, floor, combine=False).ring >= 0
        raise_bounds(s, placements, bounds.sent, bounds.lower, thorough=True)
    return bounds


def tighten(s: State, placement: Placements, order: Indices, lower: int, best: Flags) -> tuple[int, Flags]:
    """One trial's bounds after relaxed programs, each limiting the nodes that the last one overloaded."""
    from .highs import minimise
    from .integer_program import relaxed_program

    contested = np.zeros_like(s.free)
    complete(s, placement, np.zeros_like(best), contested)
    work_left = WORK_LIMIT
    while lower < best.sum() and work_left > 0 and (program := relaxed_program(s, contested)):
        outcome = minimise(program, best, work_left)
        work_left -= outcome.work
        lower = max(lower, outcome.lower)
        if lower == best.sum():
            break
        sent = np.zeros_like(best)
        sent[outcome.sent] = True
        sent = complete(s, placement, sent, contested)
        found = shorten(s, placement, order, sent[None], np.array([lower]), combine=False)
        if found.length[0] < best.sum():
            best = found.ring[0] >= 0
        if not outcome.optimal:
            break
    return lower, best
