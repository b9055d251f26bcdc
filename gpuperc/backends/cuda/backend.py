"""The CUDA backend. It returns nothing until the CPU has checked the launches that gave it."""

import threading
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...counts.histogram import Histogram
from ...errors import GpupercError
from ...model.philox import philox
from ...model.point import Point
from ...model.stream import stream_of
from ...model.workload import Workload
from ...terminal import memory_text
from . import shapes
from .arguments import table_bytes
from .card import PHILOX_BLOCK, Card
from .errors import CardFailed
from .launch import LaunchResult, bin_count, histograms_of_rows
from .memory import MEMORY_SHARE
from .pace import Pace
from .shapes import LaunchConfig
from .tuning import Tuner, kind_of
from .witness import Witness

# Beyond this, and while trials are fewer than bins, their rows cost less to fetch than dense histograms.
MOST_BINS = 2**16
# A launch that counts on the card also returns the rows of this many trials, for the CPU to check.
ROWS_TO_CHECK = 2**14
# The most rows that the card holds at once.
MOST_ROWS = 2**21
# The driver and the kernels' code need the rest.
USABLE_MEMORY_SHARE = 0.9
PROBE = Point(Workload.built_in("cycle", 3), 6, 0.5)


class CudaBackend:
    name = "cuda"

    def __init__(self, index: int) -> None:
        """Raises unless a kernel launches on this card and computes what it should."""
        self.card = Card(index)
        self.device = self.card.name
        expected = philox(stream_of(PROBE).key, np.arange(PHILOX_BLOCK), 0, 0, 0)[0]
        if self.card.philox_only(PROBE, PHILOX_BLOCK, 1).tolist() != expected.tolist():
            raise CardFailed(f"{self.device} computed Philox wrongly")
        self._witness = Witness(self.card)
        self._tuners: dict[object, Tuner] = {}
        self._paces: WeakKeyDictionary[Point, dict[LaunchConfig, Pace]] = WeakKeyDictionary()
        self._this_thread = threading.local()
        self._lock = threading.Lock()

    def columns(self, point: Point, start: int, stop: int) -> NDArray[np.int64]:
        rows = np.empty((stop - start, len(point.kernel_statistics)), np.int64)
        with self._lock:
            for result in self._launches(point, range(start, stop), bins=None):
                rows[result.trials.start - start : result.trials.stop - start] = result.rows
        return rows

    def histograms(self, point: Point, start: int, stop: int) -> dict[str, Histogram]:
        bins = bin_count(point)
        counts_on_card = bins <= max(MOST_BINS, stop - start)
        totals = dict.fromkeys(point.kernel_statistics, Histogram())
        with self._lock:
            for result in self._launches(point, range(start, stop), bins if counts_on_card else None):
                histograms = result.histograms or histograms_of_rows(point, result.rows)
                totals = {name: total + histograms[name] for name, total in totals.items()}
        return totals

    def smallest_batch(self, point: Point) -> int:
        tuner = self._tuner(point)
        # Multi-block greedy fills the card by itself, and the search wants a block for each multiprocessor.
        is_multi_block = tuner.best.blocks_per_trial > 1
        filling = self._side_by_side(point, tuner.best) if is_multi_block else 2 * tuner.filling_trials
        return min(filling, self._pace(point, tuner.best).trials)

    def check_device_memory(self, point: Point) -> None:
        needed = shapes.workspace_bytes(point) + table_bytes(point)
        total = self.card.memory.total_bytes
        if needed > USABLE_MEMORY_SHARE * total:
            raise GpupercError(
                f"K = {point.K:,} on n = {point.n:,} needs {memory_text(needed)} of GPU memory, "
                f"and {self.device} has {memory_text(total)}"
            )

    def memory(self, point: Point) -> int:
        return max(point.method.table_bytes(point), self._witness.memory(point))

    def witnessed(self) -> int:
        return getattr(self._this_thread, "witnessed", 0)

    def close(self) -> None:
        """It does not wait for a call in flight, whose own thread should close the backend afterwards."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            # Freeing from a thread with no current card would open card 0.
            freeing = threading.Thread(target=self.card.release, name="gpuperc")
            freeing.start()
            freeing.join()
        finally:
            self._lock.release()

    def tune(self, point: Point) -> LaunchConfig:
        """Settles the launch configuration now, which a long run would do as it goes."""
        tuner = self._tuner(point)
        while tuner.candidates:
            trials = min(tuner.comparison_trials, self._pace(point, tuner.best).trials)
            self.histograms(point, 0, 3 * trials)
        return tuner.best

    def _launches(self, point: Point, trials: range, bins: int | None) -> Iterator[LaunchResult]:
        """Runs the trials in short launches, each of them checked. With `bins`, the card counts them."""
        if bins is None:
            parts = [trials[at : at + MOST_ROWS] for at in range(0, len(trials), MOST_ROWS)]
        elif len(trials) > ROWS_TO_CHECK:
            # The last launch has a row for every trial, so that its histograms are checked bin by bin.
            parts = [trials[: -ROWS_TO_CHECK // 4], trials[-ROWS_TO_CHECK // 4 :]]
        else:
            parts = [trials]
        pace_of = partial(self._pace, point)
        for part in parts:
            yield from self._tuner(point).run(part, pace_of, partial(self._checked_launch, point, bins))

    def _checked_launch(
        self, point: Point, bins: int | None, config: LaunchConfig, trials: range
    ) -> tuple[LaunchResult, float]:
        rows = len(trials) if bins is None else min(len(trials), ROWS_TO_CHECK)
        self.card.prepare(point, config)
        began = perf_counter()
        result = self.card.launch(point, config, trials, rows=rows, bins=bins)
        seconds = perf_counter() - began
        self._this_thread.witnessed = self.witnessed() + self._witness.check(point, config, result, seconds)
        return result, seconds

    def _tuner(self, point: Point) -> Tuner:
        kind = kind_of(point)
        if kind not in self._tuners:
            limits = self.card.limits
            configs = shapes.launch_configs(point, limits)
            resident = max(shapes.resident_blocks(point, limits, config) for config in configs)
            self._tuners[kind] = Tuner(
                best=configs[0],
                candidates=configs[1:],
                filling_trials=resident * limits.multiprocessors,
                multiprocessors=limits.multiprocessors,
            )
        return self._tuners[kind]

    def _pace(self, point: Point, config: LaunchConfig) -> Pace:
        paces = self._paces.setdefault(point, {})
        if config not in paces:
            side_by_side = self._side_by_side(point, config)
            paces[config] = Pace(side_by_side, is_multi_block=config.blocks_per_trial > 1)
        return paces[config]

    def _side_by_side(self, point: Point, config: LaunchConfig) -> int:
        """A trial for each multiprocessor, or as many as have room for their workspaces."""
        room = int(MEMORY_SHARE * self.card.memory.total_bytes) // max(shapes.global_bytes(point, config), 1)
        return max(1, min(self.card.limits.multiprocessors, room))
