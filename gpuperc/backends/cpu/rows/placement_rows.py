"""Rows read from a real placement, whose cells are drawn bit plane by bit plane, only as far as needed."""

from typing import NamedTuple

import numpy as np

from ....jit import implements, llvm_inline, numba_inline
from ....model.stream import UNIFORM_BITS
from ..laws.bernoulli import DEPTHS, compare_planes, draw_planes, holders
from ..simd import VECTOR_WIDTH, WordVector, element, load, lowest_bit, nonzero_mask
from ..workspace import Words, Workspace, has, remove, signed
from . import interface as source
from . import sieve
from .cache import forget_rows
from .interface import ISOLATED, TAKEN
from .outage import missing_among_isolated
from .scan import first_free_of_row, first_word
from .stored import store_messages


class PlacementRows(NamedTuple):
    """A word is 32 nodes. Arrays over words go on past the last, round again, so any load is in bounds."""

    key: int
    K: int
    n: int
    max_threshold: int
    inputs: int
    words: int
    functions: Words
    """Flat: function k's messages start at k * inputs."""
    first_uses: np.ndarray
    word_numbers: Words
    valid: Words
    """The bits of each word that are nodes."""
    stored: Words
    """Where messages serve many functions, their rows at `stored_threshold[0]`. Else empty."""
    stored_threshold: np.ndarray
    screens: Words
    """Where greedy scans most of each row, each message's cells that pass the sieve's screen. Else empty."""
    sieve: Words


@llvm_inline
def covering(
    rows: PlacementRows,
    trial: int,
    function: int,
    word: int,
    threshold: int,
    among: WordVector,
    wanted: WordVector,
) -> WordVector:
    """The covering nodes in a vector of words. Past the first `wanted` one there may be false ones."""
    first = np.uint64(function * rows.inputs)
    words = load(rows.word_numbers, word)
    alive = among
    if threshold == rows.stored_threshold[0]:
        for slot in range(rows.inputs):
            alive = alive & load(
                rows.stored, rows.functions[first + np.uint64(slot)] * (rows.words + VECTOR_WIDTH) + word
            )
    elif rows.inputs == 2 and threshold > 0:
        a = signed(rows.functions[first])
        b = signed(rows.functions[first + np.uint64(1)])
        tied_a = tied_b = alive
        for depth in range(DEPTHS):
            alive, tied_a = compare_planes(
                draw_planes(rows.key, trial, a, words, depth), depth, threshold, alive, tied_a
            )
            alive, tied_b = compare_planes(
                draw_planes(rows.key, trial, b, words, depth), depth, threshold, alive, tied_b
            )
            unsettled = alive & (tied_a | tied_b)
            if not nonzero_mask(unsettled) or _first_is_settled(alive & wanted, unsettled):
                break
    else:
        for slot in range(rows.inputs):
            message = signed(rows.functions[first + np.uint64(slot)])
            alive = holders(rows.key, trial, message, words, threshold, alive)
    return alive


@llvm_inline
def _first_is_settled(candidates: WordVector, unsettled: WordVector) -> bool:
    if not nonzero_mask(candidates & ~unsettled):
        return False
    index = lowest_bit(nonzero_mask(candidates))
    bits = element(candidates, index)
    return not (bits & -bits & element(unsettled, index))


@implements(source.prepare, PlacementRows)
def prepare(rows: PlacementRows, trial: int, threshold: int) -> None:
    if len(rows.stored):
        store_messages(rows, trial, threshold)
    elif len(rows.screens):
        sieve.store_screens(rows, trial)


@implements(source.first_free, PlacementRows)
def first_free(rows: PlacementRows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    return first_free_of_row(rows, trial, function, threshold, work)


@implements(source.any_matching, PlacementRows)
@implements(source.greedy, PlacementRows)
def greedy(rows: PlacementRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    source.prepare(rows, trial, threshold)
    if work.reads_all_rows:
        forget_rows(rows, work)
    for word in range(rows.words + VECTOR_WIDTH):
        work.free[word] = rows.valid[word] if word < 2 * rows.words else 0
    roots = isolated = 0
    sifts = sieve.applies(rows, threshold)
    for function in range(rows.K):
        is_full = function - roots - isolated == rows.n
        if function % sieve.BATCH == 0:
            sifts &= not is_full
            if sifts:
                sieve.choose(rows, trial, function, threshold, work.free)
        node = sieve.choice(rows, function) if sifts else 0
        # An earlier function of the batch may have taken the sieve's choice.
        if not sifts or (node < TAKEN and not has(work.free, node)):
            node = _scan_for_free(rows, trial, function, threshold, work.free, is_full)
        if node < TAKEN:
            work.owner[np.uint64(node)] = function
            remove(work.free, node)
            if node < 32 * VECTOR_WIDTH:
                remove(work.free, node + 32 * rows.words)
        elif node == TAKEN:
            work.roots[roots] = function
            roots += 1
        else:
            isolated += 1
            work.roots[rows.K - isolated] = function
    return roots, isolated


@numba_inline
def _scan_for_free(
    rows: PlacementRows, trial: int, function: int, threshold: int, free: Words, is_full: bool
) -> int:
    """The first free node of the function's scan; else TAKEN if some node covers it; else ISOLATED."""
    word = first_word(function, rows.words)
    outcome = ISOLATED
    for _ in range(0, rows.words, VECTOR_WIDTH):
        wanted = load(free, word)
        among = wanted if outcome == TAKEN else load(rows.valid, word)
        found = covering(rows, trial, function, word, threshold, among, wanted)
        if nonzero_mask(found & wanted):
            index = lowest_bit(nonzero_mask(found & wanted))
            return 32 * rows.word_numbers[np.uint64(word + index)] + lowest_bit(
                element(found & wanted, index)
            )
        outcome = TAKEN if nonzero_mask(found) else outcome
        if is_full and outcome == TAKEN:
            break
        word = sieve.next_word(rows, word)
    return outcome


@implements(source.list_row, PlacementRows)
def list_row(rows: PlacementRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    if sieve.applies(rows, threshold):
        return sieve.list_row(rows, trial, function, threshold, out, at)
    if rows.inputs == 2 and threshold == rows.stored_threshold[0]:
        return _list_stored_pair(rows, function, out, at)
    for word in range(0, rows.words, VECTOR_WIDTH):
        valid = load(rows.valid, word)
        found = covering(rows, trial, function, word, threshold, valid, valid & 0)
        found_words = nonzero_mask(found) & ((1 << min(VECTOR_WIDTH, rows.words - word)) - 1)
        while found_words:
            index = lowest_bit(found_words)
            bits = element(found, index)
            while bits:
                out[np.uint64(at)] = 32 * (word + index) + lowest_bit(bits)
                at += 1
                bits &= bits - 1
            found_words &= found_words - 1
    return at


@llvm_inline
def _list_stored_pair(rows: PlacementRows, function: int, out: Words, at: int) -> int:
    """Gathers the words that have a node before it looks into them, which spares a branch on each word."""
    stride = rows.words + VECTOR_WIDTH
    a = rows.functions[np.uint64(2 * function)] * stride
    b = rows.functions[np.uint64(2 * function + 1)] * stride
    for first in range(0, rows.words, 32):
        found_words = 0
        for word in range(first, min(first + 32, rows.words), VECTOR_WIDTH):
            found = load(rows.stored, a + word) & load(rows.stored, b + word)
            found_words |= nonzero_mask(found) << (word - first)
        found_words &= (1 << min(32, rows.words - first)) - 1
        while found_words:
            word = first + lowest_bit(found_words)
            bits = signed(rows.stored[np.uint64(a + word)] & rows.stored[np.uint64(b + word)])
            while bits:
                out[np.uint64(at)] = 32 * word + lowest_bit(bits)
                at += 1
                bits &= bits - 1
            found_words &= found_words - 1
    return at


@implements(source.lowest_unseen, PlacementRows)
def lowest_unseen(rows: PlacementRows, trial: int, function: int, cap: int, seen: Words) -> tuple[int, int]:
    node = rows.n
    for word in range(0, rows.words, VECTOR_WIDTH):
        unseen = load(rows.valid, word) & ~load(seen, word)
        if not nonzero_mask(unseen):
            continue
        found = covering(rows, trial, function, word, cap, unseen, unseen & 0)
        for index in range(min(VECTOR_WIDTH, rows.words - word) if nonzero_mask(found) else 0):
            bits = element(found, index)
            while bits:
                level = _level(rows, trial, function, word + index, lowest_bit(bits), cap)
                if level < cap:
                    cap = level
                    node = 32 * (word + index) + lowest_bit(bits)
                bits &= bits - 1
    return cap, node


@llvm_inline
def _level(rows: PlacementRows, trial: int, function: int, word: int, bit: int, cap: int) -> int:
    """The largest uniform among the node's cells of the function's messages, or else at least `cap`."""
    level = 0
    for slot in range(function * rows.inputs, (function + 1) * rows.inputs):
        uniform = 0
        for depth in range(DEPTHS):
            nibble = 0
            for plane in draw_planes(rows.key, trial, signed(rows.functions[slot]), word, depth):
                nibble = (nibble << 1) | ((plane >> bit) & 1)
            shift = UNIFORM_BITS - 4 - 4 * depth
            uniform |= nibble << shift
            if uniform >= cap:
                return uniform
            if uniform + (1 << shift) <= level:
                break
        level = max(level, uniform)
    return level


@implements(source.is_missing, PlacementRows)
def is_missing(rows: PlacementRows, trial: int, message: int, threshold: int) -> bool:
    for word in range(0, rows.words, VECTOR_WIDTH):
        words = load(rows.word_numbers, word)
        if nonzero_mask(holders(rows.key, trial, message, words, threshold, load(rows.valid, word))):
            return False
    return True


@implements(source.count_missing, PlacementRows)
def count_missing(rows: PlacementRows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    return missing_among_isolated(rows, trial, threshold, work, isolated)
