"""The sampler for functions that share no message: it draws the coverage graph's edges, and no placement."""

import decimal
import math
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..laws.bernoulli import EXACT, starting_row_mean
from ..stream import FRACTION_BITS, TABLE_LENGTH, Stream, stream_key
from .interface import Sampler

if TYPE_CHECKING:
    from ..point import Point

LARGEST_LAYER_MEAN = 36
MOST_LAYERS = 2**27 - 1
# A cell that expects this many darts is missed with probability below 2^-64.
CERTAIN_RATE = 45


class DirectSampler(Sampler):
    name = "direct"
    gives_placement = False
    scans_in_drawn_order = True

    def refusal(self, point: "Point") -> str | None:
        workload = point.workload
        if not point.law.is_the_papers:
            return "the direct sampler needs one p for every message and node: use the placement sampler"
        if workload.largest_degree > 1:
            return (
                f"the direct sampler needs functions that share no message, but in {workload.name} "
                f"{workload.largest_degree:,} functions share one: use the placement sampler"
            )
        if point.critical and workload.fewest_inputs < workload.inputs:
            return (
                "the direct sampler finds a critical p only where all functions have equally many inputs: "
                "use the placement sampler"
            )
        return None

    def stream(self, point: "Point") -> Stream:
        key = stream_key(point)
        workload = point.workload
        with decimal.localcontext(EXACT):
            if point.p is None:
                layer_mean = starting_row_mean(point.K)
                layers = min(math.ceil(_dart_mean(point.survivors, 1.0, 1) / layer_mean), MOST_LAYERS)
                return Stream(key, 1 << FRACTION_BITS, layers << FRACTION_BITS, layer_table(layer_mean))
            means = [_dart_mean(point.survivors, point.p, arity) for arity in range(1, workload.inputs + 1)]
            if workload.fewest_inputs < workload.inputs:
                by_arity = [int(mean / LARGEST_LAYER_MEAN * 2**FRACTION_BITS) for mean in means]
                thresholds = np.array(by_arity, np.uint64)[workload.arities - 1]
                return Stream(key, 0, 0, layer_table(Decimal(LARGEST_LAYER_MEAN)), thresholds)
            layers = max(1, math.ceil(means[-1] / LARGEST_LAYER_MEAN))
            return Stream(key, layers << FRACTION_BITS, 0, layer_table(means[-1] / layers))

    def p_of_threshold(self, point: "Point", thresholds: NDArray[np.int64]) -> NDArray[np.float64]:
        darts = thresholds / 2.0**FRACTION_BITS * float(starting_row_mean(point.K))
        hit_probability = 2**32 // point.survivors / 2**32
        return (-np.expm1(-darts * hit_probability)) ** (1 / point.workload.inputs)

    def table_bytes(self, point: "Point") -> int:
        return 0

    def relative_cost(self, point: "Point") -> float:
        return 18.0 * point.K


def layer_table(mean: Decimal) -> NDArray[np.uint64]:
    """A Poisson count of this mean exceeds i when a 64-bit uniform exceeds entry i."""
    table = np.zeros(TABLE_LENGTH, np.uint64)
    with decimal.localcontext(EXACT):
        term = (-mean).exp()
        tail = Decimal(1)
        for darts in range(TABLE_LENGTH):
            tail -= term
            table[darts] = max(0, 2**64 - 1 - round(tail * 2**64))
            term *= mean / (darts + 1)
    return table


def _dart_mean(n: int, p: float, arity: int) -> Decimal:
    """Darts in a row, counting those that are thrown away to keep the nodes exactly equally likely."""
    with decimal.localcontext(EXACT):
        rate = min(-(1 - Decimal(p) ** arity).ln(), Decimal(CERTAIN_RATE))
        return rate * 2**32 / (2**32 // n)
