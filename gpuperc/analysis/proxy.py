"""The variance of Y, and its sub-Gaussian variance proxy: the least σ² with ln E exp(λ(Y − E Y)) ≤ λ²σ²/2.

The proxy gives the tail bound exp(−a²/2σ²), in which Azuma puts n for σ². The trials can estimate
E exp(λY) only up to some λ, called the tilt, so the estimate is of the least σ² for every λ up to there.

A sample that lacks the rare far values has both a low estimate and a low standard error. So, as in Wilson's
interval for a rate, each upper limit is taken after adding z²/2 trials just beyond the furthest value seen.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .intervals import Estimate, Z

Array = NDArray[np.float64]

# The error of a mean of exp(λY) is a mean of exp(2λY), which must rest on about this many trials.
EFFECTIVE_TRIALS = 50
FEWEST_OFF_THE_MODE = 30
_UNSEEN_TRIALS = Z**2 / 2
_TILTS_IN_DEVIATIONS = np.geomspace(0.002, 4, 60)


def variance_of(values: NDArray[np.int64], counts: NDArray[np.int64]) -> Estimate | None:
    """None until enough trials differ from the commonest value. `values` increase."""
    if counts.sum() - counts.max() < FEWEST_OFF_THE_MODE:
        return None
    seen = _variance(values, counts)
    above = _variance(*_with_unseen(values, counts))
    below = _variance(*_with_unseen(-values[::-1], counts[::-1]))
    return Estimate(seen.value, seen.low, max(seen.high, above.high, below.high))


def proxy_of(
    values: NDArray[np.int64], counts: NDArray[np.int64], variance: Estimate
) -> tuple[Estimate, float]:
    """The proxy on the side of large values, and the largest tilt that it covers."""
    raised = _with_unseen(values, counts)
    tilts = _supported_tilts(*raised, variance.value)
    proxies, spreads = _proxies(values, counts, tilts)
    raised_proxies, raised_spreads = _proxies(*raised, tilts)
    # As the tilt tends to 0, the proxy tends to the variance.
    value = float(proxies.max(initial=variance.value))
    low = float((proxies / spreads).max(initial=variance.low))
    high = float((raised_proxies * raised_spreads).max(initial=max(variance.high, value)))
    return Estimate(value, low, high), float(tilts.max(initial=0))


def _with_unseen(values: NDArray[np.int64], counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], Array]:
    return np.append(values, values[-1] + 1), np.append(counts, _UNSEEN_TRIALS)


def _variance(values: NDArray[np.int64], counts: NDArray[np.number]) -> Estimate:
    """With the normal interval for its logarithm."""
    trials = float(counts.sum())
    squares = (values - np.average(values, weights=counts)) ** 2
    variance = float(np.average(squares, weights=counts))
    kurtosis = np.average(squares**2, weights=counts) / variance**2
    spread = math.exp(Z * math.sqrt((kurtosis - (trials - 3) / (trials - 1)) / trials))
    return Estimate(1, 1 / spread, spread).scaled(variance * trials / (trials - 1))


def _supported_tilts(values: NDArray[np.int64], counts: Array, variance: float) -> Array:
    reach = values[-1] - np.average(values, weights=counts)
    # Where Y is almost always 0, a step of one is thousands of standard deviations, and exp would overflow.
    tilts = _TILTS_IN_DEVIATIONS / max(math.sqrt(variance), reach / 15)
    weights = np.exp(2 * np.outer(tilts, values - values[-1]))
    effective_trials = (weights @ counts) ** 2 / (weights**2 @ counts)
    return tilts[np.logical_and.accumulate(effective_trials >= EFFECTIVE_TRIALS)]


def _proxies(values: NDArray[np.int64], counts: NDArray[np.number], tilts: Array) -> tuple[Array, Array]:
    """2 ln E exp(λ(Y − E Y)) / λ² at each tilt, and the factor that its 95% interval reaches either way."""
    trials = float(counts.sum())
    shares = counts / trials
    exponents = np.outer(tilts, values - shares @ values)
    growth = np.expm1(exponents)
    excess = (growth - exponents) @ shares
    cumulants = np.log1p(excess)
    # The last term is there because the mean too is measured.
    influence = (growth - excess[:, None]) / (1 + excess[:, None]) - exponents
    spreads = np.exp(Z * np.sqrt(influence**2 @ shares / trials) / cumulants)
    return 2 * cumulants / tilts**2, spreads
