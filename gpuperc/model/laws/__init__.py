"""The table of placement laws."""

from typing import TYPE_CHECKING

from ...errors import GpupercError
from .bernoulli import Bernoulli
from .interface import CRITICAL, PlacementLaw
from .layouts import NodeSets
from .memory import Memory
from .message_table import PerMessage
from .node_sets import NodeSetLaw
from .replicas import Replicas
from .unequal_p import UnequalP

if TYPE_CHECKING:
    from ..point import Point

__all__ = ["CRITICAL", "LAWS", "NodeSets", "PerMessage", "PlacementLaw", "check_one_law", "law_of"]

# A point has the first law that applies. The paper's applies always, so it comes last.
LAWS: tuple[PlacementLaw, ...] = (Replicas(), Memory(), UnequalP(), NodeSetLaw(), Bernoulli())


def law_of(point: "Point") -> PlacementLaw:
    return next(law for law in LAWS if law.applies(point))


def check_one_law(point: "Point") -> None:
    fields = dict.fromkeys(["p", *(law.parameter for law in LAWS), "per_message"])
    given = [field.replace("_", "-") for field in fields if getattr(point, field) is not None]
    if len(given) > 1:
        raise GpupercError(f"give {given[0]} or {given[1]}, not both: each says how messages are placed")
    if point.by_degree and point.p is None and point.replicas in (None, CRITICAL):
        raise GpupercError("by-degree spreads a mean over the messages: give a number for --replicas or -p")
