"""Rare points run only on the CPU and use floating point, so they are held to exact values."""

from ..counts.rare import rung_estimates
from ..model.point import Point

TRIALS = 200
# Far outside the estimates' own error, which is some percent here.
TOLERANCE = 1.5


def rare_fault(point: Point, exact: float) -> str | None:
    """`exact` is the probability of the point's last level."""
    from .. import rare

    point = rare.scheduled(point)
    estimate = rung_estimates(point, rare.count(point, 0, TRIALS))[-1]
    if estimate.value is None:
        return f"the CPU gives no estimate of {exact:.3g}: {estimate.problem}"
    if not exact / TOLERANCE < estimate.value < exact * TOLERANCE:
        return f"the CPU estimates {estimate.value:.3g}, where the exact value is {exact:.3g}"
    return None
