"""Runs a rare point's trials: it lays out arrays and calls the compiled chains, in the caller's thread."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..counts.histogram import Histogram
from ..errors import GpupercError
from ..model.philox import philox
from ..model.point import Point
from ..model.rare import Climb, Walk, chain_messages, code_estimates, plan_of
from ..model.stream import stream_key
from . import failure, matching, tail
from .coverage import needs_of
from .draws import Key, dart_table, rate_of, sweep_thresholds

Estimates = NDArray[np.float64]
# No chain is long enough to reach this step, whose words round the estimates.
ROUNDING_STEP = 2**32 - 1
ESTIMATES_AT_ONCE = 2**18


def estimates(point: Point, start: int, stop: int) -> Estimates:
    """A row for each trial, with its unbiased estimate for each level of the point's schedule."""
    return _trials(point, range(start, stop))[1]


def count(point: Point, start: int, stop: int) -> Histogram:
    """The point's one statistic, "rare", over the trials from `start` to `stop`."""
    levels = len(_plan(point).levels)
    at_once = max(1, ESTIMATES_AT_ONCE // levels)
    histogram = Histogram()
    for first in range(start, stop, at_once):
        trials = range(first, min(first + at_once, stop))
        uncovered, found = _trials(point, trials)
        numbers = np.array(trials)[:, None]
        words = philox(
            stream_key(point), numbers & 0xFFFFFFFF, np.arange(levels), numbers >> 32, ROUNDING_STEP
        )[0]
        histogram += Histogram.of(np.concatenate([uncovered, code_estimates(found, words).ravel()]))
    return histogram


def memory(point: Point) -> int:
    """About the most bytes that one call of `count` holds."""
    placement = point.n * chain_messages(point.workload) if point.rare == "failure" else 0
    return (
        matching.size_in_bytes(point.K, point.n, _room_bits(point) + 1) + placement + 128 * ESTIMATES_AT_ONCE
    )


def walk_trials(point: Point, key: Key, walk: Walk, trials: range) -> tuple[NDArray[np.int64], Estimates]:
    """Each trial's first Y, which is that of a plain trial, and its estimate for each level."""
    needs = needs_of(point.workload)
    messages = chain_messages(point.workload)
    table = dart_table(rate_of(point), messages)
    darts = tail.Darts(
        key=key,
        table=table,
        reject_below=2**32 % messages,
        words=np.zeros(len(table) + 8, np.uint32),
        holds=np.zeros(messages, np.uint8),
        held=np.zeros(messages, np.uint32),
        covered=np.zeros(point.K + 1, np.uint32),
    )
    # The wall starts a level early. Where Y is mostly at the end of its range, it then appears gradually.
    wall = tail.Wall(walk.levels.step, walk.levels.start - walk.levels.step, walk.steps_per_level)
    uncovered = np.zeros(len(trials), np.int64)
    found = np.zeros((len(trials), 1 + len(walk.levels)))

    def run(room: matching.Matching, row: int) -> bool:
        uncovered[row] = tail.tail_trial(room, needs, darts, wall, trials[row], found[row])
        return uncovered[row] >= 0

    _run_each(point, len(trials), run)
    return uncovered, found[:, 1:].copy()


def climb_trials(point: Point, key: Key, climb: Climb, trials: range) -> Estimates:
    """Each trial's estimate of P(Y > 0) at the top of the climb, as a row of one."""
    needs = needs_of(point.workload)
    messages = chain_messages(point.workload)
    cells = failure.Cells(
        key=key,
        thresholds=sweep_thresholds(rate_of(point), climb.sweeps, climb.share),
        placement=np.zeros((point.n, messages), np.uint8),
        words=np.zeros(messages + 3, np.uint32),
        offered=np.zeros(messages, np.uint8),
        needed_by_spare=np.zeros(messages, np.uint8),
        covered=np.zeros(point.K + 1, np.uint32),
    )
    found = np.zeros((len(trials), 1))

    def run(room: matching.Matching, row: int) -> bool:
        found[row] = failure.failure_trial(room, needs, cells, trials[row])
        return found[row, 0] >= 0

    _run_each(point, len(trials), run)
    return found


def _trials(point: Point, trials: range) -> tuple[NDArray[np.int64], Estimates]:
    plan = _plan(point)
    if isinstance(plan, Walk):
        return walk_trials(point, stream_key(point), plan, trials)
    return np.zeros(0, np.int64), climb_trials(point, stream_key(point), plan, trials)


def _plan(point: Point) -> Walk | Climb:
    if not point.schedule:
        raise GpupercError("this rare point has no schedule yet: gpuperc.rare.scheduled(point) chooses it")
    return plan_of(point)


def _run_each(point: Point, rows: int, run: Callable[[matching.Matching, int], bool]) -> None:
    """One call to a trial keeps Ctrl-C prompt. A trial that outgrows its room starts again with more."""
    room = matching.allocate(point.K, point.n, _room_bits(point))
    for row in range(rows):
        while not run(room, row):
            room = matching.allocate(point.K, point.n, room.room_bits + 1)


def _room_bits(point: Point) -> int:
    """Enough for nearly every node's functions. It decides how long a trial takes, never its result."""
    assert point.p is not None
    covered = float(np.sum(point.p**point.workload.arities))
    hub = point.workload.largest_degree * point.p ** (point.workload.fewest_inputs - 1)
    typical = covered + (hub if point.workload.largest_degree > 1 else 0)
    return (min(point.K, math.ceil(typical + 8 * math.sqrt(typical) + 6)) - 1).bit_length()
