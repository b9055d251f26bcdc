"""Seeded random regular graphs. They come from Philox alone, so no library upgrade changes them."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .philox import key_of, philox

_PAIRING, _SWITCHING = 0, 1


def regular_graph(vertices: int, degree: int, seed: int) -> NDArray[np.int32]:
    """The edges of a simple graph: a random pairing of stubs, with loops and repeats switched away."""
    if 2 * degree > vertices - 1:
        # Switching stalls in a dense graph, so draw the sparse complement.
        absent = regular_graph(vertices, vertices - 1 - degree, seed)
        present = np.triu(np.ones((vertices, vertices), bool), 1)
        present[absent.min(axis=1), absent.max(axis=1)] = False
        return np.argwhere(present).astype(np.int32)
    key = key_of(f"regular {vertices} {degree} {seed}")
    high, low, _, _ = philox(key, np.arange(vertices * degree), 0, 0, _PAIRING)
    stubs = np.argsort(high << 32 | low, kind="stable") // max(degree, 1)
    edges = np.sort(stubs.reshape(-1, 2), axis=1)
    _switch_until_simple(edges, vertices, _random_words(key))
    return edges.astype(np.int32)


def _random_words(key: tuple[int, int]) -> Iterator[int]:
    for batch in itertools.count():
        yield from philox(key, np.arange(1024), batch, 0, _SWITCHING)[0].tolist()


def _switch_until_simple(edges: NDArray[np.int64], vertices: int, words: Iterator[int]) -> None:
    def code(u: int, v: int) -> int:
        return min(u, v) * vertices + max(u, v)

    codes = edges[:, 0] * vertices + edges[:, 1]
    copies = Counter(codes.tolist())
    repeated = [edge for edge, count in copies.items() if count > 1]
    suspects = np.flatnonzero((edges[:, 0] == edges[:, 1]) | np.isin(codes, repeated)).tolist()
    while suspects:
        a, b = edges[suspects[-1]].tolist()
        if a != b and copies[code(a, b)] == 1:
            suspects.pop()
            continue
        other, end = divmod(next(words) % edges.size, 2)
        c, d = int(edges[other, end]), int(edges[other, 1 - end])
        if other != suspects[-1] and a != c and not copies[code(a, c)]:
            copies.subtract([code(a, b), code(c, d)])
            copies.update([code(a, c), code(b, d)])
            edges[suspects[-1]], edges[other] = sorted((a, c)), sorted((b, d))
            suspects[-1] = other
