"""Joining result files, such as the shards of a job array."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..counts import ranges
from ..counts.entries import add_counts, add_rows, empty_entry, has_solver_bounds, without_redundant
from ..counts.overlap import disjoint_pieces
from ..counts.ranges import Ranges
from ..counts.results import PointResult, Results
from ..counts.shards import Shard
from ..errors import GpupercError
from ..model.names import point_name
from ..model.point import Point
from .file import PathLike, load, writing
from .provenance import FileFlags, commands_for, recorded_file_flags, recorded_shards

_Part = tuple[str, PointResult]


def combine(files: Iterable[PathLike], output: PathLike | None = None) -> Results:
    """Joins result files of one seed, counting each trial once. An existing `output` is joined too."""
    is_one_file = isinstance(files, str | os.PathLike) or not isinstance(files, Iterable)
    paths: list[Any] = [files] if is_one_file else list(files)
    if not paths:
        raise GpupercError("there are no files to combine")
    for path in paths if output is None else [*paths, output]:
        if not isinstance(path, str | os.PathLike):
            raise GpupercError(f"combine takes the names of result files, not a {type(path).__name__}")
    with nullcontext((None, lambda _: None)) if output is None else writing(output) as (earlier, commit):
        sources = [(str(path), load(path)) for path in paths] + ([(str(output), earlier)] if earlier else [])
        results = _joined(sources, Path(output or "results.h5").name)
        commit(results)
    return results


def _joined(sources: list[tuple[str, Results]], file_name: str) -> Results:
    first_name, first = sources[0]
    joined = Results(first.seed)
    parts: dict[Point, list[_Part]] = defaultdict(list)
    files: FileFlags = {}
    shards: set[Shard] = set()
    for name, results in sources:
        if results.seed != first.seed:
            raise GpupercError(
                f"{name} has seed {results.seed} and {first_name} has seed {first.seed}: "
                "only files of one seed can be combined"
            )
        for entry in results.points:
            parts[entry.point].append((name, entry))
        joined.devices += [device for device in results.devices if device not in joined.devices]
        files = recorded_file_flags(results) | files
        shards |= recorded_shards(results)
    joined.points = without_redundant([_joined_point(point, entries) for point, entries in parts.items()])
    joined.commands = commands_for(joined, file_name, files, shards)
    return joined


def _joined_point(point: Point, parts: list[_Part]) -> PointResult:
    joined = empty_entry(point)
    if has_solver_bounds(point) and any(entry.trials for _, entry in parts):
        joined.solver_version = _one_solver_version(point, parts)
    distinct: dict[Ranges, _Part] = {}
    for name, entry in parts:
        other_name, other = distinct.setdefault(entry.ranges, (name, entry))
        if other is not entry and other.histograms != entry.histograms:
            raise GpupercError(
                f"{name} and {other_name} give different counts for the same trials of {point_name(point)}"
            )
    for trials in disjoint_pieces(list(distinct)):
        _, entry = distinct[trials]
        add_counts(joined, trials, entry.histograms, entry.witnessed)
    if joined.ranges != ranges.union(*distinct):
        _refuse_overlap(distinct)
    entries = [entry for _, entry in parts]
    for entry in entries:
        add_rows(joined, entry.kept)
    # The largest request stands: the most trials, and then the narrowest interval.
    largest_request = max(entries, key=lambda entry: (entry.wanted_trials, -(entry.precision or 0)))
    joined.wanted_trials = largest_request.wanted_trials
    joined.precision = largest_request.precision
    joined.wanted_kept = max(entry.wanted_kept for entry in entries)
    return joined


def _one_solver_version(point: Point, parts: list[_Part]) -> int:
    file_of = {entry.solver_version: name for name, entry in parts if entry.trials}
    if len(file_of) > 1:
        versions = " and ".join(f"{name} has those of version {version}" for version, name in file_of.items())
        raise GpupercError(
            f"the bounds of two versions of the solvers cannot be added at {point_name(point)}: {versions}"
        )
    return next(iter(file_of))


def _refuse_overlap(distinct: dict[Ranges, _Part]) -> None:
    for trials, (name, entry) in distinct.items():
        for others, (other_name, _) in distinct.items():
            if (both := ranges.common(trials, others)) and both not in (trials, others):
                raise GpupercError(
                    f"{name} and {other_name} share {ranges.size(both):,} trials of "
                    f"{point_name(entry.point)}, and counts cannot be split: "
                    "leave one out, and let run fill the gap"
                )
