"""The named tables of an analysis, which `analyze --csv NAME` prints and `to_pandas(NAME)` returns."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..errors import GpupercError
from ..model.statistics import Exactness
from .intervals import Estimate, GoodnessOfFit
from .points import PointSummary
from .sizes import AtSize, Size
from .thresholds import LEVELS, Threshold
from .tidy_table import Kind, TidyTable, columns

if TYPE_CHECKING:
    from .summary import Analysis

Record = dict[str, Any]

_SIZE = (
    columns(Kind.TEXT, "workload")
    | columns(Kind.NUMBER, "K", "n", "m", "inputs")
    | columns(Kind.TEXT, "law")
    | columns(Kind.NUMBER, "capacity", "failures")
)
_POINT = _SIZE | columns(Kind.NUMBER, "p", "replicas", "memory")
_FIT = columns(Kind.NUMBER, "chi_squared", "dof", "p_value")
_QUANTILES = {level: "median" if level == 0.5 else f"q{100 * level:02.0f}" for level in LEVELS}


def tidy_table(analysis: "Analysis", name: str) -> TidyTable:
    check_table_name(name)
    return TABLES[name](analysis)


def check_table_name(name: object) -> None:
    if not isinstance(name, str) or name not in TABLES:
        raise GpupercError(f"unknown table {name!r}: use {', '.join(TABLES)}")


def size_values(size: Size) -> Record:
    return {
        "workload": size.name,
        "K": size.K,
        "n": size.n,
        "m": size.workload.m,
        "inputs": size.inputs,
        "law": size.setting.law_name,
        "capacity": size.capacity,
        "failures": size.failures,
    }


def _record(item: AtSize) -> Record:
    """The item's size and all its fields. A table takes those that it has columns for."""
    return size_values(item.size) | vars(item)


def _fit(fit: GoodnessOfFit | None) -> Record:
    return vars(fit) if fit else {}


def _points(analysis: "Analysis") -> TidyTable:
    kinds = (
        _POINT
        | columns(Kind.NUMBER, "copies", "trials")
        | columns(Kind.ESTIMATE, "no_shuffle", "local_share", "greedy_local_share", "outage")
        | columns(Kind.ESTIMATE, "mean_uncovered", "uncovered_share", "greedy_share", "isolated_share")
        | columns(Kind.ESTIMATE, "variance", "lower_proxy", "upper_proxy")
        | columns(Kind.NUMBER, "local_share_bound", "local_share_limit", "uncovered_share_limit")
        | columns(
            Kind.NUMBER, "greedy_share_limit", "isolated_share_exact", "outage_exact", "cuckoo_threshold"
        )
    )
    records = (
        _record(point)
        | {
            "trials": point.no_shuffle.trials,
            "local_share_limit": point.local_share_limit,
            "mean_uncovered": spread.mean,
            "variance": spread.variance,
            "lower_proxy": spread.lower.proxy,
            "upper_proxy": spread.upper.proxy,
        }
        for point, spread in zip(analysis.points, analysis.concentration, strict=True)
    )
    return TidyTable(kinds, records)


def _curves(analysis: "Analysis") -> TidyTable:
    kinds = _POINT | columns(Kind.TEXT, "method") | columns(Kind.MAIN_ESTIMATE, "probability")
    records = (
        _record(threshold) | vars(point) for threshold in analysis.thresholds for point in threshold.curve
    )
    return TidyTable(kinds, records)


def _thresholds(thresholds: Sequence[Threshold]) -> TidyTable:
    kinds = (
        _SIZE
        | columns(Kind.TEXT, "event", "parameter", "method")
        | columns(Kind.NUMBER, "fixed_nodes", "trials")
        | columns(Kind.ESTIMATE, "median", *_QUANTILES.values(), "width", "over_paper", "distance")
        | columns(Kind.NUMBER, "paper", "exact", "limit")
        | _FIT
    )
    records = (
        _record(threshold)
        | {name: threshold.at(level).estimate for level, name in _QUANTILES.items()}
        | {"over_paper": threshold.over_paper}
        | {"exact": threshold.at(0.5).exact, "limit": threshold.at(0.5).limit}
        | _fit(threshold.fit)
        for threshold in thresholds
    )
    return TidyTable(kinds, records)


def _scaling(analysis: "Analysis") -> TidyTable:
    kinds = (
        columns(Kind.TEXT, "series", "form")
        | columns(Kind.NUMBER, "inputs", "smallest_K", "largest_K", "sizes")
        | columns(Kind.ESTIMATE, "slope", "intercept")
        | _FIT
    )
    records = (
        vars(scaling) | vars(fit) | vars(line) | _fit(line.fit) | {"form": form, "largest_K": scaling.K[-1]}
        for scaling in analysis.scaling
        for fit in scaling.fits
        for form, line in (("logarithmic", fit.logarithmic), ("power_law", fit.power_law))
        if line
    )
    return TidyTable(kinds, records)


def _sharing(analysis: "Analysis") -> TidyTable:
    kinds = (
        _SIZE
        | columns(Kind.TEXT, "series")
        | columns(Kind.ESTIMATE, "shift", "ratio", "limit", "decay")
        | columns(Kind.NUMBER, "predicted")
    )
    records = (vars(sharing) | _record(shift) for sharing in analysis.sharing for shift in sharing.shifts)
    return TidyTable(kinds, records)


def _tails(analysis: "Analysis") -> TidyTable:
    kinds = (
        _POINT
        | columns(Kind.TEXT, "side")
        | columns(Kind.NUMBER, "y")
        | columns(Kind.MAIN_ESTIMATE, "probability")
        | columns(Kind.NUMBER, "count", "trials", "deviation")
        | columns(Kind.NUMBER, "fitted", "azuma", "mcdiarmid", "mcdiarmid_by_function")
    )
    records = (
        _record(point) | vars(step) | {"side": side, "y": step.value, "count": step.probability.count}
        for point in analysis.concentration
        for side, steps in (("lower", point.lower.steps[::-1]), ("upper", point.upper.steps))
        for step in steps
    )
    return TidyTable(kinds, records)


def _rare(analysis: "Analysis") -> TidyTable:
    """A level whose diagnostics fail has no row. One that is known only from above has only `high`."""
    kinds = (
        _POINT
        | columns(Kind.NUMBER, "depth", "trials", "effective_trials")
        | columns(Kind.TEXT, "side")
        | columns(Kind.NUMBER, "y")
        | columns(Kind.MAIN_ESTIMATE, "probability")
    )
    records = (
        _record(tail)
        | vars(step)
        | {"probability": step.probability or Estimate(math.nan, 0, tail.upper_limit or 0)}
        for tail in analysis.rare
        for step in tail.steps
        if step.probability or tail.upper_limit is not None
    )
    return TidyTable(kinds, records)


def _rare_rates(analysis: "Analysis") -> TidyTable:
    kinds = (
        columns(Kind.TEXT, "series", "held", "side")
        | columns(Kind.NUMBER, "share", "K")
        | columns(Kind.ESTIMATE, "rate", "limit")
    )
    records = (
        vars(function) | vars(at_share) | {"K": K, "rate": rate}
        for function in analysis.rare_rates
        for at_share in function.shares
        for K, rate in zip(at_share.K, at_share.rates, strict=True)
    )
    return TidyTable(kinds, records)


def _costs(analysis: "Analysis") -> TidyTable:
    kinds = (
        _POINT
        | columns(Kind.TEXT, "cost", "exactness")
        | columns(Kind.NUMBER, "fixed_nodes", "counted")
        | columns(Kind.MAIN_ESTIMATE, "mean")
    )
    records = (
        _record(point) | cost for point in analysis.points for cost in _costs_at(point) if cost["mean"]
    )
    return TidyTable(kinds, records)


def _costs_at(point: PointSummary) -> Iterator[Record]:
    def cost(name: str, exactness: Exactness, **values: Any) -> Record:
        return {"cost": name, "exactness": exactness.value, **values}

    for fixed in point.fixed:
        every_trial = {"fixed_nodes": fixed.fixed_nodes, "counted": fixed.no_shuffle.trials}
        without_outage = every_trial | {"counted": fixed.without_outage}
        raw = Exactness.UPPER_BOUND if fixed.raw_is_upper_bound else Exactness.EXACT
        yield cost("fixed_no_shuffle", Exactness.EXACT, mean=fixed.no_shuffle, **every_trial)
        yield cost("fixed_uncovered", Exactness.EXACT, mean=fixed.uncovered, **every_trial)
        yield cost("fixed_intermediate", Exactness.EXACT, mean=fixed.intermediate, **without_outage)
        yield cost("fixed_raw", raw, mean=fixed.raw, **without_outage)
    if flexible := point.flexible:
        for name, exactness, broadcasts in (
            ("intermediate", Exactness.EXACT, flexible.intermediate),
            ("raw", Exactness.EXACT, None if flexible.unsettled else flexible.raw_upper),
            ("raw_lower", Exactness.LOWER_BOUND, flexible.raw_lower if flexible.unsettled else None),
            ("raw_upper", Exactness.UPPER_BOUND, flexible.raw_upper if flexible.unsettled else None),
            ("coded", Exactness.UPPER_BOUND, flexible.coded_upper),
        ):
            if broadcasts:
                yield cost(name, exactness, mean=broadcasts.mean, counted=broadcasts.counted)


def _claims(analysis: "Analysis") -> TidyTable:
    kinds = (
        columns(Kind.TEXT, "name", "verdict", "prediction", "quantity")
        | columns(Kind.MAIN_ESTIMATE, "measured")
        | columns(Kind.TEXT, "remark")
    )
    return TidyTable(kinds, map(vars, analysis.scorecard))


TABLES: dict[str, Callable[["Analysis"], TidyTable]] = {
    "points": _points,
    "curves": _curves,
    "thresholds": lambda analysis: _thresholds(analysis.thresholds),
    "other_thresholds": lambda analysis: _thresholds(analysis.other_thresholds),
    "scaling": _scaling,
    "sharing": _sharing,
    "tails": _tails,
    "rare": _rare,
    "rare_rates": _rare_rates,
    "costs": _costs,
    "claims": _claims,
}
