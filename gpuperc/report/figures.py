"""The figures by name: on the caller's axes, or as files."""

import dataclasses
import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis.scaling import looseness_of, scaling_of
from ..analysis.summary import Analysis
from ..errors import GpupercError
from . import concentration_figures, cost_figures, threshold_figures

FORMATS = ("png", "pdf", "svg")


class Kind(NamedTuple):
    draw: Callable[[Analysis, Axes], bool]
    needs: str
    caption: str


FIGURES = {
    "success": Kind(
        threshold_figures.success,
        "some trials",
        "The chance of needing no shuffle: a band for a whole curve of critical values, bars for a grid.",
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
    "uncovered": Kind(
        concentration_figures.uncovered,
        "points at a given p",
        "The mean share of functions left uncovered, with its limit for functions that share no message.",
    ),
    "tails": Kind(
        concentration_figures.tails,
        "a point at which Y varies",
        "Both tails of Y at one point, with exact intervals, beside the bounds.",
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
    if figure not in FIGURES:
        raise GpupercError(f"unknown figure {figure!r}: use {', '.join(FIGURES)}")
    wanted = {
        name: value for name, value in {"workload": workload, "K": K, "n": n}.items() if value is not None
    }
    if wanted or p is not None:
        analysis = _narrowed(analysis, wanted, p)
    if ax is None:
        from matplotlib import pyplot  # it picks a window system, which files and reports do without

        ax = pyplot.figure(layout="constrained").add_subplot()
    if not FIGURES[figure].draw(analysis, ax):
        ax.text(0.5, 0.5, f"This figure needs {FIGURES[figure].needs}.", ha="center", transform=ax.transAxes)
    return ax


def save_figures(
    analysis: Analysis, folder: str | PathLike[str], formats: Sequence[str] = FORMATS
) -> list[Path]:
    """Writes each figure that has data as NAME.png, NAME.pdf and NAME.svg, and returns the paths."""
    formats = [formats] if isinstance(formats, str) else formats
    if unknown := [suffix for suffix in formats if suffix not in FORMATS]:
        raise GpupercError(f"unknown figure format {unknown[0]!r}: use {', '.join(FORMATS)}")
    if Path(folder).exists() and not Path(folder).is_dir():
        raise GpupercError(f"cannot write figures into {folder}: it is not a folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = []
    for name, figure in drawn_figures(analysis):
        for suffix in formats:
            paths.append(Path(folder, f"{name}.{suffix}"))
            paths[-1].write_bytes(image_of(figure, suffix))
    return paths


def drawn_figures(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    """Every figure that has data, with its legend beside the axes, where it hides nothing."""
    for name, kind in FIGURES.items():
        figure = Figure((7.6, 4.2), layout="constrained")
        ax = figure.add_subplot()
        if kind.draw(analysis, ax) and (legend := ax.get_legend()):
            legend.set_loc("upper left")
            legend.set_bbox_to_anchor((1, 1))
            yield name, figure


def image_of(figure: Figure, suffix: str, dpi: int = 200) -> bytes:
    """The same analysis gives the same bytes. Journals refuse matplotlib's default Type 3 fonts."""
    undated: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "gpuperc", "pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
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
            and (p is None or math.isclose(getattr(item, "p", p), p, rel_tol=1e-5))
        )

    thresholds, concentration = matching(analysis.thresholds), matching(analysis.concentration)
    if not thresholds or (p is not None and not concentration):
        asked = ", ".join(
            f"{name} = {value}" for name, value in (wanted | {"p": p}).items() if value is not None
        )
        raise GpupercError(f"nothing in this analysis has {asked}")
    return dataclasses.replace(
        analysis,
        thresholds=thresholds,
        other_thresholds=matching(analysis.other_thresholds),
        scaling=scaling_of(thresholds),
        points=matching(analysis.points),
        concentration=concentration,
        looseness=looseness_of(concentration),
    )
