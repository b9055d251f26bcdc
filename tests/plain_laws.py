"""The laws beside the paper's, capacity and failures, in NumPy and SciPy as docs/streams.md has them."""

import itertools
from collections import Counter

import numpy as np
import plain
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from gpuperc.model.stream import stream_of


def distinct_darts(point, trial, subject, size, count):
    targets = {}
    for first in itertools.count(0, 64):
        if len(targets) >= count:
            return list(targets)[:count]
        products = np.stack(plain.words(point, trial, first + np.arange(64), subject), axis=1).ravel() * size
        targets |= dict.fromkeys((products >> 32)[products % 2**32 >= 2**32 % size].tolist())


def failed_nodes(point, trial):
    if point.node_sets is None:
        return list(range(point.survivors, point.n))
    return sorted(distinct_darts(point, trial, 2**31, point.n, point.failures))


def placement(point, trial, threshold):
    """The surviving copies."""
    held = np.zeros((point.m, point.n), bool)
    tables = point.law.tables(point)
    if point.law.name == "replicas":
        for message, replicas in enumerate(tables["replicas"].tolist() or [threshold] * point.m):
            held[message, distinct_darts(point, trial, message, point.n, replicas)] = True
    elif point.law.name == "memory":
        for node in range(point.n):
            held[distinct_darts(point, trial, node, point.m, threshold), node] = True
    elif point.law.name == "node_sets":
        sets = point.node_sets.sets(point.n)
        for message in range(point.m):
            held[message, sets[distinct_darts(point, trial, message, len(sets), 1)[0]]] = True
    elif point.law.name == "unequal_p":
        held = plain.uniforms(point, trial) < tables["message_thresholds"][:, None]
    else:
        held = plain.uniforms(point, trial) < threshold
    held[:, failed_nodes(point, trial)] = False
    return held


def rows_at(point, trial, threshold):
    if point.sampler == "direct":
        return plain.direct_rows(point, trial, threshold)
    return plain.placement_rows(point, placement(point, trial, threshold))


def uncovered(covers, capacity):
    """By SciPy's maximum flow, from a source through the functions and the nodes to a sink."""
    K, n = covers.shape
    functions, nodes = covers.nonzero()
    source, sink = K + n, K + n + 1
    tails = np.concatenate([np.full(K, source), functions, K + np.arange(n)])
    heads = np.concatenate([np.arange(K), K + nodes, np.full(n, sink)])
    room = np.concatenate([np.ones(K + len(nodes)), np.full(n, capacity)]).astype(np.int32)
    network = csr_array((room, (tails.astype(np.int32), heads.astype(np.int32))), shape=(sink + 1, sink + 1))
    return K - maximum_flow(network, source, sink).flow_value


def greedy(rows, capacity):
    load, nodes = Counter(), []
    for row in rows:
        nodes.append(next((node for node in row if load[node] < capacity), -1))
        load[nodes[-1]] += 1
    return nodes


def statistics(point, trial):
    """The row that a backend gives for a trial that is not critical."""
    threshold = stream_of(point).threshold
    rows = rows_at(point, trial, threshold)
    left_by_greedy = greedy(rows, point.capacity).count(-1)
    found = [rows.count([]), left_by_greedy, uncovered(plain.coverage(rows, point.n), point.capacity)]
    if point.method.gives_placement:
        found.append(int((~placement(point, trial, threshold).any(axis=1)).sum()))
    return found
