"""Compile a translated module, through a cache on disk where there can be one."""

import functools
import hashlib
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

from cgt.compiler import cache
from cgt.compiler.checked import NARROWING
from cgt.compiler.pipeline import InliningCompiler
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled, Place
from cgt.runtime.machine import cache_folder

KEPT = 200  # modules in the cache

ADVICE = {
    "slice<": "a slice of a tuple has no fixed length. Loop over indices, or use cgt.replace.",
    "shaped_like(": "every position must be an int, or a tuple of ints as long as the first.",
    "immutable(": "a list compiles neither in a comparison nor passed to or from a generator.",
    "apart(": "nested lists change while a generator expression reads a list. Use a loop.",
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
    checks = {"boundscheck": True, "pipeline_class": InliningCompiler} if checked else {}
    decorator: Callable[[Any], Any] = numba.njit(
        _nrt=counting, nogil=True, no_cfunc_wrapper=True, **checks
    )
    return decorator


def load(program: Program, arguments: Sequence[Sequence[Any]]) -> list[Any]:
    """The program's entries, each compiled for arguments like these."""
    if numba.config.DISABLE_JIT:
        raise NotCompiled("NUMBA_DISABLE_JIT is set, which turns the compiler off. Unset it.")
    text, places = program.write()
    module = _module(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            for function, examples in zip(module.ENTRIES, arguments, strict=True):
                function.compile(tuple(map(numba.typeof, examples)))
    except Exception as error:  # Numba has many ways to say no
        raise _explain(error, module, places) from error
    entries: list[Any] = module.ENTRIES
    return entries


@functools.cache
def _module(text: str) -> ModuleType:
    source = text.encode("utf-8")
    folder = _folder(source)
    module = ModuleType(folder.name if folder else _name(source))
    module.__file__ = (folder and _store(folder, source)) or f"<{module.__name__}>"
    sys.modules[module.__name__] = module
    exec(compile(text, module.__file__, "exec"), vars(module))
    if folder:
        for function in module.ENTRIES:
            cache.keep(function, folder)
    return module


def _name(source: bytes) -> str:
    return f"cgt_rules_{hashlib.sha256(source).hexdigest()[:32]}"


def _folder(source: bytes) -> Path | None:
    """Where a module is cached. Its machine code depends on its text and on this compiler."""
    try:
        compiler = cache.source_digest(Path(__file__).parent)
        return cache_folder().absolute() / _name(source + compiler.encode())
    except (OSError, RuntimeError):  # no source to go by, or no home folder
        return None


def _store(folder: Path, source: bytes) -> str | None:
    """A file for Numba's messages to quote. It is never read back as code."""
    path = folder / f"{folder.name}.py"
    with suppress(OSError):
        if not path.exists() or path.read_bytes() != source:
            cache.write_whole(path, source)
            cache.prune(folder.parent, "cgt_rules_*", KEPT)
        return str(path)
    return None


def _explain(error: Exception, module: ModuleType, places: dict[int, Place]) -> NotCompiled:
    message = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = map(int, re.findall(rf'{module.__name__}(?:\.py|>)(?:", line | \()(\d+)', message))
    place = next((places[line] for line in lines if line in places), None)
    if NARROWING in message:
        return NotCompiled(f"{NARROWING} Start the list with 0.0, or with 0.", place)
    calls = re.findall(r">>> (.*)", message)  # the innermost comes last
    remarks = [line for line in message.splitlines() if line and not line.startswith("Failed in")]
    detail = calls[-1] if calls else " ".join(remarks[:2]) or type(error).__name__
    for sign, advice in ADVICE.items():
        if sign in detail:
            return NotCompiled(advice, place)
    return NotCompiled(f"Numba cannot compile {detail[:120]}. Use ints, tuples and loops.", place)
