"""The CPU backend: it turns a point into arrays and calls the compiled loops, in the caller's thread."""

import platform
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...counts.histogram import Histogram
from ...model.point import Point
from ...model.stream import critical_bins, stream_of
from ..interface import table_memory
from . import trial, workspace
from .fixed import own_nodes
from .rows import sieve
from .rows.direct import OPENINGS, DirectRows
from .rows.placement import PlacementRows
from .simd import LANES

MOST_STORED_BYTES = 2**27
TRIALS_AT_ONCE = 2**16


class CpuBackend:
    name = "cpu"

    def __init__(self) -> None:
        self.device = _processor_name()

    def columns(self, point: Point, start: int, stop: int) -> NDArray[np.int64]:
        out = np.empty((stop - start, len(point.kernel_statistics)), np.int64)
        rows, threshold = rows_of(point), stream_of(point).threshold
        work = workspace.allocate(point.K, point.n)
        if point.critical:
            trial.critical_trials(rows, threshold, work, start, out)
        elif point.sampler == "direct":
            trial.direct_trials(rows, threshold, work, start, out)
        else:
            trial.placement_trials(rows, threshold, work, start, out, point.workload.first_uses)
        if "fixed" in point.costs:
            trial.fixed_trials(rows, threshold, own_nodes(point), start, out)
        return out

    def histograms(self, point: Point, start: int, stop: int) -> dict[str, Histogram]:
        totals = dict.fromkeys(point.kernel_statistics, Histogram())
        for first in range(start, stop, TRIALS_AT_ONCE):
            columns = self.columns(point, first, min(first + TRIALS_AT_ONCE, stop))
            for name, column in zip(totals, columns.T, strict=True):
                totals[name] += Histogram.of(critical_bins(column) if point.critical else column)
        return totals

    def smallest_batch(self, point: Point) -> int:
        return 1

    def memory(self, point: Point) -> int:
        words = point.n // 8
        if point.sampler == "placement":
            words += _stored_words(point)
        if "fixed" in point.costs:
            words += (point.K + point.n // 32) * (12 + 8 * point.workload.inputs)
        return 4 * words + workspace.size_in_bytes(point.K, point.n) + table_memory(point)

    def check_device_memory(self, point: Point) -> None:
        """The CPU has no memory but the host's."""

    def witnessed(self) -> int:
        return 0

    def close(self) -> None:
        """The CPU keeps nothing between calls."""


def rows_of(point: Point) -> PlacementRows | DirectRows:
    stream = stream_of(point)
    key = int(np.array(stream.key, "<u4").view("<i8")[0])
    if point.sampler == "direct":
        return DirectRows(
            key,
            point.K,
            point.n,
            stream.top,
            2**32 % point.n,
            stream.layer_table_halves,
            stream.thresholds.view(np.int64),
            np.empty(4 * OPENINGS, np.uint32),
            np.zeros(point.n // 32 + 1, np.uint32),
        )
    words = (point.n + 31) // 32
    word_numbers = np.arange(words + LANES, dtype=np.uint32) % np.uint32(words)
    last_word = 2 ** (point.n - 32 * (words - 1)) - 1
    return PlacementRows(
        key,
        point.K,
        point.n,
        stream.top,
        point.workload.inputs,
        words,
        point.workload.functions.view(np.uint32).ravel(),
        word_numbers,
        np.where(word_numbers == words - 1, last_word, 2**32 - 1).astype(np.uint32),
        np.empty(_stored_words(point), np.uint32),
        np.full(1, -1),
        np.zeros(sieve.LENGTH, np.uint32),
    )


def _stored_words(point: Point) -> int:
    """Room for every message's row, where drawing them once beats drawing them for each function; else 0."""
    words, stream = (point.n + 31) // 32, stream_of(point)
    covered_share = (stream.threshold / stream.top) ** point.workload.inputs
    # Greedy reads a row as far as its first free node, and settles it in half as many planes.
    words_read = min(words, 1 / max(24 * covered_share, 1e-12)) + LANES
    stored = point.m * (words + LANES)
    pays = point.K * point.workload.inputs * words_read > 2 * stored
    return stored if pays and 4 * stored <= MOST_STORED_BYTES else 0


@lru_cache
def _processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
