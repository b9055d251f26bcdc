"""When a point has enough trials. The rule looks only at fixed trial counts, so batching cannot move it."""

from . import ranges
from .ranges import Ranges
from .results import PointResult

# 16, 20, 24, 28, 32, 40, ...: four in each doubling.
CHECKPOINTS = tuple(leading << shift for shift in range(2, 61) for leading in (4, 5, 6, 7))


def trials_needed(entry: PointResult, cap: int, precision: float | None) -> int:
    """The first checkpoint at which the point could still stop, whatever its missing trials give.

    The interval widens with the count of the rarer outcome, which can only grow. So no earlier
    checkpoint can stop the point, and all trials below this one may run at once, in any order.
    """
    if precision is None:
        return cap
    from ..analysis.intervals import binomial_limits  # SciPy is slow to import

    successes = entry.histograms["uncovered"].count(0)
    rarer, counted_to = min(successes, entry.trials - successes), ranges.end(entry.ranges)
    for checkpoint in CHECKPOINTS:
        if counted_to <= checkpoint < cap:
            low, high = binomial_limits(rarer, checkpoint)
            if high - low <= 2 * precision:
                return checkpoint
    return cap


def likely_trials(entry: PointResult, cap: int, precision: float) -> int:
    """About where the point will stop. It serves estimates of time, and decides nothing."""
    rate = (entry.histograms["uncovered"].count(0) + 1) / (entry.trials + 2)
    return min(cap, int(1.1 * 1.96**2 * rate * (1 - rate) / precision**2))


def gaps(entry: PointResult) -> Ranges:
    """The trials that a point was asked for and lacks. It is finished when there are none."""
    return ranges.without(((0, trials_needed(entry, entry.wanted_trials, entry.precision)),), entry.ranges)
