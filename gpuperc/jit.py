"""How this project calls numba."""

import contextlib
import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import overload

Function = Callable[..., Any]


def pasted(function: Function) -> Any:
    """A function that is copied into its callers, so that LLVM sees its callees once less often."""
    return numba.njit(inline="always")(function)


def inlined(function: Function) -> Any:
    """A step of a hot loop. It may not allocate, which spares it all reference counting."""
    return numba.njit(forceinline=True, **_STEP_OPTIONS)(function)


def routine(function: Function) -> Any:
    """Like `inlined`, for a function that is long enough to be worth a call."""
    return numba.njit(**_STEP_OPTIONS)(function)


def entry(function: Function) -> Any:
    """A compiled function for Python to call, kept on disk where there is a writable cache."""
    # numba names a cache after the function and watches only its file, so the name has to cover the callees.
    function.__qualname__ += "_" + _digest(Path(inspect.getfile(function)))
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True)(function)
    with contextlib.suppress(RuntimeError):
        compiled._cache = _QuickCache(function)
    return compiled


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all of numba's compiler, which is half of a short run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def implements(generic: Function, rows_class: type) -> Callable[[Function], Function]:
    """Makes a function the body of `generic` wherever its first argument is a `rows_class`."""

    def register(body: Function) -> Function:
        @overload(generic, strict=False, jit_options={"forceinline": True, **_STEP_OPTIONS})
        def choose(rows: Any, *arguments: Any) -> Function | None:
            return body if rows.instance_class is rows_class else None

        return body

    return register


_STEP_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@cache
def _digest(source_file: Path) -> str:
    """Of all that a function in this file can compile in: its own package, the constants, and this module."""
    root = Path(__file__).parent
    package = (
        root / source_file.relative_to(root).parts[0] if source_file.is_relative_to(root) else source_file
    )
    sources = [*sorted(package.rglob("*.py")), *sorted((root / "model").rglob("*.py")), Path(__file__)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
