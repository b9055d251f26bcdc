"""From any number of result files to one set of counts for each point, with no trial counted twice."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..counts.histogram import Histogram
from ..counts.results import PointResult
from ..model.point import COST_STATISTICS
from ..model.workload import Workload
from .sizes import Size, family_of

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Counts:
    """The histograms of one p. Files may differ in what they measured, so each has its own total."""

    p: float
    histograms: dict[str, Histogram]
    fixed: dict[int, dict[str, Histogram]]
    """Those of fixed assignment, by the number of nodes that a function owns."""
    cost_trials: dict[str, int]
    """For each solver cost, the trials that it saw, outages included."""


@dataclass(frozen=True)
class CriticalBins:
    """`counts[i]` trials had low[i] < p* ≤ high[i]. Bins of different samplers overlap."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    counts: NDArray[np.int64]

    @property
    def trials(self) -> int:
        return int(self.counts.sum())


@dataclass(frozen=True)
class Pool:
    """Everything that is known at one size."""

    size: Size
    grid: list[Counts]
    critical: CriticalBins | None


def pool(entries: Sequence[PointResult]) -> list[Pool]:
    """Independent seeds and samplers add up where the workload is the very same."""
    counted = [entry for entry in entries if entry.trials]
    names = _names(entry.point.workload for entry in counted)
    families = list(dict.fromkeys(map(family_of, names)))
    pools = []
    for (workload, n), at_size in grouped(counted, lambda e: (e.point.workload, e.point.n)).items():
        by_p = grouped(at_size, lambda entry: entry.point.p)
        grid = [_counts(p, by_p[p]) for p in sorted(p for p in by_p if p is not None)]
        critical = _critical_bins(by_p[None]) if None in by_p else None
        workload = next(known for known in names if known == workload)
        pools.append(Pool(Size(workload, n, names[workload]), grid, critical))
    return sorted(pools, key=lambda pool: (families.index(pool.size.family), pool.size.K, pool.size.n))


def distinct(entries: Iterable[PointResult]) -> list[PointResult]:
    """Entries that share no trial. Counts cannot be split, so of two that overlap the larger stays."""
    kept: dict[str, list[PointResult]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: -entry.trials):
        same_stream = kept[entry.point.identity]
        if not any(_overlap(entry, other) for other in same_stream):
            same_stream.append(entry)
    return list(itertools.chain.from_iterable(kept.values()))


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups: dict[Key, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _overlap(first: PointResult, second: PointResult) -> bool:
    spans = sorted(first.ranges + second.ranges)
    return any(start < stop for (_, stop), (start, _) in itertools.pairwise(spans))


def _names(workloads: Iterable[Workload]) -> dict[Workload, str]:
    names = {}
    for (family, _), alike in grouped(dict.fromkeys(workloads), lambda w: (family_of(w), w.K)).items():
        for number, workload in enumerate(alike, 1):
            names[workload] = f"{family} #{number}" if len(alike) > 1 else family
    return names


def _sums(entries: Iterable[PointResult], statistics: Iterable[str]) -> dict[str, Histogram]:
    kept = distinct(entries)
    sums = {
        name: sum((e.histograms.get(name, Histogram()) for e in kept), Histogram()) for name in statistics
    }
    return {name: histogram for name, histogram in sums.items() if histogram.total}


def _counts(p: float, entries: list[PointResult]) -> Counts:
    histograms = _sums(entries, ("isolated", "greedy", "uncovered", "missing"))
    cost_trials = {}
    for cost in {cost for entry in entries for cost in entry.point.solver_costs}:
        solved = distinct(entry for entry in entries if cost in entry.point.costs)
        histograms |= _sums(solved, COST_STATISTICS[cost])
        cost_trials[cost] = sum(entry.trials for entry in solved)
    by_nodes = grouped((e for e in entries if "fixed" in e.point.costs), lambda e: e.point.fixed_nodes)
    fixed = {nodes: _sums(by_nodes[nodes], COST_STATISTICS["fixed"]) for nodes in sorted(by_nodes)}
    return Counts(p, histograms, fixed, cost_trials)


def _critical_bins(entries: list[PointResult]) -> CriticalBins:
    parts = [(*entry.critical_edges(), entry.histograms["critical"].counts) for entry in distinct(entries)]
    return CriticalBins(*map(np.concatenate, zip(*parts, strict=True)))
