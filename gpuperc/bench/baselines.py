"""One trial as a careful user would write it with NumPy and SciPy, or with CuPy's arrays."""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from ..model.point import Point

Recipe = Callable[[np.random.Generator, Point, float], int]
MOST_DENSE_CELLS = 2**28


def dense(random: np.random.Generator, point: Point, p: float) -> int:
    held = random.random((point.m, point.n), np.float32) < p
    first, second = point.workload.functions.T
    return _uncovered(csr_array(held[first] & held[second]))


def sparse(random: np.random.Generator, point: Point, p: float) -> int:
    held = _sparse_bernoulli(random, point.m, point.n, p)
    first, second = point.workload.functions.T
    return _uncovered(held[first].multiply(held[second]))


def direct(random: np.random.Generator, point: Point, p: float) -> int:
    return _uncovered(_sparse_bernoulli(random, point.K, point.n, p * p))


def recipes_for(point: Point) -> list[Recipe]:
    """Those that take seconds at most, and under a gigabyte."""
    if point.sampler == "direct":
        return [direct] if point.K <= 10**6 else []
    return [dense, sparse] if point.K <= 1000 else [sparse] if point.K <= 10**4 else []


def cupy_isolated(point: Point, p: float, trials: int) -> int:
    """The isolated functions of all the trials. Array code has no matching, so it does less work."""
    import cupy

    first, second = cupy.asarray(point.workload.functions).T
    step, isolated = max(1, MOST_DENSE_CELLS // (point.m * point.n)), 0
    for start in range(0, trials, step):
        held = cupy.random.random((min(step, trials - start), point.m, point.n), cupy.float32) < p
        isolated += (~(held[:, first] & held[:, second]).any(axis=2)).sum()
    return int(isolated)


def _uncovered(coverage: csr_array) -> int:
    return int(np.count_nonzero(maximum_bipartite_matching(coverage, perm_type="column") < 0))


def _sparse_bernoulli(random: np.random.Generator, rows: int, columns: int, p: float) -> csr_array:
    """Draws the gaps between the ones, which come out sorted and so need no conversion."""
    expected = rows * columns * p
    ones = random.geometric(p, int(expected + 8 * math.sqrt(expected)) + 20).cumsum() - 1
    row_starts = np.searchsorted(ones, columns * np.arange(rows + 1)).astype(np.int32)
    indices = (ones[: row_starts[-1]] % columns).astype(np.int32)
    return csr_array((np.ones(len(indices), bool), indices, row_starts), shape=(rows, columns))
