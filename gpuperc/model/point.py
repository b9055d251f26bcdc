"""A point: everything that decides the outcome of trial number t."""

import math
import numbers
from dataclasses import KW_ONLY, dataclass

from ..errors import GpupercError, whole_number
from .limits import MAX_NODES, MAX_SEED
from .workload import Workload

SAMPLERS = ("placement", "direct")

# What each cost records for a trial. A broadcast count is undefined, -1, in a trial with an outage.
COST_STATISTICS = {
    "fixed": ("fixed_uncovered", "fixed_intermediate", "fixed_raw"),
    "intermediate": ("intermediate",),
    # `raw` is also -1 where the solver's bounds did not meet.
    "raw": ("raw", "raw_lower", "raw_upper"),
    "coded": ("coded",),
}


@dataclass(frozen=True)
class Point:
    """A workload on n nodes that each hold a message with probability p.

    With `p=None` each trial gives its critical p instead. `costs` and `fixed_nodes` choose what else
    is measured, and leave the placements as they are.
    """

    workload: Workload
    n: int
    p: float | None
    _: KW_ONLY
    seed: int = 0
    sampler: str = "placement"
    costs: tuple[str, ...] = ()
    fixed_nodes: int = 1

    def __post_init__(self) -> None:
        costs = self.costs.split(",") if isinstance(self.costs, str) else tuple(self.costs or ())
        for cost in costs:
            if cost not in COST_STATISTICS:
                raise GpupercError(f"unknown cost {cost!r}: use {', '.join(COST_STATISTICS)}")
        fixed_nodes = whole_number("fixed-nodes", self.fixed_nodes, 1, MAX_NODES)
        cleaned = {
            "workload": Workload.of(self.workload),
            "n": whole_number("n", self.n, 1, MAX_NODES),
            "p": None if self.p is None else probability(self.p),
            "seed": whole_number("seed", self.seed, 0, MAX_SEED),
            "costs": tuple(cost for cost in COST_STATISTICS if cost in costs),
            "fixed_nodes": fixed_nodes if "fixed" in costs else 1,
        }
        for field, value in cleaned.items():
            object.__setattr__(self, field, value)
        self._check_sampler()
        self._check_critical()
        self._check_costs()

    @property
    def K(self) -> int:
        return self.workload.K

    @property
    def m(self) -> int:
        return self.workload.m

    @property
    def critical(self) -> bool:
        return self.p is None

    @property
    def identity(self) -> str:
        """Text that is equal for two points exactly when they draw the same trials."""
        p = "critical" if self.p is None else self.p.hex()
        return f"{self.seed}|{self.workload.identity}|{self.n}|{p}|{self.sampler}"

    @property
    def solver_costs(self) -> tuple[str, ...]:
        """The costs that the CPU solves from replayed placements."""
        return tuple(cost for cost in self.costs if cost != "fixed")

    @property
    def kernel_statistics(self) -> tuple[str, ...]:
        """What a backend computes for each trial, in the order of its columns."""
        if self.critical:
            return ("critical",)
        if self.sampler == "direct":
            return ("isolated", "greedy", "uncovered")
        fixed = COST_STATISTICS["fixed"] if "fixed" in self.costs else ()
        return ("isolated", "greedy", "uncovered", "missing", *fixed)

    @property
    def statistics(self) -> tuple[str, ...]:
        """The names of this point's histograms."""
        return self.kernel_statistics + sum((COST_STATISTICS[cost] for cost in self.solver_costs), ())

    @property
    def caveats(self) -> list[str]:
        """The ways in which this point is outside the paper's assumptions."""
        workload = self.workload
        checks = {
            "K exceeds n, so a shuffle is always needed": self.n < self.K,
            "K exceeds n/2": self.K <= self.n < 2 * self.K,
            "n is at least K²": self.n >= self.K**2,
            "functions are not all pairs": (workload.fewest_inputs, workload.inputs) != (2, 2),
            f"one message is needed by {workload.largest_degree:,} functions": breaks_degree_bound(workload),
        }
        return [caveat for caveat, applies in checks.items() if applies]

    def _check_sampler(self) -> None:
        if self.sampler not in SAMPLERS:
            raise GpupercError(f"unknown sampler {self.sampler!r}: use placement or direct")
        if self.sampler == "direct" and self.workload.largest_degree > 1:
            raise GpupercError(
                f"the direct sampler needs functions that share no message, but in {self.workload.name} "
                f"{self.workload.largest_degree:,} functions share one: use the placement sampler"
            )

    def _check_critical(self) -> None:
        if self.critical and self.n < self.K:
            raise GpupercError(
                f"K = {self.K:,} exceeds n = {self.n:,}, so no p avoids a shuffle and there is no critical p"
            )
        if self.critical and self.sampler == "direct" and self.workload.fewest_inputs < self.workload.inputs:
            raise GpupercError(
                "the direct sampler finds a critical p only where all functions have equally many inputs: "
                "use the placement sampler"
            )

    def _check_costs(self) -> None:
        if not self.costs:
            return
        if self.sampler == "direct":
            raise GpupercError(
                "costs need to know who holds which message, and the direct sampler never draws that"
            )
        if self.critical:
            raise GpupercError("costs are measured at a given p, and a critical trial has none: give -p")
        if self.n < self.K:
            raise GpupercError(
                f"costs need a node for each function, but K = {self.K:,} exceeds n = {self.n:,}"
            )
        if self.n < self.K * self.fixed_nodes:
            raise GpupercError(
                f"{self.fixed_nodes:,} fixed nodes for each of {self.K:,} functions "
                f"need n of at least {self.K * self.fixed_nodes:,}, not {self.n:,}"
            )


def check_point(point: object) -> None:
    if not isinstance(point, Point):
        hint = ": give its `point`" if hasattr(point, "point") else ""
        raise GpupercError(f"a Point is needed, not a {type(point).__name__}{hint}")


def probability(p: object) -> float:
    if isinstance(p, bool) or not isinstance(p, numbers.Real) or not 0 <= float(p) <= 1:
        raise GpupercError(f"p must be a number from 0 to 1, not {p!r}")
    return abs(float(p))  # -0.0 would seed another stream


def paper_threshold(K: int, n: int, inputs: int = 2) -> float:
    """(ln K / n)^(1/d), the unit of `--p-scaled`."""
    return float((math.log(K) / n) ** (1 / inputs))


def breaks_degree_bound(workload: Workload) -> bool:
    """The paper wants bounded degrees. At one size, this reads that as at most max(8, 2 ln K)."""
    is_star = workload.largest_degree == workload.K > 2
    return is_star or workload.largest_degree > max(8, 2 * math.log(workload.K))
