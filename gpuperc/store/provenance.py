"""The shell commands that a result file records, which reproduce its counts when run in order."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable

_OUTPUT = re.compile(r" -o (?:'.*'|\S+)$")
_SHARD = re.compile(r" --shard (\d+)/(\d+)$")
_FROM_RESULT_FILE = re.compile(r"gpuperc run [^-]")


def recorded(commands: Iterable[str | None], file_name: str) -> list[str]:
    """The commands, each once and all writing to `file_name`.

    None stands for a sweep that flags cannot spell, such as one on a graph that lived in Python.
    The result file holds that workload, so it serves as the sweep.
    """
    lines = []
    for command in commands:
        if command is None or _FROM_RESULT_FILE.match(command):
            source = f"./{file_name}" if file_name.startswith("-") else file_name
            return [shlex.join(["gpuperc", "run", source, "-o", f"again-{file_name}"])]
        lines.append(_OUTPUT.sub("", command))
    return [f"{line} -o {shlex.quote(file_name)}" for line in _each_once(_whole_arrays_joined(lines))]


def _each_once(lines: list[str]) -> list[str]:
    """A command that names no points works on all that came before it, so it keeps its last place."""
    kept: dict[str, None] = {}
    for line in lines:
        if not line.startswith("gpuperc run --workload "):
            kept.pop(line, None)
        kept[line] = None
    return list(kept)


def _whole_arrays_joined(lines: list[str]) -> list[str]:
    """Where all N shards of a command are present, each becomes the command with no shard."""
    present = defaultdict(set)
    matches = [_SHARD.search(line) for line in lines]
    for match in filter(None, matches):
        present[match.string[: match.start()], match[2]].add(match[1])
    return [
        line[: match.start()]
        if match and len(present[line[: match.start()], match[2]]) == int(match[2])
        else line
        for line, match in zip(lines, matches, strict=True)
    ]
