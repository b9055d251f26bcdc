"""What one way of placing messages gives on a cluster, and several ways side by side."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ..analysis.intervals import ALPHA, Estimate, Rate
from ..errors import GpupercError
from ..model.laws import NodeSets
from ..model.laws.projective_plane import largest_order, plane_lines, plane_size
from ..model.point import Point
from ..model.workload import Workload
from .steps import Trials, two_digits
from .target import local_share_of

_MEASURING_SECONDS = 4
_FEWEST_TRIALS = 100
_MOST_TRIALS = 100_000


@dataclass(frozen=True)
class Layout:
    """One placement law on one cluster, measured."""

    name: str
    point: Point
    local_share: Estimate
    """The mean of 1 − Y/K."""
    greedy_local_share: Estimate
    """The same for a scheduler that gives each function in turn the first free node that covers it."""
    no_shuffle: Rate
    data_loss: Rate
    """How often some message had no surviving copy."""

    @property
    def copies_per_message(self) -> float:
        return self.point.law.copies(self.point)

    @property
    def messages_per_node(self) -> float:
        return self.copies_per_message * self.point.m / self.point.n

    def as_dict(self) -> dict[str, Any]:
        return {
            "layout": self.name,
            "n": self.point.n,
            "copies_per_message": self.copies_per_message,
            "messages_per_node": self.messages_per_node,
            "local_share": asdict(self.local_share),
            "greedy_local_share": asdict(self.greedy_local_share),
            "no_shuffle": asdict(self.no_shuffle),
            "data_loss": asdict(self.data_loss),
        }


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    n: int
    capacity: int
    failures: int
    layouts: tuple[Layout, ...]
    trials: int
    """For each layout."""
    seed: int
    summary: str | None
    """What was read from the workload's file."""
    notes: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """What `gpuperc plan --compare --json` prints."""
        workload = {"workload": self.workload.name, "K": self.workload.K, "m": self.workload.m}
        layouts = [layout.as_dict() for layout in self.layouts]
        return vars(self) | workload | {"layouts": layouts, "notes": list(self.notes)}


def seconds_per_trial(workload: Workload, n: int) -> float:
    """Roughly, on one core. It sets the default trials, so a change would change the answer of a seed."""
    return 5e-6 + 2e-7 * (workload.K + workload.m) * (1 + n**0.5 / 32)


def measuring_trials(workload: Workload, n: int) -> int:
    affordable = _MEASURING_SECONDS / seconds_per_trial(workload, n)
    return two_digits(min(max(affordable, _FEWEST_TRIALS), _MOST_TRIALS))


def measure(trials: Trials, name: str, point: Point, count: int) -> Layout:
    trials.tell(f"Measuring {name}, with {count:,} trials.")
    histograms = trials.count(point, count).histograms
    return Layout(
        name=name,
        point=point,
        local_share=local_share_of(histograms["uncovered"], point.K, ALPHA),
        greedy_local_share=local_share_of(histograms["greedy"], point.K, ALPHA),
        no_shuffle=Rate.of(histograms["uncovered"].count(0), count),
        data_loss=Rate.of(count - histograms["missing"].count(0), count),
    )


def compare(trials: Trials, random: Point, extra: Point | None, count: int) -> tuple[list[Layout], list[str]]:
    """The layouts on the cluster of `random`, and notes on them. By-degree and ring have as many copies."""
    order = largest_order(max(random.n, plane_size(2)))
    plane_nodes = plane_size(order)
    # A plane on fewer nodes stays on the whole cluster, since any of the nodes may be those that fail.
    plane = NodeSets(plane_lines(order).tolist(), "plane") if plane_nodes < random.n else "plane"
    changes: dict[str, dict[str, Any]] = {
        "random": {},
        "by-degree": {"by_degree": True},
        "grid": {"replicas": None, "node_sets": "grid"},
        "plane": {"replicas": None, "node_sets": plane},
        "ring": {"replicas": None, "node_sets": f"ring:{random.replicas}"},
    }
    points = {}
    notes = []
    for name, change in changes.items():
        try:
            points[name] = replace(random, **change)
        except GpupercError as error:
            notes.append(f"{name} is left out: {error}")
    if extra:
        points.setdefault(extra.node_sets.name, extra)
    if "plane" in points and plane_nodes < random.n:
        notes.append(
            f"the plane uses only {plane_nodes:,} of the {random.n:,} nodes, which hold more than the mean "
            f"and have {plane_nodes * random.capacity:,} slots for the {random.K:,} functions"
        )
    trials.warn_of_cost(points.get("grid", random), count, steps=len(points))
    return [measure(trials, name, point, count) for name, point in points.items()], notes
