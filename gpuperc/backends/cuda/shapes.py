"""The ways to lay a point's trials out on a card, from the card's own limits. None changes a result."""

from dataclasses import dataclass

from ...model.point import Point

ENTRY_BYTES = 16
# The kernels' own shared variables, and what the driver reserves for each block.
STATIC_SHARED_BYTES = 512
RESERVED_SHARED_BYTES = 1024
# At up to 64 registers a thread, a multiprocessor's register file holds this many for certain.
RESIDENT_THREADS = 1024
BLOCK_SIZES = (32, 64, 128, 256, 512, 1024)
SPREAD_THREADS = 256
WORKSPACE_SHARE = 0.5


@dataclass(frozen=True)
class Limits:
    multiprocessors: int
    blocks_a_multiprocessor: int
    shared_a_multiprocessor: int
    shared_a_block: int


@dataclass(frozen=True)
class Shape:
    threads: int
    in_shared: int
    """0, 1 or 2: nothing, the owners, or the whole workspace is in shared memory."""
    parts: int = 1
    """Above 1, greedy runs first in a launch of its own, with this many blocks to a trial."""


def owner_bytes(point: Point) -> int:
    return 16 * ((point.n + 3) // 4)


def workspace_bytes(point: Point) -> int:
    """As kernels/workspace.cuh lays it out."""
    pending = 16 * ((point.K + 3) // 4) if point.sampler == "direct" else 0
    return ENTRY_BYTES * point.K + owner_bytes(point) + pending


def workspaces_in(memory: int, size: int) -> int:
    """How many of that size a launch may take of so many bytes."""
    return max(1, int(WORKSPACE_SHARE * memory) // max(size, 1))


def shared_bytes(point: Point, in_shared: int) -> int:
    return (0, owner_bytes(point), workspace_bytes(point))[in_shared]


def resident_blocks(point: Point, limits: Limits, threads: int, in_shared: int) -> int:
    """How many blocks one multiprocessor holds at once: 0 if the workspace does not fit."""
    shared = shared_bytes(point, in_shared) + STATIC_SHARED_BYTES
    if shared > limits.shared_a_block:
        return 0
    by_memory = max(1, limits.shared_a_multiprocessor // (shared + RESERVED_SHARED_BYTES))
    return min(limits.blocks_a_multiprocessor, by_memory, RESIDENT_THREADS // threads)


def shapes_for(point: Point, limits: Limits) -> list[Shape]:
    """The shapes worth timing, the likeliest first.

    A block should be the smallest that still fills the multiprocessor: its threads idle at the end of
    greedy and in narrow levels of the search, and the fewer they are the less that wastes.
    """
    # Search entries are written to all the time only where greedy leaves many functions.
    places = (2, 1, 0) if point.sampler == "direct" or point.n < 2 * point.K else (1, 2, 0)
    largest = max(32, point.K // 4)
    likely: list[Shape] = []
    unlikely: list[Shape] = []
    for in_shared in places:
        filling = [
            Shape(threads, in_shared)
            for threads in BLOCK_SIZES
            if threads * resident_blocks(point, limits, threads, in_shared) >= RESIDENT_THREADS // 2
            and (in_shared or threads >= min(point.K // 200, 512))
        ]
        fitting = [shape for shape in filling if shape.threads <= largest]
        likely += fitting[:1]
        unlikely += fitting[1:3]
    if point.n >= point.K and not resident_blocks(point, limits, 32, 1):
        # A thread needs many functions to even out long scans, and few where every row is a few darts.
        functions_a_thread = 8 if point.sampler == "direct" else 32
        parts = point.K // (SPREAD_THREADS * functions_a_thread)
        if parts > 1:
            spread = Shape(1024, 0, parts)
            likely = [spread, *likely] if point.sampler == "direct" or point.K > 10**5 else [*likely, spread]
    return likely + unlikely
