"""What a workload needs to avoid a shuffle: data on each node, nodes, replicas or capacity."""

from .question import plan

__all__ = ["plan"]
