"""Sets of trial numbers, as increasing half-open ranges that do not touch."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Ranges = tuple[tuple[int, int], ...]


def size(ranges: Ranges) -> int:
    return sum(stop - start for start, stop in ranges)


def end(ranges: Ranges) -> int:
    return ranges[-1][1] if ranges else 0


def union(*parts: Iterable[tuple[int, int]]) -> Ranges:
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(span for part in parts for span in part):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        elif start < stop:
            merged.append((start, stop))
    return tuple(merged)


def without(ranges: Ranges, removed: Ranges) -> Ranges:
    left = []
    passed = 0
    for start, stop in ranges:
        while passed < len(removed) and removed[passed][0] < stop:
            cut_start, cut_stop = removed[passed]
            if start < cut_start:
                left.append((start, cut_start))
            start = max(start, cut_stop)
            if cut_stop > stop:
                break
            passed += 1
        if start < stop:
            left.append((start, stop))
    return tuple(left)


def common(ranges: Ranges, other: Ranges) -> Ranges:
    return without(ranges, without(ranges, other))


def first(ranges: Ranges, count: int) -> Ranges:
    """The lowest `count` trials."""
    taken = []
    for start, stop in ranges:
        if count <= 0:
            break
        taken.append((start, min(stop, start + count)))
        count -= stop - start
    return tuple(taken)


def of_trials(trials: NDArray[np.int64]) -> Ranges:
    """The ranges of an increasing array of trial numbers."""
    if not len(trials):
        return ()
    breaks = np.flatnonzero(np.diff(trials) != 1)
    starts = trials[np.r_[0, breaks + 1]]
    lasts = trials[np.r_[breaks, -1]]
    return tuple(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))
