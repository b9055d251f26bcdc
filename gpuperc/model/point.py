"""A point: everything that decides the outcome of trial number t."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..errors import GpupercError, whole_number
from .assumptions import departures
from .laws import PlacementLaw, check_one_law, law_of
from .limits import MAX_NODES, MAX_SEED
from .parameters import PARAMETERS
from .rare import DEFAULT_DEPTH, check_rare
from .samplers import SAMPLERS, Sampler, chosen_sampler
from .statistics import COST_STATISTICS, STATISTICS, Exactness
from .workload import Workload


@dataclass(frozen=True, repr=False)
class Point:
    """A workload on n nodes that each hold a message with probability p.

    With `p=None` and no other law, each trial gives its critical p instead. `costs` and `fixed_nodes`
    choose what else is measured, and leave the placements as they are.

    In place of p, `replicas` puts each message on so many nodes, and `memory` gives each node so many
    messages; either may be "critical". `by_degree` makes p or `replicas` a mean, spread by each message's
    degree. `per_message` is {"replicas": [...]} or {"p": [...]}. `node_sets` is a layout's name, or a list of
    sets of nodes. A node computes up to `capacity` functions, and `failures` nodes are lost after placement.
    """

    workload: Workload
    n: int
    p: float | None = None
    _: KW_ONLY
    seed: int = 0
    sampler: str = "placement"
    costs: tuple[str, ...] = ()
    fixed_nodes: int = 1
    replicas: int | float | str | None = None
    memory: int | str | None = None
    by_degree: bool = False
    per_message: Any = None
    node_sets: Any = None
    capacity: int = 1
    failures: int = 0
    rare: str | None = None
    depth: float | None = None
    schedule: tuple[int, ...] = ()
    """What the pilot of a rare point chose."""

    def __post_init__(self) -> None:
        self._set("workload", Workload.of(self.workload))
        self._set("n", whole_number("n", self.n, 1, MAX_NODES))
        self._set("seed", whole_number("seed", self.seed, 0, MAX_SEED))
        for name, parameter in PARAMETERS.items():
            if getattr(self, name) is not parameter.default:
                self._set(name, parameter.clean(getattr(self, name)))
        if "fixed" not in self.costs:
            self._set("fixed_nodes", 1)
        if self.rare is not None and self.depth is None:
            self._set("depth", DEFAULT_DEPTH)
        if self.failures >= self.n:
            raise GpupercError(f"{self.failures:,} failures would leave none of the {self.n:,} nodes")
        check_one_law(self)
        self.law.check(self)
        self._check_critical()
        self._set("sampler", chosen_sampler(self))
        self.method.check(self)
        self._check_costs()
        check_rare(self)

    def __repr__(self) -> str:
        shown = {"workload": self.workload, "n": self.n, "p": self.p, "seed": self.seed} | self.parameters
        return f"Point({', '.join(f'{name}={value!r}' for name, value in shown.items())})"

    @property
    def K(self) -> int:
        return self.workload.K

    @property
    def m(self) -> int:
        return self.workload.m

    @property
    def survivors(self) -> int:
        """The nodes that are left after the failures."""
        return self.n - self.failures

    @property
    def slots(self) -> int:
        """The most functions that the surviving nodes can compute."""
        return self.survivors * self.capacity

    @property
    def law(self) -> PlacementLaw:
        """What is drawn."""
        return law_of(self)

    @property
    def method(self) -> Sampler:
        """How it is drawn: the sampler that `sampler` names."""
        return SAMPLERS[self.sampler]

    @property
    def row_source(self) -> str:
        """The key of this point in each backend's table of row sources."""
        return self.sampler if self.law.is_the_papers else self.law.name

    @property
    def is_the_papers_model(self) -> bool:
        """If not, none of the paper's formulas, limits or claims applies."""
        return self.law.is_the_papers and self.capacity == 1 and self.failures == 0

    @property
    def critical(self) -> bool:
        """Whether each trial gives the least p, replicas or memory at which it needs no shuffle."""
        return self.law.is_critical(self)

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, by name."""
        values = {name: getattr(self, name) for name in PARAMETERS}
        return {name: value for name, value in values.items() if value != PARAMETERS[name].default}

    @property
    def identity(self) -> str:
        """Text that is equal for two points exactly when they draw the same trials."""
        without_p = "critical" if self.critical else "none"
        p = without_p if self.p is None else self.p.hex()
        parts = [str(self.seed), self.workload.identity, str(self.n), p, self.sampler]
        for name, value in self.parameters.items():
            if PARAMETERS[name].in_key:
                parts.append(f"{name}={value}")
        return "|".join(parts)

    @property
    def format_version(self) -> int:
        """The oldest version of the file's format that can hold this point."""
        return max(
            [self.method.format_version, *(PARAMETERS[name].format_version for name in self.parameters)]
        )

    @property
    def solver_costs(self) -> tuple[str, ...]:
        """The costs that the CPU solves from replayed placements."""
        return tuple(cost for cost in self.costs if cost != "fixed")

    @property
    def kernel_statistics(self) -> tuple[str, ...]:
        """What a backend computes for each trial, in the order of its columns."""
        if self.rare is not None:
            return ()
        if self.critical:
            return ("critical",)
        missing = ("missing",) if self.method.gives_placement else ()
        fixed = COST_STATISTICS["fixed"] if "fixed" in self.costs else ()
        return ("isolated", "greedy", "uncovered", *missing, *fixed)

    @property
    def statistics(self) -> tuple[str, ...]:
        """The names of this point's histograms."""
        if self.rare is not None:
            return ("rare",)
        return self.kernel_statistics + sum((COST_STATISTICS[cost] for cost in self.solver_costs), ())

    @property
    def caveats(self) -> list[str]:
        """The ways in which this point is outside the paper's assumptions."""
        return [departure.text(self.workload) for departure in departures(self)]

    def exactness(self, statistic: str) -> Exactness:
        """Whether a statistic is exact at this point, or only a bound."""
        if statistic == "fixed_raw" and (self.fixed_nodes == 1 or self.workload.largest_degree == 1):
            return Exactness.EXACT
        return STATISTICS[statistic].exactness

    def _set(self, field: str, value: Any) -> None:
        object.__setattr__(self, field, value)

    def _room(self) -> str:
        """The limit that K can exceed, in words."""
        if self.slots == self.n and self.capacity == 1:
            return f"n = {self.n:,}"
        nodes = "surviving nodes" if self.failures else "nodes"
        return f"the {self.slots:,} slots of {self.survivors:,} {nodes} of capacity {self.capacity:,}"

    def _check_critical(self) -> None:
        if self.critical and self.slots < self.K:
            unknown = self.law.symbol
            raise GpupercError(
                f"K = {self.K:,} exceeds {self._room()}, "
                f"so no {unknown} avoids a shuffle and there is no critical {unknown}"
            )

    def _check_costs(self) -> None:
        if not self.costs:
            return
        if not self.method.gives_placement:
            raise GpupercError(
                f"costs need to know who holds which message, and the {self.sampler} sampler never draws that"
            )
        if self.critical:
            unknown = self.law.symbol
            advice = "give -p" if self.law.is_the_papers else f"give a number for --{self.law.parameter}"
            raise GpupercError(
                f"costs are measured at a given {unknown}, and a critical trial has none: {advice}"
            )
        if "fixed" in self.costs and not (self.is_the_papers_model and self.method.measures_fixed):
            raise GpupercError(
                "fixed assignment gives each function nodes of its own, and is measured only with one p, "
                "capacity 1, no failures and the placement sampler"
            )
        if self.capacity > 1 and self.costs != ("intermediate",):
            raise GpupercError(
                "raw and coded broadcasts are solved for one function to a node: "
                "with a capacity above 1, use --costs intermediate"
            )
        if self.slots < self.K:
            raise GpupercError(
                f"costs need a node for each function, but K = {self.K:,} exceeds {self._room()}"
            )
        if "fixed" in self.costs and self.n < self.K * self.fixed_nodes:
            raise GpupercError(
                f"{self.fixed_nodes:,} fixed nodes for each of {self.K:,} functions "
                f"need n of at least {self.K * self.fixed_nodes:,}, not {self.n:,}"
            )


def check_point(point: object) -> None:
    if not isinstance(point, Point):
        hint = ": give its `point`" if hasattr(point, "point") else ""
        raise GpupercError(f"a Point is needed, not a {type(point).__name__}{hint}")
