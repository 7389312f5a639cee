"""What the solvers' kernels ask of the runtime, named here so that Numba need not be imported."""

from typing import Any


def shaped_like(example: Any, position: Any) -> Any:
    """The position, which must have the shape of the example."""
    return position


def entries_of(position: Any) -> Any:
    return position if isinstance(position, tuple) else (position,)


def from_entries(example: Any, entries: Any) -> Any:
    return tuple(entries) if isinstance(example, tuple) else entries[0]


def item(entries: Any, index: int) -> Any:
    """An entry of a tuple. Compiled, a load, where plain indexing would be a branch."""
    return entries[index]


def prefetch(array: Any, index: int) -> None:
    """Start to fetch an entry that will soon be read."""


ALL = (shaped_like, entries_of, from_entries, item, prefetch)
