"""Which of many results to show where there is room for only one."""

from collections.abc import Sequence

from ..analysis.concentration import Concentration
from ..analysis.rare import RareTail
from ..analysis.sizes import AtPoint, grouped, series_of
from ..analysis.thresholds import Threshold


def main_series(thresholds: Sequence[Threshold]) -> tuple[str, list[Threshold]]:
    """The series with the most sizes, and its name."""
    return max(series_of(thresholds).items(), key=lambda pair: len(pair[1]))


def main_rare_tails(tails: Sequence[RareTail], plain: Sequence[Concentration]) -> list[RareTail]:
    """The whole tails of one point. One with both sides is preferred, then one with many plain trials."""
    whole = [tail for tail in tails if sum(bool(step.probability) for step in tail.steps) > 1]

    def worth(at_point: list[RareTail]) -> tuple[int, int, int]:
        counted = plain_trials_at(at_point[0], plain)
        return len(at_point), counted.trials if counted else 0, at_point[0].K

    return max(grouped(whole, lambda tail: (tail.size, tail.p)).values(), key=worth, default=[])


def plain_trials_at(point: AtPoint, plain: Sequence[Concentration]) -> Concentration | None:
    return next((other for other in plain if (other.size, other.p) == (point.size, point.p)), None)
