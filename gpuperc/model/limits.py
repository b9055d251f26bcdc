"""The sizes that gpuperc accepts. They follow from the width of the stream's counters."""

MAX_FUNCTIONS = 10**8
MAX_NODES = 10**8
MAX_INPUTS = 8
MAX_TRIALS = 2**62
MAX_SEED = 2**128 - 1
MAX_SET_MEMBERS = 10**8
