"""The scheduler on stand-in GPUs, which count on the CPU."""

from dataclasses import replace

import pytest
from sweeps import SMALL, assert_counts_its_ranges, contents, run, trials_in, wait_for

from gpuperc import GpupercError
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda.errors import CardFailed, WrongResult
from gpuperc.cli import execute
from gpuperc.running import runner
from gpuperc.running.workers import devices as device_module
from gpuperc.store.file import load


class StandIn(CpuBackend):
    name = "cuda"
    closed = False

    def __init__(self, device, room=10**9, largest_K=10**9):
        self.device, self.room, self.largest_K, self.batches = device, room, largest_K, []

    def columns(self, point, start, stop):
        assert not point.solver_costs
        if stop - start > self.room:
            raise MemoryError
        self.batches.append((point.K, stop - start))
        return super().columns(point, start, stop)

    def close(self):
        self.closed = True

    def smallest_batch(self, point):
        return 64

    def check_device_memory(self, point):
        if self.largest_K < point.K:
            raise GpupercError(f"K = {point.K} does not fit {self.device}")


@pytest.fixture
def run_on(monkeypatch):
    def run_on(*gpus, devices="all", **sweep):
        def open_backends(choice, chosen=None):
            if choice == "cpu":
                return [CpuBackend()], None
            return list(gpus) if chosen == "all" else [gpus[index] for index in chosen], None

        monkeypatch.setattr(device_module, "open_backends", open_backends)
        return run(**SMALL | sweep, backend="cuda", devices=devices)

    return run_on


def test_the_chosen_gpus_share_the_work(run_on):
    gpus = StandIn("a"), StandIn("b"), StandIn("c")
    results = run_on(*gpus, devices="0,2", keep_trials=9)
    assert [bool(gpu.batches) for gpu in gpus] == [True, False, True]
    assert sorted(results.devices) == ["cuda: a", "cuda: c"]
    assert contents(results) == contents(run(**SMALL, keep_trials=9))


def test_a_gpu_short_of_memory_gets_smaller_batches_or_other_points(run_on):
    tight, small = StandIn("tight", room=20), StandIn("small", largest_K=12)
    assert contents(run_on(tight, small, StandIn("full", room=0))) == contents(run(**SMALL))
    assert {K for K, _ in small.batches} == {12}
    assert max(size for _, size in tight.batches) > 1


@pytest.mark.parametrize(
    ("limit", "cause"), [({"room": 0}, "too little free memory"), ({"largest_K": 12}, "K = 20 does not fit")]
)
def test_a_point_that_no_gpu_can_hold_is_an_error(run_on, limit, cause):
    with pytest.raises(GpupercError, match=cause):
        run_on(StandIn("a", **limit), StandIn("b", **limit))


@pytest.fixture
def card_errors(monkeypatch):
    """Batches come back with one trial witnessed, until a card named in this dict raises its error."""
    errors, run_batch = {}, device_module.run_batch

    def witnessed_batch(backend, batch):
        if backend.device in errors and batch.ranges[0][0] >= 2:
            raise errors[backend.device]
        return replace(run_batch(backend, batch), witnessed=int(backend.name == "cuda"))

    monkeypatch.setattr(device_module, "run_batch", witnessed_batch)
    return errors


def test_a_card_that_fails_costs_only_its_share(run_on, card_errors, capsys):
    card_errors["bad"] = CardFailed("bad failed: it fell off the bus")
    gpus = StandIn("bad"), StandIn("good")
    assert contents(run_on(*gpus, quiet=False)) == contents(run(**SMALL))
    assert capsys.readouterr().err.count("fell off the bus") == 1
    assert all(gpu.closed for gpu in gpus)
    with pytest.raises(CardFailed):
        run_on(StandIn("bad"))


def test_a_wrong_result_stops_the_run_and_is_not_stored(run_on, card_errors, tmp_path):
    card_errors["wrong"] = WrongResult("the CPU disagrees")
    with pytest.raises(WrongResult):
        run_on(StandIn("wrong"), output=tmp_path / "out.h5")
    results = load(tmp_path / "out.h5")
    assert_counts_its_ranges(results)
    assert 0 < sum(entry.trials for entry in results.points) < 2400


def test_witnessed_trials_add_up_and_are_shown(run_on, card_errors, tmp_path, capsys):
    gpu = StandIn("a")
    for trials in (1, 2):
        run_on(gpu, trials=trials, output=tmp_path / "out.h5")
    assert execute(["combine", tmp_path / "out.h5", tmp_path / "out.h5", "-o", tmp_path / "all.h5"]) == 0
    assert execute(["show", tmp_path / "all.h5"]) == 0
    assert "witnessed 8 of the GPU's trials" in capsys.readouterr().out


def test_rare_points_go_to_the_cpu(run_on, capsys):
    sweep = {"workload": "disjoint", "K": 10, "n": 20, "p": 0.8, "rare": "failure", "trials": 10}
    assert contents(run_on(StandIn("a"), **sweep, quiet=False)) == contents(run(**SMALL | sweep))
    assert "no GPU code" in capsys.readouterr().err


def test_solver_costs_go_to_the_cpu(run_on):
    sweep = {"costs": "intermediate", "trials": 10}
    assert contents(run_on(StandIn("a"), **sweep)) == contents(run(**SMALL | sweep))


def test_a_gpu_works_through_a_commit_and_a_commit_does_not_wait_for_it(run_on, tmp_path, monkeypatch):
    path, gpu, write = tmp_path / "out.h5", StandIn("a"), runner._Run._commit
    columns, overlaps = gpu.columns, []

    def waits_for_a_commit(point, start, stop):
        wait_for(lambda: not start or trials_in(path), 30)
        return columns(point, start, stop)

    def commit(self, scheduler):
        write(self, scheduler)
        if trials_in(path) and not overlaps:
            # The scheduler is held up here, so these batches were sent before the commit.
            wait_for(lambda: sum(size for _, size in gpu.batches) > trials_in(path), 30)
            overlaps.append(trials_in(path))

    monkeypatch.setattr(gpu, "columns", waits_for_a_commit)
    monkeypatch.setattr(runner._Run, "_commit", commit)
    monkeypatch.setattr(runner, "COMMIT_SECONDS", 0)
    assert contents(run_on(gpu, output=path)) == contents(run(**SMALL))
    assert overlaps


def test_the_real_kernels_on_two_emulated_cards(shim):
    sweep = SMALL | {"trials": 60, "keep_trials": 7}
    results = run(**sweep, backend="cuda", devices="all")
    assert results.devices == ["cuda: CPU shim"]
    assert contents(results) == contents(run(**sweep))
    with pytest.raises(GpupercError, match="there is no GPU 2"):
        run(**sweep, backend="cuda", devices="0,2")
