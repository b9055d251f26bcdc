"""What a placement law is: the rule by which nodes come to hold messages."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from ..point import Point

CRITICAL = "critical"


class PlacementLaw(ABC):
    """A law keeps no values: it reads them from the point. Counts of two laws are never pooled."""

    name: str
    parameter: str
    """The field of `Point` that holds the law's value."""
    symbol: str
    """That value's letter."""
    is_the_papers = False
    has_whole_values = False
    """Whether a threshold is the law's value itself, a whole number, and not a scaled p."""
    has_alike_nodes = True
    """Whether the nodes are exchangeable, so that the last ones can stand for those that fail."""

    @abstractmethod
    def applies(self, point: "Point") -> bool:
        """Whether the point's parameters ask for this law."""

    @abstractmethod
    def describe(self, point: "Point") -> str:
        """The law with its value, in a few words."""

    @abstractmethod
    def copies(self, point: "Point") -> float:
        """The mean number of nodes that hold a message. For a critical point, where its search starts."""

    def check(self, point: "Point") -> None:  # noqa: B027
        """Raises GpupercError if the law's values do not fit the workload or the nodes."""

    def is_critical(self, point: "Point") -> bool:
        return False

    def threshold(self, point: "Point") -> int:
        """The one integer that the backends draw with, or where a critical search starts. Else 0."""
        return 0

    def max_threshold(self, point: "Point") -> int:
        """The threshold at which every node holds every message."""
        return 0

    def tables(self, point: "Point") -> dict[str, NDArray[Any]]:
        """The arrays that the backends draw with, by name."""
        return {}

    def cover_probability(self, point: "Point") -> float:
        """About how likely a node is to cover a function. It serves tuning and estimates of time."""
        return float((self.copies(point) / point.n) ** point.workload.inputs)
