"""A setting: the placement law, the capacity and the failures. Counts of two settings are never pooled."""

from dataclasses import dataclass, field

from ..model.parameters import PARAMETERS
from ..model.point import Point
from ..terminal import counted

# These choose how a tail is estimated, and leave the law of the counts as it is.
_OF_RARE_TAILS = ("rare", "depth", "schedule")


@dataclass(frozen=True)
class Setting:
    """What is held fixed while the amount of replication varies."""

    law: str
    parameter: str | None
    """Which of `p`, `replicas` and `memory` gives the amount. A table or a layout has none."""
    held: tuple[tuple[str, str], ...]
    """Every other parameter that changes the law of the counts, and is not at its default."""
    is_the_papers: bool = field(compare=False)
    symbol: str = field(compare=False)
    has_whole_values: bool = field(compare=False)
    law_name: str = field(compare=False)
    """The law in words, without its amount."""
    details: tuple[str, ...] = field(compare=False)
    """What must be said beside the amount to describe a point."""

    @staticmethod
    def of(point: Point) -> "Setting":
        law = point.law
        has_amount = point.critical or isinstance(getattr(point, law.parameter), int | float)
        parameter = law.parameter if has_amount else None
        held = tuple(
            (name, str(value))
            for name, value in point.parameters.items()
            if PARAMETERS[name].in_key and name not in (parameter, *_OF_RARE_TAILS)
        )
        details = []
        if not has_amount:
            law_name = law.describe(point)
            details.append(law_name)
        elif point.by_degree:
            law_name = f"{parameter} by degree"
            details.append("by degree")
        else:
            law_name = f"fixed {parameter}" if law.has_whole_values else law.name
        if point.capacity > 1:
            details.append(f"capacity {point.capacity:,}")
        if point.failures:
            details.append(counted(point.failures, "failure"))
        return Setting(
            law=law.name,
            parameter=parameter,
            held=held,
            is_the_papers=point.is_the_papers_model,
            symbol=law.symbol,
            has_whole_values=law.has_whole_values,
            law_name=law_name,
            details=tuple(details),
        )

    def amount_text(self, amount: float) -> str:
        """Such as "p = 0.15" or "r = 3"."""
        return f"{self.symbol} = {amount:,}" if isinstance(amount, int) else f"{self.symbol} = {amount:.6g}"

    @property
    def words(self) -> tuple[str, ...]:
        """What tells this setting from the paper's."""
        if self.parameter and self.has_whole_values:
            return (f"fixed {self.parameter}", *self.details)
        return self.details
