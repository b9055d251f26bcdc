"""What the tests of running share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import gpuperc
from gpuperc import running
from gpuperc.store import load

SMALL = {"workload": "cycle", "K": [12, 20], "n": [24, 33], "p": [0.25, 0.4], "trials": 600, "seed": 7}
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(gpuperc.__file__).parents[1])}


def run(sweep=None, **keywords):
    return running.run(sweep, **{"backend": "cpu", "quiet": True} | keywords)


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


def start(*arguments):
    command = [sys.executable, "-m", "gpuperc", *map(str, arguments)]
    return subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True)


def trials_in(path):
    return sum(entry.trials for entry in load(path).points) if path.exists() else 0


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
