"""One card, through CuPy: builds and launches."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import cupy
import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ...machine import compiling
from ...model.point import Point
from . import memory, shapes
from .arguments import kernel_arguments, table_types, tables_key, tables_of
from .errors import NoGpu, translated
from .launch import LaunchResult, histograms_of_counts
from .shapes import InShared, LaunchConfig, Limits
from .source import Build, build_for

PHILOX_BLOCK = 256
# Blocks count in separate copies of the histograms, so that fewer of them queue at one bin.
MOST_COPIES = 64
BINS_IN_ALL_COPIES = 2**15
# A block takes several trials at a turn where it will have at least this many turns.
TURNS_PER_BLOCK = 64
MOST_TRIALS_PER_TURN = 16

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _on_the_card(
    method: "Callable[Concatenate[Card, Parameters], Result]",
) -> "Callable[Concatenate[Card, Parameters], Result]":
    """Makes the card the thread's current one, and turns CuPy's errors into our own."""

    @wraps(method)
    def wrapper(card: "Card", /, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        try:
            card._device.use()
            return method(card, *arguments, **keywords)
        except GpupercError:
            raise
        except Exception as error:
            failure = translated(error, card.name)
        raise failure

    return wrapper


@dataclass(frozen=True)
class _Outputs:
    """Where on the card a launch puts its results."""

    first_row: int
    rows: memory.DeviceArray
    counts: memory.DeviceArray | None


class Card:
    """Its methods are for one thread at a time, and leave this card as that thread's current one.

    To switch back would open card 0, which may be full or another user's.
    """

    def __init__(self, index: int) -> None:
        self._device = cupy.cuda.Device(index)
        self._device.use()
        self.name: str = cupy.cuda.runtime.getDeviceProperties(index)["name"].decode()
        self._check_compiler()
        attributes = self._device.attributes
        self._most_shared_bytes = max(
            attributes["MaxSharedMemoryPerBlock"], attributes["MaxSharedMemoryPerBlockOptin"]
        )
        self.limits = Limits(
            multiprocessors=attributes["MultiProcessorCount"],
            blocks_per_multiprocessor=attributes["MaxBlocksPerMultiprocessor"],
            shared_per_multiprocessor=attributes["MaxSharedMemoryPerMultiprocessor"],
            shared_per_block=self._most_shared_bytes,
        )
        self.memory = memory.DeviceMemory(self._device)
        self._kernels: dict[tuple[Build, str], Any] = {}

    @_on_the_card
    def versions(self) -> dict[str, str]:
        """What a bug report needs to know about the card and its software."""
        capability = self._device.compute_capability
        return {
            "compute capability": f"{capability[:-1]}.{capability[-1]}",
            "CuPy": cupy.__version__,
            "CUDA driver": _version_text(cupy.cuda.runtime.driverGetVersion()),
            "CUDA runtime": _version_text(cupy.cuda.runtime.runtimeGetVersion()),
            "NVRTC": "{}.{}".format(*cupy.cuda.nvrtc.getVersion()),
        }

    @_on_the_card
    def compile(self, point: Point, config: LaunchConfig) -> None:
        """Unlike the other methods, this one may run in several threads at once."""
        self._kernel(build_for(point, config), "trials")

    @_on_the_card
    def prepare(self, point: Point, config: LaunchConfig) -> None:
        """Compiles and uploads whatever a launch still needs, so that the launch can be timed alone."""
        self.compile(point, config)
        self._tables(point)

    @_on_the_card
    def launch(
        self, point: Point, config: LaunchConfig, trials: range, *, rows: int, bins: int | None = None
    ) -> LaunchResult:
        """Runs the trials, and keeps the last `rows` of them. With `bins`, the card also counts them all."""
        width = len(point.kernel_statistics)
        counts = None
        if bins is not None:
            copies = min(MOST_COPIES, 1 << (BINS_IN_ALL_COPIES // bins).bit_length())
            counts = memory.zeros((copies, width, bins), np.int64)
        outputs = _Outputs(trials.stop - rows, memory.empty((rows, width), np.int64), counts)
        self._start_kernels(point, config, trials, outputs)
        histograms = None if counts is None else histograms_of_counts(point, counts.get().sum(axis=0))
        return LaunchResult(trials, outputs.rows.get(), histograms)

    def columns(self, point: Point, config: LaunchConfig, start: int, stop: int) -> NDArray[np.int64]:
        """A row for each trial, from one launch that nothing has checked."""
        return self.launch(point, config, range(start, stop), rows=stop - start).rows

    @_on_the_card
    def philox_only(self, point: Point, threads: int, calls: int) -> NDArray[np.int64]:
        """Each thread's first word after it has fed Philox its own output `calls` times."""
        kernel = self._kernel(build_for(point, LaunchConfig(32, InShared.NOTHING)), "philox_only")
        words = memory.empty(threads, np.int64)
        arguments = kernel_arguments(point)
        arguments["trials"] = calls
        arguments["columns"] = words.data.ptr
        kernel((threads // PHILOX_BLOCK,), (PHILOX_BLOCK,), (arguments,))
        return words.get()

    def release(self) -> None:
        """Frees the tables and the workspaces, even if the card has failed."""
        with suppress(RuntimeError):
            self._device.use()
        self.memory.release()

    def _start_kernels(self, point: Point, config: LaunchConfig, trials: range, outputs: _Outputs) -> None:
        """Returns when they have finished."""
        build = build_for(point, config)
        arguments = self._arguments(point, config, outputs)
        # Twice what surely fits: a build with few registers fits more, and a block too many ends at once.
        wanted = 2 * shapes.resident_blocks(point, self.limits, config) * self.limits.multiprocessors
        size = shapes.global_bytes(point, config)
        blocks, address = self.memory.workspaces(min(len(trials), wanted), size)
        arguments["workspaces"] = address
        arguments["workspace_bytes"] = size

        # Multi-block greedy needs a workspace for each trial, so its trials go in waves.
        is_multi_block = config.blocks_per_trial > 1
        wave_size = blocks if is_multi_block else len(trials)
        waves = [trials[at : at + wave_size] for at in range(0, len(trials), wave_size)]
        trials_per_turn = wave_size // (TURNS_PER_BLOCK * blocks * config.trials_per_block)
        arguments["trials_per_turn"] = min(MOST_TRIALS_PER_TURN, max(1, trials_per_turn))
        # For each wave: the next trial to take, then what multi-block greedy leaves unmatched in each trial.
        counters = memory.zeros((len(waves), 1 + (wave_size if is_multi_block else 0)), np.uint64)
        shared_bytes = shapes.shared_bytes(point, config)
        for number, wave in enumerate(waves):
            next_trial = counters.data.ptr + number * counters.strides[0]
            arguments["first_trial"] = wave.start
            arguments["trials"] = len(wave)
            arguments["next_trial"] = next_trial
            if is_multi_block:
                arguments["unmatched"] = next_trial + counters.itemsize
                grid = (len(wave) * config.blocks_per_trial,)
                for name in shapes.MULTI_BLOCK_KERNELS:
                    self._kernel(build, name)(grid, (shapes.MULTI_BLOCK_THREADS,), (arguments,))
            grid = (min(blocks, len(wave)),)
            self._kernel(build, "trials")(grid, (config.threads,), (arguments,), shared_mem=shared_bytes)
        # The kernels run in the background, and must be done with the counters before those are freed.
        self._device.synchronize()

    def _arguments(self, point: Point, config: LaunchConfig, outputs: _Outputs) -> NDArray[np.void]:
        arguments = kernel_arguments(point)
        for name, table in self._tables(point).items():
            arguments[name] = table.data.ptr
        arguments["blocks_per_trial"] = config.blocks_per_trial
        arguments["first_row"] = outputs.first_row
        arguments["columns"] = outputs.rows.data.ptr
        if outputs.counts is not None:
            arguments["counts"] = outputs.counts.data.ptr
            arguments["copies"], _, arguments["bins"] = outputs.counts.shape
        return arguments

    def _tables(self, point: Point) -> dict[str, memory.DeviceArray]:
        key = tables_key(point)
        tables = self.memory.tables(key)
        return self.memory.add_tables(key, tables_of(point), table_types(point)) if tables is None else tables

    def _kernel(self, build: Build, name: str) -> Any:
        if (build, name) not in self._kernels:
            # CuPy compiles a text once for each device, and shares its functions with the whole process.
            module = cupy.RawModule(code=build.code, options=build.options)
            compiling.set()
            try:
                module.compile()
            finally:
                compiling.clear()
            kernel = module.get_function(name)
            if name == "trials":
                # A limit for each launch would race with another thread's. This one is the same for all.
                kernel.max_dynamic_shared_size_bytes = self._most_shared_bytes - kernel.shared_size_bytes
            self._kernels[build, name] = kernel
        return self._kernels[build, name]

    def _check_compiler(self) -> None:
        capability = int(self._device.compute_capability)
        if capability < 75 and cupy.cuda.nvrtc.getVersion()[0] >= 13:
            raise NoGpu(
                f"CUDA 13 cannot compile for {self.name} (sm_{capability}): "
                "install the extra cuda12 in place of cuda13"
            )


def _version_text(version: int) -> str:
    """CUDA writes 12.4 as 12040."""
    return f"{version // 1000}.{version % 1000 // 10}"
