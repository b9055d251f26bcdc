"""The sampler that draws who holds which message. It serves every law."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..stream import UNIFORM_BITS, Stream, stream_key
from .interface import Sampler

if TYPE_CHECKING:
    from ..point import Point


class PlacementSampler(Sampler):
    name = "placement"
    gives_placement = True
    measures_fixed = True

    def refusal(self, point: "Point") -> str | None:
        return None

    def stream(self, point: "Point") -> Stream:
        return Stream(stream_key(point), point.law.threshold(point), point.law.max_threshold(point))

    def p_of_threshold(self, point: "Point", thresholds: NDArray[np.int64]) -> NDArray[np.float64]:
        return thresholds / 2.0**UNIFORM_BITS

    def table_bytes(self, point: "Point") -> int:
        # The table of functions, and the sort that finds each message's first use.
        return 32 * point.K * point.workload.inputs

    def relative_cost(self, point: "Point") -> float:
        if not point.law.is_the_papers:
            return (point.m + point.K) * (10 + 3 * point.law.copies(point))
        # Greedy reads a row as far as its first free node.
        cells_read = min(point.survivors, 1.4 / max(point.law.cover_probability(point), 1e-12))
        return point.K * (50 + 0.22 * cells_read)
