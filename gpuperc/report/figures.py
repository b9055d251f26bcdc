"""The figures by name: on the caller's axes, or as files."""

import dataclasses
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis.rare_rates import rare_rates
from ..analysis.scaling import looseness_of, scaling_of
from ..analysis.summary import Analysis, check_analysis
from ..errors import GpupercError
from ..model.parameters import probability
from . import (
    cluster_curves,
    cluster_figures,
    concentration_figures,
    cost_figures,
    rare_figures,
    tail_figure,
    threshold_figures,
)
from .drawing import ignoring_missing_glyphs
from .files import path_of, write_whole

FORMATS = ("png", "pdf", "svg")
# In inches: one column of a journal, and a figure of the HTML page.
COLUMN_WIDTH = 3.5
PAGE_WIDTH = 6.0


class Kind(NamedTuple):
    draw: Callable[[Analysis, Axes], bool]
    needs: str
    caption: str


FIGURES = {
    "success": Kind(
        threshold_figures.success,
        "some trials",
        "The chance of needing no shuffle: a band for a whole curve of critical values, bars for a grid. "
        "Dotted lines mark the paper's threshold.",
    ),
    "threshold": Kind(
        threshold_figures.threshold, "thresholds at two sizes", "The median threshold beside the paper's."
    ),
    "scaling": Kind(
        threshold_figures.scaling,
        "thresholds at two sizes",
        "What is left of the median once ln K is taken off, with the fitted line and the limit.",
    ),
    "collapse": Kind(
        threshold_figures.collapse,
        "a threshold",
        "The sizes on one axis, with the Gumbel limit. A curve that lies wholly off the range is left out.",
    ),
    "distance": Kind(
        threshold_figures.distance,
        "thresholds of a built-in workload at two sizes",
        "Each size's distance from the Gumbel limit.",
    ),
    "sharing": Kind(
        threshold_figures.sharing,
        "shared and disjoint workloads at the same sizes",
        "How far sharing messages shifts np² at the median, with the first-order prediction.",
    ),
    "uncovered": Kind(
        concentration_figures.uncovered,
        "points at a given p",
        "The mean share of functions left uncovered, with its limit for functions that share no message.",
    ),
    "tails": Kind(
        tail_figure.tails,
        "a point at which Y varies",
        "Both tails of Y at one point, from plain trials and any rare estimates, beside the bounds.",
    ),
    "rate_function": Kind(
        rare_figures.rate_function,
        "rare tails at two sizes with the same np²",
        "The rate −ln P / K of the far tails at each size, and its extrapolation to large K.",
    ),
    "looseness": Kind(
        concentration_figures.looseness,
        "points at two sizes at which Y varies",
        "The factor by which the exponent of Azuma's bound falls short, where it is tightest.",
    ),
    "regimes": Kind(
        cost_figures.regimes,
        "a grid of p with outages or with --costs fixed",
        "Outage, shuffle and no shuffle, flexible against fixed. The shading is the paper's three regimes.",
    ),
    "fixed_threshold": Kind(
        cost_figures.fixed_threshold,
        "--costs fixed on a grid of p close to 1",
        "Fixed assignment's median threshold, beside the exact one and Theorem 3's.",
    ),
    "broadcasts": Kind(
        cost_figures.broadcasts, "--costs", "What a shuffle costs, in the trials without outage."
    ),
    "coding": Kind(
        cost_figures.coding,
        "--costs raw,coded",
        "The coded schemes that were found, as a share of the fewest uncoded broadcasts.",
    ),
    "replication": Kind(
        partial(cluster_figures.local_share, cluster_curves.AMOUNT),
        "a cluster at several amounts of replication",
        "The share of functions that can run where their inputs are, against the replication.",
    ),
    "capacity": Kind(
        partial(cluster_figures.local_share, cluster_curves.CAPACITY),
        "several values of --capacity",
        "The local share against the number of functions that a node can compute.",
    ),
    "failures": Kind(
        partial(cluster_figures.local_share, cluster_curves.FAILURES),
        "several values of --failures",
        "The local share against the number of failed nodes.",
    ),
    "load": Kind(
        partial(cluster_figures.local_share, cluster_curves.LOAD),
        "a cluster at several K and one n",
        "The local share against the number of functions for each node.",
    ),
    "data_loss": Kind(
        cluster_figures.data_loss,
        "a cluster in which some trial lost data",
        "The chance that some message is held by no surviving node.",
    ),
}


def plot(
    analysis: Analysis,
    figure: str,
    ax: Axes | None = None,
    *,
    workload: str | None = None,
    K: int | None = None,
    n: int | None = None,
    p: float | None = None,
) -> Axes:
    """Draws one figure on `ax`, or on new axes. The keywords keep only the sizes and points that match."""
    check_analysis(analysis)
    if not isinstance(figure, str) or figure not in FIGURES:
        raise GpupercError(f"unknown figure {figure!r}: use {', '.join(FIGURES)}")
    if ax is not None and not isinstance(ax, Axes):
        raise GpupercError(f"ax must be one of matplotlib's Axes, not a {type(ax).__name__}")
    wanted = {
        name: value for name, value in {"workload": workload, "K": K, "n": n}.items() if value is not None
    }
    if wanted or p is not None:
        analysis = _narrowed(analysis, wanted, None if p is None else probability(p))
    if ax is None:
        from matplotlib import pyplot  # it picks a window system, which files and reports do without

        ax = pyplot.figure(layout="constrained").add_subplot()
    if not FIGURES[figure].draw(analysis, ax):
        needs = f"This figure needs {FIGURES[figure].needs}."
        ax.text(0.5, 0.5, needs, ha="center", wrap=True, transform=ax.transAxes)
    return ax


def save_figures(
    analysis: Analysis, folder: str | PathLike[str], formats: Sequence[str] = FORMATS
) -> list[Path]:
    """Writes each figure that has data as NAME.png, NAME.pdf and NAME.svg, and returns the paths."""
    check_analysis(analysis)
    target = path_of(folder, "the figures' folder")
    suffixes = [formats] if isinstance(formats, str) or not isinstance(formats, Iterable) else list(formats)
    if unknown := [suffix for suffix in suffixes if suffix not in FORMATS]:
        raise GpupercError(f"unknown figure format {unknown[0]!r}: use {', '.join(FORMATS)}")
    if target.exists() and not target.is_dir():
        raise GpupercError(f"cannot write figures into {folder}: it is not a folder")
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GpupercError(f"cannot write figures into {folder}: {error.strerror}") from error
    paths = []
    for name, figure in drawn_figures(analysis, COLUMN_WIDTH):
        for suffix in suffixes:
            paths.append(target / f"{name}.{suffix}")
            write_whole(paths[-1], image_of(figure, suffix))
    return paths


def drawn_figures(analysis: Analysis, width: float) -> Iterator[tuple[str, Figure]]:
    """Every figure that has data, `width` inches wide, and as tall as its legend requires."""
    font_size = 8 if width <= COLUMN_WIDTH else 10
    axes_height = 1.2 + width / 3
    for name, kind in FIGURES.items():
        figure = Figure((width, axes_height), layout="constrained")
        ax = figure.add_subplot()
        if kind.draw(analysis, ax) and (legend := ax.get_legend()):
            ax.tick_params(labelsize=font_size - 1)
            ax.xaxis.label.set_fontsize(font_size)
            ax.yaxis.label.set_fontsize(font_size)
            with ignoring_missing_glyphs():
                figure.set_figheight(axes_height + legend.get_window_extent().height / figure.dpi)
            yield name, figure


def image_of(figure: Figure, suffix: str, dpi: int = 300) -> bytes:
    """The same analysis gives the same bytes. Journals refuse matplotlib's default Type 3 fonts."""
    undated: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "gpuperc", "pdf.fonttype": 42}), ignoring_missing_glyphs():
        figure.savefig(image, format=suffix, dpi=dpi, metadata=undated[suffix])
    # Finding the layout takes as long as drawing, and every format can share it.
    figure.set_layout_engine("none")
    return image.getvalue()


def _narrowed(analysis: Analysis, wanted: dict[str, Any], p: float | None) -> Analysis:
    def matching(items: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(
            item
            for item in items
            if all(getattr(item, name) == value for name, value in wanted.items())
            and (p is None or math.isclose(getattr(item, "p", p) or 0, p, rel_tol=1e-5))
        )

    thresholds = matching(analysis.thresholds)
    concentration = matching(analysis.concentration)
    rare = matching(analysis.rare)
    if not concentration and not rare and (p is not None or not thresholds):
        asked = ", ".join(
            f"{name} = {value}" for name, value in (wanted | {"p": p}).items() if value is not None
        )
        raise GpupercError(f"nothing in this analysis has {asked}")
    return dataclasses.replace(
        analysis,
        thresholds=thresholds,
        other_thresholds=matching(analysis.other_thresholds),
        scaling=scaling_of(thresholds),
        sharing=tuple(x for x in analysis.sharing if matching(x.shifts)),
        points=matching(analysis.points),
        concentration=concentration,
        looseness=looseness_of(concentration),
        rare=rare,
        rare_rates=rare_rates(rare),
    )
