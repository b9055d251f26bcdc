"""Estimates with their 95% intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..counts.histogram import Histogram
from ..counts.stopping import binomial_limits

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))
# A file holds thousands of comparisons, so "beyond noise" asks each for far more than 95%.
NOISE = 1e-6
REJECTED_BELOW = 0.01
_SMALLEST_WITHOUT_EXPONENT = 2e-4


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def error(self) -> float:
        """The standard error that a normal interval of this width would have."""
        return (self.high - self.low) / (2 * Z)

    def map(self, function: Callable[[float], float]) -> "Estimate":
        """The estimate of a monotone function of this quantity."""
        low, high = sorted((float(function(self.low)), float(function(self.high))))
        return Estimate(float(function(self.value)), low, high)

    def scaled(self, factor: float) -> "Estimate":
        return self.map(lambda value: value * factor)

    def beyond_noise(self) -> "Estimate":
        """The interval that misses once in a million times."""
        factor = special.ndtri(1 - NOISE / 2) / Z
        return self.map(lambda end: self.value + (end - self.value) * factor)

    def rounded(self, number: float) -> str:
        """`number` to the decimal place that this interval warrants."""
        half_width = min(filter(None, (self.value - self.low, self.high - self.value)), default=0)
        half_width = max(half_width, (self.high - self.low) / 100)
        if not 0 < half_width < math.inf:
            return f"{number:.3g}"
        decimals = -math.floor(math.log10(half_width / 3))
        if max(abs(self.low), abs(self.high)) >= _SMALLEST_WITHOUT_EXPONENT:
            return f"{number:z,.{max(decimals, 0)}f}"
        if number == 0:
            return "0"
        return f"{number:.{max(decimals + math.floor(math.log10(abs(number))), 2)}e}"

    def __str__(self) -> str:
        return f"{self.rounded(self.value)} [{self.rounded(self.low)}, {self.rounded(self.high)}]"


@dataclass(frozen=True)
class WholeEstimate(Estimate):
    """Of a whole number, such as the least number of replicas."""

    def rounded(self, number: float) -> str:
        return f"{number:,.0f}"


@dataclass(frozen=True)
class Rate(Estimate):
    """`count` out of `trials`, with Clopper and Pearson's exact interval."""

    count: int
    trials: int

    @staticmethod
    def of(count: int, trials: int, alpha: float = ALPHA) -> "Rate":
        return Rate.each(np.array([count]), trials, alpha)[0]

    @staticmethod
    def each(counts: NDArray[np.int64], trials: int, alpha: float = ALPHA) -> list["Rate"]:
        columns = (column.tolist() for column in (counts, *binomial_limits(counts, trials, alpha)))
        return [
            Rate(count / trials, low, high, count, trials) for count, low, high in zip(*columns, strict=True)
        ]

    def beyond_noise(self) -> "Rate":
        return Rate.of(self.count, self.trials, NOISE)

    def complement(self) -> "Rate":
        return Rate.of(self.trials - self.count, self.trials)

    def without(self, implying: "Rate") -> "Rate":
        """The rate of this event without a rarer one that implies it.

        The two may have been counted over different numbers of trials. The interval is that of the fewer.
        """
        trials = min(self.trials, implying.trials)
        return Rate.of(max(round((self.value - implying.value) * trials), 0), trials)

    def rounded(self, number: float) -> str:
        if number in (0, 1):
            return f"{number:.0f}"
        return f"{number:.2e}" if self.value < 1e-3 and self.high < 0.01 else super().rounded(number)


@dataclass(frozen=True)
class GoodnessOfFit:
    chi_squared: float
    dof: int
    p_value: float | None
    """None where the fit has no freedom left to be tested with."""

    @staticmethod
    def of(chi_squared: float, dof: int) -> "GoodnessOfFit":
        chi_squared = max(float(chi_squared), 0.0)
        p_value = float(special.chdtrc(dof, chi_squared)) if dof > 0 else None
        return GoodnessOfFit(chi_squared, max(dof, 0), p_value)

    @property
    def rejected(self) -> bool:
        return self.p_value is not None and self.p_value < REJECTED_BELOW

    @property
    def reach(self) -> float:
        """How many standard errors a 95% interval spans each way. If rejected, the scatter sets that."""
        if not self.rejected:
            return Z
        return float(special.stdtrit(self.dof, 1 - ALPHA / 2)) * math.sqrt(self.chi_squared / self.dof)

    def __str__(self) -> str:
        if self.p_value is None:
            return "untested"
        verdict = "rejected" if self.rejected else "fits"
        return f"{verdict}, {self.chi_squared:,.{int(self.chi_squared < 100)}f}/{self.dof}"


@dataclass(frozen=True)
class Line:
    """A weighted straight-line fit. Where χ² rejects it, the scatter sets its intervals."""

    slope: Estimate
    intercept: Estimate
    fit: GoodnessOfFit


def mean_of(histogram: Histogram, largest: int, alpha: float = ALPHA) -> Estimate:
    """The mean of a count that lies from 0 to `largest`.

    Student's interval, with the allowance of Wilson's for a step of one that no trial has shown yet.
    """
    trials = histogram.total
    shares = histogram.counts / trials
    mean = float(shares @ histogram.values)
    if trials == 1:
        return Estimate(mean, 0.0, float(largest))
    variance = shares @ (histogram.values - mean) ** 2 * trials / (trials - 1)
    unseen = special.ndtri(alpha / 2) ** 2 / (2 * trials)
    half_width = math.hypot(special.stdtrit(trials - 1, alpha / 2) * math.sqrt(variance / trials), unseen)
    half_width += float(unseen)
    return Estimate(mean, max(mean - half_width, 0.0), min(mean + half_width, float(largest)))


def difference(larger: Estimate, smaller: Estimate, correlation: float) -> Estimate:
    """A difference known to be positive, from its terms' intervals (Zou and Donner's method)."""

    def reach(first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0))

    value = max(larger.value - smaller.value, 0.0)
    down = reach(larger.value - larger.low, smaller.high - smaller.value)
    up = reach(larger.high - larger.value, smaller.value - smaller.low)
    return Estimate(value, max(value - down, 0.0), min(value + up, 1.0))


def independent_difference(first: Estimate, second: Estimate) -> Estimate:
    """The first less the second, by the same method."""
    value = first.value - second.value
    down = math.hypot(first.value - first.low, second.high - second.value)
    up = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - down, value + up)


def ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """Of two positive estimates from the same trials. The interval allows for the worst correlation."""
    return Estimate(top.value / bottom.value, top.low / bottom.high, top.high / bottom.low)


def fit_line(x: Sequence[float], y: Sequence[Estimate]) -> Line:
    """Fits independent estimates, of which at least two differ in x."""
    errors = np.array([estimate.error for estimate in y])
    design = np.vander(np.asarray(x, float), 2) / errors[:, None]
    target = np.array([estimate.value for estimate in y]) / errors
    solver = np.linalg.pinv(design)
    coefficients = solver @ target
    fit = GoodnessOfFit.of(np.sum((target - design @ coefficients) ** 2), len(y) - 2)
    half_widths = (fit.reach * np.linalg.norm(solver, axis=1)).tolist()
    slope, intercept = (
        Estimate(value, value - half, value + half)
        for value, half in zip(coefficients.tolist(), half_widths, strict=True)
    )
    return Line(slope, intercept, fit)
