"""What a sampler is. A law says what is drawn, and a sampler how; counts of one law may be pooled."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ..stream import Stream

if TYPE_CHECKING:
    from ..point import Point


class Sampler(ABC):
    name: str
    gives_placement: bool
    """Whether it draws who holds which message, and so gives `missing`, costs and a replayed placement."""
    measures_fixed = False
    """Whether the backends measure fixed assignment on its placements."""
    scans_in_drawn_order = False
    """Whether greedy tries a row's nodes as they are drawn, and not upwards from the function's own word."""
    format_version = 1
    """The first version of the file's format that knows it."""

    @abstractmethod
    def refusal(self, point: "Point") -> str | None:
        """Why it cannot draw this point, if it cannot."""

    @abstractmethod
    def stream(self, point: "Point") -> Stream:
        """The key and the thresholds."""

    @abstractmethod
    def p_of_threshold(self, point: "Point", thresholds: NDArray[np.int64]) -> NDArray[np.float64]:
        """The p at which a critical point's trials have just the edges below each threshold."""

    @abstractmethod
    def table_bytes(self, point: "Point") -> int:
        """The host's memory for the tables that all trials share, while they are built."""

    @abstractmethod
    def relative_cost(self, point: "Point") -> float:
        """About how many nanoseconds a trial takes on one core. It depends on the point alone."""

    def check(self, point: "Point") -> None:
        if (reason := self.refusal(point)) is not None:
            raise GpupercError(reason)
