"""Keep machine code on disk, and load it only if it is whole and made from today's source.

Numba's own cache looks at a function's own file alone, runs whatever bytes it finds, and has an
index for processes to fight over. So it only ever sees a private folder, which lasts for one call.
What it writes there is kept as one file that starts with its checksum and is put in place by one
rename.
"""

import functools
import hashlib
import os
import pickle
import re
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numba
import psutil
from numba import config, njit

from cgt.runtime.machine import cache_folder

PACKAGE = Path(__file__).parents[3]
KEPT_VERSIONS = 8  # of the package's kernels: several installations may share one cache
VERSION_NAME = "cgt_kernels_[0-9a-f]{32}"
KERNEL_NAME = r"[0-9a-f]{32}\.(kernel|tmp)"
CHECKSUM_BYTES = hashlib.sha256().digest_size

Function = Callable[..., object]
Files = dict[str, bytes]  # by their paths within Numba's folder

_configuring = threading.Lock()


def path_for(function: Function, signature: object) -> Path | None:
    """Return where a compiled form is kept, or None if it depends on more than cgt's source."""
    code = function.__code__
    if function.__closure__ or not Path(code.co_filename).is_relative_to(PACKAGE):
        return None
    if not (folder := _version_folder()):
        return None
    # Numba tells processors apart by itself, so one file may serve several.
    where = code.co_filename, code.co_qualname, code.co_firstlineno
    target = sys.version, numba.__version__, config.BOUNDSCHECK
    key = hashlib.sha256(repr((where, signature, target)).encode()).hexdigest()
    return folder / f"{key[:32]}.kernel"


def first_call(
    function: Function, arguments: tuple[object, ...], path: Path | None
) -> tuple[Function, object]:
    """Load or compile a function by calling it, and return the compiled form and the result.

    Later calls must have the same types, as the folder that Numba knows is gone by then.
    """
    if path is not None:
        with ExitStack() as stack:
            stored = _load(path)
            try:
                private = TemporaryDirectory(prefix="cgt-", ignore_cleanup_errors=True)
                folder = Path(stack.enter_context(private))
                _unpack(stored, folder)
                compiled = _cached_in(folder, function)
            except (OSError, RuntimeError):  # the second is Numba's, for nowhere to write
                pass
            else:
                try:
                    result = compiled(*arguments)
                except OSError:  # a full disk: it is compiled, but neither saved nor yet run
                    return compiled, compiled(*arguments)
                with suppress(OSError):  # a full disk, or nowhere to write
                    if (files := _pack(folder)) != stored:
                        _store(path, files)
                return compiled, result
    compiled = njit(nogil=True)(function)
    return compiled, compiled(*arguments)


def _cached_in(folder: Path, function: Function) -> Function:
    """Have Numba compile a function on its first call, with its cache in one folder."""
    # Numba reads these settings as it decorates. With its other locators it might go elsewhere.
    with _configuring:
        before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), "UserProvidedCacheLocator"
        try:
            compiled: Function = njit(nogil=True, cache=True)(function)
        finally:
            config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before
    return compiled


def _pack(folder: Path) -> Files:
    paths = filter(Path.is_file, folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def _unpack(files: Files, folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _load(path: Path) -> Files:
    """Read a kernel's files, or none if it is missing or damaged. Numba then compiles it anew."""
    try:
        stored = path.read_bytes()
    except OSError:
        return {}
    checksum, content = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    return pickle.loads(content) if checksum == _checksum(path, content) else {}


def _store(path: Path, files: Files) -> None:
    """Write a kernel's files so that readers find the old or the new, never a part."""
    if path.parent.name != _version():  # a sweep imported late may be of a later version
        return
    content = pickle.dumps(files)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(_checksum(path, content) + content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _checksum(path: Path, content: bytes) -> bytes:
    """Hash a file's content with its name, so that no file can pass for another."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + content).digest()


@functools.cache
def _version_folder() -> Path | None:
    try:
        with _configuring:
            root = Path(config.CACHE_DIR or cache_folder()).absolute()
        folder = root / _version()
    except (OSError, RuntimeError, psutil.Error):  # no home folder, or no source to go by
        return None
    with suppress(OSError):  # a cache that is read-only still serves; or another is pruning too
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)  # in use, so the last to be pruned
        prune(root)
    return folder


def prune(root: Path) -> None:
    """Remove the kernels of all but the latest versions, and no file that cgt has not written."""
    for old in sorted(_named(root, VERSION_NAME), key=os.path.getmtime)[:-KEPT_VERSIONS]:
        with suppress(OSError):  # it holds something else too
            for path in _named(old, KERNEL_NAME):
                path.unlink()
            old.rmdir()


def _named(folder: Path, pattern: str) -> list[Path]:
    paths = [path for path in folder.iterdir() if re.fullmatch(pattern, path.name)]
    return [path for path in paths if not path.is_symlink()]


def _version() -> str:
    """Name this version of cgt's source. Raise OSError if that may not be the code that runs.

    A process that outlives an upgrade must not store its old code under the new name.
    """
    paths = sorted(map(str, PACKAGE.rglob("*.py")))
    if not paths:
        raise OSError(f"{PACKAGE} holds no source")
    digest = hashlib.sha256()
    for path in paths:
        with open(path, "rb", buffering=0) as file:
            text, changed = file.read(), os.fstat(file.fileno()).st_mtime
        if _started() < changed <= time.time():
            raise OSError(f"{path} has changed since this process started")
        digest.update(repr((path.removeprefix(str(PACKAGE)), len(text))).encode() + text)
    return f"cgt_kernels_{digest.hexdigest()[:32]}"


@functools.cache
def _started() -> float:
    """Return when this process started, which is before it imported any source."""
    return psutil.Process().create_time()
