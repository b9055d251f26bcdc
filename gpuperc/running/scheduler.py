"""The one loop that gives batches to lanes and takes in their counts, wherever the lanes are."""

import math
import queue
from collections import Counter, deque
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from ..counts import ranges
from ..engine.batch import Batch, Counted, WorkerLost
from ..errors import GpupercError
from ..model.names import point_name
from ..model.point import Point
from .pending import Task
from .workers.local import Lane, Pool, Role

# A second batch waits behind each running one, so that no device idles during a commit or a round trip.
_BATCHES_A_THREAD = 2
# A batch that its point could not fill takes fewer slots, so that many short points keep a device busy too.
_SLOTS_A_BATCH = 16
_MOST_GROWTH = 16
_MOST_LOSSES = 5
_SHORTEST_TIMING_SECONDS = 0.05


@dataclass
class _Pace:
    """How fast a point runs on one thread. Old batches fade."""

    seconds: float = 0.0
    trials: float = 0.0
    smallest: int = 1
    largest_run: int = 0
    batches: int = 0

    @property
    def trusted(self) -> bool:
        return self.batches >= 2 and self.seconds > _SHORTEST_TIMING_SECONDS

    def record(self, trials: int, counted: Counted) -> None:
        # The first batch may have waited for a compiler, and a much smaller one was mostly overhead.
        weight = 0.0 if self.batches == 1 or trials > 4 * self.largest_run else 0.5
        self.seconds = weight * self.seconds + max(counted.seconds, 1e-6)
        self.trials = weight * self.trials + trials
        self.batches += 1
        self.smallest, self.largest_run = counted.smallest_batch, max(self.largest_run, trials)

    def size(self, seconds: float) -> int:
        fitting = int(seconds * self.trials / self.seconds)
        return max(self.smallest, min(fitting, _MOST_GROWTH * self.largest_run))


@dataclass(frozen=True)
class _Sent:
    lane: Lane
    task: Task
    batch: Batch
    slots: int


class Scheduler:
    """Points take turns, so that an unfinished run has counts for all of them."""

    def __init__(self, tasks: list[Task], pool: Pool) -> None:
        self.trials_run = 0
        self.devices: dict[str, None] = {}
        self.seconds_left, self.all_timed = 0.0, False
        self._open, self._pool = deque(tasks), pool
        self._paces: dict[tuple[Role, Task], _Pace] = {}
        self._returned: queue.SimpleQueue[tuple[_Sent, Future[Counted]]] = queue.SimpleQueue()
        self._losses: Counter[tuple[Task, int]] = Counter()

    @property
    def finished(self) -> bool:
        return not self._open

    @property
    def trials_left(self) -> int:
        return sum(task.remaining for task in self._open)

    def step(self, patience: float) -> None:
        """Fills every lane, and takes in what comes back, waiting `patience` seconds at most."""
        for lane in self._pool.lanes():
            while lane.load < _SLOTS_A_BATCH * _BATCHES_A_THREAD * lane.threads and self._feed(lane):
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

    def estimate(self) -> None:
        """Renews `seconds_left`, which leaves out the points not yet timed."""
        threads: Counter[Role] = Counter()
        for lane in self._pool.lanes():
            threads[lane.role] += lane.threads
        self.seconds_left, self.all_timed = 0.0, True
        for task in self._open:
            paces = [(self._paces.get((role, task)), count) for role, count in threads.items()]
            rate = sum(count * pace.trials / pace.seconds for pace, count in paces if pace)
            timed = any(
                pace and (pace.trusted or task.remaining <= _MOST_GROWTH * pace.largest_run)
                for pace, _ in paces
            )
            self.seconds_left += task.remaining / rate if timed else 0
            self.all_timed &= timed

    def _feed(self, lane: Lane) -> bool:
        for _ in range(len(self._open)):
            task = self._open[0]
            self._open.rotate(-1)
            if _can_take(lane, task.point) and (batch := task.take(size := self._batch_size(lane, task))):
                sent = _Sent(lane, task, batch, math.ceil(_SLOTS_A_BATCH * ranges.size(batch.ranges) / size))
                lane.load += sent.slots
                lane.submit(batch).add_done_callback(partial(self._on_return, sent))
                return True
        return False

    def _on_return(self, sent: _Sent, future: Future[Counted]) -> None:
        self._returned.put((sent, future))

    def _batch_size(self, lane: Lane, task: Task) -> int:
        seconds = lane.batch_seconds
        if self.all_timed:
            # Shorter batches near the end let the lanes finish together.
            seconds = min(seconds, max(0.4 * seconds, self.seconds_left / 4))
        pace = self._paces.get((lane.role, task))
        size = pace.size(seconds) if pace else 1
        return min(size, lane.largest_batch.get(task.point, size))

    def _take_in(self, sent: _Sent, future: Future[Counted]) -> None:
        lane, task, batch = sent.lane, sent.task, sent.batch
        lane.load -= sent.slots
        size = ranges.size(batch.ranges)
        try:
            counted = future.result()
        except WorkerLost:
            task.give_back(batch)
            self._count_loss(task, batch.ranges[0][0])
        except MemoryError:
            task.give_back(batch)
            self._shrink(lane, task.point, size // 2)
        else:
            task.absorb(batch, counted)
            self._paces.setdefault((lane.role, task), _Pace()).record(size, counted)
            self.trials_run += size
            self.devices[lane.role.device] = None
            if task.finished:
                self._open.remove(task)

    def _count_loss(self, task: Task, trial: int) -> None:
        self._losses[task, trial] += 1
        if self._losses[task, trial] >= _MOST_LOSSES:
            raise GpupercError(
                f"{_MOST_LOSSES} workers in turn died at trial {trial:,} of {point_name(task.point)}: "
                "they may have too little memory"
            )

    def _shrink(self, lane: Lane, point: Point, size: int) -> None:
        lane.largest_batch[point] = min(size, lane.largest_batch.get(point, size))
        lanes = self._pool.lanes()
        if lane in lanes and not any(_can_take(other, point) for other in lanes):
            raise GpupercError(
                f"{lane.role.device} has too little free memory for one trial of {point_name(point)}"
            )


def _can_take(lane: Lane, point: Point) -> bool:
    return lane.role.takes(point) and lane.largest_batch.get(point) != 0
