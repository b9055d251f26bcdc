import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gpuperc.counts import ranges

trial_sets = st.sets(st.integers(0, 25))


def of(trials):
    return ranges.of_trials(np.array(sorted(trials), np.int64))


@settings(derandomize=True, deadline=None)
@given(trial_sets, trial_sets, st.integers(0, 30))
def test_ranges_behave_as_sets(a, b, count):
    assert {trial for span in of(a) for trial in range(*span)} == a
    assert ranges.size(of(a)) == len(a)
    assert ranges.union(of(a), of(b)) == of(a | b)
    assert ranges.without(of(a), of(b)) == of(a - b)
    assert ranges.common(of(a), of(b)) == of(a & b)
    assert ranges.first(of(a), count) == of(sorted(a)[:count])
