"""Each message is on exactly r nodes, chosen uniformly. r may differ from message to message."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ...terminal import counted
from .bernoulli import starting_p
from .by_degree import replicas_by_degree
from .interface import CRITICAL, PlacementLaw

if TYPE_CHECKING:
    from ..point import Point


class Replicas(PlacementLaw):
    name = "replicas"
    parameter = "replicas"
    symbol = "r"
    has_whole_values = True

    def applies(self, point: "Point") -> bool:
        if point.per_message is not None:
            return bool(point.per_message.kind == "replicas")
        return point.replicas is not None

    def is_critical(self, point: "Point") -> bool:
        return point.replicas == CRITICAL

    def check(self, point: "Point") -> None:
        if point.per_message is not None:
            point.per_message.check_length(point.m)
            most = point.per_message.values.max()
        else:
            most = self.copies(point)
        if most > point.n:
            raise GpupercError(f"{most:,.10g} replicas need as many nodes, and n is {point.n:,}")
        if isinstance(point.replicas, float) and not point.by_degree:
            raise GpupercError(
                f"replicas must be a whole number, not {point.replicas}, unless --by-degree makes it a mean"
            )

    def describe(self, point: "Point") -> str:
        if point.per_message is not None:
            return f"replicas from {point.per_message.name}"
        if point.by_degree:
            return f"mean replicas {point.replicas:,.6g} by degree"
        return "critical replicas" if point.critical else counted(self.threshold(point), "replica")

    def copies(self, point: "Point") -> float:
        if point.per_message is not None:
            return float(point.per_message.values.mean())
        if isinstance(point.replicas, int | float):
            return point.replicas
        return min(point.n, math.ceil(point.n * starting_p(point)))

    def threshold(self, point: "Point") -> int:
        """r, where every message has the same."""
        return 0 if point.by_degree or point.per_message is not None else int(self.copies(point))

    def max_threshold(self, point: "Point") -> int:
        return point.n

    def tables(self, point: "Point") -> dict[str, NDArray[Any]]:
        """`replicas` has each message's own r. It is empty where the threshold gives one for all."""
        if point.per_message is not None:
            return {"replicas": point.per_message.values.astype(np.uint32)}
        if point.by_degree:
            return {"replicas": replicas_by_degree(point.workload.degrees, self.copies(point), point.n)}
        return {"replicas": np.zeros(0, np.uint32)}
