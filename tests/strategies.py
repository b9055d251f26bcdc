"""Small points of every kind, for seeded property tests."""

from hypothesis import settings
from hypothesis import strategies as st

from gpuperc import Point, Workload

trial_numbers = st.integers(0, 50) | st.integers(0, 2**62 - 1)
# Mostly where some functions are matched and some are not.
probabilities = st.floats(0.03, 0.6) | st.floats(0, 1) | st.sampled_from([0, 0.5, 1, 2**-40, 1 - 2**-40])


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


@st.composite
def workloads(draw, sampler, same_lengths=False):
    if draw(st.booleans()):
        name = (
            "disjoint"
            if sampler == "direct"
            else draw(st.sampled_from(["disjoint", "path", "cycle", "star"]))
        )
        inputs = draw(st.sampled_from([1, 2, 2, 3, 8])) if name == "disjoint" else 2
        return Workload.built_in(name, draw(st.integers(1, 90)), inputs)
    if sampler == "placement":
        function = st.lists(
            st.integers(0, 11), min_size=1, max_size=draw(st.sampled_from([2, 8])), unique=True
        )
        return Workload.of(draw(st.lists(function, min_size=1, max_size=70)))
    lengths = draw(st.lists(st.integers(3 if same_lengths else 1, 3), min_size=1, max_size=60))
    return Workload.of([[(k, slot) for slot in range(length)] for k, length in enumerate(lengths)])


@st.composite
def points(draw, sampler, critical=False):
    workload = draw(workloads(sampler, critical))
    K = workload.K
    least = K if critical else 1
    n = draw(st.sampled_from([K, K + 1, 2 * K]) | st.integers(least, 300) | st.integers(least, 700))
    has_fixed = sampler == "placement" and not critical and n >= K and draw(st.booleans())
    return Point(
        workload,
        n,
        None if critical else draw(probabilities),
        seed=draw(st.integers(0, 2**128 - 1)),
        sampler=sampler,
        costs=("fixed",) if has_fixed else (),
        fixed_nodes=draw(st.integers(1, n // K)) if has_fixed else 1,
    )
