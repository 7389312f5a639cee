"""Write the values that rules read, parameters included, into the compiled module."""

from collections.abc import Sequence
from typing import Any

LONGEST_TUPLE = 100  # entries; Numba slows to a crawl on longer ones
LARGEST_NEST = 400  # entries in a tuple of tuples, for the same reason
LARGEST_TABLE = 1 << 20


class Unwritable(Exception):
    """This value has no compiled form that means the same."""


def fits(number: object) -> bool:
    return isinstance(number, int) and -(2**63) <= number < 2**63


def is_scalar(value: object) -> bool:
    return value is None or isinstance(value, int | float | str)


def is_data(value: object) -> bool:
    """Whether this is a value to compute with, rather than an object with methods to compile."""
    plain = type(value) in (tuple, list, range, set, frozenset, dict)
    return plain or is_scalar(value) or type(value).__module__ == "numpy"


def write(value: Any) -> str:
    """An expression for a value."""
    if isinstance(value, int) and not isinstance(value, bool):
        if not fits(value):
            raise Unwritable("a constant does not fit in 64 bits. Split it over a tuple.")
        return repr(int(value))
    if type(value) is float:
        return f"float({str(value)!r})"
    if value is None or type(value) in (bool, str):
        return repr(value)
    if type(value) not in (tuple, list, range):
        raise Unwritable(
            f"a constant of type {type(value).__name__} does not compile. Use a tuple of ints."
        )
    if _size(value) > LARGEST_TABLE:
        raise Unwritable(f"a table has over {LARGEST_TABLE:,} entries. Compute them instead.")
    if is_rows(value):
        raise Unwritable("a large or ragged table compiles only if it is indexed or looped over.")
    if any(type(entry) in (list, range) for entry in value):
        raise Unwritable("lists nested this deep do not compile. Use tuples.")
    if len(value) > LONGEST_TUPLE and all(map(fits, value)):
        return f"rt.table({[int(entry) for entry in value]})"
    return f"({''.join(write(entry) + ', ' for entry in value)})" if value else "rt.table([])"


def is_rows(value: Any) -> bool:
    """Whether this is a table of ints in rows, too ragged or too large to be one tuple."""
    return (
        type(value) in (tuple, list)
        and _size(value) <= LARGEST_TABLE
        and all(type(row) in (tuple, list, range) and all(map(fits, row)) for row in value)
        and (
            len(set(map(len, value))) > 1
            or len(value) > LONGEST_TUPLE
            or _size(value) > LARGEST_NEST
            or any(type(row) is not tuple for row in value)
        )
    )


def write_rows(value: Sequence[Sequence[int]]) -> str:
    return f"rt.rows({[[int(entry) for entry in row] for row in value]})"


def _size(value: Any) -> int:
    if type(value) is range:
        return len(value[: LARGEST_TABLE + 1])
    return sum(map(_size, value)) if type(value) in (tuple, list) else 1
