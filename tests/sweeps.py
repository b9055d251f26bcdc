"""What the tests of running share."""

import os
import shlex
import tempfile
import time
from pathlib import Path

import gpuperc
from gpuperc import Histogram, running
from gpuperc.backends import open_backends
from gpuperc.cli import execute
from gpuperc.engine import trials as engine
from gpuperc.store.file import load, writing
from gpuperc.sweeps.spec import parse_run

SMALL = {"workload": "cycle", "K": [12, 20], "n": [24, 33], "p": [0.25, 0.4], "trials": 600, "seed": 7}
ONE = {"workload": "cycle", "K": 12, "n": 24, "p": 0.35, "seed": 7}
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(gpuperc.__file__).parents[1])}


def run(sweep=None, **keywords):
    return running.run(sweep, **{"backend": "cpu", "quiet": True} | keywords)


def points(sweep=None, **keywords):
    return [request.point for request in parse_run(sweep, keywords).requests]


def reproduced(commands, folder):
    """What the commands count, in a new file under `folder`."""
    output = Path(tempfile.mkdtemp(dir=folder)) / "again.h5"
    for command in commands:
        program, *arguments, _ = shlex.split(command)
        assert (program, arguments[-1]) == ("gpuperc", "-o")
        assert execute([*arguments, output, "--backend", "cpu"]) == 0
    return load(output)


def save(results, path):
    with writing(path) as (_, commit):
        commit(results)


def flags(**keywords):
    words = []
    for key, value in ({"backend": "cpu"} | keywords).items():
        words.append(f"-{key}" if len(key) == 1 else f"--{key.replace('_', '-')}")
        if value is not True:
            words.append(",".join(map(str, value)) if isinstance(value, list) else str(value))
    return words


def contents(results):
    """All that must not depend on how the trials were run."""
    return {
        entry.point: (
            entry.ranges,
            entry.histograms,
            {name: rows.tolist() for name, rows in entry.kept.items()},
        )
        for entry in results.points
    }


def assert_counts_its_ranges(results):
    cpu = open_backends("cpu")[0][0]
    for entry in results.points:
        parts = [engine.count_trials(cpu, entry.point, *span) for span in entry.ranges]
        for name, histogram in entry.histograms.items():
            assert histogram == sum((part[name] for part in parts), Histogram())


def trials_in(path):
    return sum(entry.trials for entry in load(path).points) if path.exists() else 0


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
