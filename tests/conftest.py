import pytest

from gpuperc import GpupercError
from gpuperc.engine import open_backends


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def backend(request):
    """Each backend that this machine can run."""
    try:
        return open_backends(request.param)[0][0]
    except GpupercError as error:
        pytest.skip(str(error))
