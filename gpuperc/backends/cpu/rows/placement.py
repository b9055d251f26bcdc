"""Rows read from a real placement, whose cells are drawn bit plane by bit plane, only as far as needed."""

from typing import NamedTuple

import numpy as np

from ....jit import implements, inlined, pasted, routine
from ....model.stream import UNIFORM_BITS
from ..laws.bernoulli import DEPTH_SHIFT, DEPTHS, compare_planes, holders
from ..philox import philox
from ..simd import LANES, Lanes, lane, load, lowest_bit, occupied, store
from ..workspace import Words, Workspace, has, remove, signed
from . import interface as source
from . import sieve


class PlacementRows(NamedTuple):
    """A word is 32 nodes. Arrays over words go on past the last, round again, so any load is in bounds."""

    key: int
    K: int
    n: int
    top: int
    inputs: int
    words: int
    functions: Words
    """Flat: function k's messages start at k * inputs."""
    word_numbers: Words
    valid: Words
    stored: Words
    """Where messages serve many functions, their rows at `stored_threshold[0]`. Else empty."""
    stored_threshold: np.ndarray
    sieve: Words


@inlined
def covering(
    rows: PlacementRows, trial: int, function: int, word: int, threshold: int, among: Lanes, wanted: Lanes
) -> Lanes:
    """The nodes of LANES words that cover a function. Past the first `wanted` one there may be false ones."""
    first = np.uint64(function * rows.inputs)
    words = load(rows.word_numbers, word)
    alive = among
    if threshold == rows.stored_threshold[0]:
        for slot in range(rows.inputs):
            alive = alive & load(
                rows.stored, rows.functions[first + np.uint64(slot)] * (rows.words + LANES) + word
            )
    elif rows.inputs == 2 and threshold > 0:
        a, b = signed(rows.functions[first]), signed(rows.functions[first + np.uint64(1)])
        tied_a = tied_b = alive
        for depth in range(DEPTHS):
            alive, tied_a = compare_planes(rows.key, trial, a, words, depth, threshold, alive, tied_a)
            alive, tied_b = compare_planes(rows.key, trial, b, words, depth, threshold, alive, tied_b)
            unsettled = alive & (tied_a | tied_b)
            if not occupied(unsettled) or _first_is_settled(alive & wanted, unsettled):
                break
    else:
        for slot in range(rows.inputs):
            message = signed(rows.functions[first + np.uint64(slot)])
            alive = holders(rows.key, trial, message, words, threshold, alive)
    return alive


@inlined
def _first_is_settled(candidates: Lanes, unsettled: Lanes) -> bool:
    if not occupied(candidates & ~unsettled):
        return False
    index = lowest_bit(occupied(candidates))
    bits = lane(candidates, index)
    return not bits & -bits & lane(unsettled, index)


@routine
def store_messages(rows: PlacementRows, trial: int, threshold: int) -> None:
    stride = rows.words + LANES
    for message in range(len(rows.stored) // stride):
        for word in range(0, rows.words + LANES, LANES):
            at = min(word, rows.words)
            held = holders(
                rows.key, trial, message, load(rows.word_numbers, at), threshold, load(rows.valid, at)
            )
            store(rows.stored, message * stride + at, held)
    rows.stored_threshold[0] = threshold


@implements(source.greedy, PlacementRows)
def greedy(rows: PlacementRows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    if len(rows.stored):
        store_messages(rows, trial, threshold)
    for word in range(rows.words + LANES):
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
        if not sifts or (node < sieve.TAKEN and not has(work.free, node)):
            node = _first_free(rows, trial, function, threshold, work.free, is_full)
        if node < sieve.TAKEN:
            work.owner[np.uint64(node)] = function
            remove(work.free, node)
            if node < 32 * LANES:
                remove(work.free, node + 32 * rows.words)
        elif node == sieve.TAKEN:
            work.roots[roots] = function
            roots += 1
        else:
            isolated += 1
            work.roots[rows.K - isolated] = function
    return roots, isolated


@pasted
def _first_free(
    rows: PlacementRows, trial: int, function: int, threshold: int, free: Words, is_full: bool
) -> int:
    """The first free node of the function's scan; else TAKEN if some node covers it; else ISOLATED."""
    word, outcome = sieve.first_word(rows, function), sieve.ISOLATED
    for _ in range(0, rows.words, LANES):
        wanted = load(free, word)
        among = wanted if outcome == sieve.TAKEN else load(rows.valid, word)
        found = covering(rows, trial, function, word, threshold, among, wanted)
        if occupied(found & wanted):
            index = lowest_bit(occupied(found & wanted))
            return 32 * rows.word_numbers[np.uint64(word + index)] + lowest_bit(lane(found & wanted, index))
        outcome = sieve.TAKEN if occupied(found) else outcome
        if is_full and outcome == sieve.TAKEN:
            break
        word = sieve.next_word(rows, word)
    return outcome


@implements(source.list_row, PlacementRows)
def list_row(rows: PlacementRows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    if sieve.applies(rows, threshold):
        return sieve.list_row(rows, trial, function, threshold, out, at)
    for word in range(0, rows.words, LANES):
        valid = load(rows.valid, word)
        found = covering(rows, trial, function, word, threshold, valid, valid & 0)
        lanes = occupied(found) & (1 << min(LANES, rows.words - word)) - 1
        while lanes:
            index = lowest_bit(lanes)
            bits = lane(found, index)
            while bits:
                out[np.uint64(at)] = 32 * (word + index) + lowest_bit(bits)
                at += 1
                bits &= bits - 1
            lanes &= lanes - 1
    return at


@implements(source.lowest_unseen, PlacementRows)
def lowest_unseen(rows: PlacementRows, trial: int, function: int, cap: int, seen: Words) -> tuple[int, int]:
    node = rows.n
    for word in range(0, rows.words, LANES):
        unseen = load(rows.valid, word) & ~load(seen, word)
        if not occupied(unseen):
            continue
        found = covering(rows, trial, function, word, cap, unseen, unseen & 0)
        for index in range(min(LANES, rows.words - word) if occupied(found) else 0):
            bits = lane(found, index)
            while bits:
                level = _level(rows, trial, function, word + index, lowest_bit(bits), cap)
                if level < cap:
                    cap, node = level, 32 * (word + index) + lowest_bit(bits)
                bits &= bits - 1
    return cap, node


@inlined
def _level(rows: PlacementRows, trial: int, function: int, word: int, bit: int, cap: int) -> int:
    """The largest uniform among the node's cells of the function's messages, or else at least `cap`."""
    level = 0
    for slot in range(function * rows.inputs, (function + 1) * rows.inputs):
        uniform = 0
        for depth in range(DEPTHS):
            x, y, z, w = philox(rows.key, trial, word | depth << DEPTH_SHIFT, rows.functions[slot])
            shift = UNIFORM_BITS - 4 - 4 * depth
            uniform |= (
                (x >> bit & 1) << 3 | (y >> bit & 1) << 2 | (z >> bit & 1) << 1 | w >> bit & 1
            ) << shift
            if uniform >= cap:
                return uniform
            if uniform + (1 << shift) <= level:
                break
        level = max(level, uniform)
    return level
