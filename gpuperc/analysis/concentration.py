"""How tightly Y gathers round its mean at one point, beside the bounds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..counts.histogram import Histogram
from . import theory
from .intervals import NOISE, Estimate, Rate, binomial_limits, mean_of, ratio
from .proxy import proxy_of, variance_of
from .sizes import AtPoint, Size

MOST_STEPS = 48


@dataclass(frozen=True)
class TailStep:
    """The chance that Y is `value` or further out, which is `deviation` from the measured mean."""

    value: int
    deviation: float
    probability: Rate
    fitted: float | None
    """The normal tail whose variance is the proxy."""
    azuma: float
    mcdiarmid: float
    mcdiarmid_by_function: float | None
    """Only where functions share no message."""


@dataclass(frozen=True)
class Tail:
    steps: tuple[TailStep, ...]
    """Outwards. Where Y has room, the last step is the first that no trial reached: an upper limit."""
    reach: float
    """The largest deviation seen."""
    proxy: Estimate | None
    """The sub-Gaussian variance proxy, for tilts up to `tilt`."""
    tilt: float | None
    proxy_over_variance: Estimate | None
    looseness: Estimate | None
    """n over the proxy: the factor by which Azuma's exponent falls short."""
    contradicted: tuple[str, ...]
    """The bounds that the counts exceed beyond noise."""


@dataclass(frozen=True)
class Floor:
    """One of Lemma 2's lower bounds: Y falls to `floor` or below with probability at most `allowed`."""

    name: str
    floor: float
    allowed: float
    probability: Rate
    contradicted: bool


@dataclass(frozen=True)
class Concentration(AtPoint):
    trials: int
    mean: Estimate
    variance: Estimate | None
    lower: Tail
    upper: Tail
    lemma_2: tuple[Floor, ...]


def concentration_of(size: Size, p: float, uncovered: Histogram) -> Concentration:
    mean = mean_of(uncovered, size.K)
    variance = variance_of(uncovered.values - mean.value, uncovered.counts)
    lower, upper = (_tail(size, uncovered, variance, sign) for sign in (-1, 1))
    return Concentration(size, p, uncovered.total, mean, variance, lower, upper, _floors(size, p, uncovered))


def deepest_first(points: Iterable[Concentration]) -> list[Concentration]:
    """The points at which Y varies: first those where it varies widely, and of them the most sampled."""
    varying = [(point, point.variance.value) for point in points if point.variance]
    varying.sort(key=lambda pair: (pair[1] > 4, pair[0].trials, pair[1]), reverse=True)
    return [point for point, _ in varying]


def _tail(size: Size, uncovered: Histogram, variance: Estimate | None, sign: int) -> Tail:
    # Mirroring the lower side makes both sides upper tails.
    values, counts = sign * uncovered.values[::sign], uncovered.counts[::sign]
    mean = mean_of(uncovered, size.K, NOISE).scaled(sign)
    proxy, tilt = proxy_of(values - mean.value, counts, variance) if variance else (None, None)

    furthest_possible = size.K if sign > 0 else -max(size.K - size.n, 0)
    first, last = math.floor(mean.value) + 1, min(int(values[-1]) + 1, furthest_possible)
    every = np.arange(first, last + 1)
    reached = np.append(np.cumsum(counts[::-1])[::-1], 0)[np.searchsorted(values, every)]
    surely = binomial_limits(reached, uncovered.total, NOISE)[0]
    bounds = _bounds(size, np.maximum(every - mean.high, 0))
    stride = math.ceil(len(every) / MOST_STEPS)
    shown = [i for i in range(len(every)) if i % stride == 0 or i >= len(every) - 2]
    rates = Rate.each(reached[shown], uncovered.total)
    return Tail(
        steps=_steps(size, sign * every[shown], every[shown] - mean.value, rates, proxy),
        reach=abs(float(values[-1] - mean.value)),
        proxy=proxy,
        tilt=tilt,
        proxy_over_variance=ratio(proxy, variance).map(lambda x: max(x, 1)) if proxy and variance else None,
        looseness=proxy.map(lambda proxy: size.n / proxy) if proxy else None,
        contradicted=tuple(name for name, bound in bounds.items() if np.any(surely > bound)),
    )


def _bounds(size: Size, deviation: theory.Floats) -> dict[str, theory.Floats]:
    bounds = {
        "Azuma": theory.azuma_bound(deviation, size.n),
        "McDiarmid": theory.mcdiarmid_bound(deviation, size.n),
    }
    if size.disjoint:
        bounds["McDiarmid by function"] = theory.mcdiarmid_bound(deviation, size.K)
    return bounds


def _steps(
    size: Size,
    values: NDArray[np.int64],
    deviations: theory.Floats,
    rates: list[Rate],
    proxy: Estimate | None,
) -> tuple[TailStep, ...]:
    nothing = [None] * len(rates)
    # Y is whole, so the normal curve is cut half a step nearer the mean.
    fitted = special.ndtr((0.5 - deviations) / math.sqrt(proxy.value)).tolist() if proxy else nothing
    azuma, by_node, *by_function = (bound.tolist() for bound in _bounds(size, deviations).values())
    columns = values.tolist(), deviations.tolist(), rates, fitted, azuma, by_node, *(by_function or [nothing])
    return tuple(TailStep(*row) for row in zip(*columns, strict=True))


def _floors(size: Size, p: float, uncovered: Histogram) -> tuple[Floor, ...]:
    """The lemma's proof at this size: E Y ≥ K r^n, then Azuma's bound from there down to the floor."""
    isolated = size.mean_isolated(p)
    floors = {}
    if p < size.paper_threshold:
        floors["K r^n / 2"] = isolated / 2
    # The slack admits a p that was typed as a rounded 1/√n.
    if size.covering_nodes(p) <= 1.01:
        floors["K / 2e"] = size.K / (2 * math.e)
    checks = []
    for name, floor in floors.items():
        allowed = float(theory.azuma_bound(max(isolated - floor, 0), size.n))
        rate = Rate.of(int(uncovered.counts[uncovered.values <= floor].sum()), uncovered.total)
        checks.append(Floor(name, floor, allowed, rate, rate.beyond_noise().low > allowed))
    return tuple(checks)
