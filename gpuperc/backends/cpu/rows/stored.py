"""Draws every message's row of a placement once, for workloads that read each many times."""

import numpy as np

from ....jit import compiled, llvm_inline
from ..laws.bernoulli import compare_planes, draw_planes, has_bits_left
from ..simd import VECTOR_WIDTH, WordVector, count_bits, load, lowest_bit, nonzero_mask, store
from ..workspace import signed
from .interface import Rows
from .sieve import BITS, FIRST_INPUTS, WORDS, wrap_round

# After two blocks, one word in eight still has a cell that ties with the threshold. Those words wait in the
# sieve's scratch, so that further blocks are drawn for full vectors of them.
FIRST_DEPTHS = 2
MOST_WAITING = 256
MESSAGES = FIRST_INPUTS
TIED = BITS


@compiled
def store_messages(rows: Rows, trial: int, threshold: int) -> None:
    stride = rows.words + VECTOR_WIDTH
    waiting = signed(0)
    for message in range(len(rows.stored) // stride):
        for first in range(0, rows.words, VECTOR_WIDTH):
            words = load(rows.word_numbers, first)
            alive = tied = load(rows.valid, first) & -int(threshold > 0)
            for depth in range(FIRST_DEPTHS):
                planes = draw_planes(rows.key, trial, message, words, depth)
                alive, tied = compare_planes(planes, depth, threshold, alive, tied)
            store(rows.stored, message * stride + first, alive)
            waiting = _set_aside(rows, message, first, tied, waiting)
            if waiting > MOST_WAITING:
                _settle(rows, trial, threshold, waiting)
                waiting = 0
    _settle(rows, trial, threshold, waiting)
    for start in range(0, len(rows.stored), stride):
        wrap_round(rows, rows.stored, start)
    rows.stored_threshold[0] = threshold


@llvm_inline
def _set_aside(rows: Rows, message: int, first: int, tied: WordVector, waiting: int) -> int:
    """Adds the vector's words that have a tie to those waiting, and returns how many wait then."""
    scratch = rows.sieve
    spare = TIED + MOST_WAITING + 4 * VECTOR_WIDTH
    store(scratch, spare, tied)
    members = nonzero_mask(tied) & ((1 << min(VECTOR_WIDTH, rows.words - first)) - 1)
    end = waiting + count_bits(members)
    # Three at a time, whether or not there are so many, since a wrong guess at a branch costs more.
    while True:
        for index in range(waiting, waiting + 3):
            member = lowest_bit(members) % VECTOR_WIDTH
            scratch[np.uint64(MESSAGES + index)] = message
            scratch[np.uint64(WORDS + index)] = first + member
            scratch[np.uint64(TIED + index)] = scratch[np.uint64(spare + member)]
            members &= members - 1
        waiting += 3
        if not members:
            return end


@llvm_inline
def _settle(rows: Rows, trial: int, threshold: int, waiting: int) -> None:
    """Takes from the stored rows those tied cells that turn out to be above the threshold."""
    scratch = rows.sieve
    for first in range(0, waiting, VECTOR_WIDTH):
        messages = load(scratch, MESSAGES + first)
        words = load(scratch, WORDS + first)
        alive = tied = load(scratch, TIED + first)
        depth = signed(FIRST_DEPTHS)
        while has_bits_left(threshold, depth) and nonzero_mask(tied):
            planes = draw_planes(rows.key, trial, messages, words, depth)
            alive, tied = compare_planes(planes, depth, threshold, alive, tied)
            depth += 1
        store(scratch, TIED + first, load(scratch, TIED + first) & ~alive)
    for index in range(waiting):
        at = scratch[MESSAGES + index] * (rows.words + VECTOR_WIDTH) + scratch[WORDS + index]
        rows.stored[np.uint64(at)] &= ~scratch[TIED + index]
