"""One trial as a careful user would write it with NumPy and SciPy, or with CuPy's arrays."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching, maximum_flow

from ..model.point import Point

Recipe = Callable[[np.random.Generator, Point], int]
MOST_DENSE_CELLS = 2**28


def dense(random: np.random.Generator, point: Point) -> int:
    held = random.random((point.m, point.n), np.float32) < _p(point)
    first, second = point.workload.functions.T
    return _uncovered(csr_array(held[first] & held[second]))


def sparse(random: np.random.Generator, point: Point) -> int:
    held = _sparse_bernoulli(random, point.m, point.n, _p(point))
    first, second = point.workload.functions.T
    return _uncovered(held[first].multiply(held[second]))


def direct(random: np.random.Generator, point: Point) -> int:
    return _uncovered(_sparse_bernoulli(random, point.K, point.n, _p(point) ** 2))


def flow(random: np.random.Generator, point: Point) -> int:
    """Exact replicas and a capacity, as a flow from a source through functions and nodes to a sink."""
    holders = _replica_lists(random, point.m, point.n, int(point.law.copies(point)))
    inputs = point.workload.functions.T
    if len(inputs) == 1:
        functions = np.repeat(np.arange(point.K), holders.shape[1])
        nodes = holders[inputs[0]].ravel()
    else:
        held = np.zeros((point.m, point.n), bool)
        np.put_along_axis(held, holders, True, axis=1)
        functions, nodes = (held[inputs[0]] & held[inputs[1]]).nonzero()
    sink = point.K + point.n
    source = sink + 1
    # The rows are laid out directly, which spares SciPy a conversion.
    lengths = np.concatenate(
        [[0], np.bincount(functions, minlength=point.K), np.ones(point.n, int), [0, point.K]]
    )
    heads = np.concatenate([point.K + nodes, np.full(point.n, sink), np.arange(point.K)])
    room = np.concatenate([np.ones(len(nodes)), np.full(point.n, point.capacity), np.ones(point.K)])
    arrays = (room.astype(np.int32), heads.astype(np.int32), lengths.cumsum().astype(np.int32))
    return point.K - int(
        maximum_flow(csr_array(arrays, shape=(source + 1, source + 1)), source, sink).flow_value
    )


def recipes_for(point: Point) -> list[Recipe]:
    """Those that take seconds at most, and under a gigabyte."""
    if not point.law.is_the_papers:
        return [flow]
    if not point.method.gives_placement:
        return [direct] if point.K <= 10**6 else []
    if point.K <= 1000:
        return [dense, sparse]
    return [sparse] if point.K <= 10**4 else []


def cupy_isolated(point: Point, trials: int) -> int:
    """The isolated functions of all the trials. Array code has no matching, so it does less work."""
    import cupy

    first, second = cupy.asarray(point.workload.functions).T
    step = max(1, MOST_DENSE_CELLS // (point.m * point.n))
    isolated = 0
    for start in range(0, trials, step):
        held = cupy.random.random((min(step, trials - start), point.m, point.n), cupy.float32) < _p(point)
        isolated += (~(held[:, first] & held[:, second]).any(axis=2)).sum()
    return int(isolated)


def _p(point: Point) -> float:
    assert point.p is not None
    return point.p


def _replica_lists(random: np.random.Generator, m: int, n: int, replicas: int) -> NDArray[np.int64]:
    """Distinct nodes for each message: few by drawing again after a repeat, and many by a partial sort."""
    if replicas**2 > n:
        return random.random((m, n), np.float32).argpartition(replicas - 1, axis=1)[:, :replicas]
    holders = np.empty((m, replicas), np.int64)
    unsettled = np.arange(m)
    while len(unsettled):
        drawn = np.sort(random.integers(n, size=(len(unsettled), replicas)), axis=1)
        holders[unsettled] = drawn
        unsettled = unsettled[(drawn[:, 1:] == drawn[:, :-1]).any(axis=1)]
    return holders


def _uncovered(coverage: csr_array) -> int:
    return int(np.count_nonzero(maximum_bipartite_matching(coverage, perm_type="column") < 0))


def _sparse_bernoulli(random: np.random.Generator, rows: int, columns: int, p: float) -> csr_array:
    """Draws the gaps between the ones, which come out sorted and so need no conversion."""
    expected = rows * columns * p
    ones = random.geometric(p, int(expected + 8 * math.sqrt(expected)) + 20).cumsum() - 1
    row_starts = np.searchsorted(ones, columns * np.arange(rows + 1)).astype(np.int32)
    indices = (ones[: row_starts[-1]] % columns).astype(np.int32)
    return csr_array((np.ones(len(indices), bool), indices, row_starts), shape=(rows, columns))
