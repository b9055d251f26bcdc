"""Rows of messages that are each on exactly r nodes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ....model.point import Point
from ....model.stream import law_tables, stream_of
from .laws import LawRows, bitmap_bytes, prefers_lists


class ReplicaRows(LawRows):
    header = "laws/replicas.cuh"
    table_types: ClassVar[Mapping[str, type[np.unsignedinteger]]] = {
        **LawRows.table_types,
        "copies_before": np.uint64,
    }

    def own_tables(self, point: Point) -> dict[str, NDArray[Any]]:
        replicas = law_tables(point)["replicas"]
        return {"copies_before": np.concatenate([[0], np.cumsum(replicas, dtype=np.int64)])}

    def table_bytes(self, point: Point) -> int:
        return super().table_bytes(point) + (8 * point.m if _is_unequal(point) else 0)

    def numbers(self, point: Point) -> dict[str, int]:
        return super().numbers(point) | {"nodes_before_failures": point.n}

    def defines(self, point: Point) -> dict[str, int]:
        as_lists = prefers_lists(point, _list_bytes(point))
        return super().defines(point) | {"AS_LISTS": as_lists, "UNEQUAL_REPLICAS": _is_unequal(point)}

    def scratch_bytes(self, point: Point) -> int:
        list_bytes = _list_bytes(point)
        return list_bytes if prefers_lists(point, list_bytes) else bitmap_bytes(point)


def _is_unequal(point: Point) -> bool:
    return point.by_degree or point.per_message is not None


@lru_cache(maxsize=64)
def _list_bytes(point: Point) -> int:
    if _is_unequal(point):
        return 4 * int(law_tables(point)["replicas"].sum(dtype=np.int64))
    return 4 * point.m * stream_of(point).threshold
