"""One point's trials: a backend, then the solvers of its costs."""
