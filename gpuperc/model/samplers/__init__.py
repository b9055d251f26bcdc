"""The table of samplers, and the choice among them."""

from typing import TYPE_CHECKING

from ...errors import GpupercError
from .direct import DirectSampler
from .interface import Sampler
from .placement import PlacementSampler
from .swept import SweptSampler

if TYPE_CHECKING:
    from ..point import Point

__all__ = ["FASTEST", "SAMPLERS", "Sampler", "chosen_sampler", "fastest_sampler"]

SAMPLERS: dict[str, Sampler] = {
    sampler.name: sampler for sampler in (PlacementSampler(), DirectSampler(), SweptSampler())
}
FASTEST = "fastest"


def chosen_sampler(point: "Point") -> str:
    """The name of the sampler that a point asks for."""
    if not isinstance(point.sampler, str) or point.sampler not in (*SAMPLERS, FASTEST):
        raise GpupercError(f"unknown sampler {point.sampler!r}: use {', '.join(SAMPLERS)} or {FASTEST}")
    # A rare point has a method of its own, so it is the same point whichever sampler a sweep names.
    if point.sampler == FASTEST or point.rare is not None:
        return fastest_sampler(point).name
    return point.sampler


def fastest_sampler(point: "Point") -> Sampler:
    """It goes by the point alone, never by the hardware, so that a seed gives the same trials everywhere."""
    if point.rare is not None or not point.law.is_the_papers:
        return SAMPLERS[PlacementSampler.name]
    # The cheapest is asked first, since a refusal can take longer to work out than a cost.
    return next(
        sampler
        for sampler in sorted(SAMPLERS.values(), key=lambda sampler: sampler.relative_cost(point))
        if (sampler.gives_placement or not point.costs)
        and (sampler.measures_fixed or "fixed" not in point.costs)
        and sampler.refusal(point) is None
    )
