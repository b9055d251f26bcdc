"""The one exception that bad input raises, and the checks that several modules share."""

import operator
from typing import Any


class GpupercError(ValueError):
    """A problem that the user can mend. Its message is one line that names the cause."""


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`. 1e6 counts as one."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__") or getattr(value, "shape", None):
        raise GpupercError(f"{name} must be a whole number, not {value!r}")
    if not low <= value <= high:
        raise GpupercError(f"{name} must be from {low:,} to {high:,}, not {value:,}")
    return operator.index(value)
