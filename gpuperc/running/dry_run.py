"""What a run would do. Its time is estimated from short batches on the lanes that it would use."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..backends import open_backends
from ..engine.batch import Batch, WorkerLost
from ..model.point import Point
from ..model.workload import BuiltInWorkload, Workload
from ..terminal import counted, duration, memory_text, print_table, say
from .pending import Task
from .workers.local import Lane, Pool, Role, memory_of

_SHORTEST_PROBE_SECONDS = 0.01
_PROBING_SECONDS = 5.0
_WAIT_FOR_WORKERS_SECONDS = 10.0
# Larger built-in workloads are timed at these sizes, where a trial lasts well under a second.
_LARGEST_PROBE = {"placement": 10_000, "direct": 500_000}


def print_plan(tasks: list[Task], pool: Pool, tell: Callable[[list[str]], None]) -> None:
    lanes = _lanes_when_ready(pool)
    tell(pool.news())
    threads: Counter[Role] = Counter()
    for lane in lanes:
        threads[lane.role] += lane.threads
    timers = [_Timer(lane, threads[role]) for role, lane in {lane.role: lane for lane in lanes}.items()]
    seconds = {}
    for task in sorted(tasks, key=lambda task: _work(task.point)):
        rate = sum(timer.rate(task.point) for timer in timers if timer.lane.role.takes(task.point))
        seconds[task] = task.remaining / rate if rate else None
    cpu = open_backends("cpu")[0][0]
    rows = [_row(task, memory_of(cpu, task.point), seconds[task]) for task in tasks]
    print_table(("workload", "sampler", "costs", "K", "n", "p", "trials", "memory", "time"), rows, left=3)
    total = sum(task.remaining for task in tasks)
    known = [part for part in seconds.values() if part is not None]
    estimate = (
        f"about {duration(sum(known))}" if len(known) == len(tasks) else "unknown, with no worker to time"
    )
    say(f"{counted(len(tasks), 'point')}, {counted(total, 'trial')}. Estimated time: {estimate}.")
    say("Memory is for one trial in flight on a CPU thread. Nothing was written.")
    if any(task.request.precision for task in tasks):
        say("Points with a precision stop sooner where P(no shuffle) is far from a half.")


class _Timer:
    """Times points on one lane until its time is up, and then goes by the most similar point timed."""

    def __init__(self, lane: Lane, threads: int) -> None:
        self.lane, self._threads = lane, threads
        self._seconds: dict[Point, float] = {}
        self._spent = 0.0

    def rate(self, point: Point) -> float:
        """Trials a second, on all lanes of this one's kind."""
        alike = [timed for timed in self._seconds if _kind(timed) == _kind(point)]
        probe = _scaled_down(point)
        if alike and probe not in self._seconds and self._spent > _PROBING_SECONDS:
            probe = min(alike, key=lambda timed: _distance(timed, point))
        if probe not in self._seconds:
            try:
                self._seconds[probe] = self._time(probe, warm=bool(alike))
            except (WorkerLost, MemoryError):
                return 0.0
        return self._threads / (self._seconds[probe] * _work(point) / _work(probe))

    def _time(self, point: Point, warm: bool) -> float:
        size = 1
        while True:
            counted = self.lane.submit(Batch(point, ((0, size),))).result()
            if warm:
                self._spent += counted.seconds
                if counted.seconds >= _SHORTEST_PROBE_SECONDS and size >= counted.smallest_batch:
                    return counted.seconds / size
                size = max(counted.smallest_batch, 4 * size)
            warm = True


def _lanes_when_ready(pool: Pool) -> list[Lane]:
    deadline = time.monotonic() + _WAIT_FOR_WORKERS_SECONDS
    while not pool.lanes() and time.monotonic() < deadline:
        time.sleep(0.5)
    return pool.lanes()


def _kind(point: Point) -> tuple[object, ...]:
    return point.sampler, point.critical, point.costs


def _work(point: Point) -> float:
    """How a trial's cost grows near the threshold, up to a factor."""
    return point.K * (math.log(point.K + 1) ** 2 if point.sampler == "direct" else point.n**0.8)


def _load(point: Point) -> float:
    """A row's mean length in units of ln K: 1 at the threshold."""
    return 1.0 if point.p is None else point.n * point.p**point.workload.inputs / math.log(point.K + 1)


def _distance(point: Point, other: Point) -> float:
    return abs(math.log(_work(point) / _work(other))) + abs(_load(point) - _load(other))


def _scaled_down(point: Point) -> Point:
    """The same workload, ratio of nodes and distance from the threshold, at a size that is quick to time."""
    workload, K = point.workload, _LARGEST_PROBE[point.sampler]
    if not isinstance(workload, BuiltInWorkload) or point.K <= 2 * K:
        return point
    if workload.name.startswith("regular"):
        degree = workload.largest_degree
        K = degree * max(K // degree, degree + 1)
    n = max(-(-point.n * K // point.K), 1)
    p = point.p and min(1.0, (_load(point) * math.log(K + 1) / n) ** (1 / workload.inputs))
    return replace(
        point, workload=Workload.built_in(workload.name, K, workload.inputs, workload.seed), n=n, p=p
    )


def _row(task: Task, memory: int, seconds: float | None) -> tuple[str, ...]:
    point = task.point
    return (
        *(point.workload.name, point.sampler, ",".join(point.costs) or "-", f"{point.K:,}", f"{point.n:,}"),
        "critical" if point.p is None else f"{point.p:.6g}",
        *(f"{task.remaining:,}", memory_text(memory), "?" if seconds is None else duration(seconds)),
    )
