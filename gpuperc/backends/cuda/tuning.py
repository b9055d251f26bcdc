"""Finds a card's best shape by timing real trials, none of which is wasted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import TypeVar

from ...model.point import Point
from .shapes import LaunchConfig

Counted = TypeVar("Counted")
# Another shape may need another build, which a short run would not repay.
SECONDS_BEFORE_TUNING = 0.5
# A challenger's first launch also loads its kernels and allocates, which must weigh little.
DUEL_SECONDS = 0.05
WINNING_MARGIN = 1.02


def kind_of(point: Point) -> tuple[object, ...]:
    """Equal for points that are alike enough to share a best shape."""
    edges = 0.0 if point.p is None else point.n * point.p**point.workload.inputs
    density = round(math.log2(edges + 1))
    return point.workload, point.n, point.sampler, point.critical, density


@dataclass
class Tuner:
    best: LaunchConfig
    challengers: list[LaunchConfig]
    fair_trials: int
    """The fewest trials that fill the card in any of the shapes."""
    seconds: float = 0.0
    trials: int = 0

    @property
    def duel_trials(self) -> int:
        rate = self.trials / self.seconds if self.seconds else 0.0
        return self.fair_trials * max(1, math.ceil(DUEL_SECONDS * rate / self.fair_trials))

    def run(
        self,
        start: int,
        stop: int,
        build: Callable[[LaunchConfig], object],
        launch: Callable[[LaunchConfig, int, int], Counted],
    ) -> Iterator[Counted]:
        """Launches the trials in order. While there is room, a challenger and the best each get a slice."""

        def timed(shape: LaunchConfig, trials: int) -> tuple[Counted, float]:
            nonlocal start
            build(shape)
            began = perf_counter()
            counted = launch(shape, start, start + trials)
            seconds = perf_counter() - began
            start, self.trials, self.seconds = start + trials, self.trials + trials, self.seconds + seconds
            return counted, seconds

        while self.challengers and self.seconds > SECONDS_BEFORE_TUNING:
            trials = self.duel_trials
            if stop - start < 2 * trials:
                break
            challenger = self.challengers.pop(0)
            (first, best_seconds), (second, seconds) = timed(self.best, trials), timed(challenger, trials)
            if seconds * WINNING_MARGIN < best_seconds:
                self.best = challenger
            yield from (first, second)
        if start < stop:
            yield timed(self.best, stop - start)[0]
