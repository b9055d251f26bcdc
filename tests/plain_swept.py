"""docs/swept.md and its part of docs/streams.md in plain NumPy: the whole sweep, run forwards."""

import numpy as np

from gpuperc.model.philox import philox
from gpuperc.model.samplers.swept import sweep_threshold
from gpuperc.model.samplers.swept_stream import tile_table
from gpuperc.model.stream import stream_of


def words(point, trial, subject, parts, places):
    """For each place, which is a tile or a node, the words of the parts one after another."""
    calls = (
        philox(stream_of(point).key, trial % 2**32, (part << 28) | places, trial >> 32, subject)
        for part in parts
    )
    return np.stack([word for call in calls for word in call], axis=1).astype(np.int64)


def table(point, inputs):
    """The tile's shift, its 13 limits for more darts, and the redraw's two limits."""
    column = tile_table(sweep_threshold(point), point.survivors).reshape(-1, 8)[:, inputs - 1].tolist()
    return column[0], column[1:14], column[14], column[15]


def hits(point, trial, source, inputs):
    """Whether a source's darts hit each node: independently, with probability p ** inputs."""
    shift, limits, _, _ = table(point, inputs)
    tiles = np.arange(((point.survivors - 1) >> shift) + 1)
    drawn = words(point, trial, source, range(4), tiles)
    is_thrown = drawn[:, :1] >> 1 < limits
    nodes = (tiles[:, None] << shift) + drawn[:, 1:14] % 2**shift
    return np.isin(np.arange(point.survivors), nodes[is_thrown])


def redraw(point, trial, source, inputs):
    """For each node, `inputs` independent cells, given that they are not all held."""
    uniforms = words(point, trial, source, (4, 5), np.arange(point.survivors)).T >> 1
    cells = np.zeros((inputs, point.survivors), bool)
    for slot in range(inputs):
        _, _, after_all_held, otherwise = table(point, inputs - slot)
        cells[slot] = uniforms[slot] < np.where(cells[:slot].all(axis=0), after_all_held, otherwise)
    return cells


def swept_placement(point, trial):
    workload = point.workload
    held = np.array([hits(point, trial, message, 1) for message in range(workload.m)])
    for function in np.argsort(workload.arities, kind="stable").tolist():
        inputs = int(workload.arities[function])
        messages = workload.functions[function, :inputs]
        source = ((inputs - 1) << 29) + 2**28 + function
        all_held = held[messages].all(axis=0)
        without_dart = np.where(all_held, redraw(point, trial, source, inputs), held[messages])
        held[messages] = without_dart | hits(point, trial, source, inputs)
    return held


def levels(point, trial):
    """Of every cell: uniform below the sweep's threshold if it is held, and above it if not."""
    nodes = np.arange(point.survivors)
    uniforms = np.array([words(point, trial, message, [6], nodes)[:, 0] >> 1 for message in range(point.m)])
    threshold = sweep_threshold(point)
    low = uniforms * (threshold >> 16) >> 15
    high = threshold + (uniforms * ((2**40 - threshold) >> 16) >> 15)
    return np.where(swept_placement(point, trial), low, high)


def placement(point, trial, threshold=None):
    return levels(point, trial) < threshold if point.critical else swept_placement(point, trial)


def rows_of(point, held):
    """Each function's covering nodes, in the order of greedy's scan."""
    rows = []
    for k, function in enumerate(point.workload.functions):
        first = 32 * ((k * 0x9E3779B9 % 2**32 * ((point.survivors + 31) // 32)) >> 32)
        row = np.flatnonzero(held[function].all(axis=0))
        rows.append(np.roll(row, -np.searchsorted(row, first)).tolist())
    return rows
