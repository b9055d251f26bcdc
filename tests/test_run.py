import os
import signal
import threading

import pytest
from scipy import stats
from sweeps import SMALL, contents, flags, run, start, trials_in, wait_for

from gpuperc import Histogram, engine
from gpuperc.cli import execute
from gpuperc.running import gaps, lanes
from gpuperc.running.precision import CHECKPOINTS
from gpuperc.store import load

ONE = {"workload": "cycle", "K": 12, "n": 24, "p": 0.35, "seed": 7}


def assert_counts_its_ranges(results):
    cpu = engine.open_backends("cpu")[0][0]
    for entry in results.points:
        parts = [engine.count_trials(cpu, entry.point, *span) for span in entry.ranges]
        for name, histogram in entry.histograms.items():
            assert histogram == sum((part[name] for part in parts), Histogram())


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
        execute(["run", *flags(K="4000,9", n="8000,5", p=0.1, trials=2, seed=3, o=tmp_path / "out.h5")]) == 0
    )
    printed = capsys.readouterr()
    assert not printed.out and "\x1b" not in printed.err
    for words in ("seed 3", "cpu: ", "MiB", "--sampler direct", "K exceeds n", "trials/s"):
        assert words in printed.err
    execute(["run", *flags(workload="cycle", K=4000, n=8000, p=0.1, trials=2, o=tmp_path / "cycle.h5")])
    assert "direct" not in capsys.readouterr().err


def test_a_dry_run_estimates_and_writes_nothing(tmp_path, capsys):
    sweep = {"K": "20,2e6", "nodes_per_function": 2, "p_scaled": 1, "trials": "1e9", "o": tmp_path / "out.h5"}
    assert execute(["run", *flags(**sweep, dry_run=True)]) == 0
    printed = capsys.readouterr().out
    for words in ("4,000,000", "MiB", "2 points, 2,000,000,000 trials", "years"):
        assert words in printed
    assert not list(tmp_path.iterdir())


@pytest.fixture
def endless_trial(monkeypatch):
    """Lets four batches through. The next never ends, and sends this process the signals in the list."""
    signals, calls, released, real = [], iter(range(4)), threading.Event(), lanes.run_batch

    def run_batch(backend, batch):
        if next(calls, None) is None:
            for number in signals:
                os.kill(os.getpid(), number)
            released.wait()
        return real(backend, batch)

    run(**ONE, trials=1)  # compiles
    monkeypatch.setattr(lanes, "run_batch", run_batch)
    yield signals
    released.set()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 75), (None, 75)])
def test_a_stop_commits_and_does_not_wait_for_a_trial(number, status, endless_trial, tmp_path, monkeypatch):
    path, handler = tmp_path / "out.h5", signal.getsignal(signal.SIGTERM)
    endless_trial += [number] if number else []
    assert execute(["run", *flags(**SMALL, o=path, threads=1, max_time="1h" if number else "1s")]) == status
    assert signal.getsignal(signal.SIGTERM) == handler
    assert 4 <= trials_in(path) < 2400
    monkeypatch.undo()
    assert execute(["run", *flags(**SMALL, o=path, max_time="1h")]) == 0
    assert contents(load(path)) == contents(run(**SMALL))


def test_ctrl_c_reaches_a_python_caller_after_the_commit(endless_trial, tmp_path):
    endless_trial.append(signal.SIGINT)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run(**SMALL, output=tmp_path / "out.h5", threads=1)
    finally:
        signal.signal(signal.SIGINT, before)
    assert trials_in(tmp_path / "out.h5") >= 4


def test_a_killed_or_interrupted_process_resumes_to_the_unbroken_result(tmp_path):
    path, endless = tmp_path / "out.h5", ONE | {"K": 200, "n": 400, "p": [0.1, 0.12], "trials": 10**12}
    run(**ONE, trials=1)  # compiles
    for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        before = trials_in(path)
        with start("run", *flags(**endless, o=path, threads=1)) as process:
            try:
                if number == signal.SIGKILL:
                    wait_for(lambda: trials_in(path) > 50)
                    assert execute(["run", *flags(**endless, o=path)]) == 1
                else:
                    assert f"adding to {before:,} trials" in process.stderr.readline()
                process.send_signal(number)
                assert process.wait(30) == status
            finally:
                process.kill()
            assert "Traceback" not in process.stderr.read()
    enough = endless | {"trials": max(entry.ranges[-1][1] for entry in load(path).points) + 10}
    assert contents(run(**enough, output=path)) == contents(run(**enough))
