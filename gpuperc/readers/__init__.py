"""Users' files. A file is read rightly, or refused with the flag that settles it."""

from .laws import read_node_sets, read_per_message
from .options import READER_KEYS
from .placements import Holdings, read_placement
from .workloads.file import read_workload
from .workloads.sources import open_workload

__all__ = [
    "READER_KEYS",
    "Holdings",
    "open_workload",
    "read_node_sets",
    "read_per_message",
    "read_placement",
    "read_workload",
]
