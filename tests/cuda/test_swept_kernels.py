"""The CUDA kernels' swept rows equal numba's, trial by trial."""

import itertools

import pytest

from gpuperc import Point, Workload
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda.rows import swept as swept_rows
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig

built_in = Workload.built_in
FIRST = 2**32 - 4
GLOBAL = LaunchConfig(96, InShared.NOTHING)
MULTI_BLOCK = LaunchConfig(64, InShared.NOTHING, 3)
COMPLETE = Workload.of(list(itertools.combinations(range(6), 2)))
MIXED = Workload.of([[0, 1, 2], [2], [1, 0], [2, 3], range(8), [0, 1], [7, 8, 3], [3], [4, 5, 6, 7, 8]])


def swept(workload, n, p=None, **settings):
    return Point(workload, n, p, sampler="swept", **settings)


# Each build takes seconds behind the shim, so the points of a case share theirs.
CASES = {
    "pairs": [
        swept(built_in("cycle", 300), 650, 0.08),
        swept(built_in("regular:4", 200), 200, 0.13),
        swept(built_in("path", 200), 900, 0.002),
        swept(built_in("star", 40), 65, 0.5, failures=7),
        swept(COMPLETE, 30, 0.4),
        *(swept(built_in("disjoint", 1), 1, p) for p in (0, 0.6, 1)),
    ],
    "mixed and crowded": [swept(MIXED, 8, p) for p in (0.1, 0.5, 0.8)],
    "critical": [
        swept(built_in("cycle", 150), 300),
        swept(built_in("regular:4", 60), 60),
        swept(built_in("star", 30), 33),
        swept(built_in("disjoint", 1), 1),
    ],
}


def assert_equal_to_the_cpu(kernels, point, config):
    found = kernels.card.columns(point, config, FIRST, FIRST + 8)
    assert found.tolist() == CpuBackend().columns(point, FIRST, FIRST + 8).tolist(), (point, config)


@pytest.mark.parametrize("case", CASES)
def test_swept_rows_equal_the_cpus(kernels, case):
    for point in CASES[case]:
        assert_equal_to_the_cpu(kernels, point, GLOBAL)
        if point.slots >= point.K:
            assert_equal_to_the_cpu(kernels, point, MULTI_BLOCK)


def test_a_stack_that_overflows_changes_no_result(kernels, monkeypatch):
    monkeypatch.setattr(swept_rows, "LOCAL_FRAMES", 1)
    for point in CASES["pairs"]:
        assert_equal_to_the_cpu(kernels, point, GLOBAL)
