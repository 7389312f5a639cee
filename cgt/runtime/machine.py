"""The memory, the cores and the cache folder that this process may use."""

import os
from pathlib import Path

from cgt.runtime import system


def resident_memory() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def free_memory() -> int:
    """Return how many bytes this process can still take, container limits included."""
    import psutil

    return max(0, int(min([psutil.virtual_memory().available, *system.memory_headroom()])))


def cores() -> int:
    return min([os.cpu_count() or 1, *system.core_limits()])


def cache_folder() -> Path:
    """Return where compiled code is kept. Raise RuntimeError if that needs a missing home."""
    if chosen := os.environ.get("CGT_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("cgt", appauthor=False).expanduser()
