"""One trial of a point as JSON text: what `gpuperc check --replay` is given after a mismatch."""

import json
import shlex
import tempfile
from pathlib import Path
from typing import Any

from ...errors import GpupercError, whole_number
from ...model.limits import MAX_TRIALS
from ...model.point import Point
from ...model.workload import BuiltInWorkload, Workload

# A longer text, such as one that lists a graph, goes into a file.
LONGEST_IN_A_COMMAND = 400


def replay_command(point: Point, trial: int) -> str:
    argument = json.dumps(_fields(point) | {"trial": trial}, separators=(",", ":"))
    if len(argument) > LONGEST_IN_A_COMMAND:
        with tempfile.NamedTemporaryFile("w", prefix="gpuperc-trial-", suffix=".json", delete=False) as file:
            file.write(argument)
        argument = file.name
    return f"gpuperc check --backend cuda --replay {shlex.quote(argument)}"


def read_trial(argument: str) -> tuple[Point, int]:
    """From the JSON itself, or from the name of a file that holds it."""
    try:
        fields = json.loads(argument if argument.startswith("{") else Path(argument).read_bytes())
        trial = whole_number("trial", fields.pop("trial"), 0, MAX_TRIALS - 1)
        workload = fields.pop("workload")
        workload = Workload.built_in(**workload) if isinstance(workload, dict) else Workload.of(workload)
        return Point(workload, **fields), trial
    except GpupercError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise GpupercError(
            f"--replay takes the JSON text or file that a mismatch printed, and this is not one ({error})"
        ) from None


def _fields(point: Point) -> dict[str, Any]:
    fields = {"workload": _workload_field(point.workload), "n": point.n, "seed": point.seed}
    fields |= point.parameters
    if point.per_message is not None:
        fields["per_message"] = {point.per_message.kind: point.per_message.values.tolist()}
    if point.node_sets is not None:
        fields["node_sets"] = point.node_sets.name
        if point.node_sets.is_listed:
            fields["node_sets"] = [nodes.tolist() for nodes in point.node_sets.sets(point.n)]
    return fields


def _workload_field(workload: Workload) -> Any:
    if isinstance(workload, BuiltInWorkload):
        return {"name": workload.name, "K": workload.K, "inputs": workload.inputs, "seed": workload.seed}
    rows = zip(workload.functions.tolist(), workload.arities.tolist(), strict=True)
    return [row[:length] for row, length in rows]
