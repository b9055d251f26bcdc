"""The paper's law: each node holds each message independently with probability p."""

import decimal
import math
from decimal import Decimal
from typing import TYPE_CHECKING

from ..stream import UNIFORM_BITS
from .interface import PlacementLaw

if TYPE_CHECKING:
    from ..point import Point

EXACT = decimal.Context(prec=60)


class Bernoulli(PlacementLaw):
    name = "bernoulli"
    parameter = "p"
    symbol = "p"
    is_the_papers = True

    def applies(self, point: "Point") -> bool:
        return True

    def is_critical(self, point: "Point") -> bool:
        return point.p is None

    def describe(self, point: "Point") -> str:
        return "critical" if point.p is None else f"p = {point.p:.6g}"

    def copies(self, point: "Point") -> float:
        return point.n * (starting_p(point) if point.p is None else point.p)

    def threshold(self, point: "Point") -> int:
        p = starting_p(point) if point.p is None else point.p
        return int(p * 2**UNIFORM_BITS)

    def max_threshold(self, point: "Point") -> int:
        return 2**UNIFORM_BITS


def starting_p(point: "Point") -> float:
    """A p a little below most critical values. It decides how long a trial takes, never its result."""
    workload = point.workload
    longest_functions = workload.K
    if workload.fewest_inputs < workload.inputs:
        longest_functions = int((workload.arities == workload.inputs).sum())
    covering = -math.expm1(-float(starting_row_mean(longest_functions)) / point.survivors)
    return float(max(covering ** (1 / workload.inputs), workload.largest_degree / point.slots))


def starting_row_mean(K: int) -> Decimal:
    """ln(2K / ln(K + 1)) in sixteenths. Rows of this mean length leave about ½ ln K functions isolated."""
    with decimal.localcontext(EXACT):
        return Decimal(int(16 * (2 * K / Decimal(K + 1).ln()).ln())) / 16
