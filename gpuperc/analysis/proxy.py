"""The sub-Gaussian variance proxy: the least σ² with ln E exp(λ(Y − E Y)) ≤ λ²σ²/2.

It gives the tail bound exp(−a²/2σ²), in which Azuma puts n for σ². Trials see the left side only up to
some λ, the tilt, so the estimate is of the least σ² up to there. For a Gaussian it is the variance.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .intervals import Estimate, Z

# The error of a mean of exp(λY) is a mean of exp(2λY), which must rest on about this many trials.
EFFECTIVE_TRIALS = 50
FEWEST_OFF_THE_MODE = 30
_TILTS_IN_DEVIATIONS = np.geomspace(0.002, 4, 60)


def variance_of(deviations: NDArray[np.floating], counts: NDArray[np.int64]) -> Estimate | None:
    """None until enough trials differ from the commonest value."""
    trials = int(counts.sum())
    if trials - counts.max() < FEWEST_OFF_THE_MODE:
        return None
    variance, fourth = (float(np.average(deviations**power, weights=counts)) for power in (2, 4))
    relative_error = math.sqrt((fourth / variance**2 - (trials - 3) / (trials - 1)) / trials)
    return _on_log_scale(variance * trials / (trials - 1), relative_error)


def proxy_of(
    deviations: NDArray[np.floating], counts: NDArray[np.int64], variance: Estimate
) -> tuple[Estimate, float]:
    """The proxy on the side of positive deviations, and the largest tilt that it covers."""
    trials = int(counts.sum())
    shares = counts / trials
    # The proxy tends to the variance as the tilt tends to 0.
    candidates, deepest = [variance], 0.0
    for tilt in (_TILTS_IN_DEVIATIONS / math.sqrt(variance.value)).tolist():
        squares = np.exp(2 * tilt * (deviations - deviations.max()))
        if (counts @ squares) ** 2 < EFFECTIVE_TRIALS * (counts @ squares**2):
            break
        growth = np.expm1(np.minimum(tilt * deviations, 300))
        excess = float(shares @ (growth - tilt * deviations))
        cumulant = math.log1p(excess)
        influence = (growth - excess) / (1 + excess) - tilt * deviations
        relative_error = math.sqrt(shares @ influence**2 / trials) / cumulant
        candidates.append(_on_log_scale(2 * cumulant / tilt**2, relative_error))
        deepest = tilt
    value, low, high = np.max([(c.value, c.low, c.high) for c in candidates], axis=0).tolist()
    return Estimate(value, low, high), deepest


def _on_log_scale(value: float, relative_error: float) -> Estimate:
    return Estimate(value, value * math.exp(-Z * relative_error), value * math.exp(Z * relative_error))
