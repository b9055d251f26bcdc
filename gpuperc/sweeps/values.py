"""The values of flags. Each is read the same from command-line text, TOML and Python."""

import numbers
import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any

from ..errors import GpupercError, whole_number

MAX_POINTS = 10_000
MAX_SHARDS = 100_000

_MOST_DIGITS = 400
_TOO_LONG = 10**_MOST_DIGITS
_SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "min": 60, "s": 1}
_AMOUNT_AND_UNIT = r"(\d+\.?\d*|\.\d+) ?(d|h|min|m|s) ?"


def items(name: str, value: Any, most: int = MAX_POINTS) -> list[Any]:
    """The members of a list, or of comma-separated text. A single value is a list of one."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    members = []
    for member in value if isinstance(value, Iterable) and not isinstance(value, str | dict) else [value]:
        members += [part.strip() for part in member.split(",")] if isinstance(member, str) else [member]
        _check_length(name, len(members), most)
    if not members:
        raise GpupercError(f"{name} has no values")
    return members


def number(name: str, value: Any) -> Decimal:
    """The decimal number that the user wrote, so that 1e18 and the steps of a grid are exact."""
    try:
        if isinstance(value, str | numbers.Real | Decimal):
            exact = Decimal(str(value))
            if exact.is_finite() and abs(exact.adjusted()) < _MOST_DIGITS:
                return exact
    except InvalidOperation:
        pass
    hint = ": write one value, with no commas" if isinstance(value, str) and "," in value else ""
    raise GpupercError(f"{name} must be a number, not {value!r}{hint}")


def integer(name: str, value: Any, low: int, high: int) -> int:
    exact = number(name, value)
    if exact != exact.to_integral_value():
        raise GpupercError(f"{name} must be a whole number, not {value}")
    return whole_number(name, int(exact), low, high)


def integers(name: str, value: Any, low: int, high: int) -> list[int]:
    members = _without_thousands(name, items(name, value))
    if any(isinstance(member, str) and ":" in member for member in members):
        raise GpupercError(f"{name} takes a list with commas, such as 1,2,4, and not start:stop:count")
    return [integer(name, member, low, high) for member in members]


def grid(name: str, value: Any) -> list[Decimal]:
    """Numbers, where `start:stop:count` stands for `count` evenly spaced ones, both ends included."""
    values: list[Decimal] = []
    for member in items(name, value):
        if not isinstance(member, str) or ":" not in member:
            values.append(number(name, member))
            continue
        if member.count(":") != 2:
            raise GpupercError(f"a range of {name} is start:stop:count, not {member!r}")
        first, last, steps = member.split(":")
        start, stop = number(name, first), number(name, last)
        count = integer(f"the count in {name}'s start:stop:count", steps, 1 + (start != stop), MAX_POINTS)
        _check_length(name, len(values) + count)
        values += [start + (stop - start) * step / max(count - 1, 1) for step in range(count)]
    return values


def numbers_or_words(name: str, value: Any) -> list[int | float | str]:
    """A list that may hold ranges, as in `grid`, and words such as "critical"."""
    members: list[int | float | str] = []
    for member in _without_thousands(name, items(name, value)):
        if isinstance(member, str) and member.isalpha():
            members.append(member)
        else:
            members += [int(exact) if exact == int(exact) else float(exact) for exact in grid(name, member)]
        _check_length(name, len(members))
    return members


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise GpupercError(f"{name} must be true or false, not {value!r}")
    return value


def seconds(name: str, value: Any) -> float:
    """`90`, `90s`, `45m`, `2h`, `1h30m`, `1d` or `HH:MM:SS`."""
    text = str(value).strip().lower()
    if clock := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d)", text):
        text = "{}h{}m{}s".format(*clock.groups())
    elif re.fullmatch(r"[\d.]+", text):
        text += "s"
    parts = re.findall(_AMOUNT_AND_UNIT, text) if re.fullmatch(f"(?:{_AMOUNT_AND_UNIT})+", text) else []
    total = sum(float(amount) * _SECONDS_IN[unit] for amount, unit in parts)
    if total <= 0:
        raise GpupercError(
            f"{name} must be a time above zero, such as 90s, 45m, 2h or 01:30:00, not {value!r}"
        )
    return total


def shard(value: Any) -> tuple[int, int]:
    parts = value.split("/") if isinstance(value, str) else items("shard", value)
    if len(parts) != 2:
        raise GpupercError(f"shard must be I/N, such as 1/8, not {value!r}")
    count = integer("the N of shard I/N", parts[1], 1, MAX_SHARDS)
    return integer("the I of shard I/N", parts[0], 1, count), count


def check_digits(name: str, value: Any) -> None:
    """Refuses an integer so long that Python would not even print it in a message."""
    unseen = [value]
    while unseen:
        member = unseen.pop()
        if isinstance(member, list | tuple | dict):
            unseen += member.values() if isinstance(member, dict) else member
        elif isinstance(member, int) and abs(member) >= _TOO_LONG:
            raise GpupercError(f"{name} has a number of over {_MOST_DIGITS} digits")


def _check_length(name: str, length: int, most: int = MAX_POINTS) -> None:
    if length > most:
        raise GpupercError(f"{name} has more than {most:,} values")


def _without_thousands(name: str, members: list[Any]) -> list[Any]:
    if any(isinstance(member, str) and re.fullmatch(r"0\d\d", member) for member in members[1:]):
        raise GpupercError(f"commas separate the values of {name}: write 1000 or 1e3, not 1,000")
    return members
