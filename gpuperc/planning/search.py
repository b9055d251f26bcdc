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

# The chances with which the successive tests of one end of an interval may err. They sum to 2.5%.
_RISKS = (0.02, 0.004, 0.001)
# In standard errors. Far enough from the estimate that the first test of an end mostly passes.
_REACH = 3.7
_LONGEST_SCALING = 0.02


@dataclass(frozen=True)
class Needed:
    """An estimate and its 95% interval. Where the trials are too few for an estimate, `value` is None."""

    value: float | None
    low: float
    high: float


def needed_p(trials: Trials, n: int, target: float, count: int, low: float, high: float) -> Needed:
    """The quantile of the critical p, which is known to lie from `low` to `high`."""
    sample = CriticalSample(trials.critical("Finding p", n, count))
    if found := sample.quantile(target):
        return _within(low, high, found.value, found.low, found.high)
    # The furthest quantile that the trials do reach still bounds this one on one side.
    furthest = (0.99 * ALPHA / 2) ** (1 / count)
    if target > 0.5 and (found := sample.quantile(min(furthest, target))):
        return _within(low, high, None, found.low, high)
    if target < 0.5 and (found := sample.quantile(max(1 - furthest, target))):
        return _within(low, high, None, low, found.high)
    return Needed(None, low, high)


def needed_n(trials: Trials, p: float, target: float, count: int, low: int, high: int) -> Needed:
    """The least n that meets the target, which is known to lie from `low` to `high`.

    Critical trials say where it should be. Fresh trials then show that one n is too few and another
    enough. Success never falls as nodes are added, so the interval rests on those tests and on no model.
    """
    near, exponent = _locate(trials, p, target, max(count // 25, min(count, 12)), low, high)
    sample = trials.critical(f"Estimating from n = {near:,}", near, count)

    def nodes_for(level: float) -> float:
        scaled = near * (_quantile(sample, level, trials.workload.inputs) / p) ** exponent
        return min(max(scaled, low), high)

    # The exponent is itself an estimate, so scaling a long way with it would add to the error.
    closer = min(round(nodes_for(target)), MAX_NODES)
    if abs(closer - near) > max(1, _LONGEST_SCALING * near):
        near, sample = closer, trials.critical(f"Estimating from n = {closer:,}", closer, count)

    def shown(n: int, risk: float, enough: bool) -> bool:
        # Later tests are stricter, and need more trials for that.
        rate = trials.success(f"Testing n = {n:,}", n, p, count if risk == _RISKS[0] else 2 * count)
        limits = Rate.of(rate.count, rate.trials, 2 * risk)
        return limits.low >= target if enough else limits.high < target

    # The arcsine makes a rate's standard error the same at every level.
    angle, reach = math.asin(math.sqrt(target)), _REACH / (2 * math.sqrt(count))
    edge = math.sqrt(0.1 / count)
    below, above = (
        math.sin(min(max(angle + step, edge), math.pi / 2 - edge)) ** 2 for step in (-reach, reach)
    )
    estimate = nodes_for(target)
    too_few = _first_shown(lambda n, risk: shown(n, risk, False), estimate, nodes_for(below), low - 1)
    enough = high
    if count * (1 - target) >= -math.log(_RISKS[0]):
        enough = _first_shown(lambda n, risk: shown(n, risk, True), estimate, nodes_for(above), high)
    value = math.ceil(estimate) if count >= enough_trials(target) else None
    return _within(low, high, value, too_few + 1, enough)


def _within(floor: float, ceiling: float, value: float | None, low: float, high: float) -> Needed:
    low, high = sorted(min(max(end, floor), ceiling) for end in (low, high))
    return Needed(None if value is None else min(max(value, low), high), low, high)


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


def _locate(trials: Trials, p: float, target: float, count: int, low: int, high: int) -> tuple[int, float]:
    """An n near the answer, by bisection, and the e for which n goes as p^(−e) there."""
    workload = trials.workload
    exponent, fewest, most = float(workload.inputs), low - 1, min(high, MAX_NODES)
    typical: dict[int, tuple[float, float]] = {}
    n = min(max(usual_nodes(trials.workload.K, workload.inputs, p, target), low), most)
    while True:
        sample = trials.critical("Trying one size after another", n, count)
        typical[n] = _log_mean(sample)
        if _quantile(sample, target, workload.inputs) <= p:
            most = n
        elif n == MAX_NODES:
            raise GpupercError(f"the target cannot be met at p = {p:g} within the limit of {n:,} nodes")
        else:
            fewest = n
        if fewest in typical and most in typical and fewest < most:
            (larger, error), (smaller, other_error) = typical[fewest], typical[most]
            noise = math.hypot(error, other_error)
            if larger - smaller < noise:
                return (fewest + most + 1) // 2, exponent
            if larger - smaller > 6 * noise:
                exponent = math.log(most / fewest) / (larger - smaller)
        if most - fewest <= 1:
            return most, exponent
        # A trial costs more the more nodes it has, so the search stays within a factor of two of the last.
        n = min(max(round(math.sqrt((fewest + 1) * most)), n // 2, fewest + 1), 2 * n, most)
        n -= n in typical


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
