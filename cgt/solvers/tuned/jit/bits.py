"""Operations on 64-bit words, for use inside kernels only."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.extending import intrinsic

WORD = ir.IntType(64)
DOUBLINGS = (1, 2, 4, 8, 16, 32)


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


def _pext(typing: Any, word: Any, mask: Any) -> Any:
    """The bits of `word` under `mask`, packed at the low end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not _has_bmi2():
            return _compress_by_shifts(builder, *arguments)
        instruction = builder.module.declare_intrinsic(
            "llvm.x86.bmi.pext.64", fnty=ir.FunctionType(WORD, [WORD, WORD])
        )
        return builder.call(instruction, arguments)

    return types.uint64(types.uint64, types.uint64), emit


def _has_bmi2() -> bool:
    """NUMBA_CPU_FEATURES overrides the host, and LLVM aborts on an instruction that it lacks."""
    if not binding.get_process_triple().startswith("x86_64"):
        return False
    if config.CPU_FEATURES is not None:
        return "+bmi2" in config.CPU_FEATURES.split(",")
    try:
        return bool(binding.get_host_cpu_features().get("bmi2"))
    except RuntimeError:  # LLVM cannot tell, so Numba assumes no features
        return False


def _compress_by_shifts(builder: Any, word: Any, mask: Any) -> Any:
    """Each bit falls by the number of gaps below it, one binary digit of that number a step."""

    def fall(bits: Any, falling: Any, distance: int) -> Any:
        moved = builder.and_(bits, falling)
        return builder.or_(builder.xor(bits, moved), builder.lshr(moved, WORD(distance)))

    word = builder.and_(word, mask)
    gaps = builder.shl(builder.not_(mask), WORD(1))
    for distance in DOUBLINGS:
        odd = gaps  # becomes the bits with an odd number of gaps below them
        for shift in DOUBLINGS:
            odd = builder.xor(odd, builder.shl(odd, WORD(shift)))
        word = fall(word, odd, distance)
        gaps = builder.and_(gaps, builder.not_(odd))
    return word


popcount = cast(Callable[[np.uint64], int], intrinsic(_popcount))
ctz = cast(Callable[[np.uint64], int], intrinsic(_ctz))
pext = cast(Callable[[np.uint64, np.uint64], np.uint64], intrinsic(_pext))
