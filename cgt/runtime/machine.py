"""How much memory and how many cores this process may use, container limits included."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def resident_memory() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def free_memory() -> int:
    """Bytes that this process can still take."""
    import psutil

    bounds = [psutil.virtual_memory().available, *container_headroom()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            bounds.append(address_space - process.memory_info().vms)
    return max(0, int(min(bounds)))


def return_free_memory() -> None:
    """GNU's allocator keeps what is freed in the middle of its heap, until it is told."""
    import ctypes

    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def container_headroom() -> Iterator[int]:
    """What is left under each memory limit above this process, in either version of cgroups."""
    for folder in _groups("memory"):
        for limit, usage, cache in (
            ("memory.max", "memory.current", ""),
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
        ):
            with suppress(OSError, ValueError):  # no such file, or "max"
                left = int((folder / limit).read_text()) - int((folder / usage).read_text())
                # The kernel gives up cached files before it refuses memory.
                words = (folder / "memory.stat").read_text().split()
                stat = dict(zip(words[::2], words[1::2], strict=False))
                yield left + sum(int(stat.get(f"{cache}{k}active_file", 0)) for k in ("", "in"))


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    bounds = [count or 1]
    for folder in _groups("cpu"):
        with suppress(OSError, ValueError):
            quota, period = map(int, (folder / "cpu.max").read_text().split())
            bounds.append(math.ceil(quota / period))
    return min(bounds)


def cache_folder() -> Path:
    if chosen := os.environ.get("CGT_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cgt")


def is_jit_disabled() -> bool:
    """Whether the user has asked, in Numba's way, for nothing to be compiled."""
    return os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0")


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group and all above it."""
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (CGROUPS / controllers / part for part in (group, *group.parents))
