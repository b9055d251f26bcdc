"""Which character separates a file's fields, and the splitting itself."""

import csv
import re
from collections.abc import Iterable, Iterator

from .ids import Kind, kind_of

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}

_QUOTED = r'"(?:[^"]|"")*"'
# Quoted names, NetworkX's attributes and its tuples hold spaces and commas, and are one field each.
_GROUP = re.compile(rf"{_QUOTED}|\{{[^{{}}]*\}}|\([^()]*\)(?= +\()|(?<=\) )\([^()]*\)")
_SPACED_FIELD = re.compile(rf"""(?:{_QUOTED}|'[^']*'|\([^()]*\))(?=\s|$)|\{{['"].*|\S+""")
_NEEDS_CARE = re.compile(r"""["'{(#]""")
_REMARK = re.compile(r"\s#\s.*")
_DECIMAL_COMMA_WEIGHTS = re.compile(r"([^\s,;]+ +[^\s,;]+)( +[-+]?[0-9]+(,[0-9]+)?)+\s*")


def choose_separator(lines: list[str]) -> str:
    """Of the separators that most lines have, the one that best makes the first two columns a graph."""
    sample = [_GROUP.sub("x", line[:1000]) for line in lines[:200] + lines[200 :: len(lines) // 200 + 1]]
    sample = [_REMARK.sub("", line) for line in sample]
    sample = [match[1] if (match := _DECIMAL_COMMA_WEIGHTS.fullmatch(line)) else line for line in sample]
    # A lone field says nothing about the separator.
    sample = [line for line in sample if any(separator in line.strip() for separator in SEPARATORS)]

    # A grid of tabs may have blank cells, which would be lost among spaces.
    tab_counts = {line.count("\t") for line in sample}
    if len(tab_counts) == 1 and min(tab_counts) > 1 and not any(" " in line for line in sample):
        return "\t"

    def merit(separator: str) -> tuple[bool, ...]:
        """Reasons to choose it, the strongest first."""
        rows = [line.split(None if separator == " " else separator) for line in sample]
        pairs = [(row[0].strip(), row[1].strip()) for row in rows if len(row) > 1]
        numeric = sum(kind_of(u) == kind_of(v) == Kind.INTEGER for u, v in pairs)
        firsts = {u for u, _ in pairs}
        seconds = {v for _, v in pairs}
        linked = 4 * len((firsts & seconds) - {""}) >= max(1, min(len(firsts), len(seconds)))
        if separator == " ":
            # Names hold spaces too, so spaces outrank another separator only by making a regular table.
            return True, 2 * numeric > len(rows), linked and len(set(map(len, rows))) == 1, False
        clean = not any(re.search(r"[\t;,|]", u + v) for u, v in pairs)
        common = 2 * len(pairs) >= len(rows) > 0
        everywhere = len(pairs) == len(rows)
        return common, 2 * numeric > len(rows), linked, True, clean and everywhere, everywhere

    return max(SEPARATORS, key=merit)


def split_fields(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The fields of each line, without trailing empty ones. A row that spans lines counts for its first."""
    if separator == " ":
        for line in lines:
            yield _spaced_fields(line) if _NEEDS_CARE.search(line) else line.split()
        return
    padded_quote = re.compile(f'" +(?={re.escape(separator)}|$)')
    unpadded = ((padded_quote.sub('"', line) if '" ' in line else line) + "\n" for line in lines)
    reader = csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True)
    lines_done = 0
    for row in reader:
        while row and not row[-1].strip():
            row.pop()
        yield row
        while (lines_done := lines_done + 1) < reader.line_num:
            yield []


def _spaced_fields(line: str) -> list[str]:
    ids, brace, attributes = line.partition(" {'")
    if brace and not _NEEDS_CARE.search(ids):
        return [*ids.split(), "{'" + attributes]
    fields = _SPACED_FIELD.findall(line)
    if "#" in fields:
        del fields[fields.index("#") :]
    return [field[1:-1].replace('""', '"') if field[0] == field[-1] == '"' else field for field in fields]
