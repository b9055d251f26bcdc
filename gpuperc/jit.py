"""How this project calls numba, and how the machine code is kept on disk."""

import hashlib
import inspect
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event, serialize
from numba.core.runtime import rtsys
from numba.extending import overload

from .machine import compiling

Function = Callable[..., Any]

# Without numba's runtime a function cannot allocate, which spares it all reference counting.
_INNER_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def numba_inline(function: Function) -> Any:
    """A function that numba copies into its callers, so that LLVM optimises its callees once less."""
    return numba.njit(inline="always")(function)


def llvm_inline(function: Function) -> Any:
    """A step of a hot loop, which LLVM always inlines. It may not allocate."""
    return numba.njit(forceinline=True, **_INNER_OPTIONS)(function)


def compiled(function: Function) -> Any:
    """A function that is long enough to be worth a call. It may not allocate."""
    return numba.njit(**_INNER_OPTIONS)(function)


def compiled_entry(function: Function) -> Any:
    """A compiled function for Python to call, kept on disk where there is a writable cache."""
    # numba names a cache after the function and watches only its file, so the name has to cover the callees.
    function.__qualname__ += "_" + _digest(Path(inspect.getfile(function)))
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # numba found no folder that it can write
        dispatcher.enable_caching()
        dispatcher._cache = _ForgivingCache(function)  # a numba that ignores this keeps its stock cache
    return dispatcher


def implements(generic: Function, rows_class: type) -> Callable[[Function], Function]:
    """Makes a function the body of `generic` wherever its first argument is a `rows_class`."""

    def register(body: Function) -> Function:
        @overload(generic, strict=False, jit_options={"forceinline": True, **_INNER_OPTIONS})
        def choose(rows: Any, *arguments: Any) -> Function | None:
            return body if rows.instance_class is rows_class else None

        return body

    return register


class _CheckedCode(caching.CompileResultCacheImpl):
    """Stores a checksum with the machine code, because numba would run damaged code as it is."""

    def reduce(self, result: Any) -> tuple[int, bytes]:
        code = serialize.dumps(super().reduce(result))
        return _checksum(code, result.target_context), code

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, code = stored
        if checksum != _checksum(code, context):
            raise ValueError("the cached machine code is damaged")
        return super().rebuild(context, pickle.loads(code))


def _checksum(code: bytes, context: Any) -> int:
    """It covers the processor too, since machines of several kinds may share one cache."""
    return zlib.crc32(code + repr(context.codegen().magic_tuple()).encode())


class _ForgivingCache(caching.FunctionCache):
    """numba's cache, where a damaged file or a full disk costs a compile and nothing more."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The stock method first imports all of numba's compiler, which is half of a short run.
        with suppress(Exception):
            rtsys.initialize(context)
            return _checked(self._load_overload(signature, context), signature)
        with suppress(Exception):
            return _checked(super().load_overload(signature, context), signature)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def _checked(result: Any, signature: Any) -> Any:
    """numba takes no lock, so two processes that save at once can file one's code under the other's types."""
    if result is not None and tuple(result.signature.args) != tuple(signature):
        raise ValueError("the cached machine code is for other types")
    return result


class _CompileListener(event.Listener):
    """Keeps `machine.compiling` true. Compiles nest, and numba runs one thread's at a time."""

    _depth = 0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        compiling.set()

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if not self._depth:
            compiling.clear()


event.register("numba:compile", _CompileListener())


@cache
def _digest(source_file: Path) -> str:
    """A hash of all that a function in this file can compile in: its package, and the shared code."""
    root = Path(__file__).parent
    folders = {root / "model", root / "backends" / "cpu"}
    if source_file.is_relative_to(root) and not source_file.is_relative_to(root / "backends"):
        folders.add(root / source_file.relative_to(root).parts[0])
    sources = {source_file, Path(__file__), *(path for folder in folders for path in folder.rglob("*.py"))}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()[:12]
