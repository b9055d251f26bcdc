"""The CUDA backend: a thin layer of CuPy over kernels/."""
