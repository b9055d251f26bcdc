"""Builds placement rows, and chooses what a trial draws once and keeps. No choice here changes a result."""

import numpy as np

from ....jit import compiled_entry
from ....model.point import Point
from ....model.stream import UNIFORM_BITS, stream_of
from ..laws.bernoulli import holders
from ..simd import VECTOR_WIDTH, count_bits, element, load
from ..workspace import Words, node_bitmap
from . import sieve
from .interface import Integers, RowSource, searches_widely
from .placement_rows import PlacementRows
from .stored import store_messages

MOST_STORED_BYTES = 2**27


class PlacementSource(RowSource):
    def build(self, point: Point) -> PlacementRows:
        stream = stream_of(point)
        words = _words(point)
        word_numbers = np.arange(words + VECTOR_WIDTH, dtype=np.uint32) % np.uint32(words)
        stored_words, screened_words = _kept_words(point)
        return PlacementRows(
            key=stream.packed_key,
            K=point.K,
            n=point.survivors,
            max_threshold=stream.max_threshold,
            inputs=point.workload.inputs,
            words=words,
            functions=point.workload.functions.view(np.uint32).ravel(),
            # Finding them takes a sort, which a critical point can do without.
            first_uses=np.zeros(0, np.uint8) if point.critical else point.workload.first_uses,
            word_numbers=word_numbers,
            valid=node_bitmap(point.survivors, point.survivors)[word_numbers],
            stored=np.empty(stored_words, np.uint32),
            stored_threshold=np.full(1, -1),
            screens=np.empty(screened_words, np.uint32),
            sieve=np.zeros(sieve.LENGTH, np.uint32),
        )

    def scratch_bytes(self, point: Point) -> int:
        return 4 * (point.n // 8 + sum(_kept_words(point)))

    def reads_all_rows(self, point: Point) -> bool:
        is_sparse = point.survivors * point.law.cover_probability(point) < 16
        return is_sparse and searches_widely(point) and any(_kept_words(point))

    def critical_floors(self, point: Point, rows: PlacementRows, trials: range) -> Integers:
        """A message that D functions need must be on D nodes. Only for a hub is that ever what decides."""
        floors = super().critical_floors(point, rows, trials)
        degree = point.workload.largest_degree
        if 2 * degree > point.law.copies(point):
            _thresholds_for_holders(rows, int(point.workload.degrees.argmax()), degree, trials.start, floors)
        return floors

    def placement_bits(self, point: Point, trial: int, threshold: int) -> Words:
        rows = self.build(point)
        bits = np.empty((point.m, rows.words + VECTOR_WIDTH), np.uint32)
        _draw_placement(rows._replace(stored=bits.ravel()), trial, threshold)
        return np.ascontiguousarray(bits[:, : rows.words])


def _words(point: Point) -> int:
    return (point.survivors + 31) // 32


def _kept_words(point: Point) -> tuple[int, int]:
    """Room for every message's row, or else for its screen, where that beats drawing for each function."""
    words = _words(point)
    kept = point.m * (words + VECTOR_WIDTH)
    if 4 * kept > MOST_STORED_BYTES:
        return 0, 0
    # Greedy reads a row as far as its first free node. With few free nodes, searches read them all.
    greedy_words = min(words, int(1 / max(24 * point.law.cover_probability(point), 1e-12)))
    words_read = 1.5 * words if point.capacity > 1 or searches_widely(point) else greedy_words
    reads = point.K * point.workload.inputs * (words_read + VECTOR_WIDTH) / kept
    is_sifted = point.workload.inputs == 2 and stream_of(point).threshold <= sieve.HIGHEST_THRESHOLD
    # A screen takes one block for each word, and a whole row nearly three.
    if is_sifted and not point.critical and 0.8 < reads < 8:
        return 0, kept
    return (kept if reads > 2 else 0), 0


@compiled_entry
def _draw_placement(rows: PlacementRows, trial: int, threshold: int) -> None:
    store_messages(rows, trial, threshold)


@compiled_entry
def _thresholds_for_holders(
    rows: PlacementRows, message: int, wanted: int, start: int, out: Integers
) -> None:
    """For each trial from `start` on, the least threshold at which so many nodes hold the message."""
    for index in range(len(out)):
        too_few = 0
        for shift in range(UNIFORM_BITS - 1, -1, -1):
            threshold = too_few + (1 << shift)
            count = 0
            for word in range(0, rows.words, VECTOR_WIDTH):
                words = load(rows.word_numbers, word)
                held = holders(rows.key, start + index, message, words, threshold, load(rows.valid, word))
                for member in range(min(VECTOR_WIDTH, rows.words - word)):
                    count += count_bits(element(held, member))
            if count < wanted:
                too_few = threshold
        out[index] = too_few + 1
