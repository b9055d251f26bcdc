"""Finds the GPUs on which a kernel really launches."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from ...errors import GpupercError
from ...terminal import note
from .errors import CACHE_ADVICE, NoGpu, first_line

if TYPE_CHECKING:
    from .backend import CudaBackend


def open_gpus(devices: Sequence[int] | str | None) -> list["CudaBackend"]:
    """`devices` counts among those that CUDA_VISIBLE_DEVICES shows. None is the first.

    A card that is named must work, but "all" means all that do.
    """
    visible = _count_gpus()
    if isinstance(visible, NoGpu):
        raise visible
    wants_all = isinstance(devices, str)
    indices = range(visible) if isinstance(devices, str) else [0] if devices is None else devices
    for index in indices:
        if not 0 <= index < visible:
            raise GpupercError(f"there is no GPU {index}: {visible} visible, numbered from 0")
    # In a thread of its own, so that the caller's current device stays what it was.
    with ThreadPoolExecutor(1) as opener:
        opened = list(opener.map(_open, indices))
    working = [gpu for gpu in opened if not isinstance(gpu, NoGpu)]
    for index, gpu in zip(indices, opened, strict=True):
        if isinstance(gpu, NoGpu):
            if not (wants_all and working):
                raise gpu
            note(f"GPU {index} is left out: {gpu}.")
    return working


def _count_gpus() -> int | NoGpu:
    """Returns the error instead of raising it, so that it carries none of CuPy's as its cause."""
    try:
        import cupy
    except OSError as error:
        # CuPy makes the folder for its compiled kernels as it loads.
        return NoGpu(f"CuPy does not load: {first_line(error)}; {CACHE_ADVICE}")
    except Exception as error:
        if isinstance(error, ImportError) and error.name == "cupy":
            return NoGpu("CuPy is not installed (it comes with the extra cuda12 or cuda13)")
        # CuPy wraps the failure of one of its libraries in a page of general advice.
        cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
        return NoGpu(f"CuPy does not load: {first_line(cause)}")
    try:
        return int(cupy.cuda.runtime.getDeviceCount()) or NoGpu("CUDA finds no GPU")
    except Exception as error:
        return NoGpu(f"CUDA finds no GPU: {first_line(error)}")


def _open(index: int) -> "CudaBackend | NoGpu":
    from .backend import CudaBackend

    # A missing driver, compiler or header each has an exception class of its own.
    try:
        return CudaBackend(index)
    except NoGpu as error:
        return error
    except Exception as error:
        return NoGpu(f"a test kernel did not run: {first_line(error)}")
