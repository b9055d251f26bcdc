"""A result file as tables for the terminal."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..analysis.intervals import Estimate, Rate, mean_of
from ..analysis.order_statistics import CriticalSample
from ..analysis.pooling import CriticalBins
from ..counts.overlap import distinct, distinct_trials
from ..counts.results import PointResult, Results
from ..model.names import caveat_lines, model_name
from ..model.statistics import STATISTICS, Exactness
from ..store.file import PathLike
from ..terminal import counted, print_table, say
from .exports import same_trials_as
from .gaps import gap_lines
from .rare import result_line

SCREEN_LINES = 40
_FEWEST_ROWS = 3
_MOST_NOTES_OF_A_KIND = 2
# A blank line, the title, the header and the rule.
_LINES_ABOVE_ROWS = 4


@dataclass
class _Table:
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[object, ...]]


def print_results(results: Results, path: PathLike, everything: bool = False) -> None:
    """Unless `everything` is asked for, long tables and lists are thinned to fit a screen."""
    opening = _opening_lines(results, path, everything)
    tables = [table for table in _tables(results.points) if table.rows]
    notes = _notes(results, path, everything)
    rows = sum(len(table.rows) for table in tables)
    room = SCREEN_LINES - len(opening) - _LINES_ABOVE_ROWS * len(tables) - len(notes) - 2
    if not everything and rows > room:
        _thin(tables, room)
        shown = sum(len(table.rows) for table in tables)
        if shown < rows:
            notes.append(f"These are {shown:,} of {rows:,} rows. --all prints them all.")
    for line in opening:
        say(line)
    for table in tables:
        say()
        print_table(table.headers, table.rows, table.title)
    for line in ["", *notes] if notes else []:
        say(line)


def _opening_lines(results: Results, path: PathLike, everything: bool) -> list[str]:
    amount = f"{counted(distinct_trials(results.points), 'trial')} at {counted(len(results.points), 'point')}"
    lines = [f"{path}: seed {results.seed}, {amount}. Intervals are 95%."]
    lines += _first_few([f"Counted on {device}." for device in results.devices], "device", everything)
    if witnessed := sum(entry.witnessed for entry in distinct(results.points)):
        lines.append(f"The CPU witnessed {witnessed:,} of the GPU's trials: it ran them again, and agreed.")
    return lines


def _notes(results: Results, path: PathLike, everything: bool) -> list[str]:
    shared = [
        f"Point {index} measures other costs on the placements of point {other}, so do not add their counts."
        for index, other in enumerate(same_trials_as(results))
        if other is not None
    ]
    notes = [
        *_first_few(shared, "such point", everything),
        *_first_few(caveat_lines(entry.point for entry in results.points), "caveat", everything),
        *gap_lines(results, path, None if everything else _MOST_NOTES_OF_A_KIND),
    ]
    if everything and results.commands:
        notes += ["These commands give the same counts:", *(f"  {command}" for command in results.commands)]
    return notes


def _first_few(lines: list[str], noun: str, everything: bool) -> list[str]:
    if everything or len(lines) <= _MOST_NOTES_OF_A_KIND + 1:
        return lines
    others = counted(len(lines) - _MOST_NOTES_OF_A_KIND, f"more {noun}")
    return [*lines[:_MOST_NOTES_OF_A_KIND], f"--all lists {others}."]


def _thin(tables: list[_Table], room: int) -> None:
    """Keeps evenly spaced rows. A short table leaves the rest of its share to the longer ones."""
    for done, table in enumerate(sorted(tables, key=lambda table: len(table.rows))):
        count = min(len(table.rows), max(_FEWEST_ROWS, room // (len(tables) - done)))
        table.rows = [table.rows[round(at)] for at in np.linspace(0, len(table.rows) - 1, count)]
        room -= count


def _tables(entries: list[PointResult]) -> list[_Table]:
    place = ("workload", "#", "K", "n", "placement")
    rates = _Table("No shuffle", (*place, "trials", "P(no shuffle)", "mean uncovered"), [])
    # On a real cluster a shuffle is seldom avoided altogether, so the share of local functions leads.
    shares = _Table("Local functions", (*place, "trials", "local share", "P(no shuffle)"), [])
    critical = _Table("Least value for no shuffle", (*place, "trials", "median"), [])
    rare = _Table("Rare tails", (*place, "trials", "deepest estimate"), [])
    costs = _Table(
        "Costs. Broadcasts count only the trials without outage.",
        (*place, "cost", "trials", "mean", "kind"),
        [],
    )
    for entry, start in zip(entries, _places(entries), strict=True):
        point = entry.point
        trials = f"{entry.trials:,}"
        if point.rare is not None:
            rare.rows.append((*start, trials, result_line(entry)))
        elif point.critical:
            critical.rows.append((*start, trials, _median(entry)))
        elif point.is_the_papers_model:
            rates.rows.append((*start, trials, _no_shuffle(entry), _mean(entry, "uncovered")))
        else:
            shares.rows.append((*start, trials, _local_share(entry), _no_shuffle(entry)))
        costs.rows += [(*start, *row) for row in _cost_rows(entry)]
    return [rates, shares, critical, rare, costs]


def _places(entries: list[PointResult]) -> Iterator[tuple[object, ...]]:
    """The cells that name each point."""
    points = [entry.point for entry in entries]
    names = {(point.workload, point.n, model_name(point), point.p) for point in points}
    values_of_p = Counter(name[:3] for name in names)
    for index, point in enumerate(points):
        inputs = f" d={point.workload.inputs}" if point.workload.inputs != 2 else ""
        sampler = f" ({point.sampler})" if "sampler" in point.parameters else ""
        placement = model_name(point)
        if values_of_p[point.workload, point.n, placement] > 1:
            placement += f" ({point.p!r})"  # the rounded p would make two points look like one
        yield point.workload.name + inputs + sampler, index, f"{point.K:,}", f"{point.n:,}", placement


def _no_shuffle(entry: PointResult) -> Rate | str:
    return Rate.of(entry.histograms["uncovered"].count(0), entry.trials) if entry.trials else "-"


def _local_share(entry: PointResult) -> Estimate | str:
    K = entry.point.K
    return mean_of(entry.histograms["uncovered"], K).map(lambda y: 1 - y / K) if entry.trials else "-"


def _mean(entry: PointResult, name: str) -> Estimate | str:
    point = entry.point
    largest = point.K if name in ("uncovered", "fixed_uncovered") else point.K * point.workload.inputs
    return mean_of(entry.histograms[name], largest) if entry.histograms[name].total else "-"


def _median(entry: PointResult) -> Estimate | str:
    if not entry.trials:
        return "-"
    low, high = entry.critical_edges()
    is_whole = entry.point.law.has_whole_values
    bins = CriticalBins(high if is_whole else low, high, entry.histograms["critical"].counts)
    median = CriticalSample(bins).quantile(0.5)
    if median is None:
        return "too few trials"
    return f"{median.value:,.0f} [{median.low:,.0f}, {median.high:,.0f}]" if is_whole else median


def _cost_rows(entry: PointResult) -> Iterator[tuple[object, ...]]:
    point = entry.point
    histograms = entry.histograms
    # The trials whose bounds met are not a fair sample, so their mean stands only if they are all.
    unsettled = histograms["raw_upper"].total - histograms["raw"].total if "raw" in point.costs else 0
    left_out = ("raw",) if unsettled else ("raw_lower", "raw_upper")
    for name in point.statistics:
        cost = STATISTICS[name].cost
        if cost is None or name in left_out:
            continue
        label = f"{name} (C = {point.fixed_nodes:,})" if cost == "fixed" and point.fixed_nodes > 1 else name
        exactness = point.exactness(name)
        kind = exactness.value
        if cost == "raw" and exactness is not Exactness.EXACT:
            kind += f", {unsettled:,} unsettled"
        total = histograms[name].total
        trials = f"{total:,}" if total == entry.trials else f"{total:,} of {entry.trials:,}"
        yield label, trials, _mean(entry, name), kind
