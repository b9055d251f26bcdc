"""The trials behind a plan: how many to run, what they will cost, and running them, none of them twice."""

import math
import time
from collections import Counter

from ..analysis.intervals import Rate
from ..analysis.pooling import CriticalBins
from ..counts.results import PointResult
from ..engine.trials import trials as run_trials
from ..model.assumptions import paper_threshold
from ..model.limits import MAX_TRIALS
from ..model.point import Point
from ..model.workload import Workload
from ..running.single import count_point
from ..terminal import duration, note

# One point may serve several steps.
MOST_TRIALS = MAX_TRIALS // 16
LONGEST_SECONDS = 600
"""Of one core, for a step whose trials are not given."""
_USUAL_TRIALS = 500_000
_FEWEST_TRIALS = 20
_USUAL_SECONDS = 20
_TIMING_SECONDS = 0.1
_SECONDS_WORTH_A_WARNING = 10


def enough_trials(target: float) -> int:
    """With fewer, a 95% interval cannot be closed on both sides: the rarer outcome must be due four times."""
    return math.ceil(round(4 / min(target, 1 - target), 3))


def default_trials(workload: Workload, n: int, target: float) -> int:
    """Trials for each step. They follow from the sizes alone, so that every machine gives one answer."""
    seconds = _seconds_per_trial(workload, n)
    usual = min(_USUAL_TRIALS, _USUAL_SECONDS / seconds)
    wanted = min(max(usual, enough_trials(target)), LONGEST_SECONDS / seconds)
    return max(_FEWEST_TRIALS, two_digits(wanted))


def two_digits(count: float) -> int:
    """Rounded up to two significant digits."""
    unit = 10 ** max(0, int(math.log10(max(count, 1))) - 1)
    return math.ceil(count / unit) * unit


def _seconds_per_trial(workload: Workload, n: int) -> float:
    """Roughly what a critical trial takes on one core. A change here would change the answer of a seed."""
    K = workload.K
    if _is_disjoint(workload):
        seconds = 2e-6 + 5e-8 * K
    else:
        seconds = 5e-6 + 3e-7 * K + 1e-10 * n * min(K + 100, 4 * workload.m + 100)
    # The search for a matching is long where nodes are scarce, or the nodes that hold a hub are.
    tight = 4 * n < 5 * K or workload.largest_degree / n > paper_threshold(K + 1, n, workload.inputs)
    return seconds * (5 if tight else 1)


def _is_disjoint(workload: Workload) -> bool:
    return workload.largest_degree == 1 and workload.fewest_inputs == workload.inputs


class Trials:
    """Each call runs trials that no earlier call has seen, so the steps of a plan are independent."""

    def __init__(self, workload: Workload, *, seed: int, backend: str, threads: int, quiet: bool) -> None:
        self.workload = workload
        self.seed = seed
        self.threads = threads
        self._backend = backend
        self.quiet = quiet
        self._used: Counter[Point] = Counter()
        self._told: set[str] = set()

    def bernoulli(self, n: int, p: float | None) -> Point:
        """The paper's model. The direct sampler has the same law and is faster, where it applies."""
        sampler = "direct" if _is_disjoint(self.workload) else "placement"
        return Point(self.workload, n, p, seed=self.seed, sampler=sampler)

    def critical(self, step: str, n: int, count: int) -> CriticalBins:
        self.tell(f"{step}, with {count:,} trials.")
        result = self.count(self.bernoulli(n, None), count)
        return CriticalBins(*result.critical_edges(), result.histograms["critical"].counts)

    def success(self, step: str, n: int, p: float, count: int) -> Rate:
        self.tell(f"{step}, with {count:,} trials.")
        return Rate.of(self.count(self.bernoulli(n, p), count).histograms["uncovered"].count(0), count)

    def count(self, point: Point, count: int) -> PointResult:
        start = self._used[point]
        self._used[point] += count
        return count_point(
            point,
            range(start, start + count),
            backend=self._backend,
            threads=self.threads,
            quiet=self.quiet,
            on_fallback=self.tell,
        )

    def tell(self, line: str) -> None:
        """A line of progress, unless it has been said before."""
        if not self.quiet and line not in self._told:
            self._told.add(line)
            note(line)

    def warn_of_cost(self, point: Point, count: int, steps: float) -> None:
        """Say how long so many steps of `count` trials like `point`'s will take, if that is long.

        It times a few trials and discards them, so the clock has no part in any answer.
        """
        if self.quiet:
            return
        run_trials(point, 1, self._backend, self.threads)  # may compile
        size = min(self.threads, count)
        while True:
            began = time.perf_counter()
            run_trials(point, size, self._backend, self.threads)
            seconds = time.perf_counter() - began
            if seconds >= _TIMING_SECONDS or 16 * size > count:
                break
            size *= 4
        expected = seconds * steps * count / size
        if expected >= _SECONDS_WORTH_A_WARNING:
            self.tell(
                f"This plan will take about {duration(expected)} here, with {count:,} trials to a step. "
                "Fewer --trials are quicker, and give a wider interval."
            )
