"""Solve a program with HiGHS, one independent part at a time, within limits that no clock decides."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, linprog, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from .integer_program import Program
from .state import Flags

MAX_PART_ENTRIES = 15_000
MAX_PART_GAP = 8
"""A part with more entries in its matrix, or whose bounds are further apart, is not branched on."""
NODE_WORK = 400_000
"""Branch-and-bound nodes times matrix entries, for one part."""
PIVOT_WORK = 2**30
"""Simplex iterations times matrix entries, for one relaxation."""
CALL_WORK = 100
"""The fixed cost of a call to HiGHS, in the units of `ProgramResult.work`."""
TOLERANCE = 1e-4


@dataclass(frozen=True)
class ProgramResult:
    lower: int
    """A proven lower bound on the program's optimum."""
    sent: NDArray[np.int64]
    """The messages of a solution. Where a part is unsolved they are only a guess."""
    optimal: bool
    work: int
    """A count that grows with the matrices' entries, and with the iterations and nodes spent on them."""


def minimise(program: Program, best: Flags, work_limit: int) -> ProgramResult:
    """`best` marks the messages of a scheme that works, and so solves every part of the program."""
    matrix = program.matrix
    cost = program.cost
    least = program.least
    count = len(program.messages)
    options = {"maxiter": PIVOT_WORK // matrix.nnz}
    relaxed = linprog(cost, -matrix, -least, bounds=(0, 1), method="highs-ds", options=options)
    work = CALL_WORK + matrix.nnz // 4 + matrix.nnz * relaxed.nit // 2**15
    if not relaxed.success:
        return ProgramResult(0, program.messages, False, work)
    # Parts share no variable, so the relaxation is optimal in each, and each one's value can be rounded up.
    part_of_row, part_of_column = _parts(matrix)
    part_of_message = part_of_column[:count]
    sent = relaxed.x[:count]
    known = best[program.messages]
    lower = np.ceil(np.bincount(part_of_message, sent) - TOLERANCE)
    gaps = np.bincount(part_of_message, known) - lower
    # Where the known scheme already meets the bound, it is kept and the part needs no branching.
    sent = np.where(gaps[part_of_message] == 0, known, sent)
    optimal = True
    for part in np.unique(part_of_message[np.abs(sent - sent.round()) > 1e-7]):
        columns = part_of_column == part
        rows = part_of_row == part
        block = matrix[rows][:, columns]
        if block.nnz > MAX_PART_ENTRIES or gaps[part] > MAX_PART_GAP or work > work_limit:
            optimal = False
            continue
        result = _branch(cost[columns], block, least[rows])
        node_work = NODE_WORK if result.x is None else block.nnz * result.mip_node_count
        work += CALL_WORK + block.nnz + node_work // 8
        if result.x is None:
            optimal = False
            continue
        lower[part] = max(lower[part], np.ceil(result.mip_dual_bound - TOLERANCE))
        optimal &= round(result.fun) == lower[part]
        sent[columns[:count]] = result.x[cost[columns] > 0]
    return ProgramResult(int(lower.sum()), program.messages[sent > 0.499], optimal, work)


def _branch(cost: NDArray[np.float64], matrix: csr_array, least: NDArray[np.float64]) -> OptimizeResult:
    # The program is reduced already, and presolving it again only brings restarts.
    options = {"node_limit": NODE_WORK // matrix.nnz, "mip_rel_gap": 0, "presolve": False}
    return milp(cost, integrality=1, bounds=(0, 1), constraints=(matrix, least, np.inf), options=options)


def _parts(matrix: csr_array) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The connected parts of the graph that joins each row to its columns."""
    rows, columns = matrix.shape
    starts = np.concatenate([np.zeros(columns, matrix.indptr.dtype), matrix.indptr])
    graph = csr_array((matrix.data, matrix.indices, starts), (columns + rows, columns + rows))
    labels = connected_components(graph, directed=False)[1]
    return labels[columns:], labels[:columns]
