"""gpuperc measures when flexible function assignment needs no data shuffle, and what one costs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .counts.histogram import Histogram
from .counts.results import PointResult, Results
from .errors import GpupercError
from .model.point import Point
from .model.workload import Workload

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .analysis.summary import analyze
    from .counts.stopping import gaps
    from .engine.replay import replay
    from .engine.trials import trials
    from .planning import plan
    from .readers import read_workload
    from .report.figures import plot, save_figures
    from .report.page import write_report
    from .running import run
    from .solving.solution import solve
    from .store.combine import combine
    from .store.file import load

# These load on first use, so that analysing needs no numba and running needs no matplotlib.
_MODULE_OF = {
    "analyze": ".analysis.summary",
    "combine": ".store.combine",
    "gaps": ".counts.stopping",
    "load": ".store.file",
    "plan": ".planning",
    "plot": ".report.figures",
    "read_workload": ".readers",
    "replay": ".engine.replay",
    "run": ".running",
    "save_figures": ".report.figures",
    "solve": ".solving.solution",
    "trials": ".engine.trials",
    "write_report": ".report.page",
}

__all__ = [
    "GpupercError",
    "Histogram",
    "Point",
    "PointResult",
    "Results",
    "Workload",
    "analyze",
    "combine",
    "gaps",
    "load",
    "plan",
    "plot",
    "read_workload",
    "replay",
    "run",
    "save_figures",
    "solve",
    "trials",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gpuperc' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
