"""Each event's threshold at one size, from critical trials or from a grid."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..counts.stopping import binomial_limits
from ..errors import GpupercError
from . import theory
from .advice import critical_advice, grid_advice
from .crossings import ProbabilityGrid, WholeGrid
from .events import NO_SHUFFLE, Event
from .intervals import ALPHA, Estimate, GoodnessOfFit, Rate, WholeEstimate, difference
from .order_statistics import CriticalSample, WholeSample
from .pooling import CriticalBins, PointCounts
from .sizes import Amount, AtSize, Size

LEVELS = (0.01, 0.1, 0.5, 0.9, 0.99)
CRITICAL = "critical"
GRID = "grid"
# Of the 10% and the 90% order statistics, under any continuous law.
_CORRELATION = 1 / 9


@dataclass(frozen=True)
class Quantile:
    """Where the event has probability `level`. An estimate is None where the counts do not bound it."""

    level: float
    p: Estimate | None
    exact: float | None
    limit: float | None
    least: Estimate | None = None
    """In place of `p`: the least number of replicas, or the least memory, that reaches the level."""

    @property
    def estimate(self) -> Estimate | None:
        return self.p or self.least


@dataclass(frozen=True)
class CurvePoint:
    p: Amount
    probability: Estimate
    replicas: Amount = None
    memory: Amount = None

    @property
    def amount(self) -> float:
        return next(value for value in (self.p, self.replicas, self.memory) if value is not None)


@dataclass(frozen=True)
class Threshold(AtSize):
    event: str
    fixed_nodes: int | None
    parameter: str
    """What the threshold is a value of: `p`, `replicas` or `memory`."""
    method: str
    """`critical` or `grid`."""
    trials: int
    median: Estimate | None
    paper: float | None
    """Where the paper puts this threshold, if it names one."""
    quantiles: tuple[Quantile, ...]
    width: Estimate | None
    """From the 10% point to the 90% point."""
    fit: GoodnessOfFit | None
    """Of the Gumbel shape to the whole grid."""
    distance: Estimate | None
    """The largest gap in probability between the no-shuffle curve and its Gumbel limit."""
    curve: tuple[CurvePoint, ...]
    """A grid's rates, each with its own interval, or the critical values' law with a band for all of it."""
    messages: tuple[str, ...]
    _estimator: "_Estimator" = field(compare=False, repr=False)

    def at(self, level: float) -> Quantile:
        """Where the event has any probability between 0 and 1."""
        if isinstance(level, bool) or not isinstance(level, numbers.Real) or not 0 < float(level) < 1:
            raise GpupercError(f"a quantile's level lies between 0 and 1, such as 0.95, and not {level!r}")
        known = {quantile.level: quantile for quantile in self.quantiles}
        return known.get(level) or self._estimator.quantile(float(level))

    @property
    def over_paper(self) -> Estimate | None:
        """The median as a multiple of the paper's threshold."""
        return self.median.scaled(1 / self.paper) if self.median and self.paper else None


@dataclass(frozen=True)
class _Estimator:
    event: Event
    estimate: Callable[[float], Estimate | None]

    def quantile(self, level: float) -> Quantile:
        found = self.estimate(level)
        if self.event.size.setting.has_whole_values:
            return Quantile(level, p=None, exact=None, limit=None, least=found)
        return Quantile(level, found, self.event.exact(level), self.event.limit(level))


def from_critical(size: Size, bins: CriticalBins) -> Threshold:
    event = Event(NO_SHUFFLE, size)
    whole = size.setting.has_whole_values
    sample = WholeSample(bins) if whole else CriticalSample(bins)
    estimator = _Estimator(event, sample.quantile)
    found = {level: estimator.quantile(level) for level in LEVELS}
    start = found[0.1].p
    end = found[0.9].p
    if whole:
        width = _sure_width(sample.quantile)
    else:
        width = difference(end, start, _CORRELATION) if start and end else None
    return Threshold(
        size,
        event=event.name,
        fixed_nodes=None,
        parameter=event.parameter,
        method=CRITICAL,
        trials=sample.trials,
        median=found[0.5].estimate,
        paper=event.paper,
        quantiles=tuple(found.values()),
        width=width,
        fit=None,
        distance=_critical_distance(size, sample) if size.is_the_papers else None,
        curve=tuple(_curve_point(event, *point) for point in sample.curve()),
        messages=critical_advice(event, sample, [level for level in LEVELS if not found[level].estimate]),
        _estimator=estimator,
    )


def from_grid(event: Event, points: list[PointCounts]) -> Threshold:
    size = event.size
    rates = [
        (counts.amounts[event.parameter], Rate.of(histogram.count(0), histogram.total))
        for counts in points
        if (histogram := event.histogram(counts))
    ]
    grid = WholeGrid(rates) if size.setting.has_whole_values else ProbabilityGrid(rates, event.inputs)
    estimator = _Estimator(event, grid.quantile)
    found = {level: estimator.quantile(level) for level in LEVELS}
    has_distance = size.is_the_papers and event.name == NO_SHUFFLE and found[0.5].estimate
    return Threshold(
        size,
        event=event.name,
        fixed_nodes=event.fixed_nodes,
        parameter=event.parameter,
        method=GRID,
        trials=sum(rate.trials for _, rate in rates),
        median=found[0.5].estimate,
        paper=event.paper,
        quantiles=tuple(found.values()),
        width=_sure_width(grid.quantile),
        fit=grid.fit,
        distance=_grid_distance(size, rates) if has_distance else None,
        curve=tuple(_curve_point(event, *point) for point in rates),
        messages=grid_advice(event, grid, [level for level in LEVELS if not found[level].estimate]),
        _estimator=estimator,
    )


def limit_curve(size: Size, p: theory.Floats) -> theory.Floats:
    return theory.success_limit(size.covering_nodes(p) - math.log(size.K), size.K, size.n)


def _curve_point(event: Event, amount: float, probability: Estimate) -> CurvePoint:
    amounts: dict[str, Amount] = {"p": None, event.parameter: amount}
    return CurvePoint(probability=probability, **amounts)


def _sure_width(quantile: Callable[[float, float], Estimate | None]) -> Estimate | None:
    """Each end may miss half as often as usual, so that the two together hold 95% of the time."""
    start = quantile(0.1, ALPHA / 2)
    end = quantile(0.9, ALPHA / 2)
    if start is None or end is None:
        return None
    kind = WholeEstimate if isinstance(start, WholeEstimate) else Estimate
    return kind(max(end.value - start.value, 0), max(end.low - start.high, 0), max(end.high - start.low, 0))


def _critical_distance(size: Size, sample: CriticalSample) -> Estimate:
    limit = limit_curve(size, sample.edges)
    least, most = sample.shares(sample.edges)
    gap = float(np.max(np.maximum(least - limit, limit - most)))
    within_bins = float(np.max(np.diff(limit)) + np.max(most - least))
    return Estimate(gap, max(gap - sample.band, 0.0), min(gap + sample.band + within_bins, 1.0))


def _grid_distance(size: Size, rates: list[tuple[float, Rate]]) -> Estimate:
    p, successes, trials = np.array([(p, rate.count, rate.trials) for p, rate in rates], float).T
    limit = limit_curve(size, p)
    low, high = binomial_limits(successes, trials, ALPHA / len(rates))
    return Estimate(
        float(np.max(np.abs(successes / trials - limit))),
        float(np.max(np.maximum(low - limit, limit - high), initial=0)),
        float(np.max(np.maximum(high - limit, limit - low))),
    )
