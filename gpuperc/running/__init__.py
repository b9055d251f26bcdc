"""From a sweep's description to its counts: points, batches, devices and commits."""

from .api import run

__all__ = ["run"]
