"""Swept trials on the CPU equal the plain forward sweep, trial by trial."""

import itertools

import numpy as np
import plain
import plain_laws
import plain_swept
import pytest
from scipy.sparse import csr_array

from gpuperc import Point, Workload, replay
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cpu.rows import swept_queues
from gpuperc.model.samplers.swept import sweep_threshold

built_in = Workload.built_in
FAR_TRIAL = 2**40 + 2**32 - 1
MIXED = Workload.of([[0, 1, 2], [2], [1, 0], [2, 3], range(8), [0, 1], [7, 8, 3], [3], [4, 5, 6, 7, 8]])
COMPLETE = Workload.of(list(itertools.combinations(range(6), 2)))


def swept(workload, n, p=None, **settings):
    return Point(workload, n, p, sampler="swept", **settings)


def random_point(seed, critical=False):
    random = np.random.default_rng(seed)
    m = random.integers(6, 30)
    lengths = [[2], [1, 2, 3], [3], [2, 5]][seed % 4]
    K = int(random.integers(1, m))
    workload = Workload.of([random.choice(m, random.choice(lengths), False).tolist() for _ in range(K)])
    n = int(random.integers(K if critical else 1, 3 * K + 70))
    p = min(0.8, (random.uniform(0.05, 5) / n) ** (1 / workload.inputs))
    return swept(workload, n, None if critical else p, seed=seed)


def uncovered(point, held):
    return plain_laws.uncovered(held[point.workload.functions].all(axis=1), point.capacity)


def statistics(point, trial):
    held = plain_swept.placement(point, trial)
    rows = plain_swept.rows_of(point, held)
    missing = int((~held.any(axis=1)).sum())
    return [
        rows.count([]),
        plain_laws.greedy(rows, point.capacity).count(-1),
        uncovered(point, held),
        missing,
    ]


FIXED_P = [
    *map(random_point, range(24)),
    # Several batches, wide tiles, and functions that choose the same node.
    swept(built_in("cycle", 600), 1300, 0.06),
    swept(built_in("regular:4", 400), 400, 0.1),
    swept(built_in("regular:12", 120), 300, 0.1),
    swept(built_in("path", 200), 900, 0.002),
    swept(built_in("star", 50), 200, 0.2),
    swept(built_in("cycle", 150), 40, 0.3),
    swept(COMPLETE, 20, 0.5),
    swept(MIXED, 300, 0.4),
    swept(built_in("disjoint", 40, 1), 50, 0.03),
    *(swept(built_in("cycle", 5), 7, p) for p in (0, 1e-13, 0.999999, 1)),
    swept(built_in("cycle", 1), 1, 0.5),
    swept(built_in("regular:4", 100), 30, 0.3, capacity=4, failures=3),
    swept(MIXED, 5, 0.7, capacity=2),
    swept(built_in("cycle", 60), 100, 0.2, failures=37),
]
CRITICAL = [
    *(random_point(seed, critical=True) for seed in range(8)),
    swept(built_in("cycle", 300), 600),
    swept(built_in("regular:4", 200), 200),
    swept(built_in("cycle", 1), 1),
    swept(MIXED, 40),
    swept(built_in("regular:4", 60), 24, capacity=3, failures=2),
    swept(built_in("star", 40), 45),
]


@pytest.mark.parametrize("point", FIXED_P, ids=repr)
def test_the_statistics_are_the_forward_sweeps(point):
    found = CpuBackend().columns(point, FAR_TRIAL, FAR_TRIAL + 2).tolist()
    assert found == [statistics(point, FAR_TRIAL), statistics(point, FAR_TRIAL + 1)]


def test_those_points_exercise_every_statistic():
    columns = np.concatenate([CpuBackend().columns(point, FAR_TRIAL, FAR_TRIAL + 2) for point in FIXED_P])
    isolated, greedy, least, missing = columns.T
    for is_exercised in (isolated > 0, greedy > least, least > isolated, missing > 0, least == 0):
        assert is_exercised.sum() >= 5


@pytest.mark.parametrize("point", CRITICAL, ids=repr)
def test_a_critical_threshold_is_the_least_that_matches_every_function(point):
    thresholds = CpuBackend().columns(point, FAR_TRIAL, FAR_TRIAL + 3)[:, 0]
    for trial, threshold in enumerate(thresholds, FAR_TRIAL):
        levels = plain_swept.levels(point, trial)
        assert uncovered(point, levels < threshold) == 0 < uncovered(point, levels < threshold - 1)


def test_the_stars_critical_value_is_above_the_sweep():
    assert (
        CpuBackend().columns(CRITICAL[-1], FAR_TRIAL, FAR_TRIAL + 3) > sweep_threshold(CRITICAL[-1])
    ).all()


@pytest.mark.parametrize(
    ("point", "p"),
    [
        (swept(built_in("regular:4", 200), 333, 0.1), None),
        (swept(MIXED, 70, 0.5, failures=9), None),
        (swept(built_in("cycle", 40), 20, 0.4, capacity=2), None),
        *((swept(built_in("regular:4", 100), 150), p) for p in (0, 0.15, 0.6, 1)),
    ],
    ids=repr,
)
def test_replay_shows_the_placement_and_greedys_nodes(point, p):
    shown = replay(point, FAR_TRIAL, p)
    held = plain_swept.placement(point, FAR_TRIAL, None if p is None else int(p * 2**40))
    rows = plain_swept.rows_of(point, held)
    assert (shown.placement[:, : point.survivors] == held).all()
    assert not shown.placement[:, point.survivors :].any()
    assert (shown.coverage != csr_array(plain.coverage(rows, point.n))).nnz == 0
    assert shown.greedy.tolist() == plain_laws.greedy(rows, point.capacity)
    assert (shown.matching < 0).sum() == uncovered(point, held)


def test_the_size_of_the_queues_changes_no_result(monkeypatch):
    point = swept(built_in("regular:8", 400), 900, 0.07)
    usual = CpuBackend().columns(point, 0, 5)
    monkeypatch.setattr(swept_queues, "MOST_TILES", 1)
    assert (CpuBackend().columns(point, 0, 5) == usual).all()


PINNED = [
    (swept(built_in("cycle", 100), 200, 0.1, seed=7), [[12, 24, 19, 0], [12, 17, 13, 0]]),
    (swept(built_in("regular:4", 10_000), 20_000, 0.015), [[95, 404, 103, 0], [113, 427, 118, 0]]),
    (swept(built_in("path", 100_000), 3_000_000, 0.001), [[4971, 5240, 5011, 0], [5030, 5269, 5062, 0]]),
    (swept(MIXED, 12, 0.25, seed=2**100), [[5, 6, 6, 0], [7, 7, 7, 1]]),
    (swept(built_in("cycle", 10_000), 20_000), [[24732556893], [22496078018]]),
    (swept(built_in("star", 30), 32), [[1000390704766], [958033943707]]),
]


@pytest.mark.parametrize(("point", "expected"), PINNED, ids=repr)
def test_a_seed_keeps_its_trials(backend, point, expected):
    assert backend.columns(point, FAR_TRIAL, FAR_TRIAL + 2).tolist() == expected
