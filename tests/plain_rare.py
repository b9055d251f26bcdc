"""The rare chains as docs/rare.md describes them, with a fresh maximum matching for every question."""

import math
from fractions import Fraction

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import maximum_bipartite_matching

from gpuperc.model.philox import key_of, philox


def words(point, trial, step, count):
    key = key_of(f"gpuperc stream 1|{point.identity}")
    blocks = philox(key, trial % 2**32, np.arange(count // 4 + 1), trial >> 32, step)
    return np.stack(blocks, axis=1).ravel().tolist()[:count]


def drawn(point):
    """The functions as the chains see them, and the probability of holding a message."""
    workload = point.workload
    if workload.largest_degree == 1 and len(set(workload.arities)) == 1:
        return np.arange(point.K)[:, None], point.p**workload.inputs
    return workload.functions, point.p


def uncovered(functions, placement):
    graph = sparse.csr_array(placement[:, functions].all(axis=2))
    return int((maximum_bipartite_matching(graph) < 0).sum())


def node_of_darts(point, trial, step, m, p):
    high, low, _, *darts = words(point, trial, step, 80)
    mean = -math.log1p(-p) * 2**32 / (2**32 // m)
    holds = np.zeros(m, bool)
    for dart in darts[: int(stats.poisson.ppf(((high << 32) + low) / 2**64, mean))]:
        if (dart * m) % 2**32 >= 2**32 % m:
            holds[(dart * m) >> 32] = True
    return holds


def toll(distance):
    bits = min(max(3 * distance, 0), 15)
    return math.floor(2**32 * (1 - (bits % 1) / 2) / 2 ** math.floor(bits)) / 2**32


def tail_trial(point, trial):
    functions, p = drawn(point)
    m = int(functions.max()) + 1
    first, last, steps_per_level = point.schedule
    direction = 1 if point.rare == "upper" else -1
    placement = np.array([node_of_darts(point, trial, node, m, p) for node in range(point.n)])
    y = uncovered(functions, placement)
    step = point.n
    weight = 1.0
    estimates = []
    for level in range(first - direction, last + direction, direction):
        total = 0.0
        for step_in_level in range(steps_per_level):
            proposed = placement.copy()
            proposed[step % point.n] = node_of_darts(point, trial, step, m, p)
            new_y = uncovered(functions, proposed)
            wall = direction * level + Fraction(step_in_level * 2**16 // steps_per_level, 2**16)
            g = toll(wall - min(direction * y, direction * new_y))
            move = direction * (new_y - y)
            if move >= 0 or words(point, trial, step, 3)[2] < g * 2**32:
                placement = proposed
                y = new_y
                weight = weight * g if move > 0 else weight / g if move < 0 else weight
            if direction * y >= direction * level:
                total += weight
            step += 1
        estimates.append(total / steps_per_level)
    return estimates[1:]


def failure_trial(point, trial):
    functions, p = drawn(point)
    m = int(functions.max()) + 1
    sweeps, share = point.schedule
    thresholds = [round(2**32 * (1 - (1 - p) ** (share / 2**16 * s / sweeps))) for s in range(sweeps + 1)]
    placement = np.zeros((point.n, m), bool)
    weight = 1.0
    for step in range(sweeps * point.n):
        sweep, node = divmod(step, point.n)
        for message, word in enumerate(words(point, trial, step, m)):
            placement[node, message] = True
            blocked = uncovered(functions, placement) == 0
            placement[node, message] = not blocked and word < thresholds[sweep + 1]
            if blocked:
                weight *= (2**32 - thresholds[sweep + 1]) / (2**32 - thresholds[sweep])
    return [weight]
