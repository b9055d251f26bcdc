"""Rows of a swept placement."""

import math
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....model.limits import MAX_INPUTS
from ....model.point import Point
from ....model.samplers import swept_work
from ....model.samplers.swept import sweep_threshold
from ....model.samplers.swept_stream import FIRST_REDRAW, SPARE_BITS, TILE_SHIFTS, tile_table
from .interface import RowSource
from .placement import MAX_STEPS_PER_SCAN, PlacementRows

# A thread's own stack. A deeper recursion is rare, and runs on the card's one spare stack.
LOCAL_FRAMES = 8
FRAME_WORDS = 4
_NEIGHBOURHOOD_TABLES = ("first_source", "sources", "first_thrower", "throwers", "screen_starts", "screens")


class SweptRows(RowSource):
    header = "rows/swept.cuh"
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {
        **PlacementRows.table_types,
        **dict.fromkeys((*_NEIGHBOURHOOD_TABLES, "tile_table", "spare_stack"), np.uint32),
    }

    def tables(self, point: Point) -> dict[str, NDArray[Any]]:
        # This imports numba, which only the points that use it should wait for.
        from ...cpu.rows.swept_tables import neighbourhoods_of

        neighbourhoods = neighbourhoods_of(point.workload)
        by_inputs = tile_table(sweep_threshold(point), point.survivors).reshape(-1, MAX_INPUTS).T
        return {
            **PlacementRows().tables(point),
            **{name: getattr(neighbourhoods, name) for name in _NEIGHBOURHOOD_TABLES},
            # Four zeros end the limits for darts, which the kernels read four at a time.
            "tile_table": np.insert(by_inputs, [FIRST_REDRAW // MAX_INPUTS] * 4, 0, axis=1).ravel(),
            # Its first frame is the lock.
            "spare_stack": np.zeros(FRAME_WORDS * (1 + point.K), np.uint32),
        }

    def tables_key(self, point: Point) -> Hashable:
        return point.workload, sweep_threshold(point), point.survivors

    def table_bytes(self, point: Point) -> int:
        words = swept_work.table_words(point.workload) + FRAME_WORDS * point.K
        return PlacementRows().table_bytes(point) + 4 * words

    def numbers(self, point: Point) -> dict[str, int]:
        threshold = sweep_threshold(point)
        table = tile_table(threshold, point.survivors)
        # Claiming a node costs about one step, and a thread that has found one idles for half the steps.
        steps = round(math.sqrt(2 * swept_work.tiles_per_function(point.workload)))
        return {
            "sweep_scale": threshold >> SPARE_BITS,
            "piece_shift": int(table[TILE_SHIFTS + point.workload.inputs - 1]),
            "steps_per_scan": min(steps, MAX_STEPS_PER_SCAN),
        }

    def defines(self, point: Point) -> dict[str, int]:
        return {"INPUTS": point.workload.inputs, "LOCAL_FRAMES": LOCAL_FRAMES}
