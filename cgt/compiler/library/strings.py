"""The methods of strings."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

from cgt.compiler.library.intrinsics import (
    as_count,
    at,
    copied,
    freeze,
    holds_chars,
    index_of,
    is_char,
    is_known,
    new,
    push,
    push_all,
    put,
    refuse,
    size,
    slice_view,
    trap,
)
from cgt.compiler.library.lookups import ABSENT
from cgt.compiler.library.marks import compile_time
from cgt.compiler.library.sequences import are_equal, repeated

SPACES = " \t\n\r\x0b\x0c\x1c\x1d\x1e\x1f"
TO_LOWER = ord("a") - ord("A")

Bound: TypeAlias = SupportsIndex | None


def is_plain(code: int) -> bool:
    """Say whether a character is ASCII, or a symbol that is no letter, digit or space."""
    return code < 0x80 or code == 0xB7 or 0x2190 <= code < 0x2460 or 0x2500 <= code < 0x2776


def _code(character: str) -> int:
    code = ord(character)
    if not is_plain(code):
        trap()
    return code


def _is_upper(character: str) -> bool:
    return ord("A") <= _code(character) <= ord("Z")


def _is_lower(character: str) -> bool:
    return ord("a") <= _code(character) <= ord("z")


def _is_letter(character: str) -> bool:
    return _is_upper(character) or _is_lower(character)


def _is_digit(character: str) -> bool:
    return ord("0") <= _code(character) <= ord("9")


def _is_space(character: str) -> bool:
    return chr(_code(character)) in SPACES


def _upper(character: str) -> str:
    return chr(ord(character) - TO_LOWER) if _is_lower(character) else character


def _lower(character: str) -> str:
    return chr(ord(character) + TO_LOWER) if _is_upper(character) else character


def _swapped(character: str) -> str:
    return chr(ord(character) ^ TO_LOWER) if _is_letter(character) else character


def _each_changed(text: str, change: Callable[[str], str]) -> str:
    if is_char(text):
        return change(text)
    result = copied(text, list)
    for index in range(size(text)):
        put(result, index, change(at(text, index)))
    return freeze(result, str)


def _are_all(text: str, test: Callable[[str], bool]) -> bool:
    return size(text) > 0 and all(test(character) for character in text)


def _text(value: object) -> str:
    """Return a value, and trap unless it is exactly a `str`: a subclass may override methods."""
    if not isinstance(value, str) or type(value) is not str:
        trap()
    return value


def _stands_at(text: str, part: str, index: int) -> bool:
    if is_char(part):
        return bool(at(text, index) == part)
    return are_equal(slice_view(text, index, index + size(part)), part)


def _find(text: str, part: str, start: int) -> int:
    for index in range(start, size(text) - size(_text(part)) + 1):
        if _stands_at(text, part, index):
            return index
    return ABSENT


def _window(text: str, start: Bound, stop: Bound) -> tuple[str, int]:
    """Return the part of a text that a search covers, and the index at which that begins."""
    if start is None and stop is None:
        return text, 0
    if start is not None and as_count(start) > size(text):
        trap()  # where even the empty string is not found
    first, last, _ = slice(start, stop).indices(size(text))
    if last < first:
        trap()
    return slice_view(text, first, last), first


def _is_stripped(character: str, characters: str | None) -> bool:
    return _is_space(character) if characters is None else character in characters


@compile_time
def _as_characters(table: Mapping[int, object]) -> dict[str, str] | None:
    """Convert a translation table that maps characters one to one. Return None for any other."""
    pairs = {_as_character(key): _as_character(to) for key, to in table.items() if type(key) is int}
    is_whole = len(pairs) == len(table) and all(pairs) and all(pairs.values())
    return pairs if is_whole else None


def _as_character(value: object) -> str:
    """Return the character that an entry of a translation table stands for, or else ""."""
    if type(value) is int and 0 <= value <= sys.maxunicode:
        return chr(value)
    return value if type(value) is str and len(value) == 1 else ""


def _margin(text: str, width: SupportsIndex, fill: str) -> str:
    return chr(ord(fill)) * (as_count(width) - size(text))


class String(str):
    def __contains__(self, part: Any) -> bool:
        return (index_of(self, part) if is_char(part) else _find(self, part, 0)) != ABSENT

    def __mul__(self, times: object) -> Any:
        return repeated(self, times, str)

    __rmul__ = __mul__

    def count(self, part: str, start: Bound = None, stop: Bound = None, /) -> int:
        text, _ = _window(self, start, stop)
        count = 0
        if is_char(part):
            for character in text:
                count += 1 if character == part else 0
            return count
        index = _find(text, part, 0)
        while index != ABSENT:
            count += 1
            index = _find(text, part, index + max(size(part), 1))
        return count

    def find(self, part: str, start: Bound = None, stop: Bound = None, /) -> int:
        text, first = _window(self, start, stop)
        index = index_of(text, part) if is_char(part) else _find(text, part, 0)
        return ABSENT if index == ABSENT else first + index

    def rfind(self, part: str, start: Bound = None, stop: Bound = None, /) -> int:
        text, first = _window(self, start, stop)
        for index in range(size(text) - size(_text(part)), -1, -1):
            if _stands_at(text, part, index):
                return first + index
        return ABSENT

    def index(self, part: str, start: Bound = None, stop: Bound = None, /) -> int:
        if (index := String.find(self, part, start, stop)) == ABSENT:
            raise ValueError
        return index

    def rindex(self, part: str, start: Bound = None, stop: Bound = None, /) -> int:
        if (index := String.rfind(self, part, start, stop)) == ABSENT:
            raise ValueError
        return index

    def startswith(
        self, parts: str | tuple[str, ...], start: Bound = None, stop: Bound = None, /
    ) -> bool:
        text, _ = _window(self, start, stop)
        for part in parts if isinstance(parts, tuple) else (parts,):
            if size(_text(part)) <= size(text) and _stands_at(text, part, 0):
                return True
        return False

    def endswith(
        self, parts: str | tuple[str, ...], start: Bound = None, stop: Bound = None, /
    ) -> bool:
        text, _ = _window(self, start, stop)
        for part in parts if isinstance(parts, tuple) else (parts,):
            if size(_text(part)) <= size(text) and _stands_at(text, part, size(text) - size(part)):
                return True
        return False

    def removeprefix(self, part: str, /) -> str:
        return self[size(part) :] if _text(self).startswith(_text(part)) else self

    def removesuffix(self, part: str, /) -> str:
        return self[: size(self) - size(part)] if _text(self).endswith(_text(part)) else self

    def replace(self, old: str, new_: str, count: SupportsIndex = -1, /) -> str:
        count = as_count(count)
        if is_char(old) and is_char(new_) and is_known(count) and count == -1:
            return _each_changed(self, lambda character: new_ if character == old else character)
        if not size(_text(old)):
            trap()
        result: list[str] = new(list)
        start = 0
        replacement = _text(new_)
        while count != 0 and (index := _find(self, old, start)) != ABSENT:
            push_all(result, slice_view(self, start, index))
            push_all(result, replacement)
            start, count = index + size(old), count - 1
        push_all(result, slice_view(self, start, size(self)))
        return freeze(result, str)

    def translate(self, table: object, /) -> str:
        if type(table) is not dict:  # a subclass may answer for a key that it lacks
            refuse("translate() compiles only with a plain dict, such as `str.maketrans` gives")
        if is_known(table) and (pairs := _as_characters(table)) is not None:
            return _each_changed(self, lambda character: pairs.get(character, character))
        result: list[str] = new(list)
        for character in _text(self):
            to = table.get(ord(character), character)
            if to is not None:
                push_all(result, chr(to) if isinstance(to, int) else _text(to))
        return freeze(result, str)

    def join(self, parts: Iterable[str], /) -> str:
        if is_known(self) and not self and holds_chars(parts):
            return copied(parts, str)
        result: list[str] = new(list)
        is_first = True
        for part in parts:
            if not is_first and size(self):
                push_all(result, self)
            push_all(result, _text(part))
            is_first = False
        return freeze(result, str)

    def split(self, sep: str | None = None, maxsplit: SupportsIndex = -1) -> list[str]:
        result: list[str] = new(list)
        start = 0
        maxsplit = as_count(maxsplit)
        if sep is None:
            if maxsplit >= 0:
                trap()
            for index in range(size(self) + 1):
                if index == size(self) or _is_space(at(self, index)):
                    if start < index:
                        push(result, slice_view(self, start, index))
                    start = index + 1
            return result
        if not size(_text(sep)):
            raise ValueError
        while maxsplit != 0 and (index := _find(self, sep, start)) != ABSENT:
            push(result, slice_view(self, start, index))
            start, maxsplit = index + size(sep), maxsplit - 1
        push(result, slice_view(self, start, size(self)))
        return result

    def rsplit(self, sep: str | None = None, maxsplit: SupportsIndex = -1) -> list[str]:
        parts = _text(self)[::-1].split(None if sep is None else _text(sep)[::-1], maxsplit)
        return [part[::-1] for part in reversed(parts)]

    def splitlines(self) -> list[str]:  # type: ignore[override]
        if not all(character == "\n" or chr(_code(character)) >= " " for character in self):
            trap()
        lines = self.split("\n")
        return lines if lines[-1] else lines[:-1]

    def partition(self, sep: str, /) -> tuple[str, str, str]:
        parts = _text(self).split(_text(sep), 1)
        return (parts[0], sep, parts[1]) if size(parts) == 2 else (self, "", "")

    def rpartition(self, sep: str, /) -> tuple[str, str, str]:
        if not size(_text(sep)):
            raise ValueError
        index = _text(self).rfind(sep)
        return ("", "", self) if index == ABSENT else (self[:index], sep, self[index + size(sep) :])

    def lstrip(self, characters: str | None = None, /) -> str:
        start, characters = 0, characters if characters is None else _text(characters)
        while start < size(self) and _is_stripped(at(self, start), characters):
            start += 1
        return slice_view(self, start, size(self))

    def rstrip(self, characters: str | None = None, /) -> str:
        stop, characters = size(self), characters if characters is None else _text(characters)
        while stop and _is_stripped(at(self, stop - 1), characters):
            stop -= 1
        return slice_view(self, 0, stop)

    def strip(self, characters: str | None = None, /) -> str:
        return _text(self).lstrip(characters).rstrip(characters)

    def ljust(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return self + _margin(self, width, fill)

    def rjust(self, width: SupportsIndex, fill: str = " ", /) -> str:
        return _margin(self, width, fill) + self

    def center(self, width: SupportsIndex, fill: str = " ", /) -> str:
        width = as_count(width)
        margin = max(width - size(self), 0)
        return self.rjust(size(self) + margin // 2 + (margin & width & 1), fill).ljust(width, fill)

    def zfill(self, width: SupportsIndex, /) -> str:
        if _text(self).startswith(("+", "-")):
            return self[0] + self[1:].rjust(as_count(width) - 1, "0")
        return self.rjust(width, "0")

    def upper(self) -> str:
        return _each_changed(self, _upper)

    def lower(self) -> str:
        return _each_changed(self, _lower)

    def swapcase(self) -> str:
        return _each_changed(self, _swapped)

    def capitalize(self) -> str:
        return self[:1].upper() + self[1:].lower()

    def title(self) -> str:
        result = copied(self, list)
        for index in range(size(self)):
            is_inside = index > 0 and _is_letter(at(self, index - 1))
            put(result, index, _lower(at(self, index)) if is_inside else _upper(at(self, index)))
        return freeze(result, str)

    def isupper(self) -> bool:
        if is_char(self):
            return _is_upper(self)
        return any(map(_is_upper, self)) and not any(map(_is_lower, self))

    def islower(self) -> bool:
        if is_char(self):
            return _is_lower(self)
        return any(map(_is_lower, self)) and not any(map(_is_upper, self))

    def isalpha(self) -> bool:
        return _are_all(self, _is_letter)

    def isdigit(self) -> bool:
        return _are_all(self, _is_digit)

    def isalnum(self) -> bool:
        return _are_all(self, lambda character: _is_letter(character) or _is_digit(character))

    def isspace(self) -> bool:
        return _are_all(self, _is_space)

    casefold, isdecimal, isnumeric = lower, isdigit, isdigit
