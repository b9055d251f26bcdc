"""From any number of result files to one set of counts for each point, with no trial counted twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..counts.histogram import Histogram
from ..counts.overlap import distinct
from ..counts.results import PointResult
from ..model.point import Point
from ..model.statistics import COST_STATISTICS
from ..model.workload import Workload
from .sizes import Amount, Size, family_of, grouped


@dataclass(frozen=True)
class PointCounts:
    """The histograms of one point. Files may differ in what they measured, so each has its own total."""

    point: Point
    """One of the points that were pooled. They differ only in seed, sampler and costs."""
    histograms: dict[str, Histogram]
    fixed: dict[int, dict[str, Histogram]]
    """Those of fixed assignment, by the number of nodes that a function owns."""
    cost_trials: dict[str, int]
    """For each solver cost, the trials that it saw, outages included."""

    @property
    def p(self) -> Amount:
        return self.point.p

    @property
    def amounts(self) -> dict[str, Amount]:
        return {"p": self.point.p, "replicas": self.point.replicas, "memory": self.point.memory}


@dataclass(frozen=True)
class CriticalBins:
    """`counts[i]` trials had a critical value above low[i], and at most high[i]. Bins may overlap."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    counts: NDArray[np.int64]

    @property
    def trials(self) -> int:
        return int(self.counts.sum())


@dataclass(frozen=True)
class SizeCounts:
    """Everything that was counted at one size."""

    size: Size
    grid: list[PointCounts]
    """In order of the amount of replication."""
    critical: CriticalBins | None
    rare: list[PointResult]
    """These are weighted estimates, and are never added to plain counts."""


def pool(entries: Sequence[PointResult]) -> list[SizeCounts]:
    """Independent seeds and samplers add up where the workload, n and the setting are the very same."""
    counted = [entry for entry in entries if entry.trials]
    names = _names(entry.point.workload for entry in counted)
    by_size = grouped(counted, lambda entry: Size.of(entry.point, names[entry.point.workload]))
    families = list(dict.fromkeys(size.family for size in by_size))
    laws = list(dict.fromkeys(size.setting.law_name for size in by_size))

    def order(size: Size) -> tuple[int, ...]:
        law = laws.index(size.setting.law_name)
        return families.index(size.family), law, size.K, size.n, size.capacity, size.failures

    return [_size_counts(size, by_size[size]) for size in sorted(by_size, key=order)]


def _names(workloads: Iterable[Workload]) -> dict[Workload, str]:
    names = {}
    for (family, _), alike in grouped(dict.fromkeys(workloads), lambda w: (family_of(w), w.K)).items():
        for number, workload in enumerate(alike, 1):
            names[workload] = f"{family} #{number}" if len(alike) > 1 else family
    return names


def _size_counts(size: Size, entries: list[PointResult]) -> SizeCounts:
    plain = [entry for entry in entries if entry.point.rare is None]
    critical = [entry for entry in plain if entry.point.critical]
    parameter = size.setting.parameter
    by_amount = grouped(
        (entry for entry in plain if not entry.point.critical),
        lambda entry: getattr(entry.point, parameter) if parameter else 0,
    )
    grid = [_point_counts(by_amount[amount]) for amount in sorted(by_amount)]
    rare = [entry for entry in entries if entry.point.rare is not None]
    return SizeCounts(size, grid, _critical_bins(critical) if critical else None, rare)


def _sums(entries: Iterable[PointResult], statistics: Iterable[str]) -> dict[str, Histogram]:
    kept = distinct(entries)
    sums = {
        name: sum((entry.histograms.get(name, Histogram()) for entry in kept), Histogram())
        for name in statistics
    }
    return {name: histogram for name, histogram in sums.items() if histogram.total}


def _point_counts(entries: list[PointResult]) -> PointCounts:
    histograms = _sums(entries, ("isolated", "greedy", "uncovered", "missing"))
    cost_trials = {}
    for cost in {cost for entry in entries for cost in entry.point.solver_costs}:
        solved = [entry for entry in entries if cost in entry.point.costs]
        # Bounds from two versions of the solvers are not samples of one law.
        newest = max(entry.solver_version for entry in solved)
        solved = distinct(entry for entry in solved if entry.solver_version == newest)
        histograms |= _sums(solved, COST_STATISTICS[cost])
        cost_trials[cost] = sum(entry.trials for entry in solved)
    with_fixed = (entry for entry in entries if "fixed" in entry.point.costs)
    by_nodes = grouped(with_fixed, lambda entry: entry.point.fixed_nodes)
    fixed = {nodes: _sums(by_nodes[nodes], COST_STATISTICS["fixed"]) for nodes in sorted(by_nodes)}
    return PointCounts(entries[0].point, histograms, fixed, cost_trials)


def _critical_bins(entries: list[PointResult]) -> CriticalBins:
    parts = [(*entry.critical_edges(), entry.histograms["critical"].counts) for entry in distinct(entries)]
    return CriticalBins(*map(np.concatenate, zip(*parts, strict=True)))
