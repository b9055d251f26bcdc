"""The sampler for shared messages at large sizes: it draws a placement without reading most of its cells.

docs/swept.md has the method and its proof.
"""

from typing import TYPE_CHECKING

from . import swept_work
from .placement import PlacementSampler
from .swept_stream import critical_sweep_threshold

if TYPE_CHECKING:
    from ..point import Point

# This keeps every place in the tables below 2^32, and every message's number below 2^28.
MOST_TABLE_WORDS = 5 * 10**8
MOST_QUESTIONS = 1000
# Hubs are refused where a trial is not quick, and is so many times slower than the placement sampler's.
MOST_SLOWDOWN = 100
QUICK_NANOSECONDS = 2e7


class SweptSampler(PlacementSampler):
    """Its thresholds are the placement sampler's, and mean the same p."""

    name = "swept"
    measures_fixed = False
    format_version = 2

    def refusal(self, point: "Point") -> str | None:
        workload = point.workload
        if not point.law.is_the_papers:
            return "the swept sampler needs one p for every message and node: use the placement sampler"
        if workload.largest_degree > 2 and self._blows_up(point):
            return (
                f"the swept sampler needs messages that few functions share, but in {workload.name} "
                f"{workload.largest_degree:,} functions share one, which is too many at this n and p: "
                "use the placement sampler"
            )
        words = swept_work.table_words(workload)
        if words > MOST_TABLE_WORDS:
            other = "placement" if workload.largest_degree > 1 else "direct"
            return (
                f"the swept sampler's tables for {workload.name} would take {4e-9 * words:,.1f} GB, "
                f"and their limit is {4e-9 * MOST_TABLE_WORDS:g} GB: use the {other} sampler"
            )
        return None

    def table_bytes(self, point: "Point") -> int:
        return super().table_bytes(point) + 4 * swept_work.table_words(point.workload)

    def relative_cost(self, point: "Point") -> float:
        threshold = sweep_threshold(point)
        p = threshold / point.law.max_threshold(point)
        per_function = swept_work.nanoseconds_per_function(point.workload, p)
        if point.law.threshold(point) > threshold:
            # A hub puts the critical p above the sweep's, where rows are read cell by cell.
            per_function += point.survivors * swept_work.nanoseconds_per_edge(point.workload)
        return point.K * per_function

    def _blows_up(self, point: "Point") -> bool:
        tolerated = max(MOST_SLOWDOWN * super().relative_cost(point), QUICK_NANOSECONDS)
        if self.relative_cost(point) > tolerated:
            return True
        p = sweep_threshold(point) / point.law.max_threshold(point)
        return swept_work.recursion_exceeds(point.workload, p, MOST_QUESTIONS)


def sweep_threshold(point: "Point") -> int:
    """The threshold at which the sweep is run: the point's own, unless it is critical."""
    if not point.critical:
        return point.law.threshold(point)
    workload = point.workload
    longest_functions = workload.K
    if workload.fewest_inputs < workload.inputs:
        longest_functions = int((workload.arities == workload.inputs).sum())
    return critical_sweep_threshold(longest_functions, workload.inputs, point.survivors)
