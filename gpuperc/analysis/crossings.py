"""Where a probability that was measured on a grid crosses a level.

The interval assumes only that the probability never falls along the grid, and so runs from one grid point to
another. Going up from the lowest point, an exact binomial test rules out each point as lying below the level,
until a test fails. That errs only if the first point at or past the crossing is ruled out, which has
probability 2.5% at most. The same is done downwards from the highest point.

A curve is fitted only to place the value inside that interval.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from .gumbel import GumbelFit, eta_of
from .intervals import ALPHA, Estimate, GoodnessOfFit, Rate, WholeEstimate

Array = NDArray[np.float64]


class Grid:
    """Independent rates at increasing values of one parameter."""

    def __init__(self, rates: Sequence[tuple[float, Rate]]) -> None:
        self.values = np.array([value for value, _ in rates], float)
        self._successes = np.array([rate.count for _, rate in rates], float)
        self._trials = np.array([rate.trials for _, rate in rates], float)
        self._failures = self._trials - self._successes
        # The nearest rates that never fall.
        self._rising = optimize.isotonic_regression(self._successes / self._trials, weights=self._trials).x
        self.fit: GoodnessOfFit | None = None

    def bracket(self, level: float, alpha: float = ALPHA) -> tuple[float | None, float | None]:
        """The last value shown to lie below the crossing, and the first shown to lie above it."""
        below = _points_below(self._successes, self._trials, level, alpha / 2)
        above = _points_below(self._failures[::-1], self._trials[::-1], 1 - level, alpha / 2)
        low = float(self.values[below - 1]) if below else None
        high = float(self.values[-above]) if above else None
        if low is not None and high is not None and high <= low:
            # Chance has made the counts fall, so one of the two tests has erred.
            return None, None
        return low, high

    def crosses(self, level: float) -> bool:
        """Whether the measured rates pass the level, however few trials they rest on."""
        return bool(self._rising[0] < level <= self._rising[-1])

    def _first_above(self, level: float) -> int:
        return min(int(np.searchsorted(self._rising, level)), len(self.values) - 1)


class WholeGrid(Grid):
    """A grid of replicas or of memory. Its crossing is the least whole number that reaches the level."""

    def quantile(self, level: float, alpha: float = ALPHA) -> Estimate | None:
        low, high = self.bracket(level, alpha)
        if high is None or (low is None and self.values[0] > 1):
            return None
        least = 1 if low is None else low + 1
        value = np.clip(self.values[self._first_above(level)], least, high)
        return WholeEstimate(int(value), int(least), int(high))


class ProbabilityGrid(Grid):
    """A grid of p, for an event that depends on p to the power `inputs`."""

    def __init__(self, rates: Sequence[tuple[float, Rate]], inputs: int) -> None:
        super().__init__(rates)
        self._inputs = inputs
        covering = self.values**inputs
        # x = −ln(1 − p^d) is p^d to first order, and makes the event certain at p = 1.
        self._x = -np.log1p(-np.minimum(covering, np.nextafter(1, 0)))
        inner = (covering > 0) & (covering < 1)
        mixed = inner & (self._successes > 0) & (self._failures > 0)
        self._curve = None
        if len(np.unique(self._x[mixed])) >= 2:
            self._curve = GumbelFit(self._x[inner], self._successes[inner], self._failures[inner])
            self.fit = self._curve.goodness

    def quantile(self, level: float, alpha: float = ALPHA) -> Estimate | None:
        """None unless the counts bound it on both sides, and some grid point lies on the rise."""
        low, high = self.bracket(level, alpha)
        if low is None or high is None:
            return None
        rates_within = self._rising[(self.values >= low) & (self.values <= high)]
        if rates_within.tolist() == [0, 1]:
            return None
        if self._curve and not self._curve.goodness.rejected:
            fitted = self._p_of(self._curve.crossing(level))
            if low < fitted < high:
                return Estimate(fitted, low, high)
        return Estimate(min(max(self._interpolated(level), low), high), low, high)

    def _interpolated(self, level: float) -> float:
        """Between the two points on either side, along a Gumbel curve."""
        above = max(self._first_above(level), 1)
        pair = slice(above - 1, above + 1)
        # Half a trial keeps a rate of 0 or 1 on the scale.
        margin = 0.5 / (self._trials[pair] + 1)
        rates = np.clip(self._rising[pair], margin, 1 - margin)
        return self._p_of(np.interp(eta_of(level), np.maximum.accumulate(eta_of(rates)), self._x[pair]))

    def _p_of(self, x: float) -> float:
        return float((-np.expm1(-np.maximum(x, 0))) ** (1 / self._inputs))


def _points_below(successes: Array, trials: Array, level: float, alpha: float) -> int:
    """How many points, from the first, are shown to have a probability below `level`.

    If a point is not below the level then neither is any later one, so too few successes in a run of points
    that starts there rules it out as well. That lets many points of few trials act together. The runs double
    in trials, and share `alpha` equally.
    """
    successes_before = np.append(0, np.cumsum(successes))
    trials_before = np.append(0, np.cumsum(trials))
    starts = np.arange(len(trials))[:, None]
    doublings = 2.0 ** np.arange(int(np.log2(trials.sum() / trials.min())) + 2)
    ends = np.searchsorted(trials_before, trials_before[starts] + trials[starts] * doublings)
    ends = np.minimum(ends, len(trials))
    runs = 1 + np.count_nonzero(np.diff(ends), axis=1)

    hits = successes_before[ends] - successes_before[starts]
    misses = trials_before[ends] - trials_before[starts] - hits
    so_few_hits = np.where(misses > 0, special.betaincc(hits + 1, np.maximum(misses, 1), level), 1)
    ruled_out = so_few_hits.min(axis=1) <= alpha / runs
    return int(np.logical_and.accumulate(ruled_out).sum())
