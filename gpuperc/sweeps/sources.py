"""The workloads, per-message tables and node sets that a sweep names. Each file is read once."""

import os
from pathlib import Path
from typing import Any

from .. import readers
from ..errors import GpupercError
from ..model.laws import NodeSets, PerMessage
from ..model.limits import MAX_FUNCTIONS
from ..model.workload import Workload
from ..readers import READER_KEYS
from ..store.provenance import FileFlags, file_flags
from . import values
from .options import LayeredOptions, node_sets_in


class Sources:
    def __init__(self, seed: int) -> None:
        self.summaries: list[str] = []
        """What was read from each workload file."""
        self.flags: FileFlags = {}
        self._seed = seed
        self._read: dict[tuple[Any, ...], Any] = {}

    def workloads(self, source: Any, options: LayeredOptions) -> list[Workload]:
        """Those of one name, file or object. Inherited keys that do not apply to it leave `options`."""
        given = options.given
        # An encoding may be meant for the sweep's other files.
        has_other_files = "per_message" in given or "node_sets" in given
        keys = [
            key for key in READER_KEYS if key != "encoding" or isinstance(source, Path) or not has_other_files
        ]
        if isinstance(source, str):
            for option in keys:
                options.rule_out(option, "workload", f"is for workload files, and {source} is built in")
            return self._built_in(source, options)
        if not isinstance(source, Path) or source.is_file():
            options.rule_out(
                "K", "workload", "is for built-in workloads: your own has its own number of functions"
            )
        reading = {key: given[key] for key in ("inputs", *keys) if key in given}
        if not isinstance(source, Path):
            return [readers.open_workload(source, **reading)[0]]
        key = (source, repr(reading))
        if key not in self._read:
            self._read[key], summary = readers.open_workload(source, **reading)
            self.summaries += filter(None, [summary])
            self.flags[self._read[key]] = file_flags("workload", source, reading)
        return [self._read[key]]

    def per_message(self, source: Any, workload: Workload, encoding: str | None) -> PerMessage:
        if not isinstance(source, str | os.PathLike):
            return readers.read_per_message(source, workload)
        key = (source, id(workload), workload, encoding)  # equal workloads may differ in their labels
        if key not in self._read:
            self._read[key] = readers.read_per_message(source, workload, encoding)
            self.flags[self._read[key]] = file_flags("per_message", source, {"encoding": encoding})
        return PerMessage.of(self._read[key])

    def node_sets(self, value: Any, encoding: str | None) -> list[NodeSets]:
        return [
            self._node_set_file(source, encoding) if isinstance(source, Path) else NodeSets.of(source)
            for source in node_sets_in(value)
        ]

    def _built_in(self, name: str, options: LayeredOptions) -> list[Workload]:
        given = options.given
        if name != "disjoint" and options.layer_of.get("inputs", 0) < options.layer_of["workload"]:
            given.pop("inputs", None)
        if "K" not in given:
            raise GpupercError(f"give -K, the number of functions of {name}")
        sizes = values.integers("K", given["K"], 1, MAX_FUNCTIONS)
        workloads = [readers.open_workload(name, K, self._seed, given.get("inputs"))[0] for K in sizes]
        # Sweeps share one object for each workload, so that its tables are built once.
        return [self._read.setdefault((workload,), workload) for workload in workloads]

    def _node_set_file(self, path: Path, encoding: str | None) -> NodeSets:
        if not path.exists():
            raise GpupercError(
                f"{path} is neither a file nor a list of built-in node sets (grid, plane, ring:R, copysets:R)"
            )
        key = ("node sets", path, encoding)
        if key not in self._read:
            self._read[key] = readers.read_node_sets(path, encoding)
            self.flags[self._read[key]] = file_flags("node_sets", path, {"encoding": encoding})
        return NodeSets.of(self._read[key])
