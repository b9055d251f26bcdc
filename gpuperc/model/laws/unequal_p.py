"""Each node holds message j independently with a probability p_j of the message's own."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..stream import UNIFORM_BITS
from .by_degree import p_by_degree
from .interface import PlacementLaw

if TYPE_CHECKING:
    from ..point import Point


class UnequalP(PlacementLaw):
    name = "unequal_p"
    parameter = "p"
    symbol = "p"

    def applies(self, point: "Point") -> bool:
        if point.per_message is not None:
            return bool(point.per_message.kind == "p")
        return point.by_degree and point.p is not None

    def check(self, point: "Point") -> None:
        if point.per_message is not None:
            point.per_message.check_length(point.m)

    def describe(self, point: "Point") -> str:
        if point.per_message is not None:
            return f"p from {point.per_message.name}"
        return f"mean p = {point.p:.6g} by degree"

    def copies(self, point: "Point") -> float:
        return point.n * float(point.per_message.values.mean() if point.p is None else point.p)

    def probabilities(self, point: "Point") -> NDArray[np.float64]:
        if point.p is None:
            return np.asarray(point.per_message.values)
        return p_by_degree(point.workload.degrees, point.p)

    def tables(self, point: "Point") -> dict[str, NDArray[Any]]:
        """A node holds message j if its uniform is below `message_thresholds[j]`."""
        return {"message_thresholds": (self.probabilities(point) * 2**UNIFORM_BITS).astype(np.uint64)}
