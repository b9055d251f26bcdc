"""The memory of one trial in flight, reused from each trial to the next."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...jit import inlined
from .simd import LANES

Words = NDArray[np.uint32]
NONE = 0xFFFFFFFF
# numba compiles a callee anew for each type of integer, and for each literal, that it is given.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
CACHED_NODES_PER_FUNCTION = 24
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
    """Of each node, in an auction."""


def _lengths(K: int, n: int) -> list[int]:
    bitmap = n // 32 + 1 + LANES
    # The cache always leaves room for one more row of any length.
    cache = min(CACHED_NODES_PER_FUNCTION * K, MOST_CACHED_NODES) + longest_row.py_func(n)
    return [n, bitmap, bitmap, K, K, K, K, cache, 1]


def size_in_bytes(K: int, n: int) -> int:
    return 4 * sum(_lengths(K, n)) + n


def allocate(K: int, n: int) -> Workspace:
    return Workspace._make(
        [*(np.empty(length, np.uint32) for length in _lengths(K, n)), np.empty(n, np.uint8)]
    )


@inlined
def longest_row(n: int) -> int:
    """With its length, and with the repeats that a single layer of darts may have."""
    return n + 256


@inlined
def has(bitmap: Words, node: int) -> int:
    return bitmap[np.uint64(node >> 5)] >> (node & 31) & 1


@inlined
def add(bitmap: Words, node: int) -> None:
    bitmap[np.uint64(node >> 5)] |= 1 << (node & 31)


@inlined
def remove(bitmap: Words, node: int) -> None:
    bitmap[np.uint64(node >> 5)] &= ~(1 << (node & 31))


@inlined
def fill(words: Words, count: int, value: int) -> None:
    for index in range(count):
        words[np.uint64(index)] = value
