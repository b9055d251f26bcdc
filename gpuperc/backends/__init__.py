"""A point and a range of trials in, counts out: on the CPU or on a GPU."""

from collections.abc import Sequence

from ..errors import GpupercError
from .interface import Backend

__all__ = ["BACKENDS", "Backend", "open_backends"]

BACKENDS = ("auto", "cuda", "cpu")


def open_backends(
    choice: str = "auto", devices: Sequence[int] | str | None = None
) -> tuple[list[Backend], str | None]:
    """One backend for each GPU, or the CPU's; and, if `auto` fell back to the CPU, a line that says why."""
    if choice not in BACKENDS:
        raise GpupercError(f"unknown backend {choice!r}: use auto, cuda or cpu")
    reason = None
    if choice != "cpu":
        from .cuda.devices import NoGpu, open_gpus

        try:
            return list(open_gpus(devices)), None
        except NoGpu as error:
            if choice == "cuda":
                raise GpupercError(f"the cuda backend cannot run: {error}") from None
            reason = f"using the CPU: {error}"
    from .cpu.backend import CpuBackend

    return [CpuBackend()], reason
