"""Rows read from a Bernoulli placement."""

import math
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....model.point import Point
from .interface import RowSource

MAX_STEPS_PER_SCAN = 32


class PlacementRows(RowSource):
    header = "rows/placement.cuh"
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {
        "functions": np.uint32,
        "first_uses": np.uint8,
    }

    allows_several_trials = True

    def tables(self, point: Point) -> dict[str, NDArray[Any]]:
        workload = point.workload
        return {"functions": workload.functions.view(np.uint32), "first_uses": workload.first_uses}

    def tables_key(self, point: Point) -> Hashable:
        return point.workload

    def table_bytes(self, point: Point) -> int:
        return (4 * point.workload.inputs + 1) * point.K

    def numbers(self, point: Point) -> dict[str, int]:
        return {"words": (point.survivors + 31) // 32, "steps_per_scan": _steps_per_scan(point)}

    def defines(self, point: Point) -> dict[str, int]:
        return {"INPUTS": point.workload.inputs}


def _steps_per_scan(point: Point) -> int:
    """How many steps a warp takes before its threads claim the nodes that they have found.

    The claims cost about one step, and a thread that has found a node idles through half of the steps.
    """
    covered_share = point.law.cover_probability(point)
    steps_per_function = min(point.survivors / 32, 1 / max(24 * covered_share, 1e-12)) + 1
    return min(MAX_STEPS_PER_SCAN, round(math.sqrt(2 * steps_per_function)))
