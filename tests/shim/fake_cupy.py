"""The part of CuPy that gpuperc calls, on the CPU: RawModule compiles the real kernels with g++ and the shim.

It stands for two small cards, with 48 kB of shared memory each.
"""

import ctypes
import hashlib
import mmap
import subprocess
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np

HERE = Path(__file__).parent
ATTRIBUTES = {
    "MultiProcessorCount": 1,
    "MaxBlocksPerMultiprocessor": 16,
    "MaxSharedMemoryPerMultiprocessor": 64 * 1024,
    "MaxSharedMemoryPerBlock": 48 * 1024,
    "MaxSharedMemoryPerBlockOptin": 48 * 1024,
}
# A fiber's longjmp goes to another stack, which the fortified one forbids.
COMPILER = ["g++", "-O1", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-fno-strict-aliasing", "-fno-gnu-unique"]
SANITIZER = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
builds = tempfile.TemporaryDirectory(prefix="gpuperc-shim-")
largest_allocation = 2**40
current = threading.local()
_one_launch_at_a_time = threading.Lock()


class ndarray:
    """Starts as garbage, and ends within 16 bytes of a page that faults when touched."""

    def __init__(self, shape, dtype):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        if size > largest_allocation:
            raise MemoryError(f"Out of memory allocating {size:,} bytes")
        guard = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
        pages = np.frombuffer(mmap.mmap(-1, guard + mmap.PAGESIZE), np.uint8)
        pages[:] = 0xA5
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + guard), mmap.PAGESIZE, 0) == 0
        start = (guard - size) // 16 * 16
        self.host = pages[start : start + size].view(dtype).reshape(shape)
        self.data = SimpleNamespace(ptr=self.host.ctypes.data)
        self.strides, self.itemsize = self.host.strides, self.host.itemsize

    def get(self):
        return self.host.copy()


empty = ndarray


def asarray(array):
    copy = ndarray(array.shape, array.dtype)
    copy.host[...] = array
    return copy


def zeros(shape, dtype):
    return asarray(np.zeros(shape, dtype))


class RawKernel:
    max_dynamic_shared_size_bytes = 48 * 1024

    def __init__(self, library, name, device):
        self.launch, self.function = library.launch, getattr(library, name)
        self.launch.restype, self.device = ctypes.c_char_p, device

    def __call__(self, grid, block, arguments, shared_mem=0):
        (job,) = arguments
        assert current.device == self.device
        assert job.size == 1 and 0 < grid[0] < 2**31 and block[0] in range(32, 1025, 32)
        assert shared_mem <= self.max_dynamic_shared_size_bytes <= ATTRIBUTES["MaxSharedMemoryPerBlockOptin"]
        size_t = ctypes.c_size_t
        with _one_launch_at_a_time:
            job_pointer = ctypes.c_void_p(job.ctypes.data)
            fault = self.launch(
                self.function, job_pointer, size_t(job.nbytes), grid[0], block[0], size_t(shared_mem)
            )
        assert fault is None, fault


class RawModule:
    def __init__(self, code, options):
        self.text = (HERE / "cuda_shim.h").read_text() + code + (HERE / "launcher.h").read_text()
        self.options = options

    def compile(self):
        path = Path(builds.name, hashlib.sha256(repr((self.text, self.options)).encode()).hexdigest())
        if not path.exists():
            command = [*COMPILER, *SANITIZER, *self.options, "-x", "c++", "-", "-o", path]
            subprocess.run(command, input=self.text, text=True, check=True)
        self.library, self.device = ctypes.CDLL(path), current.device

    def get_function(self, name):
        return RawKernel(self.library, name, self.device)


class Device:
    attributes = ATTRIBUTES
    mem_info = (2**30, 2**30)

    def __init__(self, index):
        self.id = index

    def use(self):
        current.device = self.id


def get_default_memory_pool():
    return SimpleNamespace(free_bytes=lambda: 0)


cuda = SimpleNamespace(
    Device=Device,
    runtime=SimpleNamespace(
        getDeviceCount=lambda: 2, getDeviceProperties=lambda index: {"name": b"CPU shim"}
    ),
)
