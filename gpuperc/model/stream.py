"""From a point to the integers that its trials are drawn with. docs/streams.md gives the layout.

Every edge of a trial's coverage graph has an integer level, and is present when that level is below
the point's threshold. Whatever is computed here decides results, so it uses exact arithmetic, never libm.
"""

import decimal
import math
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .philox import key_of
from .point import Point

STREAM_VERSION = 1

UNIFORM_BITS = 40
FRACTION_BITS = 32
MANTISSA_BITS = 14
LARGEST_LAYER_MEAN = 36
MOST_LAYERS = 2**27 - 1
TABLE_LENGTH = 128
# A cell that expects this many darts is missed with probability below 2^-64.
CERTAIN_RATE = 45
_EXACT = decimal.Context(prec=60)


@dataclass(frozen=True)
class Stream:
    key: tuple[int, int]
    threshold: int
    """For a critical point, only where the search for the critical threshold starts."""
    top: int
    """A threshold at which a critical point has every edge."""
    layer_table: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Direct rows: a layer has more than i darts when its 64-bit uniform exceeds entry i."""
    thresholds: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Direct rows whose functions differ in length: each function's own threshold. Else empty."""

    @property
    def layer_table_halves(self) -> NDArray[np.uint32]:
        """As the backends want it: the entries' high halves, then their low halves."""
        return np.concatenate([self.layer_table >> 32, self.layer_table]).astype(np.uint32)


@lru_cache(maxsize=64)
def stream_of(point: Point) -> Stream:
    key, workload = key_of(f"gpuperc stream {STREAM_VERSION}|{point.identity}"), point.workload
    if point.sampler == "placement":
        p = _starting_p(point) if point.p is None else point.p
        return Stream(key, int(p * 2**UNIFORM_BITS), 2**UNIFORM_BITS)
    with decimal.localcontext(_EXACT):
        if point.p is None:
            layer_mean = _critical_layer_mean(point.K)
            layers = min(math.ceil(_dart_mean(point.n, 1.0, 1) / layer_mean), MOST_LAYERS)
            return Stream(key, 1 << FRACTION_BITS, layers << FRACTION_BITS, _layer_table(layer_mean))
        means = [_dart_mean(point.n, point.p, arity) for arity in range(1, workload.inputs + 1)]
        if workload.fewest_inputs < workload.inputs:
            by_arity = [int(mean / LARGEST_LAYER_MEAN * 2**FRACTION_BITS) for mean in means]
            thresholds = np.array(by_arity, np.uint64)[workload.arities - 1]
            return Stream(key, 0, 0, _layer_table(Decimal(LARGEST_LAYER_MEAN)), thresholds)
        layers = max(1, math.ceil(means[-1] / LARGEST_LAYER_MEAN))
        return Stream(key, layers << FRACTION_BITS, 0, _layer_table(means[-1] / layers))


def p_of_threshold(point: Point, thresholds: NDArray[np.int64]) -> NDArray[np.float64]:
    """The p at which a critical point's trials have just the edges below each threshold."""
    if point.sampler == "placement":
        return thresholds / 2.0**UNIFORM_BITS
    darts = thresholds / 2.0**FRACTION_BITS * float(_critical_layer_mean(point.K))
    return (-np.expm1(-darts * (2**32 // point.n / 2**32))) ** (1 / point.workload.inputs)


def threshold_of_p(point: Point, p: float) -> int:
    """The largest threshold that `p_of_threshold` puts at or below p."""
    if point.sampler == "placement":
        return int(p * 2**UNIFORM_BITS)
    low, high = 0, stream_of(point).top
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if p_of_threshold(point, np.array([middle]))[0] <= p else (low, middle - 1)
    return low


def critical_bins(thresholds: NDArray[np.int64]) -> NDArray[np.int64]:
    """Bins that keep the leading 15 bits of a critical threshold less one: under 6.2e-5 wide, relatively."""
    levels = thresholds - 1
    dropped = np.maximum(np.frexp(levels)[1] - (MANTISSA_BITS + 1), 0).astype(np.int64)
    return (dropped << MANTISSA_BITS) + (levels >> dropped)


def critical_bin_edges(
    point: Point, bins: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each bin, `low` and `high` such that it counts the trials with low < p* ≤ high."""
    dropped: NDArray[np.int64] = np.maximum((bins >> MANTISSA_BITS) - 1, 0)
    leading = bins - (dropped << MANTISSA_BITS)
    return p_of_threshold(point, leading << dropped), p_of_threshold(point, (leading + 1) << dropped)


def _starting_p(point: Point) -> float:
    """A p a little below most critical values. It decides how long a trial takes, never its result."""
    workload = point.workload
    longest = (
        workload.K
        if workload.fewest_inputs == workload.inputs
        else (workload.arities == workload.inputs).sum()
    )
    covering = -math.expm1(-float(_critical_layer_mean(int(longest))) / point.n)
    return float(max(covering ** (1 / workload.inputs), workload.largest_degree / point.n))


def _critical_layer_mean(K: int) -> Decimal:
    """ln(2K / ln(K + 1)) in sixteenths, so that one layer leaves about ½ ln K functions isolated."""
    with decimal.localcontext(_EXACT):
        return Decimal(int(16 * (2 * K / Decimal(K + 1).ln()).ln())) / 16


def _dart_mean(n: int, p: float, arity: int) -> Decimal:
    """Darts in a row, counting those that are thrown away to keep the nodes exactly equally likely."""
    with decimal.localcontext(_EXACT):
        rate = min(-(1 - Decimal(p) ** arity).ln(), Decimal(CERTAIN_RATE))
        return rate * 2**32 / (2**32 // n)


def _layer_table(mean: Decimal) -> NDArray[np.uint64]:
    table = np.zeros(TABLE_LENGTH, np.uint64)
    with decimal.localcontext(_EXACT):
        term, tail = (-mean).exp(), Decimal(1)
        for darts in range(TABLE_LENGTH):
            tail -= term
            table[darts] = max(0, 2**64 - 1 - round(tail * 2**64))
            term *= mean / (darts + 1)
    return table
