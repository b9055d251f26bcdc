"""What a result file holds, in memory. The store writes these and the analysis reads them."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import GpupercError
from ..model.point import Point
from ..model.statistics import SOLVER_VERSION
from ..model.stream import critical_bin_edges
from ..terminal import counted
from .histogram import Histogram

if TYPE_CHECKING:
    import pandas


@dataclass
class PointResult:
    """The counts of one point."""

    point: Point
    histograms: dict[str, Histogram]
    """One for each of `point.statistics`. Those of broadcasts count only the trials that define them."""
    ranges: tuple[tuple[int, int], ...] = ()
    """The trials counted, as increasing half-open ranges that do not touch."""
    wanted_trials: int = 0
    """How many trials were asked for. With `precision` it is the cap."""
    precision: float | None = None
    """The half-width at which this point stops early, if it was given one."""
    kept: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Per-trial values that `--keep-trials` asked for, with their trial numbers under "trial"."""
    witnessed: int = 0
    """How many of the trials that a GPU counted were computed again on the CPU, and found equal."""
    solver_version: int = SOLVER_VERSION
    """The version of the solvers that gave this point's raw and coded bounds."""
    wanted_kept: int = 0
    """How many of the first trials' values `--keep-trials` asked for."""

    @property
    def trials(self) -> int:
        return sum(stop - start for start, stop in self.ranges)

    def critical_edges(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`low` and `high` such that each bin of the `critical` histogram counts low < p* ≤ high."""
        if not self.point.critical:
            raise GpupercError(
                f"this point has {self.point.law.describe(self.point)}, and so no critical values"
            )
        return critical_bin_edges(self.point, self.histograms["critical"].values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PointResult) and self._comparable() == other._comparable()

    def _comparable(self) -> dict[str, Any]:
        kept = {name: column.tolist() for name, column in self.kept.items()}
        # The same trials are equal results, whichever device counted them.
        return vars(self) | {"kept": kept, "witnessed": None}


@dataclass(repr=False)
class Results:
    """A whole result file."""

    seed: int
    points: list[PointResult] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    """Every device that has counted trials for this file."""
    commands: list[str] = field(default_factory=list)
    """Shell commands that, run in order, reproduce the counts."""

    def __repr__(self) -> str:
        return f"Results(seed={self.seed}, {counted(len(self.points), 'point')})"

    # The analysis and the report are built on this package, so these two load them only when called.

    def to_pandas(self, name: str = "points") -> "pandas.DataFrame":
        """The same as `gpuperc.analyze(results).to_pandas(name)`."""
        return import_module("gpuperc.analysis.summary").analyze(self).to_pandas(name)

    def _repr_html_(self) -> str:
        return import_module("gpuperc.report.notebook").results_html(self)
