"""The points of a cluster as curves along one parameter, with all the others held fixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..analysis.points import PointSummary
from ..analysis.sizes import AtSize, grouped
from ..analysis.summary import Analysis


@dataclass(frozen=True)
class Axis:
    value: Callable[[PointSummary], float]
    """None at a point that has no place on this axis."""
    name: Callable[[Sequence[AtSize]], str]
    describe: Callable[[PointSummary], str]
    """A point's place on this axis, for the label of a curve along another."""


def _amount_name(items: Sequence[AtSize]) -> str:
    setting = items[0].size.setting
    return setting.symbol if setting.symbol == setting.parameter else f"{setting.parameter} {setting.symbol}"


AMOUNT = Axis(
    lambda point: point.amount,
    _amount_name,
    lambda point: "" if point.amount is None else point.size.setting.amount_text(point.amount),
)
CAPACITY = Axis(lambda point: point.capacity, lambda _: "capacity c", lambda point: f"c = {point.capacity:,}")
FAILURES = Axis(lambda point: point.failures, lambda _: "failures f", lambda point: f"f = {point.failures:,}")
LOAD = Axis(lambda point: point.K / point.n, lambda _: "K/n", lambda point: f"K = {point.K:,}")
AXES = (AMOUNT, CAPACITY, FAILURES, LOAD)


def cluster_points(analysis: Analysis) -> list[PointSummary]:
    """The points outside the paper's model, and the others of the same workload and n."""
    clusters = {(x.size.workload, x.n) for x in analysis.points if not x.size.is_the_papers}
    return [point for point in analysis.points if (point.size.workload, point.n) in clusters]


def curves_along(points: Sequence[PointSummary], axis: Axis) -> dict[str, list[PointSummary]]:
    """The curves of two points or more, each labelled by what tells it from the others."""

    def held(point: PointSummary) -> tuple[str, ...]:
        others = (other.describe(point) for other in AXES if other is not axis)
        return point.workload, f"n = {point.n:,}", point.size.setting.law_name, *others

    groups = grouped((point for point in points if axis.value(point) is not None), held)
    curves = {key: sorted(group, key=axis.value) for key, group in groups.items() if len(group) > 1}
    if axis is AMOUNT and curves:
        # p, r and M cannot share an axis.
        unit = max(curves.values(), key=len)[0].size.setting.parameter
        curves = {key: curve for key, curve in curves.items() if curve[0].size.setting.parameter == unit}
    differs = [len(set(words)) > 1 for words in zip(*curves, strict=True)]
    return {
        ", ".join(word for word, shown in zip(key, differs, strict=True) if shown and word): curve
        for key, curve in curves.items()
    }


def held_in_common(points: Sequence[PointSummary], axis: Axis) -> str:
    """What all the curves share, and so no curve's label says. K is left to the size's own words."""
    described = [{point.size.setting.law_name for point in points}]
    for other in (AMOUNT, CAPACITY, FAILURES):
        if other is not axis:
            described.append(set(map(other.describe, points)))
    return ", ".join(word for words in described if len(words) == 1 for word in words if word)


def busiest_axis(points: Sequence[PointSummary]) -> Axis | None:
    """The axis that has the longest curve."""
    lengths = {axis: max(map(len, curves_along(points, axis).values()), default=0) for axis in AXES}
    return max(AXES, key=lengths.__getitem__) if any(lengths.values()) else None
