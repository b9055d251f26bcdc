"""What one launch brings back from a card."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...counts.histogram import Histogram
from ...model.point import Point
from ...model.stream import critical_values, stream_of


@dataclass(frozen=True)
class LaunchResult:
    trials: range
    rows: NDArray[np.int64]
    """A row for each of the last trials, with a column for each statistic."""
    histograms: dict[str, Histogram] | None
    """Of all the trials, if the card counted them."""

    @property
    def trials_with_rows(self) -> range:
        return self.trials[len(self.trials) - len(self.rows) :]


def bin_count(point: Point) -> int:
    """How many bins a dense histogram needs for any of the point's statistics."""
    if point.critical:
        return int(critical_values(point, np.array([stream_of(point).max_threshold]))[0]) + 1
    # Only counts of messages can exceed K.
    return point.K * (point.workload.inputs if point.method.gives_placement else 1) + 1


def binned(point: Point, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """The bin in which each value of the rows is counted."""
    return critical_values(point, rows) if point.critical else rows


def histograms_of_rows(point: Point, rows: NDArray[np.int64]) -> dict[str, Histogram]:
    return dict(zip(point.kernel_statistics, map(Histogram.of, binned(point, rows).T), strict=True))


def histograms_of_counts(point: Point, counts: NDArray[np.int64]) -> dict[str, Histogram]:
    """`counts` has a dense histogram for each statistic."""
    histograms = {}
    for name, dense in zip(point.kernel_statistics, counts, strict=True):
        values = np.flatnonzero(dense)
        histograms[name] = Histogram(values, dense[values])
    return histograms
