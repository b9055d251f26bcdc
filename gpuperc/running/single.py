"""Counts one range of trials of one point, on this machine and with no file."""

from collections.abc import Callable
from contextlib import closing

from ..counts.entries import empty_entry
from ..counts.results import PointResult
from ..model.point import Point
from ..sweeps.request import Request
from .pending import PendingPoint
from .progress import Progress
from .scheduler import Scheduler
from .workers.local import LocalPool

_PATIENCE_SECONDS = 0.1


def count_point(
    point: Point,
    trials: range,
    *,
    backend: str,
    threads: int,
    quiet: bool,
    on_fallback: Callable[[str], None],
) -> PointResult:
    """`on_fallback` is told why the backend `auto` uses the CPU, if it does."""
    entry = empty_entry(point)
    pending = PendingPoint(Request(point, trials.stop), entry, owned=((trials.start, trials.stop),))
    with closing(LocalPool([point], backend, None, threads)) as pool, closing(Progress(quiet)) as progress:
        if pool.fallback:
            on_fallback(pool.fallback)
        scheduler = Scheduler([pending], pool)
        while not pending.finished:
            scheduler.step(_PATIENCE_SECONDS)
            progress.update(scheduler.status())
    return entry
