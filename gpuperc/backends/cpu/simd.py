"""A SIMD value for numba: eight 32-bit words, each in a 64-bit element so that they multiply widely.

LLVM lowers it to AVX-512, AVX2 or NEON. The operators &, |, ^ and ~ take vectors and integers alike.
The upper half of an element is undefined, except after `load` or an & with something loaded.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

VECTOR_WIDTH = 8
WORD = ir.IntType(32)
INTEGER = ir.IntType(64)
VECTOR = ir.VectorType(INTEGER, VECTOR_WIDTH)

WordVector = Any


class WordVectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="WordVector")


vector_type = WordVectorType()


@register_model(WordVectorType)
class _WordVectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


def widened(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """An LLVM value as a 64-bit integer, unless it is a vector."""
    return value if numba_type == vector_type else context.cast(builder, value, numba_type, types.int64)


def spread(builder: Any, value: Any) -> Any:
    """An LLVM value as a vector."""
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(ir.Undefined), value, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(WORD, VECTOR_WIDTH)(None))


def combine(builder: Any, instruction: str, left: Any, right: Any) -> Any:
    """Emits a binary instruction, which stays scalar unless an operand is a vector."""
    if VECTOR in (left.type, right.type):
        left = spread(builder, left)
        right = spread(builder, right)
    return getattr(builder, instruction)(left, right)


def _define_operator(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = (widened(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
            return combine(builder, instruction, *operands)

        return vector_type(left, right), emit

    @overload(function, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if vector_type in (left, right) else None


for _function, _instruction in [(operator.and_, "and_"), (operator.or_, "or_"), (operator.xor, "xor")]:
    _define_operator(_function, _instruction)


@overload(operator.invert, jit_options={"forceinline": True})
def _invert(value):  # type: ignore[no-untyped-def]
    return (lambda value: value ^ -1) if value == vector_type else None


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = widened(context, builder, values[1], signature.args[1])
    return builder.bitcast(builder.gep(array.data, [index]), ir.VectorType(WORD, VECTOR_WIDTH).as_pointer())


@intrinsic
def load(typing_context: Any, words: Any, index: Any) -> Any:
    """`words[index : index + VECTOR_WIDTH]` of a contiguous uint32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.load(_address(context, builder, signature, values), align=4), VECTOR)

    return vector_type(words, index), emit


@intrinsic
def store(typing_context: Any, words: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        narrow = builder.trunc(values[2], ir.VectorType(WORD, VECTOR_WIDTH))
        builder.store(narrow, _address(context, builder, signature, values), align=4)

    return types.none(words, index, vector), emit


@intrinsic
def counting_from(typing_context: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return combine(
            builder, "add", widened(context, builder, values[0], first), VECTOR(list(range(VECTOR_WIDTH)))
        )

    return vector_type(first), emit


@intrinsic
def element(typing_context: Any, vector: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.int64(vector, index), emit


@intrinsic
def nonzero_mask(typing_context: Any, vector: Any) -> Any:
    """An integer whose bit i says that element i is not zero."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_unsigned("!=", values[0], VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(VECTOR_WIDTH)), INTEGER)

    return types.int64(vector), emit


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The index of the lowest set bit, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(widened(context, builder, values[0], bits), ir.IntType(1)(0))

    return types.int64(bits), emit


@intrinsic
def count_bits(typing_context: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(widened(context, builder, values[0], bits))

    return types.int64(bits), emit


@intrinsic
def unless_zero(typing_context: Any, vector: Any, otherwise: Any) -> Any:
    """`vector`, with each element that is zero taken from `otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_unsigned("!=", values[0], VECTOR(None)), *values)

    return vector_type(vector, otherwise), emit
