"""An analysis as lines for a terminal: one screen that puts the answer first, or everything."""

from collections.abc import Iterator, Sequence

from ..analysis.paper.claims import Claim
from ..analysis.summary import Analysis
from ..terminal import counted
from .chart import chart_text
from .layout import BLANK, Line, bullet, paragraph, shortened_table_text, table_text
from .overview import Overview, overview_of
from .sections import sections_of

SCREEN_LINES = 40
# The findings and notes may take this much of it. The chart and the table share the rest.
_SENTENCE_LINES = 16
_CHART_LINES = 11
_FEWEST_CHART_LINES = 8
_FEWEST_TABLE_LINES = 10

_MORE = (
    "More: --all has every finding and table, --report OUT.html adds the figures, "
    "and --csv NAME prints one table, such as points, curves or thresholds."
)
_STYLE = {"consistent": "green", "loose": "yellow", "contradicted": "red"}


def lines_of(analysis: Analysis, width: int = 80, everything: bool = False) -> list[Line]:
    overview = overview_of(analysis)
    if everything:
        return list(_everything(analysis, overview, width))
    return _screen(analysis, overview, width)


def _screen(analysis: Analysis, overview: Overview, width: int) -> list[Line]:
    lines = paragraph(overview.headline, width) + _sentences(overview.findings, analysis.notes, width)
    if overview.table is None:
        return lines
    closing = [BLANK, *paragraph(_MORE, width, "dim")]
    room = SCREEN_LINES - len(lines) - len(closing)
    if overview.chart:
        height = min(max(room - 2 - _FEWEST_TABLE_LINES, _FEWEST_CHART_LINES), _CHART_LINES)
        lines += [BLANK, *chart_text(overview.chart, width, height)]
    room = SCREEN_LINES - len(lines) - len(closing)
    return [*lines, BLANK, *shortened_table_text(overview.table, width, room - 1), *closing]


def _sentences(findings: Sequence[str], notes: Sequence[str], width: int) -> list[Line]:
    """The findings that fit, which come in order of importance, and then the first note."""
    more_notes = f" --all has {counted(len(notes) - 1, 'more note')}." if len(notes) > 1 else ""
    warnings = bullet(notes[0] + more_notes, width, "yellow") if notes else []
    lines: list[Line] = []
    for finding in findings:
        more = bullet(finding, width)
        if not lines or len(lines) + len(more) + len(warnings) <= _SENTENCE_LINES:
            lines += more
    return lines + warnings


def _everything(analysis: Analysis, overview: Overview, width: int) -> Iterator[Line]:
    yield from paragraph(overview.headline, width)
    for finding in overview.findings:
        yield from bullet(finding, width)
    for note in analysis.notes:
        yield from bullet(note, width, "yellow")
    if overview.chart:
        yield BLANK
        yield from chart_text(overview.chart, width, _CHART_LINES)
    for section in sections_of(analysis):
        for table in section.tables:
            yield BLANK
            yield from table_text(table, width)
    if analysis.trials:
        yield BLANK
        yield from _scorecard(analysis.scorecard, width)


def _scorecard(claims: Sequence[Claim], width: int) -> Iterator[Line]:
    yield "The paper's claims", "bold"
    for claim in claims:
        yield from paragraph(f"{claim.name}: {claim.verdict}", width, _STYLE.get(claim.verdict))
        yield from paragraph(claim.prediction, width, indent="  paper     ")
        yield from paragraph(claim.finding, width, indent="  measured  ")
