"""The ways to lay a point's trials out on a card, from the card's own limits. None changes a result."""

from dataclasses import dataclass
from enum import IntEnum

from ...model.point import Point
from .rows import row_source

ENTRY_BYTES = 16
# With a capacity above 1, a workspace has this many arrays with a word for each node, and for each function.
CAPACITY_NODE_ARRAYS = 5
CAPACITY_FUNCTION_ARRAYS = 3
# The kernels' own shared variables, and what the driver reserves for each block.
STATIC_SHARED_BYTES = 512
RESERVED_SHARED_BYTES = 1024
# At up to 64 registers a thread, a multiprocessor's register file holds this many for certain.
RESIDENT_THREADS = 1024
BLOCK_SIZES = (32, 64, 128, 256, 512, 1024)
MULTI_BLOCK_THREADS = 256
# Under multi-block greedy, these kernels run in this order before `trials`.
MULTI_BLOCK_KERNELS = ("multi_block_free_nodes", "multi_block_greedy")
WORKSPACE_SHARE = 0.5


@dataclass(frozen=True)
class Limits:
    multiprocessors: int
    blocks_per_multiprocessor: int
    shared_per_multiprocessor: int
    shared_per_block: int


class InShared(IntEnum):
    """Which part of a trial's workspace is in shared memory."""

    NOTHING = 0
    OWNERS = 1
    EVERYTHING = 2


@dataclass(frozen=True)
class LaunchConfig:
    threads: int
    in_shared: InShared
    blocks_per_trial: int = 1
    """Above 1, greedy runs first in a launch of its own, with this many blocks to a trial."""

    def __str__(self) -> str:
        greedy = f", greedy on {self.blocks_per_trial} blocks" if self.blocks_per_trial > 1 else ""
        return f"{self.threads} threads, {self.in_shared.name.lower()} in shared memory{greedy}"


def workspace_bytes(point: Point) -> int:
    """As kernels/workspace.cuh lays it out."""
    scratch = _padded(row_source(point).scratch_bytes(point))
    function_arrays = CAPACITY_FUNCTION_ARRAYS if point.capacity > 1 else 0
    return ENTRY_BYTES * point.K + function_arrays * _padded(4 * point.K) + _owner_bytes(point) + scratch


def shared_bytes(point: Point, config: LaunchConfig) -> int:
    """The part of one workspace that is in shared memory."""
    if config.in_shared == InShared.EVERYTHING:
        return workspace_bytes(point)
    return _owner_bytes(point) if config.in_shared == InShared.OWNERS else 0


def global_bytes(point: Point, config: LaunchConfig) -> int:
    """The part of one workspace that is in global memory."""
    return workspace_bytes(point) - shared_bytes(point, config)


def workspaces_in(memory: int, size: int) -> int:
    """How many of that size a launch may take of so many bytes."""
    return max(1, int(WORKSPACE_SHARE * memory) // max(size, 1))


def resident_blocks(point: Point, limits: Limits, config: LaunchConfig) -> int:
    """How many blocks one multiprocessor holds at once: 0 if the workspace does not fit."""
    shared = shared_bytes(point, config) + STATIC_SHARED_BYTES
    if shared > limits.shared_per_block:
        return 0
    by_memory = max(1, limits.shared_per_multiprocessor // (shared + RESERVED_SHARED_BYTES))
    return min(limits.blocks_per_multiprocessor, by_memory, RESIDENT_THREADS // config.threads)


def launch_configs(point: Point, limits: Limits) -> list[LaunchConfig]:
    """The configurations worth timing, the likeliest first.

    A block should be the smallest that still fills the multiprocessor: its threads idle at the end of
    greedy and in narrow levels of the search, and the fewer they are the less that wastes.
    """
    source = row_source(point)
    # Search entries are written to all the time only where greedy leaves many functions.
    if source.has_short_scans or point.slots < 2 * point.K:
        places = (InShared.EVERYTHING, InShared.OWNERS, InShared.NOTHING)
    else:
        places = (InShared.OWNERS, InShared.EVERYTHING, InShared.NOTHING)
    likely: list[LaunchConfig] = []
    unlikely: list[LaunchConfig] = []
    for in_shared in places:
        configs = [LaunchConfig(threads, in_shared) for threads in BLOCK_SIZES]
        fitting = [config for config in configs if _is_worth_timing(point, limits, config)]
        likely += fitting[:1]
        unlikely += fitting[1:3]
    if multi_block := _multi_block_config(point, limits):
        is_likeliest = source.has_short_scans or point.K > 10**5
        likely.insert(0 if is_likeliest else len(likely), multi_block)
    return likely + unlikely


def _is_worth_timing(point: Point, limits: Limits, config: LaunchConfig) -> bool:
    fills_half = config.threads * resident_blocks(point, limits, config) >= RESIDENT_THREADS // 2
    # Many small blocks with large workspaces in global memory would overflow the cache.
    min_threads = min(point.K // 200, 512) if config.in_shared == InShared.NOTHING else 0
    return fills_half and min_threads <= config.threads <= max(32, point.K // 4)


def _multi_block_config(point: Point, limits: Limits) -> LaunchConfig | None:
    source = row_source(point)
    owners_fit = resident_blocks(point, limits, LaunchConfig(32, InShared.OWNERS)) > 0
    if owners_fit or not source.allows_multi_block or point.capacity > 1 or point.slots < point.K:
        return None
    # A thread needs many functions to even out long scans, and few where every scan is short.
    functions_per_thread = 8 if source.has_short_scans else 32
    blocks = point.K // (MULTI_BLOCK_THREADS * functions_per_thread)
    return LaunchConfig(1024, InShared.NOTHING, blocks) if blocks > 1 else None


def _owner_bytes(point: Point) -> int:
    node_arrays = CAPACITY_NODE_ARRAYS if point.capacity > 1 else 1
    return node_arrays * _padded(4 * row_source(point).nodes(point))


def _padded(size: int) -> int:
    return (size + 15) // 16 * 16
