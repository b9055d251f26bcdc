"""Solve a program with HiGHS, one independent part at a time, within limits that no clock decides."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from .program import Program

MAX_BRANCHING_ENTRIES = 4_000
"""A part with more entries in its matrix gets the bound of its linear relaxation only."""
BRANCHING_WORK = 400_000
"""Branch-and-bound nodes times matrix entries, for one part."""
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Outcome:
    lower: int
    """A proven lower bound on the program's optimum."""
    sent: NDArray[np.int64] | None
    """The messages of a solution, if one was found."""
    optimal: bool


def minimise(program: Program, enough: int) -> Outcome:
    """Stops early once the lower bound reaches `enough`."""
    matrix, cost, least = program.matrix, program.cost, program.least
    relaxed = _run(cost, matrix, least, node_limit=None)
    if not relaxed.success:
        return Outcome(0, None, False)
    x = relaxed.x
    # Parts share no variable, so the relaxation is optimal in each, and each one's value can be rounded up.
    part_of_row, part_of_column = _parts(matrix)
    bounds = np.ceil(np.bincount(part_of_column, cost * x) - TOLERANCE)
    optimal = True
    for part in np.unique(part_of_column[cost * np.abs(x - x.round()) > 1e-7]):
        if bounds.sum() >= enough:
            return Outcome(int(bounds.sum()), None, False)
        columns, rows = part_of_column == part, part_of_row == part
        block = matrix[rows][:, columns]
        if block.nnz > MAX_BRANCHING_ENTRIES:
            optimal = False
            continue
        result = _run(cost[columns], block, least[rows], BRANCHING_WORK // block.nnz)
        optimal &= result.success
        if result.x is not None:
            x[columns] = result.x
            if math.isfinite(result.mip_dual_bound):
                bounds[part] = max(bounds[part], math.ceil(result.mip_dual_bound - TOLERANCE))
    return Outcome(int(bounds.sum()), program.messages[x[: len(program.messages)] > 0.499], optimal)


def _run(
    cost: NDArray[np.float64], matrix: csr_array, least: NDArray[np.float64], node_limit: int | None
) -> OptimizeResult:
    """The linear relaxation if `node_limit` is None."""
    return milp(
        cost,
        integrality=int(node_limit is not None),
        bounds=(0, 1),
        constraints=(matrix, least, np.inf),
        options={} if node_limit is None else {"node_limit": node_limit, "mip_rel_gap": 0},
    )


def _parts(matrix: csr_array) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The connected parts of the graph that joins each row to its columns."""
    rows, columns = matrix.shape
    starts = np.concatenate([np.zeros(columns, matrix.indptr.dtype), matrix.indptr])
    graph = csr_array((matrix.data, matrix.indices, starts), (columns + rows, columns + rows))
    labels = connected_components(graph, directed=False)[1]
    return labels[columns:], labels[:columns]
