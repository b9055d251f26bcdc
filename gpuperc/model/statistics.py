"""The one table of what a trial measures. Backends, the file and the exports take their names from it."""

from dataclasses import dataclass
from enum import Enum

# Rises whenever a change to the solvers can move a bound. Bounds of two versions are never added.
SOLVER_VERSION = 1


class Exactness(Enum):
    EXACT = "exact"
    LOWER_BOUND = "lower bound"
    UPPER_BOUND = "upper bound"


class Counted(Enum):
    """Which trials a statistic's histogram counts. In the others its value is -1."""

    EVERY_TRIAL = "every trial"
    WITHOUT_OUTAGE = "trials without outage"
    WHERE_SETTLED = "trials without outage whose two bounds met"
    EVERY_RUNG = "every rung of every trial"


@dataclass(frozen=True)
class Statistic:
    name: str
    column: int | None = None
    """Its place in a backend's row for one trial. None if the kernels do not compute it."""
    cost: str | None = None
    """The word of `costs` that asks for it."""
    counted: Counted = Counted.EVERY_TRIAL
    exactness: Exactness = Exactness.EXACT


STATISTICS = {
    statistic.name: statistic
    for statistic in (
        Statistic("isolated", column=0),
        Statistic("greedy", column=1),
        Statistic("uncovered", column=2),
        Statistic("missing", column=3),
        # A critical trial has no other column.
        Statistic("critical", column=0),
        Statistic("fixed_uncovered", column=4, cost="fixed"),
        Statistic("fixed_intermediate", column=5, cost="fixed", counted=Counted.WITHOUT_OUTAGE),
        # Exact where each function has one node or no message is shared; see `Point.exactness`.
        Statistic(
            "fixed_raw",
            column=6,
            cost="fixed",
            counted=Counted.WITHOUT_OUTAGE,
            exactness=Exactness.UPPER_BOUND,
        ),
        Statistic("intermediate", cost="intermediate", counted=Counted.WITHOUT_OUTAGE),
        Statistic("raw", cost="raw", counted=Counted.WHERE_SETTLED),
        Statistic("raw_lower", cost="raw", counted=Counted.WITHOUT_OUTAGE, exactness=Exactness.LOWER_BOUND),
        Statistic("raw_upper", cost="raw", counted=Counted.WITHOUT_OUTAGE, exactness=Exactness.UPPER_BOUND),
        Statistic("coded", cost="coded", counted=Counted.WITHOUT_OUTAGE, exactness=Exactness.UPPER_BOUND),
        Statistic("rare", counted=Counted.EVERY_RUNG),
    )
}

COLUMNS = {name: statistic.column for name, statistic in STATISTICS.items() if statistic.column is not None}

COST_STATISTICS = {
    cost: tuple(name for name, statistic in STATISTICS.items() if statistic.cost == cost)
    for cost in dict.fromkeys(statistic.cost for statistic in STATISTICS.values())
    if cost is not None
}
