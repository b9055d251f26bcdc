"""The table of CUDA row sources. A new one is a header in kernels/rows/, a file here, and a line below."""

from ....model.point import Point
from .direct import DirectRows
from .interface import RowSource
from .placement import PlacementRows
from .swept import SweptRows

ROW_SOURCES: dict[str, RowSource] = {
    "placement": PlacementRows(),
    "direct": DirectRows(),
    "swept": SweptRows(),
}


def row_source(point: Point) -> RowSource:
    return ROW_SOURCES[point.row_source]
