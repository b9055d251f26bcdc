"""A number of replicas, or a p, for each message."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import GpupercError
from ..limits import MAX_NODES


class PerMessage:
    """`values[j]` is message j's `kind`, "replicas" or "p". `name` says where the table came from."""

    def __init__(self, kind: str, values: ArrayLike, name: str = "a table") -> None:
        if kind not in ("replicas", "p"):
            raise GpupercError(f"a per-message table gives replicas or p, not {kind!r}")
        self.kind = kind
        self.name = name
        self.values = _checked(kind, values)
        little_endian = self.values.astype(self.values.dtype.newbyteorder("<"))
        self._identity = f"{kind} {hashlib.sha256(little_endian.tobytes()).hexdigest()}"

    @staticmethod
    def of(given: Any) -> "PerMessage":
        if isinstance(given, PerMessage):
            return given
        if not isinstance(given, Mapping) or len(given) != 1:
            raise GpupercError(
                'per-message is {"replicas": [...]} or {"p": [...]}, with a value for each message'
            )
        return PerMessage(*next(iter(given.items())))

    def check_length(self, m: int) -> None:
        if len(self.values) != m:
            raise GpupercError(
                f"{self.name} has {len(self.values):,} values, and the workload has {m:,} messages"
            )

    def __str__(self) -> str:
        """Text that is equal for two tables exactly when they are the same. It seeds their streams."""
        return self._identity

    def __repr__(self) -> str:
        return f"PerMessage({self.kind!r}, name={self.name!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PerMessage) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def _checked(kind: str, values: ArrayLike) -> NDArray[Any]:
    try:
        numbers = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.zeros(0)
    if numbers.ndim != 1 or not len(numbers):
        raise GpupercError(f"per-message {kind} must be a list of numbers, one for each message")
    if kind == "p":
        is_valid = (numbers >= 0) & (numbers <= 1)
        rule = "a number from 0 to 1"
    else:
        is_valid = (numbers >= 0) & (numbers <= MAX_NODES) & (numbers == np.floor(numbers))
        rule = f"a whole number from 0 to {MAX_NODES:,}"
    if not is_valid.all():
        message = int(np.argmin(is_valid))
        raise GpupercError(f"{kind} must be {rule}, and message {message} has {numbers[message]:g}")
    # abs, because -0.0 would seed another stream.
    return np.abs(numbers) if kind == "p" else numbers.astype(np.int64)
