"""Quantiles and the whole curve from critical values, with no assumption about their law."""

import bisect
import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .intervals import ALPHA, Estimate, WholeEstimate
from .pooling import CriticalBins


class CriticalSample:
    """Each p* is known only to its bin, so every lower end uses low edges and every upper end high ones."""

    def __init__(self, bins: CriticalBins) -> None:
        self.trials = bins.trials
        self._low, self._started = _cumulative(bins.low, bins.counts)
        self._high, self._ended = _cumulative(bins.high, bins.counts)

    def quantile(self, level: float, alpha: float = ALPHA) -> Estimate | None:
        """None where the trials are too few to bound it on both sides."""
        first = self._rank(level, alpha)
        last = self.trials + 1 - self._rank(1 - level, alpha)
        if first < 1 or last > self.trials:
            return None
        middle = math.ceil(level * self.trials)
        lows = self._low[np.searchsorted(self._started, [first, middle])]
        highs = self._high[np.searchsorted(self._ended, [middle, last])]
        return Estimate(float(lows[1] + highs[0]) / 2, float(lows[0]), float(highs[1]))

    @property
    def band(self) -> float:
        """The half-width that holds the whole curve at once (Dvoretzky, Kiefer, Wolfowitz and Massart)."""
        return math.sqrt(math.log(2 / ALPHA) / (2 * self.trials))

    @property
    def edges(self) -> NDArray[np.float64]:
        return np.union1d(self._low, self._high)

    def shares(self, p: NDArray[np.number]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The least and the greatest share of trials that can have p* ≤ p."""
        surely = np.append(0, self._ended)[np.searchsorted(self._high, p, "right")]
        possibly = np.append(0, self._started)[np.searchsorted(self._low, p, "left")]
        return surely / self.trials, possibly / self.trials

    def curve(self, count: int = 121) -> list[tuple[float, Estimate]]:
        """P(no shuffle) with the band, evenly from the least critical value to the greatest."""
        p = self._evenly(count)
        return [
            (at, Estimate((least + most) / 2, max(least - self.band, 0.0), min(most + self.band, 1.0)))
            for at, least, most in zip(p.tolist(), *(share.tolist() for share in self.shares(p)), strict=True)
        ]

    def _evenly(self, count: int) -> NDArray[np.number]:
        return np.linspace(self._low[0], self._high[-1], count)

    def _rank(self, level: float, alpha: float) -> int:
        """The highest rank whose value exceeds the quantile with probability at most alpha / 2, or 0."""

        def too_high(rank: int) -> bool:
            return special.betaincc(rank, self.trials - rank + 1, level) > alpha / 2

        return bisect.bisect_left(range(1, self.trials + 1), True, key=too_high)


class WholeSample(CriticalSample):
    """Critical numbers of replicas, or critical memories. Each bin holds one whole number, its high edge."""

    def quantile(self, level: float, alpha: float = ALPHA) -> Estimate | None:
        found = super().quantile(level, alpha)
        if found is None:
            return None
        return WholeEstimate(math.ceil(found.value), round(found.low) + 1, round(found.high))

    def _evenly(self, count: int) -> NDArray[np.number]:
        return np.unique(super()._evenly(count).round().astype(np.int64))


def fewest_trials(level: float) -> int:
    """How many trials it takes to bound a quantile on both sides."""
    return math.ceil(math.log(ALPHA / 2) / math.log(max(level, 1 - level)))


def _cumulative(
    edges: NDArray[np.float64], counts: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    order = np.argsort(edges)
    return edges[order], np.cumsum(counts[order])
