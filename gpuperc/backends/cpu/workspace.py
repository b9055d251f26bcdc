"""The memory of one trial in flight, reused from each trial to the next."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import llvm_inline
from .simd import VECTOR_WIDTH

Words = NDArray[np.uint32]
NONE = 0xFFFFFFFF
# numba compiles a callee anew for each type of integer, and for each literal, that it is given.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
CACHED_NODES_PER_FUNCTION = 24
SPARE_CACHED_NODES = 2**13
MOST_CACHED_NODES = 2**26


class Workspace(NamedTuple):
    owner: Words
    """The function on each node that is not free."""
    free: Words
    """A bit for each node. Node n stands for "no node": it is never free and always seen."""
    seen: Words
    roots: Words
    """Unmatched functions: those that some node covers from the front, the isolated from the back."""
    queue: Words
    """The nodes of the search tree, in the order in which they were reached."""
    reached_from: Words
    row_at: Words
    """Where `cache` has a function's row, as its length and then its nodes; or NONE."""
    cache: Words
    cache_end: Words
    prices: NDArray[np.uint8]
    """Of each node, in an auction. look_ahead.py borrows it."""
    free_neighbor: Words
    """For each function, a node of its row that was free after greedy, or n. See `reads_all_rows`."""
    reads_all_rows: bool
    """Whether the searches would read most rows anyway, and so list them all at once and look ahead.

    The source's `greedy` must then call `forget_rows`, and may leave rows of its own in the cache.
    """


def _lengths(K: int, n: int) -> dict[str, int]:
    # The cache always leaves room for one more row of any length.
    cache = min(CACHED_NODES_PER_FUNCTION * K + SPARE_CACHED_NODES, MOST_CACHED_NODES) + longest_row.py_func(
        n
    )
    return {
        "owner": n,
        **dict.fromkeys(("free", "seen"), _bitmap_words(n)),
        **dict.fromkeys(("roots", "queue", "reached_from", "row_at", "free_neighbor"), K),
        "cache": cache,
        "cache_end": 1,
    }


def size_in_bytes(K: int, n: int) -> int:
    return 4 * sum(_lengths(K, n).values()) + n


def allocate(K: int, n: int, reads_all_rows: bool = False) -> Workspace:
    arrays = {name: np.empty(length, np.uint32) for name, length in _lengths(K, n).items()}
    return Workspace(**arrays, prices=np.empty(n, np.uint8), reads_all_rows=reads_all_rows)


def node_bitmap(n: int, first_nodes: int) -> Words:
    """A bitmap with room for n nodes, in which so many of the first are set."""
    bitmap = np.zeros(_bitmap_words(n), np.uint32)
    bitmap[: first_nodes // 32] = NONE
    bitmap[first_nodes // 32] = 2 ** (first_nodes % 32) - 1
    return bitmap


def _bitmap_words(n: int) -> int:
    """With a bit for "no node", and enough after it that a vector may be loaded from any word."""
    return n // 32 + 1 + VECTOR_WIDTH


@llvm_inline
def longest_row(n: int) -> int:
    """With its length, and with the repeats that a single layer of darts may have."""
    return n + 256


@llvm_inline
def has(bitmap: Words, node: int) -> int:
    return (bitmap[np.uint64(node >> 5)] >> (node & 31)) & 1


@llvm_inline
def add(bitmap: Words, node: int) -> None:
    bitmap[np.uint64(node >> 5)] |= 1 << (node & 31)


@llvm_inline
def remove(bitmap: Words, node: int) -> None:
    bitmap[np.uint64(node >> 5)] &= ~(1 << (node & 31))


@llvm_inline
def fill(words: NDArray[Any], count: int, value: int) -> None:
    for index in range(count):
        words[np.uint64(index)] = value


@llvm_inline
def free_all_nodes(work: Workspace, n: int) -> None:
    fill(work.free, n >> 5, NONE)
    work.free[n >> 5] = (1 << (n & 31)) - 1


@llvm_inline
def move_along_path(work: Workspace, root: int, free_node: int, step: int) -> None:
    """Moves each function on a search's path one node along. Step s > 0 is the owner of `queue[s - 1]`."""
    remove(work.free, free_node)
    node = np.uint32(free_node)
    while step:
        vacated = work.queue[np.uint64(step - 1)]
        work.owner[node] = work.owner[vacated]
        node = vacated
        step = work.reached_from[np.uint64(step - 1)]
    work.owner[node] = root
