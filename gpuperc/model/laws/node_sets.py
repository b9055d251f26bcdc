"""Each message is on one of a list of node sets, chosen uniformly."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from .interface import PlacementLaw

if TYPE_CHECKING:
    from ..point import Point


class NodeSetLaw(PlacementLaw):
    name = "node_sets"
    parameter = "node_sets"
    symbol = "layout"
    has_alike_nodes = False

    def applies(self, point: "Point") -> bool:
        return point.node_sets is not None

    def check(self, point: "Point") -> None:
        point.node_sets.check(point.n)

    def describe(self, point: "Point") -> str:
        return f"node sets {point.node_sets.name}"

    def copies(self, point: "Point") -> float:
        starts, nodes = point.node_sets.arrays(point.n)
        return len(nodes) / (len(starts) - 1)

    def tables(self, point: "Point") -> dict[str, NDArray[Any]]:
        """Set s is `set_nodes[set_starts[s] : set_starts[s + 1]]`, in increasing order."""
        starts, nodes = point.node_sets.arrays(point.n)
        return {"set_starts": starts, "set_nodes": nodes}
