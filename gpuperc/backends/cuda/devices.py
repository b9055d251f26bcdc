"""Finds the GPUs on which a kernel really launches."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from ...errors import GpupercError

if TYPE_CHECKING:
    from .backend import CudaBackend


class NoGpu(Exception):
    """Why no GPU can be used, in one line."""


def open_gpus(devices: Sequence[int] | str | None) -> list["CudaBackend"]:
    """`devices` counts among those that CUDA_VISIBLE_DEVICES shows. None is the first."""
    try:
        import cupy
    except ImportError as error:
        if error.name == "cupy":
            raise NoGpu("CuPy is not installed (it comes with the extra cuda12 or cuda13)") from None
        raise NoGpu(f"CuPy does not load: {first_line(error)}") from None
    from .backend import CudaBackend

    # A missing driver, compiler or header each has an exception class of its own.
    try:
        visible = cupy.cuda.runtime.getDeviceCount()
    except Exception as error:
        raise NoGpu(f"CUDA finds no GPU: {first_line(error)}") from None
    if not visible:
        raise NoGpu("CUDA finds no GPU")
    indices = [0] if devices is None else range(visible) if isinstance(devices, str) else devices
    for index in indices:
        if not 0 <= index < visible:
            raise GpupercError(f"there is no GPU {index}: {visible} visible, numbered from 0")
    try:
        # In a thread of its own, so that the caller's current device stays what it was.
        with ThreadPoolExecutor(1) as opener:
            return list(opener.map(CudaBackend, indices))
    except Exception as error:
        raise NoGpu(f"a test kernel did not run: {first_line(error)}") from None


def first_line(error: Exception) -> str:
    lines = (line.strip() for line in str(error).splitlines() if any(map(str.isalpha, line)))
    return next(lines, type(error).__name__)
