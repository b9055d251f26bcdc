"""Compares a histogram with an exact law."""

import numpy as np
from scipy import stats

# There are some 400 comparisons, so a right sampler fails one of them under 4 seeds in 1,000.
LEVEL = 1e-5


def fit(histogram, law):
    """The p-value of a χ² test, with the rare values pooled."""
    law = np.array(law) / sum(law)
    observed = np.zeros(len(law))
    observed[histogram.values] = histogram.counts
    assert not observed[law == 0].any()
    expected = law * histogram.total
    is_rare = expected < 10
    is_rare[np.where(is_rare, np.inf, expected).argmin()] = expected[is_rare].sum() < 10
    cells = [np.append(counts[~is_rare], counts[is_rare].sum()) for counts in (observed, expected)]
    return stats.chisquare(*cells).pvalue if len(cells[0]) > 1 else 1.0
