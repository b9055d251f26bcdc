"""Whether functions that share messages have another threshold than functions that share none.

Each size is compared with disjoint functions at the same K and n. The comparison is the shift of np^d at the
median, a scale on which the whole curve rises over a few units at every K.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import theory
from .intervals import Estimate, GoodnessOfFit, fit_line, independent_difference
from .scaling import measured_series
from .sizes import AtSize
from .thresholds import Threshold

# The exponents that are tried. One at the far end stands for "at least".
_EXPONENTS = np.linspace(-2, 6, 1601)


@dataclass(frozen=True)
class SharingShift(AtSize):
    shift: Estimate
    """np^d at the median, less the same for disjoint functions."""
    ratio: Estimate
    """The median p over that of disjoint functions."""
    predicted: float | None
    """The shift to first order, for cycles, paths and regular graphs."""


@dataclass(frozen=True)
class Sharing:
    series: str
    shifts: tuple[SharingShift, ...]
    limit: Estimate | None
    """What is left of the shift as K grows: the intercept of a straight line in the predicted shift."""
    limit_fit: GoodnessOfFit | None
    decay: Estimate | None
    """γ in shift = A · K^−γ. None unless some shift is resolved; an end is infinite where it is open."""
    decay_fit: GoodnessOfFit | None


def sharing_of(thresholds: Sequence[Threshold]) -> tuple[Sharing, ...]:
    """One for each series of shared messages that has disjoint functions beside it."""
    measured = measured_series(thresholds)
    disjoint = {
        (threshold.K, threshold.n, tuple(threshold.size.arities.items())): threshold
        for series in measured.values()
        for threshold in series
        if threshold.size.disjoint
    }
    found = []
    for name, series in measured.items():
        shifts = tuple(
            _shift(threshold, baseline)
            for threshold in series
            if not threshold.size.disjoint
            if (baseline := disjoint.get((threshold.K, threshold.n, tuple(threshold.size.arities.items()))))
        )
        if shifts:
            found.append(Sharing(name, shifts, *_limit(shifts), *_decay(shifts)))
    return tuple(found)


def _shift(shared: Threshold, disjoint: Threshold) -> SharingShift:
    assert shared.median and disjoint.median
    size = shared.size
    log_ratio = independent_difference(shared.median.map(math.log), disjoint.median.map(math.log))
    shift = independent_difference(
        shared.median.map(size.covering_nodes), disjoint.median.map(size.covering_nodes)
    )
    predicted = None
    if size.has_limit and size.n > size.K:
        predicted = theory.sharing_shift(size.K, size.n, size.workload.largest_degree)
    return SharingShift(size, shift, log_ratio.map(math.exp), predicted)


def _limit(shifts: Sequence[SharingShift]) -> tuple[Estimate | None, GoodnessOfFit | None]:
    known = [(shift.predicted, shift.shift) for shift in shifts if shift.predicted is not None]
    if len({predicted for predicted, _ in known}) < 3:
        return None, None
    line = fit_line([predicted for predicted, _ in known], [shift for _, shift in known])
    return line.intercept, line.fit


def _decay(shifts: Sequence[SharingShift]) -> tuple[Estimate | None, GoodnessOfFit | None]:
    """By profile likelihood, so that the shifts that cannot be told from 0 count as well."""
    surely = [shift.shift.beyond_noise() for shift in shifts]
    if len({shift.K for shift in shifts}) < 2 or all(shift.low <= 0 <= shift.high for shift in surely):
        return None, None
    errors = np.array([shift.shift.error for shift in shifts])
    observed = np.array([shift.shift.value for shift in shifts]) / errors
    sizes = np.array([shift.K for shift in shifts]) / shifts[0].K
    shapes = sizes ** -_EXPONENTS[:, None] / errors
    amplitudes = shapes @ observed / np.sum(shapes**2, axis=1)
    chi_squared = np.sum((observed - amplitudes[:, None] * shapes) ** 2, axis=1)
    best = int(np.argmin(chi_squared))
    fit = GoodnessOfFit.of(chi_squared[best], len(shifts) - 2)
    allowed = np.flatnonzero(chi_squared <= chi_squared[best] + fit.reach**2)
    low = _EXPONENTS[allowed[0] - 1] if allowed[0] > 0 else -math.inf
    high = _EXPONENTS[allowed[-1] + 1] if allowed[-1] + 1 < len(_EXPONENTS) else math.inf
    return Estimate(float(_EXPONENTS[best]), float(low), float(high)), fit
