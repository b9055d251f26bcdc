"""Closed forms for placements with a fixed number of replicas or a fixed memory, and for cuckoo hashing.

A function is isolated when no surviving node holds all its inputs. An outage is a message that no surviving
node holds. The textbook forms are alternating sums that cancel in floating point, so none is used as it is.
"""

import decimal
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

# With this many messages expected to be missing, the chance that none is lies below 1e-17.
_CERTAIN_OUTAGE = 40


def isolated_with_replicas(n: int, replicas: Sequence[int], failures: int = 0) -> float:
    """The chance that a function is isolated, if its input j is on exactly `replicas[j]` of the n nodes.

    >>> round(isolated_with_replicas(64, [3, 3]), 4)
    0.8638
    """
    # The law of the number of surviving nodes that hold every input so far.
    holders = np.array([n - failures])
    chances = np.ones(1)
    for copies in replicas[:-1]:
        kept = np.arange(max(holders[0] + copies - n, 0), min(holders[-1], copies) + 1)
        chances = chances @ _hypergeometric(kept, n, holders[:, None], copies)
        holders = kept[chances > 0]
        chances = chances[chances > 0]
    return min(float(chances @ _hypergeometric(0, n, holders, replicas[-1])), 1.0)


def isolated_with_memory(survivors: int, m: int, memory: int, inputs: int) -> float:
    """The chance that a function is isolated, if each node holds exactly `memory` of the m messages."""
    covers = math.prod(max(memory - held, 0) / (m - held) for held in range(inputs))
    return float(np.exp(special.xlog1py(survivors, -covers)))


def outage_with_replicas(n: int, messages_with: Mapping[int, int], failures: int) -> float:
    """The chance of an outage, if `messages_with[r]` messages have exactly r replicas each."""
    replicas = np.array(list(messages_with))
    lost = np.minimum(_hypergeometric(0, n, n - failures, replicas), 1)
    return float(0 - np.expm1(special.xlog1py(list(messages_with.values()), -lost).sum()))


def outage_with_memory(survivors: int, m: int, memory: int) -> float:
    """The chance of an outage, if each node holds exactly `memory` of the m messages."""
    if survivors * memory < m or m * (1 - memory / m) ** survivors > _CERTAIN_OUTAGE:
        return 1.0
    # Inclusion and exclusion over the sets of messages that are missing. No term exceeds e^40.
    with decimal.localcontext(prec=60):
        outage = Decimal(0)
        avoided = Decimal(1)
        for missing in range(1, m - memory + 1):
            avoided *= Decimal(m - memory - missing + 1) / (m - missing + 1)
            term = math.comb(m, missing) * avoided**survivors
            outage += term if missing % 2 else -term
            if term <= abs(outage) * Decimal("1e-40"):
                break
        return float(outage)


def cuckoo_threshold(replicas: int, capacity: int = 1) -> float:
    """The greatest K/n at which functions of one input need no shuffle, in the limit of many nodes.

    >>> round(cuckoo_threshold(3), 6)
    0.917935
    """
    if replicas == 1:
        return 0.0
    if (replicas, capacity) == (2, 1):
        return 0.5

    def surplus(x: float) -> float:
        return x * _poisson_tail(x, capacity) - replicas * capacity * _poisson_tail(x, capacity + 1)

    x = optimize.brentq(surplus, capacity, replicas * capacity + 1, xtol=1e-14)
    return float(x / (replicas * _poisson_tail(x, capacity) ** (replicas - 1)))


def cuckoo_uncovered_share(replicas: int, capacity: int, load: float) -> float:
    """The limit of E Y / K for functions of one input, each with its own message, at K/n = `load`."""
    if load <= cuckoo_threshold(replicas, capacity):
        return 0.0
    # From above, the iteration falls to the largest root of x = r · load · Q(x, c)^(r − 1).
    x = replicas * load
    for _ in range(10_000):
        previous = x
        x = replicas * load * _poisson_tail(x, capacity) ** (replicas - 1)
        if previous - x <= 1e-13 * previous:
            break
    return max(_poisson_tail(x, capacity) ** replicas - capacity * _poisson_tail(x, capacity + 1) / load, 0.0)


def _poisson_tail(mean: float, count: int) -> float:
    """Q(x, c): the chance that a Poisson variable is at least `count`."""
    return float(special.gammainc(count, mean))


def _hypergeometric(hits: ArrayLike, n: int, marked: ArrayLike, draws: ArrayLike) -> NDArray[np.float64]:
    """The chance that `draws` distinct nodes of the n include exactly `hits` of the `marked` ones."""
    ways = _log_choose(marked, hits) + _log_choose(np.subtract(n, marked), np.subtract(draws, hits))
    return np.exp(ways - _log_choose(n, draws))


def _log_choose(total: ArrayLike, chosen: ArrayLike) -> NDArray[np.float64]:
    """Minus infinity where there is no such choice."""
    rest = np.subtract(total, chosen)
    possible = (np.asarray(chosen) >= 0) & (rest >= 0)
    beta = special.betaln(np.maximum(rest, 0) + 1, np.maximum(chosen, 0) + 1)
    return np.where(possible, -np.log1p(total) - beta, -np.inf)
