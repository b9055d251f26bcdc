"""From the keys of a sweep to its points."""

import itertools
import math
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import Any

from ..errors import GpupercError
from ..model.laws import CRITICAL
from ..model.limits import MAX_NODES
from ..model.parameters import PARAMETERS
from ..model.point import Point
from ..model.workload import Workload
from . import values
from .options import LAW_KEYS, PARAMETER_KEYS, LayeredOptions, is_word, word, workloads_in
from .request import Request
from .sources import Sources

# Sweeps may repeat points. This bounds the time that it takes to find that they do.
_MOST_REPEATS = 3
_MOST_COSTS = 20


class Sweeps:
    """The sweeps of one run, added up."""

    def __init__(self, seed: int, scale: Decimal) -> None:
        self.sources = Sources(seed)
        self.requests: dict[Point, Request] = {}
        self._seed = seed
        self._scale = scale
        self._points_built = 0

    def add(self, options: LayeredOptions) -> None:
        if not self._is_switched_on(options.given):
            return
        _drop_inherited(options)
        for source in workloads_in(options.given.get("workload", "disjoint")):
            own = options.copy()
            for point in self._points(self.sources.workloads(source, own), own.given):
                self._ask(Request.of(point, own.given, self._scale))

    def _is_switched_on(self, given: dict[str, Any]) -> bool:
        lowest = values.number("min-scale", given.get("min_scale", self._scale))
        highest = values.number("max-scale", given.get("max_scale", self._scale))
        return lowest <= self._scale <= highest

    def _ask(self, request: Request) -> None:
        earlier = self.requests.get(request.point, request)
        if earlier.precision != request.precision:
            raise GpupercError("two sweeps ask for one point with different precisions: run them in turn")
        self.requests[request.point] = Request(
            earlier.point,
            trials=max(earlier.trials, request.trials),
            precision=request.precision,
            keep_trials=max(earlier.keep_trials, request.keep_trials),
        )
        _check_count(len(self.requests))

    def _points(self, workloads: list[Workload], given: dict[str, Any]) -> Iterator[Point]:
        sizes = _sizes(workloads, given)
        choices = {key: self._choices(key, given) for key in PARAMETER_KEYS if key in given}
        scaled_ps = values.grid("p-scaled", given["p_scaled"]) if "p_scaled" in given else []
        count = len(sizes) * max(len(scaled_ps), 1) * math.prod(map(len, choices.values()))
        self._points_built += count
        _check_count(count)
        _check_count(math.ceil(self._points_built / _MOST_REPEATS))
        for workload, n in sizes:
            own: dict[str, list[Any]] = {"p": _unscaled(scaled_ps, workload, n)} if scaled_ps else {}
            own |= choices
            if "per_message" in given:
                table = self.sources.per_message(given["per_message"], workload, given.get("encoding"))
                own["per_message"] = [table]
            for combination in itertools.product(*own.values()):
                yield Point(workload, n, seed=self._seed, **dict(zip(own, combination, strict=True)))
            workload.forget()  # a point's checks may have built its tables

    def _choices(self, key: str, given: dict[str, Any]) -> list[Any]:
        """The values of one parameter, each of which makes points of its own. `Point` checks them."""
        value = given[key]
        if key == "p":
            return [float(p) for p in values.grid("p", value)]
        if key == "node_sets":
            return self.sources.node_sets(value, given.get("encoding"))
        if key == "costs":
            return [_costs(value)]
        if key == "depth":
            return [float(values.number("depth", value))]
        return values.numbers_or_words(word(key), value) if PARAMETERS[key].is_swept else [value]


def _costs(value: Any) -> tuple[str, ...]:
    return tuple(map(str, values.items("costs", value, _MOST_COSTS)))


def _drop_inherited(options: LayeredOptions) -> None:
    """Takes out the keys that mean nothing beside the others."""
    given = options.given
    law_key = next((key for key in LAW_KEYS if key in given), None)
    if law_key is None:
        raise GpupercError(
            "give -p, --p-scaled or --critical, or another placement: "
            "--replicas, --memory, --per-message or --node-sets"
        )
    is_critical = law_key == "critical" or is_word(given[law_key], CRITICAL)
    if is_critical:
        options.rule_out("precision", law_key, "is for P(no shuffle), which a critical point does not count")
    if is_critical or law_key not in ("p", "p_scaled", "replicas"):
        options.rule_out("by_degree", law_key, "spreads a mean: give a number for --replicas or -p")
    if isinstance(given.get("costs"), list | tuple | str) and not given["costs"]:
        del given["costs"]
    if "rare" in given:
        for key in ("precision", "keep_trials", "costs"):
            options.rule_out(key, "rare", "is for plain trials, and does not go with rare")
    else:
        options.rule_out("depth", "rare", "says how far a rare tail is followed: give --rare too")
    if "costs" not in given or "fixed" not in _costs(given["costs"]):
        options.rule_out("fixed_nodes", "costs", "needs `fixed` among the costs")


def _sizes(workloads: list[Workload], given: dict[str, Any]) -> list[tuple[Workload, int]]:
    if "nodes_per_function" in given:
        ratios = values.grid("nodes-per-function", given["nodes_per_function"])
        if not 0 < min(ratios) <= max(ratios) <= MAX_NODES:
            raise GpupercError(f"nodes-per-function must be above 0 and at most {MAX_NODES:,}")
        _check_count(len(ratios) * len(workloads))
        return [(workload, math.ceil(ratio * workload.K)) for ratio in ratios for workload in workloads]
    if "n" not in given:
        raise GpupercError("give -n, the number of nodes, or --nodes-per-function")
    nodes = values.integers("n", given["n"], 1, MAX_NODES)
    if len(nodes) == 1 or len(workloads) == 1:
        return list(itertools.product(workloads, nodes))
    if len(nodes) != len(workloads):
        raise GpupercError(
            f"K and n are taken in pairs, but K has {len(workloads)} values and n has {len(nodes)}: "
            "give as many of each, or one of either"
        )
    return list(zip(workloads, nodes, strict=True))


def _unscaled(scaled_ps: list[Decimal], workload: Workload, n: int) -> list[float]:
    """The p of each multiple of (ln K / n)^(1/d)."""
    # The last bit of p seeds the stream, so it must not depend on a machine's maths library.
    exact = Context(prec=40)
    unit = exact.power(exact.divide(exact.ln(workload.K), n), exact.divide(1, workload.inputs))
    for multiple in scaled_ps:
        if multiple < 0 or multiple * unit > 1:
            raise GpupercError(
                f"p-scaled {multiple} gives p = {multiple * unit:.4g} at K = {workload.K:,}, n = {n:,}, "
                "outside 0 to 1"
            )
    return [float(exact.multiply(multiple, unit)) for multiple in scaled_ps]


def _check_count(points: int) -> None:
    if points > values.MAX_POINTS:
        raise GpupercError(f"a run has at most {values.MAX_POINTS:,} points: split the sweep")
