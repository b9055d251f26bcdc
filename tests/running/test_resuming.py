"""A resume finishes what was asked for, and a file's commands give what it holds."""

import json

import numpy as np
import pytest
from sweeps import ONE, SMALL, contents, flags, reproduced, run, save

from gpuperc import GpupercError, Point, Results, Workload, gaps
from gpuperc.cli import execute
from gpuperc.counts.entries import empty_entry
from gpuperc.counts.stopping import half_width
from gpuperc.model.statistics import SOLVER_VERSION
from gpuperc.store.combine import combine
from gpuperc.store.file import load
from gpuperc.sweeps.spec import parse_run


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("first", [{"precision": 0.1}, {"trials": 50}])
def test_a_finer_precision_is_reached(first):
    run(**ONE, **first, output="out.h5")
    run(**ONE | {"p": None}, critical=True, trials=9, output="out.h5")
    given_p, critical = run(output="out.h5", precision=0.01).points
    assert 0.009 < half_width(given_p) <= 0.01
    assert critical.trials == 9


def test_a_cap_that_stops_short_of_the_precision_is_told(capsys):
    for _ in range(2):
        run(**ONE, precision=0.01, trials=100, output="out.h5", quiet=False)
        assert "short of the precision" in capsys.readouterr().err
    run(**ONE, precision=0.2, quiet=False)
    assert "short of" not in capsys.readouterr().err


@pytest.mark.parametrize("counted_before", [1, 600])
def test_the_suggested_resume_keeps_the_trials_that_were_to_be_kept(counted_before, capsys):
    run(**SMALL | {"trials": counted_before}, output="out.h5")
    run(**SMALL, keep_trials=500, output="out.h5", max_time="0.000001s")
    assert all(gaps(entry) for entry in load("out.h5").points)
    assert execute(["show", "out.h5"]) == 0
    assert "To fill them: gpuperc run -o out.h5\n" in capsys.readouterr().out
    assert contents(run(output="out.h5")) == contents(run(**SMALL, keep_trials=500))


def test_a_file_may_hold_more_points_than_one_sweep(monkeypatch):
    monkeypatch.setattr("gpuperc.sweeps.values.MAX_POINTS", 3)
    workload = Workload.built_in("path", 3)
    save(Results(0, [empty_entry(Point(workload, n, 0.5)) for n in range(1, 6)]), "out.h5")
    with pytest.raises(GpupercError, match="at most 3 points"):
        parse_run(None, {"K": 3, "n": [1, 2], "p": [0, 1]})
    assert [entry.trials for entry in run(output="out.h5", trials=2).points] == [2] * 5


def test_a_new_point_takes_the_files_seed():
    run(**ONE, trials=5, output="out.h5")
    added = {"workload": "regular:3", "K": 9, "n": 20, "p": 0.4, "trials": 5}
    assert run(**added, output="out.h5").points[1:] == run(**added, seed=7).points
    with pytest.raises(GpupercError, match="has seed 7, not 0"):
        run(**added, seed=0, output="out.h5")


@pytest.mark.parametrize("order", [1, -1])
def test_a_p_that_differs_only_by_rounding_is_the_files_point(order):
    first, second = ["0.1:0.5:5", np.linspace(0.1, 0.5, 5)][::order]
    run(**ONE | {"p": first}, trials=5, output="out.h5")
    resumed = run(**ONE | {"p": second}, trials=9, output="out.h5")
    assert contents(resumed) == contents(run(**ONE | {"p": first}, trials=9))


def test_near_copies_that_are_combined_can_be_told_apart(tmp_path, capsys):
    run(**ONE | {"p": 0.3}, trials=5, output="a.h5")
    run(**ONE | {"p": 0.1 + 0.2}, trials=9, output="b.h5")
    joined = combine(["a.h5", "b.h5"], "out.h5")
    assert execute(["show", "out.h5"]) == 0
    assert "0.30000000000000004" in capsys.readouterr().out
    assert contents(reproduced(joined.commands, tmp_path)) == contents(joined)


@pytest.mark.parametrize("workload", [{}, {"workload": Workload.of([[0, 1], [1, 2]]), "K": None}])
def test_a_combined_files_commands_give_its_counts(workload, tmp_path):
    sweep = ONE | workload
    run(**sweep, trials=10, output="a.h5")
    run(output="a.h5", trials=300)
    run(**sweep | {"p": [0.35, 0.5]}, precision=0.2, keep_trials=3, output="b.h5")
    run(**sweep | {"p": 0.6}, trials=20, output="c.h5")
    for order in (["a.h5", "b.h5", "c.h5"], ["c.h5", "b.h5", "a.h5"]):
        joined = combine(order, f"from-{order[0]}")
        assert contents(reproduced(joined.commands, tmp_path)) == contents(joined)


def test_the_commands_of_some_shards_give_just_those(tmp_path):
    run(**SMALL, shard="1/3", output="a.h5")
    run(**SMALL | {"trials": 200}, shard="3/3", output="b.h5")
    for results in (load("a.h5"), combine(["a.h5", "b.h5"], "out.h5")):
        assert contents(reproduced(results.commands, tmp_path)) == contents(results)


def test_two_files_of_one_name_are_not_confused(tmp_path):
    for folder, edges in (("a", "1 2\n2 3\n"), ("b", "1 2\n3 4\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "edges.txt").write_text(edges)
        run(workload=f"{folder}/edges.txt", n=4, p=0.5, trials=9, output="out.h5")
    results = run(output="out.h5", trials=12)
    assert contents(reproduced(results.commands, tmp_path)) == contents(results)


def test_a_file_that_changed_does_not_stand_for_its_old_self(tmp_path):
    for edges in ("1 2\n2 3\n", "1 2\n3 4\n"):
        (tmp_path / "edges.txt").write_text(edges)
        results = run(workload="edges.txt", n=4, p=0.5, trials=9, output="out.h5")
    assert contents(reproduced(results.commands, tmp_path)) == contents(results)


def test_shared_trials_count_once(capsys):
    run(**ONE, trials=500, output="out.h5")
    run(**ONE, trials=400, costs="fixed", output="out.h5")
    assert execute(["show", "out.h5"]) == execute(["combine", "out.h5", "-o", "copy.h5"]) == 0
    assert capsys.readouterr().out.count("500 trials at 2 points") == 2


def test_bounds_of_two_solver_versions_are_never_added(capsys):
    point = Point(Workload.built_in("cycle", 12), 24, 0.35, seed=7, costs="coded")
    for name, trial, version in (("old.h5", 0, SOLVER_VERSION + 1), ("new.h5", 1, SOLVER_VERSION)):
        (entry,) = run(**ONE, trials=1).points
        entry.point = point
        entry.histograms["coded"] = entry.histograms["uncovered"]
        entry.ranges = ((trial, trial + 1),)
        entry.solver_version = version
        save(Results(7, [entry]), name)
    with pytest.raises(GpupercError, match="two versions of the solvers"):
        combine(["old.h5", "new.h5"])
    assert execute(["run", *flags(o="old.h5", trials=2)]) == 1
    assert f"version {SOLVER_VERSION + 1} of the solvers" in capsys.readouterr().err
    # Other points may still join the file, and the old one keeps its version.
    run(**ONE, trials=2, output="old.h5")
    assert execute(["show", "old.h5", "--json"]) == 0
    versions = [point["solver_version"] for point in json.loads(capsys.readouterr().out)["points"]]
    assert versions == [SOLVER_VERSION + 1, None]


@pytest.mark.parametrize(
    "slip",
    [
        lambda: gaps("x"),
        lambda: combine(None),
        lambda: combine([3]),
        lambda: run(3),
        lambda: run(**ONE, output=3),
    ],
)
def test_a_wrong_type_is_named(slip):
    with pytest.raises(GpupercError, match="not a"):
        slip()
