"""Runs a point's trials on a backend: its kernels, then the solvers of its costs."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends import Backend, open_backends
from ..counts.histogram import Histogram
from ..errors import GpupercError, whole_number
from ..machine import available_cores, check_host_memory
from ..model.limits import MAX_TRIALS
from ..model.point import Point, check_point
from ..model.stream import p_of_threshold

MAX_THREADS = 4096
Arrays = dict[str, NDArray[Any]]


def check_memory(backend: Backend, point: Point, calls: int = 1) -> None:
    """Refuses a point that `calls` calls at once could not fit. Allocates nothing."""
    needed = backend.memory(point)
    if point.solver_costs:
        from .. import costs

        costs.check_size(point)
        needed += costs.memory(point)
    backend.check_device_memory(point)
    size = f"K = {point.K:,} on n = {point.n:,}"
    check_host_memory(needed, size)
    check_host_memory(calls * needed, f"{size} in {calls} threads", ": use fewer threads")


def trial_arrays(backend: Backend, point: Point, start: int, stop: int) -> Arrays:
    columns = backend.columns(point, start, stop)
    if point.critical:
        return {"critical": p_of_threshold(point, columns[:, 0])}
    return dict(zip(point.kernel_statistics, columns.T.copy(), strict=True)) | _solved(point, start, stop)


def count_trials(backend: Backend, point: Point, start: int, stop: int) -> dict[str, Histogram]:
    solved = {name: Histogram.of(values) for name, values in _solved(point, start, stop).items()}
    return backend.histograms(point, start, stop) | solved


def _solved(point: Point, start: int, stop: int) -> Arrays:
    if not point.solver_costs:
        return {}
    from .costs import solve_trials

    return solve_trials(point, start, stop)


def trials(point: Point, numbers: range | int, backend: str = "auto", threads: int | None = None) -> Arrays:
    """Each statistic's value in each of the trials `numbers`, a range or a count from trial 0.

    >>> from gpuperc import Workload
    >>> point = Point(Workload.built_in("cycle", 10), n=6, p=1.0)
    >>> trials(point, range(5, 8), backend="cpu")["uncovered"].tolist()
    [4, 4, 4]
    """
    check_point(point)
    if not isinstance(numbers, range):
        if np.ndim(numbers):
            raise GpupercError("give the trials as a count or a range, such as range(10, 20)")
        numbers = range(whole_number("the number of trials", numbers, 0, MAX_TRIALS))
    if numbers.step != 1 or not 0 <= numbers.start <= numbers.stop <= MAX_TRIALS:
        raise GpupercError(f"trials must be consecutive numbers from 0 to 2^62, not {numbers!r}")
    threads = available_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
    check_host_memory(24 * len(numbers) * len(point.statistics), f"keeping {len(numbers):,} trials")
    opened = open_backends(backend)[0][0]
    on_gpu = opened.name == "cuda" and not point.solver_costs
    threads = 1 if on_gpu else max(1, min(threads, len(numbers)))
    check_memory(opened, point, threads)
    # Short calls keep Ctrl-C prompt and the threads evenly loaded.
    functions_a_call = 2**28 if on_gpu else 2**10 if point.solver_costs else 2**17
    step = max(opened.smallest_batch(point), min(functions_a_call // point.K, -(-len(numbers) // threads)))
    pool = ThreadPoolExecutor(threads)
    try:
        starts = numbers[::step] or [numbers.start]
        parts = list(
            pool.map(lambda at: trial_arrays(opened, point, at, min(at + step, numbers.stop)), starts)
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return {name: np.concatenate([part[name] for part in parts]) for name in point.statistics}
