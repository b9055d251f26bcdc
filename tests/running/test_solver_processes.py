import pytest
from sweeps import SMALL, contents, run, wait_for

from gpuperc.running.workers import devices, local, processes

SWEEP = SMALL | {"n": 40, "costs": "intermediate", "trials": 300, "keep_trials": 20}


@pytest.fixture
def children(monkeypatch):
    """The processes started. The first is killed at once, and the parent's thread waits for the second."""
    started, answers = [], []
    start, in_child, in_thread = processes._start, processes.SolverProcess.run, devices.run_batch

    def start_child():
        started.append(start())
        if len(started) == 1:
            started[0].kill()
        return started[-1]

    def run_in_child(self, batch):
        answers.append(in_child(self, batch))
        return answers[-1]

    def run_in_thread(backend, batch):
        wait_for(lambda: answers)
        return in_thread(backend, batch)

    monkeypatch.setattr(processes, "_start", start_child)
    monkeypatch.setattr(processes.SolverProcess, "run", run_in_child)
    monkeypatch.setattr(devices, "run_batch", run_in_thread)
    monkeypatch.setattr(local, "SOLVING_BEFORE_A_PROCESS", 0)
    return started


def test_processes_solve_what_threads_do_and_may_die(request):
    alone = run(**SWEEP, threads=1)
    children = request.getfixturevalue("children")
    assert contents(run(**SWEEP, threads=2)) == contents(alone)
    assert len(children) == 2
    wait_for(lambda: children[1].poll() is not None, 30)


def test_a_process_ends_with_its_parents_pipe(capfd):
    with processes._start() as child:
        child.stdin.close()
        assert child.wait(60) == 0
    assert not capfd.readouterr().err
