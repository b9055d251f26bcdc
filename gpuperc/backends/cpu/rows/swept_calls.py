"""Calls a compiled function by its address.

numba copies a function into every function that reaches it, however indirectly, and optimises each copy anew.
The search of swept rows is long and lies under all of the matching, so that would triple the time to compile.
"""

from typing import Any

from numba import types
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic

from ..simd import INTEGER


@intrinsic
def address_of(typing_context: Any, function: Any, arguments: Any) -> Any:
    """Where the function's code for a tuple of arguments like these is, in this process."""
    result = function.dispatcher.get_compile_result(types.int64(*arguments))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.add_linking_libs([result.library])
        return builder.ptrtoint(context.declare_function(builder.module, result.fndesc), INTEGER)

    return types.int64(function, arguments), emit


@intrinsic
def call_at(typing_context: Any, address: Any, arguments: Any) -> Any:
    """The function must return an integer, and the arguments must have the types that `address_of` saw."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function_type = context.call_conv.get_function_type(types.int64, tuple(arguments))
        function = builder.inttoptr(values[0], function_type.as_pointer())
        given = unpack_tuple(builder, values[1])
        return context.call_conv.call_function(builder, function, types.int64, tuple(arguments), given)[1]

    return types.int64(address, arguments), emit
