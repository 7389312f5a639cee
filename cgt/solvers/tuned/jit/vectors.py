"""Vectors of 64 bytes, and words, at bare addresses. For use inside kernels only.

LLVM makes each operation one instruction with AVX-512, two with AVX2, and four with SSE2 or NEON.
An address need not be aligned, and nothing checks it.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, Self, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

if TYPE_CHECKING:
    from numba.core.base import BaseContext

WORDS, BYTES = 8, 64  # of a vector
WORD = ir.IntType(64)
VECTOR = ir.VectorType(WORD, WORDS)


class Vector(Protocol):
    """Eight unsigned words. Each operator acts on them one by one."""

    def __or__(self, other: Self) -> Self: ...
    def __and__(self, other: Self) -> Self: ...
    def __xor__(self, other: Self) -> Self: ...
    def __lshift__(self, other: Self) -> Self: ...
    def __rshift__(self, other: Self) -> Self: ...


class VectorType(types.Type):  # type: ignore[misc]
    """Numba's type for a `Vector`."""


class VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: object, kind: types.Type) -> None:
        super().__init__(manager, kind, VECTOR)


register_model(VectorType)(VectorModel)
vector = VectorType("cgt_vector")


def _loader(kind: types.Type, held: ir.Type) -> object:
    def load(typing: object, address: types.Type) -> tuple[object, object]:
        def emit(
            context: "BaseContext",
            builder: ir.IRBuilder,
            signature: object,
            arguments: list[ir.Value],
        ) -> ir.Value:
            return builder.load(builder.inttoptr(arguments[0], held.as_pointer()), align=1)

        return kind(types.int64), emit

    return intrinsic(load)


def _storer(kind: types.Type, held: ir.Type) -> object:
    def store(typing: object, address: types.Type, value: types.Type) -> tuple[object, object]:
        def emit(
            context: "BaseContext",
            builder: ir.IRBuilder,
            signature: object,
            arguments: list[ir.Value],
        ) -> ir.Value:
            builder.store(arguments[1], builder.inttoptr(arguments[0], held.as_pointer()), align=1)
            return context.get_dummy_value()

        return types.none(types.int64, kind), emit

    return intrinsic(store)


def _repeated(typing: object, word: types.Type) -> tuple[object, object]:
    def emit(
        context: "BaseContext", builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]
    ) -> ir.Value:
        result = VECTOR(None)
        for index in range(WORDS):
            result = builder.insert_element(result, arguments[0], WORD(index))
        return result

    return vector(types.int64), emit


def _blend(
    typing: object, count: types.Type, first: types.Type, rest: types.Type
) -> tuple[object, object]:
    """Take the lowest `count` bytes, from 0 to 64, of `first`, and the others of `rest`."""

    def emit(
        context: "BaseContext", builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]
    ) -> ir.Value:
        count, first, rest = arguments
        octets = ir.VectorType(ir.IntType(8), BYTES)
        one = builder.insert_element(octets(None), builder.trunc(count, octets.element), WORD(0))
        counts = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), BYTES)(None))
        wanted = builder.icmp_signed("<", octets(list(range(BYTES))), counts)
        first, rest = builder.bitcast(first, octets), builder.bitcast(rest, octets)
        return builder.bitcast(builder.select(wanted, first, rest), VECTOR)

    return vector(types.int64, vector, vector), emit


def _define(operators: list[Callable[..., object]], instruction: str) -> None:
    def typed(typing: object, one: types.Type, other: types.Type) -> tuple[object, object]:
        def emit(
            context: "BaseContext",
            builder: ir.IRBuilder,
            signature: object,
            arguments: list[ir.Value],
        ) -> ir.Value:
            return getattr(builder, instruction)(*arguments)

        return vector(vector, vector), emit

    apply = intrinsic(typed)

    def choose(one, other):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
        return (lambda one, other: apply(one, other)) if one == other == vector else None

    for each in operators:
        overload(each, jit_options={"forceinline": True})(choose)


_define([operator.or_, operator.ior], "or_")
_define([operator.and_], "and_")
_define([operator.xor], "xor")
_define([operator.lshift], "shl")
_define([operator.rshift], "lshr")

load = cast(Callable[[int], Vector], _loader(vector, VECTOR))
store = cast(Callable[[int, Vector], None], _storer(vector, VECTOR))
load_word = cast(Callable[[int], int], _loader(types.int64, WORD))
store_word = cast(Callable[[int, int], None], _storer(types.int64, WORD))
repeated = cast(Callable[[int], Vector], intrinsic(_repeated))
blend = cast(Callable[[int, Vector, Vector], Vector], intrinsic(_blend))
