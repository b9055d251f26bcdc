"""Which trials each job of an array runs."""

from ..model.philox import key_of
from ..model.point import Point
from .ranges import Ranges

Shard = tuple[int, int]
"""Share I of N, counted from 1."""

# A round's blocks hold an eighth as many trials as all rounds before, so shares differ by at most that.
_GROWTH = 8


def share(point: Point, trials: int, shard: Shard) -> Ranges:
    """Trials are dealt in rounds of N blocks, and a shard takes one block of each round.

    A trial's shard does not depend on `trials`, so shards that are later given more stay disjoint.
    """
    index, count = shard
    if count == 1:
        return ((0, trials),)
    # The last round is cut short. Each point deals in another order, so no shard always gets less.
    shard_offset = (index + key_of(point.identity)[0]) % count
    blocks = []
    dealt = 0
    while dealt < trials:
        length = max(1, dealt // (_GROWTH * count))
        start = dealt + shard_offset * length
        if start < trials:
            blocks.append((start, min(start + length, trials)))
        dealt += count * length
    return tuple(blocks)
