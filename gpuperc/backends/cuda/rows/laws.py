"""What the row sources of the laws other than Bernoulli's have in common."""

from collections.abc import Hashable
from typing import Any

from numpy.typing import NDArray

from ....model.point import Point
from ....model.stream import law_tables
from .placement import PlacementRows


class LawRows(PlacementRows):
    """It adds the law's own tables to the workload's. Scans cover the words of all n nodes, failed or not."""

    allows_multi_block = False
    allows_several_trials = False
    has_short_scans = True

    def tables(self, point: Point) -> dict[str, NDArray[Any]]:
        own = {name: table.astype(self.table_types[name]) for name, table in self.own_tables(point).items()}
        return super().tables(point) | own

    def own_tables(self, point: Point) -> dict[str, NDArray[Any]]:
        return law_tables(point)

    def tables_key(self, point: Point) -> Hashable:
        return point

    def numbers(self, point: Point) -> dict[str, int]:
        return super().numbers(point) | {"words": words_of(point)}


def words_of(point: Point) -> int:
    return (point.n + 31) // 32


def bitmap_bytes(point: Point) -> int:
    """Of a placement that is kept as a bitmap of the nodes for each message."""
    return 4 * point.m * words_of(point)


def prefers_lists(point: Point, list_bytes: int) -> bool:
    """Whether to keep a placement as lists, which cost more than bitmaps for each byte.

    A critical trial may need every node to hold every message, and only bitmaps have room for that.
    """
    return not point.critical and 2 * list_bytes < bitmap_bytes(point)
