"""A SIMD value of sixteen 32-bit words, for reading many tiles at once.

It is twice as wide as that of simd.py, since Philox on eight words mostly waits for its own multiplications.
The operators -, &, |, ^, << and >> take vectors and integers alike, and wrap round at 32 bits.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from ....model.philox import KEY_STEPS, LOW_WORD, MULTIPLIERS

WIDTH = 16
HALF = WIDTH // 2
WideVector = Any

_WORD = ir.IntType(32)
_INTEGER = ir.IntType(64)
_WORDS = ir.VectorType(_WORD, WIDTH)
_HALF_WORDS = ir.VectorType(_WORD, HALF)
_PAIRS = ir.VectorType(_INTEGER, HALF)


class _WideVectorType(types.Type):
    pass


_wide = _WideVectorType("WideVector")


@register_model(_WideVectorType)
class _WideVectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _WORDS)


def _vector(builder: Any, value: Any) -> Any:
    """An LLVM vector as it is, or a 64-bit integer's low word in every element."""
    if value.type == _WORDS:
        return value
    first = builder.insert_element(_WORDS(ir.Undefined), builder.trunc(value, _WORD), _WORD(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _half(builder: Any, vector: Any, first: int) -> Any:
    return builder.shuffle_vector(vector, vector, _HALF_WORDS([*range(first, first + HALF)]))


def _define_operator(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*(_vector(builder, value) for value in values))

        return _wide(left, right), emit

    @overload(function, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if _wide in (left, right) else None


_define_operator(operator.sub, "sub")
_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")


def _pointer(context: Any, builder: Any, signature: Any, values: Any, vector_type: Any = _WORDS) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(array.data, [values[1]]), vector_type.as_pointer())


@intrinsic
def load(typing_context: Any, words: Any, start: Any) -> Any:
    """`words[start : start + WIDTH]` of a contiguous uint32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values), align=4)

    return _wide(words, types.int64), emit


@intrinsic
def store(typing_context: Any, words: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(_vector(builder, values[2]), _pointer(context, builder, signature, values), align=4)

    return types.none(words, types.int64, vector), emit


@intrinsic
def store_half(typing_context: Any, words: Any, start: Any, vector: Any) -> Any:
    """Stores only the first HALF elements."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        half = _half(builder, _vector(builder, values[2]), 0)
        builder.store(half, _pointer(context, builder, signature, values, _HALF_WORDS), align=4)

    return types.none(words, types.int64, vector), emit


@intrinsic
def prefetch(typing_context: Any, words: Any, start: Any) -> Any:
    """Starts to bring `words[start]` into the cache. It does no harm past the end of the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _pointer(context, builder, signature, values, ir.IntType(8))
        function_type = ir.FunctionType(ir.VoidType(), [pointer.type, _WORD, _WORD, _WORD])
        function = get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        # For reading, into every level of the cache, as data.
        builder.call(function, [pointer, _WORD(0), _WORD(3), _WORD(1)])

    return types.none(words, types.int64), emit


@intrinsic
def first_half(typing_context: Any, vector: Any) -> Any:
    """The vector with zeros in its second half. LLVM then drops all the work that led to that half."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.shuffle_vector(
            _half(builder, values[0], 0), _HALF_WORDS(None), _WORDS([*range(WIDTH)])
        )

    return _wide(vector), emit


@intrinsic
def counting_from(typing_context: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.add(_vector(builder, values[0]), _WORDS([*range(WIDTH)]))

    return _wide(types.int64), emit


@intrinsic
def look_up(typing_context: Any, words: Any, start: Any, indices: Any) -> Any:
    """`words[start + indices]`, for indices below 8."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = builder.load(_pointer(context, builder, signature, values, _HALF_WORDS), align=4)
        halves = []
        for first in (0, HALF):
            # LLVM turns this loop into one permutation.
            wanted = _half(builder, values[2], first)
            half = _HALF_WORDS(ir.Undefined)
            for place in map(_WORD, range(HALF)):
                entry = builder.extract_element(row, builder.extract_element(wanted, place))
                half = builder.insert_element(half, entry, place)
            halves.append(half)
        return builder.shuffle_vector(*halves, _WORDS([*range(WIDTH)]))

    return _wide(words, types.int64, indices), emit


@intrinsic
def negative(typing_context: Any, vector: Any) -> Any:
    """An integer whose bit i is the top bit of element i. For a difference, that says which side is less."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_signed("<", values[0], _WORDS(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _INTEGER)

    return types.int64(vector), emit


@intrinsic
def wide_philox(typing_context: Any, key: Any, trial: Any, positions: Any, subjects: Any) -> Any:
    """`philox` for a vector of positions and subjects."""
    result = types.UniTuple(_wide, 4)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def pairs(value: Any) -> Any:
            return builder.bitcast(_vector(builder, value), _PAIRS)

        def high(words: Any) -> Any:
            return builder.lshr(words, _PAIRS([32] * HALF))

        def times(words: Any, multiplier: int) -> Any:
            low = builder.and_(words, _PAIRS([LOW_WORD] * HALF))
            return builder.mul(low, _PAIRS([multiplier] * HALF))

        def one_round(state: list[Any], keys: list[Any]) -> list[Any]:
            a = times(state[0], MULTIPLIERS[0])
            b = times(state[2], MULTIPLIERS[1])
            x = builder.xor(high(b), builder.xor(state[1], pairs(keys[0])))
            z = builder.xor(high(a), builder.xor(state[3], pairs(keys[1])))
            return [x, b, z, a]

        key, trial, positions, subjects = values
        keys = [key, builder.lshr(key, _INTEGER(32))]
        # The even and the odd elements are worked out apart, each in the low half of 64 bits.
        even = [pairs(word) for word in (trial, positions, builder.lshr(trial, _INTEGER(32)), subjects)]
        odd = [even[0], high(even[1]), even[2], high(even[3])]
        for _ in range(10):
            even = one_round(even, keys)
            odd = one_round(odd, keys)
            keys = [builder.add(word, _INTEGER(step)) for word, step in zip(keys, KEY_STEPS, strict=True)]
        alternating = _WORDS([place + place % 2 * (WIDTH - 1) for place in range(WIDTH)])
        words = [
            builder.shuffle_vector(builder.bitcast(left, _WORDS), builder.bitcast(right, _WORDS), alternating)
            for left, right in zip(even, odd, strict=True)
        ]
        return context.make_tuple(builder, result, words)

    return result(types.int64, types.int64, positions, subjects), emit
