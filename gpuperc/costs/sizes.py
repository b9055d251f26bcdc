"""The sizes that the solvers take. Unlike the kernels, they hold a whole placement in memory."""

from ..errors import GpupercError
from ..point import Point
from ..workload import Workload

MAX_CELLS = 2**32
"""Messages times nodes."""
MAX_PAIRINGS = 2**35
"""Functions times nodes."""
HIGHS_BYTES = 2**27
"""What HiGHS needs, with room to spare, for the largest program that it is given."""


def check_size(point: Point) -> None:
    """Refuse a point that is too large for the solver costs that it asks for."""
    if point.solver_costs:
        check_shape(point.workload, point.n)


def check_shape(workload: Workload, n: int) -> None:
    for name, count, limit in (("messages", workload.m, MAX_CELLS), ("functions", workload.K, MAX_PAIRINGS)):
        if count * n > limit:
            raise GpupercError(
                f"the intermediate, raw and coded costs take {name} × nodes up to {limit:,}, "
                f"not {count:,} × {n:,}"
            )


def memory(point: Point) -> int:
    """An upper estimate of the bytes that solving one trial needs."""
    if not point.solver_costs:
        return 0
    workload = point.workload
    # The replayed placement, what nodes hold, and what they know after the broadcasts.
    placements = 3 * workload.m * 8 * -(-point.n // 64)
    lists = 64 * (workload.K * workload.inputs + workload.m + point.n)
    needs_highs = point.solver_costs != ("intermediate",) and workload.largest_degree > 1
    return placements + lists + (min(HIGHS_BYTES, 2**22 + 2**10 * workload.K * point.n) if needs_highs else 0)
