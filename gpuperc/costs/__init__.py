"""What a shuffle costs under flexible assignment. Importing this loads neither numba nor SciPy."""

from ..point import COST_STATISTICS, Point
from .sizes import check_size, memory

__all__ = ["check_size", "memory", "solve_trial"]


def solve_trial(point: Point, trial: int) -> dict[str, int]:
    """The statistics of `point.solver_costs` in one trial, each -1 where it is undefined."""
    from ..replay import placement_bits
    from .shuffle import Shuffle

    check_size(point)
    shuffle = Shuffle(point.workload, placement_bits(point, trial), point.n)
    if not shuffle.possible:
        return {name: -1 for cost in point.solver_costs for name in COST_STATISTICS[cost]}
    values = {}
    if "intermediate" in point.costs:
        values["intermediate"] = shuffle.intermediate
    if "raw" in point.costs:
        lower, upper = shuffle.raw().lower, shuffle.raw().upper
        values |= {"raw": upper if lower == upper else -1, "raw_lower": lower, "raw_upper": upper}
    if "coded" in point.costs:
        values["coded"] = shuffle.coded().length
    return values
