"""Rows of nodes that each hold exactly M messages."""

from ....model.point import Point
from ....model.stream import stream_of
from .laws import LawRows, bitmap_bytes, prefers_lists


class MemoryRows(LawRows):
    header = "laws/memory.cuh"

    def defines(self, point: Point) -> dict[str, int]:
        return super().defines(point) | {"AS_LISTS": _as_lists(point)}

    def scratch_bytes(self, point: Point) -> int:
        return _list_bytes(point) if _as_lists(point) else bitmap_bytes(point)


def _copies(point: Point) -> int:
    return point.survivors * stream_of(point).threshold


def _list_bytes(point: Point) -> int:
    """Every copy by node and by message, each message's start and size, and a counter."""
    return 4 * (2 * _copies(point) + 2 * point.m + 1)


def _as_lists(point: Point) -> bool:
    # The kernel numbers the copies with 32 bits.
    return _copies(point) < 2**31 and prefers_lists(point, _list_bytes(point))
