"""What a run would do. Its time is estimated from short batches on the workers that it would use."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..backends import open_backends
from ..engine.batch import Batch, WorkerLost
from ..engine.trials import memory_per_call
from ..errors import GpupercError
from ..model import rare as rare_model
from ..model.names import model_name
from ..model.point import Point
from ..model.workload import BuiltInWorkload, Workload
from ..terminal import counted, duration, memory_text, print_table, say
from .pending import PendingPoint
from .workers import Worker, WorkerKind, WorkerPool

_SHORTEST_PROBE_SECONDS = 0.01
_PROBING_SECONDS = 5.0
_WAIT_FOR_WORKERS_SECONDS = 10.0
# A point whose trials are slower than this, by its sampler's cost model, is timed at a smaller size.
_SLOWEST_PROBE_SECONDS = 0.02
# One that has no smaller size is not timed at all if it is slower than this.
_SLOWEST_TIMED_SECONDS = 2.0


def print_plan(unfinished: list[PendingPoint], pool: WorkerPool, tell: Callable[..., None]) -> None:
    workers = _workers_when_ready(pool)
    tell(*pool.take_messages())
    threads: Counter[WorkerKind] = Counter()
    for worker in workers:
        threads[worker.kind] += worker.threads
    timers = {worker.kind: _Timer(worker) for worker in workers}
    seconds = {}
    for pending in sorted(unfinished, key=lambda pending: _modelled_seconds(pending.point)):
        kinds = [kind for kind in timers if kind.accepts(pending.point)]
        rate = sum(threads[kind] / timers[kind].seconds_per_trial(pending.point) for kind in kinds)
        seconds[pending] = pending.remaining / rate if rate else None
    cpu = open_backends("cpu")[0][0]
    rows = [_row(pending, memory_per_call(cpu, pending.point), seconds[pending]) for pending in unfinished]
    print_table(
        ("workload", "placement", "sampler", "costs", "K", "n", "trials", "memory", "time"), rows, left=4
    )
    total = sum(pending.remaining for pending in unfinished)
    known = [part for part in seconds.values() if part is not None]
    all_known = len(known) == len(unfinished)
    estimate = f"about {duration(sum(known))}" if all_known else "unknown, with no worker to time"
    say(f"{counted(len(unfinished), 'point')}, {counted(total, 'trial')}. Estimated time: {estimate}.")
    say("Memory is for one trial in flight on a CPU thread. Nothing was written.")
    if any(pending.request.precision for pending in unfinished):
        say("Points with a precision stop sooner where P(no shuffle) is far from a half.")


class _Timer:
    """Times points on one worker until its time is up, and then scales from the most similar point timed."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._seconds: dict[Point, float] = {}
        self._spent = 0.0

    def seconds_per_trial(self, point: Point) -> float:
        """On one thread. Infinite if the worker cannot run the point."""
        if point.rare is not None:
            return _modelled_seconds(point)
        alike = [timed for timed in self._seconds if _code_path(timed) == _code_path(point)]
        probe = _scaled_down(point)
        too_slow = _modelled_seconds(probe) > _SLOWEST_TIMED_SECONDS
        if too_slow and not alike:
            return _modelled_seconds(point)
        if alike and probe not in self._seconds and (too_slow or self._spent > _PROBING_SECONDS):
            probe = min(alike, key=lambda timed: _distance(timed, point))
        if probe not in self._seconds:
            try:
                self._seconds[probe] = self._time(probe, is_compiled=bool(alike))
            except (WorkerLost, MemoryError):
                return math.inf
        return self._seconds[probe] * _modelled_seconds(point) / _modelled_seconds(probe)

    def _time(self, point: Point, is_compiled: bool) -> float:
        size = 1
        while True:
            result = self._worker.submit(Batch(point, ((0, size),))).result()
            if is_compiled:
                self._spent += result.seconds
                if result.seconds >= _SHORTEST_PROBE_SECONDS and size >= result.smallest_batch:
                    return result.seconds / size
                size = max(result.smallest_batch, 4 * size)
            is_compiled = True


def _workers_when_ready(pool: WorkerPool) -> list[Worker]:
    deadline = time.monotonic() + _WAIT_FOR_WORKERS_SECONDS
    while not pool.workers() and time.monotonic() < deadline:
        time.sleep(0.5)
    return pool.workers()


def _modelled_seconds(point: Point) -> float:
    if point.rare is not None:
        return rare_model.trial_seconds(point)
    return 1e-9 * point.method.relative_cost(point)


def _code_path(point: Point) -> tuple[object, ...]:
    return point.row_source, point.critical, point.costs


def _row_length(point: Point) -> float:
    """The mean number of nodes that cover a function, in units of ln K: 1 at the paper's threshold."""
    return point.n * point.law.cover_probability(point) / math.log(point.K + 1)


def _distance(point: Point, other: Point) -> float:
    cost_ratio = _modelled_seconds(point) / _modelled_seconds(other)
    return abs(math.log(cost_ratio)) + abs(_row_length(point) - _row_length(other))


def _scaled_down(point: Point) -> Point:
    """The same workload, ratio of nodes and distance from the threshold, at a size that is quick to time."""
    workload = point.workload
    probe = point
    if not (isinstance(workload, BuiltInWorkload) and point.is_the_papers_model):
        return probe
    while _modelled_seconds(probe) > _SLOWEST_PROBE_SECONDS and probe.K > 1000:
        K = probe.K // 4
        if workload.largest_degree < workload.K:
            K -= K % workload.largest_degree  # as a regular graph needs
        n = math.ceil(point.n * K / point.K)
        p = point.p and min(1.0, (_row_length(point) * math.log(K + 1) / n) ** (1 / workload.inputs))
        try:
            smaller = Workload.built_in(workload.name, K, workload.inputs, workload.seed)
            probe = replace(point, workload=smaller, n=n, p=p)
        except GpupercError:
            break
    return probe


def _row(pending: PendingPoint, memory: int, seconds: float | None) -> tuple[str, ...]:
    point = pending.point
    return (
        point.workload.name,
        model_name(point),
        point.sampler,
        ",".join(point.costs) or "-",
        f"{point.K:,}",
        f"{point.n:,}",
        f"{pending.remaining:,}",
        memory_text(memory),
        "?" if seconds is None else duration(seconds),
    )
