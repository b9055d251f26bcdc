"""The table of CUDA row sources. A new one is a header in kernels/, a file here, and a line below."""

from ....model.point import Point
from .direct import DirectRows
from .interface import RowSource
from .memory import MemoryRows
from .node_sets import NodeSetRows
from .placement import PlacementRows
from .replicas import ReplicaRows
from .swept import SweptRows
from .unequal_p import UnequalPRows

ROW_SOURCES: dict[str, RowSource] = {
    "placement": PlacementRows(),
    "direct": DirectRows(),
    "swept": SweptRows(),
    "replicas": ReplicaRows(),
    "memory": MemoryRows(),
    "unequal_p": UnequalPRows(),
    "node_sets": NodeSetRows(),
}


def row_source(point: Point) -> RowSource:
    return ROW_SOURCES[point.row_source]
