"""The default notation for positions, and the pieces that games build their own from."""

import re
import unicodedata
from collections import Counter
from enum import Enum
from functools import cached_property
from typing import Any

from cgt.protocol.literals import (
    NAMED_TYPES,
    Reader,
    as_member,
    classes_beside,
    classes_in,
    equipment_in,
)
from cgt.protocol.scalars import plain_numbers

MOST_ROWS = 100_000
MOST_DIGITS = 100_000  # of one number, which takes quadratic time to read
BRACKETS = ("()", "[]", "{}")
EXPONENT = re.compile(r"(?<=\d)([⁰¹²³⁴-⁹]+)(?=(\d?))")

# A space, a no-break space, a figure space, two thin spaces, and three kinds of apostrophe.
THOUSANDS_MARK = "[ \u00a0\u2007\u2009\u202f'\u2019\u02bc]"
GROUPED = re.compile(rf"(?<!\d)(?!0)\d{{1,3}}(?:{THOUSANDS_MARK}\d{{3}})+(?!\d)")
GROUPED_BY_COMMAS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?![\d,])")


def plain(text: str) -> str:
    """Replace full-width characters and the like by their ordinary forms.

    Superscripts, fractions and circled digits are refused: as ordinary digits they would run
    into their neighbours, and turn 10⁶ into 106.
    """
    if text.isascii():
        return text
    for mark in text:
        holds_digit = any(map(str.isdecimal, unicodedata.normalize("NFKC", mark)))
        if (holds_digit or mark.isnumeric()) and not mark.isdecimal():
            name = unicodedata.name(mark, "a numeral").lower()
            raise ValueError(
                f"{mark!r} ({name}) is no plain digit; write the number out in the digits 0 to 9"
            )
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def ambiguous_thousands(number: str) -> str:
    """Say why a number such as `1 200` is refused."""
    groups = re.findall(r"\d+", number)
    return (
        f"{number!r} is ambiguous, as it may be one number or {len(groups)}; leave out thousands "
        f"separators ({''.join(groups)}), or put the same delimiter between all entries"
    )


def _refuse_thousands(text: str) -> None:
    """Raise for what may be grouped thousands. `1 200` is two numbers only if spaces part all."""
    delimited = re.search(r"[,;\t]", unicodedata.normalize("NFKC", text))
    for number in GROUPED.findall(text):
        if delimited or re.search(r"[^\d ]| 0", number):
            raise ValueError(ambiguous_thousands(number))
    if re.search(r"\d\s+\d", text) and (grouped := GROUPED_BY_COMMAS.search(text)):
        raise ValueError(ambiguous_thousands(grouped[0]))


def parse_int(text: str) -> int:
    """Read a whole number, as typed or pasted."""
    text = plain(text).strip()
    if GROUPED.fullmatch(text) or GROUPED_BY_COMMAS.fullmatch(text):
        raise ValueError(f"{text!r} is not a whole number; leave out thousands separators")
    if not re.fullmatch(r"[+-]?\d+(_\d+)*", text):
        raise ValueError(f"{text!r} is not a whole number")
    if len(text) > MOST_DIGITS:
        raise ValueError(f"a number may have at most {MOST_DIGITS:,} digits")
    return int(text)


def split_list(text: str) -> list[str]:
    """Split `3,4,5`, `3 4 5`, `3;4;5`, `(3, 4, 5)` or `[3 4 5]` into its entries."""
    _refuse_thousands(text.strip())
    text = plain(text).strip()
    if text[:1] + text[-1:] in BRACKETS:
        text = text[1:-1].strip()
    elif not text:
        raise ValueError("nothing is written")
    if "," in text and ";" in text:
        raise ValueError("it mixes commas and semicolons; use one or the other")
    if "," in text and re.search(r"\d *\t\s*\d", text):
        raise ValueError("it mixes commas and tabs; use one or the other")
    if group := re.search(r"(?<!\d)\d+,0\d\d\b", text):
        raise ValueError(f"{group[0]!r} looks like one number; leave out thousands separators")
    entries = re.split(r"\s*[,;]\s*|\s+", text)
    if not entries[-1]:
        entries.pop()
    if "" in entries:
        raise ValueError(f"entry {entries.index('') + 1} is empty")
    return entries


def parse_ints(text: str) -> tuple[int, ...]:
    return tuple(map(parse_int, split_list(text)))


def format_ints(numbers: tuple[int, ...]) -> str:
    return ",".join(map("{:d}".format, numbers)) or "()"


def parse_pair(text: str, example: str) -> tuple[int, int]:
    """Read the two numbers of a move: `3 2`, `3x2` or `3,2`."""
    text = plain(text)
    try:
        first, second = parse_ints(re.sub("[xX×*:]", ",", text))
    except ValueError:
        raise ValueError(f"a move is two numbers, such as {example}") from None
    return first, second


def parse_rows(text: str) -> tuple[int, ...]:
    """Read row lengths, where `12^2,7` or `12²,7` stands for `12,12,7`."""
    text = EXPONENT.sub(_with_caret, text)
    rows: list[int] = []
    for entry in split_list("^".join(piece.strip() for piece in text.split("^"))):
        length, caret, times = entry.partition("^")
        if caret and not (times.isdecimal() and len(rows) + int(times) <= MOST_ROWS):
            raise ValueError(f"{entry!r} must repeat a row from 0 to {MOST_ROWS:,} times")
        rows += [parse_int(length)] * (int(times) if caret else 1)
    return tuple(rows)


def _with_caret(exponent: re.Match[str]) -> str:
    gap = " " if exponent[2] else ""  # 12²7 is 12^2 7, never 12^27
    return f"^{unicodedata.normalize('NFKC', exponent[1])}{gap}"


def is_flat(position: object) -> bool:
    """Whether this is a tuple of ints."""
    return isinstance(position, tuple) and all(type(entry) is int for entry in position)


class Notation:
    """Reads and writes positions by their `repr`, with shorthands for those like one example.

    The shorthands are `3,5` for a tuple of ints, and a string without its quotes. A position of
    another type, whose `repr` would pass for a shorthand or a slip, is written with its type, as
    in `int(5)`. Text may name the enums and records in the example, and those in the module of
    `game`.
    """

    game: type | None = None  # pickles of the first release hold none

    def __init__(self, example: object, game: type | None = None) -> None:
        self.example = plain_numbers(example)
        self.game = game
        self.flat = is_flat(self.example)

    def __getstate__(self) -> dict[str, object]:
        # Not the reader: it knows classes that no position holds, and that may not pickle.
        return {"example": self.example, "flat": self.flat, "game": self.game}

    def format(self, position: object) -> str:
        position = plain_numbers(position)
        if self.flat and isinstance(position, tuple) and self._has_room_for(position):
            try:
                return format_ints(position)
            except (TypeError, ValueError):
                pass
        if self._needs_its_type(position):
            return f"{type(position).__name__}({position!r})"
        return repr(position)

    def _has_room_for(self, numbers: tuple[int, ...]) -> bool:
        """Whether the example's class can hold these. A named tuple has a fixed length."""
        fields = getattr(self.example, "_fields", numbers)
        return len(fields) == len(numbers)

    def _needs_its_type(self, position: object) -> bool:
        if type(position) not in NAMED_TYPES.values() or type(position) is type(self.example):
            return False
        if type(self.example) is str:
            return not any(classes_in(position))
        if isinstance(position, tuple):
            return is_flat(position) and (self.flat or not isinstance(self.example, tuple))
        is_number = isinstance(position, int | float)
        return is_number and (isinstance(self.example, tuple) or type(self.example) is int)

    def parse(self, text: str) -> Any:
        text, example = text.strip(), self.example
        # A start of () does not tell whether numbers will follow.
        numbers = self.flat and (example or not re.search(r"[A-Za-z'\"]|.\(", text))
        if numbers or type(example) is int:
            try:
                return self._parse_numbers(text)
            except ValueError:
                if not self._is_spelt_out(position := self._reader.read(text, example), text):
                    raise
                return position
        position = self._reader.read(text, example)
        if self._is_spelt_out(position, text):
            return position
        if isinstance(example, str) and text[:1] not in ("'", '"'):
            bare = as_member(text, example)
            if isinstance(bare, Enum) or not isinstance(example, Enum):
                return bare
        if position is None or isinstance(position, tuple) != isinstance(example, tuple):
            plain(text)  # names a superscript, if that is the cause
            raise ValueError(f"write a position in the form {example!r}")
        return position

    def _parse_numbers(self, text: str) -> object:
        entries = parse_ints(text)
        if type(self.example) is int:
            if len(entries) != 1:
                raise ValueError("a position of this game is one number")
            return entries[0]
        if not hasattr(self.example, "_fields"):
            return entries
        try:
            return type(self.example)(*entries)
        except TypeError as error:
            raise ValueError(str(error)) from None

    def _is_spelt_out(self, position: object, text: str) -> bool:
        """Whether some text means the position read from it, however unlike the example that is."""
        if position is None:
            return False
        if Counter(text) == Counter(self.format(position)):  # a set may come in any order
            return True
        kind = type(position)
        is_a_part = kind is not type(self.example) and kind in classes_in(self.example)
        return any(classes_in(position)) and not is_a_part

    @cached_property
    def _reader(self) -> Reader:
        beside = classes_beside(self.game) if self.game else ()
        return Reader([*classes_in(self.example), *beside], equipment_in(self.example))
