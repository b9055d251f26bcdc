"""Laws, capacity, failures, samplers, rare tails and scales, from the flags to the file."""

import csv
import io
import json
import shlex

import pytest
from sweeps import assert_counts_its_ranges, contents, flags, points, reproduced, run

from gpuperc import GpupercError, Point, Workload
from gpuperc.cli import execute
from gpuperc.model.rare import default_trials
from gpuperc.report.rare import result_line
from gpuperc.running.messages import sampler_hint
from gpuperc.store.combine import combine
from gpuperc.store.file import load
from gpuperc.sweeps.spec import parse_run

CLUSTER = {"workload": "cycle", "K": 6, "n": 7, "seed": 3}
RARE = {"K": 10, "n": 20, "p": 0.8, "rare": "failure"}
KINDS = [
    {"replicas": [2, 3], "capacity": [1, 2], "failures": [0, 1]},
    {"memory": 3},
    {"replicas": 2.5, "by_degree": True},
    {"node_sets": ["plane", "ring:3"]},
    {"node_sets": "sets.txt"},
    {"per_message": "copies.csv"},
    {"critical": "replicas", "capacity": 2},
    {"p": 0.5, "sampler": "fastest", "workload": "disjoint"},
    {"p": 0.5, "sampler": "swept"},
    {"workload": "edges.csv", "K": None, "bipartite": True, "replicas": 2},
    RARE | {"workload": "disjoint"},
]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sets.txt").write_text("0 1 2\n2 3 4\n4 5 6\n")
    (tmp_path / "copies.csv").write_text("message,replicas\n" + "".join(f"{j},{j + 1}\n" for j in range(6)))
    (tmp_path / "edges.csv").write_text("left,right\n1,1\n1,2\n2,1\n")


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_each_kind_resumes_shards_combines_and_is_reproduced(kind, tmp_path, capsys):
    sweep = {key: value for key, value in (CLUSTER | kind).items() if value is not None}
    whole = run(**sweep, trials=60)
    assert_counts_its_ranges(whole)
    for shard, trials in (("1/2", 25), ("2/2", 60), ("1/2", 60)):
        assert execute(["run", *flags(**sweep, trials=trials, shard=shard, o=f"{shard[0]}.h5")]) == 0
    joined = combine(["1.h5", "2.h5"], "all.h5")
    assert contents(joined) == contents(whole)
    (command,) = joined.commands
    assert command.startswith("gpuperc run --workload ") and "--shard" not in command
    assert contents(reproduced(joined.commands, tmp_path)) == contents(whole)
    assert contents(run(output="all.h5", trials=70)) == contents(run(**sweep, trials=70))

    capsys.readouterr()
    for form in ("--all", "--json", "--csv"):
        assert execute(["show", "all.h5", form]) == 0
        printed = capsys.readouterr().out
        first = whole.points[0].point
        named = {key: getattr(value, "name", value) for key, value in first.parameters.items()}
        named.pop("schedule", None)
        if form == "--json":
            assert named.items() <= json.loads(printed)["points"][0].items()
        if form == "--csv":
            row = next(csv.DictReader(io.StringIO(printed)))
            assert {key: row[key] for key in named} == {key: str(value) for key, value in named.items()}
        if form == "--all":
            assert first.law.describe(first) in printed


def test_lists_multiply():
    asked = points(**CLUSTER, replicas="1:3:3", capacity=[1, 4], failures=range(2))
    assert [(point.replicas, point.capacity, point.failures) for point in asked] == [
        (r, c, f) for r in (1, 2, 3) for c in (1, 4) for f in (0, 1)
    ]


def test_tables_and_sets_from_python():
    copies = [1, 2, 3, 4, 5, 6]
    from_file = points(**CLUSTER, per_message="copies.csv")
    assert points(**CLUSTER, per_message={"replicas": copies}) == from_file
    assert points(**CLUSTER, per_message=dict(enumerate(copies))) == from_file
    listed = [[0, 1, 2], [2, 3, 4], [4, 5, 6]]
    assert points(**CLUSTER, node_sets=listed) == points(**CLUSTER, node_sets="sets.txt", encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "law"),
    [
        ("--critical", {}),
        ("--critical p", {}),
        ("--critical replicas", {"replicas": "critical"}),
        ("--critical=memory", {"memory": "critical"}),
        ("--replicas critical", {"replicas": "critical"}),
    ],
)
def test_the_ways_to_write_critical(typed, law, tmp_path):
    (tmp_path / "sizes.toml").write_text("workload = 'cycle'\nK = 6\nn = 7\np = 0.5\nprecision = 0.1")
    assert execute(shlex.split(f"run {typed} sizes.toml --trials 2 --backend cpu -o out.h5")) == 0
    assert [entry.point for entry in load("out.h5").points] == [
        Point(Workload.built_in("cycle", 6), 7, **law)
    ]


def test_a_tables_law_replaces_the_one_above(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "sets.txt").rename(tmp_path / "in" / "sets.txt")
    (tmp_path / "in" / "laws.toml").write_text(
        "workload = 'cycle'\nK = 6\nn = 7\nreplicas = 2\nby-degree = true\ndepth = 1e-9\nkeep-trials = 5\n"
        "[[sweep]]\n[[sweep]]\nnode-sets = ['grid', 'sets.txt']\n[[sweep]]\ncritical = 'memory'\n"
        "[[sweep]]\np = 0.9\nby-degree = false\nrare = 'failure'"
    )
    assert [set(point.parameters) for point in points(tmp_path / "in" / "laws.toml")] == [
        {"replicas", "by_degree"},
        {"node_sets"},
        {"node_sets"},
        {"memory"},
        {"p", "rare", "depth"},
    ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"replicas": 2, "p": 0.5}, "give p or replicas, not both"),
        ({"replicas": 2, "critical": True}, "write --critical replicas"),
        ({"replicas": 2, "critical": "replicas"}, "not both"),
        ({"critical": "capacity"}, "one of p, replicas, memory"),
        ({"replicas": "many"}, "replicas must be a whole number"),
        ({"memory": "1,000"}, "not 1,000"),
        ({"memory": 2, "by_degree": True}, "spreads a mean"),
        ({"node_sets": "gird"}, "neither a file nor"),
        ({"replicas": 2, "failures": 7}, "would leave none"),
        ({"p": 0.5, "depth": 1e-9}, "give --rare too"),
        ({"p": 0.5, "rare": "upper", "precision": 0.1}, "precision is for plain trials"),
        ({"p": 0.5, "rare": "upper", "keep_trials": 3}, "keep-trials is for plain trials"),
        ({"replicas": 2, "rare": "upper"}, "paper's model"),
        ({"p": 0.5, "scale": 0}, "above 0"),
    ],
)
def test_slips_are_named(given, cause):
    with pytest.raises(GpupercError, match=cause):
        points(**CLUSTER, **given)


def test_a_pilot_runs_once_and_sets_the_trials(monkeypatch, capsys):
    (entry,) = run(**RARE, scale=0.1, output="out.h5").points
    assert entry.point.schedule and entry.trials == pytest.approx(default_trials(entry.point) / 10, abs=1)
    with monkeypatch.context() as patch:
        patch.setattr("gpuperc.rare.scheduled", None)
        (more,) = run(**RARE, trials=entry.trials + 5, output="out.h5").points
    assert (more.point, more.trials) == (entry.point, entry.trials + 5)
    assert execute(["show", "out.h5"]) == 0
    assert result_line(more) in capsys.readouterr().out
    assert contents(run("out.h5", seed=1)) == contents(run(**RARE, seed=1, trials=more.trials))


def test_a_dry_run_takes_every_kind_and_runs_no_pilot(monkeypatch, capsys):
    monkeypatch.setattr("gpuperc.rare.scheduled", None)
    run(**RARE, dry_run=True)
    run(**CLUSTER, replicas=2, capacity=3, dry_run=True)
    printed = capsys.readouterr().out
    for words in ("Not estimated: 1 rare point", "2 replicas, capacity 3", "Estimated time: about"):
        assert words in printed


@pytest.mark.parametrize(
    ("scale", "expected"), [(None, {5: 100, 6: 10_000}), (0.001, {5: 1}), ("2.5", {6: 25_000, 7: 8})]
)
def test_a_scale_multiplies_trials_and_switches_tables(scale, expected, tmp_path):
    (tmp_path / "scaled.toml").write_text(
        "n = 9\np = 0.5\n[[sweep]]\nK = 5\ntrials = 100\nmax-scale = 1\n[[sweep]]\nK = 6\nmin-scale = 1\n"
        "[[sweep]]\nK = 7\ntrials = 3\nmin-scale = 2"
    )
    requests = parse_run("scaled.toml", {"scale": scale}).requests
    assert {request.point.K: request.trials for request in requests} == expected


def test_the_hint_weighs_the_whole_run():
    slow = Point(Workload.built_in("disjoint", 10**5), 2 * 10**5, 0.01)
    fast = Point(slow.workload, slow.n, slow.p, sampler="fastest")
    (line,) = sampler_hint([(slow, 10)])
    assert f"--sampler {fast.sampler} would" in line
    assert not sampler_hint([(fast, 10)])
    assert not sampler_hint([(slow, 1), (fast, 10**6)])
