"""Philox4x32-10 for numba, on integers or on vectors of words."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from ...model.philox import KEY_STEPS, LOW_WORD, MULTIPLIERS
from .simd import INTEGER, combine, vector_type, widened


@intrinsic
def philox(typing_context: Any, key: Any, trial: Any, position: Any, subject: Any) -> Any:
    """The four words of the counter (low half of trial, position, high half of trial, subject).

    `key` packs the key's two words, low first. If position or subject is a vector, so are the results.
    Whatever does not depend on those stays scalar, and LLVM lifts it out of the caller's loop.
    """
    is_vector = vector_type in (position, subject)
    result = types.UniTuple(vector_type if is_vector else types.int64, 4)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def low(value: Any) -> Any:
            return combine(builder, "and_", value, INTEGER(LOW_WORD))

        def high(value: Any) -> Any:
            return combine(builder, "lshr", value, INTEGER(32))

        def mix(product: Any, word: Any, key_word: Any) -> Any:
            return combine(builder, "xor", high(product), combine(builder, "xor", word, key_word))

        packed, x, y, w = (
            widened(context, builder, *pair) for pair in zip(values, signature.args, strict=True)
        )
        z = high(x)
        key_words = [packed, high(packed)]
        for _ in range(10):
            a = combine(builder, "mul", low(x), INTEGER(MULTIPLIERS[0]))
            b = combine(builder, "mul", low(z), INTEGER(MULTIPLIERS[1]))
            x, y, z, w = mix(b, y, key_words[0]), b, mix(a, w, key_words[1]), a
            key_words = [
                builder.add(word, INTEGER(step)) for word, step in zip(key_words, KEY_STEPS, strict=True)
            ]
        return context.make_tuple(
            builder, result, [word if is_vector else low(word) for word in (x, y, z, w)]
        )

    return result(key, trial, position, subject), emit
