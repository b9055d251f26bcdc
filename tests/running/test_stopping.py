"""Signals, time limits and kills."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest
from sweeps import (
    ENVIRONMENT,
    ONE,
    SMALL,
    assert_counts_its_ranges,
    contents,
    flags,
    run,
    trials_in,
    wait_for,
)

from gpuperc.cli import execute
from gpuperc.running.workers import devices
from gpuperc.store.file import load

ENDLESS = ONE | {"K": 200, "n": 400, "p": [0.1, 0.12], "trials": 10**12, "keep_trials": 300}
# It commits without a pause, so that a kill is likely to land inside a commit.
ALWAYS_COMMITTING = """
from gpuperc import cli
from gpuperc.running import runner
from gpuperc.running.workers import local
runner.COMMIT_SECONDS = runner._WORK_PER_COMMIT_TIME = 0
local.CPU_BATCH_SECONDS = 0.002
cli.main()
"""


@pytest.fixture
def endless_trial(monkeypatch):
    """Lets four batches through. The next never ends, and sends this process the signals in the list."""
    signals, calls, released, real = [], iter(range(4)), threading.Event(), devices.run_batch

    def run_batch(backend, batch):
        if next(calls, None) is None:
            for number in signals:
                os.kill(os.getpid(), number)
            released.wait()
        return real(backend, batch)

    run(**ONE, trials=1)  # compiles
    monkeypatch.setattr(devices, "run_batch", run_batch)
    yield signals
    released.set()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 75), (None, 75)])
def test_a_stop_commits_and_does_not_wait_for_a_trial(number, status, endless_trial, tmp_path, monkeypatch):
    path, handler = tmp_path / "out.h5", signal.getsignal(signal.SIGTERM)
    endless_trial += [number] if number else []
    assert execute(["run", *flags(**SMALL, o=path, threads=1, max_time="1h" if number else "1s")]) == status
    assert signal.getsignal(signal.SIGTERM) == handler
    assert 4 <= trials_in(path) < 2400
    monkeypatch.undo()
    assert execute(["run", *flags(**SMALL, o=path, max_time="1h")]) == 0
    assert contents(load(path)) == contents(run(**SMALL))


def test_ctrl_c_reaches_a_python_caller_after_the_commit(endless_trial, tmp_path):
    endless_trial.append(signal.SIGINT)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run(**SMALL, output=tmp_path / "out.h5", threads=1)
    finally:
        signal.signal(signal.SIGINT, before)
    assert trials_in(tmp_path / "out.h5") >= 4


@contextmanager
def endless_run(path):
    """A process that has added to the file."""
    before = trials_in(path)
    command = [sys.executable, "-c", ALWAYS_COMMITTING, "run", *flags(**ENDLESS, o=path, threads=2)]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(lambda: trials_in(path) > before + 50 or process.poll())
            yield process
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()


def assert_resumes_to_the_unbroken_result(path):
    assert_counts_its_ranges(load(path))
    enough = ENDLESS | {"trials": max(entry.ranges[-1][1] for entry in load(path).points) + 300}
    assert contents(run(**enough, output=path)) == contents(run(**enough))


def test_a_process_that_is_killed_or_stopped_resumes(tmp_path):
    path = tmp_path / "out.h5"
    run(**ONE, trials=1)  # compiles
    for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130), (signal.SIGTERM, 75)):
        with endless_run(path) as process:
            assert execute(["run", *flags(**ENDLESS, o=path, max_time=1)]) == 1
            process.send_signal(number)
            assert process.wait(30) == status
    assert_resumes_to_the_unbroken_result(path)


@pytest.mark.slow
def test_many_kills_inside_commits(tmp_path):
    path, delays = tmp_path / "out.h5", random.Random(1)
    for _ in range(30):
        with endless_run(path):
            time.sleep(delays.uniform(0, 0.1))
    assert_resumes_to_the_unbroken_result(path)
