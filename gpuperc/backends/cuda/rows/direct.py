"""Rows of darts, drawn without a placement."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....model.point import Point
from ....model.stream import TABLE_LENGTH, stream_of
from .interface import RowSource


class DirectRows(RowSource):
    header = "rows/direct.cuh"
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {
        "layer_table": np.uint32,
        "thresholds": np.uint64,
    }
    allows_several_trials = True
    has_short_scans = True

    def tables(self, point: Point) -> dict[str, NDArray[Any]]:
        stream = stream_of(point)
        return {"layer_table": stream.layer_table_halves, "thresholds": stream.thresholds}

    def table_bytes(self, point: Point) -> int:
        return 8 * TABLE_LENGTH + (8 * point.K if _has_mixed_arity(point) else 0)

    def numbers(self, point: Point) -> dict[str, int]:
        return {"reject_below": 2**32 % point.survivors}

    def defines(self, point: Point) -> dict[str, int]:
        return {"MIXED_ARITY": _has_mixed_arity(point)}

    def scratch_bytes(self, point: Point) -> int:
        # The list of functions that their first darts do not settle.
        return 4 * point.K


def _has_mixed_arity(point: Point) -> bool:
    return point.workload.fewest_inputs < point.workload.inputs
