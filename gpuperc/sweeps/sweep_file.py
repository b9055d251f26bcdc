"""Reading a sweep file: TOML whose keys are the flags of `gpuperc run`."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

from ..errors import GpupercError
from . import values
from .options import RUN_KEYS, SWEEP_KEYS, node_sets_in, word, workloads_in

SCALE_KEYS = ("min_scale", "max_scale")
"""A table runs only at the scales between these two. They have no flags."""

_LARGEST_BYTES = 2**20
# tomllib needs memory quadratic in the length of a dotted key, and no key of ours has a dot.
_LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")

Table = dict[str, Any]


def read_sweep_file(path: Path) -> tuple[Table, list[Table]]:
    """The top-level keys and the [[sweep]] tables."""
    document = _parsed(path)
    tables = document.pop("sweep", [])
    tables = [tables] if isinstance(tables, dict) else tables
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise GpupercError(f"{path}: each sweep is a table that starts with [[sweep]]")
    if len(tables) > values.MAX_POINTS:
        raise GpupercError(f"{path} has over {values.MAX_POINTS:,} sweeps: split it")
    top = _checked(document, path, SWEEP_KEYS + SCALE_KEYS + RUN_KEYS)
    return top, [_checked(table, path, SWEEP_KEYS + SCALE_KEYS) for table in tables]


def _parsed(path: Path) -> Table:
    if path.stat().st_size > _LARGEST_BYTES:
        raise GpupercError(f"{path} is over {_LARGEST_BYTES // 2**20} MiB, too large for a sweep file")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise GpupercError(f"{path} is not UTF-8 text, as a TOML file must be") from None
    if _LONG_DOTTED_KEY.search(text):
        raise GpupercError(f"{path} has a key of many dotted parts, and no key of a sweep file has a dot")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise GpupercError(f"{path} is not valid TOML: {error}") from None


def _checked(table: Table, path: Path, allowed: tuple[str, ...]) -> Table:
    checked: Table = {}
    for written, value in table.items():
        key = "output" if written == "o" else written.replace("-", "_")
        if key in RUN_KEYS and key not in allowed:
            raise GpupercError(
                f"{path}: {written} holds for the whole file, so it goes above the first table"
            )
        if key not in allowed:
            spellings = {word(known).lower(): word(known) for known in allowed}
            close = difflib.get_close_matches(word(key).lower(), spellings, n=1)
            hint = f": did you mean {spellings[close[0]]}?" if close else ""
            raise GpupercError(f"{path}: unknown key {written!r}{hint}")
        if key in checked:
            raise GpupercError(f"{path}: {word(key)} is given twice")
        values.check_digits(f"{path}: {word(key)}", value)
        checked[key] = value
    return checked | _file_names(checked, path)


def _file_names(table: Table, path: Path) -> Table:
    """The values that name files, which are relative to the sweep file."""
    found: Table = {}
    if "output" in table and not isinstance(table["output"], str):
        raise GpupercError(f"{path}: output must be a file name in quotes, not {table['output']!r}")
    for key in ("output", "per_message"):
        if isinstance(table.get(key), str):
            found[key] = path.parent / table[key]
    for key, sources_in in (("workload", workloads_in), ("node_sets", node_sets_in)):
        sources = sources_in(table[key]) if key in table else []
        if any(isinstance(source, Path) for source in sources):
            found[key] = [path.parent / source if isinstance(source, Path) else source for source in sources]
    return found
