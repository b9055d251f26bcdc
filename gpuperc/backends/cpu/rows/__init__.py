"""Row sources: which nodes cover a function in a trial. The table's keys are `Point.row_source`."""

from ..laws import memory, node_sets, replicas, unequal_p
from .direct import DirectSource
from .drawn import DrawnSource
from .interface import RowSource
from .placement import PlacementSource
from .swept import SweptSource

ROW_SOURCES: dict[str, RowSource] = {
    "placement": PlacementSource(),
    "direct": DirectSource(),
    "swept": SweptSource(),
    "replicas": DrawnSource(replicas.LAW),
    "memory": DrawnSource(memory.LAW),
    "unequal_p": DrawnSource(unequal_p.LAW),
    "node_sets": DrawnSource(node_sets.LAW),
}
