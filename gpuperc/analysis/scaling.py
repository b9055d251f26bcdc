"""How the threshold, and the slack in Azuma's bound, change across sizes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .concentration import Concentration
from .intervals import Estimate, Line, fit_line
from .sizes import AtPoint, nearly_equal_groups, of_the_papers_model, series_of
from .thresholds import Threshold

Located = TypeVar("Located", bound=AtPoint)


@dataclass(frozen=True)
class ScalingFit:
    """Two laws for the median p, fitted to the sizes from `smallest_K` up."""

    smallest_K: int
    sizes: int
    logarithmic: Line
    """np^d = slope · ln K + intercept."""
    power_law: Line | None
    """ln p = slope · ln(ln K / n) + intercept."""


@dataclass(frozen=True)
class Scaling:
    series: str
    inputs: int
    K: tuple[int, ...]
    fits: tuple[ScalingFit, ...]
    """First to all sizes, then with the smallest left out, one after another."""


@dataclass(frozen=True)
class LoosenessScaling:
    """ln(n / proxy) against ln n. A slope of 0 means that Azuma is loose by a constant factor."""

    series: str
    held: str
    side: str
    n: tuple[int, ...]
    looseness: tuple[Estimate, ...]
    line: Line


def measured_series(thresholds: Sequence[Threshold]) -> dict[str, list[Threshold]]:
    """The series, in the paper's model, of thresholds whose medians are bounded on both sides."""
    return series_of(
        threshold
        for threshold in of_the_papers_model(thresholds)
        if threshold.median and 0 < threshold.median.low < threshold.median.high < 1 and threshold.K > 1
    )


def scaling_of(thresholds: Sequence[Threshold]) -> tuple[Scaling, ...]:
    found = []
    for name, series in measured_series(thresholds).items():
        sizes = sorted({threshold.K for threshold in series})
        fits = tuple(_fit([t for t in series if smallest <= t.K]) for smallest in sizes[:-1])
        if fits:
            found.append(Scaling(name, series[0].size.inputs, tuple(sizes), fits))
    return tuple(found)


def _fit(series: list[Threshold]) -> ScalingFit:
    medians = [(threshold.size, threshold.median) for threshold in series if threshold.median]
    log_K = [math.log(size.K) for size, _ in medians]
    log_unit = [math.log(math.log(size.K) / size.n) for size, _ in medians]
    logarithmic = fit_line(log_K, [p.map(size.covering_nodes) for size, p in medians])
    spread = max(log_unit) - min(log_unit) > 1e-9
    power_law = fit_line(log_unit, [p.map(math.log) for _, p in medians]) if spread else None
    return ScalingFit(series[0].K, len(series), logarithmic, power_law)


def looseness_of(points: Sequence[Concentration]) -> tuple[LoosenessScaling, ...]:
    """Compares like with like where sizes share a setting, and else each size's tightest point."""
    found = []
    varying = [point for point in of_the_papers_model(points) if point.variance and point.K > 1]
    for name, series in series_of(varying).items():
        alike = alike_across_sizes(series)
        for side in ("lower", "upper"):
            for held, group in alike or [("the tightest p", series)]:
                # In this order the least looseness at each n is the one that stays.
                slack = [(point.n, getattr(point, side).looseness) for point in group]
                by_n = dict(sorted(slack, key=lambda pair: (pair[0], -pair[1].value)))
                if len(by_n) > 1:
                    line = fit_line([math.log(n) for n in by_n], [x.map(math.log) for x in by_n.values()])
                    found.append(LoosenessScaling(name, held, side, tuple(by_n), tuple(by_n.values()), line))
    return tuple(found)


def alike_across_sizes(series: list[Located]) -> list[tuple[str, list[Located]]]:
    """Groups that span several n at one np^d, p/p_th or p. Two points alone can meet by chance."""
    fewest = max(2, min(3, len({point.n for point in series})))
    held_fixed: dict[str, Callable[[Located], float]] = {
        "np²" if series[0].size.inputs == 2 else "np^d": lambda point: point.size.covering_nodes(point.p),
        "p/p_th": lambda point: point.p / (point.size.paper_threshold or math.inf),
        "p": lambda point: point.p,
    }
    return [
        (
            f"{held} = {key(group[0]):.3g}",
            sorted(group, key=lambda point: (point.K, point.n)),
        )
        for held, key in held_fixed.items()
        for group in nearly_equal_groups(series, key, 0.003)
        if len({point.n for point in group}) >= fewest
    ]
