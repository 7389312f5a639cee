"""How much memory and how many cores this process may use, container limits included."""

import os
from pathlib import Path

from cgt.runtime import system


def resident_memory() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def free_memory() -> int:
    """Bytes that this process can still take."""
    import psutil

    return max(0, int(min([psutil.virtual_memory().available, *system.memory_headroom()])))


def cores() -> int:
    return min([os.cpu_count() or 1, *system.core_limits()])


def cache_folder() -> Path:
    if chosen := os.environ.get("CGT_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cgt")
