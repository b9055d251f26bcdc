"""From a point to the integers that its trials are drawn with. docs/streams.md gives the layout.

Every edge of a trial's coverage graph has an integer level, and is present when that level is below
the point's threshold. Whatever is computed here decides results, so it uses exact arithmetic, never libm.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .philox import key_of

if TYPE_CHECKING:
    from .point import Point

STREAM_VERSION = 1

UNIFORM_BITS = 40
FRACTION_BITS = 32
MANTISSA_BITS = 14
TABLE_LENGTH = 128
# Greedy's scan for function k starts at a word that this multiple of k, modulo 2^32, picks.
SCAN_MULTIPLIER = 0x9E3779B9
# The subject whose darts choose the failed nodes of a layout. No message has so high a number.
FAILURES_SUBJECT = 1 << 31


@dataclass(frozen=True)
class Stream:
    key: tuple[int, int]
    threshold: int
    """For a critical point, only where the search for the critical threshold starts."""
    max_threshold: int
    """A threshold at which a critical point has every edge."""
    layer_table: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Direct rows: a layer has more than i darts when its 64-bit uniform exceeds entry i."""
    thresholds: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Direct rows whose functions differ in length: each function's own threshold. Else empty."""

    @property
    def packed_key(self) -> int:
        """Both words of the key in one signed 64-bit integer, the low word first."""
        return int(np.array(self.key, "<u4").view("<i8")[0])

    @property
    def layer_table_halves(self) -> NDArray[np.uint32]:
        """As the backends want it: the entries' high halves, then their low halves."""
        return np.concatenate([self.layer_table >> 32, self.layer_table]).astype(np.uint32)


def stream_key(point: "Point") -> tuple[int, int]:
    return key_of(f"gpuperc stream {STREAM_VERSION}|{point.identity}")


@lru_cache(maxsize=16)
def stream_of(point: "Point") -> Stream:
    return point.method.stream(point)


@lru_cache(maxsize=2)
def law_tables(point: "Point") -> dict[str, NDArray[Any]]:
    """The arrays that the point's law draws with. Only the last few are kept, since they grow with m."""
    return point.law.tables(point)


def p_of_threshold(point: "Point", thresholds: NDArray[np.int64]) -> NDArray[Any]:
    """The p, r or M at which a critical point's trials have just the edges below each threshold."""
    if point.law.has_whole_values:
        return thresholds
    return point.method.p_of_threshold(point, thresholds)


def threshold_of_p(point: "Point", p: float) -> int:
    """The largest threshold that `p_of_threshold` puts at or below p."""
    low = 0
    high = stream_of(point).max_threshold
    while low < high:
        middle = (low + high + 1) // 2
        if p_of_threshold(point, np.array([middle]))[0] <= p:
            low = middle
        else:
            high = middle - 1
    return low


def critical_values(point: "Point", thresholds: NDArray[np.int64]) -> NDArray[np.int64]:
    """What the `critical` histogram counts: the least replicas or memory themselves, or the bin of a p."""
    return thresholds if point.law.has_whole_values else critical_bins(thresholds)


def critical_bins(thresholds: NDArray[np.int64]) -> NDArray[np.int64]:
    """Bins that keep the leading 15 bits of a critical threshold less one: under 6.2e-5 wide, relatively."""
    levels = thresholds - 1
    dropped = np.maximum(np.frexp(levels)[1] - (MANTISSA_BITS + 1), 0).astype(np.int64)
    return (dropped << MANTISSA_BITS) + (levels >> dropped)


def critical_bin_edges(
    point: "Point", bins: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each bin, `low` and `high` such that it counts the trials with low < critical value ≤ high."""
    if point.law.has_whole_values:
        return (bins - 1).astype(np.float64), bins.astype(np.float64)
    dropped: NDArray[np.int64] = np.maximum((bins >> MANTISSA_BITS) - 1, 0)
    leading = bins - (dropped << MANTISSA_BITS)
    return p_of_threshold(point, leading << dropped), p_of_threshold(point, (leading + 1) << dropped)
