"""How much this process may use of the machine."""

import os
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .errors import GpupercError
from .terminal import memory_text

compiling = threading.Event()
"""Set while this process compiles machine code, so that a run can say why it is waiting."""


@cache
def host_memory() -> int:
    """Bytes: the machine's, or less under a container's or a batch job's limit, or `ulimit -v`."""
    if not hasattr(os, "sysconf"):
        return 2**62
    import resource

    limits = [
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        resource.getrlimit(resource.RLIMIT_AS)[0],
    ]
    limits += _cgroup_limits(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    return min(limit for limit in limits if limit > 0)


def _cgroup_limits(memberships: Path, root: Path) -> Iterator[int]:
    """Those of this process's groups and all above them: Slurm limits the job, and runs it in a subgroup."""
    for line in memberships.read_text().splitlines() if os.access(memberships, os.R_OK) else []:
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in (group, *group.parents):
            for path in (root / folder / "memory.max", root / "memory" / folder / "memory.limit_in_bytes"):
                if os.access(path, os.R_OK) and (text := path.read_text().strip()).isdigit():
                    yield int(text)


def check_host_memory(needed: int, purpose: str, advice: str = "") -> None:
    if needed > host_memory():
        raise GpupercError(
            f"{purpose} needs {memory_text(needed)} of memory, "
            f"and there are {memory_text(host_memory())}{advice}"
        )


gibibytes = memory_text


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
