"""Binomial likelihood for P = exp(−exp(−η(x))). A straight η is the Gumbel curve; higher terms bend it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyder, polyroots, polyval
from numpy.typing import NDArray
from scipy import special

from .intervals import Estimate, GoodnessOfFit, Z

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Grid:
    """Independent binomial counts at increasing x."""

    x: Array
    successes: Array
    failures: Array

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Grid":
        return Grid(self.x[chosen], self.successes[chosen], self.failures[chosen])

    @property
    def trials(self) -> Array:
        return self.successes + self.failures

    @property
    def mixed(self) -> NDArray[np.bool_]:
        """The points with both outcomes."""
        return (self.successes > 0) & (self.failures > 0)

    @property
    def observed(self) -> Array:
        """η at each point, all of which must be mixed."""
        return -np.log(np.log1p(self.failures / self.successes))


class GumbelFit:
    """The grid needs more mixed points than `degree`."""

    def __init__(self, grid: Grid, degree: int) -> None:
        self._grid = grid
        mixed = grid[grid.mixed]
        self._centre, self._unit = mixed.x.mean(), np.ptp(mixed.x)
        self._design = np.vander((grid.x - self._centre) / self._unit, degree + 1, increasing=True)
        weights = np.sqrt(np.minimum(mixed.successes, mixed.failures))
        start = np.linalg.lstsq(self._design[grid.mixed, :2] * weights[:, None], mixed.observed * weights)[0]
        self._coefficients, self._covariance = self._maximise(np.pad(start, (0, degree - 1)))

    @property
    def rarer_outcomes(self) -> Array:
        """For each point, how often the fit expects its rarer outcome."""
        hazard = self._hazard(self._coefficients)
        return self._grid.trials * np.minimum(np.exp(-hazard), -np.expm1(-hazard))

    @property
    def goodness(self) -> GoodnessOfFit:
        """The deviance. A point at which only one outcome is expected, and seen, adds no freedom."""
        telling = self._grid.mixed | (self.rarer_outcomes > 0.5)
        deviance = self._deviance(self._coefficients)
        return GoodnessOfFit.of(deviance, int(telling.sum()) - len(self._coefficients))

    def crossing(self, level: float, near: float) -> Estimate | None:
        """The x at which P rises through `level`, by Fieller's interval. An open end is infinite."""
        excess = self._coefficients.copy()
        excess[0] += math.log(-math.log(level))
        roots = _real_roots(excess)
        rising = roots[polyval(roots, polyder(excess)) > 0]
        if not len(rising):
            return None
        root = rising[np.argmin(np.abs(rising - (near - self._centre) / self._unit))]
        # Centring on the root first keeps the two ends apart when the interval is very narrow.
        powers = np.arange(len(excess))
        shift = special.binom(powers, powers[:, None]) * root ** np.maximum(powers - powers[:, None], 0)
        doubt = np.outer(shift @ excess, shift @ excess) - Z**2 * shift @ self._covariance @ shift.T
        ends = _real_roots(np.bincount(np.add.outer(powers, powers).ravel(), doubt.ravel()))
        low, high = max(ends[ends < 0], default=-math.inf), min(ends[ends > 0], default=math.inf)
        return Estimate(0, low, high).map(lambda offset: self._centre + self._unit * (root + offset))

    def _hazard(self, coefficients: Array) -> Array:
        return np.exp(-np.clip(self._design @ coefficients, -40, 600))

    def _deviance(self, coefficients: Array) -> float:
        grid, hazard = self._grid, self._hazard(coefficients)
        successes = special.xlogy(grid.successes, grid.successes / grid.trials) + grid.successes * hazard
        failures = special.xlogy(grid.failures, grid.failures / grid.trials / -np.expm1(-hazard))
        return float(2 * np.sum(successes + failures))

    def _maximise(self, coefficients: Array) -> tuple[Array, Array]:
        """Newton's method with step halving, which is enough because the likelihood is concave."""
        grid, design = self._grid, self._design
        deviance = self._deviance(coefficients)
        for _ in range(200):
            hazard = self._hazard(coefficients)
            pull = 1 / special.exprel(hazard)
            score = design.T @ (grid.successes * hazard - grid.failures * pull)
            curvature = grid.successes * hazard + grid.failures * pull * np.maximum(hazard + pull - 1, 0)
            covariance = np.linalg.pinv(design.T @ (design * curvature[:, None]), hermitian=True)
            step = covariance @ score
            while step @ score > 1e-6 and (improved := self._deviance(coefficients + step)) > deviance:
                step /= 2
            if step @ score <= 1e-6:
                break
            coefficients, deviance = coefficients + step, improved
        return coefficients, covariance


def _real_roots(coefficients: NDArray[Any]) -> Array:
    roots = polyroots(coefficients)
    return roots[roots.imag == 0].real
