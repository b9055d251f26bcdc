"""T, the fewest distinct messages to broadcast: bounds first, then HiGHS where they do not meet."""

from dataclasses import dataclass

import numpy as np

from ..cpu.jit import entry
from .local_search import shorten
from .matching import forget, match_waiting, restart, stuck_function
from .state import REACHED, WAITING, Flags, State, Words

WORK_LIMIT = 60_000
"""For all the programs of one trial: see `Outcome.work`."""


@dataclass(frozen=True)
class RawBounds:
    lower: int
    sent: Flags
    """The messages of the shortest scheme found."""

    @property
    def upper(self) -> int:
        return int(np.count_nonzero(self.sent))


def quick_bounds(s: State, missing: Flags, floor: int) -> RawBounds:
    """Bounds that need no general solver, from a scheme that sends `missing` and a known lower bound."""
    if floor == np.count_nonzero(missing):
        return RawBounds(floor, missing)
    lower = max(floor, _send_until_matched(s, np.zeros_like(missing), np.zeros_like(s.free)))
    return RawBounds(lower, shorten(s, missing, lower, combine=False)[1] >= 0)


def tighten(s: State, bounds: RawBounds) -> RawBounds:
    """Solve relaxed programs, each limiting the nodes that the last one's solution overloaded."""
    if bounds.lower == bounds.upper:
        return bounds
    from .highs import minimise
    from .program import relaxed_program

    contested = np.zeros_like(s.free)
    _send_until_matched(s, np.zeros_like(bounds.sent), contested)
    work_left = WORK_LIMIT
    while bounds.lower < bounds.upper and work_left > 0 and (program := relaxed_program(s, contested)):
        outcome = minimise(program, bounds.sent, work_left)
        work_left -= outcome.work
        bounds = RawBounds(max(bounds.lower, outcome.lower), bounds.sent)
        if bounds.lower == bounds.upper:
            break
        sent = np.zeros_like(bounds.sent)
        sent[outcome.sent] = True
        _send_until_matched(s, sent, contested)
        length, ring = shorten(s, sent, bounds.lower, combine=False)
        if length < bounds.upper:
            bounds = RawBounds(bounds.lower, ring >= 0)
        if not outcome.optimal:
            break
    return bounds


@entry
def _send_until_matched(s: State, sent: Flags, contested: Words) -> int:
    """Add to `sent` all inputs of each set of functions that is short of a node, and count those sets.

    Any scheme sends at least one of the messages added for each set, and no message is added twice, so
    from nothing sent the count is a lower bound on T. First, `contested` gains every node that such sets vie for.
    """
    restart(s, sent)
    while not match_waiting(s):
        s.tally[WAITING] -= 1
    for w in range(len(contested)):
        contested[w] |= s.held[-1, w] & ~s.unseen[w]

    restart(s, sent)
    shortages = 0
    while not match_waiting(s):
        shortages += 1
        for index in range(s.tally[REACHED] + 1):
            for message in s.functions[stuck_function(s, index)]:
                if message >= 0 and not sent[message]:
                    sent[message] = True
                    for w in range(len(contested)):
                        s.known[message, w] = s.held[-1, w]
        forget(s, np.int64(0))
    return shortages
