"""From a rare point's histogram to estimates with intervals, or to the reason why there is none."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..model.point import Point
from ..model.rare import RUNG_SHIFT, estimates_of, plan_of, stops_short
from .histogram import Histogram

ALPHA = 0.05
FEWEST_TRIALS = 100
FEWEST_EFFECTIVE_TRIALS = 10
LARGEST_SPREAD = 2.0
# A proven lower bound refutes an estimate that it exceeds by this many widths of the interval's upper half.
REFUTING_WIDTHS = 2.5


@dataclass(frozen=True)
class RungEstimate:
    """The estimate of P(Y ≤ y) in a lower tail, and else of P(Y ≥ y), with its 95% interval.

    Where there is a `problem` there are no numbers. Where the chains stopped short of the point's p there is
    no `value`, and `high` is an upper limit.
    """

    y: int
    value: float | None
    low: float | None
    high: float | None
    trials: int
    effective_trials: float
    """(Σv)² / Σv² of the trials' estimates v: how many equal estimates would be as precise."""
    spread: float
    """The standard deviation of ln v, judged by the trials from the median up."""
    problem: str | None = None


@dataclass(frozen=True)
class Sample:
    """`counts[i]` trials gave the estimate `values[i]`. Values increase."""

    values: NDArray[np.float64]
    counts: NDArray[np.int64]

    @property
    def trials(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.values @ self.counts) / max(self.trials, 1)

    def moment(self, power: int) -> float:
        """A central moment of the estimates over their mean."""
        return float(np.average((self.values / self.mean - 1) ** power, weights=self.counts))

    @property
    def effective_trials(self) -> float:
        return self.trials / (1 + self.moment(2)) if self.mean else 0.0

    @property
    def spread(self) -> float:
        """From the median and the 90th percentile, as for a lognormal law. No single trial moves it."""
        if not self.mean:
            return math.inf
        ranks = np.searchsorted(np.cumsum(self.counts), [0.5 * self.trials, 0.9 * self.trials])
        median, upper = self.values[ranks].tolist()
        return math.log(upper / median) / float(special.ndtri(0.9)) if median else math.inf

    def interval(self) -> tuple[float, float]:
        """The 95% interval of the mean of a positive quantity that is skewed to the right.

        A sample that lacks the rare large values has both a low mean and a low variance. So, as in Fay and
        Feuer's interval for weighted counts, the upper limit allows for one more trial like the largest.
        """
        largest_again = self.counts.copy()
        largest_again[-1] += 1
        return self._limit(-1), Sample(self.values, largest_again)._limit(1)

    def _limit(self, direction: int) -> float:
        """Student's limit, with Hall's correction for skewness."""
        trials = self.trials
        variance = self.moment(2)
        skewness = self.moment(3) / variance**1.5 if variance > 1e-20 else 0.0
        quantile = direction * float(special.stdtrit(trials - 1, ALPHA / 2)) / math.sqrt(trials)
        if abs(skewness) > 1e-6:
            quantile = 3 * (math.cbrt(1 + skewness * (quantile - skewness / (6 * trials))) - 1) / skewness
        reach = quantile * math.sqrt(variance * trials / (trials - 1))
        # An outcome that no trial has shown can still have this probability.
        unseen = -math.log(ALPHA / 2) / trials
        return self.mean * max(1 + direction * math.hypot(reach, unseen), 0)


def first_uncovered(histogram: Histogram) -> Histogram:
    """The Y that a tail's chains started from. These are plain trials."""
    plain = histogram.values < (1 << RUNG_SHIFT)
    return Histogram(histogram.values[plain], histogram.counts[plain])


def by_level(point: Point, histogram: Histogram) -> dict[int, Histogram]:
    """The bins of each level y, outwards. Those of one y add, whatever the schedules and seeds."""
    levels = plan_of(point).levels
    edges = np.searchsorted(histogram.values, np.arange(1, len(levels) + 2) << RUNG_SHIFT)
    bins = histogram.values & ((1 << RUNG_SHIFT) - 1)
    return {
        y: Histogram(bins[start:stop], histogram.counts[start:stop])
        for y, start, stop in zip(levels, edges, edges[1:], strict=False)
    }


def rung_estimates(point: Point, histogram: Histogram) -> list[RungEstimate]:
    """An estimate for each level of a scheduled point, outwards."""
    return level_estimates(point, by_level(point, histogram))


def level_estimates(point: Point, levels: dict[int, Histogram]) -> list[RungEstimate]:
    """A chain carries its weight outwards, so all that lies beyond an unreliable level is withheld too."""
    found = []
    problem = None
    for y, bins in levels.items():
        sample = Sample(estimates_of(bins.values), bins.counts)
        problem = problem or _problem(point, y, sample)
        value = low = high = None
        if problem is None:
            low, high = sample.interval()
            # The mean of unbiased estimates can exceed 1, which a probability cannot.
            value = min(sample.mean, 1.0)
            low *= value / sample.mean
            high = min(high, 1.0)
            if stops_short(point):
                value = None
                low = 0.0
        found.append(
            RungEstimate(y, value, low, high, sample.trials, sample.effective_trials, sample.spread, problem)
        )
    return found


def _problem(point: Point, y: int, sample: Sample) -> str | None:
    if sample.trials < FEWEST_TRIALS:
        return f"an interval needs at least {FEWEST_TRIALS} trials: run it again with --trials 400"
    instead = "run plain trials, or a larger --depth such as 1e-10"
    if point.rare == "failure":
        instead = "run a smaller p, whose P(Y > 0) is an upper limit for this one"
    if sample.spread > LARGEST_SPREAD:
        return f"the chains do not keep up with the tail, and their estimates scatter too widely: {instead}"
    if sample.effective_trials < FEWEST_EFFECTIVE_TRIALS:
        return f"a few trials carry most of the weight: run it again with --trials {4 * sample.trials}"
    if point.rare != "lower" and not stops_short(point):
        reach = sample.mean + REFUTING_WIDTHS * (sample.interval()[1] - sample.mean)
        if reach < proven_floor(point, y):
            return (
                f"the estimate is below a proven bound, so the chains missed the likeliest cause: {instead}"
            )
    return None


def proven_floor(point: Point, y: int) -> float:
    """A lower bound on P(Y ≥ y), from causes that a chain might never come across."""
    assert point.p is not None
    workload = point.workload
    # The busiest message is on so few nodes that y of its functions go without.
    holders = workload.largest_degree - y
    floors = [float(special.bdtr(min(holders, point.n), point.n, point.p))] if holders >= 0 else [0.0]
    if y == 1:
        floors.append(_isolated_floor(point))
    return max(floors)


def _isolated_floor(point: Point) -> float:
    """Chung and Erdős's bound on P(some function is isolated), with every neighbour as close as can be."""
    assert point.p is not None
    workload = point.workload
    alone = np.exp(special.xlog1py(point.n, -(point.p ** workload.arities.astype(float))))
    mean = float(alone.sum())
    if not mean:
        return 0.0
    # Two functions that share a message are both isolated no more often than one of them is.
    needed = np.arange(workload.inputs) < workload.arities[:, None]
    neighbours = np.sum((workload.degrees[workload.functions] - 1) * needed, axis=1)
    return max(mean / (mean + float((alone / mean) @ (1 + neighbours))), float(alone.max()))
