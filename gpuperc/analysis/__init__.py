"""Statistics of result files. Nothing here needs a backend."""
