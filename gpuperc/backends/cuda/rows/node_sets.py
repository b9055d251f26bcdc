"""Rows of messages that are each on one of a list of node sets."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ....model.point import Point
from ....model.stream import FAILURES_SUBJECT
from .laws import LawRows, words_of


class NodeSetRows(LawRows):
    header = "laws/node_sets.cuh"
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {
        **LawRows.table_types,
        "set_starts": np.uint64,
        "set_nodes": np.uint32,
    }

    def table_bytes(self, point: Point) -> int:
        tables = self.own_tables(point)
        return super().table_bytes(point) + 8 * len(tables["set_starts"]) + 4 * len(tables["set_nodes"])

    def numbers(self, point: Point) -> dict[str, int]:
        return super().numbers(point) | {
            "sets": len(self.own_tables(point)["set_starts"]) - 1,
            "failures": point.failures,
            "failures_subject": FAILURES_SUBJECT,
        }

    def scratch_bytes(self, point: Point) -> int:
        # A bitmap of the nodes that fail.
        return 4 * words_of(point)

    def nodes(self, point: Point) -> int:
        return point.n
