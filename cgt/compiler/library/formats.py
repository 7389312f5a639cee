"""Conversions between values and text: `str`, `repr`, `format`, f-strings and `int`."""

import re
import string
from collections.abc import Callable
from typing import NamedTuple, SupportsInt

from cgt.compiler.library import numpy_scalars
from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_index,
    as_int,
    ask_for_class,
    at,
    dispatch,
    freeze,
    is_known,
    is_real,
    new,
    push,
    push_all,
    refuse,
    size,
    trap,
)
from cgt.compiler.library.marks import compile_time
from cgt.compiler.library.strings import String

DIGITS = string.digits + string.ascii_lowercase
BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
CONVERSIONS: dict[str, Callable[[object], object]] = {
    "": lambda value: value,
    "s": str,
    "r": repr,
    "a": ascii,
}
MOST_DIGITS = 640  # the lowest limit that Python can be given for reading an int
SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>^=]))?(?P<sign>[-+ ]?)(?P<prefix>#?)(?P<zero>0?)"
    r"(?P<width>[0-9]{0,6})(?P<kind>[bdoxXs]?)",
    re.DOTALL,
)

Part = tuple[object, str, str]
"""A part of an f-string: a value, its conversion (such as "r") and its format."""

Field = tuple[str, int, str]
"""A field of `str.format`: the text before it, its argument's number or -1, and its format."""


def _digits(number: int, base: int, prefix: str = "") -> str:
    result: list[str] = new(list)
    rest = abs(number)
    while rest or not size(result):
        push(result, at(DIGITS, rest % base))
        rest //= base
    result.reverse()
    return ("-" if number < 0 else "") + prefix + freeze(result, str)


def bin_(number: int, /) -> str:
    return _digits(as_index(number), 2, "0b")


def hex_(number: int, /) -> str:
    return _digits(as_index(number), 16, "0x")


def to_int(value: str | SupportsInt = 0, /, base: object = NOTHING) -> int:
    return dispatch(_to_int, value, base)


def _to_int(value: str | SupportsInt, base: object) -> int:
    if isinstance(value, str):
        return _read_int(value, 10 if base is NOTHING else as_index(base))
    if base is not NOTHING:
        trap()
    return as_int(value) if is_real(value) else as_index(value.__int__())


def _read_int(text: str, base: int) -> int:
    if size(text) > MOST_DIGITS:
        trap()
    digits, number = text.removeprefix("-"), 0
    if not digits or not 2 <= base <= len(DIGITS):
        trap()
    for character in digits:
        digit = DIGITS.find(character)
        if not 0 <= digit < base:
            trap()  # Python may still read it
        number = number * base + digit
    return number if size(digits) == size(text) else -number


def to_str(value: object = "", /) -> str:
    return dispatch(_to_str, value)


def _to_str(value: object) -> str:
    if is_known(value):
        return str(value)
    if isinstance(value, str):
        return value
    if _inherits(type(value), "__str__"):
        return _repr(value)
    text = value.__str__()
    if type(text) is not str:
        trap()
    return text


@compile_time
def _inherits(cls: type, name: str) -> bool:
    """Say whether a class takes a method from `object`, and has none of its own."""
    return getattr(cls, name) is getattr(object, name)


def repr_(value: object, /) -> str:
    return dispatch(_repr, value)


def _repr(value: object) -> str:
    if is_known(value):
        return repr(value)
    if isinstance(value, bool):
        return "True" if value else "False"
    if isinstance(value, int):
        ask_for_class()
        return _digits(value, 10)
    if isinstance(value, str):
        if not all(" " <= each <= "~" and each not in "'\\" for each in value):
            trap()
        return "'" + value + "'"
    if type(value) is tuple:
        return "(" + ", ".join(map(repr_, value)) + ("," if size(value) == 1 else "") + ")"
    if type(value) is list:
        return "[" + ", ".join(map(repr_, value)) + "]"
    return refuse(_no_repr_message(type(value)))


@compile_time
def _no_repr_message(cls: type) -> str:
    return f"writing a {cls.__name__} as text does not compile"


@compile_time
def _no_format_message(cls: type, spec: str) -> str:
    return f"this format does not compile: {spec!r}, for the type {cls.__name__}"


class Spec(NamedTuple):
    """A format specification, with Python's defaults filled in."""

    fill: str
    align: str
    plus: str  # what stands before a number that is not negative
    prefix: str
    width: int
    kind: str


@compile_time
def _parsed(spec: str, cls: type) -> Spec | None:
    """Read a format, if it is one that compiles for this class."""
    found = SPEC.fullmatch(spec)
    if not found:
        return None
    fill, align, sign, prefix, zero, width, kind = found.groups("")
    if cls is str and kind in ("", "s") and not (sign or prefix or align == "="):
        align = align or "<"
    elif cls in (int, bool) and kind in BASES:
        align = align or ("=" if zero else ">")
    else:
        return None
    prefix = "0" + kind if prefix and BASES[kind] != 10 else ""
    return Spec(fill or zero or " ", align, sign.strip("-"), prefix, int(width or 0), kind)


@compile_time
def _is_formatted_by_str(cls: type) -> bool:
    """Say whether an empty format gives the same as `str`."""
    return cls in (int, bool, str) or _inherits(cls, "__format__")


def format_(value: object, spec: str = "", /) -> str:
    return dispatch(_format, value, spec)


def _format(value: object, spec: str) -> str:
    if not is_known(spec):
        refuse(_no_format_message(type(value), "{...}"))
    if type(spec) is not str:
        trap()
    if is_known(value):
        return format(value, spec)
    if isinstance(value, numpy_scalars.INTEGERS):
        value = as_index(value)
    if not spec and _is_formatted_by_str(type(value)):
        return _to_str(value)
    parsed = _parsed(spec, type(value))
    if parsed is None:
        refuse(_no_format_message(type(value), spec))
    if isinstance(value, str):
        return _padded(value, parsed.align, parsed.width, parsed.fill)
    number = as_index(value)
    digits = _digits(abs(number), BASES[parsed.kind])
    if parsed.kind == "X":
        digits = digits.upper()
    lead = ("-" if number < 0 else parsed.plus) + parsed.prefix
    if parsed.align == "=":
        return lead + digits.rjust(parsed.width - size(lead), parsed.fill)
    return _padded(lead + digits, parsed.align, parsed.width, parsed.fill)


def _padded(text: str, align: str, width: int, fill: str) -> str:
    if not width:
        return text
    if align == "^":  # unlike `center`, it always puts an odd character on the right
        return text.rjust((width + size(text)) // 2, fill).ljust(width, fill)
    return text.ljust(width, fill) if align == "<" else text.rjust(width, fill)


def f_string(parts: tuple[Part, ...]) -> str:
    """Build the string for an f-string."""
    result: list[str] = new(list)
    _write(result, parts)
    return freeze(result, str)


def _write(result: list[str], parts: tuple[Part, ...]) -> None:
    if size(parts):
        value, conversion, spec = parts[0]
        push_all(result, format_(CONVERSIONS[conversion](value) if conversion else value, spec))
        _write(result, parts[1:])


@compile_time
def constant_f_string(parts: tuple[Part, ...]) -> str:
    """Build the string for an f-string whose parts are all constants."""
    return "".join(format(CONVERSIONS[how](value), spec) for value, how, spec in parts)


@compile_time
def _fields(template: str) -> tuple[Field, ...] | None:
    """Parse a template for `str.format`. Return None if it does not compile."""
    try:
        parts = list(string.Formatter().parse(template))
    except ValueError:
        return None
    names = [name for _, name, _, _ in parts if name is not None]
    if any(names) and not all(re.fullmatch("[0-9]{1,6}", name) for name in names):
        return None
    fields: list[Field] = []
    for before, name, spec, conversion in parts:
        if conversion or "{" in (spec or ""):
            return None
        following = sum(number >= 0 for _, number, _ in fields)
        fields.append((before, -1 if name is None else int(name or following), spec or ""))
    return tuple(fields)


@compile_time
def _percent_fields(template: str) -> tuple[Field, ...] | None:
    """Parse a template for the operator `%`. Only `%s` and `%d` compile."""
    template = template.replace("{", "{{").replace("}", "}}")
    template = template.replace("%s", "{}").replace("%d", "{:d}")
    return None if "%" in template else _fields(template)


def _filled(fields: tuple[Field, ...] | None, given: tuple[object, ...]) -> str:
    if not is_known(fields) or fields is None:
        refuse("this format does not compile. An f-string does")
    if not fields:
        return ""
    before, number, spec = fields[0]
    return (
        before + ("" if number < 0 else format_(given[number], spec)) + _filled(fields[1:], given)
    )


class Text(String):
    def format(self, /, *given: object) -> str:  # type: ignore[override]
        return _filled(_fields(self) if is_known(self) else None, given)

    def __mod__(self, given: object) -> str:
        items = given if isinstance(given, tuple) else (given,)
        if size(items) != self.count("%") or not all(type(each) in (int, str) for each in items):
            trap()
        try:
            return _filled(_percent_fields(self) if is_known(self) else None, items)
        except ValueError:  # from `%d` of a string, which is a TypeError in Python
            trap()
