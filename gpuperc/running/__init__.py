"""From a sweep's description to its counts: points, batches, devices and commits."""

from .api import run
from .combining import combine
from .precision import gaps

__all__ = ["combine", "gaps", "run"]
