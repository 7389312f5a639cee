"""Between values and text: `str`, `repr`, `format`, f-strings and `int`."""

import re
import string
from typing import Any

from cgt.compiler.library.marks import early
from cgt.compiler.library.primitives import (
    as_int,
    ask_for_class,
    at,
    each_case,
    frozen,
    give_up,
    is_known,
    new,
    push,
    push_all,
    refuse,
    size,
)
from cgt.compiler.library.strings import String

DIGITS = string.digits + string.ascii_lowercase
BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16}
CONVERSIONS: dict[str, Any] = {"": lambda value: value, "s": str, "r": repr, "a": ascii}


def _digits(number: int, base: int, prefix: str = "") -> Any:
    result, rest = new(list), abs(number)
    while rest or not size(result):
        push(result, at(DIGITS, rest % base))
        rest //= base
    result.reverse()
    return ("-" if number < 0 else "") + prefix + frozen(result, str)


def in_binary(number: int, /) -> Any:
    return _digits(number | 0, 2, "0b")


def in_hexadecimal(number: int, /) -> Any:
    return _digits(number | 0, 16, "0x")


def to_int(value: Any = 0, /, base: Any = None) -> Any:
    if base is None and isinstance(value, int):
        return as_int(value)
    if isinstance(value, str):
        return _read_int(value, 10 if base is None else base)
    if base is not None:
        give_up()
    return as_int(value) if isinstance(value, int | float) else value.__int__()


def _read_int(text: str, base: int) -> int:
    digits, number = text.removeprefix("-"), 0
    if not digits or base < 2:
        give_up()
    for character in digits:
        digit = DIGITS.find(character)
        if not 0 <= digit < base:
            give_up()  # Python may still read it
        number = number * base + digit
    return number if size(digits) == size(text) else -number


def to_text(value: Any = "", /) -> Any:
    return each_case(_to_text, value)


def _to_text(value: Any) -> Any:
    if is_known(value):
        return str(value)
    if isinstance(value, str):
        return value
    return _written(value) if _is_written_by_repr(type(value)) else value.__str__()


@early
def _is_written_by_repr(cls: Any) -> bool:
    return cls.__str__ is object.__str__


def written(value: Any, /) -> Any:
    return each_case(_written, value)


def _written(value: Any) -> Any:
    if is_known(value):
        return repr(value)
    if isinstance(value, bool):
        return "True" if value else "False"
    if isinstance(value, int):
        ask_for_class()
        return _digits(value, 10)
    if isinstance(value, str):
        if not all(" " <= each <= "~" and each not in "'\\" for each in value):
            give_up()
        return "'" + value + "'"
    if type(value) is tuple:
        return "(" + ", ".join(map(written, value)) + ("," if size(value) == 1 else "") + ")"
    if type(value) is list:
        return "[" + ", ".join(map(written, value)) + "]"
    return refuse(_unwritten(type(value)))


@early
def _unwritten(cls: type) -> str:
    return f"writing a {cls.__name__} as text does not compile"


@early
def _unformatted(cls: type, spec: str) -> str:
    return f"this format does not compile: `{spec}`, for a {cls.__name__}"


@early
def _parsed(spec: str) -> tuple[str, int, str] | None:
    found = re.fullmatch(r"([0<>]?)(\d*)([dbox]?)", spec)
    return found and (found[1], int(found[2] or 0), found[3])


def formatted(value: Any, spec: str = "", /) -> Any:
    return each_case(_formatted, value, spec)


def _formatted(value: Any, spec: str) -> Any:
    if is_known(value) and is_known(spec):
        return format(value, spec)
    if is_known(spec) and not spec:
        return _to_text(value)
    parsed = _parsed(spec) if is_known(spec) else None
    if parsed is None or not isinstance(value, int | str):
        refuse(_unformatted(type(value), spec if is_known(spec) else "{...}"))
    padding, width, base = parsed
    if isinstance(value, str):
        if base or padding == "0":
            give_up()
        return value.rjust(width) if padding == ">" else value.ljust(width)
    text = _digits(value | 0, BASES[base])
    if padding == "0":
        return text.zfill(width)
    return text.ljust(width) if padding == "<" else text.rjust(width)


def written_out(parts: Any) -> Any:
    """An f-string, given as triples: a value, its conversion and its format."""
    result = new(list)
    _write(result, parts)
    return frozen(result, str)


def _write(result: Any, parts: Any) -> None:
    if size(parts):
        value, conversion, spec = parts[0]
        push_all(result, formatted(CONVERSIONS[conversion](value) if conversion else value, spec))
        _write(result, parts[1:])


@early
def written_early(parts: tuple[tuple[Any, str, str], ...]) -> str:
    return "".join(format(CONVERSIONS[how](value), spec) for value, how, spec in parts)


@early
def _fields(template: str, is_percent: bool) -> tuple[tuple[str, int, str], ...] | None:
    """For each field: the text before it, its argument's number, and its format."""
    if is_percent:
        template = template.replace("{", "{{").replace("}", "}}")
        template = template.replace("%s", "{}").replace("%d", "{:d}")
        if "%" in template:
            return None
    fields: list[tuple[str, int, str]] = []
    for before, name, spec, conversion in string.Formatter().parse(template):
        if conversion or "{" in (spec or "") or (name and not name.isdigit()):
            return None
        following = sum(number >= 0 for _, number, _ in fields)
        fields.append((before, -1 if name is None else int(name or following), spec or ""))
    return tuple(fields)


def _filled(fields: Any, given: Any) -> Any:
    if not is_known(fields) or fields is None:
        refuse("this format does not compile. An f-string does")
    if not fields:
        return ""
    before, number, spec = fields[0]
    return (
        before + ("" if number < 0 else formatted(given[number], spec)) + _filled(fields[1:], given)
    )


class Text(String):
    def format(self: Any, *given: Any) -> Any:
        return _filled(_fields(self, False) if is_known(self) else None, given)

    def __mod__(self: Any, given: Any) -> Any:
        items = given if isinstance(given, tuple) else (given,)
        if size(items) != self.count("%") or not all(type(each) in (int, str) for each in items):
            give_up()
        return _filled(_fields(self, True) if is_known(self) else None, items)
