"""The words that describe a run, and how those of a TOML file and of the flags come together."""

import difflib
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import GpupercError
from ..model.workload import BUILT_IN, Workload

READER_KEYS = ("header", "columns", "layout")
AMOUNT_KEYS = ("trials", "precision", "keep_trials")
SWEEP_KEYS = (
    *("workload", "inputs", *READER_KEYS, "K", "n", "nodes_per_function", "p", "p_scaled", "critical"),
    *("sampler", "costs", "fixed_nodes", *AMOUNT_KEYS),
)
RUN_KEYS = (
    "output",
    "seed",
    "backend",
    "threads",
    "devices",
    "scheduler",
    "shard",
    "max_time",
    "dry_run",
    "quiet",
)

_ALTERNATIVES = (("n", "nodes_per_function"), ("p", "p_scaled", "critical"))
_LARGEST_SWEEP_FILE = 1 << 20


@dataclass
class Options:
    """Values by key. A later layer (the top of a file, a [[sweep]] table, the flags) wins."""

    given: dict[str, Any]
    layer_of: dict[str, int]

    @staticmethod
    def layered(*layers: dict[str, Any]) -> "Options":
        options = Options({}, {})
        for depth, layer in enumerate(layers):
            for group in _ALTERNATIVES:
                chosen = [key for key in group if layer.get(key, False) is not False]
                if len(chosen) > 1:
                    raise GpupercError(f"give {word(chosen[0])} or {word(chosen[1])}, not both")
                for key in group if chosen else ():
                    options.given.pop(key, None)
            options.given |= layer
            options.layer_of |= dict.fromkeys(layer, depth)
        return options

    def rule_out(self, key: str, because_of: str, reason: str) -> None:
        """Drops a key that has no meaning here if it is only inherited, and else refuses it."""
        if key in self.given and self.layer_of[key] >= self.layer_of.get(because_of, 1):
            raise GpupercError(f"{word(key)} {reason}")
        self.given.pop(key, None)


def word(key: str) -> str:
    return key.replace("_", "-")


def flag_of(key: str) -> str:
    return f"-{key}" if len(key) == 1 else f"--{word(key)}"


def workloads_in(value: Any) -> list[Any]:
    """The names of built-in workloads as str, files as Path, and whatever else Python gave as it is."""
    if isinstance(value, str):
        if not value.strip():
            raise GpupercError("workload is empty: give a built-in workload's name, or a file")
        names = [name.strip() for name in value.split(",")]
        return names if all(BUILT_IN.fullmatch(name) for name in names) else [Path(value)]
    if isinstance(value, os.PathLike):
        return [Path(value)]
    whole = str | os.PathLike | Workload
    if isinstance(value, list | tuple) and value and all(isinstance(member, whole) for member in value):
        return [workload for member in value for workload in workloads_in(member)]
    return [value]


def read_sweep_file(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The top-level keys and the [[sweep]] tables."""
    if path.stat().st_size > _LARGEST_SWEEP_FILE:
        raise GpupercError(f"{path} is over {_LARGEST_SWEEP_FILE >> 20} MiB, too large for a sweep file")
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise GpupercError(f"{path} is not UTF-8 text, as a TOML file must be") from None
    except (ValueError, RecursionError) as error:
        raise GpupercError(f"{path} is not valid TOML: {error}") from None
    tables = document.pop("sweep", [])
    tables = [tables] if isinstance(tables, dict) else tables
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise GpupercError(f"{path}: each sweep is a table that starts with [[sweep]]")
    top = _checked(document, path, SWEEP_KEYS + RUN_KEYS)
    return top, [_checked(table, path, SWEEP_KEYS) for table in tables]


def _checked(table: dict[str, Any], path: Path, allowed: tuple[str, ...]) -> dict[str, Any]:
    checked: dict[str, Any] = {}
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
        checked[key] = value
    if "output" in checked:
        if not isinstance(checked["output"], str):
            raise GpupercError(f"{path}: output must be a file name in quotes, not {checked['output']!r}")
        checked["output"] = path.parent / checked["output"]
    if "workload" in checked:
        members = workloads_in(checked["workload"])
        if all(isinstance(member, str | Path) for member in members):
            checked["workload"] = [path.parent / m if isinstance(m, Path) else m for m in members]
    return checked
