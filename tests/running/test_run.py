import threading

import numpy as np
import pytest
from scipy import stats
from sweeps import ONE, SMALL, assert_counts_its_ranges, contents, flags, run

from gpuperc import GpupercError, replay
from gpuperc import machine as memory
from gpuperc.cli import execute
from gpuperc.counts.stopping import CHECKPOINTS, gaps
from gpuperc.engine import trials as engine
from gpuperc.running import progress
from gpuperc.store.file import load


@pytest.mark.parametrize(
    "kind", [{}, {"p": None, "critical": True}, {"workload": "disjoint", "sampler": "direct"}]
)
def test_a_run_counts_and_keeps_the_engines_trials(backend, kind):
    results = run(**SMALL | kind, keep_trials=70, backend=backend.name, threads=3)
    assert_counts_its_ranges(results)
    for entry in results.points:
        assert entry.ranges == ((0, 600),)
        rows = {name: column.tolist() for name, column in engine.trials(entry.point, 70, "cpu").items()}
        assert contents(results)[entry.point][2] == rows | {"trial": list(range(70))}


def test_the_edges_of_the_model_just_work():
    results = run(K=1, n=33, p=[0, 1], trials=5)
    assert [entry.histograms["uncovered"].as_dict() for entry in results.points] == [{1: 5}, {0: 5}]


def test_a_file_extends_to_the_unbroken_result_and_then_rests(tmp_path):
    path = tmp_path / "out.h5"
    run(**SMALL | {"trials": 77, "p": 0.4}, keep_trials=5, output=path, threads=1)
    run(**SMALL, keep_trials=100, output=path)
    assert contents(load(path)) == contents(run(**SMALL, keep_trials=100))
    before = path.stat()
    for again in (SMALL, SMALL | {"trials": 10}, {}):
        assert execute(["run", *flags(**again, o=path)]) == 0
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert contents(run(output=path, trials=700)) == contents(run(**SMALL | {"trials": 700}, keep_trials=100))


def test_other_costs_lose_nothing_and_count_nothing_twice(tmp_path):
    def after(**asked):
        run(**ONE, **asked, output=tmp_path / "out.h5")
        results = load(tmp_path / "out.h5")
        assert_counts_its_ranges(results)
        return {(entry.point.costs, entry.point.fixed_nodes): entry.trials for entry in results.points}

    plain, fixed, two_nodes = ((), 1), (("fixed",), 1), (("fixed",), 2)
    assert after(trials=300) == {plain: 300}
    assert after(trials=50, costs="fixed") == {plain: 300, fixed: 50}
    assert after(trials=400, costs="fixed") == {fixed: 400}
    assert after(trials=400) == {fixed: 400}
    assert after(trials=500) == {fixed: 400, plain: 500}
    assert after(trials=20, costs="fixed", fixed_nodes=2) == {fixed: 400, plain: 500, two_nodes: 20}


@pytest.mark.parametrize("half_width", [0.12, 0.03])
def test_precision_stops_at_the_first_checkpoint_that_is_narrow_enough(half_width, tmp_path):
    sweep = ONE | {"p": [0.05, 0.3, 0.4, 0.55, 1], "precision": half_width}
    results = run(**sweep, threads=3)
    for entry in results.points:
        succeeded = engine.trials(entry.point, 2000, "cpu")["uncovered"] == 0
        intervals = (
            (at, stats.binomtest(int(succeeded[:at].sum()), at).proportion_ci()) for at in CHECKPOINTS
        )
        stop = next(at for at, (low, high) in intervals if high - low <= 2 * half_width)
        assert entry.ranges == ((0, stop),) and not gaps(entry)
    capped = run(**sweep, trials=18, output=tmp_path / "out.h5", threads=1)
    assert max(entry.trials for entry in capped.points) == 18
    assert contents(run(**sweep, output=tmp_path / "out.h5")) == contents(results)


def test_a_run_says_what_it_does_in_plain_lines(tmp_path, capsys):
    assert (
        execute(["run", *flags(K="4000,9", n="8000,5", p=0.03, trials=2, seed=3, o=tmp_path / "out.h5")]) == 0
    )
    printed = capsys.readouterr()
    assert not printed.out and "\x1b" not in printed.err
    for words in ("seed 3", "cpu: ", "MiB", "--sampler direct", "K exceeds n", "trials/s"):
        assert words in printed.err
    execute(["run", *flags(K=4000, n=8000, p=0.03, sampler="fastest", trials=2, o=tmp_path / "fast.h5")])
    assert "--sampler" not in capsys.readouterr().err


def test_compiling_is_said_only_while_it_is_so():
    status = progress.Status(trials_run=0, trials_left=5)
    assert "compil" not in progress._status_text(status, 3.0)
    memory.compiling.set()
    try:
        assert "compiling" in progress._status_text(status, 3.0)
    finally:
        memory.compiling.clear()


def test_a_dry_run_estimates_and_writes_nothing(tmp_path, capsys):
    sweep = {"K": "20,2e6", "nodes_per_function": 2, "p_scaled": 1, "trials": "1e9", "o": tmp_path / "out.h5"}
    assert execute(["run", *flags(**sweep, dry_run=True)]) == 0
    printed = capsys.readouterr().out
    for words in ("4,000,000", "MiB", "2 points, 2,000,000,000 trials", "years"):
        assert words in printed
    assert not list(tmp_path.iterdir())


def test_a_shard_with_no_trials_says_so(capsys):
    for index in (1, 2):
        run(**ONE, trials=1, shard=(index, 2), quiet=False)
    assert capsys.readouterr().err.count("no trial falls to shard") == 1


def test_slips_in_python_are_named():
    (entry,) = run(**ONE, trials=1).points
    for slip, cause in (
        (lambda: engine.trials(entry, 3), "give its `point`"),
        (lambda: replay(entry, 3), "give its `point`"),
        (lambda: engine.trials(entry.point, np.arange(3)), "a count or a range"),
        (entry.critical_edges, "no critical values"),
    ):
        with pytest.raises(GpupercError, match=cause):
            slip()


def test_a_limit_on_threads_is_named(monkeypatch):
    started, start = [], threading.Thread.start

    def start_two(thread):
        if len(started) == 2:
            raise RuntimeError("can't start new thread")
        started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_two)
    with pytest.raises(GpupercError, match="only 2 of 5 threads"):
        run(**ONE, threads=5)
    for thread in started:
        thread.join()


def test_a_batch_jobs_memory_limit_is_found(tmp_path):
    files = {
        "own": "4:memory:/old/step\n0::/slurm/job/step\n",
        "slurm/job/step/memory.max": "max\n",
        "slurm/job/memory.max": "2000\n",
        "slurm/other/memory.max": "5\n",
        "memory/old/memory.limit_in_bytes": "3000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert set(memory._cgroup_limits(tmp_path / "own", tmp_path)) == {2000, 3000}
