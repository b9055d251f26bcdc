"""`gpuperc check` passes on a sound machine, and names what is wrong on another."""

import shlex
from dataclasses import replace

import pytest

from gpuperc import Workload
from gpuperc.backends.cuda.rows import ROW_SOURCES
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig, Limits
from gpuperc.backends.cuda.smaller_case import smaller_case
from gpuperc.checking import checks, compile_ahead, kinds
from gpuperc.checking.kinds import KINDS
from gpuperc.cli import execute

ON_GPUS = [kind for kind in KINDS if not kind.point.rare and kind.point.row_source in ROW_SOURCES]
H100 = Limits(132, 32, 228 * 1024, 227 * 1024)


def check(capsys, *words):
    status = execute(["check", *words])
    printed = capsys.readouterr()
    return status, printed.out, printed.err


def test_every_kind_passes_on_the_cpu(capsys, monkeypatch):
    monkeypatch.setattr(checks, "RATE_SECONDS", 0.01)
    monkeypatch.setattr(compile_ahead, "available_cores", lambda: 1)
    status, out, _ = check(capsys, "--backend", "cpu")
    assert status == 0, out
    assert out.count("\nok ") == 1 + len(KINDS)
    assert "Trials a second at K = 1,000 on one CPU thread" in out
    assert out.endswith("All checks passed. No GPU was checked.\n")


def test_other_processes_compile_ahead(monkeypatch):
    monkeypatch.setattr(compile_ahead, "available_cores", lambda: 2)
    children = []
    fill = compile_ahead._fill_numbas_cache
    monkeypatch.setattr(compile_ahead, "_fill_numbas_cache", lambda kind: children.append(fill(kind)))
    assert execute(["check", "--backend", "cpu", "--only", "rare"]) == 0
    assert [child.returncode for child in children] == [0, 0]


def test_every_row_source_has_a_kind():
    assert {kind.point.row_source for kind in ON_GPUS} >= set(ROW_SOURCES)


def test_a_sound_card_passes_in_every_configuration(shim, capsys):
    status, out, _ = check(capsys, "--backend", "cuda", "--only", "placement")
    assert status == 0
    assert "cuda: CPU shim, 1.0 GiB; compute capability 9.0" in out
    assert "GPU trials in 22 configurations" in out


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
def test_a_real_card_passes(backend, capsys):
    assert check(capsys, "--backend", "cuda")[0] == 0


def test_a_fault_in_one_configuration_fails_and_its_command_replays_it(shim, monkeypatch, capsys):
    launch = shim.RawKernel.__call__

    def wrong_in_one_block_size(kernel, grid, block, arguments, shared_mem=0):
        record = arguments[0].copy()
        if block == (128,):
            record["threshold"] = 0
        launch(kernel, grid, block, (record,), shared_mem)

    with monkeypatch.context() as patch:
        patch.setattr(shim.RawKernel, "__call__", wrong_in_one_block_size)
        status, out, err = check(capsys, "--backend", "cuda", "--only", "placement")
        assert status == 1
        assert "fails in 4 of 22 configurations. With 128 threads" in out
        assert "1 check failed" in err and "passed" not in out
        replay = shlex.split(out.partition("To replay the trial: gpuperc check")[2])
        status, out, _ = check(capsys, *replay)
        assert (status, out.count("FAILED")) == (1, 4)
    assert check(capsys, *replay)[0] == 0


@pytest.mark.parametrize(
    ("spoiled", "cause"),
    [
        (replace(KINDS[0], pinned=(1, 2, 3, 4)), "where it should give (1, 2, 3, 4)"),
        (replace(KINDS[-1], exact=2 * KINDS[-1].exact), "where the exact value is"),
    ],
)
def test_a_cpu_that_misses_a_known_value_fails(capsys, monkeypatch, spoiled, cause):
    monkeypatch.setattr(kinds, "KINDS", (spoiled,))
    status, out, _ = check(capsys, "--backend", "cpu")
    assert status == 1
    assert cause in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--only", "nothing"], "no kind of point is named 'nothing'"),
        (["--only", "direct", "--replay", "{}"], "not both"),
        (["--replay", "no-such-file.json"], "no-such-file.json: No such file"),
        (["--backend", "cpu", "--devices", "0"], "--devices chooses GPUs"),
    ],
)
def test_bad_flags_are_refused(capsys, words, cause):
    status, _, err = check(capsys, *words)
    assert status == 1
    assert cause in err


def repeated(point, times):
    """So many disjoint copies of the workload, on so many times the nodes."""
    copies = [
        list(dict.fromkeys(message + copy * point.m for message in function))
        for copy in range(times)
        for function in point.workload.functions.tolist()
    ]
    changes = {"workload": Workload.of(copies), "n": times * point.survivors + point.failures}
    if point.per_message is not None:
        changes["per_message"] = {point.per_message.kind: point.per_message.values.tolist() * times}
    return replace(point, **changes)


@pytest.mark.parametrize("kind", ON_GPUS, ids=lambda kind: kind.name)
@pytest.mark.parametrize("times", [1, 30])
def test_every_kind_has_a_smaller_case_to_witness_in_its_place(kind, times):
    smaller = smaller_case(repeated(kind.point, times), LaunchConfig(64, InShared.NOTHING), H100)
    assert smaller.K <= 2048 and smaller.n <= 8200
