"""Hand a kernel views of its arrays that own nothing.

Numba counts the references to an array's owner, atomically, at each slice and each call. A view
made by `carray` has no owner, and once all is inlined the counting is compiled away. The caller's
own references keep the memory alive.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import carray, types
from numba.extending import intrinsic


def _pointer(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(*arguments, context.get_value_type(types.voidptr))

    return types.voidptr(types.uintp), emit


pointer = intrinsic(_pointer)


def borrowing(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """A function for Numba that takes arguments like these, and calls `function` on views of them.

    It is written out as source, as a kernel cannot build a tuple of mixed types in a loop.
    """
    scope = {"__name__": __name__, "function": function, "carray": carray, "pointer": pointer}

    def view(name: str, value: Any) -> str:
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
    entry: Any = scope["entry"]
    # Symbols are named after it, and those of two kernels must differ.
    entry.__qualname__ = f"{function.__module__}.{function.__name__}".replace(".", "_")
    return entry  # type: ignore[no-any-return]
