"""Users' workload files."""
