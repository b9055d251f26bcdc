"""What an unfinished result file lacks, in words."""

import shlex

from ..counts import ranges
from ..counts.results import Results
from ..counts.stopping import gaps
from ..model.names import point_name
from ..store.file import PathLike
from ..terminal import counted

_MOST_RANGES = 3


def gap_lines(results: Results, path: PathLike, most: int | None = 10) -> list[str]:
    """What up to `most` of the unfinished points lack, and how to fill it."""
    unfinished = [(entry, lacking) for entry in results.points if (lacking := gaps(entry))]
    if not unfinished:
        return []
    lines = [f"Unfinished, with gaps at {counted(len(unfinished), 'point')}:"]
    for entry, lacking in unfinished[:most]:
        amount = ("at least " if entry.precision else "") + counted(ranges.size(lacking), "trial")
        if not ranges.without(lacking, entry.ranges):
            amount = f"the kept values of {amount}"
        lines.append(f"  {point_name(entry.point)}: {amount} missing ({_ranges_text(lacking)})")
    if most is not None and len(unfinished) > most:
        lines.append(f"  and {len(unfinished) - most:,} more")
    return [*lines, f"To fill them: {shlex.join(['gpuperc', 'run', '-o', str(path)])}"]


def _ranges_text(trials: ranges.Ranges) -> str:
    """With both ends included, as people count."""
    spans = [
        f"{start:,}" if stop == start + 1 else f"{start:,} to {stop - 1:,}"
        for start, stop in trials[:_MOST_RANGES]
    ]
    if len(trials) > _MOST_RANGES:
        spans.append(f"and {counted(len(trials) - _MOST_RANGES, 'more range')}")
    return "; ".join(spans)
