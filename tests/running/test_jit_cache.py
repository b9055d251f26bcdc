"""A bad cache of machine code costs a compile, and never a run."""

import importlib.util
import sys

import numba
import pytest
from numba.core import event

from gpuperc.machine import compiling

SOURCE = """
from gpuperc.jit import compiled_entry

@compiled_entry
def double(number):
    return 2 * number
"""


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Calls the function as a new process would, and tells whether it had to be compiled."""
    (tmp_path / "doubling.py").write_text(SOURCE)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def compiles(number=21):
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        assert module.double(number) == 2 * number
        return not module.double.stats.cache_hits

    return compiles


def zero_the_machine_code(content):
    start = content.index(b"ELF") if b"ELF" in content else len(content) // 2
    return content[:start] + bytes(200) + content[start + 200 :]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-40], zero_the_machine_code])
def test_a_damaged_cache_is_compiled_again_once(pattern, damage, compiles, tmp_path):
    assert compiles()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert compiles()
    assert not compiles()


def test_code_that_is_filed_under_other_types_is_not_run(compiles, tmp_path):
    assert compiles(21) and compiles(0.25)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert compiles(0.25)
    assert not compiles(0.25)


def test_a_cache_that_cannot_be_written_is_done_without(compiles, tmp_path):
    assert compiles()
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert compiles()


def test_the_stock_loader_serves_if_the_quick_one_fails(compiles, monkeypatch):
    assert compiles()
    monkeypatch.setattr("gpuperc.jit.rtsys", None)
    assert not compiles()


def test_compiling_is_flagged_only_while_it_lasts(compiles):
    flagged = []

    class Watcher(event.Listener):
        def on_start(self, _):
            flagged.append(compiling.is_set())

        def on_end(self, _):
            pass

    with event.install_listener("numba:run_pass", Watcher()):
        assert compiles()
    assert flagged and all(flagged) and not compiling.is_set()
