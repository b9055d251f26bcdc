"""Placement rows of pairs at p ≤ 1/16, where a covering node has zeros in its first four planes.

One word in eight has such a node. A scan that branched on each would wait for Philox at every wrong guess,
so this screens a batch of chunks (LANES words of one function), and then settles the survivors together.
"""

import numpy as np

from ....jit import inlined, routine
from ....model.philox import LOW_WORD
from ....model.stream import UNIFORM_BITS
from ..laws.bernoulli import compare_planes, has_bits_left
from ..philox import philox
from ..simd import LANES, load, lowest_bit, occupied, store
from ..workspace import Words, signed
from .interface import Rows

BATCH = 64
# In place of a node: some nodes cover the function but none of them is free; or none covers it.
TAKEN, ISOLATED = LOW_WORD - 1, LOW_WORD

# `rows.sieve` is these arrays, end to end: three over the chunks, then five over the surviving words.
FUNCTIONS, FIRST_WORDS, CHOICES = (part * BATCH for part in range(3))
PLACES, BITS, WORDS, A, B, LENGTH = (3 * BATCH + part * (BATCH + 1) * LANES for part in range(6))


@inlined
def applies(rows: Rows, threshold: int) -> bool:
    is_sparse = 0 < threshold <= 1 << UNIFORM_BITS - 4
    return is_sparse and rows.inputs == 2 and threshold != rows.stored_threshold[0]


@inlined
def first_word(rows: Rows, function: int) -> int:
    return (function * 0x9E3779B9 & LOW_WORD) * rows.words >> 32


@inlined
def next_word(rows: Rows, word: int) -> int:
    return word + LANES - (rows.words if word + LANES >= rows.words else 0)


@routine
def _sift(rows: Rows, trial: int, threshold: int, chunks: int) -> int:
    """How many words survive. Each has its chunk and lane in PLACES, and its covering nodes in BITS."""
    key, sieve = rows.key, rows.sieve
    for chunk in range(chunks):
        first, word = np.uint64(2 * sieve[FUNCTIONS + chunk]), sieve[FIRST_WORDS + chunk]
        words = load(rows.word_numbers, word)
        x, y, z, w = philox(key, trial, words, rows.functions[first])
        alive = load(rows.valid, word) & ~(x | y | z | w)
        x, y, z, w = philox(key, trial, words, rows.functions[first + np.uint64(1)])
        store(sieve, BITS + chunk * LANES, alive & ~(x | y | z | w))
    survivors = 0
    for place in range(chunks * LANES):
        sieve[np.uint64(PLACES + survivors)] = place
        survivors += sieve[BITS + place] != 0
    for index in range(survivors):
        place = sieve[PLACES + index]
        first = np.uint64(2 * sieve[FUNCTIONS + place // LANES])
        sieve[A + index], sieve[B + index] = rows.functions[first], rows.functions[first + np.uint64(1)]
        sieve[WORDS + index] = rows.word_numbers[
            np.uint64(sieve[FIRST_WORDS + place // LANES] + place % LANES)
        ]
        sieve[BITS + index] = sieve[np.uint64(BITS + place)]
    store(sieve, BITS + survivors, load(sieve, BITS) & 0)
    for index in range(0, survivors, LANES):
        a, b, words = load(sieve, A + index), load(sieve, B + index), load(sieve, WORDS + index)
        alive = tied_a = tied_b = load(sieve, BITS + index)
        depth = signed(1)
        while has_bits_left(threshold, depth) and occupied(alive & (tied_a | tied_b)):
            alive, tied_a = compare_planes(key, trial, a, words, depth, threshold, alive, tied_a)
            alive, tied_b = compare_planes(key, trial, b, words, depth, threshold, alive, tied_b)
            depth += 1
        store(sieve, BITS + index, alive)
    return survivors


@inlined
def choose(rows: Rows, trial: int, first: int, threshold: int, free: Words) -> None:
    """Finds for BATCH functions, from `first` on, the first node of each one's scan that is free now."""
    sieve, scanning = rows.sieve, min(BATCH, rows.K - first)
    for chunk in range(scanning):
        sieve[FUNCTIONS + chunk], sieve[FIRST_WORDS + chunk] = first + chunk, first_word(rows, first + chunk)
        sieve[CHOICES + chunk] = ISOLATED
    for _ in range(0, rows.words, LANES):
        # Backwards, so that a function's first free node is written last.
        for index in range(_sift(rows, trial, threshold, scanning) - 1, -1, -1):
            word, bits = sieve[np.uint64(WORDS + index)], sieve[np.uint64(BITS + index)]
            chunk = sieve[np.uint64(PLACES + index)] // LANES
            slot = np.uint64(CHOICES + sieve[FUNCTIONS + chunk] % BATCH)
            node, otherwise = (
                32 * word + lowest_bit(bits & free[word]),
                min(sieve[slot], ISOLATED - (bits != 0)),
            )
            sieve[slot] = otherwise + (node - otherwise & -(bits & free[word] != 0))
        kept = 0
        for chunk in range(scanning):
            function, word = sieve[FUNCTIONS + chunk], next_word(rows, signed(sieve[FIRST_WORDS + chunk]))
            sieve[np.uint64(FUNCTIONS + kept)], sieve[np.uint64(FIRST_WORDS + kept)] = function, word
            kept += sieve[CHOICES + function % BATCH] >= TAKEN
        scanning = kept
        if not scanning:
            break


@inlined
def choice(rows: Rows, function: int) -> int:
    return signed(rows.sieve[np.uint64(CHOICES + function % BATCH)])


@inlined
def list_row(rows: Rows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    sieve = rows.sieve
    for first in range(0, rows.words, BATCH * LANES):
        chunks = min(BATCH, (rows.words - first + LANES - 1) // LANES)
        for chunk in range(chunks):
            sieve[FUNCTIONS + chunk], sieve[FIRST_WORDS + chunk] = function, first + chunk * LANES
        for index in range(_sift(rows, trial, threshold, chunks)):
            word, bits = first + sieve[PLACES + index], signed(sieve[BITS + index])
            while bits and word < rows.words:
                out[np.uint64(at)] = 32 * word + lowest_bit(bits)
                at += 1
                bits &= bits - 1
    return at
