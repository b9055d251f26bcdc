"""Rows of messages that each have a p of their own."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ....model.point import Point
from .laws import LawRows


class UnequalPRows(LawRows):
    header = "laws/unequal_p.cuh"
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {
        **LawRows.table_types,
        "message_thresholds": np.uint64,
    }
    allows_multi_block = True
    allows_several_trials = True
    has_short_scans = False

    def table_bytes(self, point: Point) -> int:
        return super().table_bytes(point) + 8 * point.m
