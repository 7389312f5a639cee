"""Compile a function with Numba, keeping its signature for the type checker."""

import threading
from collections.abc import Callable
from functools import update_wrapper
from types import FunctionType
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import carray, config, typeof, types
from numba.extending import intrinsic, register_jitable

from cgt.solvers.tuned.jit import cache

if TYPE_CHECKING:
    from numba.core.base import BaseContext

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on the first call, to run without the GIL, and cache on disk where possible.

    Only Python calls a kernel, and only by position. What kernels call is `inline`.
    """
    return function if config.DISABLE_JIT else cast(Function, Kernel(function, lean=False))


def lean_kernel(function: Function) -> Function:
    """Make a `kernel` of a function that returns no array, so that it need count no references."""
    return function if config.DISABLE_JIT else cast(Function, Kernel(inline(function), lean=True))


def inline(function: Function) -> Function:
    """Let kernels call a plain function, at no cost. Python still calls it uncompiled."""
    register_jitable(forceinline=True)(function)
    return function


class Kernel:
    """A function with a compiled form for each signature.

    It sorts calls by their types before Numba does, as the cache must act around a compilation.
    """

    def __init__(self, function: Callable[..., object], lean: bool) -> None:
        update_wrapper(self, function)
        self.function, self.lean = function, lean
        self._by_kind: dict[object, Callable[..., object]] = {}
        self._by_signature: dict[object, Callable[..., object]] = {}
        self._compiling = threading.Lock()

    @property
    def signatures(self) -> list[object]:
        """One for each compiled form."""
        return list(self._by_signature)

    def __call__(self, *arguments: object) -> object:
        kind = _kind(arguments)
        if kind not in self._by_kind:
            signature = tuple(map(typeof, arguments))
            with self._compiling:
                if signature not in self._by_signature:
                    entry = _borrowing(self.function, arguments) if self.lean else self.function
                    path = cache.path_for(self.function, signature)
                    self._by_signature[signature], result = cache.first_call(entry, arguments, path)
                    return result
                self._by_kind[kind] = self._by_signature[signature]
        return self._by_kind[kind](*arguments)


def _kind(value: object) -> object:
    """Return a key that tells apart all that `typeof` does, in a fraction of the time."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    if isinstance(value, int):
        return type(value), value.bit_length() < 64
    return typeof(value)


def _pointer(typing: object, address: types.Type) -> tuple[object, object]:
    def emit(
        context: "BaseContext", builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]
    ) -> ir.Value:
        return builder.inttoptr(*arguments, context.get_value_type(types.voidptr))

    return types.voidptr(types.uintp), emit


pointer = intrinsic(_pointer)


def _borrowing(
    function: Callable[..., object], arguments: tuple[object, ...]
) -> Callable[..., object]:
    """Return a function for Numba that calls `function` on views of arguments like these.

    Numba counts the references to an array's owner, atomically, at each slice and each call. A view
    made by `carray` has no owner, and once all is inlined the counting is compiled away. The
    caller's own references keep the memory alive.

    It is written out as source, as a kernel cannot build a tuple of mixed types in a loop.
    """
    scope = {"__name__": __name__, "function": function, "carray": carray, "pointer": pointer}

    def view(name: str, value: object) -> str:
        if isinstance(value, np.ndarray) and value.flags.c_contiguous and value.flags.aligned:
            return f"carray(pointer({name}.ctypes.data), {name}.shape, {name}.dtype)"
        if not isinstance(value, tuple):
            return name
        items = "".join(f"{view(f'{name}[{i}]', item)}, " for i, item in enumerate(value))
        if type(value) is tuple:
            return f"({items})"
        named = f"named_{len(scope)}"
        scope[named] = type(value)
        return f"{named}({items})"

    names = [f"argument_{i}" for i in range(len(arguments))]
    views = map(view, names, arguments)
    source = f"def entry({', '.join(names)}): return function({', '.join(views)})"
    exec(compile(source, __file__, "exec"), scope)  # Numba caches only what names a real file
    entry = scope["entry"]
    assert isinstance(entry, FunctionType)
    # Symbols are named after it, and those of two kernels must differ.
    entry.__qualname__ = f"{function.__module__}.{function.__name__}".replace(".", "_")
    return entry
