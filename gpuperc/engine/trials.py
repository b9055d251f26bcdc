"""Runs a point's trials on a backend: its kernels, then the solvers of its costs."""

import math
import time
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
# Short calls keep Ctrl-C prompt and the threads evenly loaded.
FUNCTIONS_PER_CALL = 2**17
SOLVED_FUNCTIONS_PER_CALL = 2**10
GPU_CALL_SECONDS = 0.5
Arrays = dict[str, NDArray[Any]]


def runs_on_the_cpu(point: Point) -> bool:
    """Whether the point's work is the CPU's, whichever backend was asked for."""
    return bool(point.solver_costs or point.rare)


def memory_per_call(backend: Backend, point: Point) -> int:
    """Bytes of the host's memory."""
    if point.rare:
        from .. import rare

        return rare.memory(point)
    if point.solver_costs:
        from .. import costs

        return backend.memory(point) + costs.memory(point)
    return backend.memory(point)


def check_memory(backend: Backend, point: Point, calls: int = 1) -> None:
    """Refuses a point that `calls` calls at once could not fit. Allocates nothing."""
    if point.solver_costs:
        from .. import costs

        costs.check_size(point)
    if not point.rare:
        backend.check_device_memory(point)
    needed = memory_per_call(backend, point)
    size = f"K = {point.K:,} on n = {point.n:,}"
    check_host_memory(needed, size)
    check_host_memory(calls * needed, f"{size} in {calls} threads", ": use fewer threads")


def trial_arrays(backend: Backend, point: Point, start: int, stop: int) -> Arrays:
    """Each statistic's value in each trial."""
    if point.rare:
        from .. import rare

        return {"rare": rare.estimates(point, start, stop)}
    columns = backend.columns(point, start, stop)
    if point.critical:
        return {"critical": p_of_threshold(point, columns[:, 0])}
    return dict(zip(point.kernel_statistics, columns.T.copy(), strict=True)) | _solved(point, start, stop)


def count_trials(backend: Backend, point: Point, start: int, stop: int) -> dict[str, Histogram]:
    """Each statistic's histogram."""
    if point.rare:
        from .. import rare

        return {"rare": rare.count(point, start, stop)}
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
    if point.rare:
        from .. import rare

        point = rare.scheduled(point)
    if opened.name == "cuda" and not runs_on_the_cpu(point):
        parts = _on_a_gpu(opened, point, numbers)
    else:
        parts = _on_the_cpu(point, numbers, max(1, min(threads, len(numbers))))
    return {name: np.concatenate([part[name] for part in parts]) for name in point.statistics}


def _on_the_cpu(point: Point, numbers: range, threads: int) -> list[Arrays]:
    cpu = open_backends("cpu")[0][0]
    check_memory(cpu, point, threads)
    functions_per_call = SOLVED_FUNCTIONS_PER_CALL if point.solver_costs else FUNCTIONS_PER_CALL
    even_share = math.ceil(len(numbers) / threads)
    step = 1 if point.rare else max(1, min(functions_per_call // point.K, even_share))

    def run_from(start: int) -> Arrays:
        return trial_arrays(cpu, point, start, min(start + step, numbers.stop))

    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(run_from, numbers[::step] or [numbers.start]))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_a_gpu(gpu: Backend, point: Point, numbers: range) -> list[Arrays]:
    check_memory(gpu, point)
    parts: list[Arrays] = []
    step = 1
    # In a thread of its own, so that the caller's current device stays what it was.
    pool = ThreadPoolExecutor(1)
    try:
        while numbers or not parts:
            step = max(step, gpu.smallest_batch(point))
            chosen = numbers[:step]
            began = time.perf_counter()
            parts.append(pool.submit(trial_arrays, gpu, point, chosen.start, chosen.stop).result())
            numbers = numbers[step:]
            if time.perf_counter() - began < GPU_CALL_SECONDS / 4:
                step *= 4
    finally:
        closing = pool.submit(gpu.close)
        # After Ctrl-C the call in flight, and then the closing, end by themselves.
        pool.shutdown(wait=False)
    closing.result()
    return parts
