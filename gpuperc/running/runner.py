"""Carries out a job: opens its file and devices, runs the scheduler, and commits as it goes."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Literal

from ..counts.entries import without_redundant
from ..counts.results import Results
from ..errors import GpupercError
from ..machine import available_cores
from ..model.names import caveat_lines
from ..store.file import load, writing
from ..store.provenance import recorded
from ..sweeps.spec import Job
from ..terminal import counted, duration, note
from .messages import direct_hint
from .pending import Task, tasks_for
from .progress import Progress, rate_text
from .scheduler import Scheduler
from .workers.local import LocalPool, Pool, open_stations

COMMIT_SECONDS = 2.0
# Commits of a large file are spaced out, so that they take a tenth of one thread at most.
_WORK_PER_COMMIT_TIME = 10
_PROGRESS_SECONDS = 0.25
_PATIENCE_SECONDS = 0.05

Ending = Literal["finished", "time limit", "SIGINT", "SIGTERM"]


@dataclass
class Outcome:
    results: Results
    ending: Ending


def carry_out(job: Job) -> Outcome:
    deadline = time.monotonic() + (job.max_time or float("inf"))
    if job.dry_run:
        return _dry_run(job)
    with writing(job.output) if job.output else nullcontext((None, lambda _: None)) as (earlier, commit):
        results, tasks, changed = _planned(job, earlier)
        ending: Ending = "finished"
        if tasks:
            with closing(_open_pool(job, tasks)) as pool:
                ending = _Run(job, results, tasks, pool, commit).until(deadline)
        else:
            if changed:
                commit(_to_write(results))
            _tell(job, *job.sweeps.summaries, _idle_line(job, earlier))
    return Outcome(_to_write(results), ending)


class _Run:
    def __init__(
        self, job: Job, results: Results, tasks: list[Task], pool: Pool, commit: Callable[[Results], None]
    ) -> None:
        self._job, self._results, self._tasks, self._pool, self._write = job, results, tasks, pool, commit
        self._scheduler = Scheduler(tasks, pool)
        self._committed_trials = -1
        self._next_commit = 0.0

    def until(self, deadline: float) -> Ending:
        scheduler = self._scheduler
        with _caught_signals() as signals:
            self._commit()
            _tell(self._job, *_opening_lines(self._job, self._tasks), *self._pool.news())
            with closing(Progress(self._job.quiet)) as progress:
                try:
                    self._work(progress, lambda: bool(signals) or time.monotonic() >= deadline)
                finally:
                    self._commit()
        ending: Ending = "finished" if scheduler.finished else signals[0] if signals else "time limit"
        _tell(self._job, self._closing_line(ending, progress.elapsed))
        return ending

    def _work(self, progress: Progress, must_stop: Callable[[], bool]) -> None:
        scheduler, next_report = self._scheduler, 0.0
        while not (scheduler.finished or must_stop()):
            scheduler.step(_PATIENCE_SECONDS)
            now = time.monotonic()
            if now >= next_report and not scheduler.finished:
                scheduler.estimate()
                progress.tell(*self._pool.news())
                progress.update(
                    scheduler.trials_run, scheduler.trials_left, scheduler.seconds_left, scheduler.all_timed
                )
                next_report = now + max(_PROGRESS_SECONDS, 50 * (time.monotonic() - now))
            if now >= self._next_commit and not scheduler.finished:
                scheduler.step(0)  # the lanes need work to last through the commit
                self._commit()
        scheduler.collect()

    def _commit(self) -> None:
        if self._scheduler.trials_run == self._committed_trials:
            return
        began = time.monotonic()
        self._committed_trials = self._scheduler.trials_run
        self._results.devices = list(dict.fromkeys([*self._results.devices, *self._scheduler.devices]))
        self._write(_to_write(self._results))
        now = time.monotonic()
        self._next_commit = now + max(COMMIT_SECONDS, _WORK_PER_COMMIT_TIME * (now - began))

    def _closing_line(self, ending: Ending, seconds: float) -> str:
        trials, output = self._scheduler.trials_run, self._job.output
        work = f"{counted(trials, 'trial')} in {duration(seconds)}, {rate_text(trials, seconds)}"
        if ending == "finished":
            return f"Finished: {work}." + (f" The counts are in {output}." if output else "")
        cause = {"time limit": "the time limit", "SIGINT": "Ctrl-C"}.get(ending, ending)
        return f"Unfinished, stopped by {cause}: {work}." + (
            f" The same command resumes {output}." if output else ""
        )


def _planned(job: Job, earlier: Results | None) -> tuple[Results, list[Task], bool]:
    results = earlier or Results(job.sweeps.seed)
    if results.seed != job.sweeps.seed:
        raise GpupercError(
            f"{job.output} has seed {results.seed}, not {job.sweeps.seed}: "
            f"give --seed {results.seed}, or choose another file"
        )
    tasks, changed = tasks_for(job.requests, results, job.shard)
    if changed:
        results.commands = recorded(
            [*results.commands, *job.commands], job.output.name if job.output else "results.h5"
        )
    return results, tasks, changed


def _dry_run(job: Job) -> Outcome:
    from .dry_run import print_plan

    earlier = load(job.output) if job.output and job.output.exists() else None
    results, tasks, _ = _planned(job, earlier)
    if tasks:
        with closing(_open_pool(job, tasks)) as pool:
            _tell(job, *_opening_lines(job, tasks))
            print_plan(tasks, pool, lambda lines: _tell(job, *lines))
    else:
        _tell(job, _idle_line(job, earlier))
    return Outcome(_to_write(results), "finished")


def _open_pool(job: Job, tasks: list[Task]) -> Pool:
    points = [task.point for task in tasks]
    if job.scheduler is None:
        return LocalPool(*open_stations(points, job.backend, job.devices, job.threads or available_cores()))
    from .workers.dask import ClusterPool

    return ClusterPool(job.scheduler, points, job.backend)


def _opening_lines(job: Job, tasks: list[Task]) -> list[str]:
    shard = ", shard {}/{}".format(*job.shard) if job.shard[1] > 1 else ""
    had = sum(task.entry.trials for task in tasks)
    resumed = f", adding to {counted(had, 'trial')}" if had else ""
    return [
        *job.sweeps.summaries,
        f"{counted(len(tasks), 'point')} to run with seed {job.sweeps.seed}{shard}{resumed}.",
        *caveat_lines(task.point for task in tasks),
        *direct_hint((task.point, task.remaining) for task in tasks),
    ]


def _idle_line(job: Job, earlier: Results | None) -> str:
    if earlier is None:
        return "Nothing to do: no trial falls to shard {}/{}.".format(*job.shard)
    return f"Nothing to do: {job.output} has all of this run's trials."


def _to_write(results: Results) -> Results:
    return replace(results, points=without_redundant(results.points))


def _tell(job: Job, *lines: str) -> None:
    for line in () if job.quiet else lines:
        note(line)


@contextmanager
def _caught_signals() -> Iterator[list[Ending]]:
    """Turns Ctrl-C and SIGTERM into entries of a list, so that neither lands in the middle of an update."""
    caught: list[Ending] = []
    names: dict[int, Ending] = {signal.SIGINT: "SIGINT", signal.SIGTERM: "SIGTERM"}
    numbers = names if threading.current_thread() is threading.main_thread() else {}
    before = {number: signal.signal(number, lambda got, _: caught.append(names[got])) for number in numbers}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
