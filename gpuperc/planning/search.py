"""The least p for a given n, and the least n for a given p, each with a 95% interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..analysis.intervals import ALPHA, Rate
from ..analysis.order_statistics import CriticalSample
from ..analysis.pooling import CriticalBins
from ..errors import GpupercError
from ..model.limits import MAX_NODES
from .steps import Trials, enough_trials

# An end of the interval for n gets up to three tests, which may err with these chances. They sum to 2.5%.
_RISKS = (0.02, 0.004, 0.001)
# How many standard errors from the estimate an end is first tested. At this distance it mostly passes.
_REACH = 3.7
# An estimate that lies more than this share from the n of its trials is made again from closer by.
_LONGEST_SCALING = 0.02


@dataclass(frozen=True)
class Needed:
    """An estimate and its 95% interval. Where the trials are too few for an estimate, `value` is None."""

    value: float | None
    low: float
    high: float


def clamped(needed: Needed, floor: float, ceiling: float) -> Needed:
    """Kept within two exact bounds, and with its value inside its interval."""
    low, high = sorted(min(max(end, floor), ceiling) for end in (needed.low, needed.high))
    return Needed(None if needed.value is None else min(max(needed.value, low), high), low, high)


def needed_p(trials: Trials, n: int, target: float, count: int, known: Needed) -> Needed:
    """The quantile of the critical p, which lies within the exact bounds `known`."""
    sample = CriticalSample(trials.critical("Finding p", n, count))
    needed = known
    # If the trials do not reach this quantile, the furthest one that they do reach bounds it on one side.
    furthest = (0.99 * ALPHA / 2) ** (1 / count)
    if found := sample.quantile(target):
        needed = Needed(found.value, found.low, found.high)
    elif target > 0.5 and (found := sample.quantile(min(furthest, target))):
        needed = Needed(None, found.low, known.high)
    elif target < 0.5 and (found := sample.quantile(max(1 - furthest, target))):
        needed = Needed(None, known.low, found.high)
    return clamped(needed, known.low, known.high)


def needed_n(trials: Trials, p: float, target: float, count: int, known: Needed) -> Needed:
    """The least n that meets the target, which lies within the exact bounds `known`.

    Critical trials say where it should be. Fresh trials then show that one n is too few and another
    enough. Success never falls as nodes are added, so the interval rests on those tests and on no model.
    """
    low = int(known.low)
    high = int(known.high)
    near, exponent = _locate(trials, p, target, max(count // 25, min(count, 12)), known)
    sample = trials.critical(f"Estimating from n = {near:,}", near, count)

    def nodes_for(level: float) -> float:
        scaled = near * (_quantile(sample, level, trials.workload.inputs) / p) ** exponent
        return min(max(scaled, low), high)

    # The exponent is itself an estimate, so scaling a long way with it would add to the error.
    closer = min(round(nodes_for(target)), MAX_NODES)
    if abs(closer - near) > max(1, _LONGEST_SCALING * near):
        near = closer
        sample = trials.critical(f"Estimating from n = {near:,}", near, count)

    def limits(n: int, risk: float) -> Rate:
        # Later tests are stricter, and need more trials for that.
        rate = trials.success(f"Testing n = {n:,}", n, p, count if risk == _RISKS[0] else 2 * count)
        return Rate.of(rate.count, rate.trials, 2 * risk)

    estimate = nodes_for(target)
    below = nodes_for(_shifted(target, -_REACH, count))
    too_few = _first_shown(lambda n, risk: limits(n, risk).high < target, estimate, below, low - 1)
    enough = high
    if count * (1 - target) >= -math.log(_RISKS[0]):
        above = nodes_for(_shifted(target, _REACH, count))
        enough = _first_shown(lambda n, risk: limits(n, risk).low >= target, estimate, above, high)
    value = math.ceil(estimate) if count >= enough_trials(target) else None
    return clamped(Needed(value, too_few + 1, enough), low, high)


def _shifted(rate: float, standard_errors: float, count: int) -> float:
    """A rate moved by so many standard errors of `count` trials, but kept from 0 and 1."""
    # As an angle, a rate has the same standard error at every level.
    angle = math.asin(math.sqrt(rate)) + standard_errors / (2 * math.sqrt(count))
    edge = math.sqrt(0.1 / count)
    return math.sin(min(max(angle, edge), math.pi / 2 - edge)) ** 2


def _first_shown(shown: Callable[[int, float], bool], estimate: float, first: float, known: int) -> int:
    """The first n to pass its test, going outward from `first` to the end that is `known` without trials."""
    outward = 1 if known >= estimate else -1
    n = math.ceil(first) if outward > 0 else min(math.floor(first), math.ceil(estimate) - 1)
    for risk in _RISKS:
        if (known - n) * outward <= 0 or n > MAX_NODES:
            break
        if shown(n, risk):
            return n
        n += outward * max(1, round(abs(n - estimate)))
    return known


def _locate(trials: Trials, p: float, target: float, count: int, known: Needed) -> tuple[int, float]:
    """An n near the answer, by bisection, and the e for which n goes as p^(−e) there."""
    workload = trials.workload
    exponent = float(workload.inputs)
    too_few = int(known.low) - 1
    enough = min(int(known.high), MAX_NODES)
    log_means: dict[int, tuple[float, float]] = {}
    n = min(max(usual_nodes(workload.K, workload.inputs, p, target), too_few + 1), enough)
    while True:
        sample = trials.critical("Trying one size after another", n, count)
        log_means[n] = _log_mean(sample)
        if _quantile(sample, target, workload.inputs) <= p:
            enough = n
        elif n == MAX_NODES:
            raise GpupercError(f"the target cannot be met at p = {p:g} within the limit of {n:,} nodes")
        else:
            too_few = n
        if too_few in log_means and enough in log_means and too_few < enough:
            larger, error = log_means[too_few]
            smaller, other_error = log_means[enough]
            noise = math.hypot(error, other_error)
            if larger - smaller < noise:
                return (too_few + enough + 1) // 2, exponent
            if larger - smaller > 6 * noise:
                exponent = math.log(enough / too_few) / (larger - smaller)
        if enough - too_few <= 1:
            return enough, exponent
        # A trial costs more the more nodes it has, so the search stays within a factor of two of the last.
        n = min(max(round(math.sqrt((too_few + 1) * enough)), n // 2, too_few + 1), 2 * n, enough)
        if n in log_means:
            n -= 1


def usual_nodes(K: int, inputs: int, p: float, target: float) -> int:
    """About the n at which no function is left isolated, where the search starts."""
    return max(K, math.ceil(min(math.log(K / -math.log(target) + 1) / max(p**inputs, 1e-300), MAX_NODES)))


def _log_mean(sample: CriticalBins) -> tuple[float, float]:
    """The mean of ln p*, and its standard error."""
    logs = np.log(sample.high)
    mean = float(np.average(logs, weights=sample.counts))
    return mean, math.sqrt(np.average((logs - mean) ** 2, weights=sample.counts) / sample.trials)


def _quantile(sample: CriticalBins, level: float, inputs: int) -> float:
    """A guess at a quantile of p*. Past the sample's end it takes p^d to have an exponential tail."""

    def observed(level: float) -> float:
        return float(np.quantile(sample.high, level, weights=sample.counts, method="inverted_cdf"))

    if (1 - level) * sample.trials >= 1:
        return observed(level)
    tail = min(0.5, 30 / sample.trials)
    start = observed(1 - tail) ** inputs
    excess = np.average(np.maximum(sample.high**inputs - start, 0), weights=sample.counts) / tail
    return float((start + excess * math.log(max(tail / (1 - level), 1))) ** (1 / inputs))
