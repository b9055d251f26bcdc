"""The CUDA backend."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...counts.histogram import Histogram
from ...errors import GpupercError
from ...machine import gibibytes
from ...model.philox import philox
from ...model.point import Point
from ...model.stream import critical_bins, stream_of
from ...model.workload import Workload
from ..interface import table_memory
from . import shapes
from .card import Card
from .devices import first_line
from .shapes import LaunchConfig
from .tuning import Tuner, kind_of

# Beyond this, and while trials are fewer than bins, their rows cost less to fetch than dense histograms.
MOST_BINS = 2**16
PROBE = Point(Workload.built_in("cycle", 3), 6, 0.5)


class CudaBackend:
    name = "cuda"

    def __init__(self, index: int) -> None:
        """Raises unless a kernel launches on this card and computes what it should."""
        self.card = Card(index)
        self.device = self.card.name
        self._tuners: dict[object, Tuner] = {}
        self._lock = threading.Lock()
        expected = philox(stream_of(PROBE).key, np.arange(256), 0, 0, 0)[0]
        if self.card.philox_only(PROBE, 256, 1).tolist() != expected.tolist():
            raise RuntimeError(f"{self.device} computed Philox wrongly")

    def columns(self, point: Point, start: int, stop: int) -> NDArray[np.int64]:
        none = np.zeros((0, len(point.kernel_statistics)), np.int64)
        return np.concatenate([none, *self._run(point, start, stop, partial(self.card.columns, point))])

    def histograms(self, point: Point, start: int, stop: int) -> dict[str, Histogram]:
        bins = _bins(point)
        if bins > max(MOST_BINS, stop - start) and not point.critical:
            columns = self.columns(point, start, stop).T
            return dict(zip(point.kernel_statistics, map(Histogram.of, columns), strict=True))
        counts = np.zeros((len(point.kernel_statistics), bins), np.int64)
        for counted in self._run(point, start, stop, partial(self.card.counts, point, bins=bins)):
            counts += counted
        return {
            name: Histogram(np.flatnonzero(dense), dense[dense > 0])
            for name, dense in zip(point.kernel_statistics, counts, strict=True)
        }

    def smallest_batch(self, point: Point) -> int:
        tuner = self._tuner(point)
        if tuner.best.blocks_per_trial == 1:
            return 2 * tuner.fair_trials
        # Spread greedy fills the card by itself, and the search wants only a block for each multiprocessor.
        fitting = shapes.workspaces_in(self.card.total_bytes, shapes.workspace_bytes(point))
        return min(self.card.limits.multiprocessors, fitting)

    def check_device_memory(self, point: Point) -> None:
        tables = 8 * point.K if point.sampler == "direct" else (4 * point.workload.inputs + 1) * point.K
        needed = shapes.workspace_bytes(point) + tables
        if needed > 0.9 * self.card.total_bytes:
            raise GpupercError(
                f"K = {point.K:,} on n = {point.n:,} needs {gibibytes(needed)} of GPU memory, "
                f"and {self.device} has {gibibytes(self.card.total_bytes)}"
            )

    def memory(self, point: Point) -> int:
        return table_memory(point)

    def tune(self, point: Point) -> None:
        """Settles the launch shape now, which a long run would do as it goes."""
        tuner = self._tuner(point)
        while tuner.challengers:
            self.histograms(point, 0, 2 * tuner.duel_trials)

    def _run(
        self,
        point: Point,
        start: int,
        stop: int,
        launch: Callable[[LaunchConfig, int, int], NDArray[np.int64]],
    ) -> list[NDArray[np.int64]]:
        with self._lock:
            try:
                return list(self._tuner(point).run(start, stop, partial(self.card.build, point), launch))
            except RuntimeError as error:
                # The driver's errors, such as a display's watchdog ending a long launch.
                raise GpupercError(f"{self.device} failed: {first_line(error)}") from error

    def _tuner(self, point: Point) -> Tuner:
        kind, limits = kind_of(point), self.card.limits
        if kind not in self._tuners:
            candidates = shapes.launch_configs(point, limits)
            resident = max(shapes.resident_blocks(point, limits, one) for one in candidates)
            self._tuners[kind] = Tuner(candidates[0], candidates[1:], resident * limits.multiprocessors)
        return self._tuners[kind]


def _bins(point: Point) -> int:
    if point.critical:
        return int(critical_bins(np.array([stream_of(point).top]))[0]) + 1
    return (point.K if point.sampler == "direct" else point.K * point.workload.inputs) + 1
