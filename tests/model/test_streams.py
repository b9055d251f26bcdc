"""A seed keeps its results: known answers, and the tables that turn p into integers."""

import math
from dataclasses import replace

import numba
import numpy as np
import plain
import pytest
from scipy import stats

from gpuperc import Point, Workload
from gpuperc.backends.cpu.philox import philox as compiled_philox
from gpuperc.model.philox import philox
from gpuperc.model.stream import critical_bin_edges, critical_bins, p_of_threshold, stream_of

built_in = Workload.built_in

# From Random123's kat_vectors: counter, key, output.
KNOWN_ANSWERS = [
    ([0] * 4, (0, 0), [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 4, (0xFFFFFFFF,) * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        (0xA4093822, 0x299F31D0),
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]

PINNED_TRIALS = (0, 1, 2**40 + 5)
PINNED = [
    (Point(built_in("cycle", 100), 200, 0.1, seed=7), [[16, 27, 20, 0], [14, 17, 14, 0], [16, 25, 18, 0]]),
    (
        Point(built_in("regular:3", 300, seed=7), 333, 0.015, seed=2**100),
        [[271, 273, 273, 2], [271, 273, 273, 0], [276, 277, 277, 0]],
    ),
    (
        Point(built_in("regular:4", 200, seed=1), 210, 0.12),
        [[13, 46, 22, 0], [13, 52, 28, 0], [3, 48, 15, 0]],
    ),
    (
        Point(built_in("star", 30), 70, 0.4, costs=("fixed",), fixed_nodes=2),
        [[0, 5, 5, 0, 24, 29, 16], [0, 3, 2, 0, 20, 24, 13], [0, 3, 3, 0, 22, 26, 13]],
    ),
    (
        Point(Workload.of([[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]]), 6, 0.45),
        [[4, 4, 4, 1], [1, 1, 1, 0], [1, 3, 2, 0]],
    ),
    (
        Point(built_in("disjoint", 500), 600, 0.07, seed=7, sampler="direct"),
        [[37, 98, 48], [37, 97, 43], [29, 86, 35]],
    ),
    (Point(built_in("disjoint", 200, 3), 200, 0.6, sampler="direct"), [[0, 2, 0], [0, 1, 0], [0, 1, 0]]),
]
PINNED_CRITICAL = [
    (Point(built_in("path", 60), 70, None, seed=7), [[282375239584], [306755869842], [253465475380]]),
    (
        Point(built_in("disjoint", 150), 150, None, seed=7, sampler="direct"),
        [[5800309984], [9717267327], [6675636457]],
    ),
]


@numba.njit
def _compiled(key, trial, position, subject):
    return compiled_philox(key, trial, position, subject)


@pytest.mark.parametrize(("counter", "key", "output"), KNOWN_ANSWERS)
def test_philox_known_answers(counter, key, output):
    assert [int(word) for word in philox(key, *counter)] == output
    packed_key, trial = np.array([key, counter[::2]], "<u4").view("<i8").ravel()
    assert list(_compiled(packed_key, trial, counter[1], counter[3])) == output


def test_the_kernels_philox_is_the_same(kernels):
    point = Point(built_in("cycle", 3), 6, 0.25)
    words = (np.arange(256), 0, 0, 0)
    for _ in range(3):
        words = philox(stream_of(point).key, *words)
    assert kernels.card.philox_only(point, 256, 3).tolist() == words[0].tolist()


@pytest.mark.parametrize(("point", "rows"), PINNED + PINNED_CRITICAL)
def test_pinned_trials(any_backend, point, rows):
    assert [any_backend.columns(point, trial, trial + 1)[0].tolist() for trial in PINNED_TRIALS] == rows


@pytest.mark.parametrize(("point", "rows"), PINNED)
def test_the_plain_reference_gives_the_pinned_trials(point, rows):
    assert [plain.statistics(point, trial) for trial in PINNED_TRIALS] == rows


def test_every_parameter_has_its_own_stream_but_costs_do_not():
    point = Point(built_in("disjoint", 10), 20, 0.25)
    changes = [
        {"seed": 1},
        {"seed": 2**64},
        {"n": 21},
        {"p": math.nextafter(0.25, 1)},
        {"p": None},
        {"sampler": "direct"},
        {"workload": built_in("disjoint", 11)},
        {"workload": built_in("disjoint", 10, 3)},
        {"workload": built_in("cycle", 10)},
    ]
    assert len({stream_of(replace(point, **change)).key for change in [{}, *changes]}) == 1 + len(changes)
    assert stream_of(replace(point, costs=("fixed", "raw"), fixed_nodes=2)).key == stream_of(point).key


@pytest.mark.parametrize("K", [100, 10**7])
def test_an_empty_direct_row_has_its_exact_probability(K):
    n, p = 2 * K, math.sqrt(math.log(K) / (2 * K))
    stream = stream_of(Point(built_in("disjoint", K), n, p, sampler="direct"))
    assert stream.threshold == 2**32
    at_most = np.array([(int(entry) + 1) / 2**64 for entry in stream.layer_table])
    darts, thrown_away = np.arange(len(at_most)), 2**32 % n / 2**32
    empty = np.diff(at_most, prepend=0) @ thrown_away**darts
    assert empty == pytest.approx(math.exp(n * math.log1p(-p * p)), rel=1e-11, abs=0)
    mean = -n * math.log1p(-p * p) / (1 - thrown_away)
    assert at_most == pytest.approx(stats.poisson.cdf(darts, mean), rel=1e-10, abs=0)


@pytest.mark.parametrize("sampler", ["placement", "direct"])
def test_critical_bins_are_narrow_and_hold_their_values(sampler):
    point = Point(built_in("disjoint", 10**6), 2 * 10**6, None, sampler=sampler)
    thresholds = np.geomspace(2**14, 2**40, 20_000).astype(np.int64)
    thresholds = np.concatenate([thresholds, 2 ** np.arange(14, 40), 2 ** np.arange(14, 40) + 1])
    low, high = critical_bin_edges(point, critical_bins(thresholds))
    values = p_of_threshold(point, thresholds)
    assert ((low < values) & (values <= high)).all()
    assert (high / low - 1).max() < 1e-4
