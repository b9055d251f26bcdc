"""A tidy table: a row for each observation, and columns that hold plain numbers or plain text."""

import csv
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import GpupercError
from ..terminal import csv_text

if TYPE_CHECKING:
    import pandas


class Kind(Enum):
    TEXT = auto()
    NUMBER = auto()
    ESTIMATE = auto()
    """Three columns: NAME, NAME_low and NAME_high."""
    MAIN_ESTIMATE = auto()
    """The one estimate of a table. Its columns are NAME, low and high."""


@dataclass(frozen=True)
class TidyTable:
    kinds: Mapping[str, Kind]
    records: Iterable[Mapping[str, Any]]
    """A value that a record lacks is an empty cell."""

    @property
    def columns(self) -> list[str]:
        names = []
        for name, kind in self.kinds.items():
            names.append(name)
            if kind is Kind.ESTIMATE:
                names += [f"{name}_low", f"{name}_high"]
            elif kind is Kind.MAIN_ESTIMATE:
                names += ["low", "high"]
        return names

    def write_csv(self, stream: TextIO) -> None:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(self.columns)
        for row in self._rows():
            writer.writerow(csv_text(cell) if isinstance(cell, str) else cell for cell in row)

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise GpupercError('to_pandas needs pandas: pip install "gpuperc[pandas]"') from None
        frame = pandas.DataFrame(list(self._rows()), columns=self.columns)
        for name in self.columns:
            if self.kinds.get(name) is not Kind.TEXT:
                frame[name] = pandas.to_numeric(frame[name])
        return frame

    def _rows(self) -> Iterator[list[Any]]:
        for record in self.records:
            cells = []
            for name, kind in self.kinds.items():
                value = record.get(name)
                if kind in (Kind.TEXT, Kind.NUMBER):
                    cells.append(value)
                else:
                    cells += [value.value, value.low, value.high] if value else [None] * 3
            yield [None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in cells]


def columns(kind: Kind, *names: str) -> dict[str, Kind]:
    return dict.fromkeys(names, kind)
