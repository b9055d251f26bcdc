"""Far tails of Y by annealed importance sampling, on the CPU. docs/rare.md describes the method."""

from .chains import count, estimates, memory
from .pilot import scheduled
from .shuffle import shuffle_probability

__all__ = ["count", "estimates", "memory", "scheduled", "shuffle_probability"]
