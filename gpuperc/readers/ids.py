"""What a field is, a number or a name, and which fields name the same message."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from enum import IntEnum

from .vocabulary import GAP, TICKS

INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_NUMBER = re.compile(r"[-+]?([0-9]{1,100}([.,][0-9]{0,100})?|\.[0-9]{1,100})([eE][-+]?[0-9]{1,3})?")
# The ways in which pandas, NumPy and R write a whole number that they hold as a float.
_FLOATING = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.0+|(\.[0-9]{1,100})?[eE]\+[0-9]{2})")
# Integers, fractions and names that have no other spelling. The groups are numbered as their kinds.
_PLAIN = re.compile(
    r"([0-9]{1,100})|(-?[0-9]{1,100}\.(?=0*[1-9])[0-9]{1,100}(?:e-[0-9]{2}|e\+00)?)|([A-Za-z][!-~]*)"
)


class Kind(IntEnum):
    EMPTY = 0
    INTEGER = 1
    FRACTION = 2
    NAME = 3
    ATTRIBUTES = 4
    """NetworkX's dictionary of an edge's data."""


def canonical(field: str) -> str:
    """The id that a field spells: 1.0 and 1e+00 are 1, while 007 stays 007."""
    if not _FLOATING.fullmatch(field):
        return field
    value = Decimal(field)
    # A spreadsheet's 1.23457E+11 has lost digits, and may stand for several ids.
    rounded = value >= 10**11 and int(value.as_tuple().exponent) > 0
    return field if rounded or value != int(value) else str(int(value))


def plain_kind(field: str) -> int:
    """A quick `kind_of` for the usual fields, which need no tidying. It is 0 for any other."""
    match = _PLAIN.fullmatch(field)
    return (match and match.lastindex) or 0


def kind_of(field: str) -> Kind:
    if INTEGER.fullmatch(field):
        return Kind.INTEGER
    if not field:
        return Kind.EMPTY
    if (field[0] == "{" and ":" in field) or field == "{}":
        return Kind.ATTRIBUTES
    # 12e345 is more likely a hash than a number.
    return Kind.FRACTION if _NUMBER.fullmatch(field) and not field.isalnum() else Kind.NAME


def cell_value(field: str) -> float:
    """What a cell of a matrix says: its number, 1 for a tick, 0 for a gap, and NaN for anything else."""
    if kind_of(field) in (Kind.INTEGER, Kind.FRACTION):
        return float(field.replace(",", "."))
    return 0 if GAP.fullmatch(field) else TICKS.get(field.lower(), math.nan)


def look(field: str) -> tuple[bool, bool, frozenset[str]]:
    """A field's case, and what it has besides letters. The ids of one file have few looks."""
    signs = frozenset("0" if sign.isdigit() else sign for sign in field if not sign.isalpha())
    return field.islower(), field.isupper(), signs


def numbered_form(field: str) -> str:
    """What n1, n2 and n17 have in common."""
    return re.sub("[0-9]+", "0", field)


def counts_from(start: int, fields: list[str]) -> bool:
    return all(field == str(number) for number, field in enumerate(fields, start))


def some(names: Sequence[str], shown: int = 6) -> str:
    """The first few names, for a message."""
    listed = ", ".join(name if len(name) <= 40 else name[:39] + "…" for name in names[:shown])
    return listed if len(names) <= shown else f"{listed} and {len(names) - shown:,} more"
