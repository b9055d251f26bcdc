"""The sweeps that reproduce the paper, and the result that ships with them."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from gpuperc import analyze, gaps, load, plot
from gpuperc.report.text import lines_of
from gpuperc.sweeps.spec import parse_run

ROOT = Path(__file__).parents[1]
RESULT = ROOT / "runs" / "paper-results.h5"


def trials_at(scale):
    requests = parse_run(ROOT / "runs" / "paper.toml", {"scale": scale}).requests
    return {request.point: request.trials for request in requests}


@pytest.fixture(scope="module")
def analysis():
    return analyze(RESULT)


@pytest.mark.parametrize(("scale", "larger_scale"), [(0.01, 1), (1, 20)])
def test_a_larger_scale_extends_a_smaller_one(scale, larger_scale):
    larger = trials_at(larger_scale)
    assert [point for point, trials in trials_at(scale).items() if trials > larger.get(point, -1)] == []


def test_the_shipped_result_is_the_sweep_at_scale_one():
    entries = load(RESULT).points
    assert not any(map(gaps, entries))
    # A rare point's pilot chooses its schedule and its trials.
    stored = {replace(entry.point, schedule=()): 0 if entry.point.rare else entry.trials for entry in entries}
    assert stored == trials_at(1)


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
