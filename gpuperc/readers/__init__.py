"""Workloads from users' files. A file is read rightly, or refused with the flag that settles it."""

from .options import READER_KEYS
from .workloads.file import read_workload
from .workloads.sources import open_workload

__all__ = ["READER_KEYS", "open_workload", "read_workload"]
