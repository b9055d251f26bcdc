"""The layer over CuPy: choosing a device, a launch shape, and what fits in memory."""

import math
import sys

import pytest
from sweeps import contents, run

from gpuperc import GpupercError, Point, Workload
from gpuperc.backends import open_backends
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda import shapes, tuning
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig, Limits
from gpuperc.engine.trials import check_memory

CYCLE = Point(Workload.built_in("cycle", 40), 80, 0.2)
CARDS = {
    "48 kB": Limits(20, 16, 64 * 1024, 48 * 1024),
    "T4": Limits(40, 16, 64 * 1024, 64 * 1024),
    "H100": Limits(132, 32, 228 * 1024, 227 * 1024),
}


def fail(*arguments):
    raise RuntimeError("\ncudaErrorInsufficientDriver: too old\nmore detail")


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        (lambda patch, cupy: patch.setitem(sys.modules, "cupy", None), "CuPy is not installed"),
        (lambda patch, cupy: patch.setattr(cupy.cuda.runtime, "getDeviceCount", fail), "no GPU: cudaError"),
        (lambda patch, cupy: patch.setattr(cupy.cuda.runtime, "getDeviceCount", int), "finds no GPU"),
        (lambda patch, cupy: patch.setattr(cupy.RawModule, "compile", fail), "did not run: cudaError"),
        (lambda patch, cupy: patch.setattr(cupy.RawKernel, "__call__", lambda *_: None), "Philox wrongly"),
    ],
)
def test_only_auto_falls_back_and_it_says_why(shim, monkeypatch, sabotage, cause):
    sabotage(monkeypatch, shim)
    (backend,), reason = open_backends("auto")
    assert backend.name == "cpu"
    assert cause in reason and "\n" not in reason
    with pytest.raises(GpupercError, match=cause):
        open_backends("cuda")


def test_devices_are_chosen_among_the_visible(shim):
    found, reason = open_backends("auto")
    assert (len(found), reason) == (1, None)
    assert [backend.name for backend in open_backends("auto", "all")[0]] == ["cuda", "cuda"]
    with pytest.raises(GpupercError, match="no GPU 2: 2 visible"):
        open_backends("auto", [0, 2])


def test_a_run_on_two_cards_equals_one_on_the_cpu(shim):
    sweep = {"workload": "cycle", "K": 12, "n": 24, "p": [0.25, 0.4], "trials": 900, "keep_trials": 5}
    results = run(**sweep, backend="cuda", devices="all")
    assert results.devices == ["cuda: CPU shim"]
    assert contents(results) == contents(run(**sweep))


def test_opening_a_card_leaves_the_callers_current_device(shim):
    shim.cuda.Device(0).use()
    (backend,), _ = open_backends("cuda", [1])
    assert shim.current.device == 0
    assert backend.columns(CYCLE, 0, 3).tolist() == CpuBackend().columns(CYCLE, 0, 3).tolist()


def test_a_card_that_fails_during_a_run_is_one_line(shim, monkeypatch):
    (backend,), _ = open_backends("cuda")
    monkeypatch.setattr(shim.ndarray, "get", fail)
    with pytest.raises(GpupercError, match=r"^CPU shim failed: cudaErrorInsufficientDriver: too old$"):
        backend.histograms(CYCLE, 0, 3)


def test_a_batch_of_huge_trials_is_no_more_than_the_card_holds(shim):
    (backend,), _ = open_backends("cuda")
    backend.card.limits = CARDS["H100"]
    points = [
        Point(Workload.built_in("disjoint", K), 2 * K, 0.001, sampler="direct") for K in (10**5, 5 * 10**6)
    ]
    assert [backend.smallest_batch(point) for point in points] == [132, 3]


def test_few_large_trials_are_counted_from_their_rows(shim, monkeypatch):
    (backend,), _ = open_backends("cuda")
    monkeypatch.setattr(sys.modules["gpuperc.backends.cuda.backend"], "MOST_BINS", 0)
    monkeypatch.setattr(backend.card, "counts", fail)
    for trials in (0, 30):
        assert backend.histograms(CYCLE, 0, trials) == CpuBackend().histograms(CYCLE, 0, trials)


def test_a_card_short_of_memory_runs_fewer_trials_at_once(shim, monkeypatch):
    card = open_backends("cuda")[0][0].card
    monkeypatch.setattr(shim, "largest_allocation", 2 * shapes.workspace_bytes(CYCLE))
    for shape in (LaunchConfig(32, InShared.NOTHING), LaunchConfig(32, InShared.NOTHING, 2)):
        assert card.columns(CYCLE, shape, 0, 30).tolist() == CpuBackend().columns(CYCLE, 0, 30).tolist()


def test_a_trial_that_cannot_fit_the_card_is_refused(shim):
    point = Point(Workload.built_in("disjoint", 10**8), 10**8, 0.001, sampler="direct")
    with pytest.raises(GpupercError, match=r"of GPU memory, and CPU shim has 1\.0 GiB"):
        check_memory(open_backends("cuda")[0][0], point)


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("sampler", ["placement", "direct"])
def test_every_size_has_shapes_within_the_cards_limits(card, sampler):
    limits = CARDS[card]
    for K in (round(10 ** (power / 4)) for power in range(33)):
        for n in {1, K, min(2 * K, 10**8), min(100 * K, 10**8)}:
            point = Point(Workload.built_in("disjoint", K), n, 0.1, sampler=sampler)
            found = shapes.launch_configs(point, limits)
            assert found, point
            for shape in found:
                assert shapes.shared_bytes(point, shape) + 512 <= limits.shared_per_block
                assert shape.blocks_per_trial == 1 or (n >= K and shape.in_shared == 0)


def test_the_tuner_finds_the_fastest_shape_and_runs_each_trial_once(monkeypatch):
    clock, ranges = [0.0], []
    seconds_a_trial = {
        LaunchConfig(32, InShared.NOTHING): 3e-4,
        LaunchConfig(64, InShared.NOTHING): 1e-4,
        LaunchConfig(128, InShared.NOTHING): 2e-4,
    }
    monkeypatch.setattr(tuning, "perf_counter", lambda: clock[0])

    def launch(shape, start, stop):
        clock[0] += (stop - start) * seconds_a_trial[shape]
        return start, stop

    first, *others = seconds_a_trial
    tuner = tuning.Tuner(first, others, fair_trials=16)
    for start in range(0, 5000, 1000):
        ranges += tuner.run(start, start + 1000, lambda shape: None, launch)
    assert (tuner.best, tuner.challengers) == (LaunchConfig(64, InShared.NOTHING), [])
    assert [trial for start, stop in ranges for trial in range(start, stop)] == list(range(5000))


def test_tuning_changes_no_result(kernels):
    point = Point(Workload.built_in("disjoint", 300), 600, math.sqrt(3 / 600), sampler="direct")
    kernels.tune(point)
    assert kernels.histograms(point, 0, 50) == CpuBackend().histograms(point, 0, 50)
