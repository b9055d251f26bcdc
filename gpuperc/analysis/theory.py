"""Closed forms, limits and the paper's bounds. `p` may be a number or an array.

Each function has `inputs` messages, d, so a node covers it with probability q = p^d; r is 1 − q.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

Floats = Any
"""A float, or an array of them shaped like the argument."""


def _none_of(trials: ArrayLike, chance: ArrayLike) -> Floats:
    """(1 − chance)^trials, accurate where the chance is tiny."""
    return np.exp(special.xlog1py(trials, -np.asarray(chance, float)))


def isolated_probability(n: int, p: ArrayLike, inputs: int = 2) -> Floats:
    """r^n, the chance that no node covers a given function. E Z is K times this in any workload."""
    return _none_of(n, np.power(p, inputs))


def coverage_probability(K: int, n: int, p: ArrayLike, inputs: int = 2) -> Floats:
    """P(Z = 0) for functions that share no message."""
    return _none_of(K, isolated_probability(n, p, inputs))


def outage_probability(m: int, n: int, p: ArrayLike) -> Floats:
    """The chance that some message is held by no node, in any workload."""
    return 0 - np.expm1(special.xlog1py(m, -_none_of(n, p)))


def greedy_success_probability(K: int, n: int, p: float, inputs: int = 2) -> float:
    """P(G = 0) for functions that share no message: the product of 1 − r^(n − k) over k < K."""
    if n < K or p**inputs in (0, 1):
        return float(n >= K and p == 1)
    rate = -math.log1p(-(p**inputs))
    fewest_free = n - K + 1
    if K <= 4096 or rate * fewest_free < 0.05:
        # Either few factors, or the first few thousand already make the product vanish.
        free = np.arange(fewest_free, fewest_free + min(K, 2**16))
        return float(np.prod(-np.expm1(-rate * free)))
    # Expanding each logarithm turns the sum over functions into geometric series.
    j = np.arange(1, 1000)
    return math.exp(
        -np.sum(np.exp(-j * rate * fewest_free) * np.expm1(-j * rate * K) / np.expm1(-j * rate) / j)
    )


def success_limit(x: ArrayLike, K: int, n: int) -> Floats:
    """The limit of P(Y = 0) for disjoint functions at nq = ln K + x. At K = n, idle nodes count too."""
    return np.exp(-(2 if n == K else 1) * np.exp(-np.asarray(x, float)))


def sharing_shift(K: int, n: int, degree: int) -> float:
    """To first order, how far np² at the median rises if each message is needed by `degree` pairs.

    This is an estimate and not a theorem. Take ln 2 functions to be isolated at the median, and let u = np³.
    Each of the K(degree − 1) pairs of functions that share a message is e^u times likelier to be isolated
    together than two others, which helps, and fails by having one node between them u·e^u times as often as
    two others are isolated, which hurts. The shift falls like (ln K)³ / K².
    """
    u = n * (math.log(K / math.log(2)) / n) ** 1.5
    return (degree - 1) * math.log(2) * (u * math.exp(u) - math.expm1(u)) / K


def uncovered_share_limit(c: float, alpha: float) -> float:
    """The limit of E Y / K for disjoint functions at nq = c and K / n = alpha."""

    def share(x: Floats) -> Floats:
        y = np.exp(-alpha * c * x)
        return np.exp(-c * y) - (1 - (1 + alpha * c * x) * y) / alpha

    # There can be two local maxima, so a grid picks the one to polish.
    grid = np.concatenate([[0], np.geomspace(1e-12, 1e-3, 60), np.linspace(0.002, 1, 500)])
    best = int(np.argmax(share(grid)))
    around = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    polished = optimize.minimize_scalar(lambda x: -share(x), bounds=around, options={"xatol": 1e-13})
    return float(max(-polished.fun, share(grid[best])))


def greedy_share_limit(c: float, alpha: float) -> float:
    """The limit of E G / K for disjoint functions at nq = c and K / n = alpha."""
    if c == 0:
        return 1.0
    idle = np.logaddexp(0, c * (1 - alpha) + math.log(-math.expm1(-c))) / c
    return float(1 - (1 - idle) / alpha)


def azuma_bound(a: ArrayLike, n: int) -> Floats:
    """The paper's bound on the chance that Y is at least `a` from its mean, on one given side."""
    return np.exp(-np.square(a) / (2 * n))


def mcdiarmid_bound(a: ArrayLike, variables: int) -> Floats:
    """The same by McDiarmid, over the n nodes or, where they share no message, the K functions."""
    return np.exp(-2 * np.square(a) / variables)


def lemma_1_bound(K: int, n: int, p: ArrayLike, inputs: int = 2) -> Floats:
    """K r^(n − K), the paper's bound on the chance of a shuffle."""
    return K * isolated_probability(n - K, p, inputs)


def fixed_success_probability(K: int, p: ArrayLike, fixed_nodes: int = 1, inputs: int = 2) -> Floats:
    """P(no shuffle) when each function has nodes of its own, in any workload: (1 − r^C)^K."""
    return coverage_probability(K, fixed_nodes, p, inputs)


def fixed_threshold(K: int, fixed_nodes: int = 1, inputs: int = 2, level: float = 0.5) -> float:
    """The p at which fixed assignment needs no shuffle with probability `level`."""
    return float((1 - (-math.expm1(math.log(level) / K)) ** (1 / fixed_nodes)) ** (1 / inputs))


def paper_fixed_threshold(K: int, fixed_nodes: int = 1) -> float:
    """Theorem 3's 1 − (ln K / K)^(1/C): a p below which fixed assignment fails, not its half-way point."""
    return float(1 - (math.log(K) / K) ** (1 / fixed_nodes))


def fixed_intermediate_mean(K: int, p: ArrayLike, inputs: int = 2) -> Floats:
    """dK(1 − p), the mean of the intermediate values sent with one node a function, outages included."""
    return inputs * K * (1 - np.asarray(p, float))


def fixed_intermediate_mean_without_outage(K: int, n: int, p: ArrayLike, inputs: int = 2) -> Floats:
    """The same, given that every message is held somewhere. Messages are independent, so this is exact."""
    p = np.asarray(p, float)
    held_somewhere = -np.expm1(special.xlog1py(n, -p))
    return inputs * K * (1 - p / held_somewhere)


def paper_fixed_intermediate_mean(K: int, p: ArrayLike) -> Floats:
    """K(2 − 2p + p²), as printed in the proof of Theorem 4. It is too large by Kp²."""
    return K * (2 - 2 * np.asarray(p, float) + np.square(p))
