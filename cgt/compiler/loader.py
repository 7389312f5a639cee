"""Compile a translated module, through a cache on disk where there can be one."""

import functools
import hashlib
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

from cgt.compiler.pipeline import InliningCompiler
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled, Place
from cgt.runtime.machine import cache_folder

KEPT = 200  # modules in the cache

ADVICE = {
    "slice<": "a slice of a tuple has no fixed length. Loop over indices, or use cgt.replace.",
    "like(": "every position must be an int, or a tuple of ints as long as the first.",
    "immutable(": "a list compiles neither in a comparison nor passed to or from a generator.",
    "backwards(": "reversed() compiles on tuples and ranges. For a list, use [::-1].",
    "unify": "a variable, or what is returned or yielded, changes its type or its length.",
    "imprecise": "the type of an empty list's entries is unknown. Yield them instead.",
}


def inner(counting: bool, checked: bool) -> Callable[[Any], Any]:
    """Decorates the functions of a translated module."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    decorator: Callable[[Any], Any] = numba.njit(
        _nrt=counting, boundscheck=checked, pipeline_class=InliningCompiler, **wrappers
    )
    return decorator


def entry(counting: bool, checked: bool) -> Callable[[Any], Any]:
    """Decorates those that Python calls."""

    def decorate(function: Any) -> Any:
        compiled = numba.njit(_nrt=counting, nogil=True, no_cfunc_wrapper=True)(function)
        with suppress(RuntimeError):  # nowhere to write
            compiled.enable_caching()
        return compiled

    return decorate


def load(program: Program, arguments: Sequence[Sequence[Any]]) -> list[Any]:
    """The program's entries, each compiled for arguments like these."""
    text, places = program.write()
    module = _module(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            for function, examples in zip(module.ENTRIES, arguments, strict=True):
                _compile(function, tuple(map(numba.typeof, examples)))
    except Exception as error:  # Numba has many ways to say no
        raise _explain(error, module, places) from error
    entries: list[Any] = module.ENTRIES
    return entries


def _compile(function: Any, signature: tuple[Any, ...]) -> None:
    try:
        function.compile(signature)
    except numba.core.errors.NumbaError:
        raise
    except Exception:  # a damaged cache, or a full disk
        function._cache.disable()
        function.compile(signature)


@functools.cache
def _module(text: str) -> ModuleType:
    digest = hashlib.sha256(text.encode() + _toolchain()).hexdigest()[:32]
    module = ModuleType(f"cgt_rules_{digest}")
    module.__file__ = _store(module.__name__, text) or f"<{module.__name__}>"
    sys.modules[module.__name__] = module
    exec(compile(text, module.__file__, "exec"), vars(module))
    return module


@functools.cache
def _toolchain() -> bytes:
    """All that the machine code depends on beside the text. Numba adds its own version."""
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def _store(name: str, text: str) -> str | None:
    """Numba caches only what has a file. The file is never read back as code."""
    try:
        cache = cache_folder().absolute()
        path = cache / name / f"{name}.py"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
                file.write(text)
            os.replace(file.name, path)
            for old in sorted(cache.glob("cgt_rules_*"), key=os.path.getmtime)[:-KEPT]:
                shutil.rmtree(old, ignore_errors=True)
    except (OSError, RuntimeError):
        return None
    return str(path)


def _explain(error: Exception, module: ModuleType, places: dict[int, Place]) -> NotCompiled:
    message = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = map(int, re.findall(rf'{module.__name__}(?:\.py|>)(?:", line | \()(\d+)', message))
    place = next((places[line] for line in lines if line in places), None)
    calls = re.findall(r">>> (.*)", message)  # the innermost comes last
    remarks = [line for line in message.splitlines() if line and not line.startswith("Failed in")]
    detail = calls[-1] if calls else " ".join(remarks[:2]) or type(error).__name__
    for sign, advice in ADVICE.items():
        if sign in detail:
            return NotCompiled(advice, place)
    return NotCompiled(f"Numba cannot compile {detail[:120]}. Use ints, tuples and loops.", place)
