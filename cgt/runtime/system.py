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
from typing import IO, Any, TypeVar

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
    """Its affinity, and the quotas of its container in either version of cgroups."""
    if hasattr(os, "sched_getaffinity"):
        yield len(os.sched_getaffinity(0))
    for folder in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, " ".join(_read(folder / name) for name in names).split())
                if quota > 0:
                    yield math.ceil(quota / period)


def memory_headroom() -> Iterator[int]:
    """What is left of its address space, and under each limit of its container."""
    import psutil

    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            yield address_space - process.memory_info().vms
    for folder in _groups("memory"):
        for limit, usage, cache in (
            ("memory.max", "memory.current", ""),
            ("memory.high", "memory.current", ""),  # past which it would crawl
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
        ):
            with suppress(OSError, ValueError):
                left = int(_read(folder / limit)) - int(_read(folder / usage))
                # The kernel gives up cached files before it refuses memory.
                words = _read(folder / "memory.stat").split()
                stat = dict(zip(words[::2], words[1::2], strict=False))
                yield left + sum(int(stat.get(f"{cache}{k}active_file", 0)) for k in ("", "in"))


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group and all above it."""
    with suppress(OSError):
        for line in _read(MEMBERSHIP).splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (CGROUPS / controllers / part for part in (group, *group.parents))


def _read(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def most_open_files() -> int:
    return os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else 512


# Memory


def zeroed_pages(size: int) -> mmap.mmap:
    """So many bytes, in huge pages where there are any. They take no room until they are used."""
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
    """GNU's allocator keeps what is freed in the middle of its heap, until it is told."""
    if LINUX:
        import ctypes

        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)


# Files


def is_litter(name: str) -> bool:
    """Whether a file is one that a system leaves in folders unasked."""
    return name.lower() in LITTER or name.startswith("._")


def patiently(action: Callable[[], T]) -> T:
    """Open, replace or remove a file. Windows refuses for as long as someone else is at it."""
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
    """On macOS `fsync` leaves the data in the drive's cache, and F_FULLFSYNC empties that."""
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
    """Make a rename last. Windows and some file systems cannot be asked."""
    with suppress(OSError):
        folder = os.open(path, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def reserve(file: IO[bytes], size: int) -> None:
    """Take the disk for a file now, or a full one would show only as a crash in its map."""
    file.truncate(size)
    if hasattr(os, "posix_fallocate"):
        os.posix_fallocate(file.fileno(), 0, size)


# Standard streams


class _Redirected(io.FileIO):
    """Windows says that a pipe's reader has gone by EINVAL, which elsewhere could mean anything."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def set_up_streams() -> None:
    """Files and pipes are UTF-8 with LF everywhere. A terminal shows what it lacks as escapes."""
    if WINDOWS and sys.stdout is sys.__stdout__ and sys.stdout and not sys.stdout.isatty():
        redirected = _Redirected(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(redirected), "utf-8")
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors=errors)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(newline="\n")
