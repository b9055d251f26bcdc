"""Each node holds exactly M messages, chosen uniformly."""

import math
from typing import TYPE_CHECKING

from ...errors import GpupercError
from .bernoulli import starting_p
from .interface import CRITICAL, PlacementLaw

if TYPE_CHECKING:
    from ..point import Point


class Memory(PlacementLaw):
    name = "memory"
    parameter = "memory"
    symbol = "M"
    has_whole_values = True

    def applies(self, point: "Point") -> bool:
        return point.memory is not None

    def is_critical(self, point: "Point") -> bool:
        return point.memory == CRITICAL

    def check(self, point: "Point") -> None:
        if isinstance(point.memory, int) and point.memory > point.m:
            raise GpupercError(
                f"a node cannot hold {point.memory:,} messages, since the workload has only {point.m:,}"
            )

    def describe(self, point: "Point") -> str:
        return "critical memory" if point.critical else f"memory {point.memory:,}"

    def copies(self, point: "Point") -> float:
        return point.n * self.threshold(point) / point.m

    def threshold(self, point: "Point") -> int:
        if isinstance(point.memory, int):
            return point.memory
        return min(point.m, math.ceil(point.m * starting_p(point)))

    def max_threshold(self, point: "Point") -> int:
        return point.m
