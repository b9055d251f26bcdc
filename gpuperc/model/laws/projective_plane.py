"""The projective plane of order q: q² + q + 1 nodes, and as many lines, any two of which share one node."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int64]


def plane_size(order: int) -> int:
    return order**2 + order + 1


def largest_order(n: int) -> int:
    """Of a plane with at most n nodes. The smallest plane has 7."""
    orders = range(math.isqrt(n), 1, -1)
    return next(order for order in orders if plane_size(order) <= n and _prime_power(order))


def plane_lines(order: int) -> Table:
    """A row of nodes for each line. Node x · q + y is the point (x, y); the last q + 1 are at infinity."""
    plus, times = _field(order)
    xs = np.arange(order)
    at_infinity = order**2 + np.arange(order + 1)
    lines = []
    for slope, intercept in itertools.product(range(order), repeat=2):
        ys = plus[times[slope], intercept]
        lines.append(np.append(xs * order + ys, at_infinity[slope]))
    for x in range(order):
        lines.append(np.append(x * order + np.arange(order), at_infinity[order]))
    return np.array([*lines, at_infinity])


def _prime_power(number: int) -> tuple[int, int] | None:
    """The prime and its exponent, if the number is a power of one prime."""
    prime = next(factor for factor in range(2, number + 1) if number % factor == 0)
    exponent = round(math.log(number, prime))
    return (prime, exponent) if prime**exponent == number else None


def _field(order: int) -> tuple[Table, Table]:
    """The sums and products of the finite field. An element's digits in base p are a polynomial in x."""
    factors = _prime_power(order)
    assert factors is not None
    prime, degree = factors
    places = prime ** np.arange(degree)
    digits = np.arange(order)[:, None] // places % prime
    plus = (digits[:, None] + digits) % prime @ places
    # Tries each value for x^degree, until the powers of x run through every element but 0.
    for wrapped in digits[1:]:
        shifted = np.pad(digits[:, :-1], ((0, 0), (1, 0)))
        times_x = (shifted + digits[:, -1:] * wrapped) % prime @ places
        powers = [1]
        for _ in range(order - 2):
            powers.append(int(times_x[powers[-1]]))
        if len(set(powers) - {0}) == order - 1 and times_x[powers[-1]] == 1:
            break
    logarithms = np.argsort(powers)
    times = np.zeros((order, order), np.int64)
    times[1:, 1:] = np.array(powers)[(logarithms[:, None] + logarithms) % (order - 1)]
    return plus, times
