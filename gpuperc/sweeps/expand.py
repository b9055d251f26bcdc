"""From the words of one sweep to its points, and to the flags that spell it."""

import itertools
import math
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Context, Decimal
from pathlib import Path
from typing import Any

from ..errors import GpupercError
from ..model.limits import MAX_FUNCTIONS, MAX_NODES, MAX_TRIALS
from ..model.point import Point
from ..model.workload import BUILT_IN, BuiltInWorkload, Workload
from ..running.pending import Request
from . import values
from .options import READER_KEYS, SWEEP_KEYS, Options, flag_of, workloads_in

DEFAULT_TRIALS = 10_000
FINEST_PRECISION = Decimal("1e-9")


@dataclass
class Sweeps:
    """The sweeps of one run, added up."""

    seed: int
    requests: dict[Point, Request] = field(default_factory=dict)
    flags: list[str | None] = field(default_factory=list)
    """For each sweep and workload, its flags. None where flags cannot give the workload."""
    summaries: list[str] = field(default_factory=list)
    """What was read from each workload file."""
    _files: dict[str, Workload] = field(default_factory=dict)

    def add(self, options: Options) -> None:
        _drop_inherited(options)
        for source in workloads_in(options.given.get("workload", "disjoint")):
            own = Options(dict(options.given), options.layer_of)
            for point in _points(self._workloads(source, own), own.given, self.seed):
                self.ask(Request(point, *amounts(own.given, point)))
            self.flags.append(_flags(source, own.given, self.seed))

    def ask(self, request: Request) -> None:
        earlier = self.requests.get(request.point, request)
        if earlier.precision != request.precision:
            raise GpupercError("two sweeps ask for one point with different precisions: run them in turn")
        trials, keep_trials = (
            max(earlier.trials, request.trials),
            max(earlier.keep_trials, request.keep_trials),
        )
        self.requests[request.point] = Request(earlier.point, trials, request.precision, keep_trials)
        _check_count(len(self.requests))

    def _workloads(self, source: Any, options: Options) -> list[Workload]:
        from ..readers import open_workload

        given = options.given
        if isinstance(source, str):
            for key in READER_KEYS:
                options.rule_out(key, "workload", f"is for workload files, and {source} is built in")
            if source != "disjoint" and options.layer_of.get("inputs", 0) < options.layer_of["workload"]:
                given.pop("inputs", None)
            if "K" not in given:
                raise GpupercError(f"give -K, the number of functions of {source}")
            sizes = values.integers("K", given["K"], 1, MAX_FUNCTIONS)
            return [open_workload(source, K, self.seed, given.get("inputs"))[0] for K in sizes]
        if not isinstance(source, Path) or source.is_file():
            options.rule_out(
                "K", "workload", "is for built-in workloads: your own has its own number of functions"
            )
        reading: dict[str, Any] = {key: given.get(key) for key in ("inputs", *READER_KEYS)}
        if not isinstance(source, Path):
            return [open_workload(source, **reading)[0]]
        if (key := repr((source, reading))) not in self._files:
            self._files[key], summary = open_workload(source, **reading)
            self.summaries += filter(None, [summary])
        return [self._files[key]]


def amounts(given: dict[str, Any], point: Point) -> tuple[int, float | None, int]:
    """The trials, the precision and the trials to keep."""
    precision, trials = None, DEFAULT_TRIALS
    if "precision" in given:
        half_width = values.number("precision", given["precision"])
        if not FINEST_PRECISION <= half_width < Decimal("0.5"):
            raise GpupercError(f"precision is a half-width from 1e-9 to below 0.5, not {given['precision']}")
        if point.critical:
            raise GpupercError("precision is for P(no shuffle) at a given p, and a critical point has no p")
        # These suffice even where P(no shuffle) is a half.
        precision, trials = float(half_width), math.ceil((1 / half_width + 1) ** 2)
    trials = values.integer("trials", given.get("trials", trials), 1, MAX_TRIALS)
    return trials, precision, values.integer("keep-trials", given.get("keep_trials", 0), 0, MAX_TRIALS)


def _drop_inherited(options: Options) -> None:
    given = options.given
    if not values.switch("critical", given.get("critical", False)):
        given.pop("critical", None)
    else:
        options.rule_out(
            "precision", "critical", "is for P(no shuffle) at a given p, which critical replaces"
        )
    if given.get("costs") in ([], (), ""):
        del given["costs"]
    if "costs" not in given or "fixed" not in values.items("costs", given["costs"]):
        options.rule_out("fixed_nodes", "costs", "needs `fixed` among the costs")


def _points(workloads: list[Workload], given: dict[str, Any], seed: int) -> Iterator[Point]:
    costs = tuple(map(str, values.items("costs", given["costs"]))) if "costs" in given else ()
    fixed_nodes = values.integers("fixed-nodes", given.get("fixed_nodes", 1), 1, MAX_NODES)
    sampler = given.get("sampler", "placement")
    for workload, n in _sizes(workloads, given):
        for p, nodes in itertools.product(_probabilities(workload, n, given), fixed_nodes):
            yield Point(workload, n, p, seed=seed, sampler=sampler, costs=costs, fixed_nodes=nodes)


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


def _probabilities(workload: Workload, n: int, given: dict[str, Any]) -> list[float | None]:
    if "critical" in given:
        return [None]
    if "p" in given:
        return [float(p) for p in values.grid("p", given["p"])]
    if "p_scaled" not in given:
        raise GpupercError("give -p, --p-scaled or --critical")
    # The last bit of p seeds the stream, so it must not depend on a machine's maths library.
    exact = Context(prec=40)
    unit = exact.power(exact.divide(exact.ln(workload.K), n), exact.divide(1, workload.inputs))
    scales = values.grid("p-scaled", given["p_scaled"])
    for scale in scales:
        if scale < 0 or scale * unit > 1:
            raise GpupercError(
                f"p-scaled {scale} gives p = {scale * unit:.4g} at K = {workload.K:,}, n = {n:,}, "
                "outside 0 to 1"
            )
    return [float(exact.multiply(scale, unit)) for scale in scales]


def _check_count(points: int) -> None:
    if points > values.MAX_POINTS:
        raise GpupercError(f"a run has at most {values.MAX_POINTS:,} points: split the sweep")


def _flags(source: Any, given: dict[str, Any], seed: int) -> str | None:
    if isinstance(source, BuiltInWorkload) and (source.seed == seed or "regular" not in source.name):
        source, given = source.name, given | {"K": source.K, "inputs": source.inputs}
    if isinstance(source, Path):
        source = os.path.join(".", source) if BUILT_IN.fullmatch(str(source)) else str(source)
    if not isinstance(source, str):
        return None
    defaults = {} if "precision" in given else {"trials": DEFAULT_TRIALS}
    return shlex.join(["--workload", source, *flag_words(defaults | given), "--seed", str(seed)])


def flag_words(given: dict[str, Any]) -> list[str]:
    """All of a sweep's keys but its workload."""
    words = []
    for key in SWEEP_KEYS:
        if key in given and key != "workload":
            words.append(flag_of(key))
            words += [] if key == "critical" else [values.spelled(given[key])]
    return words
