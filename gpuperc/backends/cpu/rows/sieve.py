"""Placement rows of pairs at p ≤ 1/16, where a covering node has zeros in its first four planes.

One word in eight has such a node. A scan that branched on each would wait for Philox at every wrong guess,
so this screens a batch of chunks, and then settles the words that survive together. A chunk is VECTOR_WIDTH
words of one function's row.
"""

import numpy as np

from ....jit import compiled, llvm_inline
from ....model.stream import UNIFORM_BITS
from ..laws.bernoulli import compare_planes, draw_planes, has_bits_left
from ..philox import philox
from ..simd import VECTOR_WIDTH, WordVector, count_bits, load, lowest_bit, nonzero_mask, store
from ..workspace import Words, signed
from .interface import ISOLATED, TAKEN, Rows
from .scan import first_word

BATCH = 64
HIGHEST_THRESHOLD = 1 << (UNIFORM_BITS - 4)

# `rows.sieve` is these arrays, end to end. The first three have an entry for each chunk.
FUNCTIONS = 0
FIRST_WORDS = BATCH
CHOICES = 2 * BATCH
# The others have one for each surviving word, and room for a vector more.
_SURVIVORS = (BATCH + 1) * VECTOR_WIDTH
PLACES = 3 * BATCH
BITS = PLACES + _SURVIVORS
WORDS = BITS + _SURVIVORS
FIRST_INPUTS = WORDS + _SURVIVORS
SECOND_INPUTS = FIRST_INPUTS + _SURVIVORS
LENGTH = SECOND_INPUTS + _SURVIVORS


@llvm_inline
def applies(rows: Rows, threshold: int) -> bool:
    is_sparse = 0 < threshold <= HIGHEST_THRESHOLD
    return is_sparse and rows.inputs == 2 and threshold != rows.stored_threshold[0]


@llvm_inline
def next_word(rows: Rows, word: int) -> int:
    return word + VECTOR_WIDTH - (rows.words if word + VECTOR_WIDTH >= rows.words else 0)


@llvm_inline
def _screen(rows: Rows, trial: int, message: int, word: int) -> WordVector:
    """The cells of a vector of words that have zeros in their first four planes."""
    x, y, z, w = philox(rows.key, trial, load(rows.word_numbers, word), message)
    return load(rows.valid, word) & ~(x | y | z | w)


@compiled
def store_screens(rows: Rows, trial: int) -> None:
    stride = rows.words + VECTOR_WIDTH
    for message in range(len(rows.screens) // stride):
        for word in range(0, rows.words, VECTOR_WIDTH):
            store(rows.screens, message * stride + word, _screen(rows, trial, message, word))
        wrap_round(rows, rows.screens, message * stride)


@llvm_inline
def wrap_round(rows: Rows, kept: Words, start: int) -> None:
    """Repeats a kept row's first words after its last."""
    if rows.words >= VECTOR_WIDTH:
        store(kept, start + rows.words, load(kept, start))
        return
    for word in range(rows.words, rows.words + VECTOR_WIDTH):
        kept[start + word] = kept[start + word - rows.words]


@compiled
def _sift(rows: Rows, trial: int, threshold: int, chunks: int) -> int:
    """How many words survive. PLACES has each one's place in the chunks, and BITS its covering nodes."""
    key = rows.key
    sieve = rows.sieve
    stride = rows.words + VECTOR_WIDTH
    for chunk in range(chunks):
        first = np.uint64(2 * sieve[FUNCTIONS + chunk])
        word = signed(sieve[FIRST_WORDS + chunk])
        message = signed(rows.functions[first])
        partner = signed(rows.functions[first + np.uint64(1)])
        if len(rows.screens):
            passed = load(rows.screens, message * stride + word) & load(rows.screens, partner * stride + word)
        else:
            passed = _screen(rows, trial, message, word) & _screen(rows, trial, partner, word)
        store(sieve, BITS + chunk * VECTOR_WIDTH, passed)
    survivors = 0
    for first_place in range(0, chunks * VECTOR_WIDTH, 4 * VECTOR_WIDTH):
        # One mask for four chunks, so that the loop over its bits ends less often.
        places = 0
        for offset in range(0, 4 * VECTOR_WIDTH, VECTOR_WIDTH):
            places |= nonzero_mask(load(sieve, BITS + first_place + offset)) << offset
        places &= (1 << min(4 * VECTOR_WIDTH, chunks * VECTOR_WIDTH - first_place)) - 1
        end = survivors + count_bits(places)
        # Six at a time, whether or not there are so many, since a wrong guess at a branch costs more.
        while places:
            for index in range(survivors, survivors + 6):
                sieve[np.uint64(PLACES + index)] = first_place + lowest_bit(places)
                places &= places - 1
            survivors += 6
        survivors = end
    for index in range(survivors):
        place = sieve[PLACES + index]
        first = np.uint64(2 * sieve[FUNCTIONS + place // VECTOR_WIDTH])
        word = sieve[FIRST_WORDS + place // VECTOR_WIDTH] + place % VECTOR_WIDTH
        sieve[FIRST_INPUTS + index] = rows.functions[first]
        sieve[SECOND_INPUTS + index] = rows.functions[first + np.uint64(1)]
        sieve[WORDS + index] = rows.word_numbers[np.uint64(word)]
        sieve[BITS + index] = sieve[np.uint64(BITS + place)]
    store(sieve, BITS + survivors, load(sieve, BITS) & 0)
    for index in range(0, survivors, VECTOR_WIDTH):
        a = load(sieve, FIRST_INPUTS + index)
        b = load(sieve, SECOND_INPUTS + index)
        words = load(sieve, WORDS + index)
        alive = tied_a = tied_b = load(sieve, BITS + index)
        depth = signed(1)
        while has_bits_left(threshold, depth) and nonzero_mask(alive & (tied_a | tied_b)):
            alive, tied_a = compare_planes(
                draw_planes(key, trial, a, words, depth), depth, threshold, alive, tied_a
            )
            alive, tied_b = compare_planes(
                draw_planes(key, trial, b, words, depth), depth, threshold, alive, tied_b
            )
            depth += 1
        store(sieve, BITS + index, alive)
    return survivors


@llvm_inline
def choose(rows: Rows, trial: int, first: int, threshold: int, free: Words) -> None:
    """Finds for BATCH functions, from `first` on, the first node of each one's scan that is free now."""
    sieve = rows.sieve
    scanning = min(BATCH, rows.K - first)
    for chunk in range(scanning):
        sieve[FUNCTIONS + chunk] = first + chunk
        sieve[FIRST_WORDS + chunk] = first_word(first + chunk, rows.words)
        sieve[CHOICES + chunk] = ISOLATED
    for _ in range(0, rows.words, VECTOR_WIDTH):
        # Backwards, so that a function's first free node is written last.
        for index in range(_sift(rows, trial, threshold, scanning) - 1, -1, -1):
            word = sieve[np.uint64(WORDS + index)]
            covering = sieve[np.uint64(BITS + index)]
            chunk = sieve[np.uint64(PLACES + index)] // VECTOR_WIDTH
            slot = np.uint64(CHOICES + sieve[FUNCTIONS + chunk] % BATCH)
            node = 32 * word + lowest_bit(covering & free[word])
            otherwise = min(sieve[slot], ISOLATED - (covering != 0))
            # `node` if it is free, without a branch.
            sieve[slot] = otherwise + ((node - otherwise) & -((covering & free[word]) != 0))
        kept = 0
        for chunk in range(scanning):
            function = sieve[FUNCTIONS + chunk]
            sieve[np.uint64(FIRST_WORDS + kept)] = next_word(rows, signed(sieve[FIRST_WORDS + chunk]))
            sieve[np.uint64(FUNCTIONS + kept)] = function
            kept += sieve[CHOICES + function % BATCH] >= TAKEN
        scanning = kept
        if not scanning:
            break


@llvm_inline
def choice(rows: Rows, function: int) -> int:
    return signed(rows.sieve[np.uint64(CHOICES + function % BATCH)])


@llvm_inline
def list_row(rows: Rows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    sieve = rows.sieve
    for first in range(0, rows.words, BATCH * VECTOR_WIDTH):
        chunks = min(BATCH, (rows.words - first + VECTOR_WIDTH - 1) // VECTOR_WIDTH)
        for chunk in range(chunks):
            sieve[FUNCTIONS + chunk] = function
            sieve[FIRST_WORDS + chunk] = first + chunk * VECTOR_WIDTH
        for index in range(_sift(rows, trial, threshold, chunks)):
            word = first + sieve[PLACES + index]
            covering = signed(sieve[BITS + index])
            while covering and word < rows.words:
                out[np.uint64(at)] = 32 * word + lowest_bit(covering)
                at += 1
                covering &= covering - 1
    return at
