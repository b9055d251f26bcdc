"""One card, through CuPy: builds, memory and launches. Everything else in gpuperc is free of CuPy."""

from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from ...model.point import Point
from . import shapes
from .arguments import kernel_arguments, tables_key, tables_of
from .shapes import InShared, LaunchConfig, Limits
from .source import Build, build_for

TABLES_KEPT = 32


class Card:
    """Its methods are for one thread at a time, and leave this card as that thread's current one.

    To switch back would open card 0, which may be full or another user's.
    """

    def __init__(self, index: int) -> None:
        self._device = cupy.cuda.Device(index)
        self._modules: dict[Build, Any] = {}
        self._tables: dict[object, dict[str, Any]] = {}
        self._device.use()
        attributes = self._device.attributes
        self.name: str = cupy.cuda.runtime.getDeviceProperties(index)["name"].decode()
        self.total_bytes: int = self._device.mem_info[1]
        self.limits = Limits(
            attributes["MultiProcessorCount"],
            attributes["MaxBlocksPerMultiprocessor"],
            attributes["MaxSharedMemoryPerMultiprocessor"],
            max(attributes["MaxSharedMemoryPerBlock"], attributes["MaxSharedMemoryPerBlockOptin"]),
        )

    def build(self, point: Point, shape: LaunchConfig) -> Any:
        """Compiles the kernels that the point needs in this shape, unless that has been done."""
        chosen = build_for(point, shape)
        if chosen not in self._modules:
            self._device.use()
            module = cupy.RawModule(code=chosen.code, options=chosen.options)
            module.compile()
            self._modules[chosen] = module
        return self._modules[chosen]

    def philox_only(self, point: Point, threads: int, calls: int) -> NDArray[np.int64]:
        """Each thread's first word after it has fed Philox its own output `calls` times."""
        job = kernel_arguments(point)
        job["trials"] = calls
        self._device.use()
        words = cupy.empty(threads, np.int64)
        job["columns"] = words.data.ptr
        self.build(point, LaunchConfig(32, InShared.NOTHING)).get_function("philox_only")(
            (threads // 256,), (256,), (job,)
        )
        return words.get()

    def columns(self, point: Point, shape: LaunchConfig, start: int, stop: int) -> NDArray[np.int64]:
        job = kernel_arguments(point)
        self._device.use()
        columns = cupy.empty((stop - start, len(point.kernel_statistics)), np.int64)
        self._launch(point, shape, job, start, stop, columns)
        return columns.get()

    def counts(
        self, point: Point, shape: LaunchConfig, start: int, stop: int, bins: int
    ) -> NDArray[np.int64]:
        """A dense histogram for each statistic, counted on the card."""
        job, copies = kernel_arguments(point), min(64, 1 << (2**15 // bins).bit_length())
        self._device.use()
        counts = cupy.zeros((copies, len(point.kernel_statistics), bins), np.int64)
        job["counts"], job["copies"], job["bins"] = counts.data.ptr, copies, bins
        self._launch(point, shape, job, start, stop, None)
        return counts.get().sum(axis=0)

    def _launch(
        self, point: Point, shape: LaunchConfig, job: NDArray[np.void], start: int, stop: int, columns: Any
    ) -> None:
        module, shared = self.build(point, shape), shapes.shared_bytes(point, shape)
        kernel = module.get_function("trials")
        kernel.max_dynamic_shared_size_bytes = shared
        for name, table in self._uploaded(point).items():
            job[name] = table.data.ptr
        # Twice what surely fits: a build with few registers fits more, and a block too many ends at once.
        resident = shapes.resident_blocks(point, self.limits, shape)
        size = shapes.global_bytes(point, shape)
        blocks, workspaces = self._workspaces(
            min(stop - start, 2 * resident * self.limits.multiprocessors), size
        )
        job["workspaces"], job["workspace_bytes"], job["blocks_per_trial"] = (
            workspaces.data.ptr,
            size,
            shape.blocks_per_trial,
        )
        job["trials_per_turn"] = min(16, max(1, (stop - start) // (64 * blocks)))
        job["first_row"] = stop if columns is None else start
        job["columns"] = 0 if columns is None else columns.data.ptr
        # Multi-block greedy gives every trial of a launch a workspace of its own.
        step = blocks if shape.blocks_per_trial > 1 else stop - start
        for first in range(start, stop, step):
            trials = min(step, stop - first)
            counters = cupy.zeros(1 + (trials if shape.blocks_per_trial > 1 else 0), np.uint64)
            job["first_trial"], job["trials"], job["next_trial"] = first, trials, counters.data.ptr
            if shape.blocks_per_trial > 1:
                job["unmatched"], job["trials_per_turn"] = counters.data.ptr + counters.itemsize, 1
                for name in shapes.MULTI_BLOCK_KERNELS:
                    module.get_function(name)(
                        (trials * shape.blocks_per_trial,), (shapes.MULTI_BLOCK_THREADS,), (job,)
                    )
            kernel((min(blocks, trials),), (shape.threads,), (job,), shared_mem=shared)

    def _workspaces(self, wanted: int, size: int) -> tuple[int, Any]:
        """As many as are wanted and fit. A card that is short of memory runs fewer trials at once."""
        free_bytes = self._device.mem_info[0] + cupy.get_default_memory_pool().free_bytes()
        count = min(wanted, shapes.workspaces_in(free_bytes, size))
        while True:
            try:
                return count, cupy.empty(count * size, np.uint8)
            except MemoryError:
                if count == 1:
                    raise
                count //= 2

    def _uploaded(self, point: Point) -> dict[str, Any]:
        key = tables_key(point)
        if key not in self._tables:
            if len(self._tables) == TABLES_KEPT:
                self._tables.clear()
            self._tables[key] = {name: cupy.asarray(table) for name, table in tables_of(point).items()}
        return self._tables[key]
