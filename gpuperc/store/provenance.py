"""The shell commands that a result file records. They are derived from its points, and give its counts."""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from ..counts import ranges
from ..counts.entries import kept_ranges, nominal
from ..counts.results import PointResult, Results
from ..counts.shards import Shard, share
from ..model.laws.layouts import BUILT_IN_LAYOUT
from ..model.parameters import PARAMETERS
from ..model.point import Point
from ..model.workload import BUILT_IN, BuiltInWorkload

Flags = dict[str, str | None]
"""The text of each flag's value, by its key. A switch has None."""
FileFlags = dict[Hashable, Flags]
"""For a workload, a per-message table or node sets that came from a file, the flags that read it."""

# Keeps a command far below the limits of a run and of a shell.
_MOST_POINTS_PER_COMMAND = 1000
_SWEPT_KEYS = [name for name, parameter in PARAMETERS.items() if parameter.is_swept]
# Each point spells these out, so that a default can join a list. A default that stays alone is left out.
_SWEPT_DEFAULTS = {
    key: str(PARAMETERS[key].default) for key in _SWEPT_KEYS if PARAMETERS[key].default is not None
}
_OWN_KEYS = {"K", "n", "trials", "precision", "keep_trials", "seed", "shard", "o", "p_scaled", "critical"}


def flag_of(key: str) -> str:
    return f"-{key}" if len(key) == 1 else f"--{key.replace('_', '-')}"


def file_flags(key: str, path: str | os.PathLike[str], reading: dict[str, Any]) -> Flags:
    """The flags that name a file and say how to read it."""
    options = {option: _text(value) for option, value in reading.items() if value is not None}
    return {key: _as_path(os.fspath(path))} | options


def commands_for(results: Results, file_name: str, files: FileFlags, shards: Iterable[Shard]) -> list[str]:
    """Commands that give each point the trials that it holds. `shards` may have run parts of them."""
    shards = sorted(set(shards))
    # If the same flags gave two things, their file has changed between two runs.
    uses = Counter(frozenset(flags.items()) for flags in files.values())
    files = {source: flags for source, flags in files.items() if uses[frozenset(flags.items())] == 1}
    spelled = [_point_flags(entry.point, files) for entry in results.points]
    if None in spelled or _has_near_copies(results):
        # Flags cannot give a graph that lived in Python. The result file holds it, and serves as the sweep.
        return [shlex.join(["gpuperc", "run", _as_path(file_name), "-o", f"again-{file_name}"])]
    runs = [
        (flags or {}) | amounts | {"seed": str(results.seed), "o": _as_path(file_name)}
        for entry, flags in zip(results.points, spelled, strict=True)
        for amounts in _amounts(entry, shards)
    ]
    for keys in [*((key,) for key in _SWEPT_KEYS), ("K", "n")]:
        runs = _merged(runs, keys, files)
    return [shlex.join(["gpuperc", "run", *_words(flags)]) for flags in runs]


def recorded_shards(results: Results) -> set[Shard]:
    named = (str(flags["shard"]).partition("/") for flags in _recorded(results) if "shard" in flags)
    return {(int(index), int(count)) for index, _, count in named}


def recorded_file_flags(results: Results) -> FileFlags:
    """Finds each input file in the recorded commands, by its name. A name that two share finds nothing."""
    found: FileFlags = {}
    commands = _recorded(results)
    for key in ("workload", "per_message", "node_sets"):
        spellings = defaultdict(list)
        for flags in commands:
            if flags.get(key) and not BUILT_IN.fullmatch(str(flags[key])):
                spellings[Path(str(flags[key])).name].append(_reading_flags(key, flags))
        sources = {getattr(entry.point, key) for entry in results.points} - {None}
        sources = {source for source in sources if _is_listed(source)}
        users = Counter(Path(source.name).name for source in sources)
        for source in sources:
            alike = spellings[Path(source.name).name]
            if users[Path(source.name).name] == 1 and alike and alike.count(alike[0]) == len(alike):
                found[source] = alike[0]
    return found


def _is_listed(source: Any) -> bool:
    """Whether a workload, a per-message table or node sets came from the user, and have no built-in name."""
    return not isinstance(source, BuiltInWorkload) and getattr(source, "is_listed", True)


def _reading_flags(key: str, flags: Flags) -> Flags:
    if key == "workload":
        return {
            name: text for name, text in flags.items() if name not in _OWN_KEYS and name not in PARAMETERS
        }
    return {name: text for name, text in flags.items() if name in (key, "encoding")}


def _recorded(results: Results) -> list[Flags]:
    """The recorded commands, read back. Each flag is followed by its value, unless it is a switch."""
    commands = []
    for command in results.commands:
        flags: Flags = {}
        key = "sweep"
        for word in shlex.split(command)[2:]:
            if word.startswith("-"):
                key = word.lstrip("-").replace("-", "_")
            flags[key] = None if word.startswith("-") else word
        commands.append(flags)
    return commands


def _point_flags(point: Point, files: FileFlags) -> Flags | None:
    """None if flags cannot give the point."""
    workload = point.workload
    flags: Flags
    if isinstance(workload, BuiltInWorkload) and workload == workload.built_in(
        workload.name, workload.K, workload.inputs, point.seed
    ):
        flags = {"workload": workload.name, "K": str(workload.K)}
        flags |= {"inputs": str(workload.inputs)} if workload.inputs != 2 else {}
    elif workload in files:
        flags = dict(files[workload])
    else:
        return None
    flags["n"] = str(point.n)
    if point.critical and point.law.is_the_papers:
        flags["critical"] = None
    for key, value in point.parameters.items():
        if key in ("per_message", "node_sets") and _is_listed(value):
            if value not in files:
                return None
            flags |= files[value]
        elif key != "schedule":  # the pilot chooses it again
            flags[key] = _text(value)
    return flags | {key: text for key, text in _SWEPT_DEFAULTS.items() if key not in flags}


def _has_near_copies(results: Results) -> bool:
    """Whether two p differ only by rounding. A second command would take one for the other."""
    points = [entry.point for entry in results.points]
    return len({nominal(point) for point in points}) < len({(nominal(point), point.p) for point in points})


def _amounts(entry: PointResult, shards: list[Shard]) -> list[Flags]:
    """The flags of the runs that count just this entry's trials."""
    kept = max(entry.wanted_kept, ranges.end(kept_ranges(entry)))
    keep: Flags = {"keep_trials": str(kept)} if kept else {}
    end = ranges.end(entry.ranges)
    if entry.trials == end:
        return [{"trials": str(end)} | keep] if end else []
    runs: list[Flags] = []
    covered: ranges.Ranges = ()
    for shard in shards:
        whole_share = share(entry.point, max(entry.wanted_trials, end), shard)
        lacking = ranges.without(whole_share, entry.ranges)
        trials = lacking[0][0] if lacking else max(entry.wanted_trials, end)
        if held := ranges.common(whole_share, ((0, trials),)):
            runs.append({"trials": str(trials)} | keep | {"shard": "{}/{}".format(*shard)})
            covered = ranges.union(covered, held)
    # A run that was stopped can leave holes that no flags describe. The command then fills them.
    return runs if covered == entry.ranges else [{"trials": str(end)} | keep]


def _merged(runs: list[Flags], keys: tuple[str, ...], files: FileFlags) -> list[Flags]:
    """Joins the runs that differ only at `keys` into one, which lists their values."""
    file_names = {flags.get("node_sets") for flags in files.values()} - {None}  # a list cannot name files
    groups: dict[Hashable, list[Flags]] = defaultdict(list)
    for flags in runs:
        listable = [key for key in keys if key in flags and flags[key] not in file_names]
        groups[frozenset((key, "" if key in listable else text) for key, text in flags.items())].append(flags)
    merged = []
    for group in groups.values():
        points_in_each = 1
        for key in _SWEPT_KEYS:
            points_in_each *= str(group[0].get(key)).count(",") + 1
        step = max(1, _MOST_POINTS_PER_COMMAND // points_in_each)
        for start in range(0, len(group), step):
            part = group[start : start + step]
            lists: Flags = {
                key: ",".join(str(flags[key]) for flags in part) for key in keys if key in part[0]
            }
            merged.append(part[0] | lists)
    return merged


def _as_path(name: str) -> str:
    """A file's name, so that it cannot be taken for a built-in name or a flag."""
    is_ambiguous = BUILT_IN.fullmatch(name) or BUILT_IN_LAYOUT.fullmatch(name) or name.startswith("-")
    return os.path.join(".", name) if is_ambiguous else name


def _text(value: Any) -> str | None:
    if value is True:
        return None
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return ",".join(map(str, value)) if is_list else str(value)


def _words(flags: Flags) -> list[str]:
    needed = {key: text for key, text in flags.items() if (key, text) not in _SWEPT_DEFAULTS.items()}
    return [word for key, text in needed.items() for word in (flag_of(key), text) if word is not None]
