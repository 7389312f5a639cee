"""The default notation of a board game: the board, and then any other fields.

x../.o./...:o unplaced=17
"""

import inspect
import re
import unicodedata
from contextlib import suppress
from functools import cached_property
from typing import Any

from cgt.protocol.boards.equipment import RESERVED
from cgt.protocol.boards.forms import Form, defaults_of, has_form
from cgt.protocol.boards.pieces import Pieces, read_pieces
from cgt.protocol.literals import STRING, TYPES_READ, classes_in
from cgt.protocol.notation import Notation, parse_int, plain
from cgt.protocol.scalars import plain_numbers

QUOTES = {"'": "'", '"': '"', "\u2018": "\u2019", "\u201c": "\u201d"}
OPENING, CLOSING = "([{<", ")]}>"
SEPARATORS = ",;"


class BoardNotation(Notation):
    """Reads and writes positions that have the form of an example with one `Pieces`.

    Fields are written by name, and may be read in any order, or by position. One that has a
    default may be left out. Any other position is written as its `repr`.
    """

    @cached_property
    def form(self) -> Form:
        return Form(self.example)

    def format(self, position: object) -> str:
        position = plain_numbers(position)
        if self.form.fits(position):
            return " ".join([str(self.form.pieces(position)), *self.form.write_others(position)])
        if type(position) in TYPES_READ.values():
            return f"{type(position).__name__}({position!r})"
        return repr(position)

    def parse(self, text: str) -> Any:
        text = self._unquoted(text.strip())
        first, *rest = text.split(maxsplit=1) or [""]
        # As `format` writes it, the board is the first word, whatever its symbols may be.
        if self._board_or_none(first) is not None:
            return self._position([first, *_words("".join(rest), "")])
        text = self._in_ordinary_width(text)
        if (position := self._read_repr(text)) is not None:
            return position
        symbols = self.form.equipment.symbols
        if text[:1] + text[-1:] in ("()", "[]") and text[0] not in symbols:
            text = text[1:-1]
        return self._position(_words(text, symbols))

    def _error(self, problem: str) -> ValueError:
        return ValueError(f"{problem}; write a position in the form {self.format(self.example)!r}")

    def _unquoted(self, text: str) -> str:
        mark, inside = text[:1], text[1:-1]
        is_quoted = len(text) > 1 and QUOTES.get(mark) == text[-1] and text[-1] not in inside
        return inside.strip() if is_quoted and mark not in self.form.equipment.symbols else text

    def _in_ordinary_width(self, text: str) -> str:
        """Replace full-width characters, except for symbols and in strings."""

        def ordinary(found: re.Match[str]) -> str:
            is_kept = found[0][0] in "'\"" or found[0] in self.form.equipment.symbols
            return found[0] if is_kept else unicodedata.normalize("NFKC", found[0])

        return re.sub(f"{STRING}|[\uff01-\uff5e]", ordinary, text)

    def _read_repr(self, text: str) -> Any:
        """Read a position as Python writes it. Return None for any other text."""
        position = self._reader.read(text, self.example)
        if position is None or self.form.fits(position):
            return position
        kind = type(position)
        if kind in TYPES_READ.values():
            return position if text.startswith(f"{kind.__name__}(") else None
        is_a_record = kind in classes_in(position)
        return position if is_a_record and kind not in classes_in(self.example) else None

    # The board

    def _board(self, text: str) -> Pieces:
        if found := re.fullmatch(r"(?:cgt\.)?Pieces\((.*)\)", text):
            text = found[1].strip()
        return read_pieces(self.form.equipment, self._unquoted(text))

    def _board_or_none(self, text: str) -> Pieces | None:
        try:
            return self._board(text)
        except ValueError:
            return None

    def _position(self, words: list[str]) -> Any:
        named, loose = self._named_and_loose(words)
        if self.form.board_key in named:
            readings = [(self._board(named.pop(self.form.board_key)), loose)]
        else:
            readings = self._readings(loose, spare=len(self.form.examples) - len(named))
        if len(readings) > 1:
            raise self._error("it is not clear which words are the board")
        pieces, values = readings[0]
        return self.form.make(pieces, self._fields(named, values))

    def _named_and_loose(self, words: list[str]) -> tuple[dict[str | int, str], list[str]]:
        """Part the words that are `name=value` from the others."""
        named: dict[str | int, str] = {}
        loose = []
        for word in words:
            name, equals, value = word.partition("=")
            name = unicodedata.normalize("NFKC", name)
            if not (equals and name.isidentifier()) or self._board_or_none(word) is not None:
                loose.append(word)
            elif name not in self.form.keys:
                raise self._error(f"there is no field {name!r}")
            elif name in named:
                raise self._error(f"{name} is given twice")
            else:
                named[name] = value
        return named, loose

    def _readings(self, words: list[str], spare: int) -> list[tuple[Pieces, list[str]]]:
        """List the ways to take some words in a row for the board, and up to `spare` for values."""
        readings = []
        for count in range(min(spare + 1, len(words))):
            for start in range(count + 1):
                stop = len(words) - count + start
                if stop < len(words) and words[stop].startswith(":"):
                    continue  # that is the board's side to move, and no value
                if (pieces := self._board_or_none(" ".join(words[start:stop]))) is not None:
                    readings.append((pieces, words[:start] + words[stop:]))
        return readings or [self._faulty_reading(words)]

    def _faulty_reading(self, words: list[str]) -> tuple[Pieces, list[str]]:
        """Raise what is wrong with the board, or return it with too few or too many values."""
        marks = set(self.form.equipment.symbols + RESERVED)
        rows = [word for word in words if "/" in word or marks.issuperset(word)] or words[:1]
        if not rows:
            raise self._error("the board is missing")
        try:
            pieces = self._board(" ".join(rows))
        except ValueError as error:
            raise self._error(str(error)) from None
        return pieces, [word for word in words if word not in rows]

    # The other fields

    def _fields(self, named: dict[str | int, str], values: list[str]) -> dict[str | int, Any]:
        keys = list(self.form.examples)
        if len(values) > len(keys):
            raise self._error(f"{values[len(keys)]!r} is one value too many")
        texts = dict(zip(keys, values, strict=False))
        if twice := [key for key in texts if key in named]:
            raise self._error(f"{twice[0]} is given twice, once as {texts[twice[0]]!r}")
        texts |= named
        defaults = defaults_of(self.example)
        if missing := [_title(key) for key in keys if key not in texts and key not in defaults]:
            verb = "is" if len(missing) == 1 else "are"
            raise self._error(f"{' and '.join(missing)} {verb} missing")
        return {
            key: self._value(key, texts[key]) if key in texts else defaults[key] for key in keys
        }

    def _value(self, key: str | int, text: str) -> object:
        """Read a field. One that is declared as an int or a str is read as that, quoted or not."""
        kind = type(self.form.examples[key])
        annotation = inspect.get_annotations(type(self.example)).get(str(key))
        name = getattr(annotation, "__forward_arg__", annotation)
        declared = kind if name in (kind, kind.__name__) else None
        value = self._literal(key, self._unquoted(text) if declared in (int, bool) else text)
        if declared is int and isinstance(value, float | str | tuple):
            raise self._error(f"{_title(key)} is a whole number, not {text!r}")
        return text if declared is str and isinstance(value, int | float) else value

    def _literal(self, key: str | int, text: str) -> object:
        like = self.form.examples[key]
        for spelling in (str, plain):
            # In a tuple, since the reader gives None for what it cannot read.
            read = self._reader.read(f"({spelling(text)},)", (like,))
            if isinstance(read, tuple) and len(read) == 1:
                return read[0]
        if isinstance(like, str) and text and text[0] not in "'\"":  # a shell takes quotes off
            return self._unquoted(text)
        if text.lower() in ("true", "false", "none"):
            return {"true": True, "false": False, "none": None}[text.lower()]
        with suppress(ValueError):
            return parse_int(text)
        if (pieces := self._board_or_none(text)) is not None:
            return pieces
        raise self._error(f"{text!r} is no value for {_title(key)}")


def notation_for(start: object, game: type) -> Notation:
    """Return the default notation of a game whose start has one `Pieces`."""
    return BoardNotation(start, game) if has_form(start) else Notation(start, game)


def _title(key: str | int) -> str:
    return key if isinstance(key, str) else f"entry {key + 1}"


def _words(text: str, symbols: str) -> list[str]:
    """Split text at spaces and commas, but not in brackets or strings, nor round an equals sign.

    `symbols` are those of a board that may be in the text. They are never punctuation.
    """
    words, depth = [""], 0
    quoted = "" if {"'", '"'} & set(symbols) else rf"(?<![\w.])b?(?:{STRING})|"
    for token in re.findall(rf"{quoted}\s*[=\uff1d]\s*|\s+|.", text, re.DOTALL):
        mark = "" if token in symbols else unicodedata.normalize("NFKC", token)
        if mark.strip() == "=":
            words[-1] += "="
        elif depth == 0 and mark and (mark.isspace() or mark in SEPARATORS):
            words.append("")
        else:
            words[-1] += token
            depth = max(0, depth + (mark in set(OPENING)) - (mark in set(CLOSING)))
    return list(filter(None, words))
