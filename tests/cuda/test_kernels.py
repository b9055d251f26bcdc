"""The CUDA kernels equal numba trial by trial, in every launch configuration, and compile for real cards."""

import ctypes
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import pytest
from kernel_cases import CASES, KARATE, cuckoo, direct, pairs

from gpuperc import Point
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda.launch import bin_count
from gpuperc.backends.cuda.shapes import launch_configs
from gpuperc.backends.cuda.source import build_for

# The trials cross a word of the counter, and leave the last block of several trials partly filled.
FIRST = 2**32 - 10
TRIALS = 30


@pytest.mark.parametrize("case", CASES)
def test_kernels_equal_numba(kernels, case):
    configs, points = CASES[case]
    for point in points:
        expected = CpuBackend().columns(point, FIRST, FIRST + TRIALS).tolist()
        for config in configs:
            assert kernels.card.columns(point, config, FIRST, FIRST + TRIALS).tolist() == expected, (
                point,
                config,
            )


@pytest.mark.parametrize(
    "point",
    [
        pairs("cycle", 40, 80, 0.4, costs="fixed"),
        direct(50, 60, 3),
        pairs("path", 20, 30, None),
        direct(20, 40, None),
        Point(KARATE, 40, replicas="critical", capacity=2),
    ],
)
def test_histograms_counted_on_the_device_equal_numbas(kernels, point):
    config = launch_configs(point, kernels.card.limits)[0]
    counted = kernels.card.launch(point, config, range(3, 203), rows=1, bins=bin_count(point)).histograms
    assert counted == CpuBackend().histograms(point, 3, 203)


def test_a_trial_too_large_for_shared_memory(kernels):
    point = direct(30_000, 60_000, 8)
    assert kernels.columns(point, 0, 3).tolist() == CpuBackend().columns(point, 0, 3).tolist()


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
@pytest.mark.parametrize(
    ("point", "trials"),
    [
        (pairs("cycle", 100, 200, 4.6), 300_000),
        (pairs("cycle", 1000, 1000, 6.9), 3000),
        (pairs("cycle", 100_000, 200_000, 11.5), 3),
        (pairs("cycle", 1000, 2000, None), 10_000),
        (Point(KARATE, 78, None), 30_000),
        (direct(1000, 1000, 3), 20_000),
        (direct(100_000, 100_000, None), 10),
        (cuckoo(39_900, 10_000, 3, capacity=4), 300),
        (Point(KARATE, 16, node_sets="grid", capacity=6, failures=3), 30_000),
        (Point(KARATE, 40, memory="critical", capacity=2), 10_000),
        (direct(10**7, 2 * 10**7, 16), 3),
    ],
)
def test_a_card_at_full_load_equals_numba(backend, point, trials):
    """Only a card has warps and a weak memory order, so only there can a race on them show."""
    expected = CpuBackend().columns(point, 0, trials)
    assert (backend.columns(point, 0, trials) == expected).all()
    backend.tune(point)
    assert (backend.columns(point, 0, trials) == expected).all()


@pytest.fixture(scope="module")
def nvrtc():
    """NVRTC from its wheel needs no driver, as CuPy's wrapper of it does."""
    spec = find_spec("nvidia")
    folders = spec.submodule_search_locations if spec else []
    libraries = [path for folder in folders for path in Path(folder).glob("*/lib/libnvrtc.so.*")]
    if not libraries:
        pytest.skip("NVRTC has no wheel for this platform")
    return ctypes.CDLL(max(libraries))


def builds():
    """The first build of each case for one card in turn. The slow tests add every build for every card."""
    architectures = ["sm_75", "sm_80", "sm_90"]
    for number, (case, (configs, points)) in enumerate(CASES.items()):
        for config, architecture in product(configs, architectures):
            is_first = config == configs[0] and architecture == architectures[number % 3]
            marks = [] if is_first else [pytest.mark.slow]
            name = f"{case}; {config}; {architecture}"
            yield pytest.param(build_for(points[0], config), architecture, marks=marks, id=name)


@pytest.mark.parametrize(("build", "architecture"), list(builds()))
def test_kernels_compile_for_cards(nvrtc, build, architecture):
    flags = [flag.encode() for flag in (*build.options, f"-arch={architecture}")]
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), build.code.encode(), b"trial.cu", 0, None, None) == 0
    )
    status = nvrtc.nvrtcCompileProgram(program, len(flags), (ctypes.c_char_p * len(flags))(*flags))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.value.decode()) == (0, "")
    assert nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size)) == 0
    assert size.value > 10_000
