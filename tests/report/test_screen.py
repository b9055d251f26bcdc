"""The one screen of `gpuperc analyze`: the answer first, then the curve and the table that suit the run."""

import io
import sys
from pathlib import Path

import known_laws as laws
import numpy as np
import pytest

import gpuperc
from gpuperc import Point, Workload, analyze
from gpuperc.report import findings
from gpuperc.report.text import lines_of

ROOT = Path(__file__).parents[2]


def thresholds(sizes=(50, 100, 200)):
    random = np.random.default_rng(0)
    return [laws.critical(random, K, 2 * K, 2_000) for K in sizes]


def cluster(replicas=(2, 3, 4), capacities=(25,), failures=(0, 3)):
    workload = Workload.built_in("cycle", 100)
    return [
        laws.counted(
            Point(workload, 16, replicas=r, capacity=c, failures=f),
            [0] * (100 - 6 * r + f) + [500],
            greedy=laws.histogram([0] * (101 - 6 * r + f) + [500]),
            missing=laws.histogram([400, 100] if f >= r else [500]),
        )
        for r in replicas
        for c in capacities
        for f in failures
    ]


def costs():
    return [
        laws.counted(laws.point(100, 200, p, costs=("intermediate", "coded")), [0] * sent + [200])
        for p, sent in ((0.05, 60), (0.07, 40), (0.1, 16))
    ]


def one_point():
    counts = np.random.default_rng(0).multinomial(10**5, laws.law_of_y(200, 100, 0.07))
    return [laws.counted(laws.point(100, 200, 0.07), counts)]


def screen_of(entries, width=80):
    return [line for line, _ in lines_of(analyze(laws.results(*entries)), width)]


@pytest.mark.parametrize(
    ("entries", "answer", "curve", "table"),
    [
        (
            thresholds,
            "half of all placements need no shuffle at p = 0.11",
            "P(no shuffle) against p",
            "Where half",
        ),
        (
            cluster,
            "the local share is 9.000% [8.992, 9.008]",
            "Local share against replicas r",
            "Local share",
        ),
        (costs, "broadcasts is 60.000 [59.981, 60.019] for intermediate", "Mean broadcasts", "Broadcasts"),
        (one_point, "chance of needing no shuffle is 0 [0, 3.69e-05]", "P(Y is y or further out)", "Points"),
    ],
)
def test_each_kind_of_run_leads_with_its_own_answer(entries, answer, curve, table):
    findings, chart, rows, more = "\n".join(screen_of(entries())).split("\n\n")
    assert answer in " ".join(findings.split("* ")[1].split())
    assert chart.startswith(curve) and any("\u2800" < character <= "\u28ff" for character in chart)
    assert rows.startswith(table) and "[" in rows
    assert "--all" in more and "--csv" in more


def test_a_cluster_states_greedys_share_and_the_chance_of_data_loss():
    text = " ".join(" ".join(screen_of(cluster())).split())
    assert "Greedy assignment reaches 8.000%" in text
    assert "The chance of data loss is 0.20 [0.17, 0.24]" in text
    assert "No data can be lost" in " ".join(screen_of(cluster(failures=[1])))


@pytest.mark.parametrize("width", [60, 80, 120])
def test_any_file_fits_one_screen(width):
    large = thresholds(range(30, 60)) + cluster(range(1, 16), (7, 8, 9), (0, 1, 2)) + costs()
    for analysis in (analyze(ROOT / "runs" / "paper-cpu.h5"), analyze(laws.results(*large))):
        lines = [line for line, _ in lines_of(analysis, width)]
        assert len(lines) <= 40 and max(map(len, lines)) <= width
        assert any(line.endswith(" rows)") for line in lines)


def test_a_terminal_without_unicode_gets_a_plain_curve(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    chart = "\n".join(screen_of(thresholds())).split("\n\n")[1]
    assert chart.isascii() and "***" in chart and "K=100" in chart


def test_a_clusters_findings_name_the_hardest_case_and_the_trials_that_lost_data():
    cluster = {"workload": "cycle", "K": 40, "n": 8, "capacity": 10, "trials": 200, "quiet": True}
    critical = gpuperc.run(**cluster, failures=[0, 2], critical="replicas")
    _, hardest = findings.threshold_findings(analyze(critical))
    assert "2 failures" in hardest
    lossy = gpuperc.run(**cluster, failures=2, replicas=2, costs="intermediate")
    lost = 200 - lossy.points[0].histograms["missing"].count(0)
    (costs,) = findings.cost_findings(analyze(lossy))
    assert f"the {lost} trials of 200 that lost data" in costs
