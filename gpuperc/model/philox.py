"""Philox4x32-10 on NumPy arrays, and the hash that turns a description into its key."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike, NDArray

MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
LOW_WORD = 0xFFFFFFFF


def key_of(description: str) -> tuple[int, int]:
    """The first two little-endian words of the description's SHA-256."""
    digest = hashlib.sha256(description.encode()).digest()
    return int.from_bytes(digest[:4], "little"), int.from_bytes(digest[4:8], "little")


def philox(key: tuple[int, int], *counter: ArrayLike) -> tuple[NDArray[np.uint64], ...]:
    """Four random 32-bit words for each counter of four words. The counter's words broadcast."""
    x, y, z, w = np.broadcast_arrays(*(np.asarray(word, np.uint64) for word in counter))
    for round_ in range(10):
        first, second = ((part + round_ * step) & LOW_WORD for part, step in zip(key, KEY_STEPS, strict=True))
        a, b = x * MULTIPLIERS[0], z * MULTIPLIERS[1]
        x, y, z, w = (b >> 32) ^ y ^ first, b & LOW_WORD, (a >> 32) ^ w ^ second, a & LOW_WORD
    return x, y, z, w
