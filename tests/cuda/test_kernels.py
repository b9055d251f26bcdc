"""The CUDA kernels equal numba trial by trial, in every launch shape, and compile for real cards."""

import ctypes
import math
from importlib.util import find_spec
from pathlib import Path

import networkx
import pytest

from gpuperc import Point, Workload
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig
from gpuperc.backends.cuda.source import build_for

built_in = Workload.built_in
KARATE = Workload.of(networkx.karate_club_graph())
FIRST = 2**32 - 10
GLOBAL, MULTI_BLOCK = LaunchConfig(96, InShared.NOTHING), LaunchConfig(64, InShared.NOTHING, 3)


def pairs(name, K, n, edges, **settings):
    return Point(built_in(name, K), n, edges and math.sqrt(edges / n), **settings)


def direct(K, n, edges):
    return pairs("disjoint", K, n, edges, sampler="direct")


# Each build takes seconds behind the shim, so the points of a case share their builds.
CASES = {
    "placement": (
        [LaunchConfig(32, InShared.EVERYTHING), LaunchConfig(64, InShared.OWNERS), GLOBAL, MULTI_BLOCK],
        [
            pairs("cycle", 100, 200, 4.6),
            pairs("disjoint", 150, 150, 3),
            pairs("path", 200, 333, 0.05),
            pairs("star", 40, 65, 20),
            Point(KARATE, 78, 0.4),
            *(Point(built_in("disjoint", 1), 1, p) for p in (0, 0.6, 1)),
        ],
    ),
    "crowded": (
        [LaunchConfig(32, InShared.EVERYTHING)],
        [pairs("cycle", 150, 70, 3), pairs("cycle", 200, 33, 20)],
    ),
    "eight inputs, fixed": (
        [GLOBAL],
        [
            Point(built_in("disjoint", 30, 8), 100, 0.65, costs="fixed", fixed_nodes=3),
            Point(Workload.of([[0], [0, 1, 2], range(8), [8, 3]]), 170, 0.03, costs="fixed", fixed_nodes=40),
        ],
    ),
    "one input": ([LaunchConfig(32, InShared.OWNERS)], [Point(built_in("disjoint", 70, 1), 75, 0.04)]),
    "direct": (
        [LaunchConfig(32, InShared.EVERYTHING), LaunchConfig(128, InShared.OWNERS), GLOBAL, MULTI_BLOCK],
        [direct(300, 600, 5.7), direct(400, 400, 3), direct(60, 60, 45), direct(5, 9, 0), direct(1, 1, 0.5)],
    ),
    "direct, crowded and mixed": (
        [GLOBAL],
        [Point(Workload.of([range(3 * k, 3 * k + 1 + k % 3) for k in range(90)]), 80, 0.2, sampler="direct")],
    ),
    "critical": (
        [LaunchConfig(32, InShared.OWNERS), GLOBAL, MULTI_BLOCK],
        [pairs("cycle", 80, 160, None), pairs("cycle", 60, 60, None), pairs("star", 30, 40, None)],
    ),
    "direct, critical": (
        [LaunchConfig(32, InShared.EVERYTHING), MULTI_BLOCK],
        [direct(200, 400, None), direct(150, 150, None), direct(1, 1, None)],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_kernels_equal_numba(kernels, case):
    shapes, points = CASES[case]
    for point in points:
        expected = CpuBackend().columns(point, FIRST, FIRST + 48).tolist()
        for shape in shapes:
            assert kernels.card.columns(point, shape, FIRST, FIRST + 48).tolist() == expected, (point, shape)


@pytest.mark.parametrize(
    "point",
    [
        pairs("cycle", 40, 80, 0.4, costs="fixed"),
        direct(50, 60, 3),
        pairs("path", 20, 30, None),
        direct(20, 40, None),
    ],
)
def test_histograms_counted_on_the_device_equal_numbas(kernels, point):
    assert kernels.histograms(point, 3, 203) == CpuBackend().histograms(point, 3, 203)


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


@pytest.mark.parametrize("architecture", ["sm_75", "sm_80", "sm_90"])
@pytest.mark.parametrize("case", CASES)
def test_kernels_compile_for_cards(nvrtc, architecture, case):
    shapes, points = CASES[case]
    shape = shapes[["sm_75", "sm_80", "sm_90"].index(architecture) % len(shapes)]
    build = build_for(points[0], shape)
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
