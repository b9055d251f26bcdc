"""Points in words."""

from collections import Counter
from collections.abc import Iterable

from ..terminal import counted
from .point import Point


def point_name(point: Point) -> str:
    return f"{point.workload.name}, K = {point.K:,}, n = {point.n:,}, {model_name(point)}"


def model_name(point: Point) -> str:
    """The law with its value, and then the capacity, the failures and the rare tail, where there are any."""
    parts = [point.law.describe(point)]
    if point.capacity > 1:
        parts.append(f"capacity {point.capacity:,}")
    if point.failures:
        parts.append(counted(point.failures, "failure"))
    if point.rare is not None:
        parts.append(f"rare {point.rare} to {point.depth:g}")
    return ", ".join(parts)


def caveat_lines(points: Iterable[Point]) -> list[str]:
    caveats = Counter(caveat for point in points for caveat in point.caveats)
    return [
        f"Outside the paper's assumptions at {counted(number, 'point')}: {caveat}."
        for caveat, number in caveats.items()
    ]
