"""Carries out a run: opens its file and devices, drives the scheduler, and commits as it goes."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from enum import Enum

from ..counts.entries import without_redundant
from ..counts.results import Results
from ..errors import GpupercError
from ..machine import available_cores
from ..store.file import load, writing
from ..store.provenance import commands_for, recorded_file_flags, recorded_shards
from ..sweeps.request import Request
from ..sweeps.spec import RunSpec
from ..terminal import counted, duration, note, say
from .messages import cap_lines, idle_line, opening_lines
from .pending import enter_requests
from .pilots import needs_pilot, with_schedules
from .progress import Progress, rate_text
from .scheduler import Scheduler
from .workers import WorkerPool
from .workers.local import LocalPool

COMMIT_SECONDS = 2.0
# Commits and progress reports are spaced out, so that they take a small share of one thread.
_WORK_PER_COMMIT_TIME = 10
_WORK_PER_REPORT_TIME = 50
_PROGRESS_SECONDS = 0.25
_PATIENCE_SECONDS = 0.05


class Stop(Enum):
    """What stopped a run before it finished. Its value is its wording."""

    TIME_LIMIT = "the time limit"
    SIGINT = "Ctrl-C"
    SIGTERM = "SIGTERM"


SIGNALS = {Stop.SIGINT: signal.SIGINT, Stop.SIGTERM: signal.SIGTERM}


@dataclass
class RunOutcome:
    results: Results
    stop: Stop | None = None


def execute(spec: RunSpec) -> RunOutcome:
    deadline = time.monotonic() + (spec.max_time or float("inf"))
    if spec.dry_run:
        earlier = load(spec.output) if spec.output and spec.output.exists() else None
        return _Run(spec, earlier, write=None).estimate()
    with writing(spec.output) if spec.output else nullcontext((None, None)) as (earlier, write):
        return _Run(spec, earlier, write).until(deadline)


class _Run:
    def __init__(
        self, spec: RunSpec, earlier: Results | None, write: Callable[[Results], None] | None
    ) -> None:
        self._spec = spec
        self._write = write
        self._had_a_file = earlier is not None
        self._results = earlier or Results(spec.seed)
        if self._results.seed != spec.seed:
            raise GpupercError(
                f"{spec.output} has seed {self._results.seed}, not {spec.seed}: "
                f"give --seed {self._results.seed}, or choose another file"
            )
        self._file_flags = recorded_file_flags(self._results) | spec.file_flags
        self._shards = recorded_shards(self._results) | ({spec.shard} - {(1, 1)})
        self._threads = spec.threads or available_cores()
        self._unfinished, self._changed = enter_requests(
            self._scheduled_requests(), self._results, spec.shard
        )
        self._committed_trials = -1
        self._next_commit = 0.0

    def estimate(self) -> RunOutcome:
        from .dry_run import print_plan

        if self._unfinished:
            with closing(self._open_pool()) as pool:
                self._tell(*opening_lines(self._spec, self._unfinished))
                print_plan(self._unfinished, pool, self._tell)
        elif not self._pilots_needed():
            self._tell(idle_line(self._spec, self._had_a_file))
        if pilots := self._pilots_needed():
            say(
                f"Not estimated: {counted(pilots, 'rare point')}, whose cost is known only after a pilot run."
            )
        return RunOutcome(self._snapshot())

    def until(self, deadline: float) -> RunOutcome:
        stop = None
        if self._unfinished:
            with closing(self._open_pool()) as pool:
                stop = self._count(pool, deadline)
        else:
            if self._changed and self._write:
                self._write(self._snapshot())
            self._tell(*self._spec.summaries, idle_line(self._spec, self._had_a_file))
        self._tell(*cap_lines(self._spec, self._results))
        return RunOutcome(self._snapshot(), stop)

    def _pilots_needed(self) -> int:
        return sum(needs_pilot(request.point) for request in self._spec.requests)

    def _scheduled_requests(self) -> list[Request]:
        requests = self._spec.requests
        if self._spec.dry_run:
            requests = [request for request in requests if not needs_pilot(request.point)]
        elif pilots := self._pilots_needed():
            self._tell(f"Running {counted(pilots, 'pilot')} for the rare points, on this machine's CPU.")
        return with_schedules(requests, self._spec.scale, self._threads)

    def _open_pool(self) -> WorkerPool:
        spec = self._spec
        points = [pending.point for pending in self._unfinished]
        if spec.scheduler is None:
            return LocalPool(points, spec.backend, spec.devices, self._threads)
        from .workers.dask import ClusterPool

        return ClusterPool(spec.scheduler, points, spec.backend)

    def _count(self, pool: WorkerPool, deadline: float) -> Stop | None:
        scheduler = Scheduler(self._unfinished, pool)
        with _caught_signals() as signals:
            self._commit(scheduler)
            self._tell(*opening_lines(self._spec, self._unfinished), *pool.take_messages())
            with closing(Progress(self._spec.quiet)) as progress:
                try:
                    self._work(
                        scheduler, pool, progress, lambda: bool(signals) or time.monotonic() >= deadline
                    )
                finally:
                    self._commit(scheduler)
        stop = None
        if not scheduler.finished:
            stop = signals[0] if signals else Stop.TIME_LIMIT
        self._tell(*pool.take_messages(), self._closing_line(stop, scheduler.trials_run, progress.elapsed))
        return stop

    def _work(
        self, scheduler: Scheduler, pool: WorkerPool, progress: Progress, must_stop: Callable[[], bool]
    ) -> None:
        next_report = 0.0
        while not (scheduler.finished or must_stop()):
            scheduler.step(_PATIENCE_SECONDS)
            now = time.monotonic()
            if now >= next_report and not scheduler.finished:
                self._tell(*pool.take_messages())
                progress.update(scheduler.status())
                next_report = now + max(_PROGRESS_SECONDS, _WORK_PER_REPORT_TIME * (time.monotonic() - now))
            if now >= self._next_commit and not scheduler.finished:
                scheduler.step(0)  # the workers need batches to last through the commit
                self._commit(scheduler)
        scheduler.collect()

    def _commit(self, scheduler: Scheduler) -> None:
        if scheduler.trials_run == self._committed_trials:
            return
        began = time.monotonic()
        self._committed_trials = scheduler.trials_run
        self._results.devices = list(dict.fromkeys([*self._results.devices, *scheduler.devices]))
        if self._write:
            self._write(self._snapshot())
        now = time.monotonic()
        self._next_commit = now + max(COMMIT_SECONDS, _WORK_PER_COMMIT_TIME * (now - began))

    def _snapshot(self) -> Results:
        """What the file is to hold."""
        results = replace(self._results, points=without_redundant(self._results.points))
        if self._changed:
            name = self._spec.output.name if self._spec.output else "results.h5"
            results.commands = commands_for(results, name, self._file_flags, self._shards)
        return results

    def _closing_line(self, stop: Stop | None, trials: int, seconds: float) -> str:
        output = self._spec.output
        work = f"{counted(trials, 'trial')} in {duration(seconds)}, {rate_text(trials, seconds)}"
        if stop is None:
            return f"Finished: {work}." + (f" The counts are in {output}." if output else "")
        resume = f" The same command resumes {output}." if output else ""
        return f"Unfinished, stopped by {stop.value}: {work}.{resume}"

    def _tell(self, *lines: str) -> None:
        for line in () if self._spec.quiet else lines:
            note(line)


@contextmanager
def _caught_signals() -> Iterator[list[Stop]]:
    """Turns Ctrl-C and SIGTERM into entries of a list, so that neither lands in the middle of an update."""
    caught: list[Stop] = []
    is_main_thread = threading.current_thread() is threading.main_thread()
    stop_of: dict[int, Stop] = {number: stop for stop, number in SIGNALS.items() if is_main_thread}
    before = {number: signal.signal(number, lambda got, _: caught.append(stop_of[got])) for number in stop_of}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
