"""Tables of how the threshold changes with K, and with the sharing of messages."""

from collections.abc import Iterator

from ..analysis.summary import Analysis
from .table import Percent, Table, brief, gathered, series_heading

_FIT = "fit, χ²/dof"
_DRIFT = (
    "Each row leaves out one more small size, so an estimate that moves from row to row is still drifting. "
    "Where a fit is rejected, the scatter of the sizes sets its interval."
)


def scaling_tables(analysis: Analysis) -> Iterator[Table]:
    fits = [(scaling.series, fit) for scaling in analysis.scaling for fit in scaling.fits]
    yield Table(
        "Scaling with ln K",
        f"The median as np^d = a ln K + b, where a tends to 1. {_DRIFT}",
        ("from K", "a", "b", _FIT),
        [
            (
                series,
                (fit.smallest_K, fit.logarithmic.slope, fit.logarithmic.intercept, str(fit.logarithmic.fit)),
            )
            for series, fit in fits
        ],
    )
    yield Table(
        "Scaling as a power law",
        f"The median p as a power of ln K / n, whose exponent tends to 1/d. {_DRIFT}",
        ("from K", "exponent", _FIT),
        [
            (series, (fit.smallest_K, fit.power_law.slope, str(fit.power_law.fit)))
            for series, fit in fits
            if fit.power_law
        ],
    )
    yield Table(
        "Distance from the Gumbel limit",
        "The largest gap between P(no shuffle) and exp(−exp(ln K − np^d)), which is squared where n = K.",
        ("K", "distance"),
        gathered((series_heading(t), (t.K, t.distance)) for t in analysis.thresholds if t.distance),
    )


def sharing_tables(analysis: Analysis) -> Iterator[Table]:
    yield Table(
        "Shared messages against disjoint functions",
        "How far the median rises above that of disjoint functions at the same K and n: in p, and as a shift "
        "of np^d. The prediction is a first-order estimate of the shift.",
        ("K", "rise in p", "shift", "predicted"),
        [
            (
                sharing.series,
                (x.K, Percent(x.ratio.map(lambda ratio: ratio - 1)), x.shift, brief(x.predicted)),
            )
            for sharing in analysis.sharing
            for x in sharing.shifts
        ],
    )
    rows = []
    for sharing in analysis.sharing:
        if sharing.limit:
            rows.append((sharing.series, ("shift in the limit", sharing.limit, str(sharing.limit_fit))))
        if sharing.decay:
            rows.append((sharing.series, ("power of K", sharing.decay.scaled(-1), str(sharing.decay_fit))))
    yield Table(
        "How the shift changes with K",
        "The shift in the limit is the constant in a fit of a constant plus a multiple of the prediction. "
        "The power of K is fitted on its own, and describes the sizes at which the shift can be seen.",
        ("quantity", "estimate", _FIT),
        rows,
    )
