"""Whether the libraries that make machine code can be used. Solves go on in Python if not."""

import functools
import importlib
import os

LLVMLITE = "llvmlite.binding"  # compiles rules and generic kernels
NUMBA = "numba"  # compiles the tuned sweeps


def is_jit_disabled() -> bool:
    """Whether the user has asked, in Numba's way, for nothing to be compiled."""
    return os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0")


def obstacle(library: str) -> str | None:
    """Say why a library cannot be used, or return None. This imports it, which is slow."""
    if is_jit_disabled():
        return "NUMBA_DISABLE_JIT is set"
    return _failure_to_import(library)


@functools.cache
def _failure_to_import(library: str) -> str | None:
    try:
        importlib.import_module(library)
    except MemoryError:
        raise
    except Exception as error:  # a shared library that will not load gives OSError, for one
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        return f"{library.partition('.')[0]} cannot be imported ({cause})"
    return None
