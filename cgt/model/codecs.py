"""Positions as numbers. A *codec* gives each value that it holds a *code* below its `size`.

Equal values get equal codes. `fitting.py` chooses a codec, and `compiler/packing.py` writes the
same arithmetic as machine code. Saved tables hold codes, so a codec's arithmetic never changes.
"""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cgt.protocol.boards import Pieces
from cgt.protocol.boards.cells import cells_in, mask_of
from cgt.protocol.boards.equipment import Equipment

ATOMS = frozenset({int, str, bool, type(None)})


class Misfit(Exception):
    """A value is not among those that a codec holds."""


class Codec:
    """A one-to-one map between some values and the ints below `size`."""

    size: int

    def encode(self, value: object) -> int:
        """Return a value's code. Raise Misfit if the codec does not hold it."""
        raise NotImplementedError

    def decode(self, code: int) -> Any:
        """Return the value of a code. Its class is whatever the game's positions hold."""
        raise NotImplementedError

    def takes(self, cls: type) -> bool:
        """Say whether the codec is meant for values of this class."""
        raise NotImplementedError


def radices(sizes: Sequence[int]) -> list[int]:
    """Return the base of each digit. Past one word they are powers of two, to spare a division."""
    if math.prod(sizes) <= 1 << 64:
        return list(sizes)
    return [1 << (size - 1).bit_length() for size in sizes]


def _require(condition: object) -> None:
    if not condition:
        raise Misfit


@dataclass(frozen=True)
class Number(Codec):
    """The ints from `least`. A bool is taken for the int that it equals."""

    least: int
    size: int

    def takes(self, cls: type) -> bool:
        return cls is int or cls is bool

    def encode(self, value: object) -> int:
        if (type(value) is int or type(value) is bool) and 0 <= value - self.least < self.size:
            return value - self.least
        raise Misfit

    def decode(self, code: int) -> int:
        return code + self.least


@dataclass(frozen=True)
class Choice(Codec):
    """One of some listed values: characters, None, the members of an enum."""

    values: tuple[Hashable, ...]

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return max(len(self.values), 1)

    @cached_property
    def _codes(self) -> dict[object, int]:
        return {value: code for code, value in enumerate(self.values)}

    def takes(self, cls: type) -> bool:
        return any(type(value) is cls for value in self.values)

    def encode(self, value: object) -> int:
        try:
            return self._codes[value]
        except (KeyError, TypeError):
            raise Misfit from None

    def decode(self, code: int) -> Hashable:
        return self.values[code]


@dataclass(frozen=True)
class Fields(Codec):
    """A tuple, named tuple or frozen dataclass. The first field is the highest digit."""

    cls: type
    fields: tuple[Codec, ...]

    @cached_property
    def bases(self) -> list[int]:
        return radices([field.size for field in self.fields])

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return math.prod(self.bases)

    @cached_property
    def _from_the_lowest(self) -> Sequence[tuple[Callable[[int], object], int]]:
        decoders = [field.decode for field in self.fields]
        return list(zip(reversed(decoders), reversed(self.bases), strict=True))

    @cached_property
    def _names(self) -> list[str]:
        return [field.name for field in dataclasses.fields(self.cls)]

    def takes(self, cls: type) -> bool:
        return cls is self.cls or (cls is tuple and issubclass(self.cls, tuple))

    def encode(self, value: object) -> int:
        _require(self.takes(type(value)))
        parts = value if isinstance(value, tuple) else [getattr(value, n) for n in self._names]
        _require(len(parts) == len(self.fields))
        code = 0
        for part, field, base in zip(parts, self.fields, self.bases, strict=True):
            code = code * base + field.encode(part)
        return code

    def decode(self, code: int) -> object:
        parts = []
        for decode, base in self._from_the_lowest:
            parts.append(decode(code % base))
            code //= base
        if issubclass(self.cls, tuple):
            return tuple.__new__(self.cls, parts[::-1])
        made: object = object.__new__(self.cls)  # its __post_init__ ran before it was encoded
        for name, part in zip(self._names, reversed(parts), strict=True):
            object.__setattr__(made, name, part)
        return made


def _collected(cls: type, items: Iterable[Any]) -> object:
    return "".join(items) if cls is str else cls(items)


@dataclass(frozen=True)
class Run(Codec):
    """A tuple, string, bytes or frozenset: a digit for each item, and a last for the length."""

    cls: type
    item: Codec
    shortest: int
    longest: int

    @cached_property
    def bases(self) -> tuple[int, int]:
        """The base of an item's digit, and that of the length's."""
        first, *_, last = radices(
            [self.item.size] * max(self.longest, 1) + [self.longest - self.shortest + 1]
        )
        return first, last

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return int(self.bases[0] ** self.longest * self.bases[1])

    def takes(self, cls: type) -> bool:
        return cls is self.cls

    def encode(self, value: Any) -> int:
        _require(self.takes(type(value)) and self.shortest <= len(value) <= self.longest)
        base, lengths = self.bases
        digits = map(self.item.encode, value)
        code = 0
        for digit in sorted(digits) if self.cls is frozenset else digits:
            code = code * base + digit
        return code * lengths + len(value) - self.shortest

    def decode(self, code: int) -> object:
        (base, lengths), items = self.bases, []
        code, extra = divmod(code, lengths)
        for _ in range(self.shortest + extra):
            code, digit = divmod(code, base)
            items.append(self.item.decode(digit))
        return _collected(self.cls, reversed(items))


@dataclass(frozen=True)
class Marks(Codec):
    """A container as a mask, with a bit for each item.

    In a frozenset, an item's bit is its code. In a sorted tuple or string it is its code plus
    the number of items before it, counting from the least; `descends` says which end that is.
    """

    cls: type
    item: Codec
    bits: int
    descends: bool = False

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return 1 << self.bits

    @property
    def gap(self) -> int:
        return 0 if self.cls is frozenset else 1

    def takes(self, cls: type) -> bool:
        return cls is self.cls

    def encode(self, value: Any) -> int:
        _require(type(value) is self.cls)
        codes = list(map(self.item.encode, value[::-1] if self.descends else value))
        places = [code + index * self.gap for index, code in enumerate(codes)]
        _require(self.cls is frozenset or codes == sorted(codes))
        _require(max(places, default=0) < self.bits)
        return sum(1 << place for place in places)

    def decode(self, code: int) -> object:
        items: list[object] = []
        while code:
            place = (code & -code).bit_length() - 1
            items.append(self.item.decode(place - len(items) * self.gap))
            code &= code - 1
        return _collected(self.cls, reversed(items) if self.descends else items)


class Plane:
    """One bit of the digit of each cell, where a board's digits are written in binary.

    A cell's digit is 0 if it is empty, and otherwise counts from 1 among the symbols that may stand
    there. With two symbols that may stand anywhere, the two planes are just their masks.
    """

    def __init__(self, allowed: Sequence[int], bit: int) -> None:
        sources: list[list[int]] = [[] for _ in allowed]
        for cell in range(max(allowed).bit_length()):
            symbols = [number for number, mask in enumerate(allowed) if mask >> cell & 1]
            for digit, number in enumerate(symbols, 1):
                if digit >> bit & 1:
                    sources[number].append(cell)
        self.sources = list(map(mask_of, sources))  # for each symbol, where it sets this bit
        self.cells = sorted({cell for cells in sources for cell in cells})  # where any does
        self.has_gaps = self.cells != list(range(len(self.cells)))

    def gather(self, masks: Sequence[int]) -> int:
        """Return this bit of each of `cells`, side by side."""
        plane = sum(mask & source for mask, source in zip(masks, self.sources, strict=True))
        return mask_of(map(self.cells.index, cells_in(plane))) if self.has_gaps else plane

    def scatter(self, bits: int) -> int:
        """Move the bits from `gather` back to their cells."""
        return mask_of(self.cells[at] for at in cells_in(bits)) if self.has_gaps else bits


@dataclass(frozen=True)
class Placement(Codec):
    """Every `Pieces` of one equipment: the planes, from the highest bit, and last the turn."""

    equipment: Equipment

    @cached_property
    def planes(self) -> list[Plane]:
        allowed = self.equipment.allowed
        planes = [Plane(allowed, bit) for bit in reversed(range(len(allowed).bit_length()))]
        return [plane for plane in planes if plane.cells]

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return 2 << sum(len(plane.cells) for plane in self.planes)

    def takes(self, cls: type) -> bool:
        return cls is Pieces

    def encode(self, value: Any) -> int:
        _require(type(value) is Pieces and value.equipment is self.equipment)
        code = 0
        for plane in self.planes:
            code = code << len(plane.cells) | plane.gather(value.masks)
        return code << 1 | int(value.turn)

    def decode(self, code: int) -> Pieces:
        code, turn = divmod(code, 2)
        masks = list(self.equipment.allowed)
        for plane in reversed(self.planes):
            code, bits = divmod(code, 1 << len(plane.cells))
            held = plane.scatter(bits)
            masks = [mask & ~(held ^ own) for mask, own in zip(masks, plane.sources, strict=True)]
        return Pieces(self.equipment, tuple(masks), turn)


@dataclass(frozen=True)
class Either(Codec):
    """Values of several classes. The codes of each codec follow those of the one before."""

    choices: tuple[Codec, ...]

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return sum(choice.size for choice in self.choices)

    def takes(self, cls: type) -> bool:
        return any(choice.takes(cls) for choice in self.choices)

    def encode(self, value: object) -> int:
        first = 0
        for choice in self.choices:
            if choice.takes(type(value)):
                return first + choice.encode(value)
            first += choice.size
        if isinstance(self.choices[0], Choice):  # which lists only one of 1 and 1.0
            return self.choices[0].encode(value)
        raise Misfit

    def decode(self, code: int) -> object:
        for choice in self.choices[:-1]:
            if code < choice.size:
                return choice.decode(code)
            code -= choice.size
        return self.choices[-1].decode(code)


def is_mild(given: type, decoded: type) -> bool:
    """Say whether only a test of class, such as `is True`, can detect a type coercion."""
    if (given, decoded) == (bool, int):
        return True
    if given is not tuple or not issubclass(decoded, tuple):
        return False
    own = {name for cls in decoded.__mro__ if cls not in tuple.__mro__ for name in vars(cls)}
    operators = {name for name in own if callable(getattr(tuple, name, None))}
    return operators <= {"__new__", "__repr__", "__getnewargs__", "__class_getitem__"}


def coercion_in(given: object, decoded: Any, allows_mild: bool) -> tuple[object, object] | None:
    """Find a part of a value that has come back from its code as another class.

    Equal values share a code, so `True` may come back as `1`. Return the part and what it has come
    back as, or None if there is no such type coercion.
    """
    cls = type(given)
    if cls is not type(decoded) and not (allows_mild and is_mild(cls, type(decoded))):
        return given, decoded
    if cls in ATOMS:
        return None
    if isinstance(given, tuple | frozenset):
        classes = {*map(type, given), *map(type, decoded)}
        if classes <= ATOMS and not {int, bool} <= classes:  # a short cut, for most positions
            return None
    if isinstance(given, tuple):
        pairs = list(zip(given, decoded, strict=True))
    elif isinstance(given, frozenset):
        by_equal = {item: item for item in decoded}
        pairs = [(item, by_equal[item]) for item in given]
    elif dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
        pairs = [(getattr(given, name), getattr(decoded, name)) for name in names]
    else:
        return None
    return next(filter(None, (coercion_in(*pair, allows_mild) for pair in pairs)), None)
