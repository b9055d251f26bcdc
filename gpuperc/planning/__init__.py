"""How much data on each node, or how many nodes, spares a workload the shuffle."""

from .question import plan

__all__ = ["plan"]
