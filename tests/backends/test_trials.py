"""Single trials against SciPy and a plain greedy."""

import math
import subprocess
import sys
from dataclasses import replace

import networkx
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import points, seeded, trial_numbers
from sweeps import ENVIRONMENT

from gpuperc import GpupercError, Histogram, Point, Workload, replay, trials
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cpu.rows import ROW_SOURCES
from gpuperc.model.stream import stream_of

built_in = Workload.built_in
SAMPLERS = ["placement", "direct"]


def assert_maximum(matching, covers):
    matched = np.flatnonzero(matching >= 0)
    assert covers[matched, matching[matched]].all()
    assert len(set(matching[matched])) == len(matched) == len(matching) - plain.uncovered(covers)


@pytest.mark.parametrize("sampler", SAMPLERS)
@seeded(200)
@given(data=st.data(), trial=trial_numbers)
def test_a_trial_equals_the_plain_reference(backend, sampler, data, trial):
    point = data.draw(points(sampler))
    row = backend.columns(point, trial, trial + 1)[0].tolist()
    assert row == plain.statistics(point, trial)
    isolated, greedy, uncovered = row[:3]
    assert isolated <= uncovered <= greedy <= (point.K + uncovered) / 2


@pytest.mark.parametrize("sampler", SAMPLERS)
@seeded(80)
@given(data=st.data(), trial=trial_numbers)
def test_a_replay_shows_the_trial(sampler, data, trial):
    point = data.draw(points(sampler))
    shown, threshold = replay(point, trial), stream_of(point).threshold
    rows = plain.rows_at(point, trial, threshold)
    covers = plain.coverage(rows, point.n)
    assert (shown.coverage.toarray() == covers).all()
    assert shown.greedy.tolist() == plain.greedy(rows)
    assert_maximum(shown.matching, covers)
    if sampler == "placement":
        assert (shown.placement == (plain.uniforms(point, trial) < threshold)).all()


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(
    ("K", "n", "edges"), [(3000, 3000, 3), (3000, 3000, 8), (3000, 2500, 4), (600, 600, 60)]
)
def test_large_searches_equal_scipy(backend, sampler, K, n, edges):
    point = Point(built_in("disjoint", K), n, math.sqrt(edges / n), sampler=sampler)
    for trial, uncovered in enumerate(backend.columns(point, 0, 6)[:, 2]):
        shown = replay(point, trial)
        assert_maximum(shown.matching, shown.coverage)
        assert uncovered == (shown.matching < 0).sum()


@pytest.mark.parametrize(
    ("name", "K", "n", "p"),
    [
        ("cycle", 300, 300, 1 / 16),
        ("cycle", 300, 300, math.nextafter(1 / 16 + 2**-40, 1)),
        ("disjoint", 400, 450, 0.055),
        ("path", 1500, 20, 0.06),
        ("path", 1500, 270, 0.06),
        ("path", 10, 17_000, 0.01),
    ],
)
def test_sparse_pairs_which_numba_sieves(backend, name, K, n, p):
    point = Point(built_in(name, K), n, p)
    assert backend.columns(point, 0, 4).tolist() == [plain.statistics(point, trial) for trial in range(4)]
    shown, rows = replay(point, 0), plain.rows_at(point, 0, stream_of(point).threshold)
    assert (shown.coverage.toarray() == plain.coverage(rows, n)).all()
    assert shown.greedy.tolist() == plain.greedy(rows)


def test_keeping_the_messages_rows_changes_nothing(backend):
    point = Point(Workload.of(networkx.gnm_random_graph(40, 600, seed=1)), 1300, 0.07)
    assert len(ROW_SOURCES[point.row_source].build(point).stored)
    assert backend.columns(point, 0, 12).tolist() == [plain.statistics(point, trial) for trial in range(12)]


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(("K", "n"), [(1, 1), (1, 33), (40, 31), (40, 95)])
def test_certain_placements(backend, sampler, K, n):
    never, always = (Point(built_in("disjoint", K), n, p, sampler=sampler) for p in (0, 1))
    columns, short = len(never.statistics), max(0, K - n)
    assert backend.columns(never, 0, 3).tolist() == [[K, K, K, 2 * K][:columns]] * 3
    assert backend.columns(always, 0, 3).tolist() == [[0, short, short, 0][:columns]] * 3


def test_a_tie_in_the_high_half_is_settled_by_the_low_half(any_backend):
    """That happens once in a billion rows, so this bends the table to the uniforms of one trial."""
    point = Point(built_in("disjoint", 12), 13, 0.2, sampler="direct", seed=12345)
    high, low = (plain.words(point, 0, 0, np.arange(12) | flag)[0] for flag in (0, 2**31))
    table, rows = stream_of(point).layer_table, []
    for uniform in high << 32 | low:
        for entry in (uniform, uniform - np.uint64(1)):
            table[:6], table[6:] = entry, 2**64 - 1
            rows.append(any_backend.columns(point, 0, 1)[0].tolist())
            assert rows[-1] == plain.statistics(point, 0)
            any_backend.close()  # or a card would keep its copy of the table
    assert [row[0] for row in rows[::2]] == [row[0] + 1 for row in rows[1::2]]


def test_darts_that_would_favour_some_nodes_are_thrown_away(any_backend):
    n = 2**32 // 1000 + 1
    point = Point(built_in("disjoint", 20_000), n, math.sqrt(1 / n), sampler="direct")
    draws = plain.words(point, 0, 0, np.arange(point.K))
    assert (draws[1] * n % 2**32 < 2**32 % n).sum() > 10
    rows = plain.rows_at(point, 0, stream_of(point).threshold)
    assert any_backend.columns(point, 0, 1)[0, :2].tolist() == [rows.count([]), plain.greedy(rows).count(-1)]


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("p", [0.2, None])
def test_batches_and_threads_change_nothing(backend, sampler, p):
    point, first = Point(built_in("disjoint", 50), 55, p, sampler=sampler), 2**32 - 150
    whole = backend.columns(point, first, first + 300)
    pieces = [
        backend.columns(point, first + start, first + stop) for start, stop in [(0, 1), (1, 149), (149, 300)]
    ]
    assert (np.concatenate(pieces) == whole).all()
    one, several = (trials(point, range(first, first + 300), backend.name, threads) for threads in (1, 7))
    assert all((one[name] == several[name]).all() for name in point.statistics)
    if p:
        assert (np.stack(list(one.values()), axis=1) == whole).all()
        counted = backend.histograms(point, first, first + 300)
        assert counted == {name: Histogram.of(values) for name, values in one.items()}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda point: trials(point, range(0, 10, 2)), "consecutive"),
        (lambda point: trials(point, -1), "number of trials"),
        (lambda point: trials(point, 10**15), "of memory"),
        (lambda point: trials(point, 1, "gpu"), "unknown backend"),
        (lambda point: trials(point, 1, threads=0), "threads"),
        (lambda point: replay(point, -1), "trial"),
        (lambda point: replay(point, 0, p=0.3), "only a critical point"),
        (lambda point: replay(replace(point, workload=built_in("cycle", 10**7), n=10**7), 0), "of memory"),
    ],
)
def test_bad_calls_name_the_cause(call, cause):
    with pytest.raises(GpupercError, match=cause):
        call(Point(built_in("cycle", 5), 10, 0.5))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_largest_trials_take_under_a_gibibyte():
    program = """
import math, gpuperc
for name, K, sampler in [("cycle", 10**5, "placement"), ("disjoint", 10**7, "direct")]:
    p = math.sqrt(math.log(K) / K / 2)
    point = gpuperc.Point(gpuperc.Workload.built_in(name, K), 2 * K, p, sampler=sampler)
    print(gpuperc.trials(point, 1, "cpu")["uncovered"][0])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    output = subprocess.check_output([sys.executable, "-c", program], env=ENVIRONMENT, text=True)
    *uncovered, kibibytes = map(int, output.split())
    assert max(uncovered) < 8
    assert kibibytes < 2**20


@pytest.mark.parametrize(
    "point",
    [
        Point(Workload.built_in("disjoint", 700), 700, 0.085, sampler="direct"),
        Point(Workload.built_in("disjoint", 700), 620, 0.07, sampler="direct"),
        Point(Workload.built_in("disjoint", 30_000), 30_001, 0.012, sampler="direct"),
        Point(Workload.built_in("cycle", 600), 600, 0.09),
        Point(Workload.built_in("cycle", 900), 1000, 0.06),
        Point(Workload.built_in("regular:4", 150), 150, 0.17),
    ],
    ids=repr,
)
def test_listing_all_rows_and_looking_ahead_changes_no_result(point, monkeypatch):
    source = ROW_SOURCES[point.row_source]
    assert source.reads_all_rows(point)
    listed = CpuBackend().columns(point, 0, 60)
    monkeypatch.setattr(source, "reads_all_rows", lambda point: False)
    assert listed.tolist() == CpuBackend().columns(point, 0, 60).tolist()


def test_a_hubs_floor_changes_no_critical_value(monkeypatch):
    hub_and_cycle = [[0, 1 + k] for k in range(30)] + [[1 + k, 1 + (k + 1) % 30] for k in range(30)]
    points = [Point(Workload.built_in("star", 200), 400), Point(hub_and_cycle, 130), Point([[0, 1]], 1)]
    with_floors = [CpuBackend().columns(point, 0, 200).tolist() for point in points]
    monkeypatch.setattr(ROW_SOURCES["placement"], "critical_floors", lambda *_: np.ones(200, np.int64))
    assert with_floors == [CpuBackend().columns(point, 0, 200).tolist() for point in points]
