"""Figures and the HTML page."""

import base64
import dataclasses
from html.parser import HTMLParser
from xml.etree import ElementTree

import known_laws as laws
import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from gpuperc import GpupercError, Workload, analyze, plot, save_figures, write_report
from gpuperc.report.figures import image_of
from gpuperc.report.text import lines_of

NAME = "_<script>$\\x$[red]\x1b&"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def analysis():
    random = np.random.default_rng(0)
    tail = laws.counted(laws.point(100, 200, 0.07), random.multinomial(10_000, laws.law_of_y(200, 100, 0.07)))
    return analyze(laws.results(tail, *(laws.critical(random, K, 2 * K, 500) for K in (100, 1_000))))


@pytest.fixture(scope="module")
def oddly_named():
    workload = Workload.of([(0, 1), (1, 2), (2, 3)], name=NAME)
    entry = laws.counted(laws.point(3, 6, 0.5, workload), [50, 30, 20])
    return analyze(laws.results(entry, commands=[f"gpuperc run --workload '{NAME}'"]))


def axes():
    return Figure().add_subplot()


def test_a_figure_draws_the_measurements_on_the_callers_axes(analysis):
    ax = axes()
    assert plot(analysis, "threshold", ax) is ax
    drawn = ax.containers[0].lines[0].get_xydata().tolist()
    assert drawn == [[threshold.K, threshold.median.value] for threshold in analysis.thresholds]
    assert plot(analysis, "tails", axes()).get_yscale() == "log"


def test_keywords_choose_the_sizes(analysis):
    legend = plot(analysis, "success", axes(), K=1_000).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == [
        "K = 1,000",
        "disjoint, n = 2K",
        "the paper's threshold",
    ]
    with pytest.raises(GpupercError, match="nothing in this analysis has K = 7"):
        plot(analysis, "success", axes(), K=7)


def test_a_figure_without_data_says_what_it_needs(analysis):
    assert "needs --costs" in plot(analysis, "coding", axes()).texts[0].get_text()
    with pytest.raises(GpupercError, match="unknown figure 'pie': use success"):
        plot(analysis, "pie")


def test_figures_are_saved_in_three_formats(analysis, tmp_path):
    only_tails = dataclasses.replace(analysis, thresholds=(), scaling=(), points=())
    paths = save_figures(only_tails, tmp_path / "new")
    starts = {path.name: path.read_bytes()[:4] for path in paths}
    assert starts == {"tails.png": b"\x89PNG", "tails.pdf": b"%PDF", "tails.svg": b"<?xm"}


def test_the_page_needs_no_other_file_and_keeps_names_as_text(oddly_named, tmp_path):
    write_report(oddly_named, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags and {"table", "img"} <= page.tags
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert "gpuperc run --workload '_<script>$\\x$[red]\\x1b&'" in page.text
    for image in (address for address in page.addresses if address.startswith("data:image")):
        assert ElementTree.fromstring(base64.b64decode(image.partition(",")[2])).tag.endswith("svg")


def test_names_stay_text_in_figures_and_the_terminal(oddly_named):
    spelled = NAME.replace("\x1b", "\\x1b")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        for name in ("success", "tails"):
            image = ElementTree.fromstring(image_of(plot(oddly_named, name, axes()).figure, "svg"))
            assert any(text.startswith(spelled) for text in image.itertext())
    assert any(line.startswith(spelled) for line, _ in lines_of(oddly_named))
