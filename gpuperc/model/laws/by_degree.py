"""Spreads a mean over the messages in proportion to their degrees. It decides results, so it is exact."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

_SCALE_BITS = 64


def replicas_by_degree(degrees: NDArray[np.int64], mean: float, n: int) -> NDArray[np.uint32]:
    """Each message's degree times one scale, rounded, and kept from 1 to n. They add up to mean · m, rounded.

    Where one step of the scale would raise several messages past that total, the lowest numbers rise.
    """
    distinct, kind_of, sizes = np.unique(degrees, return_inverse=True, return_counts=True)
    total = round(Fraction(mean) * len(degrees))

    def replicas_at(scale: int) -> NDArray[np.int64]:
        half = 1 << (_SCALE_BITS - 1)
        return np.array(
            [min(max((scale * degree + half) >> _SCALE_BITS, 1), n) for degree in distinct.tolist()]
        )

    fits = 0
    too_large = n << _SCALE_BITS
    while too_large - fits > 1:
        middle = (fits + too_large) // 2
        if replicas_at(middle) @ sizes <= total:
            fits = middle
        else:
            too_large = middle
    replicas = replicas_at(fits)[kind_of]
    about_to_rise = np.flatnonzero(replicas_at(too_large)[kind_of] > replicas)
    replicas[about_to_rise[: total - replicas.sum()]] += 1
    return replicas.astype(np.uint32)


def p_by_degree(degrees: NDArray[np.int64], mean: float) -> NDArray[np.float64]:
    """Each message's degree times one scale, but at most 1, so that the mean is as given."""
    distinct, kind_of, sizes = np.unique(degrees, return_inverse=True, return_counts=True)
    share_left = Fraction(mean) * len(degrees)
    degrees_left = int(degrees.sum())
    probabilities = []
    # From the largest degree down, since what a hub cannot take goes to the others.
    for degree, size in zip(distinct.tolist()[::-1], sizes.tolist()[::-1], strict=True):
        p = min(share_left * degree / degrees_left, Fraction(1))
        probabilities.append(float(p))
        share_left -= p * size
        degrees_left -= degree * size
    return np.array(probabilities[::-1])[kind_of]
