"""Both tails of Y at one point: plain trials, rare estimates and the bounds, on one axis."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ..analysis.concentration import (
    AZUMA,
    MCDIARMID,
    MCDIARMID_BY_FUNCTION,
    Concentration,
    deepest_first,
    tail_bounds,
)
from ..analysis.rare import RareTail
from ..analysis.sizes import place
from ..analysis.summary import Analysis
from ..terminal import counted
from .drawing import BLUE, GREEN, ORANGE, PURPLE, RED, THEORY, Entry, error_bars, label, log_scale
from .main_results import main_rare_tails, plain_trials_at

_BOUND_COLOURS = {AZUMA: RED, MCDIARMID: ORANGE, MCDIARMID_BY_FUNCTION: GREEN}


def tails(analysis: Analysis, ax: Axes) -> bool:
    """The point whose tails are known furthest out. It returns whether there is one."""
    rare = main_rare_tails(analysis.rare, analysis.concentration)
    if rare:
        plain = plain_trials_at(rare[0], analysis.concentration)
        mean = plain.mean.value if plain else rare[0].mean
    else:
        plain = next(iter(deepest_first(analysis.concentration)), None)
        mean = plain.mean.value if plain else None
    if mean is None:
        return False
    point = plain or rare[0]
    entries = _draw_plain(ax, plain, alone=not rare) if plain else []
    entries += _draw_rare(ax, rare, mean)

    a = np.linspace(ax.dataLim.xmin, ax.dataLim.xmax, 200)
    for name, bound in tail_bounds(point.size, a).items():
        entries.append((ax.plot(a, bound, color=_BOUND_COLOURS[name], linewidth=1.1)[0], name))
    depths = [tail.deepest.probability.low for tail in rare if tail.deepest and tail.deepest.probability]
    depths += [1 / plain.trials] if plain else []
    ax.set_ylim(min(depths) / 10, 3)
    log_scale(ax, "y")
    label(ax, r"$Y - \mathrm{E}\,Y$", "tail probability", entries, place(point))
    return True


def _draw_plain(ax: Axes, point: Concentration, alone: bool) -> list[Entry]:
    """Where rare estimates go further, the upper limits and the normal fit would add nothing."""
    mean = point.mean.value
    steps = [*point.lower.steps, *point.upper.steps]
    entries: list[Entry] = []
    if seen := [step for step in steps if step.probability.count]:
        x = [step.value - mean for step in seen]
        bars = error_bars(ax, x, [step.probability for step in seen], color=BLUE, markersize=2.2, zorder=3)
        entries.append((bars, counted(point.trials, "trial")))
    if not alone:
        return entries
    if unseen := [step for step in steps if not step.probability.count]:
        x = [step.value - mean for step in unseen]
        (limits,) = ax.plot(x, [step.probability.high for step in unseen], "v", color=BLUE, mfc="w", ms=4)
        entries.append((limits, "unseen: upper limit"))
    for side in (point.lower.steps, point.upper.steps):
        fitted = np.array([step.fitted for step in side], float)
        (fit,) = ax.plot([step.value - mean for step in side], fitted, **THEORY)
    return [*entries, (fit, "normal fit")]


def _draw_rare(ax: Axes, tails: Sequence[RareTail], mean: float) -> list[Entry]:
    entries: list[Entry] = []
    for tail in tails:
        steps = [(step.y - mean, step.probability) for step in tail.steps if step.probability]
        a, value, low, high = np.array([(a, x.value, x.low, x.high) for a, x in steps]).T
        ax.fill_between(a, low, high, color=PURPLE, alpha=0.4, linewidth=0)
        entries = [(ax.plot(a, value, color=PURPLE, linewidth=1.3)[0], "rare estimate")]
    return entries
