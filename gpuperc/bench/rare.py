"""How long one core takes to estimate a far tail to a given accuracy, pilot included."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .. import rare
from ..counts.histogram import Histogram
from ..counts.rare import FEWEST_TRIALS, rung_estimates
from ..model.point import Point
from ..model.workload import Workload
from ..report.rare import event_text

TRIALS_BETWEEN_LOOKS = 25
HEADERS = ("case", "event", "estimate", "within", "trials", "CPU s", "target")


@dataclass(frozen=True)
class Target:
    """The first estimate at or below `probability` is to be within a share `accuracy` after `seconds`."""

    point: Point
    probability: float
    accuracy: float
    seconds: float


@dataclass(frozen=True)
class RareRow:
    label: str
    event: str
    estimate: float | None
    accuracy: float | None
    """The longer arm of the 95% interval, as a share of the estimate."""
    trials: int
    pilot_seconds: float
    seconds: float
    """Processor time, with the pilot's."""
    met: bool

    @property
    def cells(self) -> list[str]:
        """Under `HEADERS`."""
        estimate = "-" if self.estimate is None else f"{self.estimate:.2e}"
        within = "-" if self.accuracy is None else f"±{self.accuracy:.0%}"
        verdict = "met" if self.met else "missed"
        return [self.label, self.event, estimate, within, f"{self.trials:,}", f"{self.seconds:.1f}", verdict]


def targets(group: str) -> list[Target]:
    """The group `rare` takes about two minutes, and `rare-large` about four."""

    def point(name: str, K: int, side: str, p: float | None = None) -> Point:
        return Point(Workload.built_in(name, K), 2 * K, p or 1 / math.sqrt(2 * K), rare=side)

    if group == "rare-large":
        return [Target(point("disjoint", 10_000, "lower"), 1e-30, accuracy=0.25, seconds=600)]
    return [
        Target(point("disjoint", 100, "lower", 0.07), 1e-25, accuracy=0.1, seconds=30),
        Target(point("disjoint", 100, "upper", 0.07), 1e-25, accuracy=0.1, seconds=30),
        Target(point("cycle", 100, "failure", 0.55), 1e-25, accuracy=0.1, seconds=30),
        Target(point("cycle", 1000, "lower"), 1e-30, accuracy=0.25, seconds=120),
    ]


def measure_rare(chosen: Sequence[Target]) -> Iterator[RareRow]:
    for target in chosen:
        _compile(target.point)
        yield _measure(target)


def _compile(point: Point) -> None:
    schedule = (1, 1) if point.rare == "failure" else (1, 1, 1)
    rare.count(replace(point, workload=Workload.built_in("cycle", 3), n=3, schedule=schedule), 0, 1)


def _measure(target: Target) -> RareRow:
    """Adds trials until the target is met or its time is up."""
    began = time.process_time()
    point = rare.scheduled(target.point)
    pilot_seconds = time.process_time() - began
    histogram = Histogram()
    trials = 0
    while True:
        stop = max(trials + TRIALS_BETWEEN_LOOKS, FEWEST_TRIALS)
        histogram += rare.count(point, trials, stop)
        trials = stop
        found = rung_estimates(point, histogram)
        level = next((x for x in found if x.value and x.value <= target.probability), found[-1])
        accuracy = None
        if level.value and level.low is not None and level.high is not None:
            accuracy = max(level.high / level.value - 1, 1 - level.low / level.value)
        is_deep = level.value is not None and level.value <= target.probability
        is_reached = is_deep and accuracy is not None and accuracy <= target.accuracy
        seconds = time.process_time() - began
        if is_reached or seconds > target.seconds:
            return RareRow(
                label=f"{point.workload.name}, K = {point.K:,}, p = {point.p:.3g}",
                event=event_text(point.rare, level.y),
                estimate=level.value,
                accuracy=accuracy,
                trials=trials,
                pilot_seconds=pilot_seconds,
                seconds=seconds,
                met=is_reached and seconds <= target.seconds,
            )
