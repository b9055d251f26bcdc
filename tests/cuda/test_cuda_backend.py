"""The layer over CuPy: opening a card, its errors, and its memory."""

import gc
import io
import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sweeps import contents, run

import gpuperc
from gpuperc import GpupercError, Point, Workload
from gpuperc.backends import open_backends
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda import shapes
from gpuperc.backends.cuda.errors import CardFailed
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig, Limits
from gpuperc.backends.cuda.source import build_for
from gpuperc.engine.trials import check_memory

CYCLE = Point(Workload.built_in("cycle", 40), 80, 0.2)
GLOBAL = LaunchConfig(32, InShared.NOTHING)
MULTI_BLOCK = LaunchConfig(32, InShared.NOTHING, 2)
CARDS = {
    "48 kB": Limits(20, 16, 64 * 1024, 48 * 1024),
    "T4": Limits(40, 16, 64 * 1024, 64 * 1024),
    "H100": Limits(132, 32, 228 * 1024, 227 * 1024),
}


def open_gpu():
    return open_backends("cuda")[0][0]


def on_the_cpu(point, trials):
    return CpuBackend().columns(point, 0, trials).tolist()


def raising(error):
    def fail(*arguments):
        raise error

    return fail


fail = raising(RuntimeError("\ncudaErrorInsufficientDriver: too old\nmore detail"))


def fail_to_import(patch, error):
    def find_spec(name, *arguments):
        if name == "cupy":
            raise error

    patch.delitem(sys.modules, "cupy")
    patch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])


def v100_under_cuda_13(patch, cupy):
    patch.setattr(cupy.Device, "compute_capability", "70")
    patch.setattr(cupy.cuda.nvrtc, "getVersion", lambda: (13, 0))


READ_ONLY = OSError(30, "Read-only file system", "/home/me/.cupy")


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        (lambda patch, cupy: patch.setitem(sys.modules, "cupy", None), "CuPy is not installed"),
        (lambda patch, cupy: fail_to_import(patch, READ_ONLY), "/home/me/.cupy.*CUPY_CACHE_DIR"),
        (lambda patch, cupy: fail_to_import(patch, RuntimeError("no libcuda")), "does not load: no libcuda"),
        (lambda patch, cupy: patch.setattr(cupy.RawModule, "compile", raising(READ_ONLY)), "CUPY_CACHE_DIR"),
        (lambda patch, cupy: patch.setattr(cupy.cuda.runtime, "getDeviceCount", fail), "no GPU: cudaError"),
        (lambda patch, cupy: patch.setattr(cupy.cuda.runtime, "getDeviceCount", int), "finds no GPU"),
        (lambda patch, cupy: patch.setattr(cupy.RawModule, "compile", fail), "did not run: .*cudaError"),
        (lambda patch, cupy: patch.setattr(cupy.RawKernel, "__call__", lambda *_: None), "Philox wrongly"),
        (v100_under_cuda_13, r"CUDA 13 cannot compile for CPU shim \(sm_70\): install the extra cuda12"),
    ],
)
def test_only_auto_falls_back_and_it_says_why(shim, monkeypatch, sabotage, cause):
    sabotage(monkeypatch, shim)
    (backend,), reason = open_backends("auto")
    assert backend.name == "cpu"
    assert "\n" not in reason
    with pytest.raises(GpupercError, match=cause) as refusal:
        open_backends("cuda")
    assert str(refusal.value).endswith(reason.removeprefix("using the CPU"))
    assert refusal.value.__context__.__context__ is None


def test_devices_are_chosen_among_the_visible(shim):
    found, reason = open_backends("auto")
    assert (len(found), reason) == (1, None)
    assert [backend.name for backend in open_backends("auto", "all")[0]] == ["cuda", "cuda"]
    with pytest.raises(GpupercError, match="no GPU 2: 2 visible"):
        open_backends("auto", [0, 2])


def test_a_bad_card_is_left_out_of_all_but_refused_by_number(shim, capsys):
    shim.memories[0].total = 0
    assert len(open_backends("cuda", "all")[0]) == 1
    assert "GPU 0 is left out" in capsys.readouterr().err
    with pytest.raises(GpupercError, match="out of memory"):
        open_backends("cuda", [0, 1])


def test_a_run_on_two_cards_equals_one_on_the_cpu(shim):
    sweep = {"workload": "cycle", "K": 12, "n": 24, "p": [0.25, 0.4], "trials": 900, "keep_trials": 5}
    results = run(**sweep, backend="cuda", devices="all")
    assert results.devices == ["cuda: CPU shim"]
    assert all(0 < entry.witnessed <= entry.trials for entry in results.points)
    assert contents(results) == contents(run(**sweep))


def test_opening_a_card_leaves_the_callers_current_device(shim):
    shim.cuda.Device(0).use()
    (backend,), _ = open_backends("cuda", [1])
    assert shim.current.device == 0
    assert backend.columns(CYCLE, 0, 3).tolist() == on_the_cpu(CYCLE, 3)


def test_a_table_in_fortran_order_reaches_the_kernels_row_by_row(kernels):
    workload = Workload.built_in("regular:20", 300)
    workload.functions = np.asfortranarray(workload.functions)
    point = Point(workload, 600, 0.12)
    assert kernels.card.columns(point, GLOBAL, 0, 8).tolist() == on_the_cpu(point, 8)


def test_the_fake_keeps_fortran_order_as_cupy_does(shim):
    table = np.asfortranarray(np.arange(6).reshape(3, 2))
    assert shim.asarray(table).host.ravel(order="K").tolist() == [0, 2, 4, 1, 3, 5]


def test_an_upload_refuses_another_type_and_a_misaligned_address(shim, monkeypatch):
    from gpuperc.backends.cuda.memory import upload

    for wrong_type in (np.int64, np.int32, ">u4"):
        with pytest.raises(TypeError, match="a kernel reads uint32"):
            upload(np.arange(4).astype(wrong_type), np.uint32)
    assert upload(np.arange(8, dtype=np.uint32)[1::2], np.uint32).get().tolist() == [1, 3, 5, 7]
    monkeypatch.setattr(shim, "asarray", lambda array: SimpleNamespace(data=SimpleNamespace(ptr=4100)))
    with pytest.raises(RuntimeError, match="not aligned"):
        upload(np.arange(4, dtype=np.uint32), np.uint32)


class UnpicklerWithoutCupy(pickle.Unpickler):
    def find_class(self, module, name):
        if "cupy" in module:
            raise ImportError(module)
        return super().find_class(module, name)


@pytest.mark.parametrize(
    ("place", "make_error", "ours"),
    [
        ("get", lambda cupy: cupy.CUDARuntimeError(702, "cudaErrorLaunchTimeout: too long"), CardFailed),
        ("get", lambda cupy: cupy.CUDARuntimeError(2, "cudaErrorMemoryAllocation: too long"), MemoryError),
        ("get", lambda cupy: cupy.OutOfMemoryError("Out of memory: too long"), MemoryError),
        ("compile", lambda cupy: cupy.CompileException("\nerror: too long\n1 error detected"), CardFailed),
    ],
)
def test_cupys_errors_become_one_line_that_needs_no_cupy(shim, monkeypatch, place, make_error, ours):
    backend = open_gpu()
    monkeypatch.setattr(shim.ndarray if place == "get" else shim.RawModule, place, raising(make_error(shim)))
    with pytest.raises(ours, match=r"^CPU shim.*: too long$") as caught:
        backend.histograms(CYCLE, 0, 3)
    error = caught.value
    assert type(error) is ours
    assert error.__cause__ is None and error.__context__ is None
    assert UnpicklerWithoutCupy(io.BytesIO(pickle.dumps(error))).load().args == error.args
    with pytest.raises(ImportError):
        UnpicklerWithoutCupy(io.BytesIO(pickle.dumps(make_error(shim)))).load()


def test_one_user_of_a_kernel_does_not_lower_anothers_shared_memory(shim):
    config = LaunchConfig(32, InShared.OWNERS)
    first = open_gpu()
    first.card.columns(CYCLE, config, 0, 1)
    open_gpu().card.columns(Point(CYCLE.workload, 40, 0.2), config, 0, 1)
    build = build_for(CYCLE, config)
    kernel = shim.RawModule(build.code, build.options).get_function("trials")
    limit = kernel.max_dynamic_shared_size_bytes + kernel.shared_size_bytes
    assert limit == first.card.limits.shared_per_block


def test_at_most_half_of_a_card_is_held_and_none_after_closing(shim):
    memory = shim.memories[0]
    memory.total = 200_000
    backend = open_gpu()
    for K in (100, 200, 300, 400):
        point = Point(Workload.built_in("cycle", K), 2 * K, 0.5)
        assert backend.card.columns(point, GLOBAL, 0, 32).tolist() == on_the_cpu(point, 32)
    outputs = 32 * 4 * 8 + 8
    assert 0.4 * memory.total < memory.most_used <= 0.5 * memory.total + outputs
    backend.close()
    assert memory.used == 0
    assert backend.columns(CYCLE, 0, 3).tolist() == on_the_cpu(CYCLE, 3)


def test_cupys_own_memory_limit_is_kept(shim):
    memory = shim.memories[0]
    memory.limit = 5 * shapes.workspace_bytes(CYCLE)
    backend = open_gpu()
    backend.card.columns(CYCLE, GLOBAL, 0, 32)
    assert 0 < memory.used <= memory.limit


def test_runs_and_trials_leave_nothing_on_the_card(shim):
    gc.disable()
    try:
        run(workload=CYCLE.workload, n=CYCLE.n, p=CYCLE.p, trials=100, backend="cuda")
        assert shim.memories[0].used == 0
        found = gpuperc.trials(CYCLE, range(5, 300), "cuda")
    finally:
        gc.enable()
    assert shim.memories[0].used == 0 < shim.memories[0].most_used
    assert found["uncovered"].tolist() == gpuperc.trials(CYCLE, range(5, 300), "cpu")["uncovered"].tolist()
    assert gpuperc.trials(CYCLE, 0, "cuda")["uncovered"].tolist() == []


def test_few_large_trials_are_counted_from_their_rows(shim, monkeypatch):
    backend = open_gpu()
    monkeypatch.setattr("gpuperc.backends.cuda.backend.MOST_BINS", 0)
    monkeypatch.setattr("gpuperc.backends.cuda.card.histograms_of_counts", fail)
    for trials in (0, 30):
        assert backend.histograms(CYCLE, 0, trials) == CpuBackend().histograms(CYCLE, 0, trials)


def test_a_card_short_of_memory_runs_fewer_trials_at_once(shim):
    card = open_gpu().card
    shim.memories[0].largest_allocation = 2 * shapes.workspace_bytes(CYCLE)
    for config in (GLOBAL, MULTI_BLOCK):
        assert card.columns(CYCLE, config, 0, 30).tolist() == on_the_cpu(CYCLE, 30)


def test_a_trial_that_cannot_fit_the_card_is_refused(shim):
    point = Point(Workload.built_in("disjoint", 10**8), 10**8, 0.001, sampler="direct")
    with pytest.raises(GpupercError, match=r"of GPU memory, and CPU shim has 1\.0 GiB"):
        check_memory(open_gpu(), point)


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("sampler", ["placement", "direct"])
def test_every_size_has_configurations_within_the_cards_limits(card, sampler):
    limits = CARDS[card]
    for K in (round(10 ** (power / 4)) for power in range(33)):
        for n in {1, K, min(2 * K, 10**8), min(100 * K, 10**8)}:
            point = Point(Workload.built_in("disjoint", K), n, 0.1, sampler=sampler)
            found = shapes.launch_configs(point, limits)
            assert found, point
            for config in found:
                assert shapes.shared_bytes(point, config) + 512 <= limits.shared_per_block
                assert config.blocks_per_trial == 1 or (n >= K and config.in_shared == InShared.NOTHING)
