"""The one loop that gives batches to workers and takes in their counts, wherever the workers are."""

import math
import queue
import time
from collections import Counter, deque
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from ..backends.cuda.errors import CardFailed
from ..counts import ranges
from ..engine.batch import Batch, BatchResult, WorkerLost
from ..errors import GpupercError
from ..model.names import point_name
from ..model.point import Point
from .pending import PendingPoint
from .progress import Status
from .workers import Worker, WorkerKind, WorkerPool

# A second batch waits behind each running one, so that no device idles during a commit or a round trip.
_BATCHES_PER_THREAD = 2
# A batch that its point could not fill takes fewer slots, so that many short points keep a device busy too.
_SLOTS_PER_BATCH = 16
_MOST_GROWTH = 16
_MOST_LOSSES = 5
_SHORTEST_TIMING_SECONDS = 0.05
# Large tables may be freed between a point's turns, so its turn lasts long enough to repay building them.
_TURN_SECONDS_PER_TABLE_BYTE = 1e-7


@dataclass
class _Throughput:
    """How fast a point runs on one thread. Old batches count for less."""

    seconds: float = 0.0
    trials: float = 0.0
    smallest_batch: int = 1
    largest_so_far: int = 0
    batches: int = 0

    def record(self, trials: int, result: BatchResult) -> None:
        # The first batch may have waited for a compiler, and a much smaller one was mostly overhead.
        weight = 0.0 if self.batches == 1 or trials > 4 * self.largest_so_far else 0.5
        self.seconds = weight * self.seconds + max(result.seconds, 1e-6)
        self.trials = weight * self.trials + trials
        self.batches += 1
        self.smallest_batch = result.smallest_batch
        self.largest_so_far = max(self.largest_so_far, trials)

    def batch_size(self, seconds: float) -> int:
        fitting = int(seconds * self.trials / self.seconds)
        return max(self.smallest_batch, min(fitting, _MOST_GROWTH * self.largest_so_far))

    def can_predict(self, trials: int) -> bool:
        is_settled = self.batches >= 2 and self.seconds > _SHORTEST_TIMING_SECONDS
        return is_settled or trials <= _MOST_GROWTH * self.largest_so_far


@dataclass(frozen=True)
class _InFlight:
    worker: Worker
    pending: PendingPoint
    batch: Batch
    slots: int


class Scheduler:
    """Points take turns, so that an unfinished run has counts for all of them."""

    def __init__(self, pending: list[PendingPoint], pool: WorkerPool) -> None:
        self.trials_run = 0
        self.devices: dict[str, None] = {}
        self._open = deque(pending)
        self._pool = pool
        self._seconds_left = math.inf
        self._turns: dict[WorkerKind, tuple[PendingPoint, float]] = {}
        """For each kind of worker, the point whose turn it is, and when that ends."""
        self._throughputs: dict[tuple[WorkerKind, PendingPoint], _Throughput] = {}
        self._returned: queue.SimpleQueue[tuple[_InFlight, Future[BatchResult]]] = queue.SimpleQueue()
        self._losses: Counter[tuple[PendingPoint, int]] = Counter()

    @property
    def finished(self) -> bool:
        return not self._open

    def step(self, patience: float) -> None:
        """Fills every worker, and takes in what comes back, waiting `patience` seconds at most."""
        for worker in self._pool.workers():
            while worker.load < _SLOTS_PER_BATCH * _BATCHES_PER_THREAD * worker.threads and self._feed(
                worker
            ):
                pass
        try:
            self._take_in(*self._returned.get(timeout=patience))
        except queue.Empty:
            return
        self.collect()

    def collect(self) -> None:
        """Takes in what has come back already."""
        for _ in range(self._returned.qsize()):
            self._take_in(*self._returned.get())

    def status(self) -> Status:
        threads: Counter[WorkerKind] = Counter()
        for worker in self._pool.workers():
            threads[worker.kind] += worker.threads
        status = Status(trials_run=self.trials_run)
        for pending in self._open:
            remaining = pending.remaining
            timed = {kind: speed for kind in threads if (speed := self._throughputs.get((kind, pending)))}
            status.trials_left += remaining
            if any(speed.can_predict(remaining) for speed in timed.values()):
                rate = sum(threads[kind] * speed.trials / speed.seconds for kind, speed in timed.items())
                status.seconds_left += remaining / rate
            else:
                status.all_timed = False
        self._seconds_left = status.seconds_left if status.all_timed else math.inf
        return status

    def _feed(self, worker: Worker) -> bool:
        now = time.monotonic()
        if worker.kind in self._turns:
            pending, turn_ends = self._turns[worker.kind]
            if now < turn_ends and self._send(worker, pending):
                return True
        for _ in range(len(self._open)):
            pending = self._open[0]
            self._open.rotate(-1)
            if self._send(worker, pending):
                table_bytes = pending.point.method.table_bytes(pending.point)
                self._turns[worker.kind] = pending, now + _TURN_SECONDS_PER_TABLE_BYTE * table_bytes
                return True
        return False

    def _send(self, worker: Worker, pending: PendingPoint) -> bool:
        if not worker.can_take(pending.point):
            return False
        size = self._batch_size(worker, pending)
        batch = pending.take(size)
        if batch is None:
            return False
        slots = math.ceil(_SLOTS_PER_BATCH * ranges.size(batch.ranges) / size)
        worker.load += slots
        worker.submit(batch).add_done_callback(
            partial(self._on_return, _InFlight(worker, pending, batch, slots))
        )
        return True

    def _on_return(self, sent: _InFlight, future: Future[BatchResult]) -> None:
        self._returned.put((sent, future))

    def _batch_size(self, worker: Worker, pending: PendingPoint) -> int:
        # Shorter batches near the end let the workers finish together.
        seconds = min(worker.batch_seconds, max(0.4 * worker.batch_seconds, self._seconds_left / 4))
        speed = self._throughputs.get((worker.kind, pending))
        size = speed.batch_size(seconds) if speed else 1
        return min(size, worker.largest_batch.get(pending.point, size))

    def _take_in(self, sent: _InFlight, future: Future[BatchResult]) -> None:
        """Any error that is not named here, such as a card's wrong result, ends the run."""
        worker = sent.worker
        pending = sent.pending
        size = ranges.size(sent.batch.ranges)
        worker.load -= sent.slots
        pending.requeue(sent.batch)
        try:
            result = future.result()
        except WorkerLost:
            self._count_loss(pending, sent.batch.ranges[0][0])
        except MemoryError:
            self._shrink(worker, pending.point, size // 2)
        except CardFailed as error:
            self._pool.retire(worker, error)
        else:
            pending.add_result(sent.batch, result)
            self._throughputs.setdefault((worker.kind, pending), _Throughput()).record(size, result)
            self.trials_run += size
            self.devices[worker.kind.device] = None
            if pending.finished:
                self._open.remove(pending)

    def _count_loss(self, pending: PendingPoint, trial: int) -> None:
        self._losses[pending, trial] += 1
        if self._losses[pending, trial] >= _MOST_LOSSES:
            raise GpupercError(
                f"{_MOST_LOSSES} workers in turn died at trial {trial:,} of {point_name(pending.point)}: "
                "they may have too little memory"
            )

    def _shrink(self, worker: Worker, point: Point, size: int) -> None:
        worker.largest_batch[point] = min(size, worker.largest_batch.get(point, size))
        workers = self._pool.workers()
        if worker in workers and not any(other.can_take(point) for other in workers):
            raise GpupercError(
                f"{worker.kind.device} has too little free memory for one trial of {point_name(point)}"
            )
