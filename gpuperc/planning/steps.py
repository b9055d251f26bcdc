"""The trials behind a plan: how many to run, and running them, none of them twice."""

import math
from collections import Counter

from ..analysis.intervals import Rate
from ..analysis.pooling import CriticalBins
from ..counts.results import PointResult
from ..model.limits import MAX_TRIALS
from ..model.point import Point, paper_threshold
from ..model.workload import Workload
from ..running.single import count_point
from ..terminal import note

# One point may serve several steps.
MOST_TRIALS = MAX_TRIALS // 16
_USUAL_TRIALS = 500_000
_FEWEST_TRIALS = 20
_USUAL_SECONDS = 20
_LONGEST_SECONDS = 600


def enough_trials(target: float) -> int:
    """With fewer, a 95% interval cannot be closed on both sides: the rarer outcome must be due four times."""
    return math.ceil(round(4 / min(target, 1 - target), 3))


def default_trials(workload: Workload, n: int, target: float) -> int:
    """Trials for each step. They follow from the sizes alone, so that every machine gives one answer."""
    seconds = _seconds_a_trial(workload, n)
    usual = min(_USUAL_TRIALS, _USUAL_SECONDS / seconds)
    wanted = min(max(usual, enough_trials(target)), _LONGEST_SECONDS / seconds)
    unit = 10 ** max(0, int(math.log10(max(wanted, 1))) - 1)
    return max(_FEWEST_TRIALS, math.ceil(wanted / unit) * unit)


def _seconds_a_trial(workload: Workload, n: int) -> float:
    """Roughly what a critical trial takes on one core."""
    K = workload.K
    if _sampler(workload) == "direct":
        seconds = 2e-6 + 5e-8 * K
    else:
        seconds = 5e-6 + 3e-7 * K + 1e-10 * n * min(K + 100, 4 * workload.m + 100)
    # The search for a matching is long where nodes are scarce, or the nodes that hold a hub are.
    tight = 4 * n < 5 * K or workload.largest_degree / n > paper_threshold(K + 1, n, workload.inputs)
    return seconds * (5 if tight else 1)


def _sampler(workload: Workload) -> str:
    """Both samplers have the same law, so the faster is used wherever it applies."""
    disjoint = workload.largest_degree == 1 and workload.fewest_inputs == workload.inputs
    return "direct" if disjoint else "placement"


class Trials:
    """Each call runs trials that no earlier call has seen, so the steps of a plan are independent."""

    def __init__(self, workload: Workload, seed: int, backend: str, threads: int, quiet: bool) -> None:
        self.workload = workload
        self._seed, self._backend, self._threads, self._quiet = seed, backend, threads, quiet
        self._used: Counter[Point] = Counter()
        self._told: set[str] = set()

    def critical(self, step: str, n: int, count: int) -> CriticalBins:
        result = self._count(step, n, None, count)
        return CriticalBins(*result.critical_edges(), result.histograms["critical"].counts)

    def success(self, step: str, n: int, p: float, count: int) -> Rate:
        return Rate.of(self._count(step, n, p, count).histograms["uncovered"].count(0), count)

    def _count(self, step: str, n: int, p: float | None, count: int) -> PointResult:
        point = Point(self.workload, n, p, seed=self._seed, sampler=_sampler(self.workload))
        start = self._used[point]
        self._used[point] += count
        self._tell(f"{step}, with {count:,} trials.")
        return count_point(
            point,
            range(start, start + count),
            backend=self._backend,
            threads=self._threads,
            quiet=self._quiet,
            on_fallback=self._tell,
        )

    def _tell(self, line: str) -> None:
        if not self._quiet and line not in self._told:
            self._told.add(line)
            note(line)
