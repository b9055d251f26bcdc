"""The ways to lay a point's trials out on a card, from the card's own limits. None changes a result."""

import math
from dataclasses import dataclass, replace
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
# Small trials share a block while their owners leave room for many blocks in shared memory.
MOST_TRIALS_PER_BLOCK = 16
MOST_NODES_PER_BLOCK = 2048
MOST_CACHE_BYTES = 2**28
MULTI_BLOCK_THREADS = 256
# Under multi-block greedy, these kernels run in this order before `trials`.
MULTI_BLOCK_KERNELS = ("multi_block_free_nodes", "multi_block_greedy")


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
    trials_per_block: int = 1
    """A power of two. Above 1, a block runs so many small trials as one graph."""
    caches_rows: bool = False
    """Whether each row is scanned once and kept, for a search that would scan it again and again."""

    def __str__(self) -> str:
        words = [f"{self.threads} threads", f"{self.in_shared.name.lower()} in shared memory"]
        if self.blocks_per_trial > 1:
            words.append(f"greedy on {self.blocks_per_trial} blocks")
        if self.trials_per_block > 1:
            words.append(f"{self.trials_per_block} trials to a block")
        if self.caches_rows:
            words.append("cached rows")
        return ", ".join(words)


def workspace_bytes(point: Point) -> int:
    """The least memory in which a trial can run."""
    return global_bytes(point, LaunchConfig(32, InShared.NOTHING))


def shared_bytes(point: Point, config: LaunchConfig) -> int:
    """The part of one block's workspace that is in shared memory."""
    if config.in_shared == InShared.EVERYTHING:
        return _block_bytes(point, config)
    return _node_bytes(point, config) if config.in_shared == InShared.OWNERS else 0


def global_bytes(point: Point, config: LaunchConfig) -> int:
    """The part of one block's workspace that is in global memory."""
    return _block_bytes(point, config) - shared_bytes(point, config)


def row_length(point: Point) -> float:
    """About how many nodes cover a function."""
    return point.survivors * point.law.cover_probability(point)


def cached_row_words(point: Point) -> int:
    """Room for all but about one row in 10,000, and for the word that ends a row."""
    mean = row_length(point)
    return 4 * math.ceil((mean + 4 * math.sqrt(mean) + 3) / 4)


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
    has_short_scans = row_source(point).has_short_scans

    def rank(config: LaunchConfig) -> tuple[bool, int, int]:
        # Long scans hide the slowness of global memory, and short ones do not.
        is_slow = has_short_scans and config.in_shared == InShared.NOTHING
        return is_slow, config.threads, -resident_blocks(point, limits, config)

    places = (InShared.EVERYTHING, InShared.OWNERS, InShared.NOTHING)
    by_place = [_block_sizes(point, limits, LaunchConfig(0, place)) for place in places]
    likely = sorted((configs[0] for configs in by_place if configs), key=rank)
    unlikely = [config for configs in by_place for config in configs[1:3]]
    if multi_block := _multi_block_config(point, limits):
        likely.insert(0 if has_short_scans or point.K > 10**5 else len(likely), multi_block)
    if cached := _cached_config(point, limits):
        likely.insert(0 if _has_tight_slots(point, 0.03) else len(likely), cached)
    if several_trials := _several_trials_config(point, limits):
        # With few spare slots the searches are long, and a block would wait for its slowest trial.
        likely.insert(len(likely) if _has_tight_slots(point, 0.03) else 0, several_trials)
    return likely + unlikely


def every_config(point: Point, limits: Limits) -> list[LaunchConfig]:
    """Each kind of configuration that a point of this kind could be given at some size, in few builds."""
    configs = [LaunchConfig(threads, place) for threads in BLOCK_SIZES for place in InShared]
    if _allows_multi_block(point):
        configs.append(LaunchConfig(1024, InShared.NOTHING, blocks_per_trial=3))
    if _allows_cache(point):
        configs += [LaunchConfig(threads, InShared.OWNERS, caches_rows=True) for threads in (32, 256)]
    configs += launch_configs(point, limits)
    return [config for config in dict.fromkeys(configs) if resident_blocks(point, limits, config)]


def _allows_multi_block(point: Point) -> bool:
    return row_source(point).allows_multi_block and point.capacity == 1 and point.slots >= point.K


def _allows_cache(point: Point) -> bool:
    """A critical trial's rows change with its threshold, and short scans gain nothing."""
    return not point.critical and not row_source(point).has_short_scans


def _block_sizes(point: Point, limits: Limits, config: LaunchConfig) -> list[LaunchConfig]:
    """The configuration with each number of threads that is worth timing, the fewest first."""
    # Many small blocks with large workspaces in global memory would overflow the cache.
    min_threads = min(point.K // 40, 512) if config.in_shared == InShared.NOTHING else 0
    max_threads = max(32, config.trials_per_block * point.K // 4)
    sized = [
        replace(config, threads=threads) for threads in BLOCK_SIZES if min_threads <= threads <= max_threads
    ]
    return [one for one in sized if 2 * one.threads * resident_blocks(point, limits, one) >= RESIDENT_THREADS]


def _several_trials_config(point: Point, limits: Limits) -> LaunchConfig | None:
    is_plain = not point.critical and "fixed" not in point.costs and point.capacity == 1
    if not (is_plain and row_source(point).allows_several_trials and point.slots >= point.K):
        return None
    fitting = min(MOST_TRIALS_PER_BLOCK, MOST_NODES_PER_BLOCK // point.n)
    if fitting < 2:
        return None
    config = LaunchConfig(0, InShared.OWNERS, trials_per_block=1 << (fitting.bit_length() - 1))
    return next(iter(_block_sizes(point, limits, config)), None)


def _cached_config(point: Point, limits: Limits) -> LaunchConfig | None:
    """Where the slots only just suffice, the search reads most rows several times."""
    saves_work = 2 <= row_length(point) <= point.n / 32
    fits = 4 * point.K * cached_row_words(point) <= MOST_CACHE_BYTES
    if not (_allows_cache(point) and saves_work and fits and _has_tight_slots(point, 0.25)):
        return None
    for place in (InShared.OWNERS, InShared.NOTHING):
        if configs := _block_sizes(point, limits, LaunchConfig(0, place, caches_rows=True)):
            return configs[0]
    return None


def _has_tight_slots(point: Point, share: float) -> bool:
    return abs(point.slots - point.K) <= share * point.K


def _multi_block_config(point: Point, limits: Limits) -> LaunchConfig | None:
    source = row_source(point)
    owners_fit = resident_blocks(point, limits, LaunchConfig(32, InShared.OWNERS)) > 0
    if owners_fit or not _allows_multi_block(point):
        return None
    # A thread needs many functions to even out long scans, and few where every scan is short.
    functions_per_thread = 8 if source.has_short_scans else 32
    blocks = point.K // (MULTI_BLOCK_THREADS * functions_per_thread)
    return LaunchConfig(1024, InShared.NOTHING, blocks) if blocks > 1 else None


def _block_bytes(point: Point, config: LaunchConfig) -> int:
    """As kernels/workspace.cuh lays it out."""
    functions = config.trials_per_block * point.K
    size = ENTRY_BYTES * functions + _node_bytes(point, config)
    if point.capacity > 1:
        size += CAPACITY_FUNCTION_ARRAYS * _padded(4 * functions)
    if config.caches_rows:
        size += 4 * functions * cached_row_words(point)
    return size + _padded(config.trials_per_block * row_source(point).scratch_bytes(point))


def _node_bytes(point: Point, config: LaunchConfig) -> int:
    arrays = CAPACITY_NODE_ARRAYS if point.capacity > 1 else 1
    return arrays * _padded(4 * config.trials_per_block * row_source(point).nodes(point))


def _padded(size: int) -> int:
    return (size + 15) // 16 * 16
