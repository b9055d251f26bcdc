"""gpuperc measures when flexible function assignment needs no data shuffle, and what one costs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import GpupercError
from .histogram import Histogram
from .point import Point
from .results import PointResult, Results
from .workload import Workload

__version__ = "0.1.0"

if TYPE_CHECKING:
    pass

# These load on first use, so that analysing needs no numba and running needs no matplotlib.
_MODULE_OF: dict[str, str] = {}

__all__ = ["GpupercError", "Histogram", "Point", "PointResult", "Results", "Workload"]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gpuperc' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)
