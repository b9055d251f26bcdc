"""A real scheduler and real worker processes, all on 127.0.0.1."""

import logging
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest
from sweeps import ENVIRONMENT, SMALL, contents, flags, run, wait_for

from gpuperc import GpupercError
from gpuperc.cli import execute
from gpuperc.running.workers import dask as cluster_module
from gpuperc.store.file import load

# While `hold` exists, a worker that has reached trial 100 says so and never finishes its batch.
WORKER = """
import asyncio, os, sys, time, distributed, gpuperc.running.workers.devices as devices
from gpuperc.backends.cuda.errors import CardFailed
distributed.utils._get_ip = lambda *_, **__: "127.0.0.1"
address, name = sys.argv[1:]
run_batch = devices.run_batch

def held(backend, batch):
    if os.path.exists("bad card"):
        raise CardFailed("the card fell off the bus")
    if os.path.exists("hold") and batch.ranges[0][0] >= 100:
        open("held", "w").close()
        time.sleep(600)
    return run_batch(backend, batch)

async def main():
    settings = dict(host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0", local_directory=".")
    async with distributed.Worker(address, name=name, nthreads=1, **settings) as worker:
        await worker.finished()

devices.run_batch = held
asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def no_address_discovery(monkeypatch):
    monkeypatch.setattr(distributed.utils, "_get_ip", lambda *_, **__: "127.0.0.1")


@pytest.fixture
def client(no_address_discovery):
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def add_worker(client, tmp_path):
    processes = []

    def add_worker(name):
        (tmp_path / name).mkdir(exist_ok=True)
        command = [sys.executable, "-c", WORKER, client.scheduler.address, name]
        processes.append(subprocess.Popen(command, cwd=tmp_path / name, env=ENVIRONMENT))
        return processes[-1]

    run(**SMALL | {"trials": 1})  # compiles once for all workers
    yield add_worker
    for process in processes:
        process.kill()
        process.wait()


def test_workers_join_die_and_are_refused(client, add_worker, tmp_path, capsys):
    edges = tmp_path / "edges.txt"
    edges.write_text("a b\nb c\nc d\nd a\n")
    sweep = {"workload": edges, "n": [8, 9], "p": [0.4, 0.6], "trials": 3000, "keep_trials": 150}
    (tmp_path / "doomed").mkdir()
    (tmp_path / "doomed" / "hold").touch()
    with ThreadPoolExecutor(1) as background:
        address = client.scheduler.address
        status = background.submit(
            execute, ["run", *flags(**sweep, scheduler=address, max_time=200, o=tmp_path / "out.h5")]
        )
        doomed = add_worker("doomed")
        wait_for(lambda: (tmp_path / "doomed" / "held").exists() or status.done())
        edges.rename(tmp_path / "moved.txt")
        doomed.kill()
        add_worker("late")
        assert status.result() == 0
    assert contents(load(tmp_path / "out.h5")) == contents(
        run(**sweep | {"workload": tmp_path / "moved.txt"})
    )
    said = capsys.readouterr().err
    assert said.count("joins with cpu") == 2 and said.count("left;") == 1

    precise = SMALL | {"precision": 0.05}
    assert contents(run(**precise, scheduler=client)) == contents(run(**precise))
    wait_for(lambda: not any(client.has_what().values()))
    run(K="1e6", n="2e6", p_scaled=1, scheduler=client, dry_run=True)
    assert "Estimated time: about" in capsys.readouterr().out

    for kind in ({"p": None, "node_sets": [[0, 1], [1, 5]], "capacity": 9}, {"p": 0.8, "rare": "failure"}):
        sweep = {"K": 10, "n": 20, "trials": 30} | kind
        assert contents(run(**sweep, scheduler=client)) == contents(run(**sweep))

    client.run(exec, "import gpuperc.model.statistics; gpuperc.model.statistics.SOLVER_VERSION = 99")
    with pytest.raises(GpupercError, match="has solver version 99"):
        run(**SMALL, scheduler=client, max_time=60)
    client.run(exec, "import gpuperc.model.stream; gpuperc.model.stream.STREAM_VERSION = 99")
    with pytest.raises(GpupercError, match="has stream version 99"):
        run(**SMALL, scheduler=client, max_time=60)


def test_a_bad_card_costs_its_worker_and_not_the_run(client, add_worker, tmp_path, capsys):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "bad card").touch()
    add_worker("bad")
    with pytest.raises(GpupercError, match="fell off the bus"):
        run(**SMALL, scheduler=client, max_time=200)
    add_worker("good")
    client.wait_for_workers(2)
    results = run(**SMALL, scheduler=client, max_time=200, quiet=False)
    assert contents(results) == contents(run(**SMALL))
    assert "cannot go on: the card fell off the bus" in capsys.readouterr().err


def test_a_lost_scheduler_ends_the_run(client, tmp_path):
    closing = threading.Timer(1, client.cluster.close)
    closing.start()
    with pytest.raises(GpupercError, match="Dask scheduler"):
        run(**SMALL, scheduler=client.scheduler.address, output=tmp_path / "out.h5", max_time=60)
    closing.join()


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_one_line(listening, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    level = logging.getLogger("distributed").level
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = "tcp://{}:{}".format(*silent.getsockname())
        assert execute(["run", *flags(**SMALL, scheduler=address, o=tmp_path / "out.h5")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"cannot reach a Dask scheduler at {address}" in line
    assert not list(tmp_path.iterdir())
    assert logging.getLogger("distributed").level == level < logging.CRITICAL
