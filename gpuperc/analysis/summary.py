"""The whole analysis of one or more result files."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from ..counts.overlap import distinct
from ..counts.results import Results
from ..errors import GpupercError
from ..store.file import load
from ..terminal import counted
from .concentration import Concentration, concentration_of
from .events import NO_SHUFFLE, Event, events_of
from .notes import notes_of
from .paper.claims import Claim
from .paper.scorecard import scorecard_of
from .points import PointSummary, summary_of
from .pooling import SizeCounts, pool
from .rare import RareTail, rare_tails
from .rare_rates import RateFunction, rare_rates
from .scaling import LoosenessScaling, Scaling, looseness_of, scaling_of
from .sharing import Sharing, sharing_of
from .sizes import Size
from .thresholds import Threshold, from_critical, from_grid
from .tidy import size_values, tidy_table

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` finds. docs/analysis.md describes each part."""

    trials: int
    thresholds: tuple[Threshold, ...]
    """Of no shuffle, one for each size at which p, the replicas or the memory can vary."""
    other_thresholds: tuple[Threshold, ...]
    """Of the other events, and of no shuffle by the less precise method where a size has both."""
    scaling: tuple[Scaling, ...]
    sharing: tuple[Sharing, ...]
    points: tuple[PointSummary, ...]
    concentration: tuple[Concentration, ...]
    looseness: tuple[LoosenessScaling, ...]
    rare: tuple[RareTail, ...]
    rare_rates: tuple[RateFunction, ...]
    scorecard: tuple[Claim, ...]
    notes: tuple[str, ...]
    seeds: tuple[int, ...]
    devices: tuple[str, ...]
    commands: tuple[str, ...]

    @property
    def sizes(self) -> list[Size]:
        return list(dict.fromkeys(item.size for item in (*self.thresholds, *self.points, *self.rare)))

    def as_dict(self) -> dict[str, Any]:
        """Plain lists, dicts and finite numbers, as `gpuperc analyze --json` prints them."""
        return _plain(self)

    def to_pandas(self, name: str = "points") -> "pandas.DataFrame":
        """One of the tables that `gpuperc analyze --csv NAME` prints."""
        return tidy_table(self, name).to_pandas()

    def __repr__(self) -> str:
        return f"Analysis({counted(self.trials, 'trial')}, {counted(len(self.sizes), 'size')})"

    def _repr_html_(self) -> str:
        # The report is built on this package, so it is loaded only when a notebook asks.
        return import_module("gpuperc.report.notebook").analysis_html(self)


def analyze(*sources: Results | str | PathLike[str]) -> Analysis:
    """Analyses result files, or `Results`, together. They may be unfinished, and may overlap."""
    if not sources or not all(isinstance(source, Results | str | PathLike) for source in sources):
        raise GpupercError("analyze takes one or more result files or Results, each as its own argument")
    files = [source if isinstance(source, Results) else load(source) for source in sources]
    entries = [entry for results in files for entry in results.points]
    pools = pool(entries)

    thresholds = []
    others = []
    for at_size in filter(_has_threshold, pools):
        best, *rest = sorted(_no_shuffle(at_size), key=_uncertainty)
        thresholds.append(best)
        others += [threshold for threshold in rest if threshold.median]
        others += [from_grid(event, at_size.grid) for event in events_of(at_size.size, at_size.grid)]
    grid = [(at_size.size, counts) for at_size in pools for counts in at_size.grid]
    points = tuple(summary_of(size, counts) for size, counts in grid)
    concentration = tuple(concentration_of(size, counts) for size, counts in grid)
    rare = tuple(tail for at_size in pools for tail in _rare_tails(at_size))
    return Analysis(
        trials=sum(entry.trials for entry in distinct(entries)),
        thresholds=tuple(thresholds),
        other_thresholds=tuple(others),
        scaling=scaling_of(thresholds),
        sharing=sharing_of(thresholds),
        points=points,
        concentration=concentration,
        looseness=looseness_of(concentration),
        rare=rare,
        rare_rates=rare_rates(rare),
        scorecard=scorecard_of(
            thresholds=thresholds,
            other_thresholds=others,
            points=points,
            concentration=concentration,
            rare=rare,
        ),
        notes=tuple(notes_of(entries, [at_size.size for at_size in pools])),
        seeds=tuple(dict.fromkeys(results.seed for results in files)),
        devices=tuple(dict.fromkeys(device for results in files for device in results.devices)),
        commands=tuple(dict.fromkeys(command for results in files for command in results.commands)),
    )


def check_analysis(analysis: object) -> None:
    if not isinstance(analysis, Analysis):
        raise GpupercError(
            f"an analysis is needed, not a {type(analysis).__name__}: pass what gpuperc.analyze returns"
        )


def _has_threshold(at_size: SizeCounts) -> bool:
    """A table or a layout has nothing to vary, and a mean number of replicas has no least value."""
    size = at_size.size
    is_mean_replicas = size.setting.has_whole_values and size.example.by_degree
    return bool(size.setting.parameter and not is_mean_replicas and (at_size.grid or at_size.critical))


def _no_shuffle(at_size: SizeCounts) -> Iterator[Threshold]:
    if at_size.critical:
        yield from_critical(at_size.size, at_size.critical)
    if at_size.grid:
        yield from_grid(Event(NO_SHUFFLE, at_size.size), at_size.grid)


def _rare_tails(at_size: SizeCounts) -> tuple[RareTail, ...]:
    plain = {counts.p: counts.histograms["uncovered"] for counts in at_size.grid}
    return rare_tails(at_size.size, at_size.rare, plain)


def _uncertainty(threshold: Threshold) -> float:
    return threshold.median.error if threshold.median else math.inf


def _plain(value: Any) -> Any:
    if isinstance(value, Size):
        return size_values(value)
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if not field.name.startswith("_")]
        fields = {name: _plain(getattr(value, name)) for name in names}
        return fields.pop("size", {}) | fields
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
