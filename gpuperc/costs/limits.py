"""The sizes that the solvers take. Unlike the kernels, they hold a whole placement in memory."""

from ..errors import GpupercError
from ..model.point import Point
from ..model.workload import Workload

MAX_CELLS = 2**32
"""Messages times nodes."""
MAX_PAIRINGS = 2**35
"""Functions times nodes."""
BATCH_BYTES = 2**22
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


def batch_size(point: Point) -> int:
    """How many trials are solved together."""
    return max(1, BATCH_BYTES // _trial_bytes(point))


def memory(point: Point) -> int:
    """An upper estimate of the bytes that one thread needs to solve a trial, or a batch of small ones."""
    if not point.solver_costs:
        return 0
    workload = point.workload
    # What nodes hold and what they know, and lists of the functions' inputs and the nodes.
    state = 2 * _placement_bytes(point) + 64 * (workload.K * workload.inputs + point.n)
    if point.failures:
        state += _placement_bytes(point) + 2**22  # the copy without the failed nodes, and its scratch
    needs_highs = point.solver_costs != ("intermediate",) and workload.largest_degree > 1
    highs = min(HIGHS_BYTES, 2**24 + 2**10 * workload.K * point.n) if needs_highs else 0
    return max(BATCH_BYTES, _trial_bytes(point)) + state + highs


def _placement_bytes(point: Point) -> int:
    return point.m * 8 * -(-point.n // 64)


def _trial_bytes(point: Point) -> int:
    """A placement, a copy of it while it is drawn, and the schemes found for it."""
    return 2 * _placement_bytes(point) + 24 * (point.K + point.m) + 512
