"""The sweeps that reproduce the paper, and the result that ships with them."""

import itertools
import re
import runpy
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from gpuperc import analyze, plot
from gpuperc.report.text import lines_of
from gpuperc.sweeps.spec import parse_run

ROOT = Path(__file__).parents[1]
RESULT = ROOT / "runs" / "paper-cpu.h5"


def trials_of(name):
    requests = parse_run(ROOT / "runs" / f"{name}.toml", {}).requests
    return {request.point: request.trials for request in requests}


@pytest.fixture(scope="module")
def analysis():
    return analyze(RESULT)


def test_each_sweep_extends_the_one_before():
    for smaller, larger in itertools.pairwise(map(trials_of, ("paper-small", "paper-cpu", "paper"))):
        assert [point for point, trials in smaller.items() if trials > larger.get(point, 0)] == []


def test_the_shipped_result_tests_every_claim(analysis):
    assert RESULT.stat().st_size <= 5_000_000
    assert "not tested" not in {claim.verdict for claim in analysis.scorecard}
    assert [claim.name for claim in analysis.scorecard if claim.verdict == "contradicted"] == [
        "Theorem 1 without a degree bound (star, n = 2K)",
        "Lemma 1 without a degree bound",
        "Theorem 4, the mean in its proof",
    ]


def test_the_shipped_result_meets_every_exact_median(analysis):
    known = [t for t in analysis.other_thresholds if t.median and t.at(0.5).exact]
    assert len(known) >= 14
    for threshold in known:
        surely = threshold.median.beyond_noise()
        assert surely.low < threshold.at(0.5).exact < surely.high, threshold.size


def test_every_table_fits_80_columns(analysis):
    assert [line for line, _ in lines_of(analysis, 80, everything=True) if len(line) > 80] == []


@pytest.mark.parametrize(
    "name", re.findall(r"figures/(\w+)\.png", (ROOT / "docs" / "results.md").read_text("utf-8"))
)
def test_every_figure_of_the_results_page_has_data(analysis, name):
    ax = plot(analysis, name, Figure().add_subplot())
    assert ax.lines and ax.get_legend() and ax.get_xlabel() and ax.get_ylabel()


def test_the_results_page_shows_the_shipped_scorecard(analysis):
    blocks = runpy.run_path(ROOT / "docs" / "refresh_results.py")["blocks"](analysis, RESULT.name)
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert blocks["source"] in page and blocks["scorecard"] in page
