"""The report: one HTML page that needs no other file, no script and no network."""

import base64
import os
from collections.abc import Iterator, Sequence

from .. import __version__
from ..analysis.intervals import Estimate
from ..analysis.paper.claims import Claim
from ..analysis.summary import Analysis, check_analysis
from ..errors import GpupercError
from ..store.file import is_hdf5
from ..terminal import counted
from .figures import FIGURES, PAGE_WIDTH, drawn_figures, image_of
from .files import path_of, write_whole
from .markup import escaped, header_html, list_html, table_html
from .overview import overview_of
from .sections import sections_of
from .table import Percent, Table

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
.findings li { font-size: 1rem; margin: .4rem 0; }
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
figure { margin: 1.5rem 0; } img { width: 100%; max-width: 42rem; }
pre { background: #f3f5f7; padding: .8rem; white-space: pre-wrap; font-size: .82rem; }
"""


def write_report(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    """Writes the findings, figures, tables and scorecard, and the commands that reproduce the data."""
    check_analysis(analysis)
    target = path_of(path, "the report's file")
    if target.is_file() and is_hdf5(target):
        raise GpupercError(f"will not write the report over {path}, which holds data: name an .html file")
    write_whole(target, "\n".join(_page(analysis)).encode())


def _page(analysis: Analysis) -> Iterator[str]:
    images = {name: image_of(figure, "svg") for name, figure in drawn_figures(analysis, PAGE_WIDTH)}
    sections = {}
    for section in sections_of(analysis):
        figures = [_figure(name, images[name]) for name in section.figures if name in images]
        sections[section.title] = figures + [line for table in section.tables for line in _table(table)]
    sections["Scorecard"] = list(_scorecard(analysis.scorecard))
    sections["Reproduce"] = list(_reproduce(analysis))
    titles = [title for title, lines in sections.items() if lines]
    overview = overview_of(analysis)

    yield '<!doctype html><html lang="en"><head><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield '<link rel="icon" href="data:,">'
    yield f"<title>gpuperc report</title><style>{_STYLE}</style></head><body>"
    yield f"<h1>When is no shuffle needed?</h1><p>{escaped(overview.headline)}</p>"
    yield f'<div class="findings">{list_html(overview.findings)}</div>{list_html(analysis.notes)}'
    yield "<nav>" + " ".join(f'<a href="#{_anchor(title)}">{title}</a>' for title in titles) + "</nav>"
    for title in titles:
        yield f'<h2 id="{_anchor(title)}">{title}</h2>'
        yield from sections[title]
    yield "</body></html>"


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")


def _scorecard(claims: Sequence[Claim]) -> Iterator[str]:
    yield (
        '<p class="caption">The claims are those of Song, Srinivasavaradhan and Fragouli, '
        "“The Benefit of Being Flexible in Distributed Computation”.</p>"
    )
    yield '<div class="scroll"><table class="claims">'
    yield f"{header_html(('claim', 'verdict', 'the paper', 'measured'))}<tbody>"
    for claim in claims:
        verdict = f'<span class="verdict {claim.verdict}">{claim.verdict}</span>'
        cells = escaped(claim.name), verdict, escaped(claim.prediction), escaped(claim.finding)
        yield "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    yield "</tbody></table></div>"


def _figure(name: str, image: bytes) -> str:
    caption = escaped(FIGURES[name].caption)
    source = f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}"
    return f'<figure><img alt="{caption}" src="{source}"><figcaption>{caption}</figcaption></figure>'


def _table(table: Table) -> Iterator[str]:
    yield f"<details{' open' * (len(table.rows) <= _OPEN_ROWS)}>"
    yield f"<summary>{escaped(table.title)} <span>({counted(len(table.rows), 'row')})</span></summary>"
    yield f'<p class="caption">{escaped(table.caption)}</p>'
    crowded = any(sum(isinstance(cell, Estimate | Percent) for cell in row) > 4 for _, row in table.rows)
    yield f'<div class="scroll{" crowded" * crowded}">'
    yield from table_html(table)
    yield f"</div>{list_html(table.notes)}</details>"


def _reproduce(analysis: Analysis) -> Iterator[str]:
    if analysis.commands:
        yield "<p>These commands give the same counts on any backend.</p>"
        yield "<pre>" + "\n".join(map(escaped, analysis.commands)) + "</pre>"
    devices = f" Counted on {', '.join(analysis.devices)}." if analysis.devices else ""
    seeds = ", ".join(map(str, analysis.seeds))
    yield f'<p class="caption">Seed {seeds}.{escaped(devices)} Analysed by gpuperc {__version__}.</p>'
