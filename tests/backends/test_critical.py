"""A trial's critical p is exact: SciPy matches every function there, and not just below."""

import math

import networkx
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import points, seeded

from gpuperc import Point, Workload, replay, trials

built_in = Workload.built_in


def assert_critical(point, trial, threshold):
    at, below = (
        plain.coverage(plain.rows_at(point, trial, level), point.n) for level in (threshold, threshold - 1)
    )
    assert plain.uncovered(at) == 0 < plain.uncovered(below)


@pytest.mark.parametrize("sampler", ["placement", "direct"])
@seeded(80)
@given(data=st.data(), first=st.integers(0, 2**61))
def test_small_points(backend, sampler, data, first):
    point = data.draw(points(sampler, critical=True))
    # Later trials of a batch start their search elsewhere than the first.
    thresholds = backend.columns(point, first, first + 40)[:, 0].tolist()
    for index in (0, 39):
        assert_critical(point, first + index, thresholds[index])


@pytest.mark.parametrize(
    "point",
    [
        Point(Workload.of(networkx.karate_club_graph()), 78, None),
        Point(built_in("star", 120), 150, None),
        Point(built_in("cycle", 400), 400, None),
        Point(built_in("cycle", 400), 800, None),
        Point(built_in("disjoint", 2000), 2000, None, sampler="direct"),
        Point(built_in("disjoint", 2000, 3), 4000, None, sampler="direct"),
    ],
)
def test_replayed_at_the_value_and_just_below(backend, point):
    values = trials(point, 40, backend.name, threads=1)["critical"]
    for trial, value in enumerate(values):
        assert plain.uncovered(replay(point, trial, value).coverage) == 0
        assert plain.uncovered(replay(point, trial, math.nextafter(value, 0)).coverage) > 0
    assert (replay(point, 0).matching >= 0).all()
