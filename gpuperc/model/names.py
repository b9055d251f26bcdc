"""Points in words."""

from collections import Counter
from collections.abc import Iterable

from ..terminal import counted
from .point import Point


def point_name(point: Point) -> str:
    p = "critical" if point.p is None else f"p = {point.p:.6g}"
    return f"{point.workload.name}, K = {point.K:,}, n = {point.n:,}, {p}"


def caveat_lines(points: Iterable[Point]) -> list[str]:
    caveats = Counter(caveat for point in points for caveat in point.caveats)
    return [
        f"Outside the paper's assumptions at {counted(number, 'point')}: {caveat}."
        for caveat, number in caveats.items()
    ]
