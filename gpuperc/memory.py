"""How much this process may use of the machine."""

import os
from functools import cache
from pathlib import Path

from .errors import GpupercError
from .point import Point

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def host_memory() -> int:
    """Bytes: the machine's, or less under a container's limit or `ulimit -v`."""
    if not hasattr(os, "sysconf"):
        return 2**62
    import resource

    limits = [
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        resource.getrlimit(resource.RLIMIT_AS)[0],
    ]
    texts = (path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists())
    return min(limit for limit in [*limits, *(int(text) for text in texts if text.isdigit())] if limit > 0)


def check_host_memory(needed: int, purpose: str, advice: str = "") -> None:
    if needed > host_memory():
        raise GpupercError(
            f"{purpose} needs {gibibytes(needed)} of memory, and there are {gibibytes(host_memory())}{advice}"
        )


def table_memory(point: Point) -> int:
    """Bytes for the table of functions, and for the sort that finds each message's first use."""
    return 32 * point.K * point.workload.inputs if point.sampler == "placement" else 0


def gibibytes(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB"
