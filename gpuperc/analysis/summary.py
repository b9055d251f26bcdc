"""The whole analysis of one or more result files."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from ..counts.ranges import size as count_trials
from ..counts.ranges import union
from ..counts.results import PointResult, Results
from ..counts.stopping import gaps
from ..errors import GpupercError
from ..store.file import load
from .concentration import Concentration, concentration_of
from .events import NO_SHUFFLE, Event, events_of
from .paper import fixed as fixed_claims
from .paper import flexible as flexible_claims
from .paper.claims import Claim, count
from .points import PointSummary, summary_of
from .pooling import Pool, distinct, grouped, pool
from .scaling import LoosenessScaling, Scaling, looseness_of, scaling_of
from .sizes import Size
from .thresholds import Threshold, from_critical, from_grid


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` finds. docs/analysis.md describes each part."""

    trials: int
    thresholds: tuple[Threshold, ...]
    """Of no shuffle, one for each size."""
    other_thresholds: tuple[Threshold, ...]
    """Of the other events, and of no shuffle by the less precise method where a size has both."""
    scaling: tuple[Scaling, ...]
    points: tuple[PointSummary, ...]
    concentration: tuple[Concentration, ...]
    looseness: tuple[LoosenessScaling, ...]
    scorecard: tuple[Claim, ...]
    notes: tuple[str, ...]
    seeds: tuple[int, ...]
    devices: tuple[str, ...]
    commands: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """Plain lists, dicts and finite numbers, as `gpuperc analyze --json` prints them."""
        return _plain(self)

    def __repr__(self) -> str:
        return f"Analysis({count(self.trials, 'trial')}, {count(len(self.thresholds), 'size')})"


def analyze(*sources: Results | str | PathLike[str]) -> Analysis:
    """Analyses result files, or `Results`, together. They may be unfinished, and may overlap."""
    if not sources or not all(isinstance(source, Results | str | PathLike) for source in sources):
        raise GpupercError("analyze takes one or more result files or Results, each as its own argument")
    files = [source if isinstance(source, Results) else load(source) for source in sources]
    entries = [entry for results in files for entry in results.points]
    pools = pool(entries)

    thresholds, others = [], []
    for at_size in pools:
        best, *rest = sorted(_no_shuffle(at_size), key=lambda t: t.median.error if t.median else math.inf)
        thresholds.append(best)
        others += [threshold for threshold in rest if threshold.median]
        others += [from_grid(event, at_size.grid) for event in events_of(at_size.size, at_size.grid)]
    grid = [(at_size.size, counts) for at_size in pools for counts in at_size.grid]
    points = tuple(summary_of(size, counts) for size, counts in grid)
    tails = tuple(concentration_of(size, counts.p, counts.histograms["uncovered"]) for size, counts in grid)
    return Analysis(
        trials=sum(entry.trials for entry in distinct(entries)),
        thresholds=tuple(thresholds),
        other_thresholds=tuple(others),
        scaling=scaling_of(thresholds),
        points=points,
        concentration=tails,
        looseness=looseness_of(tails),
        scorecard=(
            *flexible_claims.theorem_1(thresholds),
            *flexible_claims.lemma_1(points),
            *flexible_claims.lemma_2(tails),
            flexible_claims.azuma(tails),
            flexible_claims.outage(points, others),
            flexible_claims.theorem_2(points),
            fixed_claims.theorem_3(points, others),
            *fixed_claims.theorem_4(points),
            *fixed_claims.regimes(points),
        ),
        notes=tuple(_notes(entries, pools)),
        seeds=tuple(dict.fromkeys(results.seed for results in files)),
        devices=tuple(dict.fromkeys(device for results in files for device in results.devices)),
        commands=tuple(dict.fromkeys(command for results in files for command in results.commands)),
    )


def _no_shuffle(at_size: Pool) -> Iterator[Threshold]:
    if at_size.critical:
        yield from_critical(at_size.size, at_size.critical)
    if at_size.grid:
        yield from_grid(Event(NO_SHUFFLE, at_size.size), at_size.grid)


def _notes(entries: Sequence[PointResult], pools: Sequence[Pool]) -> Iterator[str]:
    streams = grouped(entries, lambda entry: entry.point.identity).values()
    empty = sum(not any(entry.trials for entry in stream) for stream in streams)
    if not pools:
        yield "No trials have been counted yet."
    elif empty:
        yield f"No trials yet at {count(empty)}."

    short = early = lost = 0
    for stream in streams:
        counted = sum(entry.trials for entry in distinct(stream))
        lost += count_trials(union(*(entry.ranges for entry in stream))) - counted
        lacking = [entry for entry in stream if 0 < counted < entry.wanted_trials]
        if any(entry.precision is None or gaps(entry) for entry in lacking):
            short += 1
        elif lacking:
            early += 1
    if short:
        yield f"The run is unfinished at {count(short)}, so its intervals will still narrow."
    if early:
        yield f"--precision stopped {count(early)} early. The intervals treat their trial counts as fixed."
    if lost:
        yield (
            f"Left out {count(lost, 'trial')} whose counts cannot be told from others that two files share. "
            "No trial is counted twice."
        )
    # Caveats that differ only in a number are said once.
    caveats = ((at_size.size, caveat) for at_size in pools for caveat in at_size.size.caveats)
    for pairs in grouped(caveats, lambda pair: re.sub(r"[\d,]+", "", pair[1])).values():
        more = f", and likewise at {count(len(pairs) - 1, 'more size')}" if len(pairs) > 1 else ""
        yield f"Outside the paper's assumptions at {pairs[0][0]}: {pairs[0][1]}{more}."


def _plain(value: Any) -> Any:
    if isinstance(value, Size):
        return {
            "workload": value.name,
            "K": value.K,
            "n": value.n,
            "m": value.workload.m,
            "inputs": value.inputs,
        }
    if dataclasses.is_dataclass(value):
        fields = {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return fields.pop("size", {}) | fields
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
