"""P(Y > 0) at one point in one call, with no result file."""

from concurrent.futures import ThreadPoolExecutor

from ..counts.histogram import Histogram
from ..counts.rare import RungEstimate, rung_estimates
from ..machine import available_cores, check_host_memory
from ..model.point import Point
from ..model.rare import DEFAULT_DEPTH, default_trials
from ..model.workload import Workload
from .chains import count, memory
from .pilot import scheduled

TRIALS_PER_CALL = 4


def shuffle_probability(
    workload: Workload,
    n: int,
    p: float,
    *,
    seed: int = 0,
    trials: int | None = None,
    threads: int | None = None,
    depth: float = DEFAULT_DEPTH,
) -> RungEstimate:
    """The same estimate as `gpuperc run --rare failure` gives."""
    point = scheduled(Point(workload, n, p, seed=seed, rare="failure", depth=depth))
    stop = default_trials(point) if trials is None else trials
    threads = threads or available_cores()
    check_host_memory(threads * memory(point), f"K = {point.K:,} on n = {n:,} in {threads} threads")

    def count_from(start: int) -> Histogram:
        return count(point, start, min(start + TRIALS_PER_CALL, stop))

    pool = ThreadPoolExecutor(threads)
    try:
        histogram = sum(pool.map(count_from, range(0, stop, TRIALS_PER_CALL)), Histogram())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return rung_estimates(point, histogram)[0]
