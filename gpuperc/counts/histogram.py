"""Sparse histograms of integers, which add."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


def _empty() -> NDArray[np.int64]:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts[i]` trials gave `values[i]`. Values increase and counts are positive."""

    values: NDArray[np.int64] = field(default_factory=_empty)
    counts: NDArray[np.int64] = field(default_factory=_empty)

    @staticmethod
    def of(samples: NDArray[np.integer]) -> "Histogram":
        """Counts the samples, leaving out the negative ones, which mean "undefined in this trial"."""
        values, counts = np.unique(samples[samples >= 0], return_counts=True)
        return Histogram(values.astype(np.int64), counts.astype(np.int64))

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def count(self, value: int) -> int:
        return int(self.counts[self.values == value].sum())

    def as_dict(self) -> dict[int, int]:
        return dict(zip(self.values.tolist(), self.counts.tolist(), strict=True))

    def __add__(self, other: "Histogram") -> "Histogram":
        values = np.union1d(self.values, other.values)
        counts = np.zeros(len(values), np.int64)
        for part in (self, other):
            counts[np.searchsorted(values, part.values)] += part.counts
        return Histogram(values, counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Histogram) and self.as_dict() == other.as_dict()
