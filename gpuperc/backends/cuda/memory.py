"""A card's memory. Every array that goes to a card is made or checked here."""

from collections.abc import Mapping
from typing import Any

import cupy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import is_out_of_memory

# The kernels load up to four 32-bit words at once.
ALIGNMENT = 16
# gpuperc holds at most this share of the memory that others leave free, unless one trial needs more.
MEMORY_SHARE = 0.5
# The tables of earlier points are dropped when they pass this share of the card, or this number.
TABLE_SHARE = 1 / 16
MOST_TABLES = 1024

DeviceArray = Any


def upload(table: NDArray[Any], dtype: DTypeLike) -> DeviceArray:
    """A copy of the table that a kernel can read, row after row, as an aligned C array of `dtype`."""
    if table.dtype != dtype:
        raise TypeError(f"a kernel reads {np.dtype(dtype)}, and was given a table of {table.dtype}")
    # cupy.asarray keeps Fortran order, which a kernel would read transposed. A flat array has no order.
    flat = table.ravel(order="C")
    with _no_pool():
        return _aligned(cupy.asarray(flat))


def empty(shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
    with _no_pool():
        return _aligned(cupy.empty(shape, dtype))


def zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
    with _no_pool():
        return _aligned(cupy.zeros(shape, dtype))


def _no_pool() -> Any:
    """CuPy's pool would keep every block that it has ever handed out. These arrays go when dropped."""
    return cupy.cuda.using_allocator(None)


def _aligned(array: DeviceArray) -> DeviceArray:
    if array.data.ptr % ALIGNMENT:
        raise RuntimeError(f"an array at {array.data.ptr:#x} is not aligned to {ALIGNMENT} bytes")
    return array


class DeviceMemory:
    """What stays on a card from one launch to the next: the points' tables, and one block of workspaces."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self._tables: dict[object, dict[str, DeviceArray]] = {}
        self._table_bytes = 0
        self._workspaces: DeviceArray | None = None
        self.total_bytes: int = device.mem_info[1]

    def tables(self, key: object) -> dict[str, DeviceArray] | None:
        return self._tables.get(key)

    def add_tables(
        self, key: object, tables: Mapping[str, NDArray[Any]], types: Mapping[str, DTypeLike]
    ) -> dict[str, DeviceArray]:
        size = sum(table.nbytes for table in tables.values())
        is_too_much = self._table_bytes + size > TABLE_SHARE * self.total_bytes
        # Two always stay: a point's own, and those of the smaller case that is checked in its place.
        if len(self._tables) >= (2 if is_too_much else MOST_TABLES):
            self.release()
        if self._workspace_bytes() > self._budget() - size:
            self._workspaces = None
        self._tables[key] = {name: upload(table, types[name]) for name, table in tables.items()}
        self._table_bytes += size
        return self._tables[key]

    def workspaces(self, wanted: int, size: int) -> tuple[int, int]:
        """The count and the address of as many workspaces as are wanted and fit, and at least one."""
        if not size:
            return wanted, 0
        count = min(wanted, max(1, self._budget() // size))
        while self._workspace_bytes() < count * size:
            # The old block goes first, so that the two are never held together.
            self._workspaces = None
            try:
                self._workspaces = empty(count * size, np.uint8)
            except cupy.cuda.runtime.CUDARuntimeError as error:
                # Another process may have taken the memory since we asked.
                if count == 1 or not is_out_of_memory(error):
                    raise
                count //= 2
        assert self._workspaces is not None
        return count, self._workspaces.data.ptr

    def release(self) -> None:
        self._tables.clear()
        self._table_bytes = 0
        self._workspaces = None

    def _workspace_bytes(self) -> int:
        return 0 if self._workspaces is None else int(self._workspaces.nbytes)

    def _budget(self) -> int:
        """Bytes for workspaces. What we hold counts as free, or the budget would shrink as it is used."""
        available = self._device.mem_info[0] + self._workspace_bytes() + self._table_bytes
        budget = int(MEMORY_SHARE * available)
        # The pool's limit is where CuPy keeps CUPY_GPU_MEMORY_LIMIT.
        limit = cupy.get_default_memory_pool().get_limit()
        return min(budget, limit or budget) - self._table_bytes
