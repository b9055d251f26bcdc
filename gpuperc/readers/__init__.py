"""Workloads from users' files. A file is read rightly, or refused with the flag that settles it."""

from .sources import open_workload
from .workload_file import read_workload

__all__ = ["open_workload", "read_workload"]
