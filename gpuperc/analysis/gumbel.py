"""The Gumbel curve P = exp(−exp(−η)), with η a straight line in x, fitted by binomial likelihood."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .intervals import GoodnessOfFit

Array = NDArray[np.float64]

_MOST_STEPS = 200
_CONVERGED = 1e-6


def eta_of(probability: Array | float) -> Array:
    """The scale on which the Gumbel curve is a straight line."""
    return -np.log(-np.log(probability))


class GumbelFit:
    """Of independent counts at increasing x. At least two points must have both outcomes."""

    def __init__(self, x: Array, successes: Array, failures: Array) -> None:
        self._successes = successes
        self._failures = failures
        self._trials = successes + failures
        self._mixed = (successes > 0) & (failures > 0)
        self._centre = x[self._mixed].mean()
        self._unit = np.ptp(x[self._mixed])
        self._design = np.vander((x - self._centre) / self._unit, 2, increasing=True)
        self._coefficients = self._maximise(self._first_guess())

    @property
    def goodness(self) -> GoodnessOfFit:
        """The deviance. A point at which only one outcome is expected, and seen, adds no freedom."""
        hazard = self._hazard(self._coefficients)
        rarer_outcomes = self._trials * np.minimum(np.exp(-hazard), -np.expm1(-hazard))
        informative = self._mixed | (rarer_outcomes > 0.5)
        return GoodnessOfFit.of(self._deviance(self._coefficients), int(informative.sum()) - 2)

    def crossing(self, level: float) -> float:
        """The x at which the curve rises through `level`, or NaN if it does not rise."""
        intercept, slope = self._coefficients
        if slope <= 0:
            return math.nan
        return float(self._centre + self._unit * (eta_of(level) - intercept) / slope)

    def _first_guess(self) -> Array:
        mixed = self._mixed
        weights = np.sqrt(np.minimum(self._successes, self._failures)[mixed])
        observed = eta_of((self._successes / self._trials)[mixed])
        return np.linalg.lstsq(self._design[mixed] * weights[:, None], observed * weights)[0]

    def _hazard(self, coefficients: Array) -> Array:
        """−ln P at each point."""
        return np.exp(-np.clip(self._design @ coefficients, -40, 600))

    def _deviance(self, coefficients: Array) -> float:
        hazard = self._hazard(coefficients)
        successes = special.xlogy(self._successes, self._successes / self._trials) + self._successes * hazard
        failures = special.xlogy(self._failures, self._failures / self._trials / -np.expm1(-hazard))
        return float(2 * np.sum(successes + failures))

    def _maximise(self, coefficients: Array) -> Array:
        """Newton's method with step halving, which is enough because the likelihood is concave."""
        deviance = self._deviance(coefficients)
        for _ in range(_MOST_STEPS):
            hazard = self._hazard(coefficients)
            failure_slope = 1 / special.exprel(hazard)
            failure_curvature = failure_slope * np.maximum(hazard + failure_slope - 1, 0)
            score = self._design.T @ (self._successes * hazard - self._failures * failure_slope)
            curvature = self._successes * hazard + self._failures * failure_curvature
            information = self._design.T @ (self._design * curvature[:, None])
            step = np.linalg.pinv(information, hermitian=True) @ score
            while step @ score > _CONVERGED and (improved := self._deviance(coefficients + step)) > deviance:
                step /= 2
            if step @ score <= _CONVERGED:
                break
            coefficients = coefficients + step
            deviance = improved
        return coefficients
