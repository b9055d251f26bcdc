"""Other laws, capacity and failures: each trial against the plain twin and SciPy's maximum flow."""

import numpy as np
import plain
import plain_laws
import pytest

from gpuperc import Point, Workload, replay, trials
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cpu.rows import ROW_SOURCES
from gpuperc.model.names import point_name
from gpuperc.model.stream import stream_of

FIRST_TRIAL = 2**32 - 3
built_in = Workload.built_in
SINGLES = built_in("disjoint", 600, 1)
MIXED = Workload.of([[k % 40, 40 + k % 7, 50 + k % 11][: 1 + k % 3] for k in range(150)])

POINTS = [
    Point(built_in("cycle", 300), 16, replicas=6, capacity=19),
    Point(built_in("disjoint", 640), 64, replicas=15, capacity=10, failures=1),
    Point(built_in("cycle", 200), 100, replicas=19, capacity=2),
    Point(built_in("cycle", 40), 33, replicas=33),
    Point(built_in("disjoint", 300, 1), 600, replicas=2, failures=330),
    Point(SINGLES, 640, replicas=3),
    Point(built_in("disjoint", 1600, 1), 400, replicas=3, capacity=4),
    Point(built_in("cycle", 100), 2000, replicas=20),
    Point(MIXED, 40, replicas=7.5, by_degree=True, capacity=4),
    Point(MIXED, 900, per_message={"replicas": np.arange(MIXED.m) % 9}, failures=100),
    Point(built_in("cycle", 200), 70, memory=40, capacity=3, failures=2),
    Point(SINGLES, 500, memory=2, capacity=2),
    Point(MIXED, 300, 0.1, by_degree=True, failures=7),
    Point(MIXED, 37, per_message={"p": np.linspace(0, 1, MIXED.m)}, capacity=4),
    Point(built_in("regular:4", 400), 50, node_sets="grid", capacity=9, failures=5),
    Point(built_in("cycle", 210), 21, node_sets="plane", capacity=10, failures=1),
    Point(SINGLES, 640, node_sets="ring:3", failures=200),
    Point(built_in("star", 30), 9, node_sets=[[0], [0, 8], [1, 2, 8]], capacity=10**8, failures=1),
    Point(built_in("cycle", 400), 40, 0.3, capacity=11, failures=3),
    Point(built_in("regular:20", 300), 65, 0.3, capacity=5, failures=2),
    Point(built_in("cycle", 100), 700, 0.06, failures=500),
    Point(built_in("disjoint", 900), 100, 0.2, sampler="direct", capacity=10, failures=10),
    Point(built_in("disjoint", 90), 200, 0.2, sampler="direct", failures=100),
]

CRITICAL_POINTS = [
    Point(built_in("cycle", 100), 20, replicas="critical", capacity=6, failures=3),
    Point(built_in("disjoint", 5, 1), 4000, replicas="critical", failures=3990),
    Point(built_in("disjoint", 40), 50, memory="critical"),
    Point(built_in("cycle", 60), 20, None, capacity=3),
    Point(built_in("cycle", 20), 50, None, failures=20),
]


@pytest.mark.parametrize("point", POINTS, ids=point_name)
def test_each_trial_is_the_plain_twins(backend, point):
    numbers = range(FIRST_TRIAL, FIRST_TRIAL + 5)
    found = backend.columns(point, numbers.start, numbers.stop).tolist()
    assert found == [plain_laws.statistics(point, trial) for trial in numbers]


@pytest.mark.parametrize("point", CRITICAL_POINTS, ids=point_name)
def test_a_critical_threshold_is_the_least_without_shuffle(backend, point):
    for trial, (threshold,) in enumerate(backend.columns(point, 0, 6).tolist()):
        below, at = (
            plain_laws.uncovered(
                plain.coverage(plain_laws.rows_at(point, trial, level), point.n), point.capacity
            )
            for level in (threshold - 1, threshold)
        )
        assert below > 0 and at == 0


def test_a_trial_is_the_same_in_any_batch(monkeypatch):
    points = [POINTS[14], POINTS[16], CRITICAL_POINTS[0]]
    whole = [CpuBackend().columns(point, 0, 20).tolist() for point in points]
    monkeypatch.setattr("gpuperc.backends.cpu.rows.drawn.BATCH_WORDS", 5000)
    assert [CpuBackend().columns(point, 3, 20).tolist() for point in points] == [rows[3:] for rows in whole]


def test_the_cases_reach_both_forms_of_placement():
    forms = set()
    for point in POINTS:
        thresholds = np.array([stream_of(point).threshold])
        rows, _ = next(ROW_SOURCES[point.row_source].batches(point, np.array([0]), thresholds))
        forms.add((point.row_source, type(rows).__name__))
    for law in ("replicas", "memory", "node_sets"):
        assert {(law, "BitmapRows"), (law, "ListRows")} <= forms


def test_critical_replicas_are_whole_numbers_in_rows_and_histograms():
    point = CRITICAL_POINTS[0]
    values = trials(point, 50, "cpu")["critical"]
    assert values.dtype.kind == "i"
    counted = CpuBackend().histograms(point, 0, 50)["critical"].as_dict()
    assert counted == dict(zip(*np.unique(values, return_counts=True), strict=True))
    assert (replay(point, 7).matching >= 0).all()
    assert (replay(point, 7, values[7] - 1).matching < 0).any()


@pytest.mark.parametrize("point", [POINTS[1], POINTS[14], POINTS[18]], ids=point_name)
def test_a_replay_shows_the_trial(point):
    shown = replay(point, FIRST_TRIAL)
    threshold = stream_of(point).threshold
    rows = plain_laws.rows_at(point, FIRST_TRIAL, threshold)
    covers = plain.coverage(rows, point.n)
    assert (shown.placement == plain_laws.placement(point, FIRST_TRIAL, threshold)).all()
    assert shown.failed.tolist() == plain_laws.failed_nodes(point, FIRST_TRIAL)
    assert (shown.coverage.toarray() == covers).all()
    assert shown.greedy.tolist() == plain_laws.greedy(rows, point.capacity)
    (assigned,) = (shown.matching >= 0).nonzero()
    assert covers[assigned, shown.matching[assigned]].all()
    assert np.bincount(shown.matching[assigned]).max() <= point.capacity
    assert point.K - len(assigned) == plain_laws.uncovered(covers, point.capacity)


def test_memory_does_not_grow_with_capacity_nor_with_n_times_m():
    few, many = (Point(built_in("cycle", 10**5), 10**5, replicas=3, capacity=c) for c in (2, 10**6))
    assert CpuBackend().memory(few) == CpuBackend().memory(many) < 400 * 10**5
