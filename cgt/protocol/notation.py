"""The default notation for positions, and the pieces that games build their own from."""

import ast
import dataclasses
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

MOST_ROWS = 100_000
BRACKETS = ("()", "[]", "{}")


def parse_int(text: str) -> int:
    """A whole number, as typed or pasted."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    if not re.fullmatch(r"[+-]?\d+(_\d+)*", text):
        raise ValueError(f"{text!r} is not a whole number")
    return int(text)


def split_list(text: str) -> list[str]:
    """The entries of `3,4,5`, `3 4 5`, `3;4;5`, `(3, 4, 5)` or `[3 4 5]`."""
    text = unicodedata.normalize("NFKC", text).strip()
    if text[:1] + text[-1:] in BRACKETS:
        text = text[1:-1].strip()
    elif not text:
        raise ValueError("nothing is written")
    if "," in text and ";" in text:
        raise ValueError("it mixes commas and semicolons; use one or the other")
    if group := re.search(r"\d+,0\d\d\b", text):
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
    """The two numbers of a move: `3 2`, `3x2` or `3,2`."""
    try:
        first, second = parse_ints(re.sub("[xX×*:]", ",", text))
    except ValueError:
        raise ValueError(f"a move is two numbers, such as {example}") from None
    return first, second


def parse_rows(text: str) -> tuple[int, ...]:
    """Row lengths, where `12^2,7` stands for `12,12,7`."""
    rows: list[int] = []
    for entry in split_list(re.sub(r"\s*\^\s*", "^", text)):
        length, caret, times = entry.partition("^")
        if caret and not (times.isdecimal() and len(rows) + int(times) <= MOST_ROWS):
            raise ValueError(f"{entry!r} must repeat a row from 0 to {MOST_ROWS:,} times")
        rows += [parse_int(length)] * (int(times) if caret else 1)
    return tuple(rows)


def is_flat(position: object) -> bool:
    """Whether this is a tuple of ints."""
    return isinstance(position, tuple) and all(type(entry) is int for entry in position)


class Notation:
    """Reads and writes the positions that are shaped like one example."""

    def __init__(self, example: object) -> None:
        self.example = example
        self.flat = is_flat(example)

    def format(self, position: Any) -> str:
        if self.flat and isinstance(position, tuple):
            try:
                return format_ints(position)
            except (TypeError, ValueError):
                pass
        return repr(position)

    def parse(self, text: str) -> Any:
        example = self.example
        if type(example) is int:
            entries = parse_ints(text)
            if len(entries) != 1:
                raise ValueError("a position of this game is one number")
            return entries[0]
        if self.flat and (example or not re.search(r"[A-Za-z'\"]|.\(", text.strip())):
            entries = parse_ints(text)
            return _rebuild(type(example), entries, {}) if hasattr(example, "_fields") else entries
        if isinstance(example, str) and text.strip()[:1] not in ("'", '"'):
            return text.strip()
        try:
            tree = ast.parse(text.strip(), mode="eval").body
            position = _literal(tree, {kind.__name__: kind for kind in _records(example)})
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            position = None
        if position is None or isinstance(position, tuple) != isinstance(example, tuple):
            raise ValueError(f"write a position in the form {example!r}")
        return position


def _rebuild(kind: type, entries: Any, named: dict[Any, Any]) -> Any:
    try:
        return kind(*entries, **named)
    except TypeError as error:
        raise ValueError(str(error)) from None


def _records(value: Any) -> Iterator[type]:
    """The named tuples and dataclasses within a position: the only classes that text may name."""
    inner: Any = value if isinstance(value, tuple | frozenset) else ()
    if dataclasses.is_dataclass(value):
        inner = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        yield type(value)
    for entry in inner:
        yield from _records(entry)


def _literal(node: ast.expr, records: dict[str, type]) -> Any:
    """Like `ast.literal_eval`, but always immutable, and able to read `frozenset({1})`."""
    match node:
        case ast.Tuple(entries) | ast.List(entries):
            return tuple(_literal(entry, records) for entry in entries)
        case ast.Set(entries):
            return frozenset(_literal(entry, records) for entry in entries)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), entries, keywords):
            kind = frozenset if name == "frozenset" else records.get(name)
            if kind is None:
                raise ValueError(name)
            named = {keyword.arg: _literal(keyword.value, records) for keyword in keywords}
            return _rebuild(kind, [_literal(entry, records) for entry in entries], named)
    return ast.literal_eval(node)
