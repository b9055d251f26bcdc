"""Adding to a point's counts, and points that measure different costs on the same trials."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.parameters import PARAMETERS
from ..model.point import Point
from ..model.statistics import STATISTICS, Exactness
from . import ranges
from .histogram import Histogram
from .ranges import Ranges
from .results import PointResult


def empty_entry(point: Point) -> PointResult:
    return PointResult(point, {name: Histogram() for name in point.statistics})


def add_counts(entry: PointResult, trials: Ranges, histograms: dict[str, Histogram], witnessed: int) -> None:
    """`trials` must be new to the entry."""
    entry.histograms = {name: entry.histograms[name] + histograms[name] for name in entry.point.statistics}
    entry.ranges = ranges.union(entry.ranges, trials)
    entry.witnessed += witnessed


def add_rows(entry: PointResult, rows: dict[str, NDArray[Any]]) -> None:
    """Keeps per-trial values in order of trial, each trial once."""
    if rows:
        joined = {name: np.concatenate([entry.kept.get(name, rows[name][:0]), rows[name]]) for name in rows}
        order = np.unique(joined["trial"], return_index=True)[1]
        entry.kept = {name: column[order] for name, column in joined.items()}


def kept_ranges(entry: PointResult) -> Ranges:
    return ranges.of_trials(entry.kept["trial"]) if entry.kept else ()


def has_solver_bounds(point: Point) -> bool:
    """Whether another version of the solvers could give other numbers for the same trials."""
    return any(
        STATISTICS[name].cost in point.solver_costs and point.exactness(name) is not Exactness.EXACT
        for name in point.statistics
    )


def nominal(point: Point) -> Hashable:
    """A key that is equal for points that differ only in their costs, their schedule and p's last bits."""
    drawn_by = {key: value for key, value in point.parameters.items() if PARAMETERS[key].in_key}
    drawn_by.pop("schedule", None)
    p = None if point.p is None else f"{point.p:.13g}"
    return point.workload, point.n, p, point.sampler, *drawn_by.items()


def by_stream(entries: Iterable[PointResult]) -> dict[str, list[PointResult]]:
    """The entries by identity. Those in one list draw the same placements, and differ in costs."""
    by_identity = defaultdict(list)
    for entry in entries:
        by_identity[entry.point.identity].append(entry)
    return by_identity


def started_from(point: Point, precision: float | None, others: Iterable[PointResult]) -> PointResult:
    """A new entry, with all that an entry of its stream that measures more has counted already."""
    richer = [other for other in others if _measures(other.point, point) and other.precision == precision]
    if not richer:
        return empty_entry(point)
    source = max(richer, key=lambda other: other.trials)
    histograms = {name: source.histograms[name] for name in point.statistics}
    kept = {name: source.kept[name] for name in ("trial", *point.statistics) if source.kept}
    return replace(source, point=point, histograms=histograms, kept=kept)


def without_redundant(entries: list[PointResult]) -> list[PointResult]:
    """Leaves out each entry that another of its stream wholly contains."""
    groups = by_stream(entries)
    return [
        entry
        for entry in entries
        if not any(other is not entry and _contains(other, entry) for other in groups[entry.point.identity])
    ]


def _measures(point: Point, other: Point) -> bool:
    same_nodes = "fixed" not in other.costs or point.fixed_nodes == other.fixed_nodes
    return same_nodes and set(point.costs) >= set(other.costs)


def _contains(entry: PointResult, other: PointResult) -> bool:
    return (
        _measures(entry.point, other.point)
        and entry.precision == other.precision
        and entry.wanted_trials >= other.wanted_trials
        and entry.wanted_kept >= other.wanted_kept
        and not ranges.without(other.ranges, entry.ranges)
        and not ranges.without(kept_ranges(other), kept_ranges(entry))
    )
