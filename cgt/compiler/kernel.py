"""Compile a function with Numba, keeping its signature for the type checker."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import config, njit
from numba.extending import register_jitable

from cgt.compiler import cache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on the first call, to run without the GIL, and cache on disk where possible."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that never allocates or returns an array, so its slices count no references."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """Let kernels call a plain function, at no cost. Python still calls it uncompiled."""
    register_jitable(forceinline=True, no_cfunc_wrapper=True)(function)
    return function


def _compile(function: Function, **options: bool) -> Function:
    compiled = njit(nogil=True, **options)(function)
    if not config.DISABLE_JIT:
        cache.keep_kernel(compiled)
    return cast(Function, compiled)
