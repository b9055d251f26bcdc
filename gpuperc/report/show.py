"""A result file as tables for the terminal."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from ..analysis.intervals import ALPHA, Estimate, Rate, mean_of
from ..counts.results import PointResult, Results
from ..model.names import caveat_lines
from ..running.messages import gap_lines
from ..store.file import PathLike
from ..terminal import counted, print_table, say
from .exports import bounds_of, same_trials_as

_PLACE = ("workload", "#", "K", "n")
_BOUND_WORDS = {"lower": "lower bound", "upper": "upper bound", None: "exact"}


def print_results(results: Results, path: PathLike) -> None:
    entries = list(enumerate(results.points))
    trials = counted(sum(entry.trials for entry in results.points), "trial")
    say(f"{path}: seed {results.seed}, {trials} at {counted(len(entries), 'point')}. Intervals are 95%.")
    for device in results.devices:
        say(f"Counted on {device}.")
    _table(
        "No shuffle",
        ("p", "trials", "P(no shuffle)", "mean uncovered"),
        [_rate_row(index, entry) for index, entry in entries if not entry.point.critical],
    )
    _table(
        "Critical p",
        ("trials", "median"),
        [
            (*_place(i, entry), f"{entry.trials:,}", _median(entry))
            for i, entry in entries
            if entry.point.critical
        ],
    )
    _table(
        "Costs. Broadcasts count only the trials without outage.",
        ("p", "cost", "trials counted", "mean", "each trial's is"),
        [row for index, entry in entries for row in _cost_rows(index, entry)],
    )
    twins = [
        f"Point {index} measures other costs on the placements of point {twin}, so do not add their counts."
        for index, twin in enumerate(same_trials_as(results))
        if twin is not None
    ]
    notes = [*twins, *caveat_lines(entry.point for entry in results.points), *gap_lines(results, path)]
    for line in ["", *notes] if notes else []:
        say(line)


def _table(title: str, headers: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
    if rows:
        say()
        print_table((*_PLACE, *headers), rows, title)


def _place(index: int, entry: PointResult) -> tuple[object, ...]:
    point = entry.point
    inputs = f" d={point.workload.inputs}" if point.workload.inputs != 2 else ""
    sampler = " (direct)" if point.sampler == "direct" else ""
    return point.workload.name + inputs + sampler, index, f"{point.K:,}", f"{point.n:,}"


def _rate_row(index: int, entry: PointResult) -> tuple[object, ...]:
    rate = Rate.of(entry.histograms["uncovered"].count(0), entry.trials) if entry.trials else "-"
    return *_place(index, entry), f"{entry.point.p:.6g}", f"{entry.trials:,}", rate, _mean(entry, "uncovered")


def _mean(entry: PointResult, name: str) -> Estimate | str:
    histogram, point = entry.histograms[name], entry.point
    largest = point.K if name.endswith("uncovered") else point.K * point.workload.inputs
    return mean_of(histogram, largest) if histogram.total else "-"


def _median(entry: PointResult) -> Estimate | str:
    """Between two order statistics, each rounded outward to the edge of its bin."""
    if not (trials := entry.trials):
        return "-"
    low, high = entry.critical_edges()
    below = np.cumsum(entry.histograms["critical"].counts)
    # Fewer than `rank` trials fall below the median with probability ALPHA / 2 at most.
    rank = int(special.bdtrik(ALPHA / 2, trials, 0.5)) + 1 if trials > 5 else 0
    first, middle, last = np.searchsorted(below, [rank, (trials + 1) // 2, min(trials + 1 - rank, trials)])
    value = float(low[middle] + high[middle]) / 2
    return Estimate(value, float(low[first]), float(high[last])) if rank else Estimate(value, 0.0, 1.0)


def _cost_rows(index: int, entry: PointResult) -> Iterator[tuple[object, ...]]:
    point, histograms, bounds = entry.point, entry.histograms, bounds_of(entry.point)
    names = [name for name in point.statistics if name.startswith(("fixed", "intermediate", "raw", "coded"))]
    # The trials that were settled are not a fair sample, so their mean stands only if they are all.
    unsettled = histograms["raw_upper"].total - histograms["raw"].total if "raw" in names else 0
    for name in names:
        if name in (("raw",) if unsettled else ("raw_lower", "raw_upper")):
            continue
        label = f"{name} (C = {point.fixed_nodes:,})" if name.startswith("fixed") else name
        kind = _BOUND_WORDS[bounds.get(name)] + (
            f", {unsettled:,} unsettled" if name.startswith("raw_") else ""
        )
        share = f"{histograms[name].total:,} of {entry.trials:,}"
        yield *_place(index, entry), f"{point.p:.6g}", label, share, _mean(entry, name), kind
