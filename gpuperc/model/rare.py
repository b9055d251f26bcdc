"""Points that estimate a far tail of Y, where plain trials would see nothing."""

from typing import TYPE_CHECKING

from ..errors import GpupercError

if TYPE_CHECKING:
    from .point import Point

SIDES = ("lower", "upper", "failure")
DEFAULT_DEPTH = 1e-30


def check_rare(point: "Point") -> None:
    if point.rare is None:
        if point.depth is not None or point.schedule:
            raise GpupercError("depth says how far a rare tail is followed: give --rare too")
        return
    if point.rare not in SIDES:
        raise GpupercError(f"unknown rare tail {point.rare!r}: use lower, upper or failure")
    if not point.is_the_papers_model:
        raise GpupercError(
            "rare tails redraw one node at a time, which needs the paper's model: "
            "one p for all messages, capacity 1 and no failures"
        )
    if point.critical:
        raise GpupercError("a rare tail is estimated at a given p: give -p")
    if point.costs:
        raise GpupercError("a rare tail estimates Y alone: measure costs at another point")
