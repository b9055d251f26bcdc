"""What a run asks for at one point."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..errors import GpupercError
from ..model.limits import MAX_TRIALS
from ..model.point import Point
from . import values

DEFAULT_TRIALS = 10_000
FINEST_PRECISION = Decimal("1e-9")
PILOT_DECIDES = 0
"""The trials of a rare point that was given no number. They are known once its pilot has run."""


@dataclass(frozen=True)
class Request:
    point: Point
    trials: int
    precision: float | None = None
    keep_trials: int = 0

    @staticmethod
    def of(point: Point, given: dict[str, Any], scale: Decimal = Decimal(1)) -> "Request":
        """From the keys `trials`, `precision` and `keep_trials`, as the user wrote them."""
        keep_trials = values.integer("keep-trials", given.get("keep_trials", 0), 0, MAX_TRIALS)
        if keep_trials and point.rare is not None:
            raise GpupercError("keep-trials stores the values of plain trials, and a rare point has none")
        half_width = _half_width(given["precision"], point) if "precision" in given else None
        if "trials" in given:
            trials = scaled(values.integer("trials", given["trials"], 1, MAX_TRIALS), scale)
        elif half_width is not None:
            # These suffice even where P(no shuffle) is a half.
            trials = math.ceil((1 / half_width + 1) ** 2)
        else:
            trials = scaled(DEFAULT_TRIALS, scale) if point.rare is None else PILOT_DECIDES
        return Request(point, trials, None if half_width is None else float(half_width), keep_trials)


def takes_precision(point: Point) -> bool:
    """Whether the point's trials estimate P(no shuffle) as a plain share of successes."""
    return "uncovered" in point.statistics


def scaled(trials: int, scale: Decimal) -> int:
    if trials * scale > MAX_TRIALS:
        raise GpupercError(f"scale {scale} times {trials:,} trials is over the limit of {MAX_TRIALS:,}")
    return math.ceil(trials * scale)


def _half_width(value: Any, point: Point) -> Decimal:
    half_width = values.number("precision", value)
    if not FINEST_PRECISION <= half_width < Decimal("0.5"):
        raise GpupercError(f"precision is a half-width from 1e-9 to below 0.5, not {value}")
    if not takes_precision(point):
        raise GpupercError("precision is for P(no shuffle), which a critical or rare point does not count")
    return half_width
