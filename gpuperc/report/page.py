"""The report: one HTML page that needs no other file, no script and no network."""

import base64
import html
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .. import __version__
from ..analysis.intervals import Estimate
from ..analysis.paper.claims import Claim, count
from ..analysis.summary import Analysis
from ..errors import GpupercError
from ..store.file import is_hdf5
from ..terminal import printable
from .figures import FIGURES, drawn_figures, image_of
from .point_tables import concentration_tables, cost_tables, rate_table
from .table import Cell, Table, parts_of
from .text import headline
from .threshold_tables import scaling_tables, threshold_tables

# A longer table starts folded.
_OPEN_ROWS = 40

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2024; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5d9de; }
nav a { margin-right: 1rem; color: #0b62a3; display: inline-block; }
summary { font-weight: 600; margin-top: 1.2rem; cursor: pointer; }
summary span, figcaption, .caption, .interval { color: #59636e; font-weight: 400; }
.caption, figcaption, li { font-size: .92rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; text-align: right; vertical-align: top; border-bottom: 1px solid #eaecef; }
td span { white-space: nowrap; }
.crowded .interval { display: block; }
thead th { border-bottom: 2px solid #8c959f; }
tbody th { text-align: left; background: #f3f5f7; }
.claims th, .claims td { text-align: left; padding: .45rem .6rem; }
.verdict { padding: .1rem .5rem; border-radius: .7rem; background: #e9ecef; }
.consistent { background: #d2f0dd; } .loose { background: #fdeec2; } .contradicted { background: #fbd8d2; }
figure { margin: 1.5rem 0; } img { width: 100%; max-width: 50rem; }
pre { background: #f3f5f7; padding: .8rem; white-space: pre-wrap; font-size: .82rem; }
"""


def write_report(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    """Writes the scorecard, figures and tables, and the commands that reproduce the data."""
    if Path(path).is_file() and is_hdf5(path):
        raise GpupercError(f"will not write the report over {path}, which holds data: name an .html file")
    Path(path).write_text("\n".join(_page(analysis)), encoding="utf-8")


def _text(text: object) -> str:
    return html.escape(printable(text))


def _page(analysis: Analysis) -> Iterator[str]:
    images = {name: image_of(figure, "svg") for name, figure in drawn_figures(analysis)}

    def section(figures: Sequence[str], tables: Iterable[Table]) -> list[str]:
        shown = [_figure(name, images[name]) for name in figures if name in images]
        return shown + [line for table in tables if table.rows for line in _table(table)]

    sections = {
        "Scorecard": list(_scorecard(analysis.scorecard)),
        "Thresholds": section(["success"], [*threshold_tables(analysis), rate_table(analysis)]),
        "Scaling": section(["threshold", "scaling", "collapse", "distance"], scaling_tables(analysis)),
        "Concentration": section(["uncovered", "tails", "looseness"], concentration_tables(analysis)),
        "Costs": section(["regimes", "fixed_threshold", "broadcasts", "coding"], cost_tables(analysis)),
        "Reproduce": list(_reproduce(analysis)),
    }
    titles = [title for title, lines in sections.items() if lines]
    yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield '<link rel="icon" href="data:,">'
    yield f"<title>gpuperc report</title><style>{_STYLE}</style></head><body>"
    yield f"<h1>When is no shuffle needed?</h1><p>{_text(headline(analysis))}</p>{_list(analysis.notes)}"
    yield "<nav>" + " ".join(f'<a href="#{title.lower()}">{title}</a>' for title in titles) + "</nav>"
    for title in titles:
        yield f'<h2 id="{title.lower()}">{title}</h2>'
        yield from sections[title]
    yield "</body></html>"


def _list(notes: Sequence[str]) -> str:
    return "<ul>" + "".join(f"<li>{_text(note)}</li>" for note in notes) + "</ul>" if notes else ""


def _head(columns: Sequence[str]) -> str:
    return "<thead><tr>" + "".join(f"<th>{_text(column)}</th>" for column in columns) + "</tr></thead>"


def _scorecard(claims: Sequence[Claim]) -> Iterator[str]:
    yield (
        '<p class="caption">The claims are those of Song, Srinivasavaradhan and Fragouli, '
        "“The Benefit of Being Flexible in Distributed Computation”.</p>"
    )
    yield '<div class="scroll"><table class="claims">'
    yield f"{_head(('claim', 'verdict', 'the paper', 'measured'))}<tbody>"
    for claim in claims:
        verdict = f'<span class="verdict {claim.verdict}">{claim.verdict}</span>'
        cells = _text(claim.name), verdict, _text(claim.prediction), _text(claim.finding)
        yield "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    yield "</tbody></table></div>"


def _figure(name: str, image: bytes) -> str:
    caption = _text(FIGURES[name].caption)
    source = f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}"
    return f'<figure><img alt="{caption}" src="{source}"><figcaption>{caption}</figcaption></figure>'


def _table(table: Table) -> Iterator[str]:
    yield f"<details{' open' * (len(table.rows) <= _OPEN_ROWS)}>"
    yield f"<summary>{_text(table.title)} <span>({count(len(table.rows), 'row')})</span></summary>"
    yield f'<p class="caption">{_text(table.caption)}</p>'
    crowded = any(sum(isinstance(cell, Estimate) for cell in row) > 4 for _, row in table.rows)
    yield f'<div class="scroll{" crowded" * crowded}"><table>{_head(table.columns)}<tbody>'
    previous = None
    for heading, row in table.rows:
        if heading != previous:
            yield f'<tr><th colspan="{len(table.columns)}">{_text(heading)}</th></tr>'
        previous = heading
        yield "<tr>" + "".join(map(_cell, row)) + "</tr>"
    yield f"</tbody></table></div>{_list(table.notes)}</details>"


def _cell(cell: Cell) -> str:
    parts = parts_of(cell)
    interval = f' <span class="interval">{parts.interval}</span>' if parts.interval else ""
    return f"<td><span>{_text(parts.value)}</span>{interval}</td>"


def _reproduce(analysis: Analysis) -> Iterator[str]:
    if analysis.commands:
        yield "<p>These commands give the same counts on any backend.</p>"
        yield "<pre>" + "\n".join(map(_text, analysis.commands)) + "</pre>"
    devices = f" Counted on {', '.join(analysis.devices)}." if analysis.devices else ""
    seeds = ", ".join(map(str, analysis.seeds))
    yield f'<p class="caption">Seed {seeds}.{_text(devices)} Analysed by gpuperc {__version__}.</p>'
