"""A text file as rows of fields. Each distinct field is held once, so that checks run on arrays."""

import csv
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import GpupercError
from .ids import Kind, canonical, cell_value, kind_of, plain_kind
from .separators import choose_separator, split_fields
from .text import path_of, read_lines

EMPTY = 0
_COMMENT = re.compile(r'\s*(#|%|//|"[#%] |```)')
_HASHTAG = re.compile(r"\s*[#%]\w")

Codes = NDArray[np.int32]


@dataclass(frozen=True)
class FieldTable:
    """Row i has the fields `words[code]` for the `widths[i]` codes from `codes[starts[i]]` on."""

    path: Path
    text: list[str]
    """Every line of the file."""
    comments: list[int]
    """The numbers of the lines that are comments."""
    separator: str
    words: list[str]
    kinds: NDArray[np.int8]
    """The `Kind` of each word."""
    codes: Codes
    starts: NDArray[np.int64]
    widths: NDArray[np.int64]
    lines: NDArray[np.int64]
    """The number of the line on which each row starts."""
    left_out: tuple[int, ...] = ()
    """The file's columns, counted from 1, that these rows are without."""

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, row: int) -> list[str]:
        return self.spell(self.row_codes(row))

    def spell(self, codes: NDArray[np.integer]) -> list[str]:
        return [self.words[code] for code in codes.tolist()]

    def row_codes(self, row: int) -> Codes:
        return self.codes[self.starts[row] : self.starts[row] + self.widths[row]]

    def column(self, index: int) -> Codes:
        """The code of one field of each row, or EMPTY where the row is shorter."""
        return np.where(index < self.widths, self.codes.take(self.starts + index, mode="clip"), EMPTY)

    def block(self, columns: Iterable[int]) -> Codes:
        return np.stack([self.column(index) for index in columns], axis=1)

    def cells(self) -> tuple[NDArray[np.int64], NDArray[np.int64], Codes]:
        """The row, the column and the code of every field."""
        row = np.repeat(np.arange(len(self)), self.widths)
        column = np.arange(len(row)) - (np.cumsum(self.widths) - self.widths)[row]
        return row, column, self.codes[self.starts[row] + column]

    def select(self, rows: slice | NDArray[np.bool_]) -> "FieldTable":
        return replace(self, starts=self.starts[rows], widths=self.widths[rows], lines=self.lines[rows])

    def below(self, count: int) -> "FieldTable":
        """Without the first `count` rows."""
        return self.select(slice(count, None))

    def without_columns(self, columns: list[int]) -> "FieldTable":
        if not columns:
            return self
        row, column, codes = self.cells()
        kept = ~np.isin(column, columns)
        widths = np.bincount(row[kept], minlength=len(self))
        left_out = (*self.left_out, *map(self.column_number, columns))
        starts = np.cumsum(widths) - widths
        return replace(self, codes=codes[kept], starts=starts, widths=widths, left_out=left_out)

    def column_number(self, column: int) -> int:
        """What the user, who counts every column of the file from 1, calls a column."""
        numbers = range(1, column + len(self.left_out) + 2)
        return [number for number in numbers if number not in self.left_out][column]

    def seen(self, codes: Codes) -> NDArray[np.bool_]:
        """For each word, whether it is among `codes`. The empty field never is."""
        seen = np.zeros(len(self.words), bool)
        seen[codes] = True
        seen[EMPTY] = False
        return seen

    def is_key(self, column: int) -> bool:
        """Whether each row has a field of its own in this column."""
        return bool(self.seen(self.column(column)).sum() == len(self))

    def values(self, codes: Codes) -> NDArray[np.float64]:
        """The `cell_value` of each code."""
        distinct = np.flatnonzero(self.seen(codes))
        values = np.zeros(len(self.words))
        values[distinct] = [cell_value(self.words[code]) for code in distinct.tolist()]
        return values[codes]

    @cached_property
    def usual_width(self) -> int:
        """The commonest number of fields. Titles come first, so a tie goes to the last row."""
        counts = 2 * np.bincount(self.widths)
        counts[self.widths[-1]] += 1
        return int(counts.argmax())

    @cached_property
    def hashtag_lines(self) -> dict[int, list[str]]:
        """The fields of each comment that could be a row, since a word follows its sign: `#red,#blue`."""
        separator = None if self.separator == " " else self.separator
        return {
            line: [field.strip(' "') for field in self.text[line - 1].split(separator)]
            for line in self.comments
            if _HASHTAG.match(self.text[line - 1])
        }

    def error(self, row: int | np.integer, cause: str) -> GpupercError:
        return GpupercError(f"{self.path}, {quote(self.text, self.lines[row])}: {cause}")


def quote(text: list[str], line: int) -> str:
    return f"line {line} ({excerpt(text[line - 1].strip())})"


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:39] + "…")


def read_rows(source: Any, encoding: str | None = None, ids: Container[str] = ()) -> FieldTable:
    """A file's table, without any empty columns before it. A line that starts with one of `ids` is a row."""
    path = path_of(source)
    text = read_lines(path, encoding)
    # These tables have cells that list ids with spaces, which must not pass for the separator.
    top = [line.strip(" ") for line in text[:1000] if line.strip()]
    separator = "\t" if 2 * sum("\t" in line for line in top) > len(top) else None
    table = table_of(path, text, separator=separator)
    if rows := {line for line, fields in table.hashtag_lines.items() if fields[0] in ids}:
        table = table_of(path, text, not_comments=rows, separator=separator)
    if not len(table):
        return table
    _, columns, codes = table.cells()
    return table.without_columns(list(range(columns[codes != EMPTY].min())))


def table_of(
    path: Path, text: list[str], not_comments: Container[int] = (), separator: str | None = None
) -> FieldTable:
    """The rows of `text`, without its empty rows, and without the comments but for the given lines."""
    marked = itertools.compress(itertools.count(1), map(_COMMENT.match, text))
    comments = [line for line in marked if line not in not_comments]
    uncommented = text.copy()
    for line in comments:
        uncommented[line - 1] = ""
    separator = separator or choose_separator(list(filter(str.strip, uncommented)))
    code_of: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": EMPTY})
    line_widths: list[int] = []

    def measured(fields: list[str]) -> list[str]:
        line_widths.append(len(fields))
        return fields

    fields = itertools.chain.from_iterable(map(measured, split_fields(uncommented, separator)))
    try:
        codes = np.fromiter(map(code_of.__getitem__, fields), np.int32)
    except csv.Error:
        raise GpupercError(
            f"{path}, {quote(text, len(line_widths) + 1)}: a field has no proper end; "
            "close its quote, and double any quote inside it"
        ) from None
    kinds, usual_spelling = _classify(code_of)
    lines = np.flatnonzero(line_widths) + 1
    widths = np.array(line_widths, np.int64)[lines - 1]
    table = FieldTable(
        path=path,
        text=text,
        comments=comments,
        separator=separator,
        words=list(code_of),
        kinds=kinds,
        codes=usual_spelling[codes],
        starts=np.cumsum(widths) - widths,
        widths=widths,
        lines=lines,
    )
    return table.select(np.maximum.reduceat(table.codes, table.starts) != EMPTY) if len(table) else table


def _classify(code_of: dict[str, int]) -> tuple[NDArray[np.int8], Codes]:
    """The kind of each word, and the code of its usual spelling, which `code_of` gains if it is new."""
    fields = list(code_of)
    kinds = np.fromiter(map(plain_kind, fields), np.int8, len(fields))
    usual_spelling = np.arange(len(fields), dtype=np.int32)
    odd = np.flatnonzero(kinds == Kind.EMPTY).tolist()
    words = [_word(fields[code]) for code in odd]
    usual_spelling[odd] = [code_of[word] for word in words]
    kinds = np.pad(kinds, (0, len(code_of) - len(fields)))
    kinds[usual_spelling[odd]] = list(map(kind_of, words))
    return kinds, usual_spelling


def _word(field: str) -> str:
    field = unicodedata.normalize("NFC", field.strip().lstrip("\ufeff").replace("\xa0", " "))
    return canonical(field[1:-1] if len(field) > 2 and field[0] == field[-1] == "'" else field)
