"""docs/streams.md and docs/model.md in plain NumPy and SciPy: the oracle for both backends."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from gpuperc.model.philox import philox
from gpuperc.model.stream import stream_of


def words(point, trial, position, subject):
    return philox(stream_of(point).key, trial % 2**32, position, trial >> 32, subject)


def uniforms(point, trial):
    """The 40-bit uniform of every (message, node)."""
    numbers = np.arange((point.n + 31) // 32)
    cells = np.zeros((point.m, len(numbers), 32), np.uint64)
    for depth in range(10):
        for plane in words(point, trial, depth << 28 | numbers, np.arange(point.m)[:, None]):
            cells = cells << 1 | plane[..., None] >> np.arange(32, dtype=np.uint64) & 1
    return cells.reshape(point.m, -1)[:, : point.n]


def placement_rows(point, held):
    """Each function's covering nodes, in the order of its scan."""
    rows = []
    scanned = point.survivors if point.law.is_the_papers else point.n
    for k, function in enumerate(point.workload.functions):
        first = 32 * (k * 0x9E3779B9 % 2**32 * ((scanned + 31) // 32) >> 32)
        row = np.flatnonzero(held[function].all(axis=0))
        rows.append(np.roll(row, -np.searchsorted(row, first)).tolist())
    return rows


def direct_rows(point, trial, threshold):
    stream, functions = stream_of(point), np.arange(point.K)[:, None]
    thresholds = stream.thresholds if len(stream.thresholds) else np.full(point.K, threshold, np.uint64)
    rows = [[] for _ in functions]
    for layer in range(-(-int(thresholds.max()) // 2**32)):
        draws, arrivals = (
            np.stack(words(point, trial, layer << 5 | np.arange(32), subject), axis=2).reshape(point.K, -1)
            for subject in (functions, functions | 2**31)
        )
        darts = np.searchsorted(stream.layer_table, draws[:, 0] << 32 | arrivals[:, 0])
        products = draws[:, 1:] * point.survivors
        lands = (np.arange(127) < darts[:, None]) & (products % 2**32 >= 2**32 % point.survivors)
        lands &= (layer << 32) + arrivals[:, 1:] < thresholds[:, None]
        for row, nodes, kept in zip(rows, products >> 32, lands, strict=True):
            row += nodes[kept].tolist()
    return rows


def rows_at(point, trial, threshold):
    if point.sampler == "direct":
        return direct_rows(point, trial, threshold)
    return placement_rows(point, uniforms(point, trial) < threshold)


def coverage(rows, n):
    covers = np.zeros((len(rows), n), bool)
    for k, row in enumerate(rows):
        covers[k, row] = True
    return covers


def uncovered(covers):
    return int((maximum_bipartite_matching(csr_array(covers), perm_type="column") < 0).sum())


def greedy(rows):
    taken, nodes = set(), []
    for row in rows:
        nodes.append(next((node for node in row if node not in taken), -1))
        taken.add(nodes[-1])
    return nodes


def fixed_costs(point, held):
    lacked = []
    for k, function in enumerate(point.workload.functions.tolist()):
        own = range(k * point.fixed_nodes, (k + 1) * point.fixed_nodes)
        lacked.append(min(({j for j in function if not held[j, node]} for node in own), key=len))
    sent = [sum(map(len, lacked)), len(set().union(*lacked))]
    return [sum(map(bool, lacked)), *(sent if held.any(axis=1).all() else [-1, -1])]


def statistics(point, trial):
    """The row that a backend gives for a trial at a fixed p."""
    threshold = stream_of(point).threshold
    rows = rows_at(point, trial, threshold)
    found = [rows.count([]), greedy(rows).count(-1), uncovered(coverage(rows, point.n))]
    if point.sampler == "placement":
        held = uniforms(point, trial) < threshold
        found.append(int((~held.any(axis=1)).sum()))
        found += fixed_costs(point, held) if "fixed" in point.costs else []
    return found
