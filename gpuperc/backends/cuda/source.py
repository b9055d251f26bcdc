"""The kernels' text, and the build of it that a point needs."""

import re
from functools import cache
from pathlib import Path

from ...model.point import Point


@cache
def source() -> str:
    """trial.cu with its includes pasted in, so that CuPy's cache of builds sees every change."""
    package = Path(__file__).parents[2]
    # Installed, the kernels are inside the package; in a checkout they are beside it.
    folder = package / "kernels" if (package / "kernels").is_dir() else package.parent / "kernels"
    text = (folder / "trial.cu").read_text("ascii")
    return re.sub(r'#include "(.+)"', lambda include: (folder / include[1]).read_text("ascii"), text)


def options(point: Point, in_shared: int) -> tuple[str, ...]:
    """The compiler's options. kernels/job.cuh explains the names."""
    workload, is_direct = point.workload, point.sampler == "direct"
    defines = {
        "INPUTS": 1 if is_direct else workload.inputs,
        "DIRECT": is_direct,
        "MIXED": is_direct and workload.fewest_inputs < workload.inputs,
        "CROWDED": point.n < point.K,
        "CRITICAL": point.critical,
        "FIXED": "fixed" in point.costs,
        "IN_SHARED": in_shared,
    }
    return ("-std=c++17", *(f"-D{name}={int(value)}" for name, value in defines.items()))
