"""The part of CuPy that gpuperc calls, on the CPU: RawModule compiles the real kernels with g++ and the shim.

It stands for two small cards, with 48 kB of shared memory each. It keeps these behaviours of CuPy 14:

- `asarray` keeps Fortran order and the dtype, and an array of no bytes has the address 0.
- Arrays come from a pool that keeps their blocks, except under `using_allocator(None)`.
- A full card raises OutOfMemoryError from the pool, and CUDARuntimeError with status 2 without it.
- Errors have classes of CuPy's own, and CompileException is no RuntimeError.
- Equal text gives one module for each device, so its functions' attributes are shared by all who use it.
- A function takes 48 kB of shared memory in all, or up to the card's limit once that has been asked for.
- The current device belongs to the thread, and a NumPy array of one element is passed by value.
"""

import ctypes
import hashlib
import mmap
import subprocess
import tempfile
import threading
import weakref
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

__version__ = "14 (fake)"

HERE = Path(__file__).parent
ATTRIBUTES = {
    "MultiProcessorCount": 1,
    "MaxBlocksPerMultiprocessor": 16,
    "MaxSharedMemoryPerMultiprocessor": 64 * 1024,
    "MaxSharedMemoryPerBlock": 48 * 1024,
    "MaxSharedMemoryPerBlockOptin": 48 * 1024,
}
STATIC_SHARED_BYTES = 256
GARBAGE = 0xA5
# A fiber's longjmp goes to another stack, which the fortified one forbids.
COMPILER = ["g++", "-O1", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-fno-strict-aliasing", "-fno-gnu-unique"]
SANITIZER = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
builds = tempfile.TemporaryDirectory(prefix="gpuperc-shim-")
current = threading.local()
_one_launch_at_a_time = threading.Lock()
_one_build_at_a_time = threading.Lock()


class CUDARuntimeError(RuntimeError):
    def __init__(self, status, text="cudaErrorUnknown: unknown error"):
        super().__init__(text)
        self.status = status

    def __reduce__(self):
        return CUDARuntimeError, (self.status, str(self))


class OutOfMemoryError(MemoryError):
    pass


class CompileException(Exception):
    pass


class Memory:
    """The memory of one card, and the default pool's part in it."""

    def __init__(self, total=2**30):
        self.total = total
        self.used = 0
        self.most_used = 0
        self.largest_allocation = total
        self.limit = 0
        self._pooled_blocks = []

    def allocate(self, owner, size):
        if not getattr(current, "uses_pool", True):
            self._take(size, CUDARuntimeError(2, "cudaErrorMemoryAllocation: out of memory"))
            weakref.finalize(owner, self._give_back, size)
            return
        block = min((block for block in self._pooled_blocks if block >= size), default=None)
        if block is None:
            self._take(size, OutOfMemoryError(f"Out of memory allocating {size:,} bytes"))
        else:
            self._pooled_blocks.remove(block)
        weakref.finalize(owner, self._pooled_blocks.append, size if block is None else block)

    def get_limit(self):
        return self.limit

    def _take(self, size, error):
        if size > min(self.total - self.used, self.largest_allocation):
            raise error
        self.used += size
        self.most_used = max(self.most_used, self.used)

    def _give_back(self, size):
        self.used -= size


memories = [Memory(), Memory()]


def reset():
    """Empties the cards, for the next test."""
    memories[:] = [Memory(), Memory()]


def get_default_memory_pool():
    return memories[current.device]


@contextmanager
def using_allocator(allocator):
    assert allocator is None
    current.uses_pool = False
    try:
        yield
    finally:
        current.uses_pool = True


class ndarray:
    """Starts as garbage, and ends within 16 bytes of a page that faults when touched."""

    def __init__(self, shape, dtype, order="C"):
        self.nbytes = int(np.prod(shape)) * np.dtype(dtype).itemsize
        memories[getattr(current, "device", 0)].allocate(self, self.nbytes)
        guard = -(-self.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
        pages = np.frombuffer(mmap.mmap(-1, guard + mmap.PAGESIZE), np.uint8)
        pages[:] = GARBAGE
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + guard), mmap.PAGESIZE, 0) == 0
        start = (guard - self.nbytes) // 16 * 16
        self.host = pages[start : start + self.nbytes].view(dtype).reshape(shape, order=order)
        self.data = SimpleNamespace(ptr=self.host.ctypes.data if self.nbytes else 0)
        self.shape = self.host.shape
        self.strides = self.host.strides
        self.itemsize = self.host.itemsize

    def get(self):
        return self.host.copy(order="C")


empty = ndarray


def asarray(array):
    copy = ndarray(array.shape, array.dtype, "F" if np.isfortran(array) else "C")
    copy.host[...] = array
    return copy


def zeros(shape, dtype):
    array = ndarray(shape, dtype)
    array.host[...] = 0
    return array


class RawKernel:
    shared_size_bytes = STATIC_SHARED_BYTES

    def __init__(self, library, name, device):
        self.launch = library.launch
        self.launch.restype = ctypes.c_char_p
        self.function = getattr(library, name)
        self.device = device
        self.max_dynamic_shared_size_bytes = 48 * 1024 - STATIC_SHARED_BYTES

    def __call__(self, grid, block, arguments, shared_mem=0):
        (record,) = arguments
        assert current.device == self.device
        assert record.size == 1 and 0 < grid[0] < 2**31 and block[0] in range(32, 1025, 32)
        most_dynamic = ATTRIBUTES["MaxSharedMemoryPerBlockOptin"] - STATIC_SHARED_BYTES
        if not shared_mem <= self.max_dynamic_shared_size_bytes <= most_dynamic:
            raise CUDARuntimeError(1, "cudaErrorInvalidValue: invalid argument")
        address = ctypes.c_void_p(record.ctypes.data)
        size_t = ctypes.c_size_t
        with _one_launch_at_a_time:
            fault = self.launch(
                self.function, address, size_t(record.nbytes), grid[0], block[0], size_t(shared_mem)
            )
        assert fault is None, fault


class RawModule:
    def __init__(self, code, options):
        self.text = (HERE / "cuda_shim.h").read_text() + code + (HERE / "launcher.h").read_text()
        self.options = tuple(options)

    def compile(self):
        with _one_build_at_a_time:
            _library(self.text, self.options)

    def get_function(self, name):
        return _function(self.text, self.options, name, current.device)


@cache
def _library(text, options):
    path = Path(builds.name, hashlib.sha256(repr((text, options)).encode()).hexdigest())
    command = [*COMPILER, *SANITIZER, *options, "-x", "c++", "-", "-o", path]
    # The compiler's messages go to stderr, where pytest shows them whole.
    if not path.exists() and subprocess.run(command, input=text, text=True).returncode:
        raise CompileException("g++ did not compile the kernels")
    return ctypes.CDLL(path)


@cache
def _function(text, options, name, device):
    return RawKernel(_library(text, options), name, device)


class Device:
    attributes = ATTRIBUTES
    compute_capability = "90"

    def __init__(self, index):
        self.id = index

    @property
    def mem_info(self):
        memory = memories[self.id]
        return memory.total - memory.used, memory.total

    def use(self):
        current.device = self.id

    def synchronize(self):
        """The shim's launches have ended when they return."""


cuda = SimpleNamespace(
    Device=Device,
    using_allocator=using_allocator,
    nvrtc=SimpleNamespace(getVersion=lambda: (12, 9)),
    runtime=SimpleNamespace(
        CUDARuntimeError=CUDARuntimeError,
        getDeviceCount=lambda: 2,
        getDeviceProperties=lambda index: {"name": b"CPU shim"},
        driverGetVersion=lambda: 12090,
        runtimeGetVersion=lambda: 12090,
    ),
)
