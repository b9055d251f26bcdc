"""Faults planted in the fake card are caught by the CPU, before anything wrong is stored."""

import math
import pickle
import shlex
from dataclasses import replace

import numpy as np
import pytest
from sweeps import assert_counts_its_ranges, run

import gpuperc
from gpuperc import GpupercError, Point, Workload
from gpuperc.backends import open_backends
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda.errors import WrongResult
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig
from gpuperc.backends.cuda.trial_text import read_trial, replay_command
from gpuperc.engine.batch import Batch, run_batch

CYCLE = Point(Workload.built_in("cycle", 12), 24, 0.35, seed=7)
DENSE = Point(Workload.built_in("regular:20", 300), 600, 0.12)
UNCOVERED = CYCLE.kernel_statistics.index("uncovered")


@pytest.fixture
def gpu(shim):
    return open_backends("cuda")[0][0]


@pytest.fixture
def plant(shim, monkeypatch):
    """Lets `spoil` change what is fetched from the card: rows have two dimensions, and counts three."""

    def install(dimensions, spoil):
        get = shim.ndarray.get

        def spoiled_get(array):
            fetched = get(array)
            if fetched.ndim == dimensions:
                spoil(fetched)
            return fetched

        monkeypatch.setattr(shim.ndarray, "get", spoiled_get)

    return install


def add_one_uncovered(rows):
    rows[:, UNCOVERED] += 1


def move_one_count(counts):
    copy, value = np.argwhere(counts[:, UNCOVERED])[0]
    counts[copy, UNCOVERED, value] -= 1
    counts[copy, UNCOVERED, value + 1] += 1


def lose_one_count(counts):
    copy, value = np.argwhere(counts[:, UNCOVERED])[0]
    counts[copy, UNCOVERED, value] -= 1


def replayed_by(error):
    words = shlex.split(str(error).partition("machine: ")[2])
    assert words[:5] == ["gpuperc", "check", "--backend", "cuda", "--replay"]
    return read_trial(words[5])


def make_trials_dear(monkeypatch, point, seconds):
    def relative_cost(sampler, asked):
        return seconds * 1e9 if asked == point else 1000

    monkeypatch.setattr(type(point.method), "relative_cost", relative_cost)


@pytest.mark.parametrize("keep", [False, True])
def test_a_batch_says_how_many_of_its_trials_were_witnessed(gpu, monkeypatch, keep):
    recomputed = []
    columns = CpuBackend.columns

    def recording(cpu, point, start, stop):
        recomputed.extend(range(start, stop))
        return columns(cpu, point, start, stop)

    monkeypatch.setattr(CpuBackend, "columns", recording)
    for start in (100, 2**40):
        recomputed.clear()
        result = run_batch(gpu, Batch(CYCLE, ((start, start + 60),), keep))
        assert 0 < result.witnessed == len(set(recomputed))
        assert set(recomputed) <= set(range(start, start + 60))
    assert run_batch(CpuBackend(), Batch(CYCLE, ((0, 60),), keep)).witnessed == 0


@pytest.mark.parametrize("keep", [False, True])
def test_a_table_read_in_fortran_order_is_caught(shim, gpu, monkeypatch, keep):
    asarray = shim.asarray

    def column_by_column(array):
        return asarray(array.reshape(-1, 2).ravel(order="F") if array.size == 2 * DENSE.K else array)

    monkeypatch.setattr(shim, "asarray", column_by_column)
    with pytest.raises(WrongResult, match=r"regular:20, K = 300, n = 600, p = 0\.12 .* where the CPU finds"):
        run_batch(gpu, Batch(DENSE, ((0, 20),), keep))


def test_wrong_rows_stop_trials_and_the_error_names_a_trial_to_replay(shim, plant):
    plant(2, add_one_uncovered)
    with pytest.raises(WrongResult, match=r"uncovered is \d+ in trial 40, where the CPU finds") as caught:
        gpuperc.trials(CYCLE, range(40, 90), "cuda")
    assert replayed_by(caught.value) == (CYCLE, 40)
    assert "\n" not in str(caught.value)
    assert b"cupy" not in pickle.dumps(caught.value)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(move_one_count, "is not that of the same trials' rows"), (lose_one_count, r"counts \d+ trials of")],
)
@pytest.mark.parametrize("rows_to_check", [1000, 8])
def test_wrong_histograms_are_caught_though_the_rows_are_right(
    gpu, plant, monkeypatch, spoil, cause, rows_to_check
):
    monkeypatch.setattr("gpuperc.backends.cuda.backend.ROWS_TO_CHECK", rows_to_check)
    assert gpu.histograms(CYCLE, 0, 200) == CpuBackend().histograms(CYCLE, 0, 200)
    plant(3, spoil)
    with pytest.raises(WrongResult, match=f"the histogram of uncovered {cause}"):
        gpu.histograms(CYCLE, 200, 400)


def test_a_card_that_was_wrong_once_is_not_trusted_again(gpu, plant, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(CpuBackend, "columns", lambda cpu, point, start, stop: np.full((stop - start, 4), 99))
        with pytest.raises(WrongResult):
            gpu.columns(CYCLE, 0, 5)
    with pytest.raises(WrongResult):
        gpu.columns(CYCLE, 5, 10)


def test_a_configuration_that_the_tuner_tries_is_checked_too(shim, gpu, monkeypatch):
    first = LaunchConfig(32, InShared.NOTHING)
    faulty = LaunchConfig(64, InShared.NOTHING)
    monkeypatch.setattr("gpuperc.backends.cuda.shapes.launch_configs", lambda *_: [first, faulty])
    monkeypatch.setattr("gpuperc.backends.cuda.tuning.SECONDS_BEFORE_TUNING", 0)
    launch = shim.RawKernel.__call__

    def wrong_in_large_blocks(kernel, grid, block, arguments, shared_mem=0):
        (record,) = arguments
        if block == (faulty.threads,):
            record = record.copy()
            record["threshold"] = 0
        launch(kernel, grid, block, (record,), shared_mem)

    monkeypatch.setattr(shim.RawKernel, "__call__", wrong_in_large_blocks)
    with pytest.raises(WrongResult, match="64 threads"):
        gpu.tune(CYCLE)


@pytest.mark.parametrize(("dimensions", "spoil"), [(2, add_one_uncovered), (3, move_one_count)])
def test_a_card_that_goes_wrong_in_a_run_leaves_only_right_counts(shim, plant, tmp_path, dimensions, spoil):
    fetches = []

    def spoil_later(fetched):
        fetches.append(None)
        if len(fetches) > 6:
            spoil(fetched)

    plant(dimensions, spoil_later)
    path = tmp_path / "out.h5"
    with pytest.raises(WrongResult, match="gpuperc check --backend cuda --replay"):
        run(workload="cycle", K=12, n=24, p=0.35, trials=10**7, backend="cuda", output=path)
    stored = gpuperc.load(path)
    assert stored.points[0].trials > 0
    assert_counts_its_ranges(stored)


@pytest.mark.parametrize(("dimensions", "spoil"), [(2, add_one_uncovered), (3, move_one_count)])
def test_a_point_too_dear_for_the_cpu_is_checked_on_a_smaller_case(
    gpu, plant, monkeypatch, dimensions, spoil
):
    make_trials_dear(monkeypatch, DENSE, 100)
    result = run_batch(gpu, Batch(DENSE, ((0, 3),)))
    assert result.witnessed == 0
    assert result.histograms == CpuBackend().histograms(DENSE, 0, 3)
    plant(dimensions, spoil)
    with pytest.raises(WrongResult) as caught:
        gpu.histograms(DENSE, 3, 6)
    smaller, trial = replayed_by(caught.value)
    assert smaller.K < DENSE.K and trial in range(3, 6)


@pytest.mark.parametrize("cpu_seconds", [1e-5, 0.004, 0.5, 30])
def test_checks_go_on_through_a_long_run_within_two_percent(gpu, monkeypatch, cpu_seconds):
    """On a made-up clock: a launch takes half a second, and a trial of the smaller case 0.1 ms."""
    from gpuperc.backends.cuda import witness

    clock = [0.0]
    rows = {}

    def columns(cpu, point, start, stop):
        clock[0] += (stop - start) * (cpu_seconds if point == DENSE else 1e-4)
        return np.zeros((stop - start, 4), np.int64)

    def launch(point, config, trials, **keywords):
        count = rows.setdefault(len(trials), np.zeros((len(trials), 4), np.int64))
        return witness.LaunchResult(trials, count, None)

    make_trials_dear(monkeypatch, DENSE, cpu_seconds)
    monkeypatch.setattr(CpuBackend, "columns", columns)
    monkeypatch.setattr(witness, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(gpu.card, "launch", launch)
    checker = witness.Witness(gpu.card)
    config = LaunchConfig(32, InShared.NOTHING)
    launches = 10_000
    witnessed = [
        checker.check(DENSE, config, launch(DENSE, config, range(at, at + 1000)), 0.5)
        for at in range(0, 1000 * launches, 1000)
    ]
    assert 0.01 < clock[0] / (0.5 * launches) < 0.02
    assert sum(witnessed[launches // 2 :]) > 0
    assert bool(witnessed[0]) == (cpu_seconds < 30)


MIXED = Workload.of([range(2 * k, 2 * k + 1 + k % 3) for k in range(90)])


@pytest.mark.parametrize(
    "point",
    [
        Point(Workload.built_in("regular:3", 30, seed=5), 60, math.pi / 10, seed=2**100, costs="fixed"),
        Point(Workload.built_in("disjoint", 30, 3), 60, None, sampler="direct"),
        Point(MIXED, 60, per_message={"p": np.linspace(0, 1, MIXED.m)}, capacity=2),
        Point(CYCLE.workload, 7, node_sets=[[0, 1], [2, 3, 6]], failures=1),
        replace(CYCLE, p=None, replicas=2.5, by_degree=True),
    ],
)
def test_the_replay_command_names_the_same_trial(point, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    command = replay_command(point, 2**61)
    assert len(command) < 500
    assert read_trial(shlex.split(command)[-1]) == (point, 2**61)


@pytest.mark.parametrize("text", ["{", "{}", '{"trial":1,"workload":{"K":3}}', '{"trial":-1}'])
def test_a_replay_of_something_else_is_refused(text):
    with pytest.raises(GpupercError, match=r"--replay takes|trial must be"):
        read_trial(text)
