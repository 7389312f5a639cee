"""Keep machine code on disk, and load it only if it is whole and made from today's source.

Numba's own cache looks at a function's own file alone, and runs whatever bytes it finds. Here each
compiled form is one file that starts with its checksum and is put in place by one rename. There is
no index for two processes to fight over.
"""

# mypy: allow-subclassing-any

import functools
import hashlib
import os
import pickle
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from cgt.compiler import IMPORTED_AT
from cgt.runtime.machine import cache_folder

PACKAGE = Path(__file__).parent.parent
KEPT_VERSIONS = 8  # of the package's kernels: several installations may share one cache
CHECKSUM_BYTES = hashlib.sha256().digest_size


class CheckedCache(NullCache):
    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self.folder, self.function = folder, function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            path = self._path(signature, context.codegen())
            stored = path.read_bytes()
        except OSError:
            return None
        checksum, code = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if checksum != _checksum(path, code):
            return None  # Numba compiles anew, and saves over the damage
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        code = serialize.dumps(result._reduce())
        with suppress(OSError):  # a full disk, or nowhere to write
            path = self._path(signature, result.codegen)
            write_whole(path, _checksum(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        code = self.function.__code__
        function = self.function.__module__, code.co_qualname, code.co_firstlineno
        target = sys.version, numba.__version__, codegen.magic_tuple(), numba.config.BOUNDSCHECK
        key = hashlib.sha256(repr((function, signature, target)).encode()).hexdigest()
        return self.folder / f"{key[:32]}.nbc"


def _checksum(path: Path, code: bytes) -> bytes:
    """It covers the name, so that no file can pass for another."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + code).digest()


def keep(compiled: Any, folder: Path) -> None:
    """Cache what `njit` returned, in a folder whose name stands for all the source behind it."""
    compiled._cache = CheckedCache(folder, compiled.py_func)


def keep_kernel(compiled: Any) -> None:
    """Cache what `njit` returned, if the package's source is all that it depends on."""
    function = compiled.py_func
    in_package = Path(function.__code__.co_filename).is_relative_to(PACKAGE)
    if in_package and not function.__closure__ and (folder := _kernel_folder()):
        keep(compiled, folder)


@functools.cache
def _kernel_folder() -> Path | None:
    try:
        digest = source_digest(PACKAGE)
        root = Path(numba.config.CACHE_DIR or cache_folder()).absolute()
    except (OSError, RuntimeError):  # no source to go by, or no home folder
        return None
    folder = root / f"cgt_kernels_{digest[:32]}"
    with suppress(OSError):  # a cache that is read-only still serves
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)  # in use, so the last to be pruned
        prune(root, "cgt_kernels_*", KEPT_VERSIONS)
    return folder


@functools.cache
def source_digest(folder: Path) -> str:
    """A digest of the Python files below a folder. OSError if they may not be the code that runs.

    A process that outlives an upgrade must not store its old code under the new digest.
    """
    paths = sorted(map(str, folder.rglob("*.py")))
    if not paths:
        raise OSError(f"{folder} holds no source")
    digest = hashlib.sha256()
    for path in paths:
        with open(path, "rb", buffering=0) as file:
            text, changed = file.read(), os.fstat(file.fileno()).st_mtime
        if IMPORTED_AT < changed <= time.time():
            raise OSError(f"{path} has changed since the package was imported")
        digest.update(repr((path.removeprefix(str(folder)), len(text))).encode() + text)
    return digest.hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Readers find the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def prune(root: Path, pattern: str, kept: int) -> None:
    """Remove all but the newest of these folders."""
    with suppress(OSError):  # another process is pruning too
        for old in sorted(root.glob(pattern), key=os.path.getmtime)[:-kept]:
            shutil.rmtree(old, ignore_errors=True)
