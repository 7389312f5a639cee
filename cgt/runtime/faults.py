"""Turn an exception inside a plugin into an error that points at the plugin's own line."""

import dis
import functools
import sysconfig
import traceback
from dataclasses import FrozenInstanceError
from pathlib import Path

from cgt.errors import Error, OutOfMemory, RulesError

PACKAGE = Path(__file__).parents[1]
LIBRARIES = frozenset({"networkx", "numba", "numpy", "pandas", "scipy", "sympy"})
IMMUTABLE = "Positions must be immutable and hashable: build a new tuple, as cgt.replace does."


def is_plugin_file(filename: str) -> bool:
    """Whether code in this file belongs to a game rather than to cgt or Python."""
    path = Path(filename)
    if path.is_relative_to(PACKAGE):
        return path.is_relative_to(PACKAGE / "games")
    if "typer" in path.parts:
        return False
    in_python = path.is_relative_to(sysconfig.get_path("stdlib")) or filename.startswith("<frozen")
    return not in_python or "site-packages" in path.parts


@functools.cache
def is_users_file(filename: str) -> bool:
    """Whether a file is a user's plugin, and neither a built-in game nor a library."""
    path = Path(filename)
    if "site-packages" in path.parts and not LIBRARIES.isdisjoint(path.parts):
        return False
    return is_plugin_file(filename) and not path.is_relative_to(PACKAGE)


def plugin_line(error: BaseException) -> str:
    """Give the line of a plugin at which an error arose, as `file.py, line 7: code`."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{Path(error.filename).name}, line {error.lineno}: {(error.text or '').strip()}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_plugin_file(f.filename)]
    if not frames:
        return ""
    # A plugin may be called through a built-in game: as its subclass, or as a term of a sum.
    frames = [f for f in frames if is_users_file(f.filename) and f.line] or frames
    # The deepest line in the plugin's own folder, not in some library that it called.
    folder = Path(frames[0].filename).parent
    frame = [f for f in frames if Path(f.filename).parent == folder][-1]
    return f"{Path(frame.filename).name}, line {frame.lineno}: {frame.line}"


def reason(error: ValueError) -> str:
    """Say why a game refuses some input, with the plugin's line if the error may be a bug."""
    frames = traceback.extract_tb(error.__traceback__)
    if not any(is_users_file(frame.filename) for frame in frames) or _is_deliberate(error):
        return f"{error}."
    return f"{error}.\n  {plugin_line(error)}"


def _is_deliberate(error: BaseException) -> bool:
    """Whether an error comes from a `raise` in the plugin or cgt, and not from an operation."""
    last = error.__traceback__
    assert last is not None
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    ours = is_users_file(code.co_filename) or Path(code.co_filename).is_relative_to(PACKAGE)
    return ours and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def fault(error: Exception, doing: str) -> Error:
    """Return the error to raise in place of one from a plugin. `doing` says what was under way."""
    if isinstance(error, Error):
        return error
    if hasattr(error, "from_caller"):  # raised by a progress callback, to cancel
        raise error
    if isinstance(error, MemoryError):
        return OutOfMemory(f"Out of memory {doing}.")
    message = f"{type(error).__name__} {doing}: {error}"
    mutation = ("unhashable", "item assignment", "'tuple' object has no")
    if any(sign in str(error) for sign in mutation):
        message += f". {IMMUTABLE}"
    if isinstance(error, FrozenInstanceError):
        message += ". Games and positions are immutable: keep all state in a new position."
    line = plugin_line(error)
    blamed = RulesError(f"{message}\n  {line}" if line else message)
    blamed.__cause__ = error
    return blamed
