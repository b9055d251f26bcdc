"""Finds a card's best launch configuration by timing real trials, none of which is wasted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ...model.point import Point
from .pace import LAUNCH_SECONDS, Pace
from .shapes import LaunchConfig

Result = TypeVar("Result")
# Another configuration may need another build, which a short run would not repay.
SECONDS_BEFORE_TUNING = 0.5
# A candidate's first launch also loads its kernels and allocates, which must weigh little.
COMPARISON_SECONDS = 0.05
WINNING_MARGIN = 1.02


def kind_of(point: Point) -> tuple[object, ...]:
    """Equal for points that are alike enough to share a best configuration."""
    row_length = point.n * point.law.cover_probability(point)
    density = round(math.log2(row_length + 1))
    sizes = (point.n, point.capacity, point.failures)
    return point.workload.identity, sizes, point.row_source, point.kernel_statistics, density


@dataclass
class Tuner:
    best: LaunchConfig
    candidates: list[LaunchConfig]
    """Those not yet compared with the best."""
    filling_trials: int
    """The fewest trials that fill the card in any of the configurations."""
    multiprocessors: int
    seconds: float = 0.0
    trials: int = 0

    @property
    def comparison_trials(self) -> int:
        rate = self.trials / self.seconds if self.seconds else 0.0
        return self.filling_trials * max(1, math.ceil(COMPARISON_SECONDS * rate / self.filling_trials))

    def run(
        self,
        trials: range,
        pace_of: Callable[[LaunchConfig], Pace],
        launch: Callable[[LaunchConfig, range], tuple[Result, float]],
    ) -> Iterator[Result]:
        """Launches the trials in order. `launch` gives its result, and the seconds that the card took."""

        def timed(config: LaunchConfig, count: int) -> tuple[Result, float]:
            nonlocal trials
            part = trials[:count]
            trials = trials[count:]
            result, seconds = launch(config, part)
            if config == self.best:
                pace_of(config).record(len(part), seconds)
            self.trials += len(part)
            self.seconds += seconds
            return result, seconds

        while trials:
            pace = pace_of(self.best)
            count = self._trials_to_compare(pace)
            if count is None or len(trials) < 2 * count:
                yield timed(self.best, pace.trials)[0]
                continue
            result, best_seconds = timed(self.best, count)
            yield result
            candidate = self.candidates.pop(0)
            if not self._is_too_slow_alone(candidate, best_seconds / count):
                result, seconds = timed(candidate, count)
                if seconds * WINNING_MARGIN < best_seconds:
                    self.best = candidate
                yield result

    def _trials_to_compare(self, pace: Pace) -> int | None:
        """How many trials the best and a candidate should each run now. None if it is not yet time."""
        if not self.candidates or self.seconds <= SECONDS_BEFORE_TUNING:
            return None
        # Half a launch, so that a candidate that is three times slower still ends in time.
        allowed = max(1, pace.trials // 2)
        if allowed < self.comparison_trials and not pace.is_bound_by_time:
            return None
        return min(allowed, self.comparison_trials)

    def _is_too_slow_alone(self, candidate: LaunchConfig, seconds_per_trial: float) -> bool:
        """Whether one block would take too long over a trial that the whole card now shares."""
        loses_sharing = self.best.blocks_per_trial > 1 and candidate.blocks_per_trial == 1
        return loses_sharing and seconds_per_trial * self.multiprocessors > LAUNCH_SECONDS
