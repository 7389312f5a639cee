"""Operations on 64-bit words, for use inside kernels only."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _popcount(typing: Any, word: Any) -> Any:
    """The number of set bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(*arguments)

    return types.int64(types.uint64), emit


def _ctz(typing: Any, word: Any) -> Any:
    """The index of the lowest set bit, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(*arguments, ir.IntType(1)(0))

    return types.int64(types.uint64), emit


popcount = cast(Callable[[np.uint64], int], intrinsic(_popcount))
ctz = cast(Callable[[np.uint64], int], intrinsic(_ctz))
