"""Where batches run. The scheduler cannot tell this machine's workers from those of a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Protocol

from ...engine.batch import Batch, BatchResult
from ...engine.trials import runs_on_the_cpu
from ...model.point import Point


@dataclass(frozen=True)
class WorkerKind:
    """Workers of one kind accept the same points, and each of their threads is equally fast."""

    device: str
    runs_kernels: bool = True
    """Whether it accepts the points that a GPU could run."""
    runs_solvers: bool = True
    """Whether it accepts the points that need a CPU."""

    def accepts(self, point: Point) -> bool:
        return self.runs_solvers if runs_on_the_cpu(point) else self.runs_kernels


@dataclass(eq=False)
class Worker:
    """One GPU, or some threads of one CPU."""

    kind: WorkerKind
    threads: int
    batch_seconds: float
    submit: Callable[[Batch], Future[BatchResult]]
    load: int = 0
    """The work in flight, in the scheduler's slots."""
    largest_batch: dict[Point, int] = field(default_factory=dict)
    """For the points at which the device ran short of memory."""

    def can_take(self, point: Point) -> bool:
        return self.kind.accepts(point) and self.largest_batch.get(point) != 0


class WorkerPool(Protocol):
    def workers(self) -> list[Worker]:
        """Those that exist now. Raises GpupercError when there can be no more."""

    def retire(self, worker: Worker, error: Exception) -> None:
        """Gives up a worker whose card has failed. Raises the error if the others cannot finish the run."""

    def take_messages(self) -> list[str]:
        """What the user should hear about the devices, each line once."""

    def close(self) -> None:
        """Does not wait for batches in flight."""
