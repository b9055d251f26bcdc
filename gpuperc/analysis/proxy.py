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
# Samples that lack the rare far values give both a low proxy and a low error, so the interval reaches
# this much further up than down.
UPWARD_REACH = 1.6
FEWEST_OFF_THE_MODE = 30
_TILTS_IN_DEVIATIONS = np.geomspace(0.002, 4, 60)


def variance_of(deviations: NDArray[np.floating], counts: NDArray[np.int64]) -> Estimate | None:
    """None until enough trials differ from the commonest value."""
    trials = int(counts.sum())
    if trials - counts.max() < FEWEST_OFF_THE_MODE:
        return None
    variance, fourth = (float(np.average(deviations**power, weights=counts)) for power in (2, 4))
    relative_error = math.sqrt((fourth / variance**2 - (trials - 3) / (trials - 1)) / trials)
    spread = math.exp(Z * relative_error)
    return Estimate(1, 1 / spread, spread).scaled(variance * trials / (trials - 1))


def proxy_of(
    deviations: NDArray[np.floating], counts: NDArray[np.int64], variance: Estimate
) -> tuple[Estimate, float]:
    """The proxy on the side of positive deviations, and the largest tilt that it covers."""
    trials = int(counts.sum())
    shares = counts / trials
    # Where Y is almost always 0, a step of one is thousands of deviations, and exp would overflow.
    tilts = _TILTS_IN_DEVIATIONS / max(math.sqrt(variance.value), deviations.max() / 15)
    squares = np.exp(2 * np.outer(tilts, deviations - deviations.max()))
    tilts = tilts[
        np.logical_and.accumulate((squares @ counts) ** 2 >= EFFECTIVE_TRIALS * (squares**2 @ counts))
    ]
    exponents = np.outer(tilts, deviations)
    growth = np.expm1(exponents)
    excess = (growth - exponents) @ shares
    cumulants = np.log1p(excess)
    # The last term is there because the mean too is measured.
    influence = (growth - excess[:, None]) / (1 + excess[:, None]) - exponents
    spread = np.exp(Z * np.sqrt(influence**2 @ shares / trials) / cumulants)
    proxies = 2 * cumulants / tilts**2
    # As the tilt tends to 0, the proxy tends to the variance.
    return Estimate(
        float(proxies.max(initial=variance.value)),
        float((proxies / spread).max(initial=variance.low)),
        float((proxies * spread**UPWARD_REACH).max(initial=variance.high)),
    ), float(tilts.max(initial=0))
