"""All that differs between Linux, macOS and Windows. No other module asks which one this is."""

import errno
import io
import math
import mmap
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

T = TypeVar("T")

LINUX, WINDOWS = sys.platform == "linux", sys.platform == "win32"
CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
PAUSES = (0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 1.0, 2.0)  # seconds, between tries at a busy file
UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY)  # by a file system
LITTER = {
    *(".ds_store", ".fseventsd", ".localized", ".spotlight-v100", ".trashes", "icon\r"),
    *("$recycle.bin", "desktop.ini", "system volume information", "thumbs.db"),
    *(".directory", "lost+found"),
}

# Limits on this process


def core_limits() -> Iterator[int]:
    """Yield each limit on this process's cores: its affinity, and the quotas of its cgroups."""
    if hasattr(os, "sched_getaffinity"):
        yield len(os.sched_getaffinity(0))
    for folder in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, " ".join(_read(folder / name) for name in names).split())
                if quota > 0:
                    yield math.ceil(quota / period)


def memory_headroom() -> Iterator[int]:
    """Yield the bytes left under each limit on this process: its address space and its cgroups."""
    import psutil

    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            yield address_space - process.memory_info().vms
    for folder in _groups("memory"):
        for limit, usage, prefix in (
            ("memory.max", "memory.current", ""),
            ("memory.high", "memory.current", ""),  # past which it would crawl
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
        ):
            with suppress(OSError, ValueError):
                left = int(_read(folder / limit)) - int(_read(folder / usage))
                # The kernel gives up cached files before it refuses memory.
                words = _read(folder / "memory.stat").split()
                stat = dict(zip(words[::2], words[1::2], strict=False))
                cached = (stat.get(prefix + key, 0) for key in ("active_file", "inactive_file"))
                yield left + sum(map(int, cached))


def _groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's cgroup and of all above it."""
    with suppress(OSError):
        for line in _read(MEMBERSHIP).splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (CGROUPS / controllers / part for part in (group, *group.parents))


def _read(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def most_pipes_awaited() -> int:
    """Return how many pipes can be waited for at once."""
    return 60 if WINDOWS else sys.maxsize


def most_open_files() -> int:
    return os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else 512


# Memory


def zeroed_pages(size: int) -> mmap.mmap:
    """Map `size` bytes of zeros, in huge pages if possible. They take no memory until used."""
    try:
        pages = mmap.mmap(-1, size) if WINDOWS else mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except OSError:
        raise MemoryError from None
    if LINUX:
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
    return pages


def can_give_back() -> bool:
    """Whether `give_back` can be counted on. macOS takes the advice, but need not follow it."""
    return LINUX


def give_back(pages: mmap.mmap, start: int, size: int) -> None:
    """Free some whole pages. Those of a file can be read again; others are lost."""
    if not WINDOWS:
        pages.madvise(mmap.MADV_DONTNEED, start, size)


def trim_heap() -> None:
    """Return freed memory to the system. glibc keeps what is freed in the middle of its heap."""
    if LINUX:
        import ctypes

        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)


# Files


def is_litter(name: str) -> bool:
    """Whether a file is one that a system leaves in folders unasked."""
    return name.lower() in LITTER or name.startswith("._")


def patiently(action: Callable[[], T]) -> T:
    """Open, replace or remove a file. Retry on Windows, which refuses while it is in use."""
    for pause in PAUSES if WINDOWS else ():
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def sync_file(file: IO[bytes]) -> None:
    """Make what has been written to a file outlast a loss of power."""
    file.flush()
    _sync(file.fileno())


def _sync(descriptor: int) -> None:
    """Flush a file to the disk. On macOS that takes F_FULLFSYNC, to empty the drive's cache."""
    if not WINDOWS:
        import fcntl

        if hasattr(fcntl, "F_FULLFSYNC"):
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            except OSError as error:
                if error.errno not in UNSUPPORTED:
                    raise
            else:
                return
    os.fsync(descriptor)


def sync_folder(path: Path) -> None:
    """Make a rename in a folder outlast a loss of power, where the system allows that."""
    with suppress(OSError):
        folder = os.open(path, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def reserve(file: IO[bytes], size: int) -> None:
    """Allocate a file's space now, as a full disk would otherwise crash a write to its mapping."""
    file.truncate(size)
    if hasattr(os, "posix_fallocate"):
        os.posix_fallocate(file.fileno(), 0, size)


# Standard streams


class _Redirected(io.FileIO):
    """Standard output on Windows, which reports a closed pipe as EINVAL, and not as EPIPE."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def set_up_streams() -> None:
    """Use UTF-8 and line feeds for files and pipes. A terminal shows what it lacks as escapes."""
    if WINDOWS and sys.stdout is sys.__stdout__ and sys.stdout and not sys.stdout.isatty():
        redirected = _Redirected(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(redirected), "utf-8")
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors=errors)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(newline="\n")
