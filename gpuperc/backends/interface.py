"""What a backend is: a point and a range of trials in, counts out."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..counts.histogram import Histogram
from ..model.point import Point


class Backend(Protocol):
    """Its calls block, release the GIL while they work, and may be made from several threads."""

    name: str
    """`cpu` or `cuda`."""
    device: str
    """The processor's or the card's name."""

    def columns(self, point: Point, start: int, stop: int) -> NDArray[np.int64]:
        """One row for each trial, one column for each of `point.kernel_statistics`.

        The `critical` column holds thresholds, which `stream.p_of_threshold` turns into p.
        """

    def histograms(self, point: Point, start: int, stop: int) -> dict[str, Histogram]:
        """The same trials, counted. Memory does not grow with their number."""

    def smallest_batch(self, point: Point) -> int:
        """The fewest trials that keep the device busy."""

    def memory(self, point: Point) -> int:
        """Bytes of the host's memory that one call needs. Allocates nothing."""

    def check_device_memory(self, point: Point) -> None:
        """Raises GpupercError if a device with memory of its own cannot hold one trial."""

    def witnessed(self) -> int:
        """How many trials the CPU has computed again, as a check, for the calling thread's calls so far."""

    def close(self) -> None:
        """Frees what the device holds. The backend stays usable."""
