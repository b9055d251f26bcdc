"""Which trials each job of an array runs."""

from ..counts.ranges import Ranges
from ..model.philox import key_of
from ..model.point import Point

# A round's blocks hold an eighth as many trials as all rounds before, so shares differ by at most that.
_GROWTH = 8


def share(point: Point, trials: int, index: int, count: int) -> Ranges:
    """Shard `index` of `count` takes one block in each round of `count` blocks.

    A trial's shard does not depend on `trials`, so shards that are later given more stay disjoint.
    """
    if count == 1:
        return ((0, trials),)
    # The last round is cut short. Each point deals in another order, so no shard is always the loser.
    seat = (index + key_of(point.identity)[0]) % count
    blocks, dealt = [], 0
    while dealt < trials:
        length = max(1, dealt // (_GROWTH * count))
        if (start := dealt + seat * length) < trials:
            blocks.append((start, min(start + length, trials)))
        dealt += count * length
    return tuple(blocks)
