"""Figures and the HTML page."""

import base64
import dataclasses
import resource
import signal
from html.parser import HTMLParser
from xml.etree import ElementTree

import known_laws as laws
import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from gpuperc import GpupercError, Point, Workload, analyze, plot, save_figures, write_report
from gpuperc.report.figures import FIGURES, image_of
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


@pytest.mark.parametrize("name", ["success", "tails", "collapse"])
def test_a_figure_holds_at_the_width_of_a_column(analysis, name):
    figure = Figure((3.5, 2.6), layout="constrained")
    ax = plot(analysis, name, figure.add_subplot())
    figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert not legend.overlaps(ax.bbox) and ax.bbox.height > figure.bbox.height / 2
    for box in (legend, ax.xaxis.label.get_window_extent(), ax.yaxis.label.get_window_extent()):
        assert all(figure.bbox.contains(*corner) for corner in box.corners())


def test_the_success_figure_marks_the_papers_threshold(analysis):
    lines = plot(analysis, "success", axes()).lines
    marks = [line.get_xdata()[0] for line in lines if list(line.get_ydata()) == [0, 1]]
    assert marks == pytest.approx([(np.log(K) / (2 * K)) ** 0.5 for K in (100, 1_000)])


@pytest.fixture(scope="module")
def cluster():
    points = [
        Point(Workload.built_in("disjoint", K, inputs=1), 100, replicas=r, capacity=c, failures=f)
        for K in (80, 100)
        for r in (2, 3)
        for c in (1, 2)
        for f in (0, 3, 9)
    ]
    return analyze(laws.results(*(laws.counted(x, [5, 15], missing=laws.histogram([9, 11])) for x in points)))


@pytest.mark.parametrize(
    ("name", "x", "overlay"),
    [
        ("replication", [2, 3], "local_share_limit"),
        ("capacity", [1, 2], "local_share_limit"),
        ("load", [0.8, 1], "local_share_limit"),
        ("failures", [0, 3, 9], "local_share_bound"),
        ("data_loss", [0, 3, 9], "outage_exact"),
    ],
)
def test_a_clusters_figures_overlay_the_closed_forms(cluster, name, x, overlay):
    ax = plot(cluster, name, axes())
    assert ax.containers[0].lines[0].get_xdata().tolist() == x
    closed_form = next(line for line in ax.lines if line.get_linestyle() != "None")
    assert closed_form.get_ydata()[0] == getattr(cluster.points[0], overlay)


def test_the_papers_figures_leave_out_other_models(cluster):
    drawn = {name for name, kind in FIGURES.items() if kind.draw(cluster, axes())}
    assert drawn == {"success", "replication", "capacity", "load", "failures", "data_loss"}


def test_a_full_disk_leaves_the_old_page_whole(oddly_named, tmp_path):
    page = tmp_path / "report.html"
    page.write_text("the old page")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, limits[1]))
    try:
        with pytest.raises(GpupercError, match=r"cannot write .*report\.html: File too large"):
            write_report(oddly_named, page)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert list(tmp_path.iterdir()) == [page] and page.read_text() == "the old page"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: plot(laws.results(), "success"), "not a Results"),
        (lambda _: write_report(None, "report.html"), "not a NoneType"),
        (lambda _: save_figures("out.h5", "figures"), "not a str"),
        (lambda analysis: plot(analysis, ["success"]), "unknown figure"),
        (lambda analysis: plot(analysis, "success", Figure()), "not a Figure"),
        (lambda analysis: plot(analysis, "tails", axes(), p="high"), "p must be a number"),
        (lambda analysis: write_report(analysis, None), "must be a path"),
        (lambda analysis: save_figures(analysis, 3), "must be a path"),
        (lambda analysis: save_figures(analysis, "figures", None), "unknown figure format"),
    ],
)
def test_a_wrong_argument_is_named(analysis, call, cause):
    with pytest.raises(GpupercError, match=cause):
        call(analysis)


def test_jupyter_shows_the_findings_and_keeps_names_as_text(analysis, oddly_named):
    assert str(analysis.thresholds[-1].median) in analysis._repr_html_()
    entry = laws.counted(oddly_named.points[0].size.example, [50, 30, 20])
    for html in (oddly_named._repr_html_(), laws.results(entry)._repr_html_()):
        assert "&lt;script&gt;" in html and "<script>" not in html and "[0.40, 0.60]" in html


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
