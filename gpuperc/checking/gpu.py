"""Runs a point on a card in every launch configuration, and compares each trial with the CPU's."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..backends.cuda import mismatch, shapes
from ..backends.cuda.errors import CardFailed
from ..backends.cuda.launch import bin_count
from ..backends.cuda.mismatch import Mismatch
from ..backends.cuda.shapes import LaunchConfig
from ..model.point import Point

if TYPE_CHECKING:
    from ..backends.cuda.card import Card

# A launch has up to two blocks for each that fits, so this makes some of them take a second trial.
TRIALS_PER_RESIDENT_BLOCK = 3


def trials_to_fill(card: "Card", point: Point, config: LaunchConfig) -> int:
    resident = shapes.resident_blocks(point, card.limits, config)
    return TRIALS_PER_RESIDENT_BLOCK * resident * card.limits.multiprocessors


def config_fault(
    card: "Card", point: Point, config: LaunchConfig, trials: range, expected: NDArray[np.int64]
) -> Mismatch | None:
    """`expected` has the CPU's rows. One launch gives both the card's rows and its histograms."""
    try:
        result = card.launch(point, config, trials, rows=len(trials), bins=bin_count(point))
    except (CardFailed, MemoryError) as error:
        return Mismatch(trials.start, str(error))
    return mismatch.in_rows(point, trials, result.rows, expected) or mismatch.in_histograms(point, result)
