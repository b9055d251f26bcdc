"""Where rates on a grid of p cross a level.

A misfit too small for any test to see can still move a crossing by several standard errors. So the
interval always comes from a curve that may bend, over points on which the Gumbel shape is not rejected,
and allows for what that curve may still miss.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from .gumbel import Grid, GumbelFit
from .intervals import Estimate, GoodnessOfFit, Rate, binomial_limits

BRACKET_ALPHA = 0.002
# An interval takes in this many times the gap between two fits, and is then widened because the counts
# chose its points. With less, tests/test_coverage.py finds intervals that miss too often.
DOUBT, WIDENING = 2, 1.15
FEWEST_FOR_A_BEND = 7
# Curves bend most at their foot, more than a coarse grid can show.
FOOT_DOUBT = 8


class Crossings:
    """The curve is fitted in x = −ln(1 − p^d). That is p^d to first order, and makes p = 1 certain."""

    def __init__(self, rates: Sequence[tuple[float, Rate]], inputs: int) -> None:
        self._inputs = inputs
        inner = np.array([(p, r.count, r.trials - r.count) for p, r in rates if 0 < p**inputs < 1], float)
        self._p, successes, failures = inner.reshape(-1, 3).T
        self._grid = grid = Grid(-np.log1p(-(self._p**inputs)), successes, failures)
        self._limits = binomial_limits(successes, grid.trials, BRACKET_ALPHA)
        self.mixed_points = int(grid.mixed.sum())
        self._whole = GumbelFit(grid, 1) if self.mixed_points >= 2 else None
        self.fit: GoodnessOfFit | None = self._whole.goodness if self._whole else None
        self._fits: dict[tuple[bytes, int], GumbelFit] = {}
        self.bracketed: list[float] = []
        """The levels whose intervals no fit could narrow, so that they run from grid point to grid point."""

    @property
    def coarse(self) -> bool:
        """The counts show a bend, on too few points to measure it."""
        return self.fit is not None and self.fit.rejected and self.mixed_points < FEWEST_FOR_A_BEND

    def bracket(self, level: float) -> tuple[float, float]:
        """The p on either side that the counts rule out, assuming only that the curve rises."""
        low, high = self._limits
        ends = max(self._p[high < level], default=0.0), min(self._p[low > level], default=1.0)
        return float(min(ends)), float(max(ends))

    def quantile(self, level: float) -> Estimate | None:
        """None unless the grid has points close by on both sides."""
        grid = self._grid
        if self._whole is None:
            return None
        rising = optimize.isotonic_regression(grid.successes / grid.trials, weights=grid.trials).x
        above = int(np.searchsorted(rising, level))
        if not 0 < above < len(rising):
            return None
        pair = slice(above - 1, above + 1)
        if np.ptp(self._p[pair]) > 2.01 * np.ptp(self._p[grid.mixed]):
            return None
        near = float(np.interp(level, rising[pair], grid.x[pair]))
        low, high = self.bracket(level)
        crossing = self._fitted(level, near, pair)
        if crossing is not None and low < (found := crossing.map(self._p_of)).value < high:
            if self._p[0] <= found.value <= self._p[-1]:
                return Estimate(found.value, max(found.low, low), min(found.high, high))
            return None
        self.bracketed.append(level)
        plain = self._whole.crossing(level, near)
        inside = plain is not None and grid.x[above - 1] <= plain.value <= grid.x[above]
        return Estimate(min(max(self._p_of(plain.value if plain and inside else near), low), high), low, high)

    def _p_of(self, x: float) -> float:
        return float((-math.expm1(-max(x, 0))) ** (1 / self._inputs))

    def _fitted(self, level: float, near: float, pair: slice) -> Estimate | None:
        if self._whole is None or self.fit is None or self.mixed_points < 3:
            return None
        grid = self._grid
        if self.fit.rejected and not grid.x[grid.mixed][0] < near < grid.x[grid.mixed][-1]:
            return None
        # A point far out on a plateau says nothing of the crossing, but would forbid a bend.
        telling = grid.mixed | (self._whole.rarer_outcomes > 0.01)
        distance = np.abs(grid.x - near)
        distance[pair] = 0
        radii = np.append(np.sort(distance[grid.mixed])[:-1], math.inf)

        def nearest(count: int, degree: int) -> GumbelFit:
            return self._fit_to(telling & (distance <= radii[min(count, len(radii)) - 1]), degree)

        count = self.mixed_points
        while count > 3 and nearest(count, 1).goodness.rejected:
            count = max(3, int(0.8 * count))
        local = nearest(count, 2).crossing(level, near)
        # What the bend still misses shows as the distance to a fit with one term more, or else one fewer.
        rivals = [nearest(count + 1, 3) if self.mixed_points > 3 else self._whole]
        if self.fit.rejected and count == 3:
            # A bend through three points cannot be tested, and one rival may agree with it by chance.
            rivals += [nearest(5, 4)] if self.mixed_points > 4 else []
            rivals += [nearest(2, 1)] if self.coarse else []
        others = [other for rival in rivals if (other := rival.crossing(level, near))]
        if local is None or len(others) < len(rivals):
            return None
        doubt = DOUBT * max(abs(other.value - local.value) for other in others)
        if self.coarse:
            doubt = max(doubt, (FOOT_DOUBT if level < 0.5 else DOUBT) * self._sag(local.value, pair))
        down, up = math.hypot(local.value - local.low, doubt), math.hypot(local.high - local.value, doubt)
        return Estimate(local.value, local.value - WIDENING * down, local.value + WIDENING * up)

    def _sag(self, x: float, pair: slice) -> float:
        """How far from the pair's chord the crossing would be, if the grid's sharpest bend were here."""
        mixed = self._grid[self._grid.mixed]
        slopes = np.diff(mixed.observed) / np.diff(mixed.x)
        sharpest = np.max(np.abs(np.diff(slopes) / (mixed.x[2:] - mixed.x[:-2])))
        slope = slopes[np.clip(np.searchsorted(mixed.x, x) - 1, 0, len(slopes) - 1)]
        return float(sharpest * abs(np.prod(self._grid.x[pair] - x)) / slope) if slope > 0 else math.inf

    def _fit_to(self, chosen: NDArray[np.bool_], degree: int) -> GumbelFit:
        """The levels mostly ask for the same fits."""
        if (key := (chosen.tobytes(), degree)) not in self._fits:
            self._fits[key] = GumbelFit(self._grid[chosen], degree)
        return self._fits[key]
