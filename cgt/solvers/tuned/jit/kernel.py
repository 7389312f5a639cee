"""Compile a function with Numba, keeping its signature for the type checker."""

import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, typeof
from numba.extending import register_jitable

from cgt.solvers.tuned.jit import cache
from cgt.solvers.tuned.jit.borrow import borrowing

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on the first call, to run without the GIL, and cache on disk where possible.

    Only Python calls a kernel, and only by position. What kernels call is `inline`.
    """
    return function if config.DISABLE_JIT else cast(Function, Kernel(function, lean=False))


def lean_kernel(function: Function) -> Function:
    """A `kernel` that never returns an array, so that its slices need count no references."""
    return function if config.DISABLE_JIT else cast(Function, Kernel(inline(function), lean=True))


def inline(function: Function) -> Function:
    """Let kernels call a plain function, at no cost. Python still calls it uncompiled."""
    register_jitable(forceinline=True)(function)
    return function


class Kernel:
    """Sorts calls by their types before Numba does, as the cache must act around a compilation."""

    def __init__(self, function: Callable[..., Any], lean: bool) -> None:
        update_wrapper(self, function)
        self.function, self.lean = function, lean
        self._by_kind: dict[object, Callable[..., Any]] = {}
        self._by_signature: dict[object, Callable[..., Any]] = {}
        self._compiling = threading.Lock()

    @property
    def signatures(self) -> list[object]:
        """One for each compiled form."""
        return list(self._by_signature)

    def __call__(self, *arguments: Any) -> Any:
        kind = _kind(arguments)
        if kind not in self._by_kind:
            signature = tuple(map(typeof, arguments))
            with self._compiling:
                if signature not in self._by_signature:
                    entry = borrowing(self.function, arguments) if self.lean else self.function
                    path = cache.path_for(self.function, signature)
                    self._by_signature[signature], result = cache.first_call(entry, arguments, path)
                    return result
                self._by_kind[kind] = self._by_signature[signature]
        return self._by_kind[kind](*arguments)


def _kind(value: Any) -> object:
    """Tells apart all that `typeof` does, in a fraction of the time."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    if isinstance(value, int):
        return type(value), value.bit_length() < 64
    return typeof(value)
