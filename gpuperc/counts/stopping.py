"""When a point has enough trials. The rule looks only at fixed trial counts, so batching cannot move it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import GpupercError
from . import ranges
from .entries import kept_ranges
from .ranges import Ranges
from .results import PointResult

# 16, 20, 24, 28, 32, 40, ...: four in each doubling.
CHECKPOINTS = tuple(leading << shift for shift in range(2, 61) for leading in (4, 5, 6, 7))


def binomial_limits(
    count: ArrayLike, trials: ArrayLike, alpha: float = 0.05
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Clopper and Pearson's. `--precision` stops by these, so they decide which trials a file holds."""
    from scipy import special  # slow to import, and most runs do without it

    hits = np.asarray(count, float)
    misses = np.subtract(trials, count).astype(float)
    low = np.where(hits > 0, special.betaincinv(np.maximum(hits, 1), misses + 1, alpha / 2), 0.0)
    high = np.where(misses > 0, special.betainccinv(hits + 1, np.maximum(misses, 1), alpha / 2), 1.0)
    return low, high


def trials_needed(entry: PointResult, cap: int, precision: float | None) -> int:
    """The first checkpoint at which the point could still stop, whatever its missing trials give.

    The interval widens with the count of the rarer outcome, which can only grow. So no earlier
    checkpoint can stop the point, and all trials below this one may run at once, in any order.
    """
    if precision is None:
        return cap
    successes = entry.histograms["uncovered"].count(0)
    rarer = min(successes, entry.trials - successes)
    counted_to = ranges.end(entry.ranges)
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


def half_width(entry: PointResult) -> float:
    """That of the 95% interval for P(no shuffle)."""
    low, high = binomial_limits(entry.histograms["uncovered"].count(0), entry.trials)
    return float(high - low) / 2


def gaps(entry: PointResult) -> Ranges:
    """The trials whose counts or kept values a point was asked for and lacks. A finished point has none."""
    if not isinstance(entry, PointResult):
        hint = ": give one of its `points`" if hasattr(entry, "points") else ""
        raise GpupercError(f"gaps needs a PointResult, not a {type(entry).__name__}{hint}")
    needed = trials_needed(entry, entry.wanted_trials, entry.precision)
    uncounted = ranges.without(((0, needed),), entry.ranges)
    unkept = ranges.without(((0, min(needed, entry.wanted_kept)),), kept_ranges(entry))
    return ranges.union(uncounted, unkept)
