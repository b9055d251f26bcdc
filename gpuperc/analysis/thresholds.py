"""Each event's threshold at one size, from critical trials or from a grid of p."""

import math
from dataclasses import dataclass

import numpy as np

from . import theory
from .crossings import FEWEST_FOR_A_BEND, Crossings
from .events import NO_SHUFFLE, Event
from .intervals import ALPHA, Estimate, GoodnessOfFit, Rate, binomial_limits, difference
from .order_statistics import CriticalSample, fewest_trials
from .pooling import Counts, CriticalBins, grouped
from .sizes import AtSize, Size

LEVELS = (0.01, 0.1, 0.5, 0.9, 0.99)
# Of the 10% and the 90% order statistics, under any continuous law.
_CORRELATION = 1 / 9


@dataclass(frozen=True)
class Quantile:
    """The p at which the event has probability `level`."""

    level: float
    p: Estimate | None
    exact: float | None
    limit: float | None


@dataclass(frozen=True)
class CurvePoint:
    p: float
    probability: Estimate


@dataclass(frozen=True)
class Threshold(AtSize):
    event: str
    fixed_nodes: int | None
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

    def at(self, level: float) -> Quantile:
        return self.quantiles[LEVELS.index(level)]


def from_critical(size: Size, bins: CriticalBins) -> Threshold:
    event, sample = Event(NO_SHUFFLE, size), CriticalSample(bins)
    found = {level: sample.quantile(level) for level in LEVELS}
    low, high, missed = found[0.1], found[0.9], [level for level in LEVELS if not found[level]]
    messages = [
        f"it takes {trials} trials to bound the {_named(levels)}"
        for trials, levels in grouped(missed, fewest_trials).items()
    ]
    if not found[0.5]:
        messages.append(f"so far the critical values lie {_between(sample.edges[0], sample.edges[-1])}")
    return Threshold(
        size,
        event=NO_SHUFFLE,
        fixed_nodes=None,
        method="critical",
        trials=sample.trials,
        median=found[0.5],
        paper=event.paper,
        quantiles=_quantiles(event, found),
        width=difference(high, low, _CORRELATION) if low and high else None,
        fit=None,
        distance=_critical_distance(size, sample),
        curve=tuple(CurvePoint(*point) for point in sample.curve()),
        messages=tuple(messages),
    )


def from_grid(event: Event, grid: list[Counts]) -> Threshold:
    histograms = [(counts.p, event.histogram(counts)) for counts in grid]
    rates = [(p, Rate.of(histogram.count(0), histogram.total)) for p, histogram in histograms if histogram]
    crossings = Crossings(rates, event.inputs)
    found = {level: crossings.quantile(level) for level in LEVELS}
    low, high = found[0.1], found[0.9]
    return Threshold(
        event.size,
        event=event.name,
        fixed_nodes=event.fixed_nodes,
        method="grid",
        trials=sum(rate.trials for _, rate in rates),
        median=found[0.5],
        paper=event.paper,
        quantiles=_quantiles(event, found),
        # A bend moves both ends the same way, so taking them as independent errs on the wide side.
        width=difference(high, low, 0) if low and high else None,
        fit=crossings.fit,
        distance=_grid_distance(event.size, rates) if event.name == NO_SHUFFLE and found[0.5] else None,
        curve=tuple(CurvePoint(*point) for point in rates),
        messages=_grid_messages(event, crossings, [level for level in LEVELS if not found[level]]),
    )


def limit_curve(size: Size, p: theory.Floats) -> theory.Floats:
    return theory.success_limit(size.covering_nodes(p) - math.log(size.K), size.K, size.n)


def _quantiles(event: Event, found: dict[float, Estimate | None]) -> tuple[Quantile, ...]:
    return tuple(Quantile(level, p, event.exact(level), event.limit(level)) for level, p in found.items())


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


def _grid_messages(event: Event, crossings: Crossings, missed: list[float]) -> tuple[str, ...]:
    if event.impossible:
        return ("K exceeds n, so no p avoids a shuffle",)
    messages = []
    if 0.5 in missed:
        messages.append(_where_to_look(event, *crossings.bracket(0.5)))
    elif missed:
        brackets = dict.fromkeys(map(crossings.bracket, missed))
        sides = " and ".join(
            _between(low, high)
            for low, high in brackets
            if sum(start <= low and high <= stop for start, stop in brackets) == 1
        )
        messages.append(f"the grid misses the {_named(missed)}: add points {sides}")
    if crossings.fit and crossings.fit.rejected and len(missed) < len(LEVELS):
        messages.append("the Gumbel shape is rejected, so each crossing is fitted close by, and widened")
        if crossings.coarse:
            messages.append(
                f"with fewer than {FEWEST_FOR_A_BEND} points on the rise those intervals are rough: "
                "add points, not trials"
            )
    if crossings.bracketed:
        messages.append(
            f"too few points lie on the rise to trust a fit for the {_named(crossings.bracketed)}: "
            "the interval runs between grid points"
        )
    return tuple(messages)


def _where_to_look(event: Event, low: float, high: float) -> str:
    start, stop = max(event.guess(0.003), low), min(event.guess(0.997), high)
    if not low < event.guess(0.5) < high:
        start, stop = (low, min(high, 1.5 * low)) if low else (high / 1.5, high)
    digits = 2 + max(0, math.ceil(math.log10(stop / max(stop - start, 1e-12))))
    other_way = " or --critical" if event.name == NO_SHUFFLE else ""
    place = f", which lies {_between(low, high)}" if (low, high) != (0, 1) else ""
    return f"the grid misses the median{place}: try -p {start:.{digits}g}:{stop:.{digits}g}:13{other_way}"


def _between(low: float, high: float) -> str:
    if low == 0 or high == 1:
        return f"above p = {low:.6g}" if low else f"below p = {high:.6g}"
    return f"between p = {low:.6g} and {high:.6g}"


def _named(levels: list[float]) -> str:
    *others, last = (f"{level:.0%}" for level in levels)
    return f"{', '.join(others)} and {last} points" if others else f"{last} point"
