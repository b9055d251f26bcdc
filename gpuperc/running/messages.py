"""Points and sweeps in words."""

import shlex
from collections.abc import Iterable

from ..counts.ranges import Ranges, size
from ..counts.results import Results
from ..counts.stopping import gaps
from ..model.names import point_name
from ..model.point import Point
from ..store.file import PathLike
from ..terminal import counted


def ranges_text(ranges: Ranges, most: int = 3) -> str:
    """With both ends included, as people count."""
    spans = [f"{start:,}" if stop == start + 1 else f"{start:,} to {stop - 1:,}" for start, stop in ranges]
    return "; ".join(spans[:most]) + (
        f"; and {counted(len(spans) - most, 'more range')}" if spans[most:] else ""
    )


def direct_hint(points_and_trials: Iterable[tuple[Point, int]]) -> list[str]:
    """A placement has K n cells, and a direct trial about K ln K edges."""
    for point, trials in points_and_trials:
        workload, cells = point.workload, point.K * point.n
        uniform = workload.fewest_inputs == workload.inputs
        applies = workload.largest_degree == 1 and not point.costs and (uniform or not point.critical)
        saves_much = point.n >= 128 and (cells >= 10**7 or cells * trials >= 5 * 10**9)
        if point.sampler == "placement" and applies and saves_much:
            return [
                "These functions share no message, so --sampler direct draws the same law much faster "
                "(it does not give `missing`)."
            ]
    return []


def gap_lines(results: Results, path: PathLike, most: int = 10) -> list[str]:
    """What the unfinished points lack, and how to fill it."""
    unfinished = [(entry, lacking) for entry in results.points if (lacking := gaps(entry))]
    if not unfinished:
        return []
    lines = [
        f"  {point_name(entry.point)}: {'at least ' if entry.precision else ''}"
        f"{counted(size(lacking), 'trial')} missing ({ranges_text(lacking)})"
        for entry, lacking in unfinished[:most]
    ]
    more = [f"  and {len(unfinished) - most:,} more"] if unfinished[most:] else []
    fill = shlex.join(["gpuperc", "run", "-o", str(path)])
    return [
        f"Unfinished, with gaps at {counted(len(unfinished), 'point')}:",
        *lines,
        *more,
        f"To fill them: {fill}",
    ]
