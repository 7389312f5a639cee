"""Read a user's text file. This is the one place where its bytes become text."""

import math
import os
import sys
from pathlib import Path

from cgt.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(name: str, advice: str = "Save it as CSV, with a position a line.") -> str:
    """Read a file, or standard input for the name -. `advice` is for a file that is not text."""
    path = Path(os.path.expanduser(name))  # Path.expanduser fails on a name such as ~a.csv
    try:
        data = sys.stdin.buffer.read() if name == "-" else path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    return decoded(data, name, advice)


def decoded(data: bytes, name: str, advice: str) -> str:
    """Turn the bytes of the file `name` into text."""
    from charset_normalizer import from_bytes

    # No threshold, since boards and graph6 are nothing like prose. And an encoding that the text
    # declares is out of date once an editor has saved it again.
    matches = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Its ranking goes by the look of the text, and prefers cp1252 for UTF-8 such as 3×4.
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {advice}")
    return str(match)
