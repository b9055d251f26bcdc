"""The chains' random words, and the integer tables that they are compared with. docs/rare.md has the layout.

Whatever is computed here decides results, so it uses exact arithmetic, never the machine's maths library.
"""

import decimal
from decimal import Decimal
from functools import lru_cache

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from ..jit import llvm_inline
from ..model.philox import KEY_STEPS, LOW_WORD, MULTIPLIERS
from ..model.point import Point
from ..model.rare import WHOLE_WAY, is_reduced

EXACT = decimal.Context(prec=60)
Key = tuple[int, int]
Words = NDArray[np.uint32]


@llvm_inline
def draw_blocks(key: Key, trial: int, step: int, start: int, stop: int, words: Words) -> None:
    """Writes a step's Philox4x32-10 blocks from `start` to `stop`, four words to a block."""
    low = uint64(LOW_WORD)
    half = uint64(32)
    for block in range(start, stop):
        x = uint64(trial) & low
        y = uint64(block) & low
        z = uint64(trial) >> half
        w = uint64(step) & low
        first_key = uint64(key[0])
        second_key = uint64(key[1])
        for _ in range(10):
            a = (x & low) * uint64(MULTIPLIERS[0])
            b = (z & low) * uint64(MULTIPLIERS[1])
            x, y, z, w = (b >> half) ^ y ^ first_key, b, (a >> half) ^ w ^ second_key, a
            first_key += uint64(KEY_STEPS[0])
            second_key += uint64(KEY_STEPS[1])
        at = uint64(4 * block)
        words[at] = x
        words[at + uint64(1)] = y
        words[at + uint64(2)] = z
        words[at + uint64(3)] = w


def rate_of(point: Point) -> Decimal:
    """−ln(1 − p), for the p with which the chains hold one of their messages."""
    assert point.p is not None
    with decimal.localcontext(EXACT):
        power = point.workload.inputs if is_reduced(point.workload) else 1
        return -(1 - Decimal(point.p) ** power).ln()


@lru_cache(maxsize=16)
def dart_table(rate: Decimal, messages: int) -> NDArray[np.uint64]:
    """A node gets more than i darts when its 64-bit uniform exceeds entry i. None exceeds the last."""
    entries: list[int] = []
    with decimal.localcontext(EXACT):
        # The mean counts the darts that are thrown away to keep the messages exactly equally likely.
        mean = rate * 2**32 / (2**32 // messages)
        chance = (-mean).exp()
        tail = 1 - chance
        while not entries or entries[-1] < 2**64 - 1:
            entries.append(max(0, 2**64 - 1 - round(tail * 2**64)))
            chance *= mean / len(entries)
            tail -= chance
    return np.array(entries, np.uint64)


@lru_cache(maxsize=16)
def sweep_thresholds(rate: Decimal, sweeps: int, share: int) -> NDArray[np.int64]:
    """p · 2³², rounded, at first and after each sweep, as −ln(1 − p) rises evenly to a share of `rate`."""
    with decimal.localcontext(EXACT):
        rise = rate * share / (WHOLE_WAY * sweeps)
        return np.array([round((1 - (-rise * sweep).exp()) * 2**32) for sweep in range(sweeps + 1)], np.int64)
