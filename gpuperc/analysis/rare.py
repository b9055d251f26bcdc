"""The far tails of Y that rare points estimate, beside the bounds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..counts.histogram import Histogram
from ..counts.overlap import distinct
from ..counts.rare import RungEstimate, by_level, first_uncovered, level_estimates
from ..counts.results import PointResult
from ..model.point import Point
from ..model.rare import SIDES, SMALLEST_DEPTH, Climb, plan_of, range_of_y
from .intervals import Estimate, mean_of
from .sizes import AtPoint, Size, grouped

# The far tail, for its variance proxy, starts below this probability.
FAR = 0.01


@dataclass(frozen=True)
class RareStep:
    """P(Y ≤ y) in a lower tail, and else P(Y ≥ y). Each of the `orders` is log10(bound / probability)."""

    y: int
    probability: Estimate | None
    """None where the diagnostics fail."""
    trials: int
    """Those that reached this level. Where runs of several depths are pooled, not all of them do."""
    effective_trials: float
    azuma_orders: Estimate | None = None
    mcdiarmid_orders: Estimate | None = None
    lemma_1_orders: Estimate | None = None


@dataclass(frozen=True)
class RareTail(AtPoint):
    side: str
    """One of "lower", "upper" and "failure", which has the one step P(Y ≥ 1)."""
    depth: float
    trials: int
    steps: tuple[RareStep, ...]
    """Outwards, from a little short of E Y."""
    mean: float | None
    mean_interval: Estimate | None
    """E Y, from the placements that the chains started with and from any plain trials at this point."""
    proxy: Estimate | None
    """The least σ² for which exp(−a²/2σ²) bounds the measured far tail. Azuma's bound takes n."""
    upper_limit: float | None
    """Of P(Y > 0), in place of an estimate, where that lies far below the depth."""
    messages: tuple[str, ...]
    """Why a number is missing, and what to run for it."""

    @property
    def direction(self) -> int:
        return -1 if self.side == "lower" else 1

    @property
    def deepest(self) -> RareStep | None:
        return next((step for step in reversed(self.steps) if step.probability), None)


def rare_tails(
    size: Size, entries: Sequence[PointResult], plain: Mapping[float, Histogram]
) -> tuple[RareTail, ...]:
    """A tail for each p and side among the rare `entries` of one size. `plain` has plain trials' Y by p."""
    tails = []
    by_p = grouped(distinct(entry for entry in entries if entry.trials), lambda entry: entry.point.p or 0.0)
    for p, at_p in sorted(by_p.items()):
        starts = (first_uncovered(entry.histograms["rare"]) for entry in at_p)
        uncovered = sum(starts, plain.get(p, Histogram()))
        mean = mean_of(uncovered, size.K) if uncovered.total else None
        by_side = grouped(at_p, lambda entry: entry.point.rare)
        tails += [_tail(size, _poolable(by_side[side]), mean) for side in SIDES if side in by_side]
    return tuple(tails)


def _poolable(entries: list[PointResult]) -> list[PointResult]:
    """Chains that stop short of p estimate another probability, so only those that get furthest are kept."""

    def share(entry: PointResult) -> int:
        plan = plan_of(entry.point)
        return plan.share if isinstance(plan, Climb) else 0

    return max(grouped(entries, share).items())[1]


def _tail(size: Size, entries: list[PointResult], mean: Estimate | None) -> RareTail:
    point = min((entry.point for entry in entries), key=lambda point: point.depth or 0.0)
    assert point.rare is not None and point.depth is not None
    found = level_estimates(point, _pooled_levels(entries))
    steps = tuple(_step(point, estimate, mean) for estimate in found)
    return RareTail(
        size,
        point.p,
        side=point.rare,
        depth=point.depth,
        trials=sum(entry.trials for entry in entries),
        steps=steps,
        mean=mean.value if mean else None,
        mean_interval=mean,
        proxy=_proxy(point, steps, mean) if point.rare != "failure" else None,
        upper_limit=found[0].high if found[0].value is None else None,
        messages=tuple(_messages(point, found)),
    )


def _pooled_levels(entries: list[PointResult]) -> dict[int, Histogram]:
    """Every trial is unbiased for each of its levels, so other seeds and depths add up level by level."""
    levels: dict[int, Histogram] = defaultdict(Histogram)
    for entry in entries:
        for y, bins in by_level(entry.point, entry.histograms["rare"]).items():
            levels[y] += bins
    direction = plan_of(entries[0].point).levels.step
    # Near the mean, leave out the levels that only some of the chains passed.
    first = max(direction * plan_of(entry.point).levels[0] for entry in entries)
    return {y: levels[y] for y in sorted(levels)[::direction] if direction * y >= first}


def _step(point: Point, found: RungEstimate, mean: Estimate | None) -> RareStep:
    if found.value is None or found.low is None or found.high is None:
        return RareStep(found.y, None, found.trials, found.effective_trials)
    probability = Estimate(found.value, found.low, found.high)
    azuma = mcdiarmid = None
    if deviation := _deviation(point, found.y, mean):
        azuma = _orders(deviation.map(lambda a: -(a**2) / (2 * point.n)), probability)
        mcdiarmid = _orders(deviation.map(lambda a: -2 * a**2 / point.n), probability)
    lemma_1 = _lemma_1_orders(point, probability) if found.y == 1 and point.rare != "lower" else None
    return RareStep(found.y, probability, found.trials, found.effective_trials, azuma, mcdiarmid, lemma_1)


def _deviation(point: Point, y: int, mean: Estimate | None) -> Estimate | None:
    """How far out y lies from E Y. None unless it surely lies on the tail's side."""
    if mean is None:
        return None
    deviation = mean.map(lambda mean: mean - y if point.rare == "lower" else y - mean)
    return deviation if deviation.low > 0 else None


def _orders(log_bound: Estimate, probability: Estimate) -> Estimate:
    """The interval allows for the worst correlation. Bounds come as logarithms, since they can underflow."""
    nats = Estimate(
        log_bound.value - math.log(probability.value),
        log_bound.low - math.log(probability.high),
        log_bound.high - math.log(probability.low),
    )
    return nats.scaled(1 / math.log(10))


def _lemma_1_orders(point: Point, probability: Estimate) -> Estimate | None:
    assert point.p is not None
    workload = point.workload
    log_bound = math.log(point.K) + (point.n - point.K) * math.log1p(-(point.p**workload.inputs))
    if log_bound >= 0 or workload.fewest_inputs < workload.inputs:
        return None
    return _orders(Estimate(log_bound, log_bound, log_bound), probability)


def _proxy(point: Point, steps: Sequence[RareStep], mean: Estimate | None) -> Estimate | None:
    needed = [
        [
            a**2 / (-2 * math.log(chance))
            for a, chance in (
                (deviation.value, step.probability.value),
                (deviation.low, step.probability.low),
                (deviation.high, step.probability.high),
            )
        ]
        for step in steps
        if step.probability and step.probability.high < FAR
        if (deviation := _deviation(point, step.y, mean))
    ]
    return Estimate(*map(max, zip(*needed, strict=True))) if needed else None


def _messages(point: Point, found: list[RungEstimate]) -> Iterator[str]:
    assert point.depth is not None
    last = found[-1]
    if withheld := next((estimate for estimate in found if estimate.problem), None):
        where = "No estimate" if withheld is found[0] else f"No estimate from y = {withheld.y:,} outwards"
        yield f"{where}, because {withheld.problem}."
    elif last.value is None:
        yield f"P(Y > 0) is below {last.high:.1e}, far beyond the depth of {point.depth:g}{_deeper(point)}."
    elif point.rare != "failure" and last.value > point.depth and last.y not in range_of_y(point):
        yield f"The tail ends at {last.value:.1e}, short of the depth of {point.depth:g}{_deeper(point)}."


def _deeper(point: Point) -> str:
    if point.depth == SMALLEST_DEPTH:
        return ", which is the smallest that can be run"
    return ": to go further, run it with a smaller --depth"
