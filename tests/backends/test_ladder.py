"""A ladder has exponentially many alternating paths, which no random placement would show."""

from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from gpuperc import Point, Workload
from gpuperc.backends.cpu import workspace
from gpuperc.backends.cpu.matching import match_roots
from gpuperc.backends.cpu.rows import interface as rows
from gpuperc.backends.cuda.rows import ROW_SOURCES
from gpuperc.backends.cuda.rows.placement import PlacementRows
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig
from gpuperc.jit import implements

RUNGS, ROOTS = 300, 3


def ladder(exits):
    """Greedy gives function k node k. Two paths at most get from the roots to the free nodes at the top."""
    functions = [[k, k // 2 * 2 + 2, k // 2 * 2 + 3] for k in range(2 * RUNGS - 2)]
    functions += [[k, *range(2 * RUNGS, 2 * RUNGS + exits)] for k in (2 * RUNGS - 2, 2 * RUNGS - 1)]
    return Workload.of(functions + [[0, 1]] * ROOTS)


class ListedRows(NamedTuple):
    K: int
    n: int
    nodes: np.ndarray


@implements(rows.list_row, ListedRows)
def _list_row(rows, trial, function, threshold, out, at):
    for slot in range(3):
        out[at + slot] = rows.nodes[function, slot]
    return at + 3


@numba.njit
def _match(listed, work):
    return match_roots(listed, 0, 0, work, ROOTS, 0)


@pytest.mark.parametrize("exits", [0, 1, 2])
def test_numbas_search(exits):
    workload = ladder(exits)
    work = workspace.allocate(workload.K, workload.m)
    work.owner[: 2 * RUNGS], work.roots[:ROOTS], work.free[:] = (
        range(2 * RUNGS),
        range(2 * RUNGS, workload.K),
        0,
    )
    for node in range(2 * RUNGS, workload.m):
        workspace.add.py_func(work.free, node)
    assert _match(ListedRows(workload.K, workload.m, workload.functions), work) == ROOTS - exits
    assert len(set(work.owner)) == workload.m
    assert all(node in workload.functions[function] for node, function in enumerate(work.owner))


class ListedCudaRows(PlacementRows):
    header = str(Path(__file__).parents[1] / "shim" / "listed_rows.cuh")


@pytest.mark.parametrize("exits", [0, 1, 2])
def test_the_kernels_search(kernels, monkeypatch, exits):
    monkeypatch.setitem(ROW_SOURCES, "placement", ListedCudaRows())
    point = Point(ladder(exits), 1000, 0.5)
    found = kernels.card.columns(point, LaunchConfig(64, InShared.NOTHING), 0, 4)
    assert found[:, :3].tolist() == [[0, ROOTS, ROOTS - exits]] * 4
