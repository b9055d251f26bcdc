"""Rare points in the analysis: apart from plain counts, and in the tables, the scorecard and the figure."""

import csv
import dataclasses
import io
import math

import known_laws as laws
import numpy as np
import pytest
import sweeps
from matplotlib.figure import Figure

from gpuperc import analyze, load, plot
from gpuperc.analysis.intervals import Estimate
from gpuperc.analysis.paper.claims import Claim
from gpuperc.analysis.paper.far_tails import with_azumas_far_tail
from gpuperc.cli import execute
from gpuperc.report.text import lines_of


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("far") / "rare.h5"
    sweeps.run(output=path, K=10, n=20, p=0.3, rare=["lower", "upper"], trials=200)
    sweeps.run(output=path, K=20, n=40, p=0.3 / math.sqrt(2), rare="upper", trials=200)
    sweeps.run(output=path, K=30, n=60, p=0.7, rare="failure", trials=200)
    return path


@pytest.fixture(scope="module")
def analysis(path):
    plain = np.random.default_rng(0).multinomial(5_000, laws.law_of_y(20, 10, 0.3))
    return analyze(path, laws.results(laws.counted(laws.point(10, 20, 0.3), plain)))


def test_rare_points_are_not_pooled_with_plain_counts(path, analysis):
    assert [(point.K, point.no_shuffle.trials) for point in analysis.points] == [(10, 5_000)]
    alone = analyze(path)
    assert not alone.points and not alone.thresholds and len(alone.rare) == len(load(path).points)


def test_the_rare_table_holds_the_exact_tail(path, analysis, capsys):
    assert execute(["analyze", path, "--csv", "rare"]) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert list(rows[0])[-5:] == ["side", "y", "probability", "low", "high"]
    (last,) = (row for row in rows if (row["K"], row["side"], row["y"]) == ("10", "upper", "10"))
    found = Estimate(*(float(last[name]) for name in ("probability", "low", "high")))
    assert laws.agrees(found, (1 - 0.3**2) ** 200)
    assert len(analysis.to_pandas("rare")) == len(rows)
    assert set(analysis.to_pandas("rare_rates").K) == {10, 20}


def test_the_scorecard_says_by_how_many_orders_each_bound_is_loose(analysis):
    claims = {claim.name: claim for claim in analysis.scorecard}
    assert claims["Lemma 1"].verdict == "loose" and "P(Y ≥ 1)" in claims["Lemma 1"].quantity
    # Far above the threshold a shuffle is one isolated function, so the bound is loose by (1 − p²)^−K.
    orders = float(claims["Lemma 1"].remark.split()[3])
    assert orders == pytest.approx(-30 * math.log10(1 - 0.7**2), abs=0.15)
    assert "orders of magnitude too high" in claims["Azuma tail"].remark


def test_a_far_tail_above_the_bound_contradicts_it(analysis):
    tail = analysis.rare[1]
    step = dataclasses.replace(tail.deepest, azuma_orders=Estimate(-2, -2.1, -1.9))
    claim = with_azumas_far_tail(Claim("Azuma", "", "loose"), [dataclasses.replace(tail, steps=(step,))])
    assert claim.verdict == "contradicted" and "2.00 [1.90, 2.10] orders of magnitude too low" in claim.remark


def test_the_tails_figure_reaches_the_deepest_estimate(analysis):
    ax = plot(analysis, "tails", Figure().add_subplot())
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names[:4] == ["5,000 trials", "rare estimate", "Azuma", "McDiarmid"]
    assert 1e-11 < ax.get_ylim()[0] < (1 - 0.3**2) ** 200


def test_the_screen_leads_with_the_deepest_estimates(analysis):
    lines = [line for line, _ in lines_of(analysis)]
    assert lines[1].startswith("* P(Y ") and "Far tails" in " ".join(lines) and len(lines) <= 40
