"""The figure of the rate function. It returns whether it had anything to draw."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from .drawing import Entry, error_bars, label, series_style

if TYPE_CHECKING:
    from ..analysis.summary import Analysis


def rate_function(analysis: "Analysis", ax: Axes) -> bool:
    """Both tails of the series that has the most sizes."""
    if not analysis.rare_rates:
        return False
    chosen = max(analysis.rare_rates, key=lambda function: len(function.K))
    sides = [x for x in analysis.rare_rates if (x.series, x.held) == (chosen.series, chosen.held)]
    entries: dict[str, Entry] = {}
    for index, K in enumerate(sorted({K for side in sides for K in side.K})):
        color = series_style(index)["color"]
        for side in sides:
            rates = [(at.share, at.rates[at.K.index(K)]) for at in side.shares if K in at.K]
            if rates:
                share, value, low, high = np.array([(x, r.value, r.low, r.high) for x, r in rates]).T
                ax.fill_between(share, low, high, color=color, alpha=0.3, linewidth=0)
                name = f"K = {K:,}"
                entries[name] = (ax.plot(share, value, color=color, linewidth=1)[0], name)
    limits = [(at.share, at.limit) for side in sides for at in side.shares if at.limit]
    if limits:
        shares, estimates = zip(*limits, strict=True)
        entries["limit"] = (error_bars(ax, shares, estimates, color="black", markersize=1.5), "extrapolated")
    ax.set_ylim(bottom=0)
    title = f"{chosen.series}, {chosen.held}"
    label(ax, "uncovered share, $y$ / $K$", r"rate, $-\ln P$ / $K$", list(entries.values()), title)
    return True
