"""Read a text file, however it was saved."""

import codecs
import sys
from pathlib import Path

from cgt.errors import InputError


def read_text(name: str, advice: str = "Save it as CSV, with a position a line.") -> str:
    """The name - is standard input. `advice` is for a file that is not text."""
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data:
        raise InputError(f"{name} is not text. {advice}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
