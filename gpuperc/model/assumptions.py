"""The paper's assumptions, and the ways in which a point can be outside them."""

import math
from enum import Enum
from typing import TYPE_CHECKING

from .workload import Workload

if TYPE_CHECKING:
    from .point import Point


class Departure(Enum):
    """One way of being outside the paper's assumptions. Its value is its wording."""

    K_EXCEEDS_N = "K exceeds n, so a shuffle is always needed"
    K_EXCEEDS_HALF_OF_N = "K exceeds n/2"
    N_REACHES_K_SQUARED = "n is at least K²"
    NOT_PAIRS = "functions are not all pairs"
    UNBOUNDED_DEGREE = "one message is needed by {degree:,} functions"
    K_EXCEEDS_SLOTS = "K exceeds what the surviving nodes can compute, so a shuffle is always needed"
    OTHER_MODEL = "the placement, the capacity or the failures are not the paper's"

    def text(self, workload: Workload) -> str:
        return self.value.format(degree=workload.largest_degree)


def departures(point: "Point") -> list[Departure]:
    if point.is_the_papers_model:
        applies = {
            Departure.K_EXCEEDS_N: point.n < point.K,
            Departure.K_EXCEEDS_HALF_OF_N: point.K <= point.n < 2 * point.K,
            Departure.N_REACHES_K_SQUARED: point.n >= point.K**2,
            Departure.NOT_PAIRS: (point.workload.fewest_inputs, point.workload.inputs) != (2, 2),
            Departure.UNBOUNDED_DEGREE: breaks_degree_bound(point.workload),
        }
    else:
        applies = {Departure.OTHER_MODEL: True, Departure.K_EXCEEDS_SLOTS: point.slots < point.K}
    return [departure for departure in applies if applies[departure]]


def paper_threshold(K: int, n: int, inputs: int = 2) -> float:
    """(ln K / n)^(1/d), the unit of `--p-scaled`."""
    return float((math.log(K) / n) ** (1 / inputs))


def breaks_degree_bound(workload: Workload) -> bool:
    """The paper wants bounded degrees. At one size, this reads that as at most max(8, 2 ln K)."""
    is_star = workload.largest_degree == workload.K > 2
    return is_star or workload.largest_degree > max(8, 2 * math.log(workload.K))
