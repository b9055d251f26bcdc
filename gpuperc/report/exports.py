"""A result file's counts as JSON and as a tidy CSV table."""

import csv
from typing import Any, TextIO

from ..counts import ranges
from ..counts.entries import kept_ranges
from ..counts.results import PointResult, Results
from ..counts.stopping import gaps
from ..model.point import Point
from ..terminal import csv_text

_CSV_COLUMNS = (
    *("point", "workload", "K", "n", "m", "p", "sampler", "costs", "fixed_nodes", "trials"),
    *("statistic", "bound", "counted", "value", "count", "p_low", "p_high"),
)


def bounds_of(point: Point) -> dict[str, str]:
    """The point's statistics that are a `lower` or an `upper` bound, and not an exact value."""
    bounds = {"raw_lower": "lower", "raw_upper": "upper", "coded": "upper"}
    if point.fixed_nodes > 1 and point.workload.largest_degree > 1:
        bounds["fixed_raw"] = "upper"
    return {name: side for name, side in bounds.items() if name in point.statistics}


def same_trials_as(results: Results) -> list[int | None]:
    """For each point, the first earlier one that draws the same placements."""
    first: dict[str, int] = {}
    owners = [first.setdefault(entry.point.identity, index) for index, entry in enumerate(results.points)]
    return [None if owner == index else owner for index, owner in enumerate(owners)]


def as_json(results: Results) -> dict[str, Any]:
    points = [_point_json(*pair) for pair in zip(results.points, same_trials_as(results), strict=True)]
    return {
        "seed": results.seed,
        "finished": all(point["finished"] for point in points),
        "devices": results.devices,
        "commands": results.commands,
        "points": points,
    }


def write_csv(results: Results, stream: TextIO) -> None:
    """One row for each value of each statistic at each point."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(_CSV_COLUMNS)
    for index, entry in enumerate(results.points):
        point, bounds = entry.point, bounds_of(entry.point)
        place = [index, csv_text(point.workload.name), point.K, point.n, point.m, point.p, point.sampler]
        place += [" ".join(point.costs), point.fixed_nodes if "fixed" in point.costs else None, entry.trials]
        for name, histogram in entry.histograms.items():
            start = [*place, name, bounds.get(name), histogram.total]
            blank = [None] * len(histogram.values)
            edges = [edge.tolist() for edge in entry.critical_edges()] if point.critical else [blank, blank]
            bins = zip(histogram.values.tolist(), histogram.counts.tolist(), *edges, strict=True)
            writer.writerows([*start, *row] for row in bins)


def _point_json(entry: PointResult, twin: int | None) -> dict[str, Any]:
    point, lacking = entry.point, gaps(entry)
    described = {
        "workload": point.workload.name,
        **{key: getattr(point, key) for key in ("K", "n", "m", "p", "sampler", "costs", "caveats")},
        "inputs": point.workload.inputs,
        "fixed_nodes": point.fixed_nodes if "fixed" in point.costs else None,
        "trials": entry.trials,
        "wanted_trials": entry.wanted_trials,
        "precision": entry.precision,
        "finished": not lacking,
        "ranges": entry.ranges,
        "gaps": lacking,
        "kept_trials": ranges.size(kept_ranges(entry)),
        "same_trials_as": twin,
        "histograms": {name: histogram.as_dict() for name, histogram in entry.histograms.items()},
        "counted": {name: histogram.total for name, histogram in entry.histograms.items()},
        "bounds": bounds_of(point),
    }
    if point.critical:
        low, high = entry.critical_edges()
        counts = entry.histograms["critical"].counts
        described["critical_bins"] = {"low": low.tolist(), "high": high.tolist(), "count": counts.tolist()}
    return described
