"""How tightly Y gathers round its mean at one point, beside the bounds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..counts.histogram import Histogram
from ..counts.stopping import binomial_limits
from . import theory
from .intervals import NOISE, Estimate, Rate, mean_of, ratio
from .law_theory import theory_of
from .pooling import PointCounts
from .proxy import proxy_of, variance_of
from .sizes import AtPoint, Size

MOST_STEPS = 48

AZUMA = "Azuma"
MCDIARMID = "McDiarmid"
MCDIARMID_BY_FUNCTION = "McDiarmid by function"
FLOOR_BELOW_THRESHOLD = "K r^n / 2"
FLOOR_AT_ONE_COVER = "K / 2e"


@dataclass(frozen=True)
class TailStep:
    """The chance that Y is `value` or further out, which is `deviation` from the measured mean."""

    value: int
    deviation: float
    probability: Rate
    fitted: float | None
    """The normal tail whose variance is the proxy."""
    azuma: float | None
    mcdiarmid: float | None
    """Both are by node, and so only where the nodes are independent."""
    mcdiarmid_by_function: float | None
    """Only where functions share no message, and the messages are placed independently."""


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
    """What Azuma puts for the proxy, over the proxy: the factor by which its exponent falls short."""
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


def concentration_of(size: Size, counts: PointCounts) -> Concentration:
    uncovered = counts.histograms["uncovered"]
    variance = variance_of(uncovered.values, uncovered.counts)
    return Concentration(
        size,
        **counts.amounts,
        trials=uncovered.total,
        mean=mean_of(uncovered, size.K),
        variance=variance,
        lower=_tail(size, uncovered, variance, sign=-1),
        upper=_tail(size, uncovered, variance, sign=1),
        lemma_2=_floors(size, counts.p, uncovered) if size.is_the_papers else (),
    )


def azuma_variance(size: Size) -> int | None:
    """n in the paper's model. One node can move Y by its capacity c, so in general it is c² for each."""
    if not theory_of(size.example).has_independent_nodes:
        return None
    return (size.n - size.failures) * size.capacity**2


def tail_bounds(size: Size, deviation: theory.Floats) -> dict[str, theory.Floats]:
    """Each bound that holds at this size, on the chance that Y is so far from its mean on one side."""
    bounds = {}
    if by_node := azuma_variance(size):
        bounds[AZUMA] = theory.azuma_bound(deviation, by_node)
        bounds[MCDIARMID] = theory.mcdiarmid_bound(deviation, by_node)
    if size.disjoint and theory_of(size.example).has_independent_messages:
        bounds[MCDIARMID_BY_FUNCTION] = theory.mcdiarmid_bound(deviation, size.K)
    return bounds


def deepest_first(points: Iterable[Concentration]) -> list[Concentration]:
    """The points at which Y varies: first those where it varies widely, and of them the most sampled."""
    varying = [(point, point.variance.value) for point in points if point.variance]
    varying.sort(key=lambda pair: (pair[1] > 4, pair[0].trials, pair[1]), reverse=True)
    return [point for point, _ in varying]


def _tail(size: Size, uncovered: Histogram, variance: Estimate | None, sign: int) -> Tail:
    # Mirroring the lower side makes both sides upper tails.
    values = sign * uncovered.values[::sign]
    counts = uncovered.counts[::sign]
    mean = mean_of(uncovered, size.K, NOISE).scaled(sign)
    proxy, tilt = proxy_of(values, counts, variance) if variance else (None, None)

    furthest_possible = size.K if sign > 0 else -max(size.K - size.slots, 0)
    outwards = np.arange(math.floor(mean.value) + 1, min(int(values[-1]) + 1, furthest_possible) + 1)
    reached = np.append(np.cumsum(counts[::-1])[::-1], 0)[np.searchsorted(values, outwards)]
    least_probability, _ = binomial_limits(reached, uncovered.total, NOISE)
    bounds = tail_bounds(size, np.maximum(outwards - mean.high, 0))

    stride = math.ceil(len(outwards) / MOST_STEPS)
    shown = [i for i in range(len(outwards)) if i % stride == 0 or i >= len(outwards) - 2]
    rates = Rate.each(reached[shown], uncovered.total)
    by_node = azuma_variance(size)
    return Tail(
        steps=_steps(size, sign * outwards[shown], outwards[shown] - mean.value, rates, proxy),
        reach=abs(float(values[-1] - mean.value)),
        proxy=proxy,
        tilt=tilt,
        proxy_over_variance=ratio(proxy, variance).map(lambda x: max(x, 1)) if proxy and variance else None,
        looseness=proxy.map(lambda proxy: by_node / proxy) if proxy and by_node else None,
        contradicted=tuple(name for name, bound in bounds.items() if np.any(least_probability > bound)),
    )


def _steps(
    size: Size,
    values: NDArray[np.int64],
    deviations: theory.Floats,
    rates: list[Rate],
    proxy: Estimate | None,
) -> tuple[TailStep, ...]:
    unknown = [None] * len(rates)
    # Y is whole, so the normal curve is cut half a step nearer the mean.
    fitted = special.ndtr((0.5 - deviations) / math.sqrt(proxy.value)).tolist() if proxy else unknown
    bounds = {name: bound.tolist() for name, bound in tail_bounds(size, deviations).items()}
    return tuple(
        TailStep(
            value=int(values[i]),
            deviation=float(deviations[i]),
            probability=rate,
            fitted=fitted[i],
            azuma=bounds.get(AZUMA, unknown)[i],
            mcdiarmid=bounds.get(MCDIARMID, unknown)[i],
            mcdiarmid_by_function=bounds.get(MCDIARMID_BY_FUNCTION, unknown)[i],
        )
        for i, rate in enumerate(rates)
    )


def _floors(size: Size, p: float, uncovered: Histogram) -> tuple[Floor, ...]:
    """The lemma's proof at this size: E Y ≥ K r^n, then Azuma's bound from there down to the floor."""
    isolated = size.mean_isolated(p)
    floors = {}
    if p < size.paper_threshold:
        floors[FLOOR_BELOW_THRESHOLD] = isolated / 2
    # The slack admits a p that was typed as a rounded 1/√n.
    if size.covering_nodes(p) <= 1.01:
        floors[FLOOR_AT_ONE_COVER] = size.K / (2 * math.e)
    checks = []
    for name, floor in floors.items():
        allowed = float(theory.azuma_bound(max(isolated - floor, 0), size.n))
        rate = Rate.of(int(uncovered.counts[uncovered.values <= floor].sum()), uncovered.total)
        checks.append(Floor(name, floor, allowed, rate, rate.beyond_noise().low > allowed))
    return tuple(checks)
