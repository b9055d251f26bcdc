import shutil
import sys
from contextlib import suppress
from importlib import import_module

import pytest
from shim import fake_cupy

from gpuperc import GpupercError
from gpuperc.backends import open_backends

USERS_OF_CUPY = ["gpuperc.backends.cuda.card", "gpuperc.backends.cuda.memory"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if any(parameters.get(fixture) == "cuda" for fixture in ("backend", "kernels", "any_backend")):
            item.add_marker("card")


@pytest.fixture
def shim(monkeypatch):
    """Stands in for CuPy, so that the cuda backend runs the real kernels on the CPU."""
    if not shutil.which("g++"):
        pytest.skip("the shim needs g++")
    # Where CuPy is installed, these modules must have the real one again after the test.
    with suppress(Exception):
        import_module(USERS_OF_CUPY[0])
    monkeypatch.setitem(sys.modules, "cupy", fake_cupy)
    for name in USERS_OF_CUPY:
        monkeypatch.setattr(import_module(name), "cupy", fake_cupy)
    fake_cupy.reset()
    return fake_cupy


def _open(request):
    if request.param == "shim":
        request.getfixturevalue("shim")
        return open_backends("cuda")[0][0]
    try:
        return open_backends(request.param)[0][0]
    except GpupercError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def backend(request):
    """Each backend that runs at full speed on this machine."""
    return _open(request)


@pytest.fixture(params=["shim", "cuda"])
def kernels(request):
    """The cuda backend: behind the shim, and on a card if there is one."""
    return _open(request)


@pytest.fixture(params=["cpu", "shim", "cuda"])
def any_backend(request):
    return _open(request)
