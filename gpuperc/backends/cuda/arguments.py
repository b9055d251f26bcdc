"""The one argument of every kernel: `Job` in kernels/job.cuh."""

import math

import numpy as np
from numpy.typing import NDArray

from ...model.philox import KEY_STEPS, LOW_WORD
from ...model.point import Point
from ...model.stream import stream_of

_WIDE = (
    "first_trial trials threshold top workspace_bytes "
    "functions first_uses layer_table thresholds workspaces next_trial leftovers columns counts"
)
_NARROW = "K n m words uneven burst fixed_nodes trials_a_turn parts copies bins"
JOB = np.dtype(
    [
        *((name, "u8") for name in _WIDE.split()),
        ("round_keys", "u4", 20),
        *((name, "u4") for name in _NARROW.split()),
    ],
    align=True,
)


def job_of(point: Point) -> NDArray[np.void]:
    """A job with the fields that the point alone decides. CuPy passes an array of one record by value."""
    stream, job = stream_of(point), np.zeros((), JOB)
    job["threshold"], job["top"] = stream.threshold, stream.top
    job["round_keys"] = (np.array(stream.key) + np.outer(range(10), KEY_STEPS)).ravel() & LOW_WORD
    job["K"], job["n"], job["m"], job["words"] = point.K, point.n, point.m, (point.n + 31) // 32
    job["uneven"], job["fixed_nodes"] = 2**32 % point.n, point.fixed_nodes
    if point.sampler == "placement":
        job["burst"] = _burst(point)
    return job


def tables_of(point: Point) -> dict[str, NDArray[np.unsignedinteger]]:
    """The arrays that the job's fields of these names point to."""
    if point.sampler == "direct":
        stream = stream_of(point)
        return {"layer_table": stream.layer_table_halves, "thresholds": stream.thresholds}
    return {"functions": point.workload.functions.view(np.uint32), "first_uses": point.workload.first_uses}


def _burst(point: Point) -> int:
    """Ending a burst costs a warp about one step, and a thread that has found a node idles half a burst."""
    stream = stream_of(point)
    covered_share = (stream.threshold / stream.top) ** point.workload.inputs
    steps_a_function = min(point.n / 32, 1 / max(24 * covered_share, 1e-12)) + 1
    return min(32, round(math.sqrt(2 * steps_a_function)))
