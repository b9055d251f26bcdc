"""What a run has still to do for one point: it hands out batches, and takes in their counts."""

from dataclasses import dataclass

from ..counts import ranges
from ..counts.entries import add_counts, add_rows, by_stream, kept_ranges, started_from
from ..counts.ranges import Ranges
from ..counts.results import PointResult, Results
from ..counts.stopping import likely_trials, trials_needed
from ..engine.batch import Batch, Counted
from ..model.point import Point
from .shards import share


@dataclass(frozen=True)
class Request:
    point: Point
    trials: int
    precision: float | None = None
    keep_trials: int = 0


class Task:
    def __init__(self, request: Request, entry: PointResult, owned: Ranges) -> None:
        self.request, self.entry, self.point = request, entry, request.point
        self._owned = owned
        self._in_flight: Ranges = ()
        self._kept = kept_ranges(entry)
        self._review()

    @property
    def finished(self) -> bool:
        return not (self._uncounted or self._unkept)

    @property
    def remaining(self) -> int:
        """The trials still to run. With a precision, an estimate."""
        certain = ranges.size(ranges.union(self._uncounted, self._unkept))
        if self.request.precision is None or not self._uncounted:
            return certain
        likely = likely_trials(self.entry, self.request.trials, self.request.precision)
        return max(certain, likely - self.entry.trials)

    def take(self, size: int) -> Batch | None:
        """Up to `size` trials that nobody is working on. They are all counted already, or none is."""
        if unkept := ranges.without(self._unkept, self._in_flight):
            free = ranges.common(unkept, self.entry.ranges) or unkept
        else:
            free = ranges.without(self._uncounted, self._in_flight)
        if not free:
            return None
        batch = Batch(self.point, ranges.first(free, size), keep=bool(unkept))
        self._in_flight = ranges.union(self._in_flight, batch.ranges)
        return batch

    def give_back(self, batch: Batch) -> None:
        self._in_flight = ranges.without(self._in_flight, batch.ranges)

    def absorb(self, batch: Batch, counted: Counted) -> None:
        if not ranges.common(batch.ranges, self.entry.ranges):
            add_counts(self.entry, batch.ranges, counted.histograms)
        if batch.keep:
            add_rows(self.entry, counted.rows)
            self._kept = ranges.union(self._kept, batch.ranges)
        self.give_back(batch)
        self._review()

    def _review(self) -> None:
        needed = trials_needed(self.entry, self.request.trials, self.request.precision)
        wanted = ranges.common(self._owned, ((0, needed),))
        self._uncounted = ranges.without(wanted, self.entry.ranges)
        self._unkept = ranges.without(ranges.common(wanted, ((0, self.request.keep_trials),)), self._kept)


def tasks_for(requests: list[Request], results: Results, shard: tuple[int, int]) -> tuple[list[Task], bool]:
    """Enters the requests in `results`. Returns the tasks with work to do, and whether anything changed."""
    index, count = shard
    known, groups = {entry.point: entry for entry in results.points}, by_stream(results.points)
    tasks, changed = [], False
    for place, request in enumerate(requests):
        point, trials, precision = request.point, request.trials, request.precision
        entry = known.get(point) or started_from(point, precision, groups[point.identity])
        if precision is None:
            owned = share(point, trials, index, count)
        else:
            # Where a point stops depends on all of its trials, so one shard takes the whole point.
            owned = ((0, trials),) if place % count == index - 1 else ()
        if ranges.without(((0, trials_needed(entry, trials, precision)),), entry.ranges):
            wish = max(trials, ranges.end(entry.ranges)), precision
            changed |= wish != (entry.wanted_trials, entry.precision)
            entry.wanted_trials, entry.precision = wish
        if point not in known:
            results.points.append(entry)
        if not (task := Task(request, entry, owned)).finished:
            tasks.append(task)
    return tasks, changed or bool(tasks)
