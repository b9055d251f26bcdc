"""A result file's counts as JSON and as a tidy CSV table."""

import csv
from typing import Any, TextIO

from ..counts import ranges
from ..counts.entries import has_solver_bounds, kept_ranges
from ..counts.results import PointResult, Results
from ..counts.stopping import gaps
from ..model.parameters import PARAMETERS
from ..model.point import Point
from ..model.statistics import Exactness
from ..terminal import csv_text

_SIDES = {Exactness.LOWER_BOUND: "lower", Exactness.UPPER_BOUND: "upper"}
_LEADING_COLUMNS = (
    *("point", "workload", "K", "n", "m", "p", "sampler", "costs", "fixed_nodes", "trials"),
    *("statistic", "bound", "counted", "value", "count", "p_low", "p_high"),
)


def bounds_of(point: Point) -> dict[str, str]:
    """The point's statistics that are a `lower` or an `upper` bound, and not an exact value."""
    return {name: side for name in point.statistics if (side := _SIDES.get(point.exactness(name)))}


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
    """One row for each value of each statistic at each point. A parameter in use gets a column."""
    used = {name for entry in results.points for name in entry.point.parameters}
    columns = [*_LEADING_COLUMNS, *(name for name in PARAMETERS if name in used - set(_LEADING_COLUMNS))]
    writer = csv.DictWriter(stream, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for index, entry in enumerate(results.points):
        point = entry.point
        cells = {name: _csv_cell(value) for name, value in _described(point).items()}
        cells |= {"point": index, "trials": entry.trials}
        bounds = bounds_of(point)
        for name, histogram in entry.histograms.items():
            cells |= {"statistic": name, "bound": bounds.get(name), "counted": histogram.total}
            bins = {"value": histogram.values.tolist(), "count": histogram.counts.tolist()}
            if point.critical and not point.law.has_whole_values:
                low, high = entry.critical_edges()
                bins |= {"p_low": low.tolist(), "p_high": high.tolist()}
            writer.writerows(
                cells | dict(zip(bins, row, strict=True)) for row in zip(*bins.values(), strict=True)
            )


def _described(point: Point) -> dict[str, Any]:
    """The point's sizes and parameters. A workload, a table or a list of sets is given by its name."""
    values = {name: getattr(point, name) for name in ("workload", "K", "n", "m", *PARAMETERS)}
    if "fixed" not in point.costs:
        values["fixed_nodes"] = None
    return {name: getattr(value, "name", value) for name, value in values.items()}


def _csv_cell(value: Any) -> Any:
    if isinstance(value, tuple):
        value = " ".join(map(str, value))
    return csv_text(value) if isinstance(value, str) else value


def _point_json(entry: PointResult, same_trials: int | None) -> dict[str, Any]:
    point = entry.point
    lacking = gaps(entry)
    described = _described(point) | {
        "inputs": point.workload.inputs,
        "caveats": point.caveats,
        "trials": entry.trials,
        "wanted_trials": entry.wanted_trials,
        "precision": entry.precision,
        "finished": not lacking,
        "ranges": entry.ranges,
        "gaps": lacking,
        "kept_trials": ranges.size(kept_ranges(entry)),
        "witnessed": entry.witnessed,
        "solver_version": entry.solver_version if has_solver_bounds(point) else None,
        "same_trials_as": same_trials,
        "histograms": {name: histogram.as_dict() for name, histogram in entry.histograms.items()},
        "counted": {name: histogram.total for name, histogram in entry.histograms.items()},
        "bounds": bounds_of(point),
    }
    if point.critical:
        low, high = entry.critical_edges()
        counts = entry.histograms["critical"].counts
        described["critical_bins"] = {"low": low.tolist(), "high": high.tolist(), "count": counts.tolist()}
    return described
