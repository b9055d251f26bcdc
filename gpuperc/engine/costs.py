"""Draws whole placements, and hands them to the solvers of their costs."""

import numpy as np
from numpy.typing import NDArray

from ..costs.limits import batch_size, check_size
from ..costs.survivors import without_nodes
from ..model.point import Point
from ..model.statistics import COST_STATISTICS
from .replay import failed_nodes, placement_bits


def solve_trials(point: Point, start: int, stop: int) -> dict[str, NDArray[np.int64]]:
    """The statistics of `point.solver_costs` in each trial, -1 where they are undefined."""
    check_size(point)
    names = [name for cost in point.solver_costs for name in COST_STATISTICS[cost]]
    step = batch_size(point)
    batches = [_solve_batch(point, first, min(first + step, stop)) for first in range(start, stop, step)]
    return {
        name: np.concatenate([np.zeros(0, np.int64), *(batch[name] for batch in batches)]) for name in names
    }


def _solve_batch(point: Point, start: int, stop: int) -> dict[str, NDArray[np.int64]]:
    from ..costs.solver import CostSolver

    placements = np.stack([_surviving_placement(point, trial) for trial in range(start, stop)])
    solver = CostSolver(point.workload, point.survivors, placements, point.capacity)
    values = {"intermediate": solver.cheapest.cost}
    if "raw" in point.costs:
        bounds = solver.raw()
        values["raw"] = np.where(bounds.lower == bounds.upper, bounds.upper, -1)
        values["raw_lower"] = bounds.lower
        values["raw_upper"] = bounds.upper
    if "coded" in point.costs:
        values["coded"] = solver.coded().length
    return values


def _surviving_placement(point: Point, trial: int) -> NDArray[np.uint32]:
    bits = placement_bits(point, trial)
    return without_nodes(bits, point.n, failed_nodes(point, trial)) if point.failures else bits
