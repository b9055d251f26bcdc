"""Times contenders in turns, so that whatever disturbs the machine disturbs them alike."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

ROUNDS = 5


@dataclass(frozen=True)
class Spread:
    """The median of the rounds, and the lowest and highest."""

    value: float
    low: float
    high: float

    @staticmethod
    def of(samples: Sequence[float]) -> "Spread":
        return Spread(statistics.median(samples), min(samples), max(samples))


@dataclass
class Contender:
    name: str
    work: Callable[[int, int], object]
    """Runs the trials from start to stop."""
    batch: int = 1
    done: int = 0

    def seconds(self) -> float:
        """For a batch of trials that have not run before."""
        began = time.perf_counter()
        self.work(self.done, self.done + self.batch)
        self.done += self.batch
        return time.perf_counter() - began

    def warm_up(self, seconds: float) -> None:
        """Compiles, and grows the batch until it lasts about that long."""
        self.seconds()
        while (taken := self.seconds()) < seconds / 2:
            self.batch *= min(16, round(seconds / taken))


def rates(contenders: Sequence[Contender], rounds: int = ROUNDS) -> list[list[float]]:
    """Each contender's trials a second in each round."""
    by_round = [[one.batch / one.seconds() for one in contenders] for _ in range(rounds)]
    return [list(column) for column in zip(*by_round, strict=True)]
