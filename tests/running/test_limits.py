"""Runs under caps on memory, with oversized sweeps, and with nowhere to print."""

import os
import subprocess
import sys
import threading
import time
import tracemalloc

import pytest
from sweeps import ENVIRONMENT, ONE, SMALL, contents, flags, points, run

from gpuperc import GpupercError
from gpuperc.running.workers import devices
from gpuperc.store.file import load

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv.pop(1)) * 1024,) * 2)
from gpuperc.cli import main
main()
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's limits and devices")


@linux_only
def test_many_threads_fit_under_a_cap_that_one_does(tmp_path):
    sweep = {"sampler": "direct", "K": 300_000, "n": 600_000, "p_scaled": 1, "trials": 8}
    expected = contents(run(**sweep))
    command = [
        sys.executable,
        "-c",
        CAPPED,
        "2000000",
        "run",
        *flags(**sweep, threads=200, o=tmp_path / "out.h5"),
    ]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert contents(load(tmp_path / "out.h5")) == expected


def test_threads_take_turns_where_memory_runs_out(monkeypatch):
    only_one, run_batch, refusals = threading.Lock(), devices.run_batch, []

    def with_room_for_one(backend, batch):
        if not only_one.acquire(blocking=False):
            refusals.append(batch)
            raise MemoryError
        try:
            time.sleep(0.01)
            return run_batch(backend, batch)
        finally:
            only_one.release()

    expected = contents(run(**SMALL))
    monkeypatch.setattr(devices, "run_batch", with_room_for_one)
    assert contents(run(**SMALL, threads=6)) == expected
    assert refusals


@pytest.mark.parametrize("sampler", ["placement", "swept"])
def test_finished_sizes_leave_memory(monkeypatch, sampler):
    monkeypatch.setattr(devices, "IDLE_TABLE_BYTES", 2**20)
    sweep = {"workload": "cycle", "n": 8, "p": 0.5, "trials": 1, "threads": 1, "sampler": sampler}
    run(**sweep, K=5)  # compiles
    tracemalloc.start()
    try:
        results = run(**sweep, K=range(20_000, 20_100))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < sum(entry.point.workload.functions.nbytes for entry in results.points) / 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("K = 5\nn = 9\np = [" + "'0:1:10000'," * 1000 + "]", "more than 10,000 values"),
        ("K = 5\nn = 9\np = '0:1:10000'\n" + "[[sweep]]\n" * 10_000, "at most 10,000 points"),
        (
            "K = 5\nn = 9\nreplicas = 1\ncapacity = '1:10000:10000'\nfailures = '0:9999:10000'",
            "at most 10,000",
        ),
        ("[[sweep]]\n" * 10_001, "over 10,000 sweeps"),
        ("a" + ".a" * 20_000 + " = 1", "dotted"),
        ("[a" + ' . "\\""' * 20_000 + "]", "dotted"),
        ("n = 9\np = 1\nK = 0x" + "f" * 4000, "over 400 digits"),
        ("n = 9\np = 1\nK = 5\nsampler = [[0x" + "f" * 4000 + "]]", "over 400 digits"),
        ("#" * (2**20 + 1), "over 1 MiB"),
    ],
    ids=lambda text: text[:20],
)
def test_an_oversized_sweep_file_is_refused(text, cause, tmp_path):
    (tmp_path / "large.toml").write_text(text)
    with pytest.raises(GpupercError, match=cause):
        points(tmp_path / "large.toml")


@pytest.mark.parametrize("K", [16**4000, iter(int, 1)], ids=["long", "endless"])
def test_an_oversized_keyword_is_refused(K):
    with pytest.raises(GpupercError, match="K has"):
        points(K=K, n=9, p=1)


@linux_only
@pytest.mark.parametrize("lost", ["closed pipe", "full disk"])
def test_a_run_goes_on_without_stderr(lost, tmp_path):
    expected = contents(run(**ONE, trials=50))
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "gpuperc", "run", *flags(**ONE, trials=50, o=tmp_path / "out.h5")]
        stderr = pipe if lost == "closed pipe" else full
        assert subprocess.run(command, env=ENVIRONMENT, stdout=pipe, stderr=stderr).returncode == 0
    assert contents(load(tmp_path / "out.h5")) == expected
