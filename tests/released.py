"""What a program written against a release can see. It uses only the public API, so any release can run it.

data/release_1.json is `observe()` under the first release.
"""

import contextlib
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import gpuperc
from gpuperc import Point, Workload
from gpuperc.cli import execute

RUNS = Path(__file__).parents[1] / "runs"
COMMANDS = ("run", "show", "analyze", "combine", "plan", "solve", "bench")
MIXED = Workload.of([[3 * k, 3 * k + 1, 3 * k + 2][: 1 + k % 3] for k in range(60)])


def observe():
    return {"arguments": arguments(), "flags": flags(), "json": json_keys(), "results": results()}


def arguments():
    found = {}
    for name in set(gpuperc.__all__) - {"GpupercError"}:
        parameters = inspect.signature(getattr(gpuperc, name)).parameters.values()
        found[name] = {
            "positional": [one.name for one in parameters if one.kind is one.POSITIONAL_OR_KEYWORD],
            "named": [one.name for one in parameters if one.kind is not one.VAR_KEYWORD],
        }
    return found


def flags():
    return {
        command: sorted(set(re.findall(r"(?<![\w-])--\w[\w-]*", _output(command, "--help"))))
        for command in COMMANDS
    }


def json_keys():
    workload, placement = RUNS / "friends_workload.txt", RUNS / "friends_placement.txt"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out.h5")
        shared = {
            "output": path,
            "workload": "cycle",
            "nodes_per_function": 2,
            "backend": "cpu",
            "quiet": True,
        }
        gpuperc.run(K=[20, 40, 80, 160], critical=True, trials=400, **shared)
        gpuperc.run(K=20, p_scaled="0.6:1.6:7", costs="fixed", trials=400, **shared)
        outputs = {command: _output(command, path, "--json") for command in ("show", "analyze")}
    outputs["plan"] = _output("plan", workload, "-n", 12, "--target", 0.9, "--trials", 2000, "--json")
    outputs["solve"] = _output("solve", "--workload", workload, "--placement", placement, "--json")
    return {command: sorted(set(_paths(json.loads(output)))) for command, output in outputs.items()}


def results():
    found = {}
    points = {
        "direct rows of mixed length": Point(MIXED, 70, 0.3, sampler="direct", seed=5),
        "placement rows of mixed length": Point(MIXED, 70, 0.3, seed=5),
        "as many nodes as functions": Point(Workload.built_in("regular:4", 400, seed=2), 400, 0.11, seed=2),
        "a hub's critical p": Point(Workload.built_in("star", 60), 120, None),
    }
    for name, point in points.items():
        rows = gpuperc.trials(point, range(2**32 - 2, 2**32 + 2), backend="cpu")
        found[name] = {statistic: column.tolist() for statistic, column in rows.items()}
    workload, _ = gpuperc.read_workload(RUNS / "friends_workload.txt")
    needed = gpuperc.plan(workload, n=12, target=0.9, trials=2000, backend="cpu").needed
    found["plan"] = [needed.value, needed.low, needed.high]
    return found


def _output(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert execute(list(map(str, words))) == 0
    return printed.getvalue()


def _paths(value, path=""):
    """Every key, with those above it. Keys that are numbers are data."""
    if isinstance(value, list):
        for member in value:
            yield from _paths(member, path)
    if isinstance(value, dict):
        for key, member in value.items():
            if not key.replace(".", "").isdigit():
                yield f"{path}/{key}"
                yield from _paths(member, f"{path}/{key}")
