"""Where each statistic stands in a trial's row, as constants that numba can compile in."""

import numpy as np
from numpy.typing import NDArray

from ...model.statistics import COLUMNS

Columns = NDArray[np.int64]

ISOLATED = COLUMNS["isolated"]
GREEDY = COLUMNS["greedy"]
UNCOVERED = COLUMNS["uncovered"]
MISSING = COLUMNS["missing"]
CRITICAL = COLUMNS["critical"]
FIXED_UNCOVERED = COLUMNS["fixed_uncovered"]
FIXED_INTERMEDIATE = COLUMNS["fixed_intermediate"]
FIXED_RAW = COLUMNS["fixed_raw"]
