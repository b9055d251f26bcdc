"""Rows read from a whole placement that is kept as a bitmap for each message.

It suits few nodes, or many copies.
"""

from typing import NamedTuple

import numpy as np

from ....jit import implements, llvm_inline
from ..simd import lowest_bit
from ..workspace import Words, Workspace, signed
from . import interface as source
from .interface import ISOLATED, TAKEN
from .scan import first_word


class BitmapRows(NamedTuple):
    """A batch of placements. Its trials are numbered from 0."""

    K: int
    n: int
    m: int
    inputs: int
    functions: Words
    """Flat: function k's messages start at k * inputs."""
    words: int
    bits: Words


@implements(source.prepare, BitmapRows)
def prepare(rows: BitmapRows, trial: int, threshold: int) -> None:
    """The batch is already drawn."""


@llvm_inline
def _holders(rows: BitmapRows, trial: int, message: int, word: int) -> int:
    return signed(rows.bits[np.uint64((trial * rows.m + message) * rows.words + word)])


@llvm_inline
def _covering(rows: BitmapRows, trial: int, function: int, word: int) -> int:
    first = function * rows.inputs
    last = first + rows.inputs - 1
    # The first and the last input stand outside the loop, so that pairs never enter it.
    covering = _holders(rows, trial, signed(rows.functions[np.uint64(first)]), word)
    covering &= _holders(rows, trial, signed(rows.functions[np.uint64(last)]), word)
    for slot in range(first + 1, last):
        covering &= _holders(rows, trial, signed(rows.functions[np.uint64(slot)]), word)
    return covering


@implements(source.first_free, BitmapRows)
def first_free(rows: BitmapRows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    word = first_word(function, rows.words)
    is_covered = False
    # Two words at a time, which halves the branches that depend on the placement.
    for _ in range(0, rows.words, 2):
        following = word + 1 if word + 1 < rows.words else 0
        covering = _covering(rows, trial, function, word) | (
            _covering(rows, trial, function, following) << 32
        )
        free = covering & (work.free[np.uint64(word)] | (signed(work.free[np.uint64(following)]) << 32))
        if free:
            bit = lowest_bit(free)
            return 32 * (word if bit < 32 else following) + (bit & 31)
        is_covered |= covering != 0
        word = following + 1 if following + 1 < rows.words else 0
    return TAKEN if is_covered else ISOLATED


@implements(source.list_row, BitmapRows)
def list_row(rows: BitmapRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    for word in range(rows.words):
        covering = _covering(rows, trial, function, word)
        while covering:
            out[np.uint64(at)] = 32 * word + lowest_bit(covering)
            at += 1
            covering &= covering - 1
    return at


@implements(source.count_missing, BitmapRows)
def count_missing(rows: BitmapRows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    missing = 0
    for message in range(rows.m if isolated else 0):
        held = 0
        for word in range(rows.words):
            held |= _holders(rows, trial, message, word)
        missing += held == 0
    return missing
