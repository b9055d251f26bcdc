"""A given placement, from a file or from Python, as a mapping of names. docs/workloads.md lists the forms."""

from .holdings import Holdings
from .sources import read_placement

__all__ = ["Holdings", "read_placement"]
