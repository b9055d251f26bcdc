"""`gpuperc analyze` as a user runs it, on real runs and on files that hold very little."""

import dataclasses
import json
import subprocess
import sys

import known_laws as laws
import numpy as np
import pytest
import sweeps

import gpuperc
from gpuperc import GpupercError, analyze
from gpuperc.cli import execute
from gpuperc.report.text import lines_of


@pytest.fixture(scope="module")
def grid_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("analyze") / "grid.h5"
    sweeps.run(output=path, K=[10, 40], nodes_per_function=2, p="0.06:0.6:19", trials=3_000, seed=3)
    return path


def text_of(analysis, width=80, everything=False):
    return "\n".join(line for line, _ in lines_of(analysis, width, everything))


def test_json_gives_each_sizes_median(grid_file, capsys):
    assert execute(["analyze", grid_file, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == analyze(grid_file).as_dict()
    assert [(entry["K"], entry["n"]) for entry in printed["thresholds"]] == [(10, 20), (40, 80)]
    median = printed["thresholds"][0]["median"]
    truth = laws.crossing(lambda p: laws.no_shuffle(10, 20, p), 0.5)
    assert (median["low"], median["high"]) == pytest.approx((0.36, 0.39)) and 0.36 < truth < 0.39
    assert median["value"] == pytest.approx(truth, abs=0.0025)


def test_the_other_events_meet_their_exact_values(grid_file):
    others = [threshold for threshold in analyze(grid_file).other_thresholds if threshold.K == 10]
    assert [threshold.event for threshold in others] == ["greedy success", "full coverage", "no outage"]
    for threshold in others:
        for level in (0.1, 0.5, 0.9):
            assert laws.agrees(threshold.at(level).p, threshold.at(level).exact), threshold.event


def test_simulated_tails_meet_the_exact_law():
    results = sweeps.run(K=100, n=200, p=0.07, sampler="direct", trials=200_000, seed=1)
    (point,) = analyze(results).concentration
    ten_below = next(step for step in point.lower.steps if step.deviation >= 10)
    assert laws.agrees(ten_below.probability, 0.015873) and laws.agrees(point.lower.proxy, 21.098487)


def test_the_screen_has_the_answer_and_all_has_the_rest(grid_file, capsys):
    assert execute(["analyze", grid_file]) == 0
    screen = capsys.readouterr().out
    median = analyze(grid_file).thresholds[-1].median
    assert f"need no shuffle at p = {median}" in " ".join(" ".join(screen.splitlines()[:4]).split())
    assert len(screen.splitlines()) <= 40 and "Whole tails" not in screen
    assert execute(["analyze", grid_file, "--all"]) == 0
    everything = capsys.readouterr().out
    assert all(title in everything for title in ("Scaling", "Whole tails", "Azuma", "The paper's claims"))
    assert "±" not in everything


def test_analysis_loads_no_backend_and_no_plotting(grid_file):
    script = "import sys, gpuperc; gpuperc.analyze(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, grid_file]
    modules = subprocess.check_output(command, env=sweeps.ENVIRONMENT, text=True).split()
    assert "h5py" in modules and not {"numba", "cupy", "matplotlib"} & set(modules)


def test_a_file_given_twice_counts_once(grid_file):
    assert analyze(grid_file, grid_file) == analyze(grid_file)


def test_other_trials_and_seeds_add_up_and_overlaps_are_left_out():
    def part(start, seed=0):
        return laws.results(laws.counted(laws.point(100, 200, 0.15, seed=seed), [30, 70], start))

    assert analyze(part(0), part(100), part(0, seed=1)).points[0].no_shuffle.trials == 300
    overlapping = analyze(part(0), part(60))
    assert overlapping.points[0].no_shuffle.trials == 100
    assert any("Left out 60 trials" in note for note in overlapping.notes)


def test_the_same_placements_with_other_costs_count_once():
    entries = [laws.counted(laws.point(100, 200, 0.9, costs=costs), [50]) for costs in ((), "fixed", "raw")]
    (point,) = analyze(laws.results(*entries)).points
    assert point.no_shuffle.trials == 50 and point.fixed and point.flexible


def test_unsettled_and_coded_costs_are_shown_as_bounds():
    entry = laws.counted(
        laws.point(100, 200, 0.07, "cycle", costs=("raw", "coded")),
        [0] * 20 + [100],
        raw=laws.histogram([0] * 30 + [60]),
        raw_lower=laws.histogram([0] * 30 + [100]),
        raw_upper=laws.histogram([0] * 30 + [60, 40]),
    )
    text = text_of(analyze(laws.results(entry)), everything=True)
    assert "30.00 to 30.40" in text and "≤ 20.00" in text and "40 trials unsettled" in text


def test_no_interval_passes_what_is_possible():
    """No more raw broadcasts than messages, and no best code longer than they are."""
    entry = laws.counted(
        laws.point(100, 200, 0.03, "cycle", costs=("raw", "coded")),
        [0] * 99 + [1, 49],
        raw_lower=laws.histogram([0] * 80 + [50]),
    )
    costs = analyze(laws.results(entry)).points[0].flexible
    assert (costs.raw_upper.mean.high, costs.coded_over_uncoded_upper.high) == (100, 1)


def test_an_unfinished_run_says_so():
    entry = dataclasses.replace(laws.counted(laws.point(100, 200, 0.15), [30, 70]), wanted_trials=1_000)
    assert "unfinished at 1 point" in analyze(laws.results(entry)).notes[0]


SPARSE = {
    "no points": ([], "No trials have been counted yet"),
    "no trials": ([laws.counted(laws.point(100, 200, 0.1), [0])], "No trials have been counted yet"),
    "one trial": ([laws.counted(laws.point(100, 200, 0.1), [0, 1])], "too few to bound the median"),
    "one critical trial": ([laws.of_critical(np.array([0.16]), 100, 200)], "it takes 6 trials"),
    "all successes": ([laws.counted(laws.point(100, 200, p), [500]) for p in (0.5, 1)], "1 [0.993, 1]"),
    "p = 0": ([laws.counted(laws.point(3, 6, 0), [0, 0, 0, 9])], "misses the median"),
    "p = 1e-300": (
        [
            laws.counted(laws.point(3, 6, p, costs="fixed"), [0, 0, 0, 9], missing=laws.histogram([0, 9]))
            for p in (1e-300, 1e-200, 0.5)
        ],
        "1e-300",
    ),
    "K = 1": (
        [laws.counted(laws.point(1, 1, p / 10), [p * p, 100 - p * p]) for p in range(11)],
        "p = 0.71 [0.60, 0.80]",
    ),
}


@pytest.mark.parametrize("case", SPARSE)
def test_a_sparse_file_gives_what_can_be_said(case, tmp_path):
    entries, expected = SPARSE[case]
    analysis = analyze(laws.results(*entries))
    assert expected in text_of(analysis, 120)
    assert "nan" not in text_of(analysis, everything=True).lower()
    assert json.loads(json.dumps(analysis.as_dict(), allow_nan=False))["trials"] == analysis.trials
    gpuperc.write_report(analysis, tmp_path / "report.html")
    assert "Scorecard" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_bad_files_get_one_line(grid_file, tmp_path, capsys):
    (tmp_path / "text.h5").write_text("hello")
    before = grid_file.read_bytes()
    for arguments, cause in (
        ([tmp_path / "absent.h5"], "absent.h5"),
        ([tmp_path / "text.h5"], "text.h5"),
        ([grid_file, "--report", grid_file], "holds data"),
        ([grid_file, "--figures", grid_file], "not a folder"),
    ):
        assert execute(["analyze", *arguments]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    assert grid_file.read_bytes() == before


def test_analyze_refuses_a_list():
    with pytest.raises(GpupercError, match="each as its own argument"):
        analyze(["a.h5", "b.h5"])
