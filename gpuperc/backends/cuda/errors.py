"""What can go wrong on a card, as errors that a process without CuPy can unpickle."""

from ...errors import GpupercError

CACHE_ADVICE = "set CUPY_CACHE_DIR to a folder that you can write to"
# cudaErrorMemoryAllocation in the runtime, and CUDA_ERROR_OUT_OF_MEMORY in the driver.
_OUT_OF_MEMORY = 2


class NoGpu(Exception):
    """Why no GPU can be used, in one line."""


class CardFailed(GpupercError):
    """The driver or the compiler failed on one card. Other cards can take its trials."""


class WrongResult(GpupercError):
    """A card and the CPU disagreed about a trial, so the run must stop."""


def translated(error: Exception, device: str) -> Exception:
    """Our error for one of CuPy's. Raise it outside the `except` block, or it will carry the original."""
    if is_out_of_memory(error):
        return MemoryError(f"{device}: {first_line(error)}")
    if isinstance(error, OSError):
        return CardFailed(f"{device} failed: {first_line(error)}; {CACHE_ADVICE}")
    return CardFailed(f"{device} failed: {first_line(error)}")


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or getattr(error, "status", None) == _OUT_OF_MEMORY


def first_line(error: Exception) -> str:
    lines = (line.strip() for line in str(error).splitlines() if any(map(str.isalpha, line)))
    return next(lines, type(error).__name__)
