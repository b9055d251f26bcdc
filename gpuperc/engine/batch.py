"""One batch of trials, and the one function that runs it, in a local thread or on a Dask worker."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends import Backend
from ..counts.histogram import Histogram
from ..counts.ranges import Ranges
from ..model.point import Point
from ..model.stream import critical_values, p_of_threshold
from . import trials as engine


class WorkerLost(Exception):
    """The batch will never come back, and must go to another worker."""


@dataclass(frozen=True)
class Batch:
    point: Point
    ranges: Ranges
    keep: bool = False
    """Whether each trial's values are wanted too."""


@dataclass
class BatchResult:
    histograms: dict[str, Histogram]
    rows: dict[str, NDArray[Any]]
    """Each trial's number and values, if the batch asked to keep them."""
    seconds: float
    smallest_batch: int
    """The fewest trials of this point that keep the device busy."""
    witnessed: int = 0
    """How many of a GPU's trials the CPU has computed again, and found equal."""


def run_batch(backend: Backend, batch: Batch) -> BatchResult:
    """A GPU's counts come back only if they have passed the CPU's checks."""
    began = time.perf_counter()
    witnessed_before = backend.witnessed()
    point = batch.point
    histograms = dict.fromkeys(point.statistics, Histogram())
    parts = []
    for start, stop in batch.ranges:
        if batch.keep:
            counts, rows = _counts_and_rows(backend, point, start, stop)
            parts.append({"trial": np.arange(start, stop, dtype=np.int64), **rows})
        else:
            counts = engine.count_trials(backend, point, start, stop)
        histograms = {name: histogram + counts[name] for name, histogram in histograms.items()}
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts else {}
    return BatchResult(
        histograms=histograms,
        rows=rows,
        seconds=time.perf_counter() - began,
        smallest_batch=1 if point.rare else backend.smallest_batch(point),
        witnessed=backend.witnessed() - witnessed_before,
    )


def _counts_and_rows(
    backend: Backend, point: Point, start: int, stop: int
) -> tuple[dict[str, Histogram], dict[str, NDArray[Any]]]:
    if point.critical:
        thresholds = backend.columns(point, start, stop)[:, 0]
        histogram = Histogram.of(critical_values(point, thresholds))
        return {"critical": histogram}, {"critical": p_of_threshold(point, thresholds)}
    rows = engine.trial_arrays(backend, point, start, stop)
    return {name: Histogram.of(column) for name, column in rows.items()}, rows
