"""What a shuffle costs under flexible assignment. Importing this loads neither numba nor SciPy."""

from .limits import check_size, memory

__all__ = ["check_size", "memory"]
