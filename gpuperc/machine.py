"""How much this process may use of the machine."""

import os
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .errors import GpupercError
from .terminal import memory_text

# `ulimit -v` also counts what is only reserved: a thread's stack and heap, and libraries yet to be loaded.
_THREAD_ADDRESS_BYTES = 80 * 2**20
_LIBRARY_ADDRESS_BYTES = 512 * 2**20

compiling = threading.Event()
"""Set while this process compiles machine code, so that a run can say why it is waiting."""


@cache
def host_memory() -> int:
    """Bytes: the machine's, or less under a container's or a batch job's limit, or `ulimit -v`."""
    if not hasattr(os, "sysconf"):
        return 2**62
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), _address_space_limit()]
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


def threads_that_fit(wanted: int, bytes_each: int) -> int:
    """How many of `wanted` threads can each take `bytes_each`, beside what the process has. At least one."""
    address_space, resident = _memory_in_use()
    fitting = (host_memory() - resident) // max(bytes_each, 1)
    if (limit := _address_space_limit()) > 0:
        spare = limit - address_space - _LIBRARY_ADDRESS_BYTES
        fitting = min(fitting, spare // (bytes_each + _THREAD_ADDRESS_BYTES))
    return max(1, min(wanted, fitting))


def _address_space_limit() -> int:
    """The bytes that `ulimit -v` allows. Negative if there is no limit."""
    if not hasattr(os, "sysconf"):
        return -1
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0]


def _memory_in_use() -> tuple[int, int]:
    """This process's address space and resident memory in bytes, where the system tells them."""
    if not os.path.exists("/proc/self/statm"):
        return 0, 0
    pages = Path("/proc/self/statm").read_text().split()
    return int(pages[0]) * os.sysconf("SC_PAGE_SIZE"), int(pages[1]) * os.sysconf("SC_PAGE_SIZE")


def check_host_memory(needed: int, purpose: str, advice: str = "") -> None:
    if needed > host_memory():
        raise GpupercError(
            f"{purpose} needs {memory_text(needed)} of memory, "
            f"and there are {memory_text(host_memory())}{advice}"
        )


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
