"""Read what `repr` writes for a position, without running it.

A *record* is a named tuple or a dataclass: `Point(x=1, y=2)`. A *member* is one value of an enum:
`<Color.RED: 1>` or `Color.RED`. Text may name only the classes that a `Reader` was given.
"""

import ast
import dataclasses
import inspect
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, Flag
from pathlib import Path
from types import ModuleType
from typing import Any

from cgt.protocol.boards.equipment import Equipment
from cgt.protocol.boards.pieces import Pieces, read_pieces

MOST_FLAGS = 12  # to learn a flag's own repr, each of its 2**n unions is written out
# Text may name these, as in int(5).
NAMED_TYPES = {kind.__name__: kind for kind in (int, float, complex, bool, bytes, tuple)}
TYPES_READ = NAMED_TYPES | {"str": str}

# A string that is never closed counts too, or the search would start again at each quote in it.
STRING = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?"""
FLAG = r"<(?P<flag>\w+)(?:\.[\w|]+)?: (?P<bits>-?\d+)>"  # <Side.N|E: 3>, or <Side: 0>
LOCAL_SCOPE = r"(?<![\w.])(?:[\w.]+<locals>\.)+"  # before a dataclass that is made in a function
NOT_A_LITERAL = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


class LiteralError(ValueError):
    """Some text has the shape of a value, but is ambiguous or holds a faulty board."""


def classes_in(value: object) -> Iterator[type]:
    """Yield the enums and records within a position."""
    if isinstance(value, Enum):
        yield type(value)
        return
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        yield type(value)
    for entry in _entries(value):
        yield from classes_in(entry)


def equipment_in(value: object) -> Iterator[Equipment]:
    """Yield the equipment of each `Pieces` within a position."""
    if isinstance(value, Pieces):
        yield value.equipment
    for entry in _entries(value):
        yield from equipment_in(entry)


def classes_beside(game: type) -> Iterator[type]:
    """Yield the enums and immutable records that the code of a game can name."""
    for base in game.__mro__:
        if not _is_ours(base):
            values = [*vars(base).values(), *_module_values(base)]
            yield from filter(_may_be_named, values)


def _module_values(cls: type) -> Iterator[object]:
    """Yield the globals of a class's module, and of the modules that it imports from beside it."""
    # Once a plugin has been loaded again, only its methods still know their own module.
    spaces = [method.__globals__ for method in vars(cls).values() if inspect.isfunction(method)]
    spaces.append(getattr(sys.modules.get(cls.__module__), "__dict__", {}))
    names = next((space for space in spaces if space.get("__name__") == cls.__module__), {})
    folder = _folder(names)
    for value in list(names.values()):
        yield value
        if isinstance(value, ModuleType) and folder and _folder(vars(value)) == folder:
            yield from vars(value).values()


def _folder(module: dict[str, Any]) -> Path | None:
    file = module.get("__file__")
    return Path(file).parent if file else None


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "cgt"


def _may_be_named(value: object) -> bool:
    if not isinstance(value, type):
        return False
    if issubclass(value, Enum):
        return True
    if any(map(_is_ours, value.__mro__)):  # a game is a frozen dataclass, but no position
        return False
    if issubclass(value, tuple):
        return hasattr(value, "_fields")
    return bool(getattr(getattr(value, "__dataclass_params__", None), "frozen", False))


def _entries(value: object) -> list[object]:
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return list(value) if isinstance(value, tuple | frozenset) else []


def _members(kind: type[Enum]) -> list[Enum]:
    members = list(dict.fromkeys(kind.__members__.values()))
    if issubclass(kind, Flag) and kind.__repr__ is not Flag.__repr__ and len(kind) <= MOST_FLAGS:
        unions = [kind(0)]
        for flag in kind:
            unions += [union | flag for union in unions]
        members += [union for union in unions if union not in members]
    return members


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except NOT_A_LITERAL:
        return False
    return True


class Reader:
    """Like `ast.literal_eval`, but always immutable, and able to read frozensets, records,
    members and `Pieces`. Of two classes with one name, the first is meant.

    Throughout, `like` is what an example position holds in the place being read, or None. It
    tells apart what is written alike, such as the number 1 and a member whose repr is `1`.
    """

    def __init__(self, classes: Iterable[type], equipment: Iterable[Equipment] = ()) -> None:
        self._equipment = list(dict.fromkeys(equipment))
        self._records: dict[str, type] = {}
        self._enums: dict[str, type[Enum]] = {}
        self._spelt: dict[str, list[Enum]] = {}
        for kind in dict.fromkeys(classes):
            if issubclass(kind, Enum):
                self._learn(kind)
            else:
                self._records.setdefault(kind.__name__, kind)
        self._spellings = [text for text in self._spelt if text and not _is_literal(text)]
        self._spellings.sort(key=len, reverse=True)
        spelt = "|".join([*map(re.escape, self._spellings), FLAG])
        # A repr may be any text, even `.` or `x`, so it counts only where a whole value stands.
        member = rf"(?:^|(?<=[(\[{{,=]))\s*(?P<member>{spelt})\s*(?=[,)\]}}]|$)"
        self._pattern = re.compile(f"{member}|(?P<string>{STRING})|{LOCAL_SCOPE}")

    def _learn(self, kind: type[Enum]) -> None:
        self._enums.setdefault(kind.__name__, kind)
        for member in _members(kind):
            with suppress(Exception):  # a flag's own repr may not expect every union
                self._spelt.setdefault(repr(member).strip(), []).append(member)

    def read(self, text: str, like: object) -> Any:
        """Return the value that some text stands for, or None if there is none."""
        try:
            python = self._pattern.sub(self._as_python, text.strip())
            with warnings.catch_warnings(action="ignore"):  # Python's, on what it takes for code
                tree = ast.parse(python, mode="eval")
            value = self._value(tree.body, like)
            return None if isinstance(value, dict | set) else value
        except LiteralError:
            raise
        except NOT_A_LITERAL:
            return None

    def _as_python(self, match: re.Match[str]) -> str:
        """Put something that Python can parse in the place of a repr that it cannot."""
        if not match["member"]:
            return match["string"] or ""
        if match["member"] in self._spelt:
            return f"spelt[{match['member']!r}]"
        return f"{match['flag']}({match['bits']})" if self._is_flag(match) else match[0]

    def _is_flag(self, match: re.Match[str]) -> bool:
        kind = self._enums.get(match["flag"])
        return kind is not None and repr(kind(int(match["bits"]))) == match["member"]

    def _value(self, node: ast.expr, like: object) -> Any:
        match node:
            case ast.Tuple(entries) | ast.List(entries):
                return tuple(self._values(entries, like))
            case ast.Set(entries):
                return frozenset(self._values(entries, like))
            case ast.Call(ast.Name("frozenset"), [entries], []):
                return frozenset(self._value(entries, like))
            case ast.Call(ast.Name("frozenset"), [], []):
                return frozenset()
            case ast.Call(ast.Name(name), [entry], []) if name in TYPES_READ:
                if type(value := self._value(entry, None)) is TYPES_READ[name]:
                    return value
            case ast.Call(
                ast.Name("Pieces") | ast.Attribute(attr="Pieces"), [ast.Constant(str(text))], []
            ) if self._equipment:
                return self._pieces(text, like)
            case ast.Call(ast.Name("Fraction"), [above, below], []):
                from fractions import Fraction  # which is slow to import

                if divisor := ast.literal_eval(below):
                    return Fraction(ast.literal_eval(above), divisor)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                return self._instance(name, node, like)
            case ast.Subscript(ast.Name("spelt"), ast.Constant(str(text))) if text in self._spelt:
                return self._only_member(text, like)
            case ast.Attribute(ast.Name(kind) | ast.Attribute(attr=kind), name):
                return _member(self._enums.get(kind), name)
            case ast.Name(name):
                return _member(type(like), name)
            case ast.BinOp(left, ast.BitOr(), right):
                if isinstance(flag := self._value(left, like), Flag):
                    return flag | self._value(right, flag)
        return as_member(ast.literal_eval(node), like)

    def _values(self, nodes: list[ast.expr], like: object) -> list[object]:
        likes = _entries(like)
        if len(likes) != len(nodes) or isinstance(like, frozenset):
            uniform = len(set(map(type, likes))) == 1
            likes = [likes[0] if uniform else None] * len(nodes)
        return list(map(self._value, nodes, likes))

    def _instance(self, name: str, call: ast.Call, like: object) -> object:
        kind = self._records.get(name) or self._enums.get(name)
        if kind is None:
            raise ValueError(name)
        if issubclass(kind, Enum):
            [value] = call.args  # with more, an enum would build a new class
            return kind(self._value(value, None))
        named = {
            str(keyword.arg): self._value(keyword.value, getattr(like, str(keyword.arg), None))
            for keyword in call.keywords
        }
        return kind(*self._values(call.args, like), **named)

    def _pieces(self, text: str, like: object) -> Pieces:
        """Read a board with the equipment that the example has in its place, or else anywhere."""
        readings, errors = [], []
        for equipment in [like.equipment] if isinstance(like, Pieces) else self._equipment:
            try:
                readings.append(read_pieces(equipment, text))
            except ValueError as error:
                errors.append(str(error))
        if len(readings) != 1:
            raise LiteralError(f"{text!r} fits several boards" if readings else errors[0])
        return readings[0]

    def _only_member(self, text: str, like: object) -> Enum:
        members = self._spelt[text]
        members = [member for member in members if type(member) is type(like)] or members
        if len(members) > 1:
            names = " or ".join(f"{type(member).__name__}.{member.name}" for member in members)
            raise LiteralError(f"{text!r} is ambiguous; write {names}")
        return members[0]


def _member(kind: type | None, name: str) -> Enum:
    if kind is None or not issubclass(kind, Enum) or name not in kind.__members__:
        raise ValueError(name)
    return kind[name]


def as_member(value: object, like: object) -> object:
    """Find the member of `like`'s enum that equals a value or is written as it; else the value."""
    if isinstance(like, Enum):
        for member in _members(type(like)):
            if member == value or repr(member) == repr(value):
                return member
    return value
