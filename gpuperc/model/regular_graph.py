"""Seeded random regular graphs. They come from Philox alone, so no library upgrade changes them."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .philox import key_of, philox

_PAIRING = 0
_SWITCHING = 1
# So few that Philox's intermediate arrays stay in the processor's cache.
_STUBS_AT_ONCE = 2**13


def regular_graph(vertices: int, degree: int, seed: int) -> NDArray[np.int32]:
    """The edges of a simple graph: a random pairing of stubs, with loops and repeats switched away.

    Each vertex has `degree` stubs, which are the ends of its edges.
    """
    if 2 * degree > vertices - 1:
        # Switching stalls in a dense graph, so draw the sparse complement.
        absent = regular_graph(vertices, vertices - 1 - degree, seed)
        present = np.triu(np.ones((vertices, vertices), bool), 1)
        present[absent.min(axis=1), absent.max(axis=1)] = False
        return np.argwhere(present).astype(np.int32)
    key = key_of(f"regular {vertices} {degree} {seed}")
    ends = _shuffled_stubs(key, vertices * degree) // max(degree, 1)
    first, second = ends.reshape(-1, 2).T
    edges = np.stack([np.minimum(first, second), np.maximum(first, second)], axis=1)
    _switch_until_simple(edges, vertices, _random_words(key))
    return edges


def _shuffled_stubs(key: tuple[int, int], count: int) -> NDArray[np.int32]:
    """The stubs in the order of their random ranks."""
    # Sorting values is several times quicker than argsort, so each stub replaces its rank's low bits.
    stub_bits = count.bit_length()
    packed = np.empty(count, np.uint64)
    for start in range(0, count, _STUBS_AT_ONCE):
        some = np.arange(start, min(start + _STUBS_AT_ONCE, count), dtype=np.uint64)
        packed[start : start + len(some)] = ((_ranks(key, some) >> stub_bits) << stub_bits) | some
    packed.sort()
    stubs = (packed & (2**stub_bits - 1)).astype(np.int32)
    # The few stubs whose high bits tie are put in order by their whole ranks.
    packed >>= stub_bits
    ties = np.flatnonzero(packed[1:] == packed[:-1])
    tied = np.union1d(ties, ties + 1)
    stubs[tied] = stubs[tied][np.argsort(_ranks(key, stubs[tied]), kind="stable")]
    return stubs


def _ranks(key: tuple[int, int], stubs: NDArray[np.integer]) -> NDArray[np.uint64]:
    high, low, _, _ = philox(key, stubs, 0, 0, _PAIRING)
    return (high << np.uint64(32)) | low


def _random_words(key: tuple[int, int]) -> Iterator[int]:
    for batch in itertools.count():
        yield from philox(key, np.arange(1024), batch, 0, _SWITCHING)[0].tolist()


def _switch_until_simple(edges: NDArray[np.int32], vertices: int, words: Iterator[int]) -> None:
    """Swaps an end of each loop or repeated edge with an end of a random edge."""
    codes = edges[:, 0].astype(np.int64) * vertices + edges[:, 1]
    at_first = np.sort(codes)
    added: Counter[int] = Counter()

    def code(u: int, v: int) -> int:
        return min(u, v) * vertices + max(u, v)

    def copies(u: int, v: int) -> int:
        edge = code(u, v)
        return int(at_first.searchsorted(edge, "right") - at_first.searchsorted(edge)) + added[edge]

    repeated = at_first[1:][at_first[1:] == at_first[:-1]]
    suspects = np.flatnonzero((edges[:, 0] == edges[:, 1]) | np.isin(codes, repeated)).tolist()
    while suspects:
        a, b = edges[suspects[-1]].tolist()
        if a != b and copies(a, b) == 1:
            suspects.pop()
            continue
        other, end = divmod(next(words) % edges.size, 2)
        c = int(edges[other, end])
        d = int(edges[other, 1 - end])
        if other != suspects[-1] and a != c and not copies(a, c):
            added.subtract([code(a, b), code(c, d)])
            added.update([code(a, c), code(b, d)])
            edges[suspects[-1]] = sorted((a, c))
            edges[other] = sorted((b, d))
            suspects[-1] = other
