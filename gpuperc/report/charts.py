"""The main curve of each kind of run. Each function gives None where there is no curve to draw."""

import math
from collections.abc import Sequence

from ..analysis.concentration import deepest_first
from ..analysis.sizes import grouped, place
from ..analysis.summary import Analysis
from .chart import Chart, Curve
from .cluster_curves import busiest_axis, cluster_points, curves_along
from .main_results import main_rare_tails, main_series

_PROBABILITY = {0.0: "0", 0.5: "0.5", 1.0: "1"}
_MOST_SIZES = 5
# Local shares lie close together, and their labels are long.
_MOST_SHARE_CURVES = 3


def success_chart(analysis: Analysis) -> Chart | None:
    drawable = [threshold for threshold in analysis.thresholds if len(threshold.curve) > 1]
    if not drawable:
        return None
    name, series = main_series([threshold for threshold in drawable if threshold.median] or drawable)
    by_K = len({threshold.K for threshold in series}) == len(series)
    curves = [
        Curve(
            f"K={threshold.K:,}" if by_K else f"n={threshold.n:,}",
            [point.amount for point in threshold.curve],
            [point.probability.value for point in threshold.curve],
        )
        for threshold in series[:: -math.ceil(len(series) / _MOST_SIZES)]
    ]
    setting = series[0].size.setting
    title = f"P(no shuffle) against {setting.symbol} ({name})"
    return Chart(title, curves, _PROBABILITY, whole_x=setting.has_whole_values)


def local_share_chart(analysis: Analysis) -> Chart | None:
    points = cluster_points(analysis)
    axis = busiest_axis(points)
    if axis is None:
        return None
    groups = list(curves_along(points, axis).items())[:_MOST_SHARE_CURVES]
    curves = [
        Curve(label, [axis.value(x) for x in group], [x.local_share.value for x in group])
        for label, group in groups
    ]
    whole = all(float(x).is_integer() for curve in curves for x in curve.x)
    shares = [share for curve in curves for share in curve.y]
    bottom = min(math.floor(10 * min(shares)), 9)
    top = max(math.ceil(10 * max(shares)), bottom + 1)
    ticks = {tenths / 10: f"{10 * tenths:.0f}%" for tenths in (bottom, (bottom + top) / 2, top)}
    return Chart(f"Local share against {axis.name(groups[0][1])}", curves, ticks, whole_x=whole)


def broadcast_chart(analysis: Analysis) -> Chart | None:
    means = []
    for point in analysis.points:
        if point.flexible:
            flexible = point.flexible
            kinds = {
                "intermediate": flexible.intermediate,
                "raw": flexible.raw_upper,
                "coded": flexible.coded_upper,
            }
            means += [(point, label, cost.mean.value) for label, cost in kinds.items() if cost and cost.mean]
        for fixed in point.fixed[:1]:
            means += [(point, "fixed", fixed.intermediate.value)] if fixed.intermediate else []
    at_size = max(grouped(means, lambda mean: mean[0].size).values(), key=len, default=[])
    if len({point.amount for point, _, _ in at_size}) < 2:
        return None
    curves = [
        Curve(label, [point.amount for point, _, _ in group], [value for _, _, value in group])
        for label, group in grouped(at_size, lambda mean: mean[1]).items()
    ]
    size = at_size[0][0].size
    top = 2 * math.ceil(max(value for _, _, value in at_size) / 2) or 2
    ticks = {float(tick): f"{tick:,}" for tick in (0, top // 2, top)}
    title = f"Mean broadcasts against {size.setting.symbol} ({size})"
    return Chart(title, curves, ticks, whole_x=size.setting.has_whole_values)


def tail_chart(analysis: Analysis) -> Chart | None:
    for point in deepest_first(analysis.concentration)[:1]:
        sides = [
            [(step.value, step.probability.value) for step in tail.steps if step.probability.count]
            for tail in (point.lower, point.upper)
        ]
        return _tails(place(point), sides)
    return None


def rare_chart(analysis: Analysis) -> Chart | None:
    tails = main_rare_tails(analysis.rare, analysis.concentration)
    sides = [[(step.y, step.probability.value) for step in tail.steps if step.probability] for tail in tails]
    return _tails(place(tails[0]), sides) if tails else None


def _tails(where: str, sides: Sequence[Sequence[tuple[int, float]]]) -> Chart | None:
    curves = [
        Curve("", [y for y, _ in side], [math.log10(chance) for _, chance in side]) for side in sides if side
    ]
    if sum(len(curve.x) for curve in curves) < 2:
        return None
    half = max(math.ceil(-min(min(curve.y) for curve in curves) / 2), 1)
    ticks = {0.0: "1", -1.0 * half: f"1e-{half}", -2.0 * half: f"1e-{2 * half}"}
    return Chart(f"P(Y is y or further out) against y ({where})", curves, ticks, whole_x=True)
