"""What a run has still to do for one point: it hands out batches, and takes in their counts."""

from ..counts import ranges
from ..counts.entries import add_counts, add_rows, by_stream, has_solver_bounds, kept_ranges, started_from
from ..counts.ranges import Ranges
from ..counts.results import PointResult, Results
from ..counts.shards import Shard, share
from ..counts.stopping import likely_trials, trials_needed
from ..engine.batch import Batch, BatchResult
from ..errors import GpupercError
from ..model.names import point_name
from ..model.statistics import SOLVER_VERSION
from ..sweeps.request import Request


class PendingPoint:
    def __init__(self, request: Request, entry: PointResult, owned: Ranges) -> None:
        """`owned` are the trials that fall to this run's shard."""
        self.request = request
        self.point = request.point
        self.entry = entry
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

    def requeue(self, batch: Batch) -> None:
        """The batch is no longer in flight. Unless its result is added, its trials are handed out again."""
        self._in_flight = ranges.without(self._in_flight, batch.ranges)

    def add_result(self, batch: Batch, result: BatchResult) -> None:
        if not ranges.common(batch.ranges, self.entry.ranges):
            add_counts(self.entry, batch.ranges, result.histograms, result.witnessed)
        if batch.keep:
            add_rows(self.entry, result.rows)
            self._kept = ranges.union(self._kept, batch.ranges)
        self._review()

    def _review(self) -> None:
        needed = trials_needed(self.entry, self.request.trials, self.request.precision)
        wanted = ranges.common(self._owned, ((0, needed),))
        self._uncounted = ranges.without(wanted, self.entry.ranges)
        self._unkept = ranges.without(ranges.common(wanted, ((0, self.request.keep_trials),)), self._kept)


def enter_requests(
    requests: list[Request], results: Results, shard: Shard
) -> tuple[list[PendingPoint], bool]:
    """Enters the requests in `results`. Returns the points with work to do, and whether anything changed."""
    index, count = shard
    known = {entry.point: entry for entry in results.points}
    same_stream = by_stream(results.points)
    unfinished = []
    changed = False
    for position, request in enumerate(requests):
        point = request.point
        entry = known.get(point) or started_from(point, request.precision, same_stream[point.identity])
        if point not in known:
            results.points.append(entry)
        changed |= _record_target(entry, request)
        if request.precision is None:
            owned = share(point, request.trials, shard)
        else:
            # Where a point stops depends on all of its trials, so one shard takes the whole point.
            owned = ((0, request.trials),) if position % count == index - 1 else ()
        pending = PendingPoint(request, entry, owned)
        if not pending.finished:
            _check_solver_version(entry)
            unfinished.append(pending)
    return unfinished, changed or bool(unfinished)


def _record_target(entry: PointResult, request: Request) -> bool:
    """Notes what the entry lacks of the request, for a later resume. Returns whether that is news."""
    before = entry.wanted_trials, entry.precision, entry.wanted_kept
    needed = trials_needed(entry, request.trials, request.precision)
    if ranges.without(((0, needed),), entry.ranges):
        entry.wanted_trials = max(request.trials, ranges.end(entry.ranges))
        entry.precision = request.precision
    wanted_kept = min(request.keep_trials, request.trials)
    if ranges.without(((0, min(wanted_kept, needed)),), kept_ranges(entry)):
        entry.wanted_kept = max(entry.wanted_kept, wanted_kept)
    return before != (entry.wanted_trials, entry.precision, entry.wanted_kept)


def _check_solver_version(entry: PointResult) -> None:
    if entry.solver_version != SOLVER_VERSION and entry.trials and has_solver_bounds(entry.point):
        raise GpupercError(
            f"the bounds at {point_name(entry.point)} came from version {entry.solver_version} of the "
            f"solvers, and those of version {SOLVER_VERSION} cannot be added to them: choose another file"
        )
    entry.solver_version = SOLVER_VERSION
