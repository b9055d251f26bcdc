import inspect
import math
import shlex
from pathlib import Path

import networkx
import numpy as np
import pytest
from sweeps import SMALL, contents, flags, points, reproduced, run

from gpuperc import GpupercError, Workload, running
from gpuperc.cli import execute
from gpuperc.cli.run import run as run_command
from gpuperc.store.file import load
from gpuperc.sweeps import values
from gpuperc.sweeps.options import RUN_KEYS, SWEEP_KEYS
from gpuperc.sweeps.spec import parse_run

SEVERAL = """
seed = 5
K = [6, 8]
nodes-per-function = 2
p = 0.5
trials = 40
output = "out.h5"

[[sweep]]
workload = ["cycle", "star"]
p-scaled = "1:1.5:2"

[[sweep]]
critical = true
sampler = "direct"
inputs = 3
n = 9

[[sweep]]
workload = "my edges.csv"
costs = ["fixed"]
keep_trials = 2
"""


@pytest.fixture
def several(tmp_path):
    (tmp_path / "sweeps").mkdir()
    (tmp_path / "sweeps" / "my edges.csv").write_text("source,target\nann,bob\nbob,cy\nbob,ann\n")
    (tmp_path / "sweeps" / "all.toml").write_text(SEVERAL, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "sweeps" / "all.toml"


def test_flags_keys_and_keywords_are_the_same_words():
    for function in (running.run, run_command):
        assert set(inspect.signature(function).parameters) == {"sweep", *SWEEP_KEYS, *RUN_KEYS}


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"K": "100,1e3", "n": "200, 2_000"}, [(100, 200), (1000, 2000)]),
        ({"K": 5, "n": range(4, 6)}, [(5, 4), (5, 5)]),
        ({"K": np.array([5, 6]), "n": 9.0}, [(5, 9), (6, 9)]),
        ({"K": [5, 10], "nodes_per_function": "1.1,2"}, [(5, 6), (10, 11), (5, 10), (10, 20)]),
    ],
)
def test_sizes(sizes, expected):
    assert [(point.K, point.n) for point in points(p=0.5, **sizes)] == expected


def test_iterators_serve_every_size_and_workload():
    workloads = [Workload.built_in("cycle", 5), Workload.of([[0, 1], [1, 2]])]
    given = points(workload=iter(workloads), n=map(int, "9"), p=(k / 4 for k in (1, 2)))
    assert [(point.K, point.p) for point in given] == [(5, 0.25), (5, 0.5), (2, 0.25), (2, 0.5)]


def test_lists_as_people_type_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for typed in ("-K 5 6 -p 1", "-K 5, 6 -p 1", "-K 5 -p 0.1 0.2 1e-3"):
        assert execute(["run", "-n", 9, "-o", "out.h5", *typed.split()]) == 1
        assert "commas and no spaces" in capsys.readouterr().err
    assert execute(shlex.split("run -K=5 -n=9 -p 0 -p 1 -o=out.h5 --backend=cpu --trials=1")) == 0
    assert "Only the last -p counts. For several, write -p 0,1" in capsys.readouterr().err
    assert [(entry.point.K, entry.point.p) for entry in load("out.h5").points] == [(5, 1)]


def test_a_flag_for_another_machine_sets_aside_the_files_processors(tmp_path):
    (tmp_path / "gpus.toml").write_text("K = 5\nn = 9\np = 1\nthreads = 3\ndevices = 'all'")
    specs = [
        parse_run(tmp_path / "gpus.toml", flag) for flag in ({}, {"backend": "cpu"}, {"scheduler": "head"})
    ]
    assert [(spec.threads, spec.devices) for spec in specs] == [(3, "all"), (3, None), (None, None)]


def test_a_range_gives_the_very_numbers_that_one_would_type():
    assert [point.p for point in points(K=5, n=9, p="0.1:0.7:7,0.3,1")] == [
        0.1,
        0.2,
        0.3,
        0.4,
        0.5,
        0.6,
        0.7,
        1,
    ]


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_scaled_p(inputs):
    (point,) = points(K=100, n=200, p_scaled=1.5, inputs=inputs)
    assert point.p == pytest.approx(1.5 * (math.log(100) / 200) ** (1 / inputs), rel=1e-15)


def test_large_numbers_are_exact():
    spec = parse_run(None, {"K": 1, "n": 1, "p": 1, "seed": str(2**128 - 1), "trials": "1000000000000000001"})
    assert (spec.seed, spec.requests[0].trials) == (2**128 - 1, 10**18 + 1)


def test_times():
    texts = (90, "90s", "1.5m", "2h", "1h 30min", "1d", "01:30:05")
    assert [values.seconds("time", text) for text in texts] == [90, 90, 90, 7200, 5400, 86400, 5405]


def test_sweeps_inherit_and_paths_are_relative_to_the_file(several):
    results = run(several)
    assert contents(load(several.with_name("out.h5"))) == contents(results)
    names = [entry.point.workload.name for entry in results.points]
    assert names == ["cycle"] * 4 + ["star"] * 4 + ["disjoint"] * 2 + ["my edges.csv"]
    assert {(entry.trials, entry.point.seed) for entry in results.points} == {(40, 5)}
    assert [(entry.point.n, entry.point.p) for entry in results.points[8:]] == [
        (9, None),
        (9, None),
        (4, 0.5),
    ]


def test_flags_win_over_every_sweep(several):
    spec = parse_run(several, {"p": 0.25, "n": 20, "trials": 3, "seed": 1})
    assert {(r.point.p, r.point.n, r.trials, r.point.seed) for r in spec.requests} == {(0.25, 20, 3, 1)}


def test_a_workload_flag_sets_aside_the_sizes_of_the_file(several):
    quickstart = Path(__file__).parents[2] / "runs" / "quickstart.toml"
    assert len({point.K for point in points(quickstart)}) >= 4
    assert {point.K for point in points(quickstart, workload=str(several.with_name("my edges.csv")))} == {2}


def test_the_recorded_commands_reproduce_the_counts(several, tmp_path):
    run(several)
    results = run(several, trials=None, output=several.with_name("out.h5"), p=np.array([0.1]), precision=0.2)
    assert all(".toml" not in command for command in results.commands)
    assert contents(reproduced(results.commands, tmp_path)) == contents(results)


def test_the_recorded_commands_follow_a_file_that_was_extended_twice(tmp_path):
    for p in (0.3, 0.4):
        run(K=5, n=9, p=p, trials=10, output=tmp_path / "out.h5")
        results = run(output=tmp_path / "out.h5", trials=30)
    (tmp_path / "again").mkdir()
    assert contents(reproduced(results.commands, tmp_path / "again")) == contents(results)


def test_a_graph_from_python_is_reproduced_from_its_result_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(workload=networkx.florentine_families_graph(), n=40, p=0.4, trials=50, keep_trials=4, output="my.h5")
    results = run(workload=np.array([[1, 5], [5, 9]]), n=4, critical=True, trials=30, output="my.h5")
    assert "Medici" in results.points[0].point.workload.labels
    assert contents(reproduced(results.commands, tmp_path)) == contents(results)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"p": 1.5}, "p must be a number from 0 to 1"),
        ({"p": "nan"}, "p must be a number"),
        ({"p": "0.1:0.2"}, "start:stop:count"),
        ({"p": "0:1:1e9"}, "count"),
        ({"p": "0:1:9000"}, "at most 10,000 points"),
        ({"p": None}, "give -p"),
        ({"p": None, "p_scaled": 9}, "p-scaled 9 gives p"),
        ({"critical": True}, "not both"),
        ({"K": 0}, "K must be from 1"),
        ({"K": "1,000"}, "not 1,000"),
        ({"K": "10:50:3"}, "a list with commas"),
        ({"K": "1e12"}, "K must be from 1"),
        ({"K": "3,4,5"}, "in pairs"),
        ({"n": "2.5"}, "whole number"),
        ({"trials": "1,000,000"}, "no commas"),
        ({"trials": "1e999999999"}, "trials must be a number"),
        ({"seed": -1}, "seed must be"),
        ({"workload": "cylce"}, "neither a file nor a built-in"),
        ({"workload": __file__}, "K is for built-in"),
        ({"header": 1}, "for workload files"),
        ({"inputs": 3}, "only disjoint"),
        ({"sampler": "direct"}, "share no message"),
        ({"costs": "fixd"}, "unknown cost"),
        ({"fixed_nodes": 2}, "needs `fixed`"),
        ({"p": None, "critical": True, "costs": "raw"}, "costs are measured at a given p"),
        ({"p": None, "critical": True, "n": 5}, "no critical p"),
        ({"p": None, "critical": True, "precision": 0.1}, "precision is for"),
        ({"precision": 0}, "half-width"),
        ({"trials": "1e9", "keep_trials": "1e9"}, "keeps at most"),
        ({"backend": "gpu"}, "unknown backend"),
        ({"threads": 0}, "threads must be"),
        ({"devices": "0"}, "backend is cpu"),
        ({"shard": "0/4"}, "from 1 to 4"),
        ({"max_time": "soon"}, "such as 90s"),
        ({"o": "no/folder/out.h5"}, "does not exist"),
        ({"o": "."}, "not a file"),
        ({"o": None}, "give -o"),
        ({"trails": 5}, "--trails"),
        ({"K": "1e8", "n": "1e8"}, "of memory"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(change, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gpuperc.machine.host_memory", lambda: 2**30)
    given = {key: value for key, value in (SMALL | {"o": "out.h5"} | change).items() if value is not None}
    assert execute(["run", *flags(**given)]) in (1, 2)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"trails = 5", "unknown key 'trails': did you mean trials"),
        (b"k = 5", "did you mean K"),
        (b"[[sweep]]\nseed = 1", "above the first table"),
        (b"p-scaled = 1\np_scaled = 2", "given twice"),
        (b"K = 5\nn = 9\np = 0,5", "not valid TOML.*line 3"),
        (b"K = 5\nn = 9\np = nan", "p must be a number"),
        (b"K = true\nn = 9\np = 1", "K must be a number"),
        (b"K = 5\nn = 9\ncritical = 'yes'", "true or false"),
        (b"K = 5\nn = 9\n[[sweep]]\np = 1\n[[sweep]]\np = []", "sweep 2: p has no values"),
        ("K = 5".encode("utf-16"), "not UTF-8"),
        (b"", "describes no points"),
        (b"workload = ''", "workload is empty"),
    ],
)
def test_bad_sweep_files(text, cause, tmp_path):
    (tmp_path / "bad.toml").write_bytes(text)
    with pytest.raises(GpupercError, match=cause):
        run(tmp_path / "bad.toml")


def test_the_help_groups_the_flags_and_cuts_nothing_off(capsys):
    assert execute(["run", "--help"]) == 0
    text = capsys.readouterr().out
    assert (
        text.index("How messages are placed") < text.index("\n  --replicas") < text.index("What to measure")
    )
    assert execute(["--help"]) == 0
    commands = capsys.readouterr().out.partition("Commands:")[2]
    assert "counting each trial once." in " ".join(commands.split()) and "..." not in commands
