"""The one policy for counts that share trials.

A histogram cannot be split, so no trial is counted twice only if some whole counts are left out.
"""

from collections import defaultdict
from collections.abc import Iterable

from . import ranges
from .entries import by_stream
from .ranges import Ranges
from .results import PointResult

_MOST_COVERS_TRIED = 1_000_000


def distinct(entries: Iterable[PointResult]) -> list[PointResult]:
    """Entries that share no trial, chosen by `disjoint_pieces`. Of equal ones the first stays."""
    chosen = []
    for same_stream in by_stream(entries).values():
        entry_of: dict[Ranges, PointResult] = {}
        for entry in same_stream:
            entry_of.setdefault(entry.ranges, entry)
        chosen += [entry_of[piece] for piece in disjoint_pieces(list(entry_of))]
    return chosen


def distinct_trials(entries: Iterable[PointResult]) -> int:
    """How many different trials the entries hold between them."""
    return sum(
        ranges.size(ranges.union(*(entry.ranges for entry in same_stream)))
        for same_stream in by_stream(entries).values()
    )


def disjoint_pieces(pieces: list[Ranges]) -> list[Ranges]:
    """Pieces that share no trial. They hold every trial where that can be, and else the larger ones stay."""
    if cover := _exact_cover([piece for piece in pieces if piece]):
        return cover
    chosen = []
    taken: Ranges = ()
    for piece in sorted(pieces, key=ranges.size, reverse=True):
        if not ranges.common(piece, taken):
            chosen.append(piece)
            taken = ranges.union(taken, piece)
    return chosen


def _exact_cover(pieces: list[Ranges]) -> list[Ranges]:
    """Pieces that hold every trial of all the pieces exactly once, or none if the search finds no such."""
    everything = ranges.union(*pieces)
    if sum(map(ranges.size, pieces)) == ranges.size(everything):
        return pieces
    starting_at = defaultdict(list)
    for piece in sorted(pieces, key=ranges.size):
        starting_at[piece[0][0]].append(piece)
    stack: list[tuple[Ranges, list[Ranges]]] = [(everything, [])]
    tried: set[Ranges] = set()
    while stack and len(tried) * len(pieces) < _MOST_COVERS_TRIED + len(pieces) ** 2:
        uncovered, chosen = stack.pop()
        if not uncovered:
            return chosen
        first_uncovered = uncovered[0][0]
        for piece in starting_at[first_uncovered]:
            rest = ranges.without(uncovered, piece)
            if not ranges.without(piece, uncovered) and rest not in tried:
                tried.add(rest)
                stack.append((rest, [*chosen, piece]))
    return []
