"""The CPU backend: it turns a point into arrays and calls the compiled loops, in the caller's thread."""

import platform
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...counts.histogram import Histogram
from ...model.point import Point
from ...model.stream import critical_values, stream_of
from . import trial, workspace
from .capacity import loads
from .capacity import trial as capacity_trial
from .fixed import own_nodes, own_nodes_bytes
from .rows import ROW_SOURCES

TRIALS_AT_ONCE = 2**16


class CpuBackend:
    name = "cpu"

    def __init__(self) -> None:
        self.device = _processor_name()

    def columns(self, point: Point, start: int, stop: int) -> NDArray[np.int64]:
        if keeps_loads(point):
            return capacity_trial.columns(point, np.arange(start, stop))
        out = np.empty((stop - start, len(point.kernel_statistics)), np.int64)
        source = ROW_SOURCES[point.row_source]
        rows = source.build(point)
        threshold = stream_of(point).threshold
        if point.critical:
            floors = source.critical_floors(point, rows, range(start, stop))
            trial.critical_trials(rows, threshold, floors, workspace.allocate(rows.K, rows.n), start, out)
        else:
            work = workspace.allocate(rows.K, rows.n, source.reads_all_rows(point))
            trial.plain_trials(rows, threshold, work, start, out)
        if "fixed" in point.costs:
            trial.fixed_trials(rows, threshold, own_nodes(point), start, out)
        return out

    def histograms(self, point: Point, start: int, stop: int) -> dict[str, Histogram]:
        totals = dict.fromkeys(point.kernel_statistics, Histogram())
        for first in range(start, stop, TRIALS_AT_ONCE):
            columns = self.columns(point, first, min(first + TRIALS_AT_ONCE, stop))
            for name, column in zip(totals, columns.T, strict=True):
                totals[name] += Histogram.of(critical_values(point, column) if point.critical else column)
        return totals

    def smallest_batch(self, point: Point) -> int:
        return 1

    def memory(self, point: Point) -> int:
        needed = point.method.table_bytes(point) + ROW_SOURCES[point.row_source].scratch_bytes(point)
        needed += workspace.size_in_bytes(point.K, point.n)
        if keeps_loads(point):
            needed += loads.size_in_bytes(point.K, point.n)
        if "fixed" in point.costs:
            needed += own_nodes_bytes(point)
        return needed

    def check_device_memory(self, point: Point) -> None:
        """The CPU has no memory but the host's."""

    def witnessed(self) -> int:
        return 0

    def close(self) -> None:
        """The CPU keeps nothing between calls."""


def keeps_loads(point: Point) -> bool:
    """Whether the point needs the matching of capacity/, and not the faster one for capacity 1."""
    return point.capacity > 1 or not ROW_SOURCES[point.row_source].matches_single_nodes


@cache
def _processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
