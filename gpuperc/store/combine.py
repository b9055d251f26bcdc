"""Joining result files, such as the shards of a job array."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from ..counts import ranges
from ..counts.entries import add_counts, add_rows, empty_entry, without_redundant
from ..counts.overlap import disjoint_pieces
from ..counts.ranges import Ranges
from ..counts.results import PointResult, Results
from ..errors import GpupercError
from ..model.names import point_name
from ..model.point import Point
from .file import PathLike, load, writing
from .provenance import recorded

_Part = tuple[str, PointResult]


def combine(files: Iterable[PathLike], output: PathLike | None = None) -> Results:
    """Joins result files of one seed, counting each trial once. An existing `output` is joined too."""
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not paths:
        raise GpupercError("there are no files to combine")
    with nullcontext((None, lambda _: None)) if output is None else writing(output) as (earlier, commit):
        sources = [(str(path), load(path)) for path in paths] + ([(str(output), earlier)] if earlier else [])
        results = _joined(sources, Path(output or "results.h5").name)
        commit(results)
    return results


def _joined(sources: list[tuple[str, Results]], file_name: str) -> Results:
    first_name, seed = sources[0][0], sources[0][1].seed
    parts: dict[Point, list[_Part]] = defaultdict(list)
    for name, results in sources:
        if results.seed != seed:
            raise GpupercError(
                f"{name} has seed {results.seed} and {first_name} has seed {seed}: "
                "only files of one seed can be combined"
            )
        for entry in results.points:
            parts[entry.point].append((name, entry))
    return Results(
        seed,
        without_redundant([_joined_point(point, entries) for point, entries in parts.items()]),
        list(dict.fromkeys(device for _, results in sources for device in results.devices)),
        recorded((command for _, results in sources for command in results.commands), file_name),
    )


def _joined_point(point: Point, parts: list[_Part]) -> PointResult:
    distinct: dict[Ranges, _Part] = {}
    for name, entry in parts:
        other_name, other = distinct.setdefault(entry.ranges, (name, entry))
        if other is not entry and other.histograms != entry.histograms:
            raise GpupercError(
                f"{name} and {other_name} give different counts for the same trials of {point_name(point)}"
            )
    joined = empty_entry(point)
    for trials in disjoint_pieces(list(distinct)):
        add_counts(joined, trials, distinct[trials][1].histograms)
    if joined.ranges != ranges.union(*distinct):
        _refuse_overlap(distinct)
    for _, entry in parts:
        add_rows(joined, entry.kept)
    # The most demanding wish stands: the most trials, then the narrowest interval.
    keenest = max((entry for _, entry in parts), key=lambda e: (e.wanted_trials, -(e.precision or 0)))
    joined.wanted_trials, joined.precision = keenest.wanted_trials, keenest.precision
    return joined


def _refuse_overlap(distinct: dict[Ranges, _Part]) -> None:
    for trials, (name, entry) in distinct.items():
        for others, (other_name, _) in distinct.items():
            if (both := ranges.common(trials, others)) and both not in (trials, others):
                raise GpupercError(
                    f"{name} and {other_name} share {ranges.size(both):,} trials of "
                    f"{point_name(entry.point)}, and counts cannot be split: "
                    "leave one out, and let run fill the gap"
                )
