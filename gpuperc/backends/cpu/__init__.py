"""The numba backend. Each file has a twin of the same stem in kernels/."""
