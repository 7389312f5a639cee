"""Operations on 64-bit words, for use inside kernels only."""

from collections.abc import Callable
from typing import cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _popcount(typing: object, word: types.Type) -> tuple[object, object]:
    """Count the set bits."""

    def emit(
        context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]
    ) -> ir.Value:
        return builder.ctpop(*arguments)

    return types.int64(types.uint64), emit


def _ctz(typing: object, word: types.Type) -> tuple[object, object]:
    """Find the lowest set bit, or give 64 if there is none."""

    def emit(
        context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]
    ) -> ir.Value:
        return builder.cttz(*arguments, ir.IntType(1)(0))

    return types.int64(types.uint64), emit


popcount = cast(Callable[[np.uint64], int], intrinsic(_popcount))
ctz = cast(Callable[[np.uint64], int], intrinsic(_ctz))
