"""Compares what a launch gave with what it should have given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...model.point import Point
from ...model.statistics import STATISTICS, Counted
from .launch import LaunchResult, binned, histograms_of_rows


@dataclass(frozen=True)
class Mismatch:
    trial: int
    """A trial that shows it, or else the launch's first."""
    text: str


def in_rows(
    point: Point, trials: range, found: NDArray[np.int64], expected: NDArray[np.int64]
) -> Mismatch | None:
    """The first value in which the card's rows differ from the CPU's."""
    differences = np.argwhere(found != expected)
    if not len(differences):
        return None
    row, column = differences[0].tolist()
    return Mismatch(
        trials[row],
        f"{point.kernel_statistics[column]} is {found[row, column]:,} in trial {trials[row]:,}, "
        f"where the CPU finds {expected[row, column]:,}",
    )


def in_histograms(point: Point, result: LaunchResult) -> Mismatch | None:
    """The histograms must count each trial once, and equal those of the rows if every trial has one."""
    if result.histograms is None:
        return None
    trials = result.trials
    for name, histogram in result.histograms.items():
        fewest = len(trials) if STATISTICS[name].counted is Counted.EVERY_TRIAL else 0
        if not fewest <= histogram.total <= len(trials):
            text = f"the histogram of {name} counts {histogram.total:,} trials of {len(trials):,}"
            return Mismatch(trials.start, text)
    if len(result.rows) < len(trials):
        return None
    for column, (name, expected) in enumerate(histograms_of_rows(point, result.rows).items()):
        found = result.histograms[name]
        if found != expected:
            different = found.as_dict().items() ^ expected.as_dict().items()
            is_in_wrong_bin = np.isin(binned(point, result.rows)[:, column], [bin for bin, _ in different])
            text = f"the histogram of {name} is not that of the same trials' rows"
            return Mismatch(trials[int(np.argmax(is_in_wrong_bin))], text)
    return None
