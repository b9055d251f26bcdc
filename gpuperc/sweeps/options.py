"""The keys that describe a run, and how those of a TOML file and of the flags come together."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import GpupercError
from ..model.laws import CRITICAL, LAWS, NodeSets
from ..model.laws.layouts import BUILT_IN_LAYOUT
from ..model.parameters import PARAMETERS
from ..model.workload import BUILT_IN, Workload
from ..readers import READER_KEYS
from . import values

# A pilot run chooses a rare point's schedule, and the user never does.
PARAMETER_KEYS = tuple(name for name in PARAMETERS if name != "schedule")
POINT_KEYS = (
    *("workload", "inputs", *READER_KEYS, "K", "n", "nodes_per_function", "p_scaled", "critical"),
    *PARAMETER_KEYS,
)
AMOUNT_KEYS = ("trials", "precision", "keep_trials")
SWEEP_KEYS = (*POINT_KEYS, *AMOUNT_KEYS)
RUN_KEYS = (
    *("output", "seed", "scale", "backend", "threads", "devices"),
    *("scheduler", "shard", "max_time", "dry_run", "quiet"),
)
LAW_KEYS = tuple(
    dict.fromkeys(["p", "p_scaled", "critical", *(law.parameter for law in LAWS), "per_message"])
)
"""Each says how messages are placed, so a sweep has just one of them."""
CRITICAL_KEYS = ("p", *(law.parameter for law in LAWS if law.has_whole_values))
"""What `critical` may name."""

_ALTERNATIVES = (("n", "nodes_per_function"), LAW_KEYS)
_SWITCHES = ("critical", "by_degree", "bipartite")


@dataclass
class LayeredOptions:
    """Values by key. A later layer (the top of a file, a [[sweep]] table, the flags) wins."""

    given: dict[str, Any]
    layer_of: dict[str, int]

    @staticmethod
    def of(*layers: dict[str, Any]) -> "LayeredOptions":
        options = LayeredOptions({}, {})
        for depth, layer in enumerate(map(_with_critical_resolved, layers)):
            for group in _ALTERNATIVES:
                chosen = [key for key in group if layer.get(key, False) is not False]
                if len(chosen) > 1:
                    raise GpupercError(
                        f"give {word(chosen[0])} or {word(chosen[1])}, not both{_hint(chosen)}"
                    )
                for key in group if chosen else ():
                    options.given.pop(key, None)
            options.given |= layer
            options.layer_of |= dict.fromkeys(layer, depth)
        for key in _SWITCHES:
            if key in options.given and not values.switch(word(key), options.given[key]):
                del options.given[key]
        return options

    def copy(self) -> "LayeredOptions":
        return LayeredOptions(dict(self.given), self.layer_of)

    def rule_out(self, key: str, because_of: str, reason: str) -> None:
        """Drops a key that has no meaning here if it is only inherited, and else refuses it."""
        if key in self.given and self.layer_of[key] >= self.layer_of.get(because_of, 1):
            raise GpupercError(f"{word(key)} {reason}")
        self.given.pop(key, None)


def word(key: str) -> str:
    return key.replace("_", "-")


def is_word(value: Any, text: str) -> bool:
    """`value == text`, for a value that may be an array."""
    return isinstance(value, str) and value == text


def workloads_in(value: Any) -> list[Any]:
    return _sources_in("workload", value, BUILT_IN, Workload)


def node_sets_in(value: Any) -> list[Any]:
    return _sources_in("node-sets", value, BUILT_IN_LAYOUT, NodeSets)


def _sources_in(name: str, value: Any, built_in: re.Pattern[str], kind: type) -> list[Any]:
    """Built-in names as str, files as Path, and whatever else Python gave as it is."""
    if isinstance(value, str):
        if not value.strip():
            raise GpupercError(f"{name} is empty: give a built-in name, or a file")
        names = [part.strip() for part in value.split(",")]
        return names if all(map(built_in.fullmatch, names)) else [Path(value)]
    if isinstance(value, os.PathLike):
        return [Path(value)]
    whole = (str, os.PathLike, kind)
    if isinstance(value, list | tuple) and value and all(isinstance(member, whole) for member in value):
        return [source for member in value for source in _sources_in(name, member, built_in, kind)]
    return [value]


def _with_critical_resolved(layer: dict[str, Any]) -> dict[str, Any]:
    """`critical = "replicas"` is another way to write `replicas = "critical"`, and "p" to write true."""
    unknown = layer.get("critical")
    if not isinstance(unknown, str):
        return layer
    if unknown not in CRITICAL_KEYS:
        raise GpupercError(
            f"critical must be true or false, or one of {', '.join(CRITICAL_KEYS)}, not {unknown!r}"
        )
    if unknown == "p":
        return layer | {"critical": True}
    if not is_word(layer.get(unknown, CRITICAL), CRITICAL):
        raise GpupercError(f"give {unknown} or critical {unknown}, not both")
    return {key: value for key, value in layer.items() if key != "critical"} | {unknown: CRITICAL}


def _hint(clashing: list[str]) -> str:
    if clashing[0] == "critical" and clashing[1] in CRITICAL_KEYS:
        return f": for each trial's least {clashing[1]}, write --critical {clashing[1]}"
    return ""
