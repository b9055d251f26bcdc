"""A rare point in one line, for `show` and the end of a run."""

from ..counts.rare import rung_estimates
from ..counts.results import PointResult


def event_text(side: str | None, y: int) -> str:
    if side == "failure":
        return "P(Y > 0)"
    return f"P(Y ≤ {y:,})" if side == "lower" else f"P(Y ≥ {y:,})"


def result_line(entry: PointResult) -> str:
    """The deepest estimate that the diagnostics allow, or the reason why there is none."""
    if not entry.trials:
        return "no trials yet"
    found = rung_estimates(entry.point, entry.histograms["rare"])
    shown = [estimate for estimate in found if not estimate.problem]
    if not shown:
        return f"no estimate, because {found[0].problem}"
    deepest = shown[-1]
    event = event_text(entry.point.rare, deepest.y)
    if deepest.value is None:
        line = f"{event} < {deepest.high:.2e}"
    else:
        line = f"{event} = {deepest.value:.2e} [{deepest.low:.2e}, {deepest.high:.2e}]"
    line += f", {deepest.effective_trials:,.0f} effective trials"
    return line + (f"; none beyond, because {found[-1].problem}" if found[-1].problem else "")
